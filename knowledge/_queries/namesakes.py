"""Which unresolved calls may be calls of a function that has their name."""

import re
from functools import cache

from .._index.rows import Node
from .context import Context
from .dispatch import descendants, lineage
from .neighbours import could_name

# A C# or Kotlin extension is also called on the subtypes of an outside type, which are not known.
_EXTENSION = re.compile(r"\(\s*this\s|\bfun\s[^(]*\.")


class Namesakes:
    """Remembers what it works out, so one serves a whole walk."""

    def __init__(self, context: Context) -> None:
        self._context, self._index = context, context.index
        self._callers = cache(self._files_that_may_call)
        self._family = cache(self._type_names)
        self._header = cache(self._header_of)

    def may_call(self, caller: Node, receiver: str, node: Node, owner: Node | None) -> bool:
        """`receiver` is the name of the type that the call is made on, or empty if unknown."""
        is_hidden = node.purpose in ("test", "example") and caller.purpose == "source"
        if is_hidden or not could_name(caller, node):
            return False
        if (paths := self._callers(node.key, node.path)) is not None and caller.path not in paths:
            return False
        return (
            not receiver
            or receiver in node.qualified.lower().split(".")[:-1]
            or (owner is not None and owner.type == "class" and receiver in self._family(owner.key))
            or _EXTENSION.search(self._header(node.key)) is not None
        )

    def _files_that_may_call(self, key: int, path: str) -> set[str] | None:
        """None for any. Only a framework calls a route's handler, or a test that imports it."""
        index = self._index
        if {each.kind for each in index.links_to([key], "routes", "calls")} != {"routes"}:
            return None
        files = [each.key for each in index.in_files([path]) if each.is_file]
        importers = {each.path for each in index.links_to(files, "imports")}
        return {each for each in importers if index.purposes.get(each) == "test"}

    def _type_names(self, cls: int) -> set[str]:
        """The types that an instance of a class may be known by, in lower case.

        Those are the class, its subclasses, and all their supertypes. Headers name outside ones.
        """
        keys = lineage(self._context, *descendants(self._context, cls))
        texts = (f"{n.name} {self._header(key)}" for key, n in self._index.nodes(keys).items())
        return set(re.findall(r"\w+", " ".join(texts).lower()))

    def _header_of(self, key: int) -> str:
        return self._index.details(self._index.nodes([key])[key]).header
