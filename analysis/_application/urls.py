"""Finds the routes that a URL may be a request for, whichever framework wrote their paths."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, TypeVar

from .findings import ANY_METHOD, HOLE

T = TypeVar("T")

TEXTS_KEPT = 8192
"""How many readings of texts are remembered. Most edits repeat the join, with the same texts."""

_MAX_SEGMENTS = 40
_MAX_OPTIONAL = 4
_ADDRESS = re.compile(r"(?:(?:https?|wss?|\0):)?//(?P<host>[^/]*)(?P<path>.*)", re.DOTALL)
_OWN_HOST = re.compile(
    r"[^.]*|(?:0|10|127|192\.168)\.[\d.\0]*|.*\.(?:local|localhost|internal|svc|test|)"
)
_NOT_SENT = ("about:", "blob:", "data:", "file:", "javascript:", "mailto:", "tel:")
_SEGMENT = re.compile(r"(?:\([^()]*\)|\{[^{}]*\}|<[^<>]*>|\[[^][]*\]|[^/])+")
_PARAMETER = re.compile(
    r"\((?:[^()]|\([^()]*\))*\)[?+*]?|\{(?:[^{}]|\{[^{}]*\})*\}|<[^<>]*>|\[+[^][]*\]+[+*]?"
    r"|:[A-Za-z_]\w*(?:\([^()]*\)|\{[^{}]*\})?[?+*]?|\*+\w*|\\[dw][+*]|\.[*+]"
)
_REST = re.compile(r"\*+\w*|\{\*.*|.*\.\.\..*|<path:.*|.*:path\}|:\w+[*+]|.*\.[*+][)}]")
_NUMBER = re.compile(r"<int:\w+>|\{\w+:(?:int|long)\}")
_OPTIONAL = re.compile(r":\w+\?|\{[^{}]*\?\}|\{\w+=[^{}]*\}|\[\[.*\]\]")
_FORMAT = re.compile(r"\.(?:atom|csv|html|json|rss|turbo_stream|xml)$")
_OPTIONAL_GROUP = re.compile(r"\(([/.][^()]*)\)")


@dataclass(frozen=True)
class Url:
    """A URL's segments. If it `is_partial`, some unknown part of the path goes before them.

    One that `goes_on` ends in an unknown text, which is a query unless a wrapper adds a path there.
    """

    host: str
    segments: tuple[str, ...]
    is_partial: bool
    has_slash: bool
    goes_on: bool

    @property
    def is_foreign(self) -> bool:
        """Whether it names a host on the internet."""
        return _OWN_HOST.fullmatch(self.host.rstrip(HOLE)) is None

    @property
    def says_nothing(self) -> bool:
        """Whether it is all holes, as in the function that sends every request of a client."""
        is_blank = all(each.strip(HOLE) == "" for each in self.segments)
        return is_blank and (self.is_partial or bool(self.segments))


@lru_cache(TEXTS_KEPT)
def parse_url(text: str) -> Url:
    path, host = re.split(r"[?#]", text, maxsplit=1)[0], ""
    if path.startswith(_NOT_SENT):
        path = ""
    elif address := _ADDRESS.fullmatch(path):
        host = address["host"].rpartition("@")[2].partition(":")[0].lower()
        path = address["path"] or "/"
    is_partial = not path.startswith("/") or HOLE in host
    segments = [
        each for each in re.sub("\0+", HOLE, path).lstrip(HOLE).split("/") if each.strip(".")
    ]
    if goes_on := bool(segments) and re.search(r"\w\0$", segments[-1]) is not None:
        segments[-1] = segments[-1][:-1]
    return Url(host, tuple(segments[:_MAX_SEGMENTS]), is_partial, path.endswith("/"), goes_on)


@dataclass
class _Entry(Generic[T]):
    method: str
    has_slash: bool
    route: T
    numbers: tuple[int, ...]
    """The segments, counted from the end, that take only digits."""

    def takes(self, url: Url) -> bool:
        if not self.numbers:
            return True
        given = (url.segments[each] for each in self.numbers if -each <= len(url.segments))
        return all(HOLE in each or each.removesuffix(".json").isdigit() for each in given)


@dataclass
class _Node(Generic[T]):
    """The paths that end alike. They are kept from the end, since a URL's start may be unknown."""

    literal: dict[str, "_Node[T]"] = field(default_factory=dict)
    patterned: dict[str, "_Node[T]"] = field(default_factory=dict)
    entries: list[_Entry[T]] = field(default_factory=list)

    def below(self) -> Iterator[_Entry[T]]:
        for child in (*self.literal.values(), *self.patterned.values()):
            yield from child.entries
            yield from child.below()


