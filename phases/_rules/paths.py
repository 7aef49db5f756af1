"""Keep the absolute paths of the machine that built a graph out of the saved file."""

import ntpath
import posixpath
import re
from collections import Counter
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from ...schemas._json import Json

# A graph may come from another system, so both kinds of absolute path count everywhere.
_ABSOLUTE = re.compile(r"/|\\\\|[A-Za-z]:[\\/]")


def sanitize_paths(graph: Json, root: Path) -> Json:
    """The graph with paths inside `root` made relative, and those outside cut to their base name.

    Ids that hold such a path follow, as do references to them. Nodes that would come to share an
    id are kept apart by a suffix such as `~2`. The input is never changed.
    """
    roots = [_parse(str(place)) for place in (root.absolute(), root.resolve())]
    id_prefixes = tuple(f":{place.as_posix()}/" for place in roots)
    taken = {node["id"] for node in graph["nodes"]}
    repeats: Counter[str] = Counter()
    nodes, renamed = [], {}
    for node in graph["nodes"]:
        clean = _sanitize_node(node, roots, id_prefixes)
        if (base := clean["id"]) != node["id"]:
            id = base
            while id in taken:
                repeats[base] += 1
                id = f"{base}~{repeats[base] + 1}"
            taken.add(id)
            clean["id"] = renamed[node["id"]] = id
        nodes.append(clean)
    return graph | {"nodes": nodes} | (_follow(graph, renamed) if renamed else {})


def _sanitize_node(node: Json, roots: list[PurePath], id_prefixes: tuple[str, ...]) -> Json:
    id, path = node["id"], node.get("filePath")
    if path and _ABSOLUTE.match(path):
        relative = _relative(path, roots)
        id = id.replace(path, relative, 1)
        node = node | {"filePath": relative} | ({"name": relative} if node["name"] == path else {})
    # Only the part after the type is a path: `endpoint:api.yaml:/app/users` holds a route.
    type_ = id.partition(":")[0]
    for prefix in id_prefixes:
        if id.startswith(prefix, len(type_)):
            id = f"{type_}:{id[len(type_) + len(prefix) :]}"
    return node if id == node["id"] else node | {"id": id}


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


def _follow(graph: Json, renamed: dict[str, str]) -> Json:
    """The edges, layers and tour, with every reference to a renamed node brought up to date."""
    edges = [
        edge | {end: renamed[edge[end]] for end in ("source", "target") if edge[end] in renamed}
        for edge in graph["edges"]
    ]
    return {"edges": edges} | {
        key: [
            group | {"nodeIds": [renamed.get(id, id) for id in group["nodeIds"]]}
            for group in graph[key]
        ]
        for key in ("layers", "tour")
        if key in graph
    }
