"""The prose that belongs to the whole project, and which changes call for it again."""

from typing import NamedTuple

from .._rules.update_action import UpdateAction


class Part(NamedTuple):
    name: str
    subagent: str
    expected_tokens: int
    renewed_by: tuple[UpdateAction, ...]

    @property
    def label(self) -> str:
        """How it is listed among paths."""
        return f"({self.name})"


_RESHAPING = (UpdateAction.ARCHITECTURE_UPDATE, UpdateAction.FULL_UPDATE)

DESCRIPTION = Part("description", "project_scanner", 100, (UpdateAction.FULL_UPDATE,))
ASSEMBLY = Part("assembly", "assemble_reviewer", 200, _RESHAPING)
LAYERS = Part("layers", "architecture_analyser", 1200, _RESHAPING)
TOUR = Part("tour", "tour_builder", 1500, _RESHAPING)
REVIEW = Part("review", "graph_reviewer", 400, ())

IN_THE_GRAPH = (DESCRIPTION, LAYERS, TOUR)
RECORDED = (*IN_THE_GRAPH, ASSEMBLY)
