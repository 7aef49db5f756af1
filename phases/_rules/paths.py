"""Keep the absolute paths of the machine that built a graph out of the saved file."""

import ntpath
import posixpath
import re
from collections import Counter
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from ...schemas._graph_types import GraphDict, NodeDict

# A graph may come from another system, so both kinds of absolute path count everywhere.
_ABSOLUTE = re.compile(r"/|\\\\|[A-Za-z]:[\\/]")


def sanitize_paths(graph: GraphDict, root: Path) -> GraphDict:
    """The graph with paths inside `root` made relative, and those outside cut to their base name.

    Ids that hold such a path follow, as do references to them. Nodes that would come to share an
    id are kept apart by a suffix such as `~2`. The input is never changed.
    """
    nodes, renamed = sanitize_nodes(graph["nodes"], root)
    graph = {**graph, "nodes": nodes}
    return _with_references_renamed(graph, renamed) if renamed else graph


def sanitize_nodes(nodes: list[NodeDict], root: Path) -> tuple[list[NodeDict], dict[str, str]]:
    """The nodes without absolute paths, and the new id for each id that changed."""
    roots = [_parse(str(place)) for place in (root.absolute(), root.resolve())]
    id_prefixes = tuple(f":{place.as_posix()}/" for place in roots)
    taken = {node["id"] for node in nodes}
    repeats: Counter[str] = Counter()
    cleaned, renamed = [], {}
    for node in nodes:
        clean = _sanitize_node(node, roots, id_prefixes)
        if (base := clean["id"]) != node["id"]:
            id = base
            while id in taken:
                repeats[base] += 1
                id = f"{base}~{repeats[base] + 1}"
            taken.add(id)
            clean["id"] = renamed[node["id"]] = id
        cleaned.append(clean)
    return cleaned, renamed


def _sanitize_node(node: NodeDict, roots: list[PurePath], id_prefixes: tuple[str, ...]) -> NodeDict:
    id, path = node["id"], node.get("filePath")
    if path and _ABSOLUTE.match(path):
        relative = _relative(path, roots)
        id = id.replace(path, relative, 1)
        node = {**node, "filePath": relative}
        if node["name"] == path:
            node["name"] = relative
    # Only the part after the type is a path: `endpoint:api.yaml:/app/users` holds a route.
    type_ = id.partition(":")[0]
    for prefix in id_prefixes:
        if id.startswith(prefix, len(type_)):
            id = f"{type_}:{id[len(type_) + len(prefix) :]}"
    return node if id == node["id"] else {**node, "id": id}


def _parse(path: str) -> PurePath:
    if path.startswith("/"):
        return PurePosixPath(posixpath.normpath(path))
    return PureWindowsPath(ntpath.normpath(path))


def _relative(path: str, roots: list[PurePath]) -> str:
    parsed = _parse(path)
    for root in roots:
        if type(root) is type(parsed) and parsed.is_relative_to(root):
            return parsed.relative_to(root).as_posix()
    return parsed.name or "."


def _with_references_renamed(graph: GraphDict, renamed: dict[str, str]) -> GraphDict:
    def now(id: str) -> str:
        return renamed.get(id, id)

    graph = graph.copy()
    graph["edges"] = [
        {**edge, "source": now(edge["source"]), "target": now(edge["target"])}
        for edge in graph["edges"]
    ]
    for key in ("layers", "tour"):
        if key in graph:
            groups: list[Any] = [{**e, "nodeIds": [*map(now, e["nodeIds"])]} for e in graph[key]]
            graph[key] = groups
    return graph
