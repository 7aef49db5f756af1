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


def service_links(links: Iterable[Link], homes: Homes, recipes: dict[End, str]) -> list[Made]:
    """Each service's links to its code, its endpoints and the services that it calls.

    A home is a service if it has a Dockerfile, is at either end of an arrow, or is one of several
    that have endpoints. A lone one with no Dockerfile is just the project, and gets no node.
    `recipes` has the Dockerfile of each container, so that the addresses it is given count too.
    """
    deployed = [each for each in links if is_deployed(each.source.path)]
    return _Services(deployed, homes, recipes).links()


class _Services:
    def __init__(self, links: list[Link], homes: Homes, recipes: dict[End, str]) -> None:
        self._links, self._homes, self._recipes = links, homes, recipes
        self._servers: dict[End, set[str]] = {}
        """For each endpoint, the homes that answer it."""
        for each in links:
            if each.kind == "routes" and each.how == "rpc" and is_deployed(each.target.path):
                self._servers.setdefault(each.source, set()).add(homes.of(each.target.path))
            elif each.kind == "contains" and each.target.kind == "endpoint":
                self._servers.setdefault(each.target, set()).add(homes.of(each.target.path))
        self._listening = set[str]().union(*self._servers.values())

    def links(self) -> list[Made]:
        homes = self._homes
        packaged = {home for home, recipe in homes.recipes.items() if is_deployed(recipe)}
        arrows = dict.fromkeys(self._arrows())
        services = packaged.union(*arrows, self._listening if len(self._listening) > 1 else ())
        made = [("depends_on", self._end(user), self._end(used)) for user, used in arrows]
        for home in sorted(packaged):
            if (recipe := End(homes.recipes[home])) != self._end(home):
                made.append(("deploys", recipe, self._end(home)))
        for endpoint, servers in self._servers.items():
            made += [("serves", self._end(each), endpoint) for each in sorted(servers & services)]
        for path in dict.fromkeys(self._code()):
            running = (each for each in self._running({homes.of(path)}) if each in services)
            made += [("deploys", self._end(each), End(path)) for each in running]
        return made

    def _running(self, homes: set[str]) -> list[str]:
        """The homes that run some homes' code. A library's runs in those that import it."""
        users, seen, waiting, running = self._homes.users, set(homes), list(homes), []
        while waiting:
            home = waiting.pop()
            if home in self._homes.recipes or home in self._listening or home not in users:
                running.append(home)
            else:
                waiting += set(users[home]) - seen
                seen.update(users[home])
        return sorted(running or homes)

    def _arrows(self) -> Iterator[tuple[str, str]]:
        home_of = self._homes.of
        for each in self._links:
            path = each.source.path
            if each.how == "host" and each.source in self._recipes and each.target in self._recipes:
                path, used = self._recipes[each.source], [home_of(self._recipes[each.target])]
            elif _is_request(each):
                used = list(self._servers.get(each.target, ()))
            elif each.kind == "publishes" and is_deployed(each.target.path):
                used = self._running({home_of(each.target.path)})
            else:
                continue
            # With several servers, as for a health check, the code does not say which is called.
            if len(used) == 1:
                users = self._running({home_of(path)})
                yield from ((user, used[0]) for user in users if used[0] not in users)

    def _code(self) -> Iterator[str]:
        """The files in which a service meets the world."""
        for each in self._links:
            if each.kind in ("routes", "publishes") and is_deployed(each.target.path):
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
def is_deployed(path: str) -> bool:
    return purpose_of(path) not in _NOT_DEPLOYED
