"""A node's direct links: its callers, its callees, and all of them in an explanation."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from .._answers.answers import Calls, Explanation
from .._answers.parts import Group, Reference
from .._index.reader import Site
from .._index.rows import Link, Node
from .application import (
    ACCESSING,
    DECLARING,
    INVOKING,
    invoking_members,
    invoking_whole,
    only_named_in,
    unsure_links,
    unsure_links_from,
)
from .context import Context, clipped, symbol
from .dispatch import overridden_by, overriding
from .excerpts import MAX_LINE_CHARACTERS, excerpt
from .uses import is_data, parent_of, possible_uses, same_family, uses_from, uses_to

CALLING = INVOKING | {"calls", "constructs"}
_DIRECT = CALLING | ACCESSING | DECLARING | {"imports"}
_DISPATCHED = ("calls", "mentions", "reads", "writes")
LINES_SHOWN = 3
SOURCE_LINES_PER_ENTRY = 6

# What the nodes at the other end are called: when the link comes in, and when it goes out.
_HEADINGS = {
    "contains": ("in", "members"),
    "inherits": ("subclasses", "inherits"),
    "implements": ("implemented by", "implements"),
    "overrides": ("overridden by", "overrides"),
    "routes": ("routes", "handled by"),
    "middleware": ("guards", "guarded by"),
    "calls": ("callers", "calls"),
    "publishes": ("published to by", "publishes to"),
    "defines_schema": ("schema defined by", "defines the schema of"),
    "reads_from": ("read by", "reads from"),
    "writes_to": ("written by", "writes to"),
    "configures": ("configured by", "configures"),
    "depends_on": ("used by", "depends on"),
    "constructs": ("constructed by", ""),
    "mentions": ("used as a value by", "uses as values"),
    "reads": ("read by", "reads"),
    "writes": ("written by", "writes"),
    "uses the type": ("used as a type by", "uses as types"),
    "is decorated by": ("decorates", "decorated by"),
    "imports": ("imported by", "imports"),
    "exports": ("exported by", "exports"),
    "tested_by": ("tests", "tested by"),
    "related": ("linked from", "links to"),
    "categorized_under": ("articles", "topics"),
    "cites": ("cited by", "cites"),
    "builds_on": ("built on by", "builds on"),
    "contradicts": ("contradicted by", "contradicts"),
    "exemplifies": ("examples", "exemplifies"),
    "authored_by": ("author of", "authored by"),
}


class Neighbour(NamedTuple):
    node: Node
    link: Link
    through: str = ""

    def shown(self) -> Reference:
        link, lines = self.link, sorted(set(self.link.lines))
        return symbol(
            self.node,
            Reference,
            brief=True,
            relation=link.kind,
            at=[f"{link.path}:{line}" for line in lines[:LINES_SHOWN]],
            count=len(lines),
            how=link.how,
            through=self.through,
        )


def callers(context: Context, node: Node, limit: int | None) -> Calls:
    """To read or write a field or a property counts as calling it, as does any use of a table."""
    index, links = context.index, context.index.links_to([node.key])
    running = CALLING | ({"reads", "writes"} if is_data(context, node) else set())
    uses = _besides(links, uses_to(context, node))
    direct = [each for each in links if each.kind in _DIRECT]
    direct += invoking_members(context, node) if node.type == "class" else []
    direct += [each for each in uses if each.kind in running]
    indirect = sources_of(context, [each for each in links + uses if each.kind == "mentions"])
    if others := sum(len(e.lines) for e in uses if e.kind not in {*running, "mentions", "imports"}):
        context.notices.append(f"Other uses, as of a type: {others:,}. `references` lists them.")
    overridden = [each.target for each in overridden_by(context, [node])]
    known = {each.source for each in direct} | {node.key}
    for base in sorted(index.nodes(overridden).values(), key=lambda each: each.place):
        calls = [
            each
            for each in index.links_to([base.key])
            + (uses_to(context, base) if "reads" in running else [])
            # A call from another override is to `super`, and is not dispatched.
            if each.kind in _DISPATCHED and each.source not in known
        ]
        has_super = not node.path.endswith(".go")
        found = [
            each
            for each in sources_of(context, calls)
            if not (has_super and each.node.name == node.name)
        ]
        indirect += [each._replace(through=base.qualified) for each in found]
    indirect += _through_frameworks(context, node, links)
    results, possible = sources_of(context, direct), possible_callers(context, node)
    return _calls(context, node, "callers", (results, indirect, possible), limit)


def _through_frameworks(context: Context, node: Node, links: list[Link]) -> list[Neighbour]:
    """What requests a handler's routes, and what has a framework run the class of a method."""
    index, found = context.index, []
    others = index.nodes(each.source for each in links if each.kind in ("routes", "contains"))
    for other in sorted(others.values(), key=lambda each: each.place):
        if other.type == "endpoint":
            users = index.links_to([other.key], "calls")
        else:
            users = invoking_whole(context, [other.key]) if other.type == "class" else []
        found += [each._replace(through=other.qualified) for each in sources_of(context, users)]
    return found


