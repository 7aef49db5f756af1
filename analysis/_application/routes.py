"""Gives each route its full path and its guards, through every mount of its router."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from msgspec import structs

from .._describe.purpose import Purpose, purpose_of
from .findings import HOLE, At, Guard, Guarding, Mount, Prefix, Request, Route

MAX_PLACES = 32
"""How many full paths one route may have."""
MAX_NESTING = 32
UNKNOWN_PART = "{…}"
"""What a path shows where a prefix could not be read."""


@dataclass(frozen=True)
class Mounted:
    """A route at one of its full paths. Guards are in the order that they run."""

    route: Route
    path: str
    guards: tuple[Guard, ...]
    name: str


class Routers:
    def __init__(
        self, mounts: Sequence[Mount], guardings: Iterable[Guarding], prefixes: Iterable[Prefix]
    ) -> None:
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._guardings: dict[str, list[Guarding]] = defaultdict(list)
        self._prefixes: dict[str, str] = {}
        self._same = _aliases(mounts)
        for each in mounts:
            if each.is_fallback and each.router in self._same and not each.parent:
                continue  # We know which router it is.
            router, parent = self._one(each.router), self._one(each.parent)
            if each.router and router != parent:
                self._mounts[router].append(structs.replace(each, router=router, parent=parent))
        for each in guardings:
            self._guardings[self._one(each.router)].append(each)
        for each in prefixes:
            self._prefixes.setdefault(each.router, each.prefix)
        self._known = self._known_routers()
        for own in self._mounts.values():
            own[:] = [m for m in own if not m.is_tentative or m.parent in self._known]
            # Where a test mounts a router is not where the application serves it.
            own[:] = [m for m in own if purpose_of(m.at.path) is not Purpose.TEST] or own

    def _one(self, router: str) -> str:
        return self._same.get(router, router)

    def _known_routers(self) -> set[str]:
        inner: dict[str, list[str]] = defaultdict(list)
        for each in chain.from_iterable(self._mounts.values()):
            inner[each.parent].append(each.router)
        known, waiting = set[str](), [each for each in self._prefixes if each]
        while waiting:
            known.add(router := waiting.pop())
            waiting += inner.pop(router, ())
        return known

    def mounted(self, route: Route) -> list[Mounted]:
        if route.is_tentative and route.router not in self._known:
            return []
        start = Mounted(route, route.path, route.guards, route.name)
        return list(islice(self._lifted(start, self._one(route.router), route.at, ()), MAX_PLACES))

    def url_of(self, request: Request) -> str:
        prefix = self._prefixes.get(request.router, "") if request.router else ""
        return joined(prefix, request.url) if request.url.startswith("/") else request.url

    def _lifted(
        self, inner: Mounted, router: str, at: At, seen: tuple[str, ...]
    ) -> Iterator[Mounted]:
        """From a route as it is on a router, to the same at the top."""
        guards = (*self._guards(router, inner.path, at), *inner.guards) if router else inner.guards
        own = joined(self._prefixes.get(router, ""), inner.path) if router else inner.path
        mounts = [each for each in self._mounts.get(router, ()) if each.parent not in seen]
        mounts = [each for each in mounts if not each.is_fallback] or mounts[:1]
        if not mounts or len(seen) >= MAX_NESTING:
            rooted = own if own.startswith(("(/", "((/")) else f"/{own.lstrip('/')}"
            path = rooted.replace(HOLE, UNKNOWN_PART)
            yield Mounted(inner.route, path, tuple(dict.fromkeys(guards)), inner.name)
            return
        for mount in mounts:
            path = joined(mount.prefix, inner.path if mount.overrides else own)
            name = inner.name and mount.namespace + inner.name
            outer = Mounted(inner.route, path, (*mount.guards, *guards), name)
            yield from self._lifted(outer, mount.parent, mount.at, (*seen, router))

    def _guards(self, router: str, path: str, at: At) -> Iterator[Guard]:
        for each in self._guardings.get(router, ()):
            is_too_late = each.is_ordered and each.at.path == at.path and each.at.line > at.line
            under = each.under.strip("/*")
            if not is_too_late and (not under or f"{path.strip('/')}/".startswith(f"{under}/")):
                yield from each.guards


def _aliases(mounts: Iterable[Mount]) -> dict[str, str]:
    """For each router with several identities, the one that stands for them all."""
    others: dict[str, list[str]] = defaultdict(list)
    for each in mounts:
        if each.is_alias and each.router and each.parent:
            others[each.router].append(each.parent)
            others[each.parent].append(each.router)
    same: dict[str, str] = {}
    for first in others:
        waiting = [first]
        while waiting:
            if (router := waiting.pop()) not in same:
                same[router] = first
                waiting += others[router]
    return same


def joined(*parts: str) -> str:
    """Parts of a path with one slash between them. An empty part adds nothing."""
    path = ""
    for part in filter(None, parts):
        path = f"{path.rstrip('/')}/{part.lstrip('/')}" if path else part
    return path
