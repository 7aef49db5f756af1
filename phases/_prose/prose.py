"""One build's prose, with a method for each phase.

Each gives what the saved graph or the archive has, renewed by a subagent if a model is on and it
is due. With no model on, nothing here imports the client or pydantic.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ...knowledge._index.graph import StoredGraph
from ...knowledge._index.rows import CONCEPTS, Overlay, ProseNote
from ...knowledge._index.updating import Overlays, RowUpdate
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
from .._rules.merge import RETAINED_BATCH, merge_batches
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
    def __init__(self, run: Run, analysed: AnalysedFiles, paid: PaidWork, rows: RowUpdate) -> None:
        self._run, self._analysed, self._paid, self._agents = run, analysed, paid, paid.agents
        self._removed = rows.removed
        is_plain = not (run.options.concerns_model or paid.has_remote_prose or paid.archive.problem)
        is_small = analysed.is_in_step and paid.has_archive and not rows.is_large
        self._scope = rows.prose_scope() if is_plain and is_small else None
        """The files whose prose is carried from the store, or None for all, from the file."""
        self._record = run.saved.receipt.prose if run.saved.receipt else ProseRecord()
        if self._scope is not None:
            self._record = analysed.analysis.draft.about("prose", ProseRecord, self._record)
        self._since = analysed.since_save if self._scope is None else analysed.since_last
        self.merge_review: AssembleReview | None = None
        """What merging a model's nodes and edges with the others had to correct, if one is on."""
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

    def annotate(self, entries: Sequence[BatchDict]) -> Overlays:
        """What a model has written about each file, renewed where it is due."""
        run, changes, archive = self._run, self._since.changes, self._paid.archive
        groups = [[file["path"] for file in entry["batchFiles"]] for entry in entries]
        batches = [
            self._analysed.subgraph(each)
            for each in (groups if self._scope is None else [sorted(self._scope)])
        ]
        nodes: dict[str, list[NodeDict]] = defaultdict(list)
        for batch in batches:
            for node in batch["nodes"]:
                nodes[node["filePath"]].append(node)
        self._files = {
            path: SourceFile(self._analysed, path, nodes[path]) for path in sorted(nodes)
        }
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
        added = self._annotations.lay_over(batches, _NodeIds(self._analysed, self._files))
        if self._agents:
            named = {f"batch-{at}.json": batch for at, batch in enumerate(batches, 1)}
            self.merge_review = merge_batches({RETAINED_BATCH: added} | named, {}).to_review()
        return self._overlays(batches, added)

    def remarks(self, graph: StoredGraph, merge: AssembleReview) -> list[str]:
        found = self._renew(
            ASSEMBLY, lambda a: a.remarks(self._briefs(graph.whole).assembly(merge))
        )
        self._run.report.remarks += found or []
        return found or []

    def layers(self, graph: StoredGraph, derive: Callable[[], list[LayerDict]]) -> list[LayerDict]:
        def ask(subagents: "ProjectSubagents") -> list[LayerDict] | None:
            brief = self._briefs(graph.whole).architecture(present, self._stack)
            return subagents.layers(brief, graph.whole["nodes"])

        present = self._kept(LAYERS, fit_layers, graph) or derive()
        layers = self._written[LAYERS.name] = self._renew(LAYERS, ask) or present
        return layers

    def tour(
        self, graph: StoredGraph, layers: list[LayerDict], derive: Callable[[], list[TourStepDict]]
    ) -> list[TourStepDict]:
        def ask(subagents: "ProjectSubagents") -> list[TourStepDict] | None:
            samples = self._run.options.depth != "light"
            brief = self._briefs(graph.whole).tour(layers, derive(), samples=samples)
            return subagents.tour(brief, graph.whole["nodes"])

        kept = self._kept(TOUR, fit_tour, graph)
        steps = self._written[TOUR.name] = self._renew(TOUR, ask) or kept or derive()
        return steps

    def second_opinion(self, graph: GraphDict, review: ReviewResult) -> list[str]:
        agents = self._project_agents
        found = agents and agents.findings(self._briefs(graph).review(graph, review))
        self._run.report.remarks += found or []
        return found or []

    def close(self, notes: Collection[ProseNote]) -> ProseRecord:
        """Complete the report, and give what meta has to record."""
        run, agents = self._run, self._agents
        run.report.stale = sum(note.stale for note in notes)
        self._archive()
        self._paid.close()
        if agents:
            lacking = agents.missing.keys() - {REVIEW.label}
            finished = "" if lacking else agents.settings
        else:
            is_same = self._since.decision.action is UpdateAction.SKIP and not run.saved.fault
            is_replaced = run.options.no_cache or self._paid.has_remote_prose
            finished = self._record.finished if is_same and not is_replaced else ""
        marks = dict(sorted(self._marks.items()))
        return ProseRecord(sum(note.summaries for note in notes), run.report.stale, finished, marks)

    def _overlays(self, batches: Sequence[Subgraph], added: Subgraph) -> Overlays:
        by_path: dict[str, Overlay] = defaultdict(Overlay)
        paths: dict[str, str] = {}
        for node in (node for batch in batches for node in batch["nodes"]):
            if annotation := self._annotations.by_id.get(node["id"]):
                overlay = by_path[paths.setdefault(node["id"], node["filePath"])]
                overlay.nodes[node["id"]] = node
                overlay.targets += [
                    each.target for each in annotation.relations if not each.concept
                ]
        for edge in added["edges"]:
            by_path[paths[edge["source"]]].edges.append(edge)
        return Overlays(dict(by_path), {node["id"]: node for node in added["nodes"]}, self._scope)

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
        graph: StoredGraph,
    ) -> list[_Group]:
        groups = self._chosen[part.name][1] if part.name in self._marks else []
        groups = with_new_ids(groups, self._renamed)
        listed = (id for group in groups for id in group["nodeIds"])
        kept = fit(groups, graph.nodes_among(listed)) if groups else []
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
        if self._scope is not None:
            return _tree_of(self._analysed.work.old_digests)
        saved = self._run.saved
        return None if saved.fault else _tree_of(saved_digests(saved.fingerprints or {}))

    @cached_property
    def _editions(self) -> Editions:
        return Editions(self._paid.archive, self._tree)

    @cached_property
    def _saved(self) -> SavedGraph:
        run, draft = self._run, self._analysed.analysis.draft
        if self._scope is not None:
            stored = StoredGraph(draft, self._analysed.structure, {})
            parts = {
                name: draft.about(name, object, None) for name in ("project", "layers", "tour")
            }
            made = stored.made_by([CONCEPTS, *sorted(self._scope | self._removed)])
            return SavedGraph({**parts, **made}, is_ours=True)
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
                    mark.by, mark.of, mark.due or self._since.decision.action in part.renewed_by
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
                p in self._analysed.analysis.digests for p in saved.by_path
            )
            if not (ours and self._record.summaries):
                return {part.name: Mark() for part in IN_THE_GRAPH if ours or theirs}
        return recorded


class _NodeIds:
    """The ids of all the graph's nodes, of which only those that are asked about are read."""

    def __init__(self, analysed: AnalysedFiles, files: Mapping[str, SourceFile]) -> None:
        self._analysed = analysed
        self._ids: dict[str, Container[str]] = {path: file.nodes for path, file in files.items()}

    def __contains__(self, id: object) -> bool:
        if not (place := self._analysed.structure.place_of(str(id))):
            return False
        if (path := place[0]) not in self._ids:
            self._ids[path] = {node["id"] for node in self._analysed.analysis.nodes(path)}
        return str(id) in self._ids[path]


def _as_groups(description: str) -> list[Json]:
    return [{"description": description, "nodeIds": []}]


def _tree_of(digests: dict[str, str]) -> Tree:
    short = {path: digest[:DIGEST_LENGTH] for path, digest in digests.items()}
    return Tree(digest_of(list(digests.items()))[:DIGEST_LENGTH], short)
