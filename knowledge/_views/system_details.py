"""What the side panel says about one item of the system."""

from collections.abc import Iterable

from ...schemas._json import Json
from .._index.rows import Link
from .labels import label_of, reference_to, site_of
from .system import JOB, ROUTE, SERVICE, TABLE, System
from .system_scenes import Ends, targets_of, users_of
from .tree import TreeItem


def system_details(system: System, id: str, limit: int) -> Json:
    item = system.item(id)
    node = item.node
    return {
        **label_of(item),
        "summary": item.summary,
        "trail": [label_of(each) for each in system.ancestry(item)][::-1],
        # Some guards are a library's, and have a name but no node.
        "guards": system.graph.index.details(node).guards if node else [],
        "sections": [
            {"title": title, "total": len(rows), "items": rows[:limit]}
            for title, rows in _sections(system, item).items()
            if rows
        ],
    }


def _sections(system: System, item: TreeItem) -> dict[str, list[Json]]:
    if item.kind == TABLE:
        users = users_of(system, item)
        return {"reached by routes": _ends(users, ROUTE), "reached by jobs": _ends(users, JOB)}
    if item.node:
        return _entry_sections(system, item, item.node.key)
    held = list(dict.fromkeys(_in_order(item)))[1:]
    groups = [each for each in item.children if each.kind == "group" and each.name]
    groups = [each for each in groups if len(each.children) > 1]
    groups.sort(key=lambda each: -len(each.children))
    return {
        "services": _rows(each for each in held if each.kind == SERVICE),
        "groups of routes": [{**label_of(e), "count": len(e.children)} for e in groups],
        **{f"{kind}s": _rows(e for e in held if e.kind == kind) for kind in (TABLE, JOB, ROUTE)},
    }


def _entry_sections(system: System, entry: TreeItem, key: int) -> dict[str, list[Json]]:
    nodes, reached = system.graph.nodes, targets_of(system, system.effects_of(entry))

    def code(links: list[Link], *, inward: bool = False) -> list[Json]:
        ends = [(nodes[link.source if inward else link.target], link) for link in links]
        ends.sort(key=lambda each: each[0].place)
        return [{**reference_to(node), "at": site_of(link)} for node, link in ends]

    return {
        "clients": code(system.triggers_of(entry), inward=True),
        "guarded by": code(system.links_from(key, "middleware")),
        "handled by": code(system.links_from(key, "routes")),
        "tables that it may reach": _ends(reached, TABLE),
        "jobs that it may start": _ends(reached, JOB, "function", "class"),
        "requests that it may send": _ends(reached, ROUTE, "endpoint"),
    }


def _in_order(item: TreeItem) -> list[TreeItem]:
    return [item, *(each for child in item.children for each in _in_order(child))]


def _rows(items: Iterable[TreeItem]) -> list[Json]:
    return [{**label_of(each)} for each in items]


def _ends(ends: Ends, *kinds: str) -> list[Json]:
    """Each with the kinds of its links, and the place of one, a write if there is any."""
    return [
        {
            **label_of(item),
            "types": sorted({each.kind for each in links}),
            "at": site_of(min(links, key=lambda e: (e.kind != "writes_to", e.path, e.lines))),
        }
        for item, links in sorted(ends.items(), key=lambda each: (each[0].name, each[0].id))
        if item.kind in kinds
    ]
