"""The source that is shown for a node."""

from .._answers.parts import Excerpt
from .._index.rows import Node
from .context import Context, clipped

MAX_LINE_CHARACTERS = 200
_DOCSTRING_LINES_KEPT = 3
_LONG_DOCSTRING = 8


def excerpt(context: Context, node: Node, most: int) -> Excerpt | None:
    """Up to `most` lines of a node's main definition, and about as many of all its others."""
    lines = context.lines(node.path)
    if not lines or not (node.first or node.is_file):
        return None
    details = context.index.details(node)
    # Where overloads are only signatures, the implementation comes last.
    at = -1 if node.path.endswith((".py", ".ts", ".tsx")) and details.role != "property" else 0
    spans = list(details.spans or [(node.first, node.last)])
    shown = _of_span(lines, *spans.pop(at), details.doc, most)
    share = max(1, most // max(1, len(spans)))
    shown.others = [_of_span(lines, *span, details.doc, share) for span in spans[:most]]
    return shown


def _of_span(lines: list[str], first: int, last: int, doc: str, most: int) -> Excerpt:
    """If there is no room for all the lines, code is preferred to a long docstring."""
    lines = lines[first - 1 : last] if first else lines[: -1 if not lines[-1] else None]
    first, total, skipped = first or 1, len(lines), None
    if total > most and (span := _docstring(lines, doc)):
        start, end = span[0] + _DOCSTRING_LINES_KEPT, span[1]
        if start < most:
            lines, skipped = lines[:start] + lines[end:], (first + start, first + end - 1)
    shown = [clipped(line, MAX_LINE_CHARACTERS) for line in lines[:most]]
    return Excerpt(first_line=first, lines=shown, total=total, skipped=skipped)


def _docstring(lines: list[str], doc: str) -> tuple[int, int] | None:
    """The positions of the lines that open and close a long docstring."""
    quoted = [at for at, line in enumerate(lines) if '"""' in line][:2]
    if len(quoted) < 2 or quoted[1] - quoted[0] < _LONG_DOCSTRING:
        return None
    opening = "".join(lines[quoted[0] : quoted[0] + 2])
    is_doc = doc and doc.partition("\n")[0] in opening and opening.count('"""') == 1
    return (quoted[0], quoted[1]) if is_doc else None
