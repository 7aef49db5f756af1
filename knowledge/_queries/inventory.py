"""What an application consists of: its services, routes, tables, jobs and settings."""

import posixpath
import re
from collections import defaultdict

from ...analysis._application.homes import Homes
from .._answers.parts import Hub, Job, RouteGroup, Service, Table
from .._index.rows import Link, Node
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol
from .routes import is_route, other_ends

_COMPOSE = re.compile(r"(?:docker-)?compose\.ya?ml")
# A path up to its first segment that is more than a version, a parameter or `api`.
_RESOURCE = re.compile(r"(?:/(?:api|v\d+|[{<:\[(][^/]*)(?=/))*/?[^/]*", re.IGNORECASE)
_TRIGGERS = {"cron": "schedule", "event": "event", "cli": "command"}
_OUTSIDE = ("test", "example", "documentation", "vendored")


def services(context: Context) -> list[Service]:
    """Those with code here, the busiest caller first, then what the main Compose file adds."""
    index = context.index
    nodes = {each.key: each for each in index.of_type("service") if each.purpose not in _OUTSIDE}
    links = [*index.links_from(nodes), *index.links_to(nodes, "depends_on", "deploys")]
    links = [each for each in links if each.how == "service"]
    # A Dockerfile that deploys a service is not a second one. With no manifest, it stands for one.
    recipes = {e.source for e in links if e.kind == "deploys" and e.target in nodes}
    keys = {key for each in links for key in (each.source, each.target)} & nodes.keys() - recipes
    homes = Homes(index.purposes)
    coded = {homes.of(path) for path, purpose in index.purposes.items() if purpose == "source"}
    keys.update(
        key
        for key, node in nodes.items()
        if node.is_file and homes.recipes.get(home := homes.of(node.path)) == node.path
        if home in coded and home not in homes.manifests
    )
    names = {key: _service_name(nodes[key]) for key in keys if homes.of(nodes[key].path) in coded}
    called: dict[int, set[str]] = defaultdict(set)
    for each in links:
        if each.kind == "depends_on" and each.target in names:
            called[each.source].add(names[each.target])
    beside = {
        key: node.name
        for key, node in nodes.items()
        if is_container(node) and node.name not in names.values()
    }
    if len(names) < 2:
        names.clear()  # A lone service is just the project.
    return [
        Service(
            id=nodes[key].id,
            name=clipped(name, MAX_NAME_CHARACTERS),
            file_path=nodes[key].path,
            calls=sorted(called[key]),
        )
        for chosen in (names, beside if names or len(beside) > 1 else {})
        for key, name in sorted(
            chosen.items(), key=lambda e: (-len(called[e[0]]), e[1], nodes[e[0]].id)
        )
    ]


def is_container(service: Node) -> bool:
    """Whether it is an entry of the main Compose file."""
    return bool(_COMPOSE.fullmatch(service.path)) and not service.is_file


def _service_name(node: Node) -> str:
    return (posixpath.basename(posixpath.dirname(node.path)) if node.is_file else "") or node.name


def routes_by_prefix(context: Context) -> dict[str, list[Node]]:
    """The routes by the start of their paths, and the RPCs by their services."""
    index = context.index
    endpoints = {
        each.key: each for each in index.of_type("endpoint") if each.purpose not in _OUTSIDE
    }
    handlers = _ends(context, index.links_from(endpoints, "routes"), inward=False)
    groups: dict[str, list[Node]] = defaultdict(list)
    for key, node in endpoints.items():
        if is_route(context, node):
            start = _RESOURCE.match(node.name.partition(" ")[2])
            groups[start[0] if start else ""].append(node)
        elif handlers[key] and " " not in node.name:
            groups[node.qualified.rpartition(".")[0] or node.name].append(node)
    return groups


