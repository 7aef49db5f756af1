"""A project at a glance: layers, entry points, hubs, import cycles and what to read first."""

from contextlib import suppress

import msgspec

from ...schemas._graph_types import TourStepDict
from .._answers.answers import Document, Overview
from .._answers.guide import guide_markdown
from .._answers.parts import Cycle, Hub, Layer, Stop, Symbol
from .._index.rows import Node
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol

_NODES_PER_STOP = 4
_LOOP_SHOWN = 8
_CHARACTERS_PER_ENTRY = 10
_GUIDE_CHARACTERS_PER_ENTRY = 30


class _Scan(msgspec.Struct, rename="camel"):
    entry_points: list[str]


class _Survey:
    def __init__(self, context: Context) -> None:
        self._context = context
        index = context.index
        self._project, self._layers = index.project, index.layers
        self._tour = sorted(index.tour, key=lambda stop: stop["order"])
        self._entry_points = _entry_points(context)
        self._uses = index.use_counts()
        used = [n for n in index.nodes(self._uses).values() if n.purpose == "source"]
        used = [each for each in used if not each.is_file] or used
        self._hubs = sorted(used, key=lambda each: (-self._uses[each.key], each.place))
        self._cycles = _cycles(context)
        self._file_ids = {node.id for node in index.file_nodes.values()}

    def shown(self, most: int, fewer: int, characters: int) -> Overview:
        project, index = self._project, self._context.index
        return Overview(
            name=clipped(project["name"], MAX_NAME_CHARACTERS),
            description=clipped(project["description"], 3 * characters),
            languages=project["languages"][:most],
            frameworks=project["frameworks"][:most],
            file_total=len(index.purposes),
            node_total=index.node_count,
            layer_total=len(self._layers),
            layers=[
                Layer(
                    name=clipped(each["name"], MAX_NAME_CHARACTERS),
                    description=_opening(each["description"], characters),
                    file_total=len(self._file_ids.intersection(each["nodeIds"])),
                )
                for each in self._layers[:most]
            ],
            entry_point_total=len(self._entry_points),
            entry_points=self._entry_points[: max(1, fewer // 2)],
            hub_total=len(self._hubs),
            hubs=[symbol(each, Hub, users=self._uses[each.key]) for each in self._hubs[:fewer]],
            cycle_total=len(self._cycles),
            cycles=self._cycles[: max(1, fewer // 2)],
            reading_total=len(self._tour),
            reading=[self._stop(each, characters) for each in self._tour[:most]],
        )

    def _stop(self, stop: TourStepDict, characters: int) -> Stop:
        ids = stop["nodeIds"][:_NODES_PER_STOP]
        nodes = {node.id: node for node in self._context.index.with_ids(ids)}
        return Stop(
            title=clipped(stop["title"], MAX_NAME_CHARACTERS),
            description=_opening(stop["description"], characters),
            total=len(stop["nodeIds"]),
            nodes=[_as_node_argument(nodes[id]) for id in ids if id in nodes],
        )


def overview(context: Context, limit: int | None) -> Overview:
    survey = _Survey(context)
    return context.bounded(
        lambda most: survey.shown(most, limit or most // 2 + 1, 40 + most * _CHARACTERS_PER_ENTRY),
        limit,
        usual=20,
    )


def onboard(context: Context, limit: int | None) -> Document:
    survey = _Survey(context)

    def make(most: int) -> Document:
        shown = survey.shown(most, limit or most // 2 + 1, 40 + most * _GUIDE_CHARACTERS_PER_ENTRY)
        return Document(
            format="markdown",
            content=guide_markdown(context.finished(shown)),
            shown=len(shown.reading),
            total=shown.reading_total,
        )

    return context.bounded(make, limit, usual=20)


def _opening(text: str, characters: int) -> str:
    """As many whole sentences as fit."""
    if len(text) <= characters:
        return text
    sentences, stop, _ = text[: characters + 1].rpartition(". ")
    return f"{sentences}." if stop else clipped(text, characters)


def _as_node_argument(node: Node) -> str:
    name = node.qualified if node.is_file or not node.path else f"{node.path}:{node.qualified}"
    return clipped(name, 2 * MAX_NAME_CHARACTERS)


def _entry_points(context: Context) -> list[Symbol]:
    """The entry points that manifests name, then scripts, then routes."""
    index, output = context.index, context.project.output
    paths: list[str] = []
    with suppress(msgspec.DecodeError):
        scan = output.read(output.intermediate / "scan-result.json") or b""
        paths += msgspec.json.decode(scan, type=_Scan).entry_points
    files = {path: n for path, n in sorted(index.file_nodes.items()) if n.purpose == "source"}
    paths += [p for p, n in files.items() if "entry-point" in index.details(n).fields["tags"]]
    routes = [each for each in index.of_type("endpoint") if each.purpose == "source"]
    found = [index.file_nodes[path] for path in dict.fromkeys(paths) if path in index.file_nodes]
    return [symbol(each) for each in found + sorted(routes, key=lambda each: each.place)]


def _cycles(context: Context) -> list[Cycle]:
    import networkx

    paths = {n.key: n.path for n in context.index.file_nodes.values() if n.purpose == "source"}
    imports = networkx.DiGraph(
        sorted(
            (paths[link.source], paths[link.target])
            for link in context.index.links_from(paths, "imports")
            if link.target in paths and link.target != link.source
        )
    )
    cycles = []
    for members in networkx.strongly_connected_components(imports):
        if len(members) > 1:
            knot = networkx.DiGraph(
                [(a, b) for a in sorted(members) for b in imports[a] if b in members]
            )
            start = min(members, key=lambda path: (-knot.in_degree(path), path))
            ways = networkx.single_source_shortest_path(knot, start)
            loop = min((ways[each] for each in knot.predecessors(start)), key=lambda w: (len(w), w))
            loop = loop if len(loop) <= _LOOP_SHOWN else [*loop[:_LOOP_SHOWN], "…"]
            cycles.append(Cycle(file_total=len(members), loop=loop))
    return sorted(cycles, key=lambda each: (-each.file_total, each.loop))
