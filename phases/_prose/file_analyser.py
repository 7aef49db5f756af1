"""The file analyser: finds the nodes that lack a reply, asks for them, and keeps what is usable."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ...llm._budget import OVER_BUDGET
from ...llm._errors import OverBudgetError
from ...llm._prompt import Prompt
from ...schemas._artifact_types import BatchDict
from ...schemas._graph_types import Subgraph
from ...schemas._ids import normalize_id
from ...schemas._replies import FilesReply
from ...schemas._vocabulary import kebab
from ...schemas.build import Note
from ...storage._digests import digest_of
from .._heuristics.tour import centrality
from .annotations import (
    MAX_NAME_CHARACTERS,
    Annotation,
    Annotations,
    Concept,
    Relation,
    tidy,
    tidy_tags,
)
from .asking import Asker
from .excerpts import MAX_SHOWN, Excerpts, not_worth_asking
from .requests import TOKENS_PER_NODE, Piece, by_batch, pieces_of, waves
from .source_file import SourceFile
from .subagents import Subagents

NAME = "file_analyser"
MAX_CONCEPTS_PER_REPLY = 3
_USES = ("calls", "inherits", "implements")


class _Node(NamedTuple):
    id: str
    key: str
    excerpts: Excerpts

    @property
    def label(self) -> str:
        return self.excerpts.file.path


class FileAnalyser(Asker[_Node, FilesReply]):
    most_halvings = 6

    def __init__(
        self, agents: Subagents, files: Mapping[str, SourceFile], annotations: Annotations
    ) -> None:
        super().__init__(agents, NAME, FilesReply)
        self._run, self._files = agents.run, files
        self._annotations = annotations
        self._recipe = agents.recipe(NAME)
        self._ids = {id: id for file in files.values() for id in file.nodes}
        self._ids |= {path: file.own_id for path, file in files.items() if path not in self._ids}
        self._annotating = threading.Lock()
        self._sent: set[str] = set()

    def analyse(self, entries: Sequence[BatchDict], batches: Sequence[Subgraph]) -> None:
        agents, cap = self.agents, self._run.options.max_tokens
        edges = [edge for batch in batches for edge in batch["edges"]]
        pieces = list(self._pieces(Counter(e["target"] for e in edges if e["type"] in _USES)))
        if not pieces:
            return
        self.show_progress(sum(len(piece.ids) for piece in pieces))
        scores = centrality([node for batch in batches for node in batch["nodes"]], edges)
        pieces.sort(key=lambda piece: -scores.get(piece.path, 0))
        requests = by_batch(pieces, entries)
        budget = agents.model.budget
        ceilings = (self._prompt_of(request).ceiling for request in requests.values())
        if cap is None or sum(ceilings) <= budget.left:
            self._send(requests)
        else:
            for wave in waves(pieces, self._prompt_of([]).ceiling, lambda: budget.left, cap):
                self._send(wave)
        agents.run.model_jobs += 1
        for piece in pieces:
            if not all(map(self._is_fresh, piece.ids)):
                self._annotations.due.add(piece.file.own_id)
        if cap is not None:
            self._note_unsent(pieces)

    def _pieces(self, uses: Mapping[str, int]) -> Iterator[Piece]:
        run, known = self._run, self._annotations
        passed_over = not_worth_asking(run.inventory.files, run.options.depth)
        run.report.not_asked = sorted(Note(*each) for each in passed_over.items())
        for path, file in self._files.items():
            if path in passed_over or not self._is_due(file):
                continue
            excerpts = Excerpts(file, run.options.depth)
            if path in run.unsettled:
                self.agents.missing[path] = "edited during the build"
                continue
            known.due.discard(file.own_id)
            chosen = excerpts.choose(uses, known.stale.intersection(file.nodes))
            if ids := [id for id in chosen if not (self._is_fresh(id) or self._recall(file, id))]:
                self._note_withheld(excerpts)
                yield from pieces_of(excerpts, ids)

    def _is_due(self, file: SourceFile) -> bool:
        """A cosmetic edit leaves a file's summaries stale until the next full build."""
        known = self._annotations
        own = known.by_id.get(file.own_id)
        if own is None or own.by != self._recipe or file.own_id in known.due:
            return True
        return self._run.options.full and not known.stale.isdisjoint(file.nodes)

    def _is_fresh(self, id: str) -> bool:
        known = self._annotations
        return id in known.by_id and known.by_id[id].by == self._recipe and id not in known.stale

    def _recall(self, file: SourceFile, id: str) -> bool:
        if cached := self.agents.cache.get(self._key(id, file.digest(id)), Annotation):
            self._accept({id: cached})
        return cached is not None

    def _key(self, id: str, digest: str) -> str:
        return digest_of(self._recipe, id, digest)[:32]

    def _accept(self, annotations: dict[str, Annotation]) -> None:
        with self._annotating:
            self._annotations.by_id |= annotations
            self._annotations.stale -= annotations.keys()

    def _note_withheld(self, excerpts: Excerpts) -> None:
        reasons = ["secret values were replaced"] if excerpts.secrets else []
        if self._run.options.depth == "deep" and not excerpts.is_whole:
            reasons.append(f"longer than {MAX_SHOWN:,} characters, so shown in parts")
        if reasons:
            self.agents.withheld[excerpts.file.path] = "; ".join(reasons)

    def _note_unsent(self, pieces: Sequence[Piece]) -> None:
        for piece in pieces:
            if not self._sent.issuperset(piece.ids):
                self.agents.miss(piece.path, OverBudgetError(OVER_BUDGET))

    def _send(self, requests: Mapping[str, list[Piece]]) -> None:
        def nodes(piece: Piece) -> Iterator[_Node]:
            for id in piece.ids:
                self._sent.add(id)
                yield _Node(id, self._key(id, piece.file.digest(id)), piece.excerpts)

        self.send({name: [n for p in each for n in nodes(p)] for name, each in requests.items()})

    def _prompt_of(self, pieces: Sequence[Piece]) -> Prompt:
        expected = TOKENS_PER_NODE * sum(len(piece.ids) for piece in pieces)
        return self.agents.prompt(NAME, FilesReply, [each.text for each in pieces], expected)

    def prompt(self, items: Sequence[_Node], halvings: int = 0) -> Prompt:
        by_file = groupby(items, lambda node: node.excerpts)
        return self._prompt_of(
            [Piece(excerpts, [n.id for n in nodes], 2**halvings) for excerpts, nodes in by_file]
        )

    def keep(self, items: Sequence[_Node], reply: FilesReply) -> Collection[str]:
        asked = {node.id: node.excerpts.file for node in items}
        found: dict[str, Annotation] = {}
        for node in reply.nodes:
            if (id := self._find(node.id)) in asked:
                file = asked[id]
                tags = tidy_tags(node.tags, file.nodes[id]["tags"])
                notes = tidy(node.languageNotes)
                found[id] = Annotation(
                    tidy(node.summary), tags, notes, file.digest(id), self._recipe
                )
        for edge in reply.edges:
            if (source := self._find(edge.source)) in found and (target := self._find(edge.target)):
                found[source].relations.append(Relation(edge.type, target, tidy(edge.description)))
        for each in reply.concepts[:MAX_CONCEPTS_PER_REPLY]:
            concept = Concept(tidy(each.name, MAX_NAME_CHARACTERS), tidy(each.summary))
            relation = Relation("related", f"concept:{kebab(concept.name)}", concept=concept)
            for id in found.keys() & map(self._find, each.nodeIds):
                found[id].relations.append(relation)
        by_key = {self._key(id, each.of): each for id, each in found.items()}
        self.agents.cache.add(by_key)
        self._accept(found)
        return by_key.keys()

    def _find(self, written: str) -> str:
        """The node meant by an id or a path, or nothing."""
        id = normalize_id(written, {"type": "file"})
        known = self._ids.get
        return known(written) or known(id) or known(id.removeprefix("file:"), "")
