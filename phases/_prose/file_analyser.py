"""The file analyser: finds the nodes that lack a reply, asks for them, and keeps what is usable."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...llm._budget import OVER_BUDGET
from ...llm._errors import CutOffError, EndpointError, NoReplyError, OverBudgetError, TooLargeError
from ...llm._prompt import Prompt
from ...schemas._artifact_types import BatchDict
from ...schemas._graph_types import Subgraph
from ...schemas._ids import normalize_id
from ...schemas._replies import FilesReply
from ...schemas._vocabulary import kebab
from ...schemas.build import Note
from ...storage._digests import digest_of
from .._touring import centrality
from .annotations import (
    MAX_NAME_CHARACTERS,
    Annotation,
    Annotations,
    Concept,
    Relation,
    tidy,
    tidy_tags,
)
from .excerpts import MAX_SHOWN, Excerpts, not_worth_asking
from .requests import TOKENS_PER_NODE, Piece, by_batch, halves, pieces_of, waves
from .source_file import SourceFile
from .subagents import Subagents

NAME = "file_analyser"
MAX_CONCEPTS_PER_REPLY = 3
MAX_SHRINKING = 64
LONGER_REPLY = 4
_USES = ("calls", "inherits", "implements")


class FileAnalyser:
    def __init__(
        self, agents: Subagents, files: Mapping[str, SourceFile], annotations: Annotations
    ) -> None:
        self._agents, self._run, self._files = agents, agents.run, files
        self._annotations = annotations
        self._recipe = agents.recipe(NAME)
        self._ids = {id: id for file in files.values() for id in file.nodes}
        self._ids |= {path: file.own_id for path, file in files.items() if path not in self._ids}
        self._lock = threading.Lock()
        self._sent: set[str] = set()
        self._to_ask = 0

    def analyse(self, entries: Sequence[BatchDict], batches: Sequence[Subgraph]) -> None:
        agents, cap = self._agents, self._run.options.max_tokens
        edges = [edge for batch in batches for edge in batch["edges"]]
        pieces = list(self._pieces(Counter(e["target"] for e in edges if e["type"] in _USES)))
        if not pieces:
            return
        self._to_ask = sum(len(piece.ids) for piece in pieces)
        self._run.progress("ask the model", 0, self._to_ask)
        scores = centrality([node for batch in batches for node in batch["nodes"]], edges)
        pieces.sort(key=lambda piece: -scores.get(piece.path, 0))
        requests = by_batch(pieces, entries)
        budget = agents.model.budget
        if cap is None or sum(self._prompt(r).ceiling for r in requests.values()) <= budget.left:
            self._send(requests)
        else:
            for wave in waves(pieces, self._prompt([]).ceiling, lambda: budget.left, cap):
                self._send(wave)
        agents.needed_replies = True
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
                self._agents.missing[path] = "edited during the build"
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
        if cached := self._agents.cache.get(self._key(id, file.digest(id)), Annotation):
            self._accept({id: cached})
        return cached is not None

    def _key(self, id: str, digest: str) -> str:
        return digest_of(self._recipe, id, digest)[:32]

    def _accept(self, annotations: dict[str, Annotation]) -> None:
        with self._lock:
            self._annotations.by_id |= annotations
            self._annotations.stale -= annotations.keys()

    def _note_withheld(self, excerpts: Excerpts) -> None:
        reasons = ["secret values were replaced"] if excerpts.secrets else []
        if self._run.options.depth == "deep" and not excerpts.is_whole:
            reasons.append(f"longer than {MAX_SHOWN:,} characters, so shown in parts")
        if reasons:
            self._agents.withheld[excerpts.file.path] = "; ".join(reasons)

    def _note_unsent(self, pieces: Sequence[Piece]) -> None:
        for piece in pieces:
            if not self._sent.issuperset(piece.ids):
                self._agents.miss(piece.path, OverBudgetError(OVER_BUDGET))

    def _send(self, requests: Mapping[str, list[Piece]]) -> None:
        def job(request: list[Piece]) -> None:
            self._ask(request, self._prompt(request))
            with self._lock:
                self._sent.update(id for piece in request for id in piece.ids)
                self._run.progress("ask the model", len(self._sent), self._to_ask)

        self._agents.dispatch(NAME, {name: partial(job, each) for name, each in requests.items()})

    def _prompt(self, request: Sequence[Piece]) -> Prompt:
        expected = TOKENS_PER_NODE * sum(len(piece.ids) for piece in request)
        return self._agents.prompt(NAME, FilesReply, [each.text for each in request], expected)

    def _ask(self, request: list[Piece], prompt: Prompt, *, lengthened: bool = False) -> None:
        try:
            self._keep(request, self._agents.ask(NAME, prompt, FilesReply))
        except (NoReplyError, EndpointError) as error:
            first, is_cut_off = request[0], isinstance(error, CutOffError)
            if isinstance(error, TooLargeError) and (parts := halves(request)):
                for part in parts:
                    # Half as much to say in the same room.
                    room = {"max_tokens": prompt.max_tokens} if is_cut_off else {}
                    self._ask(part, replace(self._prompt(part), **room))
            elif is_cut_off and not lengthened:
                longer = replace(prompt, max_tokens=LONGER_REPLY * self._prompt(request).max_tokens)
                self._ask(request, longer, lengthened=True)
            elif type(error) is TooLargeError and (smaller := first.shrink(MAX_SHRINKING)):
                self._ask([smaller], self._prompt([smaller]))
            else:
                for piece in request:
                    self._agents.miss(piece.path, error)

    def _keep(self, request: Sequence[Piece], reply: FilesReply) -> None:
        asked = {id: piece.file for piece in request for id in piece.ids}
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
        self._agents.cache.add({self._key(id, each.of): each for id, each in found.items()})
        self._accept(found)
        for id in asked.keys() - found.keys():
            self._agents.miss(asked[id].path, NoReplyError("the reply left nodes out"))

    def _find(self, written: str) -> str:
        """The node meant by an id or a path, or nothing."""
        id = normalize_id(written, {"type": "file"})
        known = self._ids.get
        return known(written) or known(id) or known(id.removeprefix("file:"), "")
