"""A tool for a model, made from a plain function and free of any SDK.

The function's name and docstring are the tool's. Its first parameter is what the tool works on,
and the others are the model's arguments: `max_depth` is offered as `maxDepth`, `from_` as `from`.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Concatenate, Generic, TypeVar

import msgspec

from ..schemas._errors import InsightError
from ..schemas._json import Json

Subject = TypeVar("Subject")
Answer = TypeVar("Answer", covariant=True)


@dataclass(frozen=True)
class Tool(Generic[Subject, Answer]):
    function: Callable[Concatenate[Subject, ...], Answer]
    writes: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def schema(self) -> Json:
        """The JSON Schema of the arguments."""
        shapes = msgspec.json.schema(self._arguments)["$defs"]
        schema = {key: value for key, value in shapes.pop(self.name).items() if key != "title"}
        return schema | {"$defs": shapes} if shapes else schema

    @property
    def definition(self) -> Json:
        """The tool's name, description and schema, as the Messages protocol takes them."""
        return {"name": self.name, "description": self.description, "input_schema": self.schema}

    def bind(self, arguments: Json) -> Callable[[Subject], Answer]:
        """Check a model's arguments now, and give the call that is ready to make."""
        try:
            checked = msgspec.structs.asdict(msgspec.convert(arguments, self._arguments))
        except msgspec.ValidationError as error:
            required = self.schema["required"]
            takes = [n if n in required else f"{n} (optional)" for n in self.schema["properties"]]
            raise InsightError(
                f"Bad arguments for {self.name}: {error}. "
                f"Call it again with: {', '.join(takes) or 'no arguments'}."
            ) from None
        return lambda subject: self.function(subject, **checked)

    @cached_property
    def _arguments(self) -> type[msgspec.Struct]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields = [
            (p.name, p.annotation, msgspec.NODEFAULT if p.default is p.empty else p.default)
            for p in parameters
        ]
        return msgspec.defstruct(self.name, fields, rename=_camel, forbid_unknown_fields=True)


def _camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.title() for word in others)
