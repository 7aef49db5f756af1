"""Uses of names, seen as links between nodes, for the questions that follow links."""

import re
from collections import defaultdict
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
    **dict.fromkeys(("cshtml", "razor"), "cs"),
    **dict.fromkeys(("builder", "erb", "gemspec", "haml", "jbuilder", "rake", "ru", "slim"), "rb"),
    **dict.fromkeys(("bash", "zsh"), "sh"),
    **dict.fromkeys(("psd1", "psm1"), "ps1"),
    "exs": "ex",
    "sc": "java",
    "pyi": "py",
}
_TEMPLATES = frozenset({"htm", "html", "j2", "jinja", "jinja2", "txt"})
"""Code in any language may render these, and so they may name what any declares."""
_GETTER = re.compile(r"(?:get|is)([A-Z])(\w*)")


def same_family(path: str, other: str) -> bool:
    """Whether code in the one file can name what the other declares, going by their languages."""
    return family_of(path) in _TEMPLATES or family_of(path) == family_of(other)


def family_of(path: str) -> str:
    """The usual file extension of a file's language, or of the languages that it mixes with."""
    extension = path.rpartition(".")[2].lower()
    return _FAMILIES.get(extension, extension)


def possible_uses(context: Context, node: Node) -> list[Occurrence]:
    """The unresolved uses of a node's name."""
    names = [node.name]
    if node.path.endswith(".rb"):
        # `a.size = 1` calls the method `size=`, and the attribute `size` is kept in `@size`.
        names += (
            [node.name.removesuffix("=")]
            if node.is_in_graph
            else [f"@{node.name}", f"{node.name}="]
        )
    found = [] if node.is_file else context.index.unresolved_uses(set(names))
    if node.path.endswith(".java") and (getter := _GETTER.fullmatch(node.name)):
        # A template writes `a.size` for `a.getSize()`.
        read = context.index.unresolved_uses({getter[1].lower() + getter[2]})
        found = [*found, *(each for each in read if each.path.endswith(".html"))]
    return [each for each in found if same_family(each.path, node.path)]


def is_data(context: Context, node: Node) -> bool:
    """Whether a node is used by being read or written, as a field or a property is."""
    return not node.is_in_graph or context.index.details(node).role == "property"


def parent_of(context: Context, declared: Node) -> Node:
    """The node of the graph around a field, a constant or the like."""
    key = context.index.parents_of_declared([declared.path])[declared.key]
    return context.index.nodes([key])[key]


def uses_to(context: Context, node: Node) -> list[Link]:
    return as_links(context, context.index.uses_of([node.id]))


def uses_from(context: Context, node: Node) -> list[Link]:
    """What a node uses. A field or a constant uses what its own lines do."""
    uses = context.index.uses_in(node.path)
    if node.is_in_graph:
        return as_links(context, (e for e in uses if e.source == node.id and e.role != "import"))
    around = parent_of(context, node).id
    own = (e for e in uses if e.source == around and node.first <= e.line <= node.last)
    return as_links(context, (each._replace(source=node.id) for each in own))


def from_declarations(context: Context, uses: list[Occurrence]) -> list[Occurrence]:
    """Give a use in the type or value of a constant, a field or the like to that as its source.

    A class or a function keeps the use as well. A file's top level does not.
    """
    index = context.index
    at_line: dict[tuple[str, int], list[str]] = defaultdict(list)
    paths = {each.path for each in uses}
    parents = index.parents_of_declared(paths)
    around = index.nodes(set(parents.values()))
    for node in index.declared_in(paths):
        for line in range(node.first, node.last + 1):
            at_line[around[parents[node.key]].id, line].append(node.id)
    found = []
    for each in uses:
        holders = [id for id in at_line.get((each.source, each.line), ()) if id != each.target]
        found += [each._replace(source=id) for id in holders]
        if not (holders and each.source.startswith("file:")):
            found.append(each)
    return found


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
