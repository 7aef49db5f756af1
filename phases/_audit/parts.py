"""A file as the model sees it: numbered lines without their secrets, and what they use."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from ...analysis._facts.model import Definition
from ...analysis._secrets import redact_file
from ...knowledge._snapshots.scan import ProjectScan
from ...llm._prompt import quote

MAX_PART_CHARACTERS = 24_000
MAX_LINE_CHARACTERS = 2000
_OVERLAP_LINES = 5
_HEADERS_ROOM, _BODIES_ROOM = 2000, 6000
_NUMBER = re.compile(r"\s*\d+\|")


@dataclass(frozen=True)
class Part:
    path: str
    first: int
    lines: list[str]

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1

    @property
    def size(self) -> int:
        return sum(len(line) + len("1000|\n") for line in self.lines)

    def find(self, quoted: str) -> list[tuple[int, int]]:
        """Each place that holds a quote. Spacing and blank lines do not count."""
        lines = [line for line in quoted.splitlines() if line.strip()]
        unnumbered = [_NUMBER.sub("", line, count=1) for line in lines]
        numbered = lines and all(map(_NUMBER.match, lines))
        wanted = [text for line in (unnumbered if numbered else lines) if (text := _tight(line))]
        if not any(map(str.isalnum, "".join(wanted))):
            return []
        shown = [(n, t) for n, line in enumerate(self.lines, self.first) if (t := _tight(line))]
        runs = (shown[at : at + len(wanted)] for at in range(len(shown) - len(wanted) + 1))
        whole = "\n".join(wanted)
        return [(run[0][0], run[-1][0]) for run in runs if whole in "\n".join(t for _, t in run)]


class Parts:
    def __init__(self, scan: ProjectScan, changed: Collection[str], room: int) -> None:
        """`room` is the most characters of a file that one part shows."""
        self._scan, self._changed, self._room = scan, changed, room
        self._definitions = lru_cache(256)(self._read_definitions)
        self._lines = lru_cache(64)(self._read_lines)
        self.withheld: dict[str, str] = {}

    def of(self, path: str) -> Iterator[Part]:
        lines, start, size = self._lines(path), 0, 0
        for at, line in enumerate(lines):
            if at > start and size + len(line) > self._room:
                yield Part(path, start + 1, lines[start:at])
                start = max(at - _OVERLAP_LINES, (start + at + 1) // 2)
                size = sum(map(len, lines[start:at]))
            size += len(line) + len("1000|\n")
        yield Part(path, start + 1, lines[start:])

    def show(self, part: Part, earlier: list[str]) -> str:
        sections = [f"Path: {json.dumps(part.path, ensure_ascii=False)}"]
        for title, entries in (("Uses", list(self._uses(part))), ("Earlier findings", earlier)):
            sections += [f"{title}:", *entries] if entries else []
        numbered = (f"{n}|{line}" for n, line in enumerate(part.lines, part.first))
        return quote("\n".join([*sections, "", *numbered]))

    def _uses(self, part: Part) -> Iterator[str]:
        """Signatures, and the whole text of what is in a file that has just changed."""
        targets = dict.fromkeys(
            link.target
            for link in self._scan.analysis.links(part.path).links
            if link.target.path != part.path
            and any(part.first <= line <= part.last for line in link.lines)
        )
        headers, bodies = _HEADERS_ROOM, _BODIES_ROOM
        for target in targets:
            if not (found := self._definitions(target.path).get(target.key)):
                continue
            first, last = found.spans[-1]
            is_changed = target.path in self._changed
            body = "\n".join(self._lines(target.path)[first - 1 : last]) if is_changed else ""
            if body and len(body) <= bodies:
                bodies -= len(body)
                yield f"- {target.path}, which has changed:\n{body}"
            elif len(entry := f"- {target.path}, {found.key}: {found.header}") <= headers:
                headers -= len(entry)
                yield entry

    def _read_definitions(self, path: str) -> dict[str, Definition]:
        return {each.key: each for each in self._scan.analysis.facts(path).definitions}

    def _read_lines(self, path: str) -> list[str]:
        text, secrets = redact_file("\n".join(self._scan.source(path).lines), path)
        lines = text.split("\n")
        reasons = ["secret values were replaced"] if secrets else []
        if any(len(line) > MAX_LINE_CHARACTERS for line in lines):
            reasons.append(f"lines were cut at {MAX_LINE_CHARACTERS:,} characters")
        if reasons:
            self.withheld[path] = "; ".join(reasons)
        return [
            s if len(s) <= MAX_LINE_CHARACTERS else f"{s[:MAX_LINE_CHARACTERS]}…" for s in lines
        ]


def _tight(line: str) -> str:
    return " ".join(line.split())
