"""From what someone typed to the node they mean."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ...schemas._errors import InsightError
from .._answers.parts import Symbol
from .._index.rows import Node
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol, writable

CANDIDATES_SHOWN = 15
SUGGESTIONS_SHOWN = 5
_NEAR_ENOUGH = 0.7
_PATH_AND_LINE = re.compile(r"(.+):([0-9]{1,9})")


class UnknownNodeError(InsightError):
    """A name that fits no node or several. `candidates` are those, or else near ones."""

    def __init__(self, message: str, candidates: list[Symbol]) -> None:
        super().__init__("\n  ".join([message, *(each.id for each in candidates)]))
        self.candidates = candidates


def resolve(context: Context, text: str) -> Node:
    """Find the node for an id, a path, `path:name`, `path:line`, `Class.method` or a name."""
    text = writable(text)
    found = next(filter(None, _readings(context, text)), [])
    shown = clipped(text, MAX_NAME_CHARACTERS)
    if not found:
        near = [symbol(node) for node in _near(context, shown)]
        advice = (
            "Did you mean:" if near else "Try `insight search`, or `insight build` if it is new."
        )
        raise UnknownNodeError(f'Nothing in the graph is called "{shown}". {advice}', near)
    uses = context.index.use_counts(node.key for node in found) if len(found) > 1 else {}
    found.sort(key=lambda node: (node.purpose == "test", -uses.get(node.key, 0), node.place))
    outside_tests = [node for node in found if node.purpose != "test"]
    if len(found) > 1 and len(outside_tests) != 1:
        cut = f" The {CANDIDATES_SHOWN} most used follow." if len(found) > CANDIDATES_SHOWN else ""
        raise UnknownNodeError(
            f'"{shown}" is ambiguous: it fits {len(found):,} nodes.{cut} '
            "Give an id, `Class.method` or `path:name`:",
            [symbol(node) for node in found[:CANDIDATES_SHOWN]],
        )
    if len(found) > 1:
        context.notices.append(
            f'"{shown}" also fits {len(found) - 1:,} in tests; give an id for one.'
        )
    return (outside_tests or found)[0]


def _readings(context: Context, text: str) -> Iterator[list[Node]]:
    index = context.index
    yield index.with_ids([text])
    text = text.strip().removesuffix("()")
    yield _by_name(context, text, str)
    yield _files(context, text)
    if located := _PATH_AND_LINE.fullmatch(text):
        yield [_at_line(context, file, int(located[2])) for file in _files(context, located[1])]
    path, _, name = text.partition(":")
    if name := name.lstrip(":").replace("::", "."):
        members = index.in_files(file.path for file in _files(context, path))
        yield [node for node in members if node.qualified == name]
        yield [node for node in members if f".{node.qualified}".endswith(f".{name}")]
    dotted = text.replace("::", ".").replace("#", ".")
    yield _by_name(context, dotted, str)
    yield _by_module(context, dotted)
    yield _by_name(context, dotted, str.lower)


def _by_name(context: Context, text: str, fold: Callable[[str], str]) -> list[Node]:
    named = context.index.named(text) + context.index.named(text.rpartition(".")[2])
    fitting = {
        node.key: node
        for node in named
        if not node.is_file
        and (fold(node.name) == fold(text) or f".{fold(node.qualified)}".endswith(f".{fold(text)}"))
    }
    return list(fitting.values())


def _by_module(context: Context, text: str) -> list[Node]:
    """Match a dotted path: `flask.app.Flask`, or `flask.Flask` if the package exports it."""
    *_, name = parts = text.split(".")
    modules = [
        node
        for path, node in context.index.file_nodes.items()
        if node.type == "file" and _module_parts(path)[-len(parts) :] == parts
    ]
    if modules or len(parts) == 1:
        return modules
    found = []
    for node in context.index.named(name):
        own = node.qualified.split(".")
        remaining = iter(_module_parts(node.path))
        if parts[-len(own) :] == own and all(part in remaining for part in parts[: -len(own)]):
            found.append(node)
    return found


def _module_parts(path: str) -> list[str]:
    return posixpath.splitext(path)[0].removesuffix("/__init__").split("/")


def _files(context: Context, text: str) -> list[Node]:
    """The file at this path from the root or from here, or else those whose path ends so."""
    path = posixpath.normpath(text.replace("\\", "/"))
    named = [node for node in context.index.named(posixpath.basename(path)) if node.is_file]
    if not named:
        return [node for node in context.index.in_files([path]) if node.is_file]
    from_here = os.path.relpath(Path(path).parent.resolve(), context.project.root)
    for whole in (path, posixpath.normpath(f"{from_here}/{posixpath.basename(path)}")):
        if exact := [node for node in named if node.path == whole]:
            return exact
    return [node for node in named if f"/{node.path.lower()}".endswith(f"/{path.lower()}")]


def _at_line(context: Context, file: Node, line: int) -> Node:
    around = [n for n in context.index.in_files([file.path]) if n.first <= line <= n.last]
    return min(around, key=lambda n: (n.type == "endpoint", n.last - n.first, n.id), default=file)


def _near(context: Context, text: str) -> list[Node]:
    from difflib import get_close_matches

    from .search import ranked

    folder = f"{posixpath.normpath(text)}/"
    if inside := [n for path, n in context.index.file_nodes.items() if path.startswith(folder)]:
        return sorted(inside, key=lambda n: (n.path.count("/"), n.place))[:SUGGESTIONS_SHOWN]
    last = re.split(r"[/:]" if "/" in text else r"[.:]", text)[-1]
    names = [name for name in context.index.names if abs(len(name) - len(last)) <= len(last) // 3]
    near = [
        node
        for name in get_close_matches(last, names, SUGGESTIONS_SHOWN, _NEAR_ENOUGH)
        for node in sorted(context.index.named(name), key=lambda node: node.place)[:2]
    ]
    near.sort(key=lambda node: node.purpose == "test")
    near = near or [node for node, _ in ranked(context, text, SUGGESTIONS_SHOWN)[0]]
    return list({node.key: node for node in near}.values())[:SUGGESTIONS_SHOWN]
