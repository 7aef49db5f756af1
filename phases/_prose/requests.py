"""Packs what the file analyser has to ask into requests: by batch, or under a cap by rank."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from ...llm._prompt import most_tokens, quote
from ...schemas._artifact_types import BatchDict
from .._rules.batching import MIN_BATCH_FILES
from .excerpts import Excerpts
from .source_file import SourceFile

MAX_NODES = 80
MAX_CHARACTERS = 60_000
TOKENS_PER_NODE = 90


@dataclass(frozen=True)
class Piece:
    """Some nodes of one file, and the source that goes with them."""

    excerpts: Excerpts
    ids: list[str]
    shrunk: int = 1

    @property
    def file(self) -> SourceFile:
        return self.excerpts.file

    @property
    def path(self) -> str:
        return self.file.path

    @cached_property
    def text(self) -> str:
        path, ids = (json.dumps(each, ensure_ascii=False) for each in (self.path, self.ids))
        source = self.excerpts.show(self.ids, self.shrunk)
        return quote(f"Path: {path}\nDescribe: {ids}\n\n{source}")

    @property
    def ceiling(self) -> int:
        """What it adds to a request's worst case."""
        return most_tokens(self.text.encode()) + 1 + 2 * TOKENS_PER_NODE * len(self.ids)


def pieces_of(excerpts: Excerpts, ids: Iterable[str]) -> Iterator[Piece]:
    run: list[str] = []
    used = 0
    for id in ids:
        # The whole text, where it is shown, already holds the bodies.
        is_covered = excerpts.is_whole and run[:1] == [excerpts.file.own_id]
        size = 0 if is_covered else excerpts.size(id)
        if len(run) == MAX_NODES or (run and size and used + size > MAX_CHARACTERS):
            yield Piece(excerpts, run)
            run, used, size = [], 0, excerpts.size(id)
        run.append(id)
        used += size
    yield Piece(excerpts, run)


def by_batch(pieces: Sequence[Piece], entries: Sequence[BatchDict]) -> dict[str, list[Piece]]:
    """Named requests, in the order of their first pieces. Batches with little to ask are pooled."""
    index = {file["path"]: each["batchIndex"] for each in entries for file in each["batchFiles"]}
    batches: dict[int, list[Piece]] = defaultdict(list)
    for piece in pieces:
        batches[index[piece.path]].append(piece)
    groups: dict[str, list[Piece]] = defaultdict(list)
    for number, batch in batches.items():
        groups[f"batch {number}" if len(batch) >= MIN_BATCH_FILES else "other files"] += batch
    requests = {}
    for name, group in groups.items():
        parts: list[list[Piece]] = []
        for piece in group:
            if not parts or not _has_room(parts[-1], piece):
                parts.append([])
            parts[-1].append(piece)
        for number, part in enumerate(parts, 1):
            requests[f"{name}, part {number}" if len(parts) > 1 else name] = part
    return requests


def waves(
    ranked: Sequence[Piece], overhead: int, left: Callable[[], float], cap: int
) -> Iterator[dict[str, list[Piece]]]:
    """Sets of requests that fit in what is `left` even at their worst, best pieces first.

    Each set is sent before the next is made, since requests cost less than their worst case. It
    ends at the first node that does not fit, unless no run with this cap could afford that node.
    """
    pending, numbers = deque(ranked), count(1)
    while pending:
        wave: list[list[Piece]] = []
        room = left()
        while pending:
            joins = bool(wave) and _has_room(wave[-1], pending[0])
            if (room := room - pending[0].ceiling - (0 if joins else overhead)) < 0:
                break
            if not joins:
                wave.append([])
            wave[-1].append(pending.popleft())
        if wave:
            yield {f"by rank {next(numbers)}": request for request in wave}
        elif overhead >= cap:
            return
        elif middle := len((piece := pending.popleft()).ids) // 2:
            halves = (piece.ids[middle:], piece.ids[:middle])
            pending.extendleft(replace(piece, ids=ids) for ids in halves)
        elif piece.ceiling + overhead <= cap:
            return


def _has_room(request: Sequence[Piece], piece: Piece) -> bool:
    together = [*request, piece]
    return (
        sum(len(each.ids) for each in together) <= MAX_NODES
        and sum(len(each.text) for each in together) <= MAX_CHARACTERS
    )
