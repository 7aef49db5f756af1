"""One build's prose, with a method for each phase.

Each gives what the saved graph or the archive has, renewed by a subagent if a model is on and it
is due. With no model on, nothing here imports the client or pydantic.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ...schemas._artifact_types import (
    AssembleReview,
    BatchDict,
    ReviewResult,
    ScanResult,
)
from ...schemas._graph_types import GraphDict, LayerDict, NodeDict, Subgraph, TourStepDict
from ...schemas._json import Json
from ...storage._atomic import write_atomic
from ...storage._digests import digest_of
from ...storage._saved import Mark, ProseRecord
from .._analysed import AnalysedFiles
from .._rules.update_action import UpdateAction
from .._run import Run
from .adopting import adopt, adopt_returning
from .annotations import MODEL, Annotations
from .briefs import GraphBriefs, project_brief, stack_lines
from .carrying import carry
from .editions import Editions, Tree
from .fitting import fit_layers, fit_tour, with_new_ids
from .paid_work import PaidWork
from .project_parts import ASSEMBLY, DESCRIPTION, IN_THE_GRAPH, LAYERS, RECORDED, REVIEW, TOUR, Part
from .restoring import archive_current, archive_saved, restore
from .saved_graph import SavedGraph, saved_digests
from .source_file import DIGEST_LENGTH, SourceFile

if TYPE_CHECKING:
    from .project_subagents import ProjectSubagents

T = TypeVar("T")

_Group = TypeVar("_Group", LayerDict, TourStepDict)


class Prose:
    def __init__(self, run: Run, analysed: AnalysedFiles, paid: PaidWork) -> None:
        self._run, self._analysed, self._paid, self._agents = run, analysed, paid, paid.agents
        self._record = run.saved.receipt.prose if run.saved.receipt else ProseRecord()
        self.description: str | None = None
        self._stack: list[str] = []
        self._files: dict[str, SourceFile] = {}
        self._annotations = Annotations()
        self._renamed: dict[str, str] = {}
        self._written: dict[str, object] = {}
        """This graph's layers and tour, by the part's name."""

    def describe(self, scan: ScanResult, *, first: bool) -> str | None:
        """The scan comes `first`, but under a cap the central files must be paid for before it."""
        self._stack = stack_lines(scan)
        if first and DESCRIPTION.name in self._marks:
            groups = self._chosen[DESCRIPTION.name][1]
            self.description = (groups[0].get("description") or None) if groups else None
        if first == (self._run.options.max_tokens is None):
            new = self._renew(
                DESCRIPTION, lambda a: a.description(project_brief(self._analysed.sources, scan))
            )
            self.description = new or self.description
        return self.description

    def annotate(self, entries: Sequence[BatchDict], batches: Sequence[Subgraph]) -> Subgraph:
        """Write on the batches' nodes, and give the model's own nodes and edges."""
        run, changes, archive = self._run, self._analysed.changes, self._paid.archive
        nodes: dict[str, list[NodeDict]] = {file.path: [] for file in run.inventory.files}
        for batch in batches:
            for node in batch["nodes"]:
                nodes[node["filePath"]].append(node)
        self._files = {path: SourceFile(self._analysed, path, each) for path, each in nodes.items()}
        if self._saved.is_foreign:
            self._annotations, self._renamed = adopt(run, archive, self._saved, self._files)
        else:
            restructured = {*changes["structurallyChangedFiles"], *changes["newFiles"]}
            self._annotations, self._renamed = carry(self._saved, self._files, restructured)
        archive_saved(archive, self._saved, self._saved_tree.files if self._saved_tree else {})
        restore(archive, self._files, self._annotations, self._paid.recipe("file_analyser"))
        adopt_returning(run, archive, self._files, self._annotations)
        if self._agents:
            from .file_analyser import FileAnalyser

            FileAnalyser(self._agents, self._files, self._annotations).analyse(entries, batches)
        return self._annotations.lay_over(batches)

    def remarks(self, graph: Subgraph, merge: AssembleReview) -> list[str]:
        found = self._renew(ASSEMBLY, lambda a: a.remarks(self._briefs(graph).assembly(merge)))
        self._run.report.remarks += found or []
        return found or []

    def layers(self, graph: Subgraph, derive: Callable[[], list[LayerDict]]) -> list[LayerDict]:
        nodes = graph["nodes"]
        present = self._kept(LAYERS, fit_layers, nodes) or derive()
        new = self._renew(
            LAYERS,
            lambda a: a.layers(self._briefs(graph).architecture(present, self._stack), nodes),
        )
        layers = self._written[LAYERS.name] = new or present
        return layers

    def tour(
        self, graph: Subgraph, layers: list[LayerDict], derive: Callable[[], list[TourStepDict]]
    ) -> list[TourStepDict]:
        def ask(agents: "ProjectSubagents") -> list[TourStepDict] | None:
            samples = self._run.options.depth != "light"
            return agents.tour(self._briefs(graph).tour(layers, derive(), samples=samples), nodes)

        nodes = graph["nodes"]
        kept = self._kept(TOUR, fit_tour, nodes)
        steps = self._written[TOUR.name] = self._renew(TOUR, ask) or kept or derive()
        return steps

    def second_opinion(self, graph: GraphDict, review: ReviewResult) -> list[str]:
        agents = self._project_agents
        found = agents and agents.findings(self._briefs(graph).review(graph, review))
        self._run.report.remarks += found or []
        return found or []

    def close(self) -> ProseRecord:
        """Complete the report, and give what meta has to record."""
        run, agents = self._run, self._agents
        run.report.stale = len(self._annotations.stale)
        self._archive()
        self._paid.close()
        if agents:
            lacking = agents.missing.keys() - {REVIEW.label}
            finished = "" if lacking else agents.settings
        else:
            is_same = self._analysed.decision.action is UpdateAction.SKIP and not run.saved.fault
            is_replaced = run.options.no_cache or self._paid.has_remote_prose
            finished = self._record.finished if is_same and not is_replaced else ""
        marks = dict(sorted(self._marks.items()))
        return ProseRecord(len(self._annotations.by_id), run.report.stale, finished, marks)

    def _archive(self) -> None:
        archive_current(self._paid.archive, self._files, self._annotations)
        written = self._written | {DESCRIPTION.name: _as_groups(self.description or "")}
        for part in RECORDED:
            if mark := self._marks.get(part.name):
                self._editions.keep(part, mark, written.get(part.name), self._tree)

    def _renew(self, part: Part, ask: Callable[["ProjectSubagents"], T | None]) -> T | None:
        if not (self._agents and self._project_agents):
            return None
        recipe, mark = self._agents.recipe(part.subagent), self._marks.get(part.name)
        if mark and mark.by == recipe:
            is_due = mark.due or self._run.options.full
            if not is_due or mark.of == self._basis:
                return None
            mark.due = True
        if (value := ask(self._project_agents)) is not None:
            self._marks[part.name] = Mark(recipe, self._basis)
        return value

    def _kept(
        self,
        part: Part,
        fit: Callable[[object, Sequence[NodeDict]], list[_Group]],
        nodes: Sequence[NodeDict],
    ) -> list[_Group]:
        groups = self._chosen[part.name][1] if part.name in self._marks else []
        kept = fit(with_new_ids(groups, self._renamed), nodes) if groups else []
        if not kept:
            self._marks.pop(part.name, None)
        return kept

    def _briefs(self, graph: Subgraph) -> GraphBriefs:
        return GraphBriefs(graph, self._files)

    @cached_property
    def _project_agents(self) -> "ProjectSubagents | None":
        if self._agents is None:
            return None
        from .project_subagents import ProjectSubagents

        return ProjectSubagents(self._agents, self._basis)

    @cached_property
    def _basis(self) -> str:
        return self._tree.basis

    @cached_property
    def _tree(self) -> Tree:
        return _tree_of({file.path: file.digest for file in self._run.inventory.files})

    @cached_property
    def _saved_tree(self) -> Tree | None:
        saved = self._run.saved
        return None if saved.fault else _tree_of(saved_digests(saved.fingerprints or {}))

    @cached_property
    def _editions(self) -> Editions:
        return Editions(self._paid.archive, self._tree)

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
        run.report.notices.append(f"{notice} The prose and replies in the cache are used again.")

    @cached_property
    def _marks(self) -> dict[str, Mark]:
        """The parts of this graph that are a model's."""
        return {name: mark for name, (mark, _) in self._chosen.items()}

    @cached_property
    def _chosen(self) -> dict[str, tuple[Mark, list[Json]]]:
        """The edition of each part that best fits today's files."""
        saved, chosen = self._saved, {}
        written = {LAYERS: saved.layers, TOUR: saved.tour}
        written[DESCRIPTION] = _as_groups(saved.project.description)
        for part in RECORDED:
            mark, judged = self._saved_marks.get(part.name), None
            if mark:
                self._editions.keep(part, mark, written.get(part), self._saved_tree, carried=True)
                judged = Mark(
                    mark.by, mark.of, mark.due or self._analysed.decision.action in part.renewed_by
                )
            if found := self._editions.choose(part, judged, self._paid.recipe(part.subagent)):
                chosen[part.name] = found
                # A renewal that failed is still owed, though no file has changed.
                if found[0].of != self._basis and self._saved_tree == self._tree:
                    found[0].due |= mark == Mark(found[0].by, found[0].of, due=True)
        return chosen

    @cached_property
    def _saved_marks(self) -> dict[str, Mark]:
        """Which saved parts are a model's. Only meta can say, so without it they all count."""
        saved, recorded = self._saved, self._record.parts
        if saved.is_foreign or self._run.saved.fault:
            ours = any(node.summary_source == MODEL for node in saved.nodes.values())
            theirs = saved.is_foreign and any(
                p in self._analysed.analysis.extracts for p in saved.by_path
            )
            if not (ours and self._record.summaries):
                return {part.name: Mark() for part in IN_THE_GRAPH if ours or theirs}
        return recorded


def _as_groups(description: str) -> list[Json]:
    return [{"description": description, "nodeIds": []}]


def _tree_of(digests: dict[str, str]) -> Tree:
    short = {path: digest[:DIGEST_LENGTH] for path, digest in digests.items()}
    return Tree(digest_of(list(digests.items()))[:DIGEST_LENGTH], short)