def callees(context: Context, node: Node, limit: int | None) -> Calls:
    """A class calls whatever its methods call outside it."""
    index = context.index
    inside = with_members(context, node) if node.type == "class" else {node.key}
    links = [e for e in index.links_from(inside) if e.target not in inside - {node.key}]
    if not node.is_in_graph:
        links = uses_from(context, node)
    direct = _targets(context, [e for e in links if e.kind in _DIRECT - {"constructs"}])
    indirect = _targets(context, [each for each in links if each.kind == "mentions"])
    called = {each.node.key: each for each in direct if each.node.name != node.name}
    overrides = overriding(context, (each.node for each in called.values()))
    indirect += [
        Neighbour(each.node, base.link, base.node.qualified)
        for each in sources_of(context, overrides)
        if (base := called[each.link.target]) and each.node.key not in called
    ]
    lines: dict[str, list[int]] = defaultdict(list)
    for name, source, line in index.sites_in(node.path):
        if source in inside:
            lines[name].append(line)
    possible = [
        Neighbour(other, Link("may call", node.key, other.key, "name", node.path, at))
        for name, at in sorted(lines.items(), key=lambda each: (min(each[1]), each[0]))
        for other in sorted(index.named(name), key=lambda each: each.place)
        if other.name == name and other.key != node.key and _may_call(node, other)
    ]
    possible = _targets(context, unsure_links_from(context, inside)) + possible
    return _calls(context, node, "callees", (direct, indirect, possible), limit)


def possible_callers(context: Context, node: Node) -> list[Neighbour]:
    if is_data(context, node):
        uses = possible_uses(context, node)
        users = context.index.find({each.source for each in uses})
        return by_site(context, [(e.name, users[e.source].key, e.line) for e in uses], node.key)
    index = context.index
    routes = index.nodes(each.source for each in index.links_to([node.key], "routes"))
    unsure = sources_of(context, unsure_links(context, [node, *routes.values()]))
    by_name = by_site(context, index.sites_named([node.name]), node.key)
    return [
        each._replace(through=routes[each.link.target].name) if each.link.target in routes else each
        for each in unsure
    ] + [each for each in by_name if could_name(each.node, node)]


def by_site(context: Context, sites: list[Site], target: int) -> list[Neighbour]:
    lines: dict[int, list[int]] = defaultdict(list)
    for _, source, line in sites:
        lines[source].append(line)
    return [
        Neighbour(
            caller, Link("may call", caller.key, target, "name", caller.path, lines[caller.key])
        )
        for caller in sorted(context.index.nodes(lines).values(), key=lambda each: each.place)
    ]


def could_name(caller: Node, callee: Node) -> bool:
    """Whether an unresolved call in the one could be to the other, going by their languages."""
    return callee.type in ("function", "class") and same_family(caller.path, callee.path)


def with_members(context: Context, node: Node) -> set[int]:
    """The keys of a node and of all that it contains, at any depth."""
    if node.is_file:
        members = context.index.in_files([node.path])
        return {each.key for each in members} - only_named_in(context, node, members)
    found, fresh = {node.key}, {node.key}
    while fresh:
        fresh = {e.target for e in context.index.links_from(fresh) if e.kind == "contains"} - found
        found |= fresh
    return found


