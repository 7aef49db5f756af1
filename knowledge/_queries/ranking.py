"""The one ranking behind `search`, `explore` and `locate`: a weighted sum of the evidence."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...schemas._errors import InsightError
from .._index.rows import Node
from .context import Context, writable
from .evidence import Evidence, Signal
from .filters import Filter
from .names import worth_of

MAX_CHARACTERS = 100_000

Weights = dict[Signal, tuple[float, float]]
"""What a signal adds to a file's score, and to a symbol's."""

# Fitted to real fixes by logistic regression, then rounded. benchmarks/locate.py scores them.
_REPORT: Weights = {
    Signal.FRAME: (1.5, 2.5),
    Signal.PHRASE: (0.5, 1),
    Signal.FILE_NAMED: (2, 0),
    Signal.IN_TITLE: (0.5, 1.5),
    Signal.MENTIONED: (1, 0.5),
    Signal.LINKED: (0.25, 2),
    Signal.BODY: (1, 6),
    Signal.CALLED: (1, 0),
    Signal.DESCRIBED: (1.25, 0),
    Signal.NAME_WORDS: (0, 2),
    Signal.FILE_TEXT: (4, 0),
    Signal.PATH_WORDS: (2, 0),
    Signal.MUCH_USED: (2, 0),
    Signal.MUCH_CODE: (0, 3),
}
# A question asks for what is described so, where a report tells of what some code does.
_QUESTION: Weights = {
    Signal.EXACT: (0, 8),
    Signal.FRAME: (0, 4),
    Signal.PHRASE: (0, 4),
    Signal.IN_TITLE: (0, 0.3),
    Signal.BODY: (0, 0.5),
    Signal.DESCRIBED: (0, 1),
    Signal.MEANING: (0, 2),
}
_FILES_READ_FOR_REPORT, _FILES_READ_FOR_QUESTION = 20, 8
# Each further symbol of a file loses this much, so that one file cannot fill the list.
_CROWDING = 0.15
_OUTRIGHT = (Signal.EXACT, Signal.FRAME, Signal.PHRASE)
_NAMED = (*_OUTRIGHT, Signal.FILE_NAMED, Signal.IN_TITLE, Signal.MENTIONED)
# A match is weak with less than this share of a question's words, or of one name in a report.
_STRONG_SHARE = 0.5
# So is the first file for a report, unless it is this far ahead of the second.
_CLEAR_LEAD = 0.5
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass
class Ranked:
    node: Node
    score: float
    copies: list[str] = field(default_factory=list[str])
    """The other generated or vendored files that have the same thing."""


class Ranking:
    """The nodes that fit a text, best first."""

    def __init__(
        self, context: Context, text: str, wanted: int, only: Filter | None = None
    ) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InsightError(f"Give at most {MAX_CHARACTERS:,} characters. Shorten the text.")
        text = "\n".join(_COLOUR.sub("", writable(text)).lstrip("\ufeff").strip().splitlines())
        self._index = context.index
        self.evidence = evidence = Evidence(context, text, wanted, only or Filter(context))
        self._weights = _REPORT if evidence.is_report else _QUESTION
        if evidence.needs_text:
            evidence.read(self._files_to_read())
        model = os.environ.get("INSIGHT_EMBEDDINGS")
        if model and text and not (evidence.is_report or evidence.of_nodes[Signal.EXACT]):
            evidence.compare_meanings(model)
        self.matches = merged(sorted(self._scored(), key=self._order))
        self.total = evidence.count() - sum(len(each.copies) for each in self.matches)
        self.is_weak = bool(self.matches) and self._is_weak(self.matches[0].node)

    def why(self, node: Node) -> str:
        """The evidence for a node in words, with the most telling first."""
        said = (self.evidence.reason(signal, node) for signal in self._weights)
        return (
            "; ".join([*dict.fromkeys(filter(None, said))][:3]) or "its file has some of the words"
        )

    def _files_to_read(self) -> list[str]:
        evidence, scores = self.evidence, self._file_scores(_REPORT)
        most = _FILES_READ_FOR_REPORT if evidence.is_report else _FILES_READ_FOR_QUESTION
        foreign = self._index.foreign_files
        best = sorted(scores, key=lambda path: (path in foreign, -scores[path], path))[:most]
        if not evidence.is_report:
            described = sorted(self._scored(), key=self._order)[:most]
            best += [each.node.path for each in described if each.node.path]
        return list(dict.fromkeys(best))

    def _file_scores(self, weights: Weights) -> dict[str, float]:
        scores: dict[str, float] = defaultdict(float)
        for signal, (weight, _) in weights.items():
            for path, strength in self.evidence.of_files[signal].items() if weight else ():
                scores[path] += weight * strength * self._worth(path)
        return scores

    def _scored(self) -> Iterator[Ranked]:
        evidence, files = self.evidence, self._file_scores(self._weights)
        scores: dict[int, float] = defaultdict(float)
        for signal, (_, weight) in self._weights.items():
            for key, strength in evidence.of_nodes[signal].items():
                scores[key] += weight * strength
        by_file: dict[str, list[Ranked]] = defaultdict(list)
        for key, score in scores.items():
            by_file[evidence.nodes[key].path].append(Ranked(evidence.nodes[key], score))
        for path, members in by_file.items():
            members.sort(key=lambda each: (-each.score, each.node.place))
            for place, each in enumerate(members):
                if evidence.is_report:
                    behind = members[0].score - each.score + _CROWDING * place
                    yield Ranked(each.node, files[path] - behind)
                else:
                    yield Ranked(each.node, each.score * self._worth(path))

    def _order(self, each: Ranked) -> tuple[object, ...]:
        node = each.node
        is_sought = not self.evidence.is_report and self._has(node, _OUTRIGHT)
        return not is_sought, not node.is_own, -round(each.score, 9), node.place

    def _worth(self, path: str) -> float:
        return worth_of(self._index.purposes.get(path, "source"))

    def _has(self, node: Node, signals: tuple[Signal, ...]) -> bool:
        return any(node.key in self.evidence.of_nodes[signal] for signal in signals)

    def _is_weak(self, best: Node) -> bool:
        evidence = self.evidence
        if evidence.is_report:
            named = math.fsum(evidence.of_files[each].get(best.path, 0) for each in _NAMED)
            second = next((e.score for e in self.matches if e.node.path != best.path), 0)
            return named < _STRONG_SHARE or self.matches[0].score - second < _CLEAR_LEAD
        if self._has(best, _OUTRIGHT):
            return False
        has_words = self._has(best, (Signal.IN_TITLE, Signal.BODY, Signal.DESCRIBED))
        return not has_words or evidence.share_held(best) < _STRONG_SHARE


def merged(matches: list[Ranked]) -> list[Ranked]:
    """Keep one of each thing that has been generated or vendored several times."""
    kept: dict[object, Ranked] = {}
    for each in matches:
        node = each.node
        name = node.path.rpartition("/")[2], "" if node.is_file else node.qualified, node.type
        if (first := kept.setdefault(node.key if node.is_own else name, each)) is not each:
            first.copies.append(node.path)
    return list(kept.values())
