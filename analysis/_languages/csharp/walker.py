"""The state of the walk over a C# file."""

import re
from typing import NamedTuple

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, Name, Ref
from ..._facts.model import LOCAL, NONE, Parameter
from ..._lowering.frames import Frame
from ..._lowering.namespaces import NamespaceWalker
from ..._lowering.walker import Named

_NAMED_AS_TYPE = re.compile(r"\b([A-Z]\w*+)\?? \1\b")


class Extended(NamedTuple):
    """The type that an extension extends, by name and by an instance, and its receiver."""

    key: str
    target: Ref
    receiver: Parameter


class CSharpFrame(Frame):
    namespace: str = ""
    holder: Ref = UNKNOWN
    """The namespace or class that the walk is directly in."""
    without_usings: int = 0
    """The scope for the names in using directives, which cannot see each other."""
    extended: Extended | None = None
    """What the `extension` block that the walk is in extends."""


class CSharpWalker(NamespaceWalker[CSharpFrame]):
    root_class = "Object"
    declares_every_name = True
    name_escapes = (b"@",)
    target_typed = frozenset({
        "lambda_expression", "anonymous_method_expression", "implicit_object_creation_expression",
        "declaration_expression", "declaration_pattern", "conditional_expression",
        "parenthesized_expression", "switch_expression", "collection_expression",
        "initializer_expression",
    })  # fmt: skip

    def __init__(self, text: str, path: str) -> None:
        super().__init__(text, CSharpFrame(), is_prelude=not path)
        self.path = path
        self.first_namespace = ""
        self.global_usings = NONE
        """The scope of what the file's `global using` directives bring in."""
        self.named_as_type = set(_NAMED_AS_TYPE.findall(text))
        """The members that have the name of their type, as `Color Color` has."""
        self.accessed: Ref = UNKNOWN
        """What stands before the last `?.`."""
        self._places: dict[int, Ref] = {}

    def place(self) -> Ref:
        """The current scope, as a call's `place`."""
        if self.scope not in self._places:
            self._places[self.scope] = self.out.add(Name("", self.scope, 0, VALUE))
        return self._places[self.scope]

    def variable(self, name: Node | None, value: Ref, at: int = 0) -> None:
        """Even among top-level statements, a variable is a local."""
        if name is not None:
            self.bind_in(
                self.scope, name, value, at or name.start_byte, spaces=VALUE, declaration=LOCAL
            )
            self.no_use(name)

    def word(self, name: Named) -> str:
        if isinstance(name, str):
            return name
        if name is not None and name.type == "generic_name":
            name = name.named_child(0)
        return self.text(name).removeprefix("@")