def route_groups(context: Context) -> list[RouteGroup]:
    """The largest first."""
    groups = routes_by_prefix(context)
    keys = (node.key for held in groups.values() for node in held)
    handlers = _ends(context, context.index.links_from(keys, "routes"), inward=False)
    found = [
        RouteGroup(
            prefix=clipped(prefix, MAX_NAME_CHARACTERS),
            total=len(held),
            handled_in=_shared_place([e for node in held for e in handlers[node.key]] or held),
        )
        for prefix, held in groups.items()
    ]
    return sorted(found, key=lambda each: (-each.total, each.prefix))


def _shared_place(nodes: list[Node]) -> str:
    """The one file, else the folder that holds them all, which may be empty for the root."""
    paths = {each.path for each in nodes}
    shared = posixpath.commonpath(paths)
    return shared if len(paths) == 1 or not shared else f"{shared}/"


def tables(context: Context) -> list[Table]:
    """The most used first. One that only migrations name may be gone, and is left out."""
    index = context.index
    nodes = [
        each for each in index.of_type("table") if not each.is_file and each.purpose not in _OUTSIDE
    ]
    keys = [each.key for each in nodes]
    users = _ends(context, index.links_to(keys, "reads_from", "writes_to"), inward=True)
    models = _ends(context, index.links_to(keys, "defines_schema"), inward=True)
    namesakes: dict[str, list[Node]] = defaultdict(list)
    for node in sorted(nodes, key=lambda each: each.place):
        if users[node.key] or models[node.key] or "migrat" not in node.path.lower():
            namesakes[node.name.lower()].append(node)
    found = [
        symbol(
            same[0],
            Table,
            brief=True,
            users=len({e.key for node in same for e in users[node.key] if e.type != "table"}),
            models=sorted({each.name for node in same for each in models[node.key]})[:2],
        )
        for same in namesakes.values()
    ]
    return sorted(found, key=lambda each: (-each.users, each.name))


def jobs(context: Context) -> list[Job]:
    """What runs with no request: on a schedule, then on an event or a queue, then as a command."""
    entries = [each for each in context.index.entries if each[0] in _TRIGGERS]
    nodes = {node.id: node for node in context.index.with_ids(id for _, _, id in entries)}
    order = list(_TRIGGERS)
    found: dict[tuple[str, str], Job] = {}
    for kind, name, id in sorted(entries, key=lambda e: (order.index(e[0]), not e[1], e[2], e[1])):
        if (node := nodes.get(id)) and node.purpose == "source":
            # A job's class and its method may each be an entry.
            found.setdefault(
                (
                    node.path,
                    node.qualified.rpartition(".")[0] if _is_sole(node) else node.qualified,
                ),
                symbol(node, Job, brief=True, trigger=_TRIGGERS[kind], when=name),
            )
    return list(found.values())


def _is_sole(method: Node) -> bool:
    return "." in method.qualified and method.name.lower() in ("handle", "perform", "execute")


def settings(context: Context) -> list[Hub]:
    """The variables and settings that the source reads, the most read first."""
    nodes = [each for each in context.index.of_type("config") if not each.is_file]
    links = context.index.links_to((each.key for each in nodes), "depends_on")
    readers = _ends(context, links, inward=True)
    found = [
        symbol(node, Hub, brief=True, users=count)
        for node in nodes
        if (count := sum(map(_is_read_by_source, readers[node.key])))
    ]
    return sorted(found, key=lambda each: (-each.users, each.name, each.id))


def _is_read_by_source(reader: Node) -> bool:
    """A file such as `src/mail/mail.config.ts` is named like tooling, but is not tooling."""
    return reader.purpose == "source" or (reader.type == "file" and "src" in reader.path.split("/"))


def _ends(context: Context, links: list[Link], *, inward: bool) -> dict[int, list[Node]]:
    """For the node at one end of some links, those at the other that are the application's."""
    found = other_ends(context, links, inward=inward)
    for nodes in found.values():
        nodes[:] = [each for each in nodes if each.purpose not in _OUTSIDE]
    return found
