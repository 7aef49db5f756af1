"""What the phases of the domain graph and of a wiki's graph have in common.

Their artifacts stay in `intermediate/`, so a run with nothing new to do is cached throughout.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..schemas._artifact_types import ReviewResult
from ..schemas._errors import InsightError
from ..schemas._graph_types import GraphDict, Subgraph
from ..schemas._json import Json
from ..schemas._vocabulary import GRAPH_VERSION
from ..storage._artifacts import Artifact, Content
from ..storage._atomic import write_atomic
from ._keeping import finish, save_archive
from ._review import findings, stamped
from ._run import Run
from ._save import final_graph

if TYPE_CHECKING:
    from ._prose.subagents import Subagents


class GraphPhases:
    """One run's phases, as methods that take the artifacts they follow from."""

    name: str
    """It starts the names of the artifacts and caches."""

    def __init__(self, run: Run) -> None:
        self.run = run
        run.kind = self.name

    def __call__(self, phase: str, _: Run, *after: Artifact) -> Artifact:
        """The inline engine. A phase that had to ask a model was not a finished one."""
        artifact: Artifact = getattr(self, phase)(*after)
        if self.agents and self.agents.needed_replies:
            self.agents.needed_replies = False
            return replace(artifact, cached=False)
        return artifact

    @cached_property
    def agents(self) -> "Subagents | None":
        if not (self.run.options.llm or self.run.options.dry_run):
            return None
        from ._prose.subagents import Subagents

        return Subagents(self.run, lambda: self.run.replies)

    def recipes(self, *subagents: str) -> list[str]:
        """What these subagents' prose would be marked with, if a model is on."""
        return [self.agents.recipe(each) for each in subagents] if self.agents else []

    def review(self, assembled: Artifact) -> Artifact:
        def make() -> ReviewResult:
            from ..schemas.validation import validate_graph

            graph = self._whole(assembled)
            found, validated = findings(graph), validate_graph(graph)
            return {**found, "issues": found["issues"] + [i.message for i in validated.issues]}

        return self.produce("review", [assembled], make)

    def save(self, assembled: Artifact, reviewed: Artifact) -> Artifact:
        run, agents = self.run, self.agents
        graph = final_graph(run, self._whole(assembled), run.load(reviewed))
        run.report.nodes, run.report.edges = len(graph["nodes"]), len(graph["edges"])
        run.report.node_types = dict(Counter(node["type"] for node in graph["nodes"]))
        run.report.stale = sum(bool(node.get("stale")) for node in graph["nodes"])
        save_archive(run)
        digest = self.write(graph)
        if not (run.report.saved or run.options.dry_run):
            run.report.action, run.report.reason = "SKIP", "nothing in the graph has changed"
        if run.options.concerns_model and not run.options.dry_run:
            run.replies.compact()
        if agents:
            agents.close()
        finish(run, self.graph_path, agents and agents.failure())
        return Artifact(self.name, digest, cached=not run.report.saved)

    @property
    def graph_path(self) -> Path:
        return self.run.output.graph

    def write(self, graph: GraphDict) -> str:
        """Save the graph if it differs from the saved one, and give its digest."""
        raise NotImplementedError

    def produce(self, what: str, inputs: list[object], make: Callable[[], Content]) -> Artifact:
        return self.run.produce(f"{self.name}-{what}.json", inputs, make)

    def check_replaceable(self, saved: Json | None, path: Path) -> None:
        """Refuse to replace what may have been paid for, and say why the graph is being made."""
        run = self.run
        run.report.reason = "--full was given" if run.options.full else "there is no saved graph"
        if saved is None and (data := run.output.read(path)) and not run.options.dry_run:
            write_atomic(run.output.tmp / path.name, data)
            run.report.notices.append(
                f"{path.name} was not readable JSON, and a copy is in {run.output.tmp.name}/. "
                "The prose and replies in the cache are used again."
            )
        if saved is None or run.options.full:
            return
        nodes = saved.get("nodes")
        if isinstance(nodes, list) and any(
            isinstance(node, dict) and "summarySource" in node for node in nodes
        ):
            run.report.reason = "the saved graph was out of date"
            return
        raise InsightError(
            f"{run.report.graph} was made by another tool. Add --full to replace it."
        )

    def carried(self, saved: Json | None) -> Subgraph:
        """The saved graph made safe to read, for the prose that a model has written in it."""
        from ._prose.annotations import MODEL

        nodes = saved.get("nodes") if saved and not self.run.options.no_cache else None
        if isinstance(nodes, list) and any(
            isinstance(node, dict) and (node.get("summarySource") == MODEL or "readBy" in node)
            for node in nodes
        ):
            from ..schemas.validation import validate_graph

            if graph := validate_graph(saved).data:
                return graph
        return {"nodes": [], "edges": []}

    def _whole(self, assembled: Artifact) -> GraphDict:
        graph: Json = {"version": GRAPH_VERSION} | self.run.load(assembled)
        return cast(GraphDict, graph | {"project": stamped(self.run, graph["project"])})
