"""Import rules for dotted namespaces that span files, as in Java, Kotlin and C#.

A file says which namespace it belongs to, so no folder layout is assumed. Build modules matter
only where several files declare one name.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar

from .._lowering.namespaces import ROOT
from .._paths import folders_above
from .language import ImportRules, Module, ProjectView
from .namesakes import Namesakes


class NamespaceImports(ImportRules):
    """A specifier is a dotted namespace. Subclasses say what a build module is."""

    language: ClassVar[str]

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._dependencies: dict[str, list[str]] = {}

    def is_manifest(self, file_name: str) -> bool:
        raise NotImplementedError

    def dependencies(self, manifest: str) -> Iterable[str]:
        """The folders of the modules that a manifest depends on."""
        raise NotImplementedError

    @cached_property
    def _namespaces(self) -> set[str]:
        found = {ROOT}
        for name in self.project.namespaces(self.language):
            while name and name not in found:
                found.add(name)
                name = name.rpartition(".")[0]
        return found

    @cached_property
    def manifests(self) -> dict[str, list[str]]:
        """The manifests in each folder that is a build module."""
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.project.paths:
            folder, _, name = path.rpartition("/")
            if self.is_manifest(name):
                found[folder].append(path)
        return dict(found)

    def resolve(self, importer: str, specifier: str) -> Module | None:
        return self.submodule(ROOT, specifier)

    def submodule(self, module: str, name: str) -> Module | None:
        dotted = name if module == ROOT else f"{module}.{name}"
        return Module(dotted, None, dotted) if dotted in self._namespaces else None

    def module_of(self, path: str) -> str | None:
        return next((each for each in folders_above(path) if each in self.manifests), None)

    def in_nearest_module(self, asker: str, declaring: Namesakes) -> Namesakes:
        """The files in the asker's own module, or else in the first dependency that has any."""
        own = self.module_of(asker)
        by_module = declaring.grouped(self.module_of)
        queue = [] if own is None else [own]
        seen = set(queue)
        for module in queue:
            if module in by_module:
                return by_module[module]
            if module not in self._dependencies:
                listed = self.manifests.get(module, ())
                self._dependencies[module] = [d for m in listed for d in self.dependencies(m)]
            queue += [each for each in self._dependencies[module] if each not in seen]
            seen.update(self._dependencies[module])
        return Namesakes()
