"""Checks the `file:line` citations of an answer against the files, and marks those that fail."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ..._system.files import read_source
from ...analysis._secrets import is_secret_file
from ...analysis._text import decode_text
from .._queries.context import Context

_LONGEST_PATH = 400
# A name may stand on a neighbouring line of the statement that is cited.
_NAME_SLACK_LINES = 2

_SPAN = r"L?\d+(?:[-–]L?\d+)?"
_LINES = re.compile(rf"(?<=[\w\])])`?(?::|#(?=L))(?P<spans>{_SPAN}(?:,{_SPAN})*)(?::\d+)?`?")
_PATH_CHARACTER = re.compile(r"[\w./\\@+-]")
_FILE_LIKE = re.compile(r"(?:.*[\w/])?\.[A-Za-z]\w{0,11}|.*[^\W\d]/[^\W\d][\w-]*")
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|local|internal|test|example)")
_URL = re.compile(r"://\S*$")
_NAMED = re.compile(r"`(?:[\w$]+\.)*(?P<name>[\w$]+)(?:\(\))?` (?:\(|at )`?$")


class Citation(Struct, frozen=True, rename="camel"):
    file_path: str
    line_range: tuple[int, int]
    problem: str | None
    """Why it failed, or None if it holds."""


def checked_line(context: Context, line: str) -> tuple[str, list[Citation]]:
    """A line of an answer with a mark after each citation that fails, and all its citations."""
    citations: list[Citation] = []

    def mark(match: re.Match[str]) -> str:
        before = line[max(0, match.start() - _LONGEST_PATH) : match.start()]
        found = list(_citations(context, before, match["spans"]))
        citations.extend(found)
        problems = dict.fromkeys(each.problem for each in found if each.problem)
        return f"{match[0]} [unverified: {'; '.join(problems)}]" if problems else match[0]

    return _LINES.sub(mark, line), citations


def _citations(context: Context, before: str, spans: str) -> Iterator[Citation]:
    written, paths = _path_ending(context, before)
    is_file_like = _FILE_LIKE.fullmatch(written) and not _HOST.fullmatch(written)
    if not paths and (not is_file_like or _URL.search(before)):
        return
    named = _NAMED.search(before.removesuffix(written))
    for span in spans.split(","):
        numbers = [int(digits[:12]) for digits in re.findall(r"\d+", span)]
        first, last = numbers[0], numbers[-1]
        if len(paths) > 1:
            yield Citation(written, (first, last), f"{len(paths)} files have that name")
        else:
            path = paths[0] if paths else _normal(written)
            problem = _problem(context, path, first, last, named["name"] if named else "")
            yield Citation(path, (first, last), problem)


def _path_ending(context: Context, before: str) -> tuple[str, list[str]]:
    """The path that this text ends with, as written, and the project's files that it can mean."""
    files = context.index.purposes
    starts = [at for at in range(len(before)) if not (at and _PATH_CHARACTER.match(before[at - 1]))]
    # A path may hold spaces and brackets, and prose in Chinese or Japanese runs into it.
    starts += [at for at in range(1, len(before)) if before[at - 1] > "\u2e7f" > before[at]]
    for start in sorted(starts):
        if (path := _normal(before[start:])) in files:
            return before[start:], [path]
    written = before[max(starts, default=0) :]
    return written, [path for path in files if written and path.endswith(f"/{_normal(written)}")]


def _normal(written: str) -> str:
    return written.replace("\\", "/").removeprefix("./")


def _problem(context: Context, path: str, first: int, last: int, name: str) -> str | None:
    if is_secret_file(path) or ".git" in path.split("/"):
        return "a file that is never read"
    try:
        lines = decode_text(read_source(context.project.root, path)).removesuffix("\n").split("\n")
    except OSError:
        return "no such file in the project"
    if not 1 <= first <= last:
        return "not a range of lines"
    if last > len(lines):
        return f"the file ends at line {len(lines)}"
    if context.has_changed(path):
        return "the file has changed since the build"
    if not "".join(lines[first - 1 : last]).strip():
        return "nothing is on that line"
    near = lines[max(0, first - 1 - _NAME_SLACK_LINES) : last + _NAME_SLACK_LINES]
    around = [n.qualified for n in context.index.in_files([path]) if n.first <= first <= n.last]
    if name and name not in re.findall(r"[\w$]+", " ".join([path, *near, *around])):
        return f"{name} is not there"
    return None
