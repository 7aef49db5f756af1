"""YAML and JSON as trees that know their lines, and on which a missing key is never an error.

The tree is built from the parser's events, so deep nesting cannot overflow a stack. An alias shares
its anchor's node, and a file whose aliases stand for too much is refused, so any walk is bounded.
"""

import re
from collections.abc import Iterator

import yaml

from .outline import Outline

MAX_DEPTH = 200
MAX_EXPANSION = 20
"""How many times its own size a file may stand for, once past `_FREE_SIZE`."""
_FREE_SIZE = 2_000_000

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# YAML counts these as line ends or refuses them, and JSON may escape half a surrogate pair.
_UNREADABLE = re.compile(r"[\x7f-\x9f\u2028\u2029]|(?<=\\u)[dD](?=[89a-fA-F])")


class Item:
    """A scalar, a sequence or a mapping. A mapping's values start at the line of their key."""

    __slots__ = ("entries", "first", "items", "last", "size", "text")

    def __init__(self, first: int = 1, last: int = 1, text: str = "") -> None:
        self.first, self.last, self.text = first, last, text
        self.size = 1 + len(text)
        self.items: list[Item] = []
        self.entries: dict[str, Item] = {}

    def __getitem__(self, key: str) -> "Item":
        return self.entries.get(key, _MISSING)

    def __bool__(self) -> bool:
        return bool(self.text or self.items or self.entries)

    @property
    def lines(self) -> tuple[int, int]:
        return self.first, max(self.first, self.last)

    def each(self) -> "list[Item]":
        """The items, where a setting takes one thing or a list of them."""
        return self.items or ([self] if self else [])

    def walk(self) -> "Iterator[tuple[str, Item]]":
        """This item and all within it, in order, each with the nearest key above it."""
        pending: list[tuple[str, Item]] = [("", self)]
        while pending:
            key, item = pending.pop()
            yield key, item
            pending += reversed(item.entries.items())
            pending += [(key, each) for each in reversed(item.items)]


_MISSING = Item()


class _TooMuchError(Exception):
    pass


def read_documents(outline: Outline, text: str) -> list[Item]:
    """The documents of a file, up to the first that cannot be read."""
    documents: list[Item] = []
    try:
        for document in _compose(text):
            documents.append(document)
    except _TooMuchError as error:
        outline.problem(f"{error}; not read from there on")
    except yaml.YAMLError as error:
        if "{{" not in text and "{%" not in text:  # A template is not YAML until it is rendered.
            mark = getattr(error, "problem_mark", None)
            where = f" at line {mark.line + 1}" if mark else ""
            outline.problem(f"syntax error{where}; not read from there on")
    return documents


def read_document(outline: Outline, text: str) -> Item:
    """The last document, since a header may come before it."""
    documents = [each for each in read_documents(outline, text) if each]
    return documents[-1] if documents else _MISSING


def _compose(text: str) -> Iterator[Item]:
    budget = max(_FREE_SIZE, MAX_EXPANSION * len(text))
    anchors: dict[str | None, Item] = {}
    unfinished: list[tuple[yaml.CollectionStartEvent, list[Item]]] = []
    readable = _UNREADABLE.sub(lambda found: "e" if found[0] in "dD" else " ", text)
    for event in yaml.parse(readable, Loader=_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event, []))
            if len(unfinished) > MAX_DEPTH:
                raise _TooMuchError(f"nested over {MAX_DEPTH} levels deep")
            continue
        if isinstance(event, yaml.ScalarEvent):
            item = anchors[event.anchor] = Item(*_lines(event), event.value)
        elif isinstance(event, yaml.AliasEvent):
            target = anchors.get(event.anchor, _MISSING)
            item = Item(*_lines(event), target.text)
            item.items, item.entries, item.size = target.items, target.entries, target.size
            if (budget := budget - item.size) < 0:
                raise _TooMuchError(f"aliases stand for over {MAX_EXPANSION} times the file's size")
        elif isinstance(event, yaml.CollectionEndEvent):
            start, children = unfinished.pop()
            item = anchors[start.anchor] = _collection(start, children)
        else:
            continue
        if unfinished:
            unfinished[-1][1].append(item)
        else:
            yield item


def _lines(event: yaml.Event) -> tuple[int, int]:
    start, end = event.start_mark, event.end_mark
    assert start is not None and end is not None
    return start.line + 1, end.line + 1 if end.column else end.line


def _collection(start: yaml.CollectionStartEvent, children: list[Item]) -> Item:
    first = _lines(start)[0]
    item = Item(first, children[-1].last if children else first)
    item.size += sum(child.size for child in children)
    if isinstance(start, yaml.SequenceStartEvent):
        item.items = children
        return item
    merged: list[Item] = []
    for key, value in zip(children[::2], children[1::2], strict=True):
        value.first = key.first
        if key.text == "<<":
            merged += value.each()
        else:
            item.entries[key.text] = value
    for other in merged:
        for name, value in other.entries.items():
            item.entries.setdefault(name, value)
    return item
