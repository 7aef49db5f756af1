"""The ways in which the outline tier's languages find what they import."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import ClassVar

from ..._paths import folders_above, join
from ..language import ImportRules, Module
from ..namesakes import Namesakes
from ..namespace_imports import NamespaceImports
from .dialect import Imported
from .walker import PACKAGE, TESTED

_OWN_FOLDER = re.compile(r"dirname|BASH_SOURCE|\$\{0%|PSScriptRoot|__DIR__", re.IGNORECASE)
_LITERAL_END = re.compile(r"(?:\A|/)((?:[\w.@+-]+/)*[\w.@+-]+)\Z")


def script_named(written: str) -> Imported:
    """A script that is loaded by a path, of which the first part may be computed."""
    path = re.sub("[\"']", "", written).replace("\\", "/").strip()
    end = _LITERAL_END.search(path)
    if end is None:
        return Imported("")
    start = path[: end.start(1)]
    is_beside = _OWN_FOLDER.search(start) and start.count("/") == 1 + start.count("%/")
    source = f"./{end[1]}" if is_beside else path if start in ("/", "~/") else end[1]
    return Imported(source, opens=True)


class PathImports(ImportRules):
    """A specifier is a path from the importer's folder or, failing that, from one above it."""

    def candidates(self, importer: str, specifier: str) -> Iterable[str]:
        return (join(folder, specifier) for folder in folders_above(importer))

    def find(self, importer: str, specifier: str) -> str | None:
        paths = self.candidates(importer, specifier)
        return next((each for each in paths if each in self.project.paths), None)

    def resolve(self, importer: str, specifier: str) -> Module | None:
        path = self.find(importer, specifier)
        return Module.of_file(path) if path and path != importer else None


class DottedPathImports(PathImports):
    """`a.b` is the file `a/b` in a source folder, which is sought from the importer upwards."""

    endings: ClassVar[tuple[str, ...]]
    source_folders: ClassVar[tuple[str, ...]]

    def candidates(self, importer: str, specifier: str) -> Iterable[str]:
        stem = specifier.replace(".", "/")
        for folder in folders_above(importer):
            for source in ("", *self.source_folders):
                paths = (join(folder, source, stem + each) for each in self.endings)
                yield from (each for each in paths if each != importer)


class DeclaredImports(NamespaceImports):
    """Files declare their namespaces, and no build file is read."""

    def is_manifest(self, file_name: str) -> bool:
        return False


class PackageImports(PathImports):
    """The files in one folder beside a manifest share their names. Any other file stands alone."""

    manifest: ClassVar[str]
    source_folder: ClassVar[str]
    name_in_manifest: ClassVar[re.Pattern[str]]

    @cached_property
    def packages(self) -> dict[str, dict[str, None]]:
        """The files of each package, by its source folder."""
        paths = self.project.paths
        homes = (posixpath.dirname(p) for p in paths if posixpath.basename(p) == self.manifest)
        folders = {join(home, self.source_folder) for home in homes}
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for path in paths:
            if folder := next((each for each in folders_above(path) if each in folders), None):
                found[folder][path] = None
        return dict(found)

    @cached_property
    def _folders_by_name(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for folder in self.packages:
            text = self.project.read(join(folder, "..", self.manifest)) or ""
            if name := self.name_in_manifest.search(text):
                found.setdefault(name[1], folder)
        return found

    def tested_by(self, path: str) -> str | None:
        """The source folder of the package whose names a test sees with no import."""
        return None

    def resolve(self, importer: str, specifier: str) -> Module | None:
        own = next((each for each in folders_above(importer) if each in self.packages), None)
        if specifier == PACKAGE:
            folder, path = own, importer
        elif specifier == TESTED:
            folder, path = self.tested_by(importer), None
        else:
            folder, path = self._folders_by_name.get(specifier), self.find(importer, specifier)
        if folder:
            return Module(folder, None, PACKAGE, folder)
        if own and path and path in self.files_in(own):
            return Module.of_file(path)  # Its names are the package's, which the importer has.
        return Module(path, (path,), PACKAGE) if path else None

    def files_in(self, part: str) -> Collection[str]:
        return self.packages.get(part, {}).keys()

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """Scope does not settle which of several files' definitions a call reaches."""
        return ()
