"""Which unresolved calls may be calls of a function that has their name."""

import re
from collections.abc import Callable

from .._index.rows import Node
from .context import Context
from .dispatch import descendants, lineage
from .neighbours import could_name

# A C# or Kotlin extension is also called on the subtypes of an outside type, which are not known.
_EXTENSION = re.compile(r"\(\s*this\s|\bfun\s[^(]*\.")


def may_be_called_by(
    context: Context, node: Node, owner: Node | None
) -> Callable[[Node, str], bool]:
    """A test of a caller, and of the name of its receiver's type, which is empty if unknown."""
    index = context.index
    kinds = {each.kind for each in index.links_to([node.key], "routes", "calls")}
    file = index.file_nodes.get(node.path)
    # Only a framework calls a route's handler, or a test that has imported it.
    importers = None
    if kinds == {"routes"} and file:
        importers = {each.path for each in index.links_to([file.key], "imports")}
    types = _receiver_types(context, node, owner)

    def fits(caller: Node, receiver: str) -> bool:
        if importers is not None and not (caller.purpose == "test" and caller.path in importers):
            return False
        is_seen = node.purpose not in ("test", "example") or caller.purpose != "source"
        is_its_type = not receiver or types is None or receiver in types
        return is_seen and is_its_type and could_name(caller, node)

    return fits


def _receiver_types(context: Context, node: Node, owner: Node | None) -> set[str] | None:
    """The names of the types that an object with this method may have, or None for any.

    Those are its class, the subclasses, and all their supertypes. Headers name the outside ones.
    """
    index = context.index
    if _EXTENSION.search(index.details(node).header):
        return None
    texts = [node.qualified.rpartition(".")[0]]
    if owner and owner.type == "class":
        family = index.nodes(lineage(context, *descendants(context, owner.key))).values()
        texts += [f"{each.name} {index.details(each).header}" for each in family]
    return set(re.findall(r"\w+", " ".join(texts).lower()))
