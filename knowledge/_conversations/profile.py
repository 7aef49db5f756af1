"""The profile that every conversation shares. It is read afresh each time, as others may write."""

import json
import uuid
from collections.abc import Mapping
from typing import Any

from ...schemas._errors import InsightError
from ...schemas._json import Json
from .events import Events
from .state import changing_state
from .store import Store, checked
from .tree import CORE
from .values import Change, Field, UpdateProposal

# The whole profile goes into every prompt.
MAX_VALUE_CHARACTERS = 10_000
MAX_DEPTH = 20

_TYPES = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
}


class Profile:
    def __init__(self, store: Store, schema: Mapping[str, Field], events: Events) -> None:
        self.schema = dict(schema)
        self._store, self._events = store, events

    def init(self) -> Json:
        """Load `core.json`, creating it and giving each absent field its default."""
        with self._store.locked():
            core = self.read_core()
            if core != self._store.read_json(CORE):
                self._store.write_json(CORE, core)
            return core

    def read_core(self, path: str | None = None) -> Any:
        """The whole profile, or the value at a dotted path. An absent one gives None."""
        stored = self._store.read_json(CORE)
        defaults = {
            name: _plain(field.default)
            for name, field in self.schema.items()
            if field.default is not None
        }
        value = defaults | checked(self._store, CORE, {} if stored is None else stored, dict)
        for key in path.split(".") if path else ():
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def write_core(self, path: str, value: object) -> Change | UpdateProposal:
        """Write a value, or only propose it if its field needs confirmation."""
        field, value = self._checked(path, value)
        if not field.require_confirm:
            return self.confirm_write(path, value)
        _set_at_path(self.read_core(), path, value)  # What could not be confirmed is refused now.
        reason = f"{path.partition('.')[0]} changes only with your confirmation"
        proposal = UpdateProposal(str(uuid.uuid4()), path, self.read_core(path), value, reason)
        with changing_state(self._store) as state:
            state.updates = [*(each for each in state.updates if each.path != path), proposal]
        self._events.emit("updateProposal", proposal)
        return proposal

    def confirm_write(self, path: str, value: object) -> Change:
        """Write a value without asking."""
        _, value = self._checked(path, value)
        with self._store.locked():
            change = Change(path, self.read_core(path), value)
            self._store.write_json(CORE, _set_at_path(self.read_core(), path, value))
        self._events.emit("change", change)
        return change

    def _checked(self, path: str, value: object) -> tuple[Field, Any]:
        name, *nested = keys = path.split(".")
        if (field := self.schema.get(name)) is None:
            known = ", ".join(self.schema) or "none"
            raise InsightError(f"The profile has no field {name!r}. Its fields are: {known}.")
        if "" in keys or len(keys) > MAX_DEPTH:
            raise InsightError(f"Give a path of 1 to {MAX_DEPTH} names with dots between them.")
        value = _plain(value)
        if not nested and (given := _TYPES.get(type(value), "null")) != field.type:
            raise InsightError(f"{name} is of type {field.type}, not {given}. Give such a value.")
        return field, value


def _plain(value: object) -> Any:
    """Copy a value through JSON, refusing one that is too large or deep."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InsightError(f"The profile holds only JSON: {error}. Give a plain value.") from None
    if len(text) > MAX_VALUE_CHARACTERS or not _fits(copy := json.loads(text), MAX_DEPTH):
        raise InsightError(
            f"Give a value of at most {MAX_VALUE_CHARACTERS:,} characters and {MAX_DEPTH} levels."
        )
    return copy


def _fits(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_fits(each, levels - 1) for each in inner)


def _set_at_path(core: Json, path: str, value: object) -> Json:
    *way, last = path.split(".")
    holder = core
    for key in way:
        if holder.get(key) is None:
            holder[key] = {}
        if not isinstance(holder := holder[key], dict):
            raise InsightError(f"Writing {path} would lose the value of {key}. Write all of {key}.")
    holder[last] = value
    return core
