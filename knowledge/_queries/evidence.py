"""Gathers what speaks for each file and symbol as the subject of a text."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import Enum, auto

from ...analysis._terms.texts import terms_in
from ...analysis._terms.words import words_of
from .._index.rows import Node
from .bodies import MAX_TERMS, Words, bodies_in, owners_of_lines
from .clues import names_in, places_in, title_of
from .context import Context
from .filters import Filter
from .names import MAX_WORDS, by_names, worth_of
from .phrases import Phrases
from .resolve import readings_of

_LONGEST_QUESTION = 1000
_DESCRIBED = 50
# This many of the files that have most of the words are read in search of a phrase.
_FILES_FOR_PHRASE = 40
_FAINTEST_SEED = 0.1
_MENTION_AS_SEED = 0.4
_WORDS_SHOWN = 4
_WRITTEN_AS_CODE = re.compile(r"(?:[A-Z]+ )?\S*[./:#\\(]\S*[\w)}]")
_LINK_WORDS = {"calls": "called by", "mentions": "used by"}


class Signal(Enum):
    """A kind of evidence. Its strength runs from 0 to about 1."""

    EXACT = auto()
    """The whole text is its name."""
    FRAME = auto()
    PHRASE = auto()
    FILE_NAMED = auto()
    IN_TITLE = auto()
    MENTIONED = auto()
    LINKED = auto()
    """It calls, or is called by, something that the text names."""
    CALLED = auto()
    """It has many of the words, and so has a caller in another file, which may be only a front."""
    DESCRIBED = auto()
    """Its name, summary and doc comment fit the title."""
    MEANING = auto()
    """An embedding model finds its name and summary near to the question."""
    BODY = auto()
    FILE_TEXT = auto()
    NAME_WORDS = auto()
    PATH_WORDS = auto()
    MUCH_USED = auto()
    MUCH_CODE = auto()


class Evidence:
    """At first it holds what the index knows. `read` adds what only the files' text can say.

    A text of several lines or many words is a *report*, whose first line is its title. Any other
    is a *question*. A file has each signal as strongly as the strongest of its symbols.
    """

    def __init__(self, context: Context, text: str, wanted: int, only: Filter) -> None:
        self._context, self._index, self._text, self._only = context, context.index, text, only
        is_long = len(text) > _LONGEST_QUESTION or len(words_of(text)) > MAX_WORDS
        self.is_report = is_long or "\n" in text
        self.nodes: dict[int, Node] = {}
        self.of_nodes: dict[Signal, dict[int, float]] = defaultdict(dict)
        self.of_files: dict[Signal, dict[str, float]] = defaultdict(dict)
        self._lines: dict[int, int] = {}
        """Where a node has the phrase."""
        self._reasons: dict[tuple[Signal, int | str], str] = {}
        self._terms: dict[int, list[int]] = {}
        self._read: set[str] = set()
        title = title_of(text) if self.is_report else text
        most = _DESCRIBED if self.is_report else max(wanted, _DESCRIBED)
        described, self._described = by_names(context, title, most, only.keys())
        if not self.is_report:
            self._add_exact()
        is_named = any(node.is_in_graph for node in self.nodes.values())
        self.needs_text = not (is_named and len(self._described) >= _DESCRIBED)
        """False for a symbol's name that many other names fit too. That is far quicker."""
        self.words = Words(context.index.texts if self.needs_text else {}, title, text)
        if self.words.is_cut:
            context.notices.append(
                f"The text is long, so only {MAX_TERMS} words from its start and end were weighed."
            )
        self._add_to_files(Signal.FILE_TEXT, self.words.files)
        self._add_described(described)
        self._add_places()
        self._add_names(title)
        if self.is_report:
            self._add_linked()

    def read(self, paths: list[str]) -> None:
        self._read.update(paths)
        words = self.words
        bodies = [body for path in paths for body in bodies_in(self._context, path)]
        self._terms = {body.node.key: body.terms for body in bodies}
        nodes = {body.node.key: body.node for body in bodies}
        scores = {key: score for key in nodes if (score := words.score(self._terms[key]))}
        # A question's words are few enough for one function to have them all.
        best = max(scores.values(), default=1) if self.is_report else sum(words.worth.values())
        for key, score in scores.items():
            share = 1 if self.is_report else self.share_held(nodes[key])
            self._add(Signal.BODY, nodes[key], share * score / best)
        self._add_edited(paths)
        self._add_phrases(paths)
        if self.is_report:
            self._add_called()
            self._add_priors(paths, [nodes[key] for key in scores], list(nodes.values()))

    def compare_meanings(self, model: str) -> None:
        """Add the symbols nearest in meaning, and say of those already found how near they are."""
        from .meanings import by_meaning

        found = [e for e in by_meaning(self._index, self._text, model) if self._only.admits(e[0])]
        for place, (node, similarity) in enumerate(found):
            if place < _DESCRIBED:
                self._add(Signal.MEANING, node, similarity, "is near in meaning")
            elif node.key in self.nodes:
                self._add(Signal.MEANING, node, similarity)

    def count(self) -> int:
        """How many nodes match, and how many files that were not read have some of the words."""
        unread = () if self._only.kind else self.of_files[Signal.FILE_TEXT].keys() - self._read
        return len(self.nodes.keys() | self._described) + len(unread)

    def share_held(self, node: Node) -> float:
        """How much of the text's worth is in a node's name, path, summary and body."""
        return self.words.share_in(self._terms_of(node))

    def line_in(self, node: Node) -> int | None:
        """The line that has the phrase, or else most words if only the node's body has them."""
        if self.is_report or node.key in self._lines or node.key not in self._terms:
            return self._lines.get(node.key)
        if self.words.share_in(terms_in(f"{node.id} {node.summary}")) >= self.share_held(node):
            return None
        lines = self._context.lines(node.path)
        owners = owners_of_lines(self._index.in_files([node.path]), lines)
        own = [number for number, owner in enumerate(owners, 1) if owner.key == node.key]
        return max(own, key=lambda n: self.words.worth_in(lines[n - 1]), default=None)

    def reason(self, signal: Signal, node: Node) -> str:
        if signal is Signal.BODY and node.key in self.of_nodes[signal]:
            shared = self.words.rarest_in(self._terms.get(node.key, ()), _WORDS_SHOWN)
            return f"has {', '.join(shared)}" if shared else ""
        return self._reasons.get((signal, node.key)) or self._reasons.get((signal, node.path), "")

    def _terms_of(self, node: Node) -> list[int]:
        return [*terms_in(f"{node.id} {node.summary}"), *self._terms.get(node.key, ())]

    def _add(self, signal: Signal, node: Node, strength: float, reason: str = "") -> bool:
        """Keep the evidence if it is the strongest of its kind for the node, and say if it was."""
        if not self._only.admits(node) or strength <= self.of_nodes[signal].get(node.key, 0):
            return False
        files = self.of_files[signal]
        self.nodes[node.key], self.of_nodes[signal][node.key] = node, strength
        files[node.path] = max(files.get(node.path, 0), strength)
        self._reasons[signal, node.path if signal is Signal.FILE_NAMED else node.key] = reason
        return True

    def _add_to_files(self, signal: Signal, scores: Mapping[str, float]) -> None:
        purposes = self._index.purposes
        scores = {path: score for path, score in scores.items() if self._only.admits_file(path)}
        best = max((score * worth_of(purposes[path]) for path, score in scores.items()), default=0)
        self.of_files[signal] = {path: score / best for path, score in scores.items() if score}

    def _add_described(self, found: list[tuple[Node, float]]) -> None:
        if not found:
            return
        best, top = max(found, key=lambda each: each[1])
        # The best of several poor fits must not pass for a good one.
        fit = 1 if self.is_report else (1 + self.share_held(best)) / 2
        for node, score in found:
            strength = fit * score / top / (1 if self.is_report else worth_of(node.purpose))
            self._add(Signal.DESCRIBED, node, strength, "its name or summary fits")

    def _add_exact(self) -> None:
        text = self._text
        if _WRITTEN_AS_CODE.fullmatch(text):
            meant = readings_of(self._context, text)
        else:
            meant = [node for node in self._index.named(text) if not node.is_file]
        for node in meant:
            self._add(Signal.EXACT, node, 1, "has that name")

    def _add_places(self) -> None:
        places, depth = places_in(self._context, self._text), 0
        # The more of the text is a trace, the less there is besides to go by.
        frames = math.fsum(place.share for place in places if place.is_frame)
        weight = 1 + 2 * min(1, frames / (self._text.count("\n") + 1))
        for place in places:
            if not place.is_frame:
                self._add(Signal.FILE_NAMED, place.node, place.share, "its file is named")
                continue
            depth += place.share
            reason = "the project's innermost frame" if depth <= 1 else "a frame of the trace"
            nearness = (1 + 1 / max(1, depth)) / 2
            self._add(Signal.FRAME, place.node, weight * place.share * nearness, reason)

    def _add_names(self, title: str) -> None:
        for signal, text in ((Signal.IN_TITLE, title), (Signal.MENTIONED, self._text)):
            for name in names_in(self._context, text):
                if name.is_code or (signal is Signal.IN_TITLE and self.is_report):
                    where = " in the title" * (signal is Signal.IN_TITLE and self.is_report)
                    reason, share = f"`{name.text}` is named{where}", 1 / len(name.nodes)
                    for node in name.nodes:
                        self._add(
                            Signal.FILE_NAMED if node.is_file else signal, node, share, reason
                        )
            if not self.is_report:
                return
        for key in self.of_nodes[Signal.IN_TITLE]:
            self._reasons.pop((Signal.MENTIONED, key), None)

    def _add_linked(self) -> None:
        """Share each named symbol's strength among its neighbours. A hub gains little by it."""
        index, seeds = self._index, defaultdict[int, float](float)
        for signal in (Signal.FRAME, Signal.IN_TITLE, Signal.MENTIONED):
            for key, strength in self.of_nodes[signal].items():
                if strength > _FAINTEST_SEED:
                    seeds[key] += strength * (_MENTION_AS_SEED if signal is Signal.MENTIONED else 1)
        onward = [
            (e.source, e.target, _LINK_WORDS[e.kind]) for e in index.links_from(seeds, *_LINK_WORDS)
        ]
        back = [(e.target, e.source, "calls") for e in index.links_to(seeds, "calls")]
        nodes = index.nodes({end for _, end, _ in onward + back})
        uses = index.use_counts(end for _, end, _ in onward)
        gains: dict[int, list[tuple[float, str]]] = defaultdict(list)
        for steps, hubs in ((onward, uses), (back, {})):
            degrees = Counter(seed for seed, _, _ in steps)
            for seed, end, verb in steps:
                gain = seeds[seed] / math.sqrt(degrees[seed] * hubs.get(end, 1))
                gains[end].append((gain, f"{verb} {self.nodes[seed].qualified}"))
        for end, each in gains.items():
            strength = min(1, math.fsum(gain for gain, _ in each))
            if nodes[end].path and strength > _FAINTEST_SEED:
                self._add(Signal.LINKED, nodes[end], strength, max(each)[1])

    def _add_called(self) -> None:
        fits, nodes = self.of_nodes[Signal.BODY], self.nodes
        links = [each for each in self._index.links_from(fits, "calls") if each.target in fits]
        for each in sorted(links, key=lambda link: nodes[link.source].id):
            caller, callee = nodes[each.source], nodes[each.target]
            if caller.path != callee.path:
                strength = fits[caller.key] * fits[callee.key]
                self._add(Signal.CALLED, callee, strength, f"called by {caller.qualified}")

    def _add_edited(self, paths: list[str]) -> None:
        """A file that has changed cannot say where it had the words, so it matches as a whole."""
        words, edited = self.words, filter(self._context.has_changed, paths)
        for node in self._index.in_files(path for path in edited if path in words.files):
            if node.is_file:
                self._add(Signal.BODY, node, words.files[node.path] / sum(words.worth.values()))

    def _add_phrases(self, paths: list[str]) -> None:
        context, phrases = self._context, Phrases(self._text, is_report=self.is_report)
        if phrases.is_worth_seeking and not self.is_report:
            paths = [*paths, *self._holding_most()]
        for path in dict.fromkeys(paths) if phrases.is_worth_seeking else ():
            # Secrets are slow to remove, so that is left until there is something to show.
            if phrases.found_in(context.text(path)):
                lines = context.lines(path)
                owners = owners_of_lines(self._index.in_files([path]), lines)
                for line, strength in phrases.found_in("\n".join(lines)):
                    node = owners[line - 1]
                    if self._add(Signal.PHRASE, node, strength, f"has the text on line {line}"):
                        self._lines[node.key] = line

    def _holding_most(self) -> list[str]:
        held, purposes = self.words.held(), self._index.purposes
        paths = self.of_files[Signal.FILE_TEXT]
        most = heapq.nsmallest(
            _FILES_FOR_PHRASE + 1,
            paths,
            key=lambda p: (-round(held[p], 6), -worth_of(purposes[p]), -paths[p], p),
        )
        if len(most) > _FILES_FOR_PHRASE and math.isclose(held[most.pop()], held[most[0]]):
            self._context.notices.append(
                f"Many files have these words, and only the likeliest {_FILES_FOR_PHRASE} were "
                "read for the exact text."
            )
        return most

    def _add_priors(self, paths: list[str], matching: list[Node], members: list[Node]) -> None:
        """What makes some of the best files and symbols likelier than others to need a change."""
        words = self.words
        self._add_to_files(
            Signal.PATH_WORDS, {p: words.worth_in(p.rpartition(".")[0]) for p in paths}
        )
        counts, uses = self._index.use_counts(node.key for node in members), Counter[str]()
        for node in members:
            uses[node.path] += counts.get(node.key, 0)
        self.of_files[Signal.MUCH_USED] = {path: _slowly(count) for path, count in uses.items()}
        named = {node.key: words.worth_in(node.name) for node in matching if not node.is_file}
        best = max(named.values(), default=0) or 1
        for node in matching:
            self._add(Signal.NAME_WORDS, node, named.get(node.key, 0) / best)
            if node.type == "function":
                self._add(Signal.MUCH_CODE, node, 2 * _slowly(len(self._terms[node.key])))


def _slowly(count: int) -> float:
    """From 0 to about 1, as a count grows into the thousands."""
    return math.log1p(count) / 10
