"""A model's names for flows and domains: how they are laid over the structure.

As in the knowledge graph, the node records all that a later run needs: `summaryOf` is a digest of
what was described, and `summaryBy` one of the prompt, model and language.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ...analysis._secrets import redact_file
from ...analysis._sources import Sources
from ...schemas._graph_types import NodeExtras
from ...schemas._vocabulary import kebab
from ...storage._digests import digest_of
from .._prose.annotations import MODEL
from .areas import Domain
from .flows import DIGEST_LENGTH, Flow, Step

MAX_RULES = 6


class Telling(Struct):
    """One flow in a model's words."""

    of: str
    by: str
    name: str
    summary: str
    steps: dict[str, tuple[str, str]]
    """A name and a summary, by the id of the step's node in the knowledge graph."""
    entities: list[str]
    rules: list[str]
    stale: bool = False


class Division(Struct):
    """A model's domains."""

    of: str = ""
    by: str = ""
    domains: list[Domain] = []


class Naming(Struct):
    flows: dict[str, Telling] = {}
    division: Division | None = None


class StepSource:
    """The lines of steps, without secret values."""

    def __init__(self, sources: Sources) -> None:
        self.with_secrets: set[str] = set()
        self._sources = sources
        self._lines: Callable[[str], list[str]] = lru_cache(maxsize=256)(self._read)

    def lines(self, step: Step) -> list[str]:
        return self._lines(step.path)[step.lines[0] - 1 : step.lines[1]]

    def digest(self, flow: Flow) -> str:
        """The same wherever in their files its steps have moved."""
        steps = [(step.code, self.lines(step)) for step in flow.steps]
        return digest_of(flow.entry_point, steps)[:DIGEST_LENGTH]

    def _read(self, path: str) -> list[str]:
        text, secrets = redact_file(self._sources.read(path) or "", path)
        if secrets:
            self.with_secrets.add(path)
        return text.split("\n")


def told(flow: Flow, telling: Telling | None) -> Flow:
    if telling is None:
        return flow
    steps = [
        replace(step, name=said[0], summary=said[1], source=MODEL)
        if (said := telling.steps.get(step.code))
        else step
        for step in flow.steps
    ]
    return replace(
        flow,
        name=telling.name,
        summary=telling.summary,
        source=MODEL,
        steps=steps,
        entities=telling.entities or flow.entities,
        rules=telling.rules,
    )


def divided(derived: Sequence[Domain], division: Division | None) -> list[Domain]:
    """A flow that the model has not placed joins most of those that it would be grouped with."""
    domains: dict[str, Domain] = {}
    homes: dict[str, str] = {}
    for domain in division.domains if division else ():
        if kebab(domain.name):
            domains.setdefault(domain.id, replace(domain, flows=[]))
            homes = dict.fromkeys(domain.flows, domain.id) | homes
    for area in derived:
        usual = Counter(homes[id] for id in area.flows if id in homes).most_common(1)
        for id in area.flows:
            home = homes.get(id) or (usual[0][0] if usual else area.id)
            domains.setdefault(home, replace(area, flows=[])).flows.append(id)
    return [replace(each, flows=sorted(each.flows)) for each in domains.values() if each.flows]


def node_marks(naming: Naming, domains: Sequence[Domain]) -> Mapping[str, NodeExtras]:
    marks: dict[str, NodeExtras] = {
        id: {"summaryOf": each.of, "summaryBy": each.by} for id, each in naming.flows.items()
    }
    for id, each in naming.flows.items():
        if each.stale:
            marks[id]["stale"] = True
    if division := naming.division:
        mark: NodeExtras = {"summaryOf": division.of, "summaryBy": division.by}
        marks |= {domain.id: mark for domain in domains if domain.source == MODEL}
    return marks


def division_basis(flows: Sequence[Flow]) -> str:
    """What a division is of: it changes only when a flow comes or goes."""
    return digest_of(sorted(flow.handler for flow in flows))[:DIGEST_LENGTH]
