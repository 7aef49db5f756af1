"""Finds the file that a URI names: a relative one, or `package:` and one of the project's."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from ..._lowering.namespaces import EXTERNAL
from ..._paths import join, shared_depth
from ..language import ImportRules, Module

LIBRARIES = "<libraries>"
"""The namespace of the libraries that have a name, by which a part may know its own."""

_NAME = re.compile(r"""^name\s*:\s*["']?(\w+)""", re.MULTILINE)


class DartImports(ImportRules):
    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The folders of the packages that have each name."""
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.project.paths:
            folder, _, file = path.rpartition("/")
            if file == "pubspec.yaml" and (name := _NAME.search(self.project.read(path) or "")):
                found[name[1]].append(folder)
        return dict(found)

    def _path_of(self, importer: str, uri: str) -> str | None:
        """Where a URI points, unless that is outside the project."""
        if ":" not in uri:
            return join(posixpath.dirname(importer), uri)
        package, _, path = uri.removeprefix("package:").partition("/")
        folders = self._packages.get(package, ())
        nearest = max(folders, key=lambda each: shared_depth(each, importer), default=None)
        return None if nearest is None else join(nearest, "lib", path)

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier == LIBRARIES or specifier.startswith(EXTERNAL):
            is_declared = specifier in self.project.namespaces("dart")
            return Module(specifier, None, specifier) if is_declared else None
        path = self._path_of(importer, specifier)
        return Module.of_file(path) if path and path in self.project.paths else None

    def is_local(self, importer: str, source: str) -> bool:
        return not source.startswith("<") and self._path_of(importer, source) is not None
