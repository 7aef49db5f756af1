"""Annotations that the grammar takes for the start of an expression.

Above a declaration that is not a member, `@A(b)` may be read as `@A` on `(b)`, and `private fun
c()` as an infix call. The declaration is then lost without any error. Such annotations are
therefore taken out of the file, and parsed on their own.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..._lowering.recovery import Span, blank
from ..._lowering.syntax import child_of, children_of, parse

_GAP = rb"(?:\s++|//[^\n]*+|/\*(?s:.*?)\*/)*+"
_ANNOTATION = re.compile(rb"(?<![\w@])@(?!file:)(?:\w++:)?[\w.]++")
_TO_NEXT = re.compile(_GAP)
_DECLARATION = re.compile(
    rb"(?:[a-z]++\s++){0,6}?(?:fun\s++(?!\()|(?:class|interface|typealias|va[lr])\s|object\s++\w)"
)
_IN_ARGUMENTS = re.compile(rb'"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*+"|\'\\?.\'|//[^\n]*+|[()]')
# Only a declaration can end like this, so all that comes before is read as its annotations.
_HOLDER = b"\nfun <T> T.a(): T {}\n"


def misread_annotations(source: bytes, root: Node) -> dict[int, list[Span]]:
    """The annotations of each declaration that lost any, by the byte where the rest starts."""
    return {
        start: spans
        for start, spans in _runs(source)
        if any(_is_misread(root, each) for each in spans) and _DECLARATION.match(source, start)
    }


def parse_annotations(source: bytes, runs: dict[int, list[Span]]) -> dict[int, list[Node]]:
    """Such annotations as nodes, each at its own position."""
    spans = [each for run in runs.values() for each in run]
    alone = bytearray(blank(source[: max(spans)[1]]))
    for start, end in spans:
        alone[start:end] = source[start:end]
    holder = child_of(parse("kotlin", bytes(alone) + _HOLDER), "function_declaration")
    nodes = {n.start_byte: n for n in children_of(child_of(holder, "modifiers"), "annotation")}
    found = {at: [nodes[start] for start, _ in run if start in nodes] for at, run in runs.items()}
    return {at: run for at, run in found.items() if run}


def _runs(source: bytes) -> Iterator[tuple[int, list[Span]]]:
    """Each run of annotations, and the position of what follows it."""
    position = 0
    while found := _ANNOTATION.search(source, position):
        spans: list[Span] = []
        while found:
            spans.append((found.start(), end := _end_of_arguments(source, found.end())))
            gap = _TO_NEXT.match(source, end)
            position = gap.end() if gap else end
            found = _ANNOTATION.match(source, position)
        yield position, spans


def _end_of_arguments(source: bytes, start: int) -> int:
    if not source.startswith(b"(", start):
        return start
    depth = 0
    for token in _IN_ARGUMENTS.finditer(source, start):
        depth += (token[0] == b"(") - (token[0] == b")")
        if not depth:
            return token.end()
    return len(source)


def _is_misread(root: Node, span: Span) -> bool:
    sign = root.descendant_for_byte_range(span[0], span[0] + 1)
    if sign is None or sign.type != "@" or (annotation := sign.parent) is None:
        return False
    holder = annotation.parent
    return annotation.is_error or holder is None or holder.type in ("prefix_expression", "ERROR")
