"""Gets the best tree that a grammar can give for code that it does not wholly know.

Rewritten source is only ever parsed. Every byte keeps its position, so names are still read from
the file's own text.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from .syntax import parse

Repair = Callable[[bytes], bytes]
"""Rewrites valid code that a grammar lacks as something of the same length that it has."""
Span = tuple[int, int]

# The search for what to leave out of one file parses at most this often, and this many bytes.
_MAX_TRIALS = 48
_MAX_TRIAL_BYTES = 4 << 20
_DECLARING = re.compile(
    rb"\b(?:class|enum|extension|fn|fun|func|function|impl|interface|protocol|struct|trait)"
    rb"(?= ++(?!(?:in|is|as)\b)[A-Za-z_<`])"
)
_NOT_LINE_END = bytes(each if each in b"\r\n" else ord(" ") for each in range(256))


class _Group(NamedTuple):
    """What stands between two brackets."""

    span: Span
    inner: "list[_Group]"


def blank(text: bytes) -> bytes:
    """As many spaces, with the line ends kept."""
    return text.translate(_NOT_LINE_END)


def blank_matches(pattern: re.Pattern[bytes], source: bytes) -> bytes:
    return pattern.sub(lambda found: blank(found[0]), source)


def blank_spans(spans: Iterable[Span], source: bytes) -> bytes:
    copy = bytearray(source)
    for start, end in spans:
        copy[start:end] = blank(source[start:end])
    return bytes(copy)


def errors_in(root: Node) -> Iterator[Node]:
    """What the parser skipped or made up, in order. An implied semicolon is neither."""
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            yield node
        waiting += [each for each in reversed(node.children) if each.has_error or each.is_error]


def parse_repaired(grammar: str, source: bytes, repair: Repair) -> tuple[Node, bytes]:
    """A tree and the text that it is of. A repair is used only where it helps."""
    root = parse(grammar, source)
    if root.has_error and (rewritten := repair(source)) != source:
        second = parse(grammar, rewritten)
        if _bytes_skipped(second) <= _bytes_skipped(root):
            return second, rewritten
    return root, source


def _bytes_skipped(root: Node) -> int:
    return sum(each.end_byte - each.start_byte + 1 for each in errors_in(root))


def contain_errors(grammar: str, source: bytes, root: Node) -> tuple[Node, list[Span]]:
    """If an error cost declarations, a tree without the brackets that hold it, and their spans."""
    if not root.has_error:
        return root, []
    search = _Search(grammar, source)
    read, lost = search.count(root)
    if not lost:
        return root, []
    search.run(root)
    is_better = search.score(search.root) > read - lost
    return (search.root, sorted(search.left_out)) if is_better else (root, [])


class _Search:
    """Empties every pair of braces, then fills in again all those that do no harm."""

    root: Node

    def __init__(self, grammar: str, source: bytes) -> None:
        self._grammar, self._source = grammar, source
        self._keywords = [each.span() for each in _DECLARING.finditer(source)]
        self._trials = min(_MAX_TRIALS, _MAX_TRIAL_BYTES // (len(source) + 1))
        self.left_out: set[Span] = set()

    def count(self, root: Node) -> tuple[int, int]:
        """How many declarations were read, and how many declarations or braces were not."""
        read = lost = 0
        for span in self._keywords:
            token = root.descendant_for_byte_range(*span)
            if token is None or token.parent is None:
                continue
            if token.is_error or token.byte_range == span:
                is_lost = token.is_named or token.parent.is_error
                read, lost = read + (not is_lost), lost + is_lost
        skipped = (part for each in errors_in(root) for part in (each, *each.children))
        return read, lost + sum(each.type in ("{", "}") for each in skipped)

    def score(self, root: Node) -> int:
        read, lost = self.count(root)
        return read - lost

    def run(self, root: Node) -> None:
        blocks, self._lists = _groups(root, "{", "}"), _groups(root, "(", ")")
        self.left_out = {each.span for each in blocks}
        self.left_out, self.root = self._with_headers_mended(self.left_out)
        waiting = deque([blocks])
        while waiting and self._trials > 0:
            if not (groups := waiting.popleft()):
                continue
            filled = self.left_out - {each.span for each in groups}
            trial = self._parse(filled)
            if _bytes_skipped(trial) <= _bytes_skipped(self.root):
                self.left_out, self.root = filled, trial
            elif half := len(groups) // 2:
                waiting += [groups[:half], groups[half:]]
            else:
                inner = groups[0].inner
                filled, trial = self._with_headers_mended(filled | {each.span for each in inner})
                if self.score(trial) >= self.score(self.root):
                    self.left_out, self.root = filled, trial
                    waiting.append(inner)

    def _with_headers_mended(self, left_out: set[Span]) -> tuple[set[Span], Node]:
        """Also leave out each list of parameters that costs its declaration."""
        root = self._parse(left_out)
        errors = list(islice(errors_in(root), _MAX_TRIALS)) if self.count(root)[1] else []
        for (start, end), _ in self._lists:
            if self._trials <= 0:
                break
            if not any(_touches(each, start, end) for each in errors):
                continue
            bracket = root.descendant_for_byte_range(start - 1, start)
            if bracket is None or bracket.type != "(":
                continue  # It is in a part that is left out already.
            trial = self._parse(without := left_out | {(start, end)})
            if self.score(trial) > self.score(root):
                left_out, root = without, trial
        return left_out, root

    def _parse(self, left_out: set[Span]) -> Node:
        self._trials -= 1
        return parse(self._grammar, blank_spans(left_out, self._source))


def _touches(node: Node, start: int, end: int) -> bool:
    return node.start_byte <= end and start <= node.end_byte


def _groups(root: Node, opening: str, closing: str) -> list[_Group]:
    """The outermost pairs of a bracket, going by the tokens and not by the tree's shape."""
    stack: list[tuple[int, list[_Group]]] = [(0, [])]
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.children)
        if node.is_named or node.is_missing:
            continue
        if node.type.endswith(opening):  # An interpolation opens with `${` or `\(`.
            stack.append((node.end_byte, []))
        elif node.type == closing and len(stack) > 1:
            start, inner = stack.pop()
            if start < node.start_byte:
                stack[-1][1].append(_Group((start, node.start_byte), inner))
    return [each for _, groups in stack for each in groups]
