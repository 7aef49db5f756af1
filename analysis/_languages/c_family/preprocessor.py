"""Takes the preprocessor's lines out of a file, so that the grammar sees only code.

Nothing is expanded or evaluated. Bytes are replaced by spaces, so every position stays true. The
branches of a conditional are read one after another, unless only one at a time can be parsed.
"""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from ..._lowering.syntax import comment_text

Span = tuple[int, int]

_COMMENT_OR_LITERAL = re.compile(
    rb"""(?P<comment>//(?:[^\n\\]++|\\\r?.?)*+|/\*.*?(?:\*/|\Z))
    |R"(?P<delimiter>\w{0,16})\(.*?(?:\)(?P=delimiter)"|\Z)
    |"(?:[^"\\\n]++|\\\r?.)*+"?
    |'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,10}+'""",
    re.DOTALL | re.VERBOSE,
)
_DIRECTIVE = re.compile(rb"^[ \t]*+#[ \t]*+(\w*+)((?:[^\n\\]++|\\\r?\n?)*+)", re.MULTILINE)
_CALL = re.compile(rb"(?:(\.|->|>::|#)\s*+)?((?:::)?\w++(?:::\w++)*+)(\s*+\()?")
_BRACKETS = {
    b"(": re.compile(rb"[()]"),
    b"[": re.compile(rb"[\[\]]"),
    b"{": re.compile(rb"[{}]"),
    b"<": re.compile(rb"[<>;{}]"),
}
# The longest list of template arguments that is looked for after a `<`.
_MAX_ARGUMENTS_LENGTH = 1000
_NEXT_BYTE = re.compile(rb"\s{0,400}+(.?)")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
# Conditionals nested deeper than this are read whole, without a look at their brackets.
_MAX_WEIGHED_DEPTH = 20


@dataclass
class Directive:
    keyword: str
    start: int
    argument: Span


@dataclass
class _Conditional:
    branches: list[Span] = field(default_factory=list)
    start: int = 0
    is_dead: bool = False


class Preprocessed:
    """`code` is for the grammar. `bare` is the same without comments or the text of literals.

    `unparsed` holds the branches that had to be left out of both, which `calls_in` can still read.
    """

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._newlines = [each.start() for each in re.finditer(rb"\n", source)]
        self._comments: dict[int, Span] = {}
        self._last_asked = (0, "")
        self.code, self.bare = bytearray(source), bytearray(source)
        words = bytearray(source)
        for match in _COMMENT_OR_LITERAL.finditer(source):
            start, end = match.span()
            words[start:end] = b" " * (end - start)
            if match.lastgroup == "comment":
                self._comments[self.line(end - 1)] = (start, end)
                self._blank_bare(start, end)
                self.code[start:end] = self.bare[start:end]
            else:
                self._blank_bare(start, end)
                self.bare[start] = words[start] = ord('"')
        self.words = bytes(words)
        """Like `bare`, with the directives. Line breaks in comments, which end none, are gone."""
        self.directives: list[Directive] = []
        self.unparsed: list[Span] = []
        self._read_directives()

    def line(self, position: int) -> int:
        return bisect_left(self._newlines, position) + 1

    def blank(self, start: int, end: int) -> None:
        self._blank_bare(start, end)
        self.code[start:end] = self.bare[start:end]

    def _blank_bare(self, start: int, end: int) -> None:
        self.bare[start:end] = self.bare[start:end].translate(_BLANKS)

    def past(self, opener: bytes, start: int) -> int:
        """The position after the matching bracket, or `start` for a `<` that has none."""
        limit, depth = start + _MAX_ARGUMENTS_LENGTH if opener == b"<" else len(self.bare), 0
        for match in _BRACKETS[opener].finditer(self.bare, start, limit):
            if opener == b"<" and match[0] not in b"<>":
                break
            depth += 1 if match[0] == opener else -1
            if not depth:
                return match.end()
        return start if opener == b"<" else len(self.bare)

    def calls_in(self, start: int, end: int) -> list[tuple[list[str], int]]:
        """The names, split at `::`, that are followed by a bracket and are not members."""
        found = _CALL.finditer(self.words, start, end)
        return [(m[2].decode().split("::"), m.start(2)) for m in found if m[3] and not m[1]]

    def comment_above(self, line: int) -> str:
        """The comments that stand on their own lines just above a line."""
        if self._last_asked[0] != line:  # One line may declare many names.
            self._last_asked = (line, self._comments_ending(line))
        return self._last_asked[1]

    def _comments_ending(self, line: int) -> str:
        comments: list[str] = []
        while span := self._comments.get(line - 1):
            line = self.line(span[0])
            indent = self._newlines[line - 2] + 1 if line > 1 else 0
            if self._source[indent : span[0]].strip():
                break
            comments.append(comment_text(self._source[span[0] : span[1]].decode()))
            if self._source.startswith(b"/*", span[0]):
                break
        return "\n".join(reversed(comments))

    def opening_comment(self) -> str:
        """The first comment before any code that is not a licence."""
        code_starts = self.line(len(self.words) - len(self.words.lstrip()))
        for line, (start, _) in self._comments.items():
            if line >= code_starts:
                break
            if line + 1 not in self._comments or self._source.startswith(b"/*", start):
                text = self.comment_above(line + 1)
                if not any(word in text.lower() for word in ("copyright", "license", "licence")):
                    return text
        return ""

    def _read_directives(self) -> None:
        matches = list(_DIRECTIVE.finditer(self.words))
        for match in matches:
            self.blank(*match.span())
        nest: list[_Conditional] = []
        dead = 0
        for match in matches:
            keyword = match[1].decode()
            if keyword.startswith(("el", "endif")) and nest:
                innermost = nest[-1]
                dead -= innermost.is_dead
                if not innermost.is_dead:
                    innermost.branches.append((innermost.start, match.start()))
                elif not dead:
                    self.blank(innermost.start, match.start())
            elif keyword.startswith("if"):
                nest.append(_Conditional())
            else:
                if not dead:
                    self.directives.append(Directive(keyword, match.start(), match.span(2)))
                continue
            if keyword != "endif":
                nest[-1].start, nest[-1].is_dead = match.end(), match[2].strip() == b"0"
                dead += nest[-1].is_dead
            elif (closed := nest.pop()) and not dead and len(nest) < _MAX_WEIGHED_DEPTH:
                self._keep_what_parses(closed.branches, match.end())
        self.unparsed.sort()

    def _keep_what_parses(self, branches: list[Span], after: int) -> None:
        if len(branches) < 2:
            return
        filled = [(span, text) for span in branches if (text := self.bare[slice(*span)].strip())]
        following = _NEXT_BYTE.match(self.bare, after)
        # Each branch holds the start of something that is finished after the `#endif`.
        shares_end = following is not None and following[1] in (b"{", b";", b")", b",", b"=")
        if any(
            text.count(b"{") != text.count(b"}")
            or text.count(b"(") != text.count(b")")
            or (text[-1] not in b";}," and (shares_end or text[-1] not in b"):"))
            or text.startswith(b"else")
            for _, text in filled[:1]
        ):
            for span, _ in filled[1:]:
                self.blank(*span)
                self.unparsed.append(span)
