"""Choose one request that shows how an application works, and follow it from screen to table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ...analysis._describe.wording import word_set, words
from .application import Application, Table
from .survey import Survey

# Only so many routes are followed, each through so many definitions, so that the cost is bounded.
_MAX_CANDIDATES = 8
_MAX_REACHED = 60
_MAX_DEPTH = 7
_MAX_CLIMB = 3
_MAX_CALLER_FILES = 6

_METHOD_WORTH = {"POST": 1.0, "ANY": 0.7, "PUT": 0.5, "PATCH": 0.5}
_OTHER_METHOD_WORTH = 0.3
# Every application has these, so they say little about this one.
_COMMONPLACE = word_set(
    "account admin auth callback health healthz log login logout mod oauth password private "
    "profile register session setting signup token user webhook"
)
_COMMONPLACE_DISCOUNT = 0.2
# A request that makes something new passes through more of an application than one that edits.
_CREATING = word_set("add checkout create new place store submit subscribe")
_PARAMETER = re.compile(r"\{[^}]*\}|<[^>]*>|:\w+|\[[^\]]*\]")
_PARAMETER_DISCOUNT = 0.8
_SCREENS = (".tsx", ".jsx", ".vue", ".svelte", ".razor", ".component.ts")
_RUNNING = ("routes", "calls", "publishes")
_ACCESSING = ("writes_to", "reads_from")

Hop = tuple[str, str]
"""An edge's type and its target."""


@dataclass
class Request:
    """`senders` lead from a screen to the code that sends it, and `hops` lead on from `route`."""

    route: str
    senders: list[str]
    hops: list[Hop]
    table: Table | None
    worth: float


class Trails:
    """The edges of the few files that are looked at."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._files: dict[str, dict[str, list[Hop]]] = {}

    def in_file(self, path: str) -> dict[str, list[Hop]]:
        if path not in self._files:
            hops = self._files[path] = defaultdict(list)
            for edge in self._survey.edges_from(path):
                hops[edge["source"]].append((edge["type"], edge["target"]))
        return self._files[path]

    def targets(self, id: str, *types: str) -> list[Hop]:
        return [
            hop for hop in self.in_file(self._survey.path_of(id)).get(id, ()) if hop[0] in types
        ]


def choose_request(application: Application, trails: Trails) -> Request | None:
    """The request that best joins a screen, a write, a much used table and other services."""
    survey, subjects = application.survey, _subjects(application)

    def promise(route: str) -> float:
        subject = max((subjects.get(word, 0.0) for word in _topic(survey, route)[-2:]), default=0.0)
        return _worth(application, route) * (0.3 + subject)

    # An RPC is followed on the way from an HTTP route, if the project has any.
    routes = [each for each in application.routes if " " in survey.key_of(each)]
    candidates = sorted(routes or application.routes, key=promise, reverse=True)[:_MAX_CANDIDATES]
    followed = [_follow(application, trails, route) for route in candidates]
    return max((each for each in followed if each.hops), key=lambda e: e.worth, default=None)


def _nouns(name: str) -> list[str]:
    """A name's words, roughly in the singular."""
    return [re.sub("ies$", "y", word).removesuffix("s") for word in words(name)]


def _subjects(application: Application) -> dict[str, float]:
    """For the last word of each table's name, how much that table is used, up to 1."""
    most = max((len(table.users) for table in application.tables), default=0) or 1
    return {
        word: math.sqrt(len(table.users) / most)
        for table in reversed(application.tables)
        for word in _nouns(table.name)[-1:]
    }


def _worth(application: Application, route: str) -> float:
    """What can be told of a route without following it."""
    survey = application.survey
    name, handlers = survey.key_of(route), application.handlers.get(route, [])[:1]
    worth = _METHOD_WORTH.get(name.partition(" ")[0], _OTHER_METHOD_WORTH)
    worth *= _PARAMETER_DISCOUNT ** len(_PARAMETER.findall(name))
    topic = _topic(survey, route)
    if not _COMMONPLACE.isdisjoint(topic):
        worth *= _COMMONPLACE_DISCOUNT
    verbs = (word for id in handlers for word in words(survey.key_of(id)))
    if not _CREATING.isdisjoint([*topic, *verbs]):
        worth *= 2
    # A screen is written in another language than its server, or else is a component.
    ending = survey.path_of(route).rpartition(".")[2]
    senders = map(survey.path_of, application.requesters.get(route, ()))
    is_shown = any(path.endswith(_SCREENS) or not path.endswith(ending) for path in senders)
    return 2 * worth if is_shown else worth


def _topic(survey: Survey, route: str) -> list[str]:
    """The words of a route's path, without its parameters."""
    return _nouns(_PARAMETER.sub("", survey.key_of(route).rpartition(" ")[2]))


