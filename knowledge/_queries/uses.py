"""Uses of names, seen as links between nodes, for the questions that follow links."""

from collections.abc import Iterable

from .._index.rows import Link, Node
from .._index.uses import Occurrence
from .context import Context

USE_KINDS = {
    "call": "calls",
    "read": "reads",
    "write": "writes",
    "type": "uses the type",
    "import": "imports",
    "inherit": "inherits",
    "decorate": "is decorated by",
    "value": "mentions",
}
"""The kind of link that each role stands for."""

_FAMILIES = {
    **dict.fromkeys(("jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"), "js"),
    **dict.fromkeys(("h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"), "c"),
    **dict.fromkeys(("kt", "kts", "scala"), "java"),
    "pyi": "py",
}


def same_family(path: str, other: str) -> bool:
    """Whether code in the one file can name what the other declares, going by their languages."""
    first, second = (each.rpartition(".")[2].lower() for each in (path, other))
    return _FAMILIES.get(first, first) == _FAMILIES.get(second, second)


def possible_uses(context: Context, node: Node) -> list[Occurrence]:
    """The unresolved uses of a node's name."""
    found = [] if node.is_file else context.index.unresolved_uses([node.name])
    return [each for each in found if same_family(each.path, node.path)]


def as_links(context: Context, uses: Iterable[Occurrence]) -> list[Link]:
    """One link for each role, user and target. What a node does with itself is left out."""
    uses = [each for each in uses if each.target and each.target != each.source]
    nodes = context.index.find({id for each in uses for id in (each.source, each.target)})
    links: dict[tuple[str, int, int], Link] = {}
    for each in uses:
        if each.target in nodes:
            key = USE_KINDS[each.role], nodes[each.source].key, nodes[each.target].key
            links.setdefault(key, Link(*key, "reference", each.path, [])).lines.append(each.line)
    return list(links.values())
