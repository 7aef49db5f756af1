"""What a report names outright: files, the frames of a stack trace, and symbols."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile

from .._index.rows import Node
from .context import Context

_TITLE_CHARACTERS = 200
_MAX_NAMES = 300
_MAX_PLACES = 400
_PLACE = re.compile(
    r"(?<![\w./\\@$+~-])(?P<path>[\w./\\@$+~-]{1,300}\.[A-Za-z]\w{0,9})\b"
    r"(?:(?:\"?,? (?:on )?line |:line |#L|[:(])(?P<line>\d{1,9}))?"
)
_INNERMOST_LAST = re.compile(r"most recent call last|File \"[^\"\n]*\", line \d")
_INSTALLED = frozenset({"dist-packages", "gems", "node_modules", "site-packages", "vendor"})
_NAME = re.compile(r"(?<![\w/\\])[^\W\d]\w*+(?:(?:\.|::|->|#|\\)[^\W\d]\w*+)*+")
_WORD = re.compile(r"\w+")
_LOOKS_LIKE_CODE = re.compile(r".*(?:[\W_]|.[A-Z])")


@dataclass(frozen=True)
class Place:
    """A file that the text names. In a frame, `node` is the function that was running."""

    node: Node
    is_frame: bool
    share: float
    """Less than 1 if several files fit."""


@dataclass(frozen=True)
class Name:
    """A name in the text, and all that it may stand for."""

    text: str
    nodes: list[Node]
    is_code: bool
    """Whether it is written as code, and not as a word that happens to be a name too."""


def title_of(report: str) -> str:
    """Its first line that is no part of a trace. In Python's, that is the exception."""
    lines = (line for line in report.split("\n") if line[:1].strip())
    prose = (line for line in lines if not (_INNERMOST_LAST.search(line) or _has_position(line)))
    return next(prose, "")[:_TITLE_CHARACTERS]


def places_in(context: Context, text: str) -> list[Place]:
    """The files and frames, with the innermost frame first."""
    lines, members = text.split("\n"), cache(lambda path: context.index.in_files([path]))
    written = [(at, each) for at, line in enumerate(lines) for each in _PLACE.finditer(line)]
    by_name: dict[str, list[str]] = defaultdict(list)
    for path in context.index.purposes if written else ():
        by_name[path.rpartition("/")[2]].append(path)
    if _INNERMOST_LAST.search(text):
        written.reverse()
    places: list[Place] = []
    for at, each in written:
        parts = [part for part in re.split(r"[/\\]", each["path"]) if part.strip(".")]
        if parts[-1] not in by_name or len(places) >= _MAX_PLACES:
            continue
        around = lines[at][max(0, each.start() - 300) : each.end() + 300].replace(each[0], " ")
        if parts[-1].endswith((".go", ".rs")):
            around = lines[at - 1] if at else ""  # These print a frame's function above its file.
        words = set(_WORD.findall(around))
        line, namesakes = int(each["line"] or 0), by_name[parts[-1]]
        is_frame = bool(line) or around.lstrip().startswith("in ")
        paths = _fitting(parts, namesakes, words)
        if not paths and line and _INSTALLED.isdisjoint(parts):
            # A container keeps a service in a folder of its own, so only the function can tell.
            paths = [
                path
                for path in namesakes
                if any(n.name in words and n.first <= line <= n.last for n in members(path))
            ]
        for path in paths:
            node = _running(members(path), words if is_frame else set(), line)
            places += [Place(node, is_frame, 1 / len(paths))] if node else []
    return places


def _fitting(written: list[str], paths: list[str], words: set[str]) -> list[str]:
    """The paths that end most like one from another machine. A package's words settle a tie."""
    fits: dict[str, tuple[int, int]] = {}
    for path in paths:
        parts = path.split("/")
        pairs = zip(reversed(written), reversed(parts), strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        is_whole = shared == len(parts) and _INSTALLED.isdisjoint(written)
        if shared > 1 or shared == len(written) or is_whole:
            fits[path] = shared, len(words.intersection(parts))
    best = max(fits.values(), default=None)
    return [path for path, fit in fits.items() if fit == best]


def _running(members: list[Node], words: set[str], line: int) -> Node | None:
    """Trust a frame's function over its line, since the trace may be of another version."""

    def distance(node: Node) -> tuple[int, int, str]:
        return max(node.first - line, line - node.last, 0), node.last - node.first, node.id

    named = [each for each in members if each.type == "function" and each.name in words]
    around = [each for each in members if line and each.first <= line <= each.last]
    return min(named or around or [e for e in members if e.is_file], key=distance, default=None)


def names_in(context: Context, text: str) -> list[Name]:
    """The project's names in the text, apart from those in frames."""
    text = "\n".join(line for line in text.split("\n") if not _has_position(line))
    is_code: dict[str, bool] = {}
    for each in _NAME.finditer(text):
        name = ".".join(_WORD.findall(each[0]))
        is_marked = text[each.end() : each.end() + 1] in ("(", "`")
        is_code[name] = is_code.get(name) or is_marked or bool(_LOOKS_LIKE_CODE.match(name))
    look_up = _LookUp(context)
    likeliest = sorted(is_code, key=lambda name: not is_code[name])[:_MAX_NAMES]
    found = {
        written: Name(written, nodes, is_code[name])
        for name in reversed(likeliest)
        for written, nodes in look_up.readings(name.split("."))
    }
    return list(found.values())


def _has_position(line: str) -> bool:
    return any(each["line"] for each in _PLACE.finditer(line))


class _LookUp:
    def __init__(self, context: Context) -> None:
        self._index = context.index
        self._named: dict[str, list[Node]] = {}

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The source files, by the last part of their modules' names."""
        found: dict[str, list[str]] = defaultdict(list)
        for path, purpose in self._index.purposes.items():
            if purpose == "source":
                found[_module_of(path).rpartition("/")[2]].append(path)
        return found

    def readings(self, parts: list[str]) -> Iterator[tuple[str, list[Node]]]:
        """What each part of a dotted name stands for, given the part before it."""
        for at, part in enumerate(parts):
            nodes, before = self._nodes(part), parts[at - 1] if at else ""
            inside = [n for n in nodes if before and before in _WORD.findall(f"{n.id} ")[1:-1]]
            if before and not inside and at == len(parts) - 1:
                inside = self._files(f"{before}/{part}", part)
            if inside:
                yield f"{before}.{part}", inside
            elif nodes:
                yield part, nodes

    def _files(self, ending: str, stem: str) -> list[Node]:
        paths = [p for p in self._modules[stem] if f"/{_module_of(p)}".endswith(f"/{ending}")]
        return [node for node in self._index.in_files(paths) if node.is_file] if paths else []

    def _nodes(self, name: str) -> list[Node]:
        if name not in self._named:
            found = self._index.named(name) or self._index.declared_named(name)
            found = [node for node in found if node.name == name and not node.is_file]
            own = [node for node in found if node.purpose != "test" and node.is_own]
            self._named[name] = own or found
        return self._named[name]


def _module_of(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/__init__")
