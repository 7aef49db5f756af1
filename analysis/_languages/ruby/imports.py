"""Where `require` finds a file, and which opening of a class stands for it."""

import posixpath
import re
from collections.abc import Sequence

from ..._paths import folders_above, join, shared_depth
from ..language import ImportRules, Module, ProjectView
from ..namesakes import Namesakes

CONSTANTS = "constants"
"""The namespace of every class, module and constant, under its full name."""

_REQUIRE_PATHS = re.compile(r"^[^#\n]*?\.require_paths?\s*(=|<<|\+=)([^\n#]*)", re.MULTILINE)
_FOLDER = re.compile(r"%[wWq]|([\w/-][\w./-]*)")
_TEST_FOLDERS = ("spec", "test")
_NOT_LOADED = frozenset({"benchmark", "benchmarks", "example", "examples", "spec", "test", "tests"})


class RubyImports(ImportRules):
    """A specifier is `CONSTANTS`, `./` and a path beside the file, or `/` and a feature."""

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._roots: list[str] = []
        gems: set[str] = set()
        bundles: set[str] = set()
        for path in project.paths:
            folder, _, name = path.rpartition("/")
            if name.endswith(".gemspec"):
                gems.add(folder)
                self._roots += [join(folder, each) for each in _require_paths(project.read(path))]
            elif name == "Gemfile":
                bundles.add(folder)
        self._applications = bundles - gems

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier == CONSTANTS:
            return Module(CONSTANTS, None, CONSTANTS)
        if specifier.startswith("./"):
            return self._file(join(posixpath.dirname(importer), specifier))
        above = list(folders_above(importer))
        # Test runners put their own folder on the load path.
        runners = [each for each in above if posixpath.basename(each) in _TEST_FOLDERS]
        gems = sorted(self._roots, key=lambda root: -shared_depth(root, importer))
        for root in (*runners, *gems, *(join(each, "lib") for each in above)):
            if found := self._file(join(root, specifier[1:])):
                return found
        return self._file(join(specifier[1:])) if specifier.startswith("/./") else None

    def is_local(self, importer: str, source: str) -> bool:
        return source.startswith(("./", "../"))

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """One opening stands for a class: the shallowest in the asker's own application.

        Tests and examples reopen classes and reuse names, so theirs count only for want of others.
        """
        by_home = declaring.grouped(self._application_of)
        homes = dict.fromkeys((self._application_of(asker), None))
        groups = [by_home[each] for each in homes if each in by_home] or [declaring]
        loaded = [each for group in groups if (each := group.where(_is_loaded))]
        best = [each.least(_depth) for each in loaded or (g.nearest(asker) for g in groups)]
        return [min(best if loaded else Namesakes(best).nearest(asker), key=_depth)]

    def _application_of(self, path: str) -> str | None:
        return next((each for each in folders_above(path) if each in self._applications), None)

    def _file(self, stem: str) -> Module | None:
        found = (path for path in (f"{stem}.rb", stem) if path in self.project.paths)
        return next((Module.of_file(path) for path in found if "." in path), None)


def _is_loaded(path: str) -> bool:
    return _NOT_LOADED.isdisjoint(path.split("/")[:-1])


def _depth(path: str) -> tuple[int, int, str]:
    return path.count("/"), len(path), path


def _require_paths(gemspec: str | None) -> list[str]:
    """A gemspec is a program and is never run, so only folders that it spells out are known."""
    folders = ["lib"]
    for operator, value in _REQUIRE_PATHS.findall(gemspec or ""):
        listed = [each for each in _FOLDER.findall(value.replace(".freeze", "")) if each]
        folders = listed if operator == "=" else folders + listed
    return folders
