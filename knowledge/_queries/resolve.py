"""From what someone typed to the node they mean."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ...schemas._errors import InsightError
from .._answers.parts import Symbol
from .._index.rows import Node
from .context import MAX_NAME_CHARACTERS, Context, clipped, symbol, writable
from .positions import named_at, why_nothing_is_at
from .routes import is_route, routes_meant

CANDIDATES_SHOWN = 15
SUGGESTIONS_SHOWN = 5
_NEAR_ENOUGH = 0.7
_LONGEST_ID = 2000
_PATH_AND_LINE = re.compile(r"(.+):([0-9]{1,9})")
_POSITION = re.compile(r"(.+):([0-9]{1,9}):([0-9]{1,9})")
_TYPES_BY_PREFIX = {"table": "table", "env": "config"}

_LookUp = Callable[[str], list[Node]]


class UnknownNodeError(InsightError):
    """A name that fits no node or several. `candidates` are those, or else near ones."""

    def __init__(self, message: str, candidates: list[Symbol]) -> None:
        super().__init__("\n  ".join([message, *(each.id for each in candidates)]))
        self.candidates = candidates


def resolve(context: Context, text: str) -> Node:
    """Find what an id, a path, `path:name`, `path:line[:column]`, a dotted name or a route means.

    What is in the graph comes before a field, a constant or the like that fits equally.
    """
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
    found = _without_doubles(context, found)
    outside_tests = [node for node in found if node.purpose != "test"]
    if len(found) > 1 and len(outside_tests) != 1:
        cut = f" The {CANDIDATES_SHOWN} most used follow." if len(found) > CANDIDATES_SHOWN else ""
        table = ", `table:name`" * any(node.type == "table" for node in found)
        raise UnknownNodeError(
            f'"{shown}" is ambiguous: it fits {len(found):,} nodes.{cut} '
            f"Give an id{table}, `Class.method` or `path:name`:",
            [symbol(node) for node in found[:CANDIDATES_SHOWN]],
        )
    if len(found) > 1:
        context.notices.append(
            f'"{shown}" also fits {len(found) - 1:,} in tests; give an id for one.'
        )
    node = (outside_tests or found)[0]
    if node.is_in_graph and (others := _by_name(context.index.declared_named, text, str)):
        first = min(others, key=lambda each: each.place)
        context.notices.append(
            f'"{shown}" also fits {len(others):,} fields or the like, such as {first.id}.'
        )
    return node


def readings_of(context: Context, text: str) -> list[Node]:
    """All that `resolve` would choose among, which may be nothing."""
    try:
        return next(filter(None, _readings(context, text)), [])
    except UnknownNodeError:
        return []


def _without_doubles(context: Context, found: list[Node]) -> list[Node]:
    """Leave out what only describes the same thing again.

    That is a specification's operation beside its route, and a table in each database's schema.
    """
    types = {node.type for node in found} if len(found) > 1 else set()
    if types == {"endpoint"}:
        return [node for node in found if is_route(context, node)] or found
    if types == {"table"}:
        kinds = ("reads_from", "writes_to", "defines_schema")
        links = context.index.links_to((node.key for node in found), *kinds)
        types_of = {key: n.type for key, n in context.index.nodes(e.source for e in links).items()}
        code = [each for each in links if types_of[each.source] in ("function", "class")]
        users = [{each.source for each in code if each.target == node.key} for node in found]
        most = max(users, key=len)
        if most and all(each <= most for each in users):
            context.notices.append(f"{len(found):,} files declare this table; give an id for one.")
            return [found[users.index(most)]]
    return found


def position_in(context: Context, text: str) -> tuple[str, int, int] | None:
    """The file, line and column, if the text has the form `path:line:column`."""
    if not (position := _POSITION.fullmatch(writable(text).strip())):
        return None
    files = sorted(_files(context, position[1]), key=lambda each: each.place)
    if len(files) != 1:
        shown = clipped(position[1], MAX_NAME_CHARACTERS)
        problem = "fits several files:" if files else "is not a file in the graph."
        raise UnknownNodeError(f'"{shown}" {problem}', [*map(symbol, files[:CANDIDATES_SHOWN])])
    return files[0].path, int(position[2]), int(position[3])


def _at_position(context: Context, path: str, line: int, column: int) -> list[Node]:
    name, declared, used = named_at(context, path, line, column)
    moved = f"{path} has changed since the build, and positions are those that it had then."
    if not (declared or used):
        why = why_nothing_is_at(context, f"{path}:{line}:{column}", name)
        raise UnknownNodeError(f"{why} {moved}" if context.has_changed(path) else why, [])
    if context.has_changed(path):
        context.notices.append(moved)
    return declared[:1] or used


def _readings(context: Context, text: str) -> Iterator[list[Node]]:
    index = context.index
    yield list(index.find([text]).values()) if len(text) <= _LONGEST_ID else index.with_ids([text])
    text = text.strip().removesuffix("()")
    yield _by_name(index.named, text, str)
    yield _files(context, text)
    if position := position_in(context, text):
        yield _at_position(context, *position)
    if located := _PATH_AND_LINE.fullmatch(text):
        yield [_at_line(context, file, int(located[2])) for file in _files(context, located[1])]
    path, _, name = text.partition(":")
    if type := _TYPES_BY_PREFIX.get(path):
        yield [node for node in _by_name(index.named, name, str.lower) if node.type == type]
    if name := name.lstrip(":").replace("::", "."):
        paths = [file.path for file in _files(context, path)]
        for members in (index.in_files(paths), index.declared_in(paths)):
            yield [node for node in members if node.qualified == name]
            yield [node for node in members if f".{node.qualified}".endswith(f".{name}")]
    yield routes_meant(context, text)
    dotted = text.replace("::", ".").replace("#", ".")
    yield _by_name(index.named, dotted, str)
    yield _by_module(context, dotted)
    yield _by_name(index.declared_named, text, str) or _by_name(index.declared_named, dotted, str)
    yield _in_module(index.declared_named, dotted)
    yield _by_name(index.named, dotted, str.lower)
    yield _by_name(index.declared_named, dotted, str.lower)


def _by_name(look_up: _LookUp, text: str, fold: Callable[[str], str]) -> list[Node]:
    named = look_up(text) + look_up(text.rpartition(".")[2])
    fitting = {
        node.key: node
        for node in named
        if not node.is_file
        and (fold(node.name) == fold(text) or f".{fold(node.qualified)}".endswith(f".{fold(text)}"))
    }
    return list(fitting.values())


def _by_module(context: Context, text: str) -> list[Node]:
    """Match a dotted path: `flask.app.Flask`, or `flask.Flask` if the package exports it."""
    parts = text.split(".")
    modules = [
        node
        for path, node in context.index.file_nodes.items()
        if node.type == "file" and _module_parts(path)[-len(parts) :] == parts
    ]
    return modules or _in_module(context.index.named, text)


def _in_module(look_up: _LookUp, text: str) -> list[Node]:
    *modules, name = parts = text.split(".")
    found = []
    for node in look_up(name) if modules else ():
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
    from_here, root = Path(path).parent.resolve() / posixpath.basename(path), context.project.root
    inside = [from_here.relative_to(root).as_posix()] if from_here.is_relative_to(root) else []
    for whole in (path, *inside):
        if exact := [node for node in named if node.path == whole]:
            return exact
    return [node for node in named if f"/{node.path.lower()}".endswith(f"/{path.lower()}")]


def _at_line(context: Context, file: Node, line: int) -> Node:
    around = [n for n in context.index.in_files([file.path]) if n.first <= line <= n.last]
    if declared := [n for n in context.index.declared_in([file.path]) if n.first == line]:
        position = "{}:{}:{}".format(file.path, *context.index.details(declared[0]).names_at[0])
        context.notices.append(
            f"For {declared[0].qualified}, which that line declares, give {position}."
        )
    return min(around, key=lambda n: (n.type == "endpoint", n.last - n.first, n.id), default=file)


def _near(context: Context, text: str) -> list[Node]:
    from difflib import get_close_matches

    from .names import by_names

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
    near = near or [node for node, _ in by_names(context, text, SUGGESTIONS_SHOWN)[0]]
    return list({node.key: node for node in near}.values())[:SUGGESTIONS_SHOWN]