def _follow(application: Application, trails: Trails, route: str) -> Request:
    survey = application.survey
    ways: dict[str, list[Hop]] = {route: []}
    pending, accesses = [route], []
    for id in pending:
        for type, target in _next(survey, trails, id, ways[id]):
            way = [*ways[id], (type, target)]
            if target.startswith("table:"):
                accesses.append(way)
            elif target not in ways and len(way) <= _MAX_DEPTH and len(ways) < _MAX_REACHED:
                ways[target] = way
                pending.append(target)
    said, most = {*_topic(survey, route)}, application.tables[:1]

    def telling(way: list[Hop]) -> float:
        table = application.table(way[-1][1])
        use = (1 + len(table.users)) / (1 + len(most[0].users if most else ()))
        is_subject = not said.isdisjoint(_nouns(table.name)[-1:])
        return (3 if way[-1][0] == "writes_to" else 0.5) * (3 if is_subject else 1) * use**0.5

    onward = [
        way for way in ways.values() if len(way) > 1 and way[-1][0] in ("routes", "publishes")
    ]
    worth = _worth(application, route) * (1 + len(onward))
    senders = _senders(application, trails, route)
    if senders and is_screen(survey, survey.path_of(senders[0])):
        worth *= 2
    if accesses:
        way = max(accesses, key=telling)
        worth *= (1 + telling(way)) * math.sqrt(len(way))
        return Request(route, senders, way, application.table(way[-1][1]), worth)
    way = max(onward or [each for each in ways.values() if len(each) == 1], key=len, default=[])
    return Request(route, senders, way, None, worth / 2)


def _next(survey: Survey, trails: Trails, id: str, way: list[Hop]) -> list[Hop]:
    """What runs or is accessed beneath a node."""
    if id.startswith("class:"):
        # A framework calls the methods of a class that it is handed.
        is_handed = way[-1][0] in ("routes", "publishes")
        return trails.targets(id, "contains") if is_handed else []
    hops = trails.targets(id, *_ACCESSING, *_RUNNING)
    hops = hops or [("implemented", each) for each in _implementations(survey, trails, id)]
    return [
        (type, target)
        for type, target in hops
        if target.startswith(("table:", "endpoint:")) or survey.path_of(target) in survey.uses
        if not is_page(survey, target)
    ]


def _implementations(survey: Survey, trails: Trails, method: str) -> Iterator[str]:
    path = survey.path_of(method)
    owner, _, name = survey.key_of(method).rpartition(".")
    for user in [path, *survey.users.get(path, ())] if owner else ():
        if user == path or survey.uses[user][path].has_heir:
            edges = trails.in_file(user)
            for cls, hops in edges.items():
                is_heir = any(
                    (t, f"class:{path}:{owner}") in hops for t in ("inherits", "implements")
                )
                if is_heir and (own := f"function:{user}:{survey.key_of(cls)}.{name}") in edges:
                    yield own


def _senders(application: Application, trails: Trails, route: str) -> list[str]:
    """The shortest chain from a screen to the code that sends a request, else that code alone."""
    survey = application.survey
    said = {*_topic(survey, route)}

    def unlikeness(path: str) -> tuple[bool, bool, int]:
        own = {*_nouns(path)}
        return not is_screen(survey, path), bool(own & _COMMONPLACE), -len(own & said)

    requesters = application.requesters.get(route, [])
    chains = [[each] for each in sorted(requesters, key=lambda id: unlikeness(survey.path_of(id)))]
    del chains[_MAX_CALLER_FILES:]
    for chain in chains:
        path, name = survey.path_of(chain[0]), survey.key_of(chain[0]).partition(".")[0]
        if is_screen(survey, path):
            return chain
        if len(chain) <= _MAX_CLIMB and len(chains) < _MAX_REACHED:
            users = [
                each for each in survey.users.get(path, ()) if name in survey.uses[each][path].names
            ]
            for user in [*sorted(users, key=unlikeness)[:_MAX_CALLER_FILES], path]:
                callers = (
                    id for id, hops in trails.in_file(user).items() if ("calls", chain[0]) in hops
                )
                chains += [[id, *chain] for id in callers if id not in chain]
    return chains[0] if chains else []


def is_page(survey: Survey, id: str) -> bool:
    """Whether it is a route of the kind that a handler links or redirects to, and does not call."""
    return id.startswith("endpoint:") and survey.key_of(id).startswith(("GET ", "ANY "))


def is_screen(survey: Survey, path: str) -> bool:
    """Whether a file is a component, or a template that the source renders."""
    return path.endswith(_SCREENS) or path not in survey.uses
