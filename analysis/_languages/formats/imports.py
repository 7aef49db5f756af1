"""How each format's paths and shared names find files. A specifier is `<Find>:<text>`."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property

from ..._paths import folders_above, join
from ..language import ImportRules, Module, ProjectView
from ..namesakes import Namesakes

MAX_GLOB_MATCHES = 50
"""A pattern that takes more files than this says nothing about any one of them."""

_FOLDER_PAGES = ("README.md", "readme.md", "Readme.md", "index.md", "index.mdx", "_index.md")
_MANIFESTS = (
    "package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", "build.gradle",
    "build.gradle.kts", "composer.json", "Gemfile",
)  # fmt: skip
_PROTOC_SUFFIXES = (
    "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", "_grpc.pb.go", ".pb.h", ".pb.cc", "_pb.js",
    "_pb.ts", "_pb.rb", ".pb.swift",
)  # fmt: skip
_DIALECTS = ("mssql", "mysql", "oracle", "pgsql", "postgres", "sqlite", "sqlserver")


class Find(StrEnum):
    BESIDE = "beside"  # A path from the file's own folder.
    CHECKOUT = "checkout"  # A path or pattern from where a CI job starts.
    CONTEXT = "context"  # A path or pattern in a Dockerfile's build context.
    PAGE = "page"  # A Markdown link.
    PROTO = "proto"  # A Protobuf import.
    GENERATED = "generated"  # What protoc wrote beside the file.
    SELF = "self"
    TERRAFORM = "terraform"  # The Terraform module in a folder.
    EVERYWHERE = "everywhere"  # A namespace that all files share.
    FOLDER = "folder"  # A namespace that the files of one folder share.


class FormatImports(ImportRules):
    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._parts: dict[str, dict[str, None]] = {}

    def resolve(self, importer: str, specifier: str) -> Module | None:
        how, _, what = specifier.partition(":")
        folder = posixpath.dirname(importer)
        match Find(how):
            case Find.BESIDE:
                return self._first([join(folder, what)])
            case Find.CHECKOUT:
                return _module(self._matching(join(_checkout_of(importer), what)))
            case Find.CONTEXT:
                return self._in_context(importer, what)
            case Find.PAGE:
                return self._page(importer, what)
            case Find.PROTO:
                return self._proto(importer, what)
            case Find.GENERATED:
                written = (importer.rpartition(".")[0] + suffix for suffix in _PROTOC_SUFFIXES)
                return _module([path for path in written if path in self.project.paths])
            case Find.SELF:
                return Module.of_file(importer)
            case Find.TERRAFORM:
                part = f"{Find.TERRAFORM}:{(folder := join(folder, what))}"
                return Module(folder, None, how, part) if self.files_in(part) else None
            case Find.EVERYWHERE:
                return Module(what, None, what)
            case Find.FOLDER:
                return Module(folder, None, what, f"{Find.FOLDER}:{folder}")

    def files_in(self, part: str) -> Collection[str]:
        if part not in self._parts:
            how, _, folder = part.partition(":")
            suffix = ".tf" if how == Find.TERRAFORM else ""
            paths = self._by_folder.get(folder, ())
            self._parts[part] = {path: None for path in paths if path.lower().endswith(suffix)}
        return self._parts[part]

    def is_local(self, importer: str, source: str) -> bool:
        return source.startswith(("./", "../"))

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """A schema is often kept once for each database, in paths that name it."""
        if dialect := _dialect_of(asker):
            declaring = declaring.where(_suits, dialect)
        return super().prefer(asker, declaring)

    def _first(self, candidates: Iterable[str]) -> Module | None:
        return next((Module.of_file(p) for p in candidates if p in self.project.paths), None)

    def _matching(self, pattern: str) -> list[str]:
        """The file itself, or those that a wildcard in the last segment takes."""
        if pattern in self.project.paths:
            return [pattern]
        folder, _, name = pattern.rpartition("/")
        if "*" not in name and "?" not in name:
            return []
        beside = self._by_folder.get(folder, ())
        found = [path for path in beside if fnmatchcase(posixpath.basename(path), name)]
        return found if len(found) <= MAX_GLOB_MATCHES else []

    def _in_context(self, recipe: str, source: str) -> Module | None:
        """A recipe does not name its context, so it is the nearest folder that has the source.

        A copied folder is stood for by the manifest at its top.
        """
        for context in folders_above(recipe):
            path = join(context, source.lstrip("/"))
            if found := self._matching(path):
                return _module(found)
            if path in self.project.folders:
                return self._first(join(path, name) for name in _MANIFESTS)
        return None

    def _page(self, document: str, target: str) -> Module | None:
        # An absolute link starts at the repository's root or at that of a documentation site.
        above = list(folders_above(document))
        for base in reversed(above) if target.startswith("/") else above[:1]:
            path = join(base, target.lstrip("/"))
            stem = path.removesuffix(".html")
            pages = (join(path, name) for name in _FOLDER_PAGES)
            if found := self._first([path, f"{stem}.md", f"{stem}.mdx", *pages]):
                return found
        return None

    def _proto(self, importer: str, path: str) -> Module | None:
        """Include folders are given to protoc, so any folder that has the whole path may be one."""
        if found := self._first(join(root, path) for root in folders_above(importer)):
            return found
        namesakes = self._protos.get(posixpath.basename(path), ())
        candidates = [each for each in namesakes if each.endswith(f"/{path}")]
        nearest = self.prefer(importer, Namesakes(candidates))
        return Module.of_file(nearest[0]) if len(nearest) == 1 else None

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.project.paths:
            found[path.rpartition("/")[0]].append(path)
        return found

    @cached_property
    def _protos(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.project.paths:
            if path.endswith(".proto"):
                found[path.rpartition("/")[2]].append(path)
        return found


def _module(paths: list[str]) -> Module | None:
    return Module(paths[0], tuple(paths)) if paths else None


def _suits(path: str, dialect: str) -> bool:
    return _dialect_of(path) in (dialect, "")


def _dialect_of(path: str) -> str:
    path = path.lower()
    return next((name for name in _DIALECTS if name in path), "") if path.endswith(".sql") else ""


def _checkout_of(pipeline: str) -> str:
    """A project that is nested in another keeps its CI settings at its own top."""
    for marker in ("/.github/", "/.circleci/", "/.gitlab"):
        if marker in pipeline:
            return pipeline.partition(marker)[0]
    return ""
