"""Finds doc comments by their lines, since grammars differ on where a comment is in the tree."""

import re
from collections.abc import Iterable
from inspect import cleandoc

from tree_sitter import Node

from ..._lowering.syntax import comment_text, first_line

_BRACKETS = re.compile(r'\A(?:<#|\{- ?\|?|--\[=*\[|#=|(?:~[sS]|raw)?"+)|(?:#>|-\}|\]=*\]|=#|"+)\Z')
_LINE_MARK = re.compile(r"\A(?:--+(?: ?[|^])?|#') ?")
_TAG = re.compile(r"^(?:@(?:notice|dev|title) +|\.SYNOPSIS\s+)", re.MULTILINE | re.IGNORECASE)
_NOT_PROSE = re.compile(r"#!|#\s*shellcheck\b|#requires\b|[\W_]*\Z", re.IGNORECASE)
_LEGAL = re.compile(r"copyright|licen[cs]e", re.IGNORECASE)


def prose_of(comment: str) -> str:
    """The words of a comment or a doc string, without its marks."""
    comment = comment.strip()
    if _NOT_PROSE.match(comment):
        return ""
    if _BRACKETS.match(comment):
        words = cleandoc(_BRACKETS.sub("", comment))
    else:
        words, marks = _LINE_MARK.subn("", comment)
        words = re.sub(r"(?m)^\s*--+ ?", "", words) if marks else comment_text(comment)
    return _TAG.sub("", words).strip()


class Comments:
    """The runs of comments that have their lines to themselves."""

    def __init__(self, source: bytes, nodes: Iterable[Node]) -> None:
        self._runs: dict[int, list[str]] = {}
        """By the line below them."""
        self._opening = 0
        for node in nodes:
            if source[node.start_byte - node.start_point[1] : node.start_byte].strip():
                continue
            text = source[node.start_byte : node.end_byte].decode().rstrip()
            above = first_line(node)
            below = above + text.count("\n") + 1
            self._runs[below] = run = self._runs.pop(above, [])
            run.append(prose_of(text))
            if above == self._opening or (not self._opening and above <= 3):
                self._opening = below

    def take_above(self, line: int) -> str:
        return "\n".join(self._runs.pop(line, ())).strip()

    def take_opening(self) -> str:
        """The file's first comment, unless a definition has taken it or it is a licence."""
        text = self.take_above(self._opening)
        return "" if _LEGAL.search(text) else text
