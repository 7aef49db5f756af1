"""The subagents that look at the whole project, each with one request."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from ...analysis._paths import folders_above
from ...llm._errors import NoReplyError
from ...llm._parsing import Shape
from ...llm._prompt import Prompt, quote
from ...schemas._graph_types import LayerDict, NodeDict, TourStepDict
from ...schemas._replies import AssembleReply, LayersReply, ProjectReply, ReviewReply, TourReply
from ...schemas._vocabulary import FILE_LEVEL_TYPES, kebab
from ...storage._digests import digest_of
from .._rules.review import MAX_TOUR_STEPS
from .annotations import MAX_NAME_CHARACTERS, tidy
from .asking import Asker
from .briefs import Brief
from .fitting import fit_layers, fit_tour
from .project_parts import ASSEMBLY, DESCRIPTION, LAYERS, REVIEW, TOUR, Part
from .subagents import Subagents

T = TypeVar("T")

MAX_REMARKS = 10
MAX_STEP_NODES = 5


class ProjectSubagents:
    """Each method gives None if there is no usable reply. `basis` is a digest of the files."""

    def __init__(self, agents: Subagents, basis: str) -> None:
        self._agents, self._basis = agents, basis

    def description(self, brief: Brief) -> str | None:
        return self.get(DESCRIPTION, brief, ProjectReply, lambda reply: tidy(reply.description))

    def remarks(self, brief: Brief) -> list[str] | None:
        return self.get(ASSEMBLY, brief, AssembleReply, lambda reply: _remarks(reply.remarks))

    def layers(self, brief: Brief, nodes: Sequence[NodeDict]) -> list[LayerDict] | None:
        return self.get(LAYERS, brief, LayersReply, partial(_layers, nodes))

    def tour(self, brief: Brief, nodes: Sequence[NodeDict]) -> list[TourStepDict] | None:
        return self.get(TOUR, brief, TourReply, partial(_tour, nodes))

    def findings(self, brief: Brief) -> list[str] | None:
        return self.get(REVIEW, brief, ReviewReply, lambda reply: _remarks(reply.findings))

    def get(
        self, part: Part, brief: Brief, shape: type[Shape], use: Callable[[Shape], T]
    ) -> T | None:
        agents = self._agents
        # The reviewer judges the prose too. The others are asked anew only when the files change.
        key = digest_of(agents.recipe(part.subagent), brief if part is REVIEW else self._basis)
        if cached := agents.cache.get(key, str):
            with suppress(ValueError, NoReplyError):
                return use(shape.model_validate_json(cached))
        asker = _PartAsker(agents, part, shape, use)
        asker.send({part.subagent.replace("_", "-"): [_Question(key, part.label, brief)]})
        return asker.value


class _Question(NamedTuple):
    key: str
    label: str
    brief: Brief


class _PartAsker(Asker[_Question, Shape], Generic[Shape, T]):
    most_halvings = 4

    def __init__(
        self, agents: Subagents, part: Part, shape: type[Shape], use: Callable[[Shape], T]
    ) -> None:
        super().__init__(agents, part.subagent, shape)
        self._part, self._use = part, use
        self.value: T | None = None

    def prompt(self, items: Sequence[_Question], halvings: int = 0) -> Prompt:
        sections = [
            f"{title}:\n" + quote("\n".join(lines[: -(-len(lines) >> halvings)]))
            for title, lines in items[0].brief.items()
            if lines
        ]
        return self.agents.prompt(self.subagent, self.shape, sections, self._part.expected_tokens)

    def keep(self, items: Sequence[_Question], reply: Shape) -> Collection[str]:
        self.value = self._use(reply)
        self.agents.cache.add({items[0].key: reply.model_dump_json()})
        return [items[0].key]


def _remarks(written: list[str]) -> list[str]:
    return [tidy(each) for each in written[:MAX_REMARKS]]


def _layers(nodes: Sequence[NodeDict], reply: LayersReply) -> list[LayerDict]:
    """A file goes to the layer that names the longest part of its path."""
    claims: dict[str, int] = {}
    for position, layer in enumerate(reply.layers):
        for path in layer.paths:
            claims.setdefault(
                path.strip().removeprefix("./").removesuffix("*").rstrip("/"), position
            )
    members: list[list[str]] = [[] for _ in reply.layers]
    for node in nodes:
        if node["type"] in FILE_LEVEL_TYPES and (path := node.get("filePath")):
            places = (node["id"], path, *filter(None, folders_above(path)))
            if place := next((each for each in places if each in claims), None):
                members[claims[place]].append(node["id"])
    layers = []
    for layer, ids in zip(reply.layers, members, strict=True):
        name = tidy(layer.name, MAX_NAME_CHARACTERS)
        id = kebab(tidy(layer.id, MAX_NAME_CHARACTERS).removeprefix("layer:")) or kebab(name)
        description = tidy(layer.description) or name
        layers.append(
            {"id": f"layer:{id}", "name": name, "description": description, "nodeIds": ids}
        )
    if fitted := fit_layers(layers, nodes):
        return fitted
    raise NoReplyError("the reply named no file of the project")


def _tour(nodes: Sequence[NodeDict], reply: TourReply) -> list[TourStepDict]:
    steps = [
        {
            "title": tidy(step.title, MAX_NAME_CHARACTERS),
            "description": tidy(step.description),
            "nodeIds": step.nodeIds,
            "languageLesson": tidy(step.languageLesson),
        }
        for step in reply.steps
    ]
    if fitted := fit_tour(steps, nodes)[:MAX_TOUR_STEPS]:
        return [{**step, "nodeIds": step["nodeIds"][:MAX_STEP_NODES]} for step in fitted]
    raise NoReplyError("the reply named no file of the project")
