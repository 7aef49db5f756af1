"""One build's prose, with a method for each phase.

Each gives what the saved graph has, renewed by a subagent if a model is on and it is due. With no
model on, nothing here imports the client or pydantic.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ...llm._cache import ReplyCache
from ...schemas._artifact_types import (
    AssembleReview,
    BatchDict,
    FileChanges,
    ReviewResult,
    ScanResult,
)
from ...schemas._graph_types import GraphDict, LayerDict, NodeDict, Subgraph, TourStepDict
from ...schemas.build import UnfinishedBuildError
from ...storage._artifacts import Artifact
from ...storage._atomic import write_atomic
from ...storage._digests import digest_of
from ...storage._saved import Mark, ProseRecord
from .._changes import changes_since_save
from .._rules.update_action import UpdateAction, decide_update
from .._run import Run
from .adopting import adopt
from .annotations import MODEL, Annotations, tidy
from .briefs import GraphBriefs, project_brief
from .carrying import carry
from .outlines import fit_layers, fit_tour, with_new_ids
from .parts import ASSEMBLY, DESCRIPTION, IN_THE_GRAPH, LAYERS, RECORDED, REVIEW, TOUR, Part
from .saved_graph import SavedGraph
from .source_file import DIGEST_LENGTH, SourceFile

if TYPE_CHECKING:
    from .overviews import Overviews
    from .subagents import Subagents

T = TypeVar("T")

REPLIES = "replies"

_Group = TypeVar("_Group", LayerDict, TourStepDict)


class Prose:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._record = run.saved.receipt.prose if run.saved.receipt else ProseRecord()
        self._agents: Subagents | None = None
        if run.options.llm or run.options.dry_run:
            from . import subagents

            self._agents = subagents.Subagents(run, lambda: self._cache)
        self.description: str | None = None
        self._files: dict[str, SourceFile] = {}
        self._annotations = Annotations()
        self._renamed: dict[str, str] = {}

    def has_work(self) -> bool:
        """Whether a build is needed although no file has changed."""
        options = self._run.options
        if options.no_cache or options.dry_run:
            return True
        return self._agents is not None and self._agents.settings != self._record.finished

    def report_usage(self) -> None:
        if self._agents:
            self._agents.close()

    def account_for(self, artifact: Artifact) -> Artifact:
        """A phase that had to ask, or that still lacks a reply, was not a finished one."""
        if self._agents and self._agents.needed_replies:
            self._agents.needed_replies = False
            return replace(artifact, cached=False)
        return artifact

    def describe(self, scan: ScanResult, *, first: bool) -> str | None:
        """The scan comes `first`, but under a cap the central files must be paid for before it."""
        if first and DESCRIPTION.name in self._marks:
            self.description = tidy(self._saved.project.description) or None
        if first == (self._run.options.max_tokens is None):
            new = self._renew(DESCRIPTION, lambda o: o.description(project_brief(self._run, scan)))
            self.description = new or self.description
        return self.description

    def annotate(self, entries: Sequence[BatchDict], batches: Sequence[Subgraph]) -> Subgraph:
        """Write on the batches' nodes, and give the model's own nodes and edges."""
        run, changes = self._run, self._changes
        nodes: dict[str, list[NodeDict]] = {file.path: [] for file in run.inventory.files}
        for batch in batches:
            for node in batch["nodes"]:
                nodes[node["filePath"]].append(node)
        self._files = {path: SourceFile(run, path, each) for path, each in nodes.items()}
        if self._saved.is_foreign:
            self._annotations, self._renamed = adopt(run, self._saved, self._files)
        else:
            restructured = {*changes["structurallyChangedFiles"], *changes["newFiles"]}
            self._annotations, self._renamed = carry(self._saved, self._files, restructured)
        if self._agents:
            from .file_analyser import FileAnalyser

            FileAnalyser(self._agents, self._files, self._annotations).analyse(entries, batches)
        return self._annotations.lay_over(batches)

    def remarks(self, graph: Subgraph, merge: AssembleReview) -> list[str]:
        found = self._renew(ASSEMBLY, lambda o: o.remarks(self._briefs(graph).assembly(merge)))
        self._run.report.remarks += found or []
        return found or []

    def layers(self, graph: Subgraph, derive: Callable[[], list[LayerDict]]) -> list[LayerDict]:
        nodes = graph["nodes"]
        present = self._kept(LAYERS, self._saved.layers, fit_layers, nodes) or derive()
        new = self._renew(
            LAYERS, lambda o: o.layers(self._briefs(graph).architecture(present), nodes)
        )
        return new or present

    def tour(
        self, graph: Subgraph, layers: list[LayerDict], derive: Callable[[], list[TourStepDict]]
    ) -> list[TourStepDict]:
        def ask(overviews: "Overviews") -> list[TourStepDict] | None:
            samples = self._run.options.depth != "light"
            return overviews.tour(
                self._briefs(graph).tour(layers, derive(), samples=samples), nodes
            )

        nodes = graph["nodes"]
        kept = self._kept(TOUR, self._saved.tour, fit_tour, nodes)
        return self._renew(TOUR, ask) or kept or derive()

    def second_opinion(self, graph: GraphDict, review: ReviewResult) -> list[str]:
        overviews = self._overviews
        found = overviews and overviews.findings(self._briefs(graph).review(graph, review))
        self._run.report.remarks += found or []
        return found or []

    def close(self) -> ProseRecord:
        """Complete the report, and give what meta has to record."""
        run, agents = self._run, self._agents
        run.report.stale = len(self._annotations.stale)
        self.report_usage()
        if agents:
            lacking = agents.missing.keys() - {REVIEW.label}
            finished = "" if lacking else agents.settings
        else:
            is_same = self._action is UpdateAction.SKIP and not run.saved.fault
            finished = self._record.finished if is_same and not run.options.no_cache else ""
        if (agents or run.options.no_cache) and not run.options.dry_run:
            self._cache.compact()
        marks = dict(sorted(self._marks.items()))
        return ProseRecord(len(self._annotations.by_id), run.report.stale, finished, marks)

    def failure(self) -> UnfinishedBuildError | None:
        return self._agents and self._agents.failure()

    def _renew(self, part: Part, ask: Callable[["Overviews"], T | None]) -> T | None:
        if not (self._agents and self._overviews):
            return None
        recipe, mark = self._agents.recipe(part.subagent), self._marks.get(part.name)
        if mark and mark.by == recipe:
            is_due = mark.due or self._run.options.full
            if not is_due or mark.of == self._basis:
                return None
            mark.due = True
        if (value := ask(self._overviews)) is not None:
            self._marks[part.name] = Mark(recipe, self._basis)
        return value

    def _kept(
        self,
        part: Part,
        saved: object,
        fit: Callable[[object, Sequence[NodeDict]], list[_Group]],
        nodes: Sequence[NodeDict],
    ) -> list[_Group]:
        kept = fit(with_new_ids(saved, self._renamed), nodes) if part.name in self._marks else []
        if not kept:
            self._marks.pop(part.name, None)
        return kept

    def _briefs(self, graph: Subgraph) -> GraphBriefs:
        return GraphBriefs(graph, self._files)

    @cached_property
    def _overviews(self) -> "Overviews | None":
        if self._agents is None:
            return None
        from .overviews import Overviews

        return Overviews(self._agents, self._basis)

    @cached_property
    def _cache(self) -> ReplyCache:
        return ReplyCache(self._run.output, REPLIES, self._run.id, fresh=self._run.options.no_cache)

    @cached_property
    def _basis(self) -> str:
        files = self._run.inventory.files
        return digest_of([(file.path, file.digest) for file in files])[:DIGEST_LENGTH]

    @cached_property
    def _changes(self) -> FileChanges:
        return changes_since_save(self._run)

    @cached_property
    def _action(self) -> UpdateAction:
        """By the files alone, whatever else may have called for a full build."""
        known = self._run.saved.fingerprints or {}
        return decide_update(self._changes, len(known), known.keys()).action

    @cached_property
    def _saved(self) -> SavedGraph:
        run = self._run
        graph = None if run.options.no_cache else run.saved.graph
        if graph is None and run.saved.may_have_prose and not run.options.no_cache:
            self._report_loss()
        return SavedGraph({} if graph is None or graph.get("kind") == "knowledge" else graph)

    def _report_loss(self) -> None:
        run = self._run
        notice = "The saved graph had a model's prose, but is missing or unreadable."
        if (data := run.output.read(run.output.graph)) and not run.options.dry_run:
            write_atomic(run.output.tmp / run.output.graph.name, data)
            notice += " A copy goes to the trash folder."
        run.report.notices.append(f"{notice} With --llm, cached replies are used again.")

    @cached_property
    def _marks(self) -> dict[str, Mark]:
        """Which parts are a model's. Only meta can say, so without it they are all taken to be."""
        saved, recorded = self._saved, self._record.parts
        if saved.is_foreign or self._run.saved.fault:
            ours = any(node.summary_source == MODEL for node in saved.nodes.values())
            theirs = saved.is_foreign and any(
                p in self._run.analysis.extracts for p in saved.by_path
            )
            if not (ours and self._record.summaries):
                return {part.name: Mark() for part in IN_THE_GRAPH if ours or theirs}
        marks = {}
        for part in RECORDED:
            if mark := recorded.get(part.name):
                is_due = (mark.due or self._action in part.renewed_by) and mark.of != self._basis
                marks[part.name] = Mark(mark.by, mark.of, is_due)
        return marks
