"""What the model is shown of a file at each depth, and so which nodes it can be asked about.

A function is asked about only with all its lines, a class with its own lines and its members'
headers, and a file with its whole text, its outline or its opening.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._inventory import InventoryFile
from ...analysis._inventory.categories import is_source
from ...analysis._secrets import redact, redact_file
from ...schemas.build import Depth
from .source_file import SourceFile

GAP = "…"
MAX_SHOWN = 120_000
# A few such files cost next to nothing. Hundreds say the same thing hundreds of times.
MAX_BULK_FILES = 50
_HEAD_SHARE = 0.2


class Room(NamedTuple):
    """In characters: a file shown whole, the outline or opening of a longer one, and its bodies."""

    whole: int
    overview: int
    bodies: int


_MAIN: dict[Depth, Room] = {
    "light": Room(0, 2500, 0),
    "standard": Room(8000, 3000, 8000),
    "deep": Room(MAX_SHOWN, MAX_SHOWN, 2**62),
}
_SUPPORTING: dict[Depth, Room] = {
    "light": Room(0, 600, 0),
    "standard": Room(1000, 800, 0),
    "deep": _MAIN["deep"],
}


def not_worth_asking(files: Iterable[InventoryFile], depth: Depth) -> dict[str, str]:
    """The reason for each file that gets no request."""
    kinds = {file.path: kind for file in files if (kind := _bulk_kind(file))}
    counts = Counter(kinds.values())
    return {
        path: kind
        for path, kind in kinds.items()
        if kind == "empty" or (depth != "deep" and counts[kind] > MAX_BULK_FILES)
    }


def _bulk_kind(file: InventoryFile) -> str | None:
    purpose = purpose_of(file.path)
    if not file.size:
        return "empty"
    if purpose is Purpose.TRANSLATION or file.language in ("po", "pot"):
        return "translation"
    if purpose is Purpose.VENDORED:
        return "vendored"
    if file.language in ("csv", "tsv"):
        return "data"
    return "test data" if purpose is Purpose.TEST and not is_source(file.path) else None


class Excerpts:
    """A file without its secrets, to be shown in parts."""

    def __init__(self, file: SourceFile, depth: Depth) -> None:
        self.file = file
        self._depth = depth
        # Whole, since an excerpt could cut a key away from what gives it away.
        self._text, self.secrets = redact_file(file.text, file.path)
        self._lines = self._text.split("\n")
        is_main = purpose_of(file.path) is Purpose.SOURCE or "/" not in file.path
        self.room = (_MAIN if is_main else _SUPPORTING)[depth]
        self.is_whole = len(self._text) <= self.room.whole

    def choose(self, uses: Mapping[str, int], renew: Collection[str]) -> list[str]:
        """The ids to ask about, in the file's order: those to `renew`, and those that matter."""
        file = self.file

        def importance(id: str) -> int:
            undocumented = file.nodes[id].get("summarySource") != "doc"
            public = file.definitions[id].exported
            return (1 + uses.get(id, 0)) * (1 + undocumented) * (1 + public)

        chosen, left = {file.own_id}, self.room.bodies
        for id in sorted(file.definitions, key=importance, reverse=True):
            if id in renew or self.is_whole or left > 0:
                size = self.size(id)
                if (
                    0
                    < size
                    <= (MAX_SHOWN if id in renew or self.is_whole else min(left, MAX_SHOWN))
                ):
                    chosen.add(id)
                    left -= size
        return [id for id in file.nodes if id in chosen]

    def size(self, id: str) -> int:
        if id == self.file.own_id:
            return min(len(self._text), self.room.whole if self.is_whole else self.room.overview)
        return sum(len(line) + 1 for line in self._body(id).values())

    def show(self, ids: Collection[str], shrunk: int = 1) -> str:
        """What has to be read to describe these nodes. `shrunk` divides the file's own room."""
        shown: dict[int, str] = {}
        own = self.file.own_id
        if own in ids:
            if len(self._text) <= self.room.whole // shrunk:
                return self._text.rstrip()
            shown = self._overview(self.room.overview // shrunk)
        bodies = [self._body(id) for id in ids if id != own]
        for body in bodies:
            shown |= body
        # A member's header must not hide its first line, if that is shown too.
        shown |= {n: line for body in bodies for n, line in body.items() if line is self._lines[n]}
        listing, following = [], 0
        for number in sorted(shown):
            if self._has_text(following, number) and not (listing and listing[-1].endswith(GAP)):
                listing.append(GAP)
            listing.append(shown[number])
            following = number + 1
        if self._has_text(following, len(self._lines)):
            listing.append(GAP)
        return "\n".join(listing)

    def _has_text(self, start: int, end: int) -> bool:
        return any(self._lines[number].strip() for number in range(start, end))

    def _overview(self, room: int) -> dict[int, str]:
        """The opening lines, then headers from the outermost inwards, as far as there is room."""
        file, definitions = self.file, self.file.definitions
        if not definitions:
            return self._opening(len(self._lines), room)
        first = min(each.spans[0][0] for each in definitions.values()) - 1
        shown = {} if self._depth == "light" else self._opening(first, int(room * _HEAD_SHARE))
        own = file.nodes[file.own_id]
        if not shown and first and own.get("summarySource") == "doc":
            shown = {0: f"{own['summary']} {GAP}"}
        room -= sum(map(len, shown.values()))
        for id in sorted(definitions, key=lambda id: definitions[id].key.count(".")):
            for number, header in self._header(id).items():
                if (room := room - len(header) - 1) < 0:
                    return shown or self._opening(len(self._lines), self.room.overview)
                shown.setdefault(number, header)
        return shown

    def _opening(self, end: int, room: int) -> dict[int, str]:
        shown = {}
        for number, line in enumerate(self._lines[:end]):
            shown[number] = line if len(line) <= room else line[:room] + GAP
            if (room := room - len(line) - 1) <= 0:
                break
        return shown

    def _header(self, id: str) -> dict[int, str]:
        each = self.file.definitions[id]
        number = each.spans[0][0] - 1
        header = " ".join(redact(each.header or each.name)[0].split())
        line = f"{' ' * each.key.count('.')}{header} {GAP}"
        return {number: line} if 0 <= number < len(self._lines) else {}

    def _body(self, id: str) -> dict[int, str]:
        numbers = (n for n in self.file.line_numbers(id) if n < len(self._lines))
        body = {number: self._lines[number] for number in numbers}
        if self.file.nodes[id]["type"] == "class":
            start = min(body, default=0)
            for member in self._members[self.file.definitions[id].key]:
                if start not in (lines := self.file.line_numbers(member)):
                    for number in lines:
                        body.pop(number, None)
                    body |= self._header(member)
        return body

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        for id, each in self.file.definitions.items():
            members[each.key.rpartition(".")[0]].append(id)
        return members
