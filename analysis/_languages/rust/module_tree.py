"""Where each file sits in a crate, found by following `mod` declarations down from the roots.

A file cannot say what its own `super` is, and import rules see only text. So the few files that
declare modules are scanned here, which also finds the declarations inside `cfg_if!` and the like.
"""

import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from ..._lowering.visitor import MAX_NESTING
from ..._paths import join
from ..language import ProjectView
from .cargo import Cargo

_DECLARATION = re.compile(r"\bmod\s++(?:r#)?\w++\s*+;")
_TOKEN = re.compile(
    r"""//[^\n]*+ | /\*(?:.*?\*/|.*+)
    | \bpath\s*+=\s*+r?"(?P<path>[^"\n]*+)"(?=\s*+(?:(?P<conditional>\))|\]))
    | \b[bc]?r(?P<fence>\#*+)"(?:.*?"(?P=fence)|.*+) | "(?:[^"\\]++|\\.)*+"? | '(?:\\.|[^'\\])'
    | \bmod\s++(?:r\#)?(?P<name>\w++)\s*+(?P<end>[;{]) | [{};]""",
    re.VERBOSE | re.DOTALL,
)


class Place(NamedTuple):
    """A file's crate root, the file that declares it, and the inline modules around that."""

    root: str
    parent: str = ""
    inline: tuple[str, ...] = ()


class _Inline(NamedTuple):
    depth: int
    names: tuple[str, ...]
    folder: str


class ModuleTree:
    def __init__(self, project: ProjectView, cargo: Cargo) -> None:
        self._project = project
        self.places: dict[str, Place] = {}
        self.children: dict[tuple[str, str], list[str]] = defaultdict(list)
        """The files behind a declaration `a::b` in a file: several if `cfg` chooses among them."""
        self.crate_files: dict[str, list[str]] = defaultdict(list)
        sources = [path for path in project.paths if path.endswith(".rs")]
        # `tests/util.rs` is a crate, but also the module of any neighbour that declares it.
        found = sorted(
            filter(cargo.is_discovered_root, sources),
            key=lambda path: not _DECLARATION.search(project.read(path) or ""),
        )
        for path in (*cargo.declared_roots(), *found):
            self._follow(path, path, owns_folder=True)
        for path in sorted(sources, key=lambda each: (each.count("/"), not _is_entry(each))):
            package = cargo.package_of(path)
            library = path if package is None or _is_entry(path) else cargo.library(package)
            inside = library in self.places and path.startswith(posixpath.dirname(library))
            self._follow(path, library if inside else path, _is_entry(path) or _is_mod_rs(path))

    def _follow(self, start: str, root: str, owns_folder: bool) -> None:
        waiting = deque([(start, Place(root), owns_folder)])
        while waiting:
            path, place, owns_folder = waiting.popleft()
            if path in self.places or path not in self._project.paths:
                continue
            self.places[path] = place
            self.crate_files[root].append(path)
            for names, child, by_attribute in self._declared(path, owns_folder):
                if child in self._project.paths and child != path:
                    self.children[path, "::".join(names)].append(child)
                    owns = by_attribute or _is_mod_rs(child)
                    waiting.append((child, Place(root, path, names[:-1]), owns))

    def _declared(self, path: str, owns: bool) -> Iterator[tuple[tuple[str, ...], str, bool]]:
        """Each file that a declaration may mean, and whether `#[path]` named it."""
        text = self._project.read(path) or ""
        end = max((each.end() for each in _DECLARATION.finditer(text)), default=0)
        beside = posixpath.dirname(path)
        around = [_Inline(-1, (), beside if owns else path.removesuffix(".rs"))]
        depth, given, certain = 0, [], False
        for token in _TOKEN.finditer(text, 0, end):
            if token["path"] is not None:
                given.append(token["path"].replace("\\\\", "/"))
                certain = certain or not token["conditional"]
                continue
            if name := token["name"]:
                _, names, folder = around[-1]
                named = [join(folder if names else beside, each) for each in given]
                usual, names = join(folder, name), (*names, name)
                if token["end"] == ";":
                    yield from ((names, each, True) for each in named)
                    if not certain:
                        yield from ((names, usual + tail, False) for tail in (".rs", "/mod.rs"))
                elif len(around) < MAX_NESTING:
                    around.append(_Inline(depth, names, named[0] if named else usual))
            mark = token["end"] or token[0]
            if mark in ("{", "}", ";"):
                depth = max(0, depth + (mark == "{") - (mark == "}"))
                given, certain = [], False
                if depth == around[-1].depth:
                    around.pop()


def _is_entry(path: str) -> bool:
    return posixpath.basename(path) in ("lib.rs", "main.rs")


def _is_mod_rs(path: str) -> bool:
    return posixpath.basename(path) == "mod.rs"
