"""An answer while it arrives. A word is passed on once it is whole, checked and without secrets."""

import re
from collections.abc import Callable

from .._queries.session import Session
from .citations import Citation, checked_line
from .values import redacted

# A secret value with spaces in it is known for one only when its closing quote has arrived.
_OPEN_VALUE = re.compile(r"""[=:>]\s*[bru]?("{3}|'{3}|["'`])(?:(?!\1).)*$""")
# An open line is checked again for each word, so the rest of a longer one waits for its end.
_LONGEST_OPEN_LINE = 2000
_LAST_WORD = re.compile(r"(?<!\S)\S*$")


class Draft:
    def __init__(self, session: Session, show: Callable[[str], None]) -> None:
        self._session, self._show = session, show
        self._lines: list[tuple[str, list[Citation]]] = []
        self._settled = 0
        """How many of the lines belong to rounds that have ended."""
        self._open = ""
        self._shown = 0
        """How much of the open line, as it is after checking, has been passed on."""

    @property
    def text(self) -> str:
        return redacted("\n".join(line for line, _ in self._lines).strip())

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(each for _, found in self._lines for each in found))

    def add(self, text: str) -> None:
        *whole, self._open = (self._open + text).split("\n")
        for line in whole:
            self._close(line)
        if len(self._open) <= _LONGEST_OPEN_LINE and any(map(str.isspace, text)):
            words = _LAST_WORD.sub("", self._open)
            if not _OPEN_VALUE.search(words):
                self._pass_on(self._checked(words)[0])

    def settle(self) -> None:
        """End a round, whose text then stays whatever becomes of the next."""
        if self._open:
            self._close(self._open)
        self._open, self._settled = "", len(self._lines)

    def take_back(self) -> bool:
        """Drop this round's text. Gives whether any of it had been passed on."""
        was_shown = bool(self._shown or self._lines[self._settled :])
        if self._shown:
            self._show("\n")
        del self._lines[self._settled :]
        self._open, self._shown = "", 0
        return was_shown

    def _close(self, line: str) -> None:
        self._lines.append(checked := self._checked(line))
        self._pass_on(f"{checked[0]}\n")
        self._shown = 0

    def _pass_on(self, line: str) -> None:
        if new := line[self._shown :]:
            self._shown = len(line)
            self._show(new)

    def _checked(self, line: str) -> tuple[str, list[Citation]]:
        return self._session.ask(lambda context: checked_line(context, redacted(line)))
