"""The one join, across languages, that turns findings into nodes and links."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

from .._describe.purpose import Purpose, purpose_of
from .._facts.model import CALLS, NONE, Definition, Part
from .._linker.ends import End
from .._linker.links import Link
from .._paths import shared_depth
from .._secrets import redact
from .findings import (
    EVENT,
    HOLE,
    At,
    Choice,
    Deployment,
    Entry,
    Finding,
    Guarding,
    Mount,
    Prefix,
    Provision,
    Relation,
    Request,
    Route,
    Unread,
    key,
)
from .homes import Homes
from .joined import Joined, Unmatched
from .routes import UNKNOWN_PART, Mounted, Routers
from .services import SERVICE, service_links
from .urls import TEXTS_KEPT, RouteIndex, Url, parse_url

HTTP = "http"
"""The `how` of a link from a request, and the kind of an unmatched one."""
FRAMEWORK = "framework"
"""The `how` of a link that a rule states outright. One through a key has that key's kind."""
MAX_CANDIDATES = 10
MAX_NAME_LENGTH = 300

T = TypeVar("T")

_OCCASIONS = ("job", "event", "topic", "command")


def join(findings: Sequence[Finding], homes: Homes) -> dict[str, Joined]:
    """What the findings of all files, in the order of their paths, add to each."""
    return _Join(findings, homes).run()


