"""A survey's routes, requests, tables and services, summed from the tallies."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ...analysis._describe.purpose import Purpose
from .survey import Survey

# With fewer routes than this for each source file, a project only has a server on the side.
_MIN_ROUTES_PER_FILE = 0.02
_RUNNING = (Purpose.SOURCE, Purpose.ASSET)


@dataclass
class Table:
    """One table, though each database's schema may have a node for it."""

    id: str
    name: str
    models: list[str] = field(default_factory=list)
    users: set[str] = field(default_factory=set)
    """The definitions that read or write it."""


class Application:
    """Every mapping is by node id, and holds nothing of tests or examples."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.handlers: dict[str, list[str]] = defaultdict(list)
        self.requesters: dict[str, list[str]] = defaultdict(list)
        self._tables: dict[str, Table] = {}
        for source, target, type in sorted(self._wiring()):
            if type == "routes" and source.startswith("endpoint:"):
                self.handlers[source].append(target)
            elif type == "calls":
                self.requesters[target].append(source)
            elif type == "defines_schema":
                self.table(target).models.append(source)
            elif type in ("reads_from", "writes_to") and not source.startswith("table:"):
                self.table(target).users.add(source)

    def _wiring(self) -> Iterator[tuple[str, str, str]]:
        for path, tally in self.survey.tallies.items():
            if tally.wiring and self.survey.purposes[path] in _RUNNING:
                yield from tally.wiring

    def table(self, id: str) -> Table:
        name = self.survey.key_of(id)
        return self._tables.setdefault(name.lower(), Table(id, name))

    def requests(self) -> Iterator[tuple[str, str]]:
        """Each file that sends a request with the file that answers it, if only one does."""
        path_of = self.survey.path_of
        for endpoint, requesters in self.requesters.items():
            if len(answering := {*map(path_of, self.handlers.get(endpoint, ()))}) == 1:
                yield from ((path_of(each), min(answering)) for each in requesters)

    @cached_property
    def tables(self) -> list[Table]:
        """The most used first."""
        return sorted(self._tables.values(), key=lambda each: (-len(each.users), each.name))

    @cached_property
    def routes(self) -> list[str]:
        """The endpoints that the source declares or answers. A framework has none of its own.

        One is told from an application by its tests and examples, which declare more routes.
        """
        survey, own, others = self.survey, set(self.handlers), 0
        for path, tally in survey.tallies.items():
            if count := tally.node_types.get("endpoint", 0):
                if path in survey.uses:
                    own.update(id for id in survey.ids[path] if id.startswith("endpoint:"))
                elif survey.purposes[path] in (Purpose.TEST, Purpose.EXAMPLE):
                    others += count
        return (
            sorted(own) if len(own) > max(others, _MIN_ROUTES_PER_FILE * len(survey.source)) else []
        )
