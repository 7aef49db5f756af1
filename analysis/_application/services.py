"""Finds the services of a system, and sums the links between their code into links between them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from .._describe.purpose import Purpose, purpose_of
from .._facts.model import CALLS
from .._linker.ends import End
from .._linker.links import Link
from .homes import Homes

SERVICE = "service"
"""The `how` of the links that are made here."""

_NOT_DEPLOYED = (Purpose.DOCUMENTATION, Purpose.EXAMPLE, Purpose.TEST, Purpose.VENDORED)
_CONTAINERS = frozenset({"app", "main", "src", "source"})

Made = tuple[str, End, End]
"""A link's kind, source and target."""


def service_links(links: Iterable[Link], homes: Homes) -> list[Made]:
    """Each service's links to its code, its endpoints and the services that it calls.

    A home is a service if it has a Dockerfile, or if it has code at either end of a request to
    another. A lone one with no Dockerfile is just the project, and gets no node.
    """
    return _Services([each for each in links if _is_source(each.source.path)], homes).links()


class _Services:
    def __init__(self, links: list[Link], homes: Homes) -> None:
        self._links, self._homes = links, homes
        self._servers: dict[End, set[str]] = {}
        """For each endpoint, the homes that answer it."""
        for each in links:
            if each.kind == "routes" and each.how == "rpc" and _is_source(each.target.path):
                self._servers.setdefault(each.source, set()).add(homes.of(each.target.path))
            elif each.kind == "contains" and each.target.kind == "endpoint":
                self._servers.setdefault(each.target, set()).add(homes.of(each.target.path))

    def links(self) -> list[Made]:
        homes = self._homes
        packaged = {home for home, recipe in homes.recipes.items() if _is_source(recipe)}
        arrows = dict.fromkeys(self._arrows(packaged.union(*self._servers.values())))
        services = packaged.union(*arrows)
        made = [("depends_on", self._end(user), self._end(used)) for user, used in arrows]
        for home in sorted(packaged):
            if (recipe := End(homes.recipes[home])) != self._end(home):
                made.append(("deploys", recipe, self._end(home)))
        for endpoint, servers in self._servers.items():
            made += [("serves", self._end(each), endpoint) for each in sorted(servers & services)]
        for path in dict.fromkeys(self._code()):
            if (home := homes.of(path)) in services:
                made.append(("deploys", self._end(home), End(path)))
        return made

    def _arrows(self, running: set[str]) -> Iterator[tuple[str, str]]:
        for each in self._links:
            user, used = self._homes.of(each.source.path), set()
            if _is_request(each):
                used = self._servers.get(each.target, used)
            elif each.kind == "publishes" and user in running and _is_source(each.target.path):
                used = {self._homes.of(each.target.path)} & running
            # With several servers, as for a health check, the code does not say which is called.
            if len(used) == 1 and user not in used:
                yield user, *used

    def _code(self) -> Iterator[str]:
        """The files in which a service meets the world."""
        for each in self._links:
            if each.kind in ("routes", "publishes") and _is_source(each.target.path):
                yield each.target.path
            if each.kind == "publishes" or _is_request(each):
                yield each.source.path

    def _end(self, home: str) -> End:
        """A service's node is in its manifest. With only a Dockerfile, that file's node serves."""
        if manifest := self._homes.manifests.get(home):
            folders = [each for each in home.split("/") if each not in _CONTAINERS]
            return End(manifest, SERVICE, (folders or [home])[-1] or "application")
        return End(self._homes.recipes[home]) if home in self._homes.recipes else End("")


def _is_request(link: Link) -> bool:
    return link.kind == CALLS and link.how in ("http", "rpc")


@lru_cache(maxsize=4096)
def _is_source(path: str) -> bool:
    return purpose_of(path) not in _NOT_DEPLOYED
