"""Which files make up each Swift module: a package's target, a pod, or an Xcode project."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..._lowering.syntax import parse
from ..._paths import folders_above, join
from ..language import ImportRules, Module, ProjectView
from ..namesakes import Namesakes

TOP_LEVEL = "top-level"
"""The namespace of what files declare. A module is this namespace, narrowed to its own files."""
OWN_MODULE = ""

_SOURCE_FOLDERS = ("Sources", "Source", "src", "srcs")
_TARGET_FOLDERS = {
    "target": _SOURCE_FOLDERS,
    "executableTarget": _SOURCE_FOLDERS,
    "macro": _SOURCE_FOLDERS,
    "testTarget": ("Tests", *_SOURCE_FOLDERS),
    "plugin": ("Plugins",),
}
_MANIFEST = re.compile(r"Package(?:@swift-[\d.]+)?\.swift")


class _Home(NamedTuple):
    """A module: the folder of what declares it, and its name if it can be imported."""

    folder: str
    name: str = ""

    @property
    def part(self) -> str:
        return f"{self.name} {self.folder}"

    @property
    def module(self) -> Module:
        return Module(self.name, None, TOP_LEVEL, self.part)


class SwiftImports(ImportRules):
    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._claims: dict[str, _Home | None] = {}
        """Files and folders that a target includes, or with None, excludes."""
        self._projects: dict[str, _Home] = {}
        self._named: dict[str, list[_Home]] = defaultdict(list)
        self._subfolders: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(filter(None, project.folders)):
            self._subfolders[posixpath.dirname(folder)].append(folder)
        for path in project.paths:
            self._note(path)
        sources = (path for path in project.paths if path.endswith(".swift"))
        self._homes = {path: self._home(path) for path in sources}
        self._files: dict[str, dict[str, None]] = defaultdict(dict)
        for path, home in self._homes.items():
            self._files[home.part][path] = None

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier == OWN_MODULE:
            return self._homes[importer].module if importer in self._homes else None
        homes = [each for each in self._named.get(specifier, ()) if each.part in self._files]
        if not homes:
            return None
        folders = Namesakes(each.folder for each in homes)
        return homes[folders.index(self.prefer(importer, folders)[0])].module

    def files_in(self, part: str) -> Collection[str]:
        return self._files.get(part, ())

    def _home(self, path: str) -> _Home:
        if _MANIFEST.fullmatch(posixpath.basename(path)):
            return _Home(path)
        places = (path, *folders_above(path))
        claimed = next((self._claims[each] for each in places if each in self._claims), None)
        return claimed or next(
            (self._projects[p] for p in places if p in self._projects), _Home("")
        )

    def _note(self, path: str) -> None:
        folder, name = posixpath.split(path)
        if name == "Package.swift":
            self._read_package(path, folder)
        elif name.endswith(".podspec"):
            self._add_project(folder, name.removesuffix(".podspec"))
        elif name == "project.pbxproj":
            folder, bundle = posixpath.split(folder)
            self._add_project(folder, bundle.removesuffix(".xcodeproj"))

    def _add_project(self, folder: str, name: str) -> None:
        self._named[_identifier(name)].append(self._projects.setdefault(folder, _Home(folder)))

    def _read_package(self, path: str, folder: str) -> None:
        root = parse("swift", (self.project.read(path) or "").encode())
        if root.has_error:
            self.project.report(path, "Insight could not read a part; targets may be missing")
        for kind, settings in _targets(root):
            name = settings["name"][0]
            usual = [join(folder, each, name) for each in _TARGET_FOLDERS[kind]]
            given = [join(folder, each) for each in settings.get("path", ())]
            candidates = given or [*usual, join(folder, _TARGET_FOLDERS[kind][0])]
            base = next((each for each in candidates if each in self.project.folders), None)
            if base is not None:
                self._claim_target(base, _Home(folder, _identifier(name)), settings)
        # The usual layout covers targets whose names the manifest computes.
        for parent in (join(folder, "Sources"), join(folder, "Tests")):
            for each in self._subfolders[parent]:
                if self._claims.keys().isdisjoint((folder, parent, each)):
                    self._claim(each, _Home(folder, _identifier(posixpath.basename(each))))

    def _claim_target(self, base: str, home: _Home, settings: dict[str, list[str]]) -> None:
        self._claims.setdefault(base, None)
        for each in settings.get("sources") or ["."]:
            self._claim(join(base, each), home)
        for each in settings.get("exclude", ()):
            self._claims.setdefault(join(base, each), None)

    def _claim(self, path: str, home: _Home) -> None:
        self._claims[path] = home
        self._named[home.name].append(home)


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _targets(root: Node) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Each `.target(name: …)` and the like, with the strings in its labelled arguments."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        children = node.named_children
        is_call = node.type == "call_expression" and len(children) == 2
        callee = children[0] if is_call else None
        kind = _text(callee.children[-1]).lstrip(".") if callee and callee.child_count else ""
        if kind not in _TARGET_FOLDERS:
            waiting += reversed(children)
            continue
        settings = {
            _text(argument.child_by_field_name("name")): _strings(value)
            for listed in children[1].named_children
            for argument in listed.named_children
            if (value := argument.child_by_field_name("value"))
        }
        if settings.get("name"):
            yield kind, settings


def _strings(node: Node) -> list[str]:
    listed = node.named_children if node.type == "array_literal" else [node]
    return [_text(each)[1:-1] for each in listed if each.type == "line_string_literal"]


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