def explain(
    context: Context, node: Node, limit: int | None, *, only_graph: bool = False
) -> Explanation:
    """With `only_graph`, the links leave out fields, constants and the like."""
    from .._snapshots.lookup import claims_of

    index, details = context.index, context.index.details(node)
    links_in, links_out = index.links_to([node.key]), index.links_from([node.key])
    incoming = _by_kind(links_in + _besides(links_in, uses_to(context, node)))
    outgoing = _by_kind(links_out + _besides(links_out, uses_from(context, node)))
    groups = {"members": _top_level(context, node)} if node.is_file else {}
    if not node.is_in_graph and not (parent := parent_of(context, node)).is_file:
        incoming["contains"] = [_holding(parent.key, node.key)]
    for kind in [*_HEADINGS, *sorted((incoming.keys() | outgoing.keys()) - _HEADINGS.keys())]:
        inward, outward = _HEADINGS.get(kind, (f"{kind} (from)", kind))
        groups.setdefault(inward, []).extend(sources_of(context, incoming[kind]))
        groups.setdefault(outward, []).extend(_targets(context, outgoing[kind]))
    parents = index.parents_of_declared([node.path])
    declared = [_holding(node.key, key) for key, parent in parents.items() if parent == node.key]
    groups["declares"] = sorted(_targets(context, declared), key=lambda each: each.node.place)
    heading = "possible uses" if is_data(context, node) else "possible callers"
    groups[heading] = possible_callers(context, node)
    if only_graph:
        groups = {name: [e for e in found if e.node.is_in_graph] for name, found in groups.items()}
    layer = layer_of(context, node)
    if len(details.spans) > 1:
        starts = ", ".join(str(first) for first, _ in details.spans)
        context.notices.append(
            clipped(f"It has definitions at lines {starts}.", MAX_LINE_CHARACTERS)
        )
    claims = claims_of(context.project.checkout, node, index.digest(node.path))

    def make(most: int) -> Explanation:
        shown = symbol(node)
        shown.summary = clipped(node.summary, 1000)
        return Explanation(
            node=shown,
            summary_source=str(details.fields.get("summarySource", "unknown")),
            summary_is_stale=bool(details.fields.get("stale")),
            signature=_signature(details.header),
            guards=details.guards,
            tags=index.fields(node).get("tags", [])[:most],
            layer=layer,
            source=excerpt(context, node, most * SOURCE_LINES_PER_ENTRY),
            groups=[
                Group(relation=heading, total=len(found), results=_shown(found, most))
                for heading, found in groups.items()
                if heading and found
            ],
            claim_total=len(claims),
            claims=claims[:most],
        )

    return context.bounded(make, limit, usual=12)


def layer_of(context: Context, node: Node) -> str | None:
    ids = {node.id} | {each.id for each in context.index.in_files([node.path]) if each.is_file}
    layers = context.index.layers
    return next((each["name"] for each in layers if not ids.isdisjoint(each["nodeIds"])), None)


def _signature(header: str) -> str:
    from ...analysis._secrets import redact

    return clipped(redact(header)[0], 2 * MAX_LINE_CHARACTERS)


def _top_level(context: Context, file: Node) -> list[Neighbour]:
    members = {each.key: each for each in context.index.in_files([file.path]) if not each.is_file}
    nested = {each.target for each in context.index.links_to(members) if each.kind == "contains"}
    return [
        Neighbour(each, _holding(file.key, each.key))
        for each in sorted(members.values(), key=lambda each: each.place)
        if each.key not in nested
    ]


def _holding(holder: int, member: int) -> Link:
    return Link("contains", holder, member, "declared", "", [])


def _besides(links: list[Link], uses: list[Link]) -> list[Link]:
    """The uses that say more than the links do."""
    linked = {(each.source, each.target) for each in links if each.kind != "contains"}
    return [
        each
        for each in uses
        if each.kind in ("reads", "writes") or (each.source, each.target) not in linked
    ]


def _calls(
    context: Context,
    node: Node,
    direction: Literal["callers", "callees"],
    lists: tuple[list[Neighbour], list[Neighbour], list[Neighbour]],
    limit: int | None,
) -> Calls:
    direct, indirect, possible = lists

    def make(most: int) -> Calls:
        fewer = most if limit else max(1, most // 3)
        return Calls(
            node=symbol(node),
            direction=direction,
            total=len(direct),
            results=_shown(direct, most),
            indirect_total=len(indirect),
            indirect=_shown(indirect, fewer),
            possible_total=len(possible),
            possible=_shown(possible, fewer),
        )

    return context.bounded(make, limit)


def _shown(found: list[Neighbour], most: int) -> list[Reference]:
    return [each.shown() for each in found[:most]]


def _by_kind(links: Iterable[Link]) -> dict[str, list[Link]]:
    grouped: dict[str, list[Link]] = defaultdict(list)
    for link in links:
        grouped[link.kind].append(link)
    return grouped


def sources_of(context: Context, links: list[Link]) -> list[Neighbour]:
    nodes = context.index.nodes(each.source for each in links)
    found = [Neighbour(nodes[each.source], each) for each in links]
    return sorted(found, key=lambda each: (each.node.place, each.link.kind, each.link.lines))


def _targets(context: Context, links: list[Link]) -> list[Neighbour]:
    """The links' targets in the order of their lines, with links to one node merged."""
    nodes = context.index.nodes(each.target for each in links)
    merged: dict[tuple[str, int, str], Neighbour] = {}
    for link in sorted(links, key=lambda e: (e.path, e.lines, nodes[e.target].id, e.kind, e.how)):
        first = merged.setdefault(
            (link.kind, link.target, link.path), Neighbour(nodes[link.target], link)
        )
        if first.link is not link:
            first.link.lines += link.lines
    return list(merged.values())


def _may_call(caller: Node, callee: Node) -> bool:
    return could_name(caller, callee) and (callee.purpose == "source" or callee.path == caller.path)
