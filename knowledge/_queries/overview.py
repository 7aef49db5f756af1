"""A project at a glance: how to run it, what it consists of, and what to read first."""

from msgspec.structs import replace

from ...analysis._describe.wording import stem_of
from ...schemas._graph_types import TourStepDict
from .._answers.answers import Document, Overview
from .._answers.guide import guide_markdown
from .._answers.parts import Cycle, Hub, Layer, Stop, Symbol
from .._index.rows import Node
from .._index.tally import PROGRAM_STEMS
from . import inventory
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol
from .running import commands

_NODES_PER_STOP = 4
_LOOP_SHOWN = 8
_CHARACTERS_PER_ENTRY = 10
_GUIDE_CHARACTERS_PER_ENTRY = 30


class _Survey:
    def __init__(self, context: Context, *, with_routes: bool) -> None:
        """`with_routes` says whether each route is listed among the entry points."""
        self._context = context
        index = context.index
        self._project, self._layers = index.project, index.layers
        self._tour = sorted(index.tour, key=lambda stop: stop["order"])
        self._entry_points = _programs(context)
        if with_routes:
            routes = filter(_is_own_source, index.of_type("endpoint"))
            self._entry_points += map(symbol, sorted(routes, key=lambda each: each.place))
        self._uses = index.use_counts()
        used = [n for n in index.nodes(self._uses).values() if _is_own_source(n)]
        used = [each for each in used if not each.is_file] or used
        self._hubs = sorted(used, key=lambda each: (-self._uses[each.key], each.place))
        self._cycles = _cycles(context)
        self._file_ids = {node.id for node in index.file_nodes.values()}
        self._commands, self._services = commands(context), inventory.services(context)
        self._routes, self._tables = inventory.route_groups(context), inventory.tables(context)
        self._jobs, self._settings = inventory.jobs(context), inventory.settings(context)

    def shown(self, most: int, limit: int | None, characters: int) -> Overview:
        """With no `limit`, the layers and the tour are the last lists to be cut."""
        fewer, more = limit or most // 2 + 1, limit or 2 * most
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
                for each in self._layers[:more]
            ],
            entry_point_total=len(self._entry_points),
            entry_points=self._entry_points[: max(1, fewer // 2)],
            hub_total=len(self._hubs),
            hubs=[
                symbol(each, Hub, users=self._uses[each.key])
                for each in self._hubs[: limit or most // 4 + 1]
            ],
            cycle_total=len(self._cycles),
            cycles=self._cycles[: max(1, fewer // 2)],
            reading_total=len(self._tour),
            reading=[self._stop(each, characters) for each in self._tour[:more]],
            commands=self._commands[:more],
            service_total=len(self._services),
            services=[replace(each, calls=each.calls[:more]) for each in self._services[:more]],
            route_total=sum(each.total for each in self._routes),
            route_group_total=len(self._routes),
            route_groups=self._routes[:fewer],
            table_total=len(self._tables),
            tables=self._tables[:fewer],
            job_total=len(self._jobs),
            jobs=self._jobs[:fewer],
            setting_total=len(self._settings),
            settings=self._settings[:fewer],
        )

    def _stop(self, stop: TourStepDict, characters: int) -> Stop:
        found = {node.id: node for node in self._context.index.with_ids(stop["nodeIds"])}
        nodes = [found[id] for id in stop["nodeIds"] if id in found]
        # A definition is written with its file's path, which need not be said again.
        entered = {node.path for node in nodes if not node.is_file}
        nodes = [node for node in nodes if not (node.is_file and node.path in entered)]
        nodes.sort(key=lambda node: node.is_file and bool(entered))
        return Stop(
            title=clipped(stop["title"], MAX_NAME_CHARACTERS),
            description=_opening(stop["description"], characters),
            total=len(nodes),
            nodes=[*map(_as_node_argument, nodes[:_NODES_PER_STOP])],
        )


def overview(context: Context, limit: int | None) -> Overview:
    survey = _Survey(context, with_routes=True)
    return context.bounded(
        lambda most: survey.shown(most, limit, 40 + most * _CHARACTERS_PER_ENTRY),
        limit,
        usual=20,
    )


def onboard(context: Context, limit: int | None) -> Document:
    survey = _Survey(context, with_routes=False)

    def make(most: int) -> Document:
        shown = survey.shown(most, limit, 40 + most * _GUIDE_CHARACTERS_PER_ENTRY)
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


def _is_own_source(node: Node) -> bool:
    return node.purpose == "source" and node.is_own


def _as_node_argument(node: Node) -> str:
    name = node.qualified if node.is_file or not node.path else f"{node.path}:{node.qualified}"
    return clipped(name, 2 * MAX_NAME_CHARACTERS)


def _programs(context: Context) -> list[Symbol]:
    """The entry points that manifests name, then main programs, then other scripts."""
    index = context.index
    paths = index.entry_points
    files = {path: n for path, n in sorted(index.file_nodes.items()) if _is_own_source(n)}
    scripts = [p for p, n in files.items() if "entry-point" in index.details(n).fields["tags"]]
    mains = {
        n.key: p
        for p, n in files.items()
        if stem_of(p).lower() in PROGRAM_STEMS and "config" not in p.split("/")
    }
    imports = index.links_to(mains, "imports")
    users = index.nodes(each.source for each in imports)
    imported = {each.target for each in imports if users[each.source].purpose == "source"}
    leading = {each.source for each in index.links_from(mains, "imports")} - imported
    paths += [path for key, path in mains.items() if key in leading or path in scripts]
    if len({path.rpartition("/")[0] for path in paths}) > 1:
        depths = {id: at for at, layer in enumerate(index.layers) for id in layer["nodeIds"]}
        paths.sort(key=lambda path: depths.get(f"file:{path}", 0))
    found = [index.file_nodes[p] for p in dict.fromkeys(paths + scripts) if p in index.file_nodes]
    # An empty package file leads nowhere.
    found = [e for e in found if e.path in scripts or not _is_empty(context, e)]
    return [symbol(each) for each in found]


def _is_empty(context: Context, file: Node) -> bool:
    return not context.index.links_from([file.key]) and len(context.index.in_files([file.path])) < 2


def _cycles(context: Context) -> list[Cycle]:
    import networkx

    paths = {n.key: n.path for n in context.index.file_nodes.values() if _is_own_source(n)}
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
