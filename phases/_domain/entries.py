"""Where work enters an application: requests, commands, scheduled jobs and events.

Framework rules find nearly all of these. Only programs and the timetables of manifests are here.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from ...analysis._application.findings import ANY_METHOD, COMMAND, EVENT, REQUEST, SCHEDULE
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._facts.model import CALLS
from .code import Code, Symbol

Read = Callable[[str], str | None]

_CRON_LINE = re.compile(r"""^[ \t-]*cron: *["']?([^"'#\n]+)""", re.MULTILINE)


@dataclass
class Entry:
    type: str
    point: str
    """What a user or a clock does to set it off."""
    handler: Symbol
    routes: list[Symbol] = field(default_factory=list)
    """The endpoints that lead to the handler."""


def find_entries(code: Code, read: Read, programs: list[str]) -> list[Entry]:
    """One for each handler. `programs` are the files that manifests name as entry points."""
    entries: dict[Symbol, Entry] = {}
    routed = list(_routed(code))
    by_rules = _by_rules(code, [each.handler for each in routed])
    for found in (routed, by_rules, _published_to(code), _programs(code, programs)):
        for entry in found:
            handler = entry.handler
            is_covered = not entry.routes and (
                handler.owner in entries or not entries.keys().isdisjoint(handler.members)
            )
            if purpose_of(handler.path) is Purpose.SOURCE and not is_covered:
                entries.setdefault(handler, entry)
    return sorted(
        [*entries.values(), *_timetabled(code, read)],
        key=lambda each: (each.handler.path, each.handler.node.get("lineRange", [0]), each.point),
    )


def served_endpoints(code: Code) -> list[Symbol]:
    """The routes, RPCs and the like. A specification's operation only describes a route."""
    return [each for each in code if each.type == "endpoint" and each.role != "API operation"]


def _routed(code: Code) -> Iterator[Entry]:
    by_handler: dict[Symbol, list[Symbol]] = defaultdict(list)
    for route in served_endpoints(code):
        handlers = route.targets("routes")
        # Several are the methods of one class, or the servers of one RPC.
        for handler in (each for each in handlers if each.owner not in handlers):
            by_handler[handler].append(route)
        if not handlers and route.role == "route" and route.links:
            by_handler[route].append(route)  # A handler with no name is part of its endpoint.
    for handler, own in by_handler.items():
        verbs: dict[str, list[str]] = defaultdict(list)
        for route in own:
            verb, _, path = (
                route.name.partition(" ") if route.role == "route" else ("", "", route.key)
            )
            verbs[path] += [] if verb == ANY_METHOD else [verb]
        points = (f"{', '.join(each)} {path}".strip() for path, each in verbs.items())
        yield Entry(REQUEST, "; ".join(points), handler, own)


def _by_rules(code: Code, routed: Collection[Symbol]) -> Iterator[Entry]:
    """A job that is also on a timetable counts as scheduled.

    A method that looks like an action is none if its class is a base, or has known routes.
    """
    known = {each.owner for each in routed}
    for found, handler in sorted(code.entries, key=lambda each: each[0].kind == EVENT):
        owner = handler.owner
        if not (found.kind == REQUEST and owner and (owner.heirs or owner in known)):
            yield Entry(found.kind, found.name or handler.key or handler.path, handler)


def _published_to(code: Code) -> Iterator[Entry]:
    handlers = (handler for each in code for handler in each.targets("publishes"))
    return (Entry(EVENT, each.key, each) for each in handlers if each.type in ("function", "class"))


def _programs(code: Code, named: list[str]) -> Iterator[Entry]:
    for path, file in code.files.items():
        mains = [each for each in code.in_file[path] if each.name in ("main", "Main")]
        if path in code.scripts and (mains or file.targets(CALLS)):
            called = file.targets(CALLS)
            yield Entry(
                COMMAND, path, mains[0] if mains else called[0] if len(called) == 1 else file
            )
        elif mains and path in named:
            yield Entry(COMMAND, path, mains[0])


def _timetabled(code: Code, read: Read) -> Iterator[Entry]:
    """Kubernetes CronJobs, and the jobs of scheduled workflows that run a script."""
    for symbol in code:
        if symbol.type == "service" and symbol.name.startswith("CronJob/"):
            yield Entry(SCHEDULE, symbol.name, symbol)
        elif symbol.role == "CI job" and any(t.type == "file" for t in symbol.targets("triggers")):
            is_workflow = posixpath.dirname(symbol.path).endswith(".github/workflows")
            if is_workflow and (found := _CRON_LINE.search(read(symbol.path) or "")):
                yield Entry(SCHEDULE, " ".join(found[1].split()[:6]), symbol)
