"""How questions read the links that frameworks make: routes, guards, jobs, tables and variables.

Most lead from what depends to what it depends on, as a call does. The exceptions are here.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from .._index.rows import Link, Node
from .._index.uses import Occurrence
from .context import Context
from .uses import from_declarations

INVOKING = frozenset({"routes", "middleware", "publishes"})
"""Kinds of link along which a framework runs the target."""
ACCESSING = frozenset({"reads_from", "writes_to", "depends_on"})
"""Kinds by which running code uses a table, a template, a variable or a dependency."""
DECLARING = frozenset({"defines_schema", "configures"})
"""Kinds from a model to its table, and from a manifest to a variable that it sets."""
HTTP = "http"
"""The `how` of a link from a request, and the kind of an unmatched one."""
REMOTE = frozenset({HTTP, "rpc"})
"""The `how` of links that cross a network."""

_PAGES = (
    ".html",
    ".erb",
    ".cshtml",
    ".blade.php",
    ".twig",
    ".jinja",
    ".jinja2",
    ".j2",
    ".tmpl",
    ".gohtml",
)
_CODE = ("file", "class", "function")


def invoking_members(context: Context, cls: Node) -> list[Link]:
    """The links by which a framework runs a class's methods, as when code queues a job."""
    members = (each.target for each in context.index.links_from([cls.key], "contains"))
    return context.index.links_to(members, *INVOKING)


def invoking_whole(context: Context, classes: Iterable[int]) -> list[Link]:
    """The links by which a framework runs a class, where they do not say which method."""
    index = context.index
    links = index.links_to(classes, *INVOKING)
    owners = {e.target: e.source for e in index.links_from({e.target for e in links}, "contains")}
    precise = {(e.source, owners[e.target]) for e in index.links_to(owners, *INVOKING)}
    return [each for each in links if (each.source, each.target) not in precise]


def unsure_links(context: Context, targets: Iterable[Node]) -> list[Link]:
    """Links for the requests, and the uses of a name, that may mean one of these or another."""
    links: dict[tuple[int, int], Link] = {}
    for node in targets:
        for use in context.index.unmatched_by_candidate.get(node.id, ()):
            kind = "may request" if use.kind == HTTP else "may use"
            links.setdefault(
                (use.source, node.key),
                Link(kind, use.source, node.key, use.kind, use.path, []),
            ).lines.append(use.line)
    return list(links.values())


def unsure_links_from(context: Context, sources: set[int]) -> list[Link]:
    index = context.index
    ids = {id for each in index.unmatched if each.source in sources for id in each.candidates}
    return [each for each in unsure_links(context, index.with_ids(ids)) if each.source in sources]


def only_names(context: Context, link: Link) -> bool:
    """Whether a link's source names its target and never runs it or reads it.

    So it is with a manifest and a variable, a migration and a table, a page and a URL, and a
    list of routes and a handler. A test that makes a URL is taken to request it.
    """
    if link.kind in ("configures", "migrates"):
        return True
    if link.kind == "mentions":
        return _only_registers(context, link)
    is_url = link.how == "route" or (link.how == HTTP and link.path.endswith(_PAGES))
    return is_url and context.index.purposes.get(link.path) != "test"


def _only_registers(context: Context, mention: Link) -> bool:
    """Whether a mention only gives a handler its routes, and those lead on to the tests.

    If no test is known to request them, those that set the routes up are the next best.
    """
    index = context.index
    links = index.links_to([mention.target], "routes")
    routes = index.nodes(each.source for each in links if each.path == mention.path)
    if not all(any(e.first <= n <= e.last for e in routes.values()) for n in mention.lines or [0]):
        return False
    return any(index.purposes.get(each.path) == "test" for each in index.links_to(routes, "calls"))


def by_declarations(context: Context, link: Link, target: Node) -> list[Link]:
    """Give the reading of a variable to the constant or the field that holds its value, if any."""
    if target.type != "config" or link.kind != "depends_on" or not link.lines:
        return [link]
    source = context.index.nodes([link.source])[link.source].id
    reads = [Occurrence(link.path, line, 1, "", "read", source, target.id) for line in link.lines]
    reads = from_declarations(context, reads)
    holders = context.index.find({each.source for each in reads})
    return [replace(link, source=holders[each.source].key, lines=[each.line]) for each in reads]


def set_or_served_by(context: Context, changed: list[Node]) -> Iterator[tuple[Link, str]]:
    """What a change reaches against the direction of its link, and by which relation.

    A handler must keep to its route or RPC, and a variable has the value that a manifest gives it.
    """
    index = context.index
    endpoints = (each.key for each in changed if each.type == "endpoint")
    yield from ((each, "handles") for each in index.links_from(endpoints, "routes"))
    settings = index.links_from((each.key for each in changed), "configures")
    targets = index.nodes(each.target for each in settings)
    yield from ((e, "is set by") for e in settings if targets[e.target].type == "config")


def declared_within(context: Context, changed: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Each route that some of this code declares, with that code, which may be a variable."""
    keys, declared = {each.key for each in changed}, [e for e in changed if not e.is_in_graph]
    beside = context.index.in_files({each.path for each in changed})
    code: dict[str, list[Node]] = defaultdict(list)
    for each in declared + [each for each in beside if each.type in _CODE]:
        code[each.path].append(each)
    for endpoint in (each for each in beside if each.type == "endpoint"):
        around = (e for e in code[endpoint.path] if e.is_file or e.first <= endpoint.last <= e.last)
        holder = min(around, key=lambda e: (e.is_file, e.last - e.first, e.id), default=None)
        if holder and holder.key in keys:
            yield endpoint, holder


def only_named_in(context: Context, file: Node, parts: Iterable[Node]) -> set[int]:
    """The tables and variables whose nodes are in a file only because it uses them first."""
    keys = [each.key for each in parts if each.type in ("table", "config") and not each.is_file]
    links = context.index.links_to(keys if file.type == "file" else (), *ACCESSING, *DECLARING)
    own = [each for each in links if each.path == file.path]
    return {each.target for each in own} - {each.target for each in own if each.kind in DECLARING}
