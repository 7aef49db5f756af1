"""JavaScript's idioms, as several frameworks' rules need them read."""

from ..._application.code import Call, Value
from ..._application.findings import HOLE
from ..._languages.typescript.walker import ELEMENT
from ..._linker.ends import End

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
SCRIPTS = r"\.(?:[cm]?[jt]sx?|vue|svelte)$"
UNTYPED = "?*"
"""The pattern of whatever has no known type."""


def paths(value: Value) -> list[str]:
    """The texts of a path or a list of paths. For `process.env.BASE || "/api"`, the default."""
    found: list[str] = []
    for texts in (each.texts for each in value.items):
        found += [each for each in texts if HOLE not in each] or texts[:1]
    return found


def path(value: Value) -> str:
    return next(iter(paths(value)), "")


def literals(value: Value) -> list[str]:
    """The known texts of a value, or of a list's items."""
    return [each for each in paths(value) if each and HOLE not in each]


def first_entry(record: Value, *names: str) -> Value:
    """The first that a record has of some entries."""
    return next(filter(None, map(record.__getitem__, names)), record[names[0]])


def callbacks(call: Call, argument: Value) -> list[End]:
    """What runs for a callback: the function itself or, as a lambda has no node, what it calls."""
    handler = call.handler(argument)
    return list(handler.ends) or [end for end, _ in handler.callees]


def rounds(call: Call) -> list[list[Value]]:
    """A call's arguments, once for each row if it is in a loop over a table of records."""
    arguments = call.arguments
    fields = [each.writings[0] if each.writings else each for each in arguments]
    holders = (holder for each in fields for holder in each.written_owner.writings)
    table = next((each.written_owner for each in holders if each.written == ELEMENT), None)
    if table is None and (around := call.around) and around[0].name in ("forEach", "map"):
        table = around[0].receiver
    rows = [entries for row in (table.items if table else ()) if (entries := row.entries)]
    return [
        [row.get(field.written, given) for field, given in zip(fields, arguments, strict=True)]
        for row in rows
    ] or [arguments]