class _Join:
    def __init__(self, findings: Sequence[Finding], homes: Homes) -> None:
        self._findings = findings
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        for each in findings:
            self._by_type[type(each)].append(each)
        self._homes, self._home = homes, homes.of
        self._is_test = cache(lambda path: purpose_of(path) is Purpose.TEST)
        self._files: dict[str, Joined] = defaultdict(Joined)
        self._parts: dict[End, Part] = {}
        self._links: dict[tuple[str, str, End, End], Link] = {}
        self._providers: dict[End, list[Provision]] = defaultdict(list)
        self._chosen: dict[tuple[End, str], tuple[list[End], bool]] = {}
        self._routes = routes = RouteIndex[End]()
        # Tests request the same few URLs many times. With `self` in it, this would be a cycle.
        self._fitting = cache(lambda method, text: routes.find(method, parse_url(text)))
        self._handlers: dict[End, list[End]] = defaultdict(list)
        self._bodies: dict[str, list[tuple[At, End]]] = defaultdict(list)

    def run(self) -> dict[str, Joined]:
        routers = Routers(self._all(Mount), self._all(Guarding), self._all(Prefix))
        mounted = [m for each in self._all(Route) for m in routers.mounted(each)]
        endpoints = [self._add_endpoint(each) for each in mounted]
        self._add_providers(self._all(Provision))
        for route, endpoint in zip(mounted, endpoints, strict=True):
            self._link_endpoint(route, endpoint)
        for each in self._findings:
            if type(each) is Relation:
                self._relate(each)
            elif type(each) is Request:
                self._request(each, routers.url_of(each))
            elif type(each) is Unread:
                self._files[each.at.path].unread.append((each.at.line, _shown(each.reason)))
            elif type(each) is Entry:
                self._enter(each.kind, each.name, each.handler)
            elif type(each) is Provision and each.key.kind in _OCCASIONS:
                self._enter(EVENT, "", each.end)
        self._report_unknown_paths(each.route for each in mounted)
        self._add_services()
        return dict(self._files)

    def _all(self, kind: type[T]) -> list[T]:
        return self._by_type[kind]

    # Nodes

    def _part(self, end: End, role: str, at: At) -> Part:
        if end not in self._parts:
            made = Definition(end.key, end.key, end.kind, role, NONE, [(at.line, at.last)])
            self._parts[end] = Part(made)
            self._files[end.path].parts.append(self._parts[end])
            self._link("contains", End(end.path), end, "declared", at)
        return self._parts[end]

    def _add_endpoint(self, mounted: Mounted) -> End:
        route = mounted.route
        endpoint = End(route.at.path, "endpoint", _shown(f"{route.method} {mounted.path}"))
        # A path of which nothing is known would take every request.
        if endpoint not in self._parts and mounted.path.strip("/") != UNKNOWN_PART:
            self._routes.add(route.method, mounted.path, endpoint)
        part = self._part(endpoint, "route", route.at)
        part.guards = list(dict.fromkeys(part.guards + [_shown(g.name) for g in mounted.guards]))
        if mounted.name:
            named = Provision(key("route", mounted.name), endpoint, route.at, Choice.NEAREST)
            self._providers[named.key].append(named)
        if body := route.handler.body:
            self._bodies[body.path].append((body, endpoint))
        return endpoint

    def _report_unknown_paths(self, routes: Iterable[Route]) -> None:
        """Those of which no rule has said so."""
        for at in (each.at for each in routes if HOLE in each.path):
            unread = self._files[at.path].unread
            if all(line != at.line for line, _ in unread):
                unread.append((at.line, "part of a route's path is not known"))

    def _add_providers(self, provisions: Iterable[Provision]) -> None:
        by_key: dict[End, list[Provision]] = defaultdict(list)
        for each in provisions:
            by_key[each.key].append(each)
        for name, listed in by_key.items():
            if not (offered := [each for each in listed if each.unless not in by_key]):
                continue
            # What a test declares must not take the place of the application's own.
            ranks = [(self._is_test(each.at.path), each.rank) for each in offered]
            best, made = min(ranks), set[str]()
            for each, rank in zip(offered, ranks, strict=True):
                if rank != best:
                    continue
                if each.role:
                    home = "" if each.choice == Choice.EVERY else self._home(each.at.path)
                    if home in made or HOLE in each.end.key:
                        continue
                    made.add(home)
                    self._part(each.end, each.role, each.at)
                self._providers[name].append(each)

    def _add_services(self) -> None:
        recipes = {e.container: e.recipe for e in self._all(Deployment)}
        for kind, source, target in service_links(self._links.values(), self._homes, recipes):
            for end in (source, target):
                if end.kind == SERVICE:
                    self._part(end, "service", At(end.path, 1, 1))
            if source.path and target.path:
                self._link(kind, source, target, SERVICE, At(source.path, 1, 1))

    def _enter(self, kind: str, name: str, handler: End) -> None:
        if handler.path:
            self._files[handler.path].entries.append(Entry(kind, _shown(name), handler))

    # Links

    def _link(self, kind: str, source: End, target: End, how: str, at: At) -> None:
        if source == target:
            return
        if (link := self._links.get((at.path, kind, source, target))) is None:
            link = self._links[at.path, kind, source, target] = Link(kind, source, target, how, [])
            self._files[at.path].links.append(link)
        if at.line not in link.lines:
            link.lines.append(at.line)

    def _use(self, kind: str, source: End, target: End, how: str, at: At) -> None:
        """Link code to what it uses, and with it the endpoint whose lambda that code is in."""
        self._link(kind, source, target, how, at)
        for body, endpoint in self._bodies.get(source.path, ()):
            if at.path == body.path and body.line <= at.line <= body.last:
                self._link(kind, endpoint, target, how, at)

    def _link_endpoint(self, mounted: Mounted, endpoint: End) -> None:
        route, part = mounted.route, self._parts[endpoint]
        for wanted in route.handler.ends:
            for handler in self._settle(wanted, endpoint, route.at, is_expected=True):
                self._link("routes", endpoint, handler, FRAMEWORK, route.at)
                self._handlers[endpoint].append(handler)
                if (name := handler.key or handler.path) not in part.handlers:
                    part.handlers.append(name)
        for callee, line in route.handler.callees:
            self._link(CALLS, endpoint, callee, FRAMEWORK, At(route.at.path, line, line))
        for guard in mounted.guards:
            for end in self._settle(guard.end, endpoint, route.at) if guard.end else ():
                self._link("middleware", endpoint, end, FRAMEWORK, route.at)

    def _relate(self, relation: Relation) -> None:
        source, target, at = relation.source, relation.target, relation.at
        if source.path and not (target.path or relation.is_expected or target in self._providers):
            return  # The commonest case, such as an event that nothing listens to.
        how = (not target.path and target.kind) or (not source.path and source.kind) or FRAMEWORK
        user = source if source.path else target if target.path else End(at.path)
        for start in self._settle(source, user, at, relation.is_expected):
            for end in self._settle(target, user, at, relation.is_expected):
                self._use(relation.kind, start, end, how, at)

    def _settle(self, end: End, user: End, at: At, is_expected: bool = False) -> list[End]:
        """What an end stands for, as seen from a place. If that is not sure, it is noted."""
        if end.path:
            return [end]
        ends, is_sure = self._choose(end, at.path)
        if not is_sure and (ends or is_expected):
            self._leave(end.kind, end.key, user, at, ends)
        return ends if is_sure else []

    def _choose(self, wanted: End, path: str) -> tuple[list[End], bool]:
        """The providers of a key that a file reaches, and whether that is sure."""
        if (chosen := self._chosen.get(asked := (wanted, path))) is None:
            self._chosen[asked] = [], False  # Keys may stand for each other in a circle.
            chosen = self._chosen[asked] = self._among(self._providers.get(wanted, []), path)
        return chosen

    def _among(self, providers: list[Provision], path: str) -> tuple[list[End], bool]:
        if providers and not providers[0].end.path:
            places = _nearest([End(each.at.path) for each in providers], path)
            keys = {each.end: each.at.path for each in providers if End(each.at.path) in places}
            chosen = [self._choose(*each) for each in keys.items()]
            return [end for ends, _ in chosen for end in ends], len(chosen) == 1 and chosen[0][1]
        ends = list(dict.fromkeys(each.end for each in providers if each.end.path))
        if len(ends) < 2 or providers[0].choice == Choice.EVERY:
            return ends, bool(ends)
        if providers[0].choice == Choice.FIRST:
            return ends[:1], True
        nearest = _nearest(ends, path)
        if providers[0].choice == Choice.NEAREST:
            return nearest, len({self._home(each.path) for each in nearest}) == 1
        return nearest, len(nearest) == 1

    def _request(self, request: Request, text: str) -> None:
        at, url = request.at, parse_url(text)
        if url.is_foreign or url.says_nothing:
            return
        groups = self._fitting(request.method, text)
        fitting = next(filter(None, (self._visible(group, at.path) for group in groups)), [])
        chosen = self._settle_request(fitting, url, at.path)
        if request.source.kind == "endpoint":  # An operation in a description of the API.
            for handler in self._handlers[chosen[0]] if len(chosen) == 1 else ():
                self._link("routes", request.source, handler, HTTP, at)
        elif len(chosen) == 1:
            self._use(CALLS, request.source, chosen[0], HTTP, at)
        elif chosen or not url.goes_on:
            path = (UNKNOWN_PART if url.is_partial else "") + "/" + "/".join(url.segments)
            self._leave(HTTP, f"{request.method or '?'} {path}", request.source, at, chosen)

    def _visible(self, endpoints: list[End], path: str) -> list[End]:
        """Only tests request what a test declares."""
        is_test = self._is_test(path)
        return [each for each in endpoints if is_test or not self._is_test(each.path)]

    def _settle_request(self, endpoints: list[End], url: Url, path: str) -> list[End]:
        if len(endpoints) < 2:
            return endpoints
        if url.host and (named := [e for e in endpoints if url.host in e.path.lower().split("/")]):
            endpoints = named
        elif self._is_test(path) or not (url.host or url.is_partial):
            at_home = [each for each in endpoints if self._home(each.path) == self._home(path)]
            endpoints = (
                _nearest(at_home, path) if at_home and self._is_test(path) else at_home or endpoints
            )
        return endpoints

    def _leave(self, kind: str, name: str, source: End, at: At, candidates: list[End]) -> None:
        left = Unmatched(kind, _shown(name), source, at.line, candidates[:MAX_CANDIDATES])
        self._files[at.path].unmatched.append(left)


def _nearest(ends: list[End], path: str) -> list[End]:
    if len(ends) == 1:
        return ends
    depths = [shared_depth(each.path, path) for each in ends]
    deepest = max(depths)
    return [each for each, depth in zip(ends, depths, strict=True) if depth == deepest]


@lru_cache(TEXTS_KEPT)
def _shown(text: str) -> str:
    """Text from the source, made fit for a name."""
    return " ".join(redact(text.replace(HOLE, "{}"))[0].split())[:MAX_NAME_LENGTH]