class RouteIndex(Generic[T]):
    def __init__(self) -> None:
        self._root: _Node[T] = _Node()
        self._catch_alls: dict[tuple[str, ...], list[_Entry[T]]] = defaultdict(list)

    def add(self, method: str, path: str, route: T) -> None:
        for segments in _variants(path):
            is_open = bool(segments) and _REST.fullmatch(segments[-1])
            counted = enumerate(() if is_open else segments, -len(segments))
            numbers = tuple(position for position, each in counted if _NUMBER.fullmatch(each))
            entry = _Entry(method, path.endswith("/"), route, numbers)
            if is_open:
                self._catch_alls[tuple(map(_shape, segments[:-1]))].append(entry)
                continue
            node = self._root
            for shape in map(_shape, reversed(segments)):
                children = node.patterned if HOLE in shape else node.literal
                node = children.get(shape) or children.setdefault(shape, _Node())
            node.entries.append(entry)

    def find(self, method: str, url: Url) -> list[list[T]]:
        """The routes that fit, in groups from the best fit to the worst."""
        groups: dict[tuple[object, ...], list[T]] = defaultdict(list)
        for rank, entry in self._fitting(url):
            if entry.takes(url) and (
                not method
                or entry.method in (method, ANY_METHOD)
                or (method, entry.method) == ("HEAD", "GET")
            ):
                fit = (*rank, entry.has_slash == url.has_slash, entry.method == method)
                groups[fit].append(entry.route)
        return [list(dict.fromkeys(groups[each])) for each in sorted(groups, reverse=True)]

    def _fitting(self, url: Url) -> Iterator[tuple[tuple[object, ...], _Entry[T]]]:
        reached: list[tuple[tuple[int, ...], _Node[T]]] = [((), self._root)]
        segments = [each.lower() for each in url.segments]
        for segment in reversed(segments):
            reached = [
                ((fit, *fits), child)
                for fits, node in reached
                for fit, child in _steps(node, segment)
            ]
        for fits, node in reached:
            if url.is_partial and not any(fits):
                continue
            yield from (((1, sum(map(bool, fits)), True, fits), each) for each in node.entries)
            if url.is_partial:
                yield from (((1, sum(map(bool, fits)), False, fits), each) for each in node.below())
        for shapes, entries in self._catch_alls.items():
            is_spelt = bool(shapes) and shapes[0] != HOLE  # Or it would take every request.
            if is_spelt and len(segments) >= len(shapes) and all(map(_fits, shapes, segments)):
                yield from (((0, len(shapes), True, ()), each) for each in entries)


def _steps(node: _Node[T], segment: str) -> Iterator[tuple[int, _Node[T]]]:
    """The nodes that a segment leads to, each with how much of the segment it spells out."""
    # Many frameworks take `/notes.json` for `/notes`.
    if child := node.literal.get(segment) or node.literal.get(_FORMAT.sub("", segment)):
        yield len(segment) + 1, child
    for shape, child in node.patterned.items():
        if _fits(shape, segment):
            yield len(shape.replace(HOLE, "")), child


def _fits(shape: str, segment: str) -> bool:
    first, _, rest = shape.partition(HOLE)
    if not _:
        return shape == segment
    return segment.startswith(first) and segment[len(first) :].endswith(rest.rpartition(HOLE)[2])


@lru_cache(TEXTS_KEPT)
def _shape(segment: str) -> str:
    """A segment with a hole for each parameter."""
    return re.sub("\0+", HOLE, _PARAMETER.sub(HOLE, segment)).replace("\\", "").lower()


def _variants(path: str) -> Iterator[list[str]]:
    """A path's segments, with and without its optional parts."""
    spellings = [path]
    # Groups may nest, and each may be left out by itself.
    for _ in range(min(path.count("("), _MAX_OPTIONAL)):
        ways = (_OPTIONAL_GROUP.sub(way, each, 1) for each in spellings for way in (r"\1", ""))
        spellings = list(dict.fromkeys(ways))
    for spelt in spellings:
        segments = _SEGMENT.findall(spelt.removesuffix("/?"))[:_MAX_SEGMENTS]
        yield segments
        for _ in range(_MAX_OPTIONAL):
            if not (segments and _OPTIONAL.fullmatch(segments[-1])):
                break
            yield (segments := segments[:-1])
