"""How Go finds packages: go.mod, its `replace` lines, go.work, and files for one platform."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ..._paths import folders_above, join
from ..language import ImportRules, Module, ProjectView
from ..namesakes import Namesakes

# What the extractor may put before a specifier. No import path holds a space.
OWN_PACKAGE = "package "
"""Before a package's name: that package, in the importer's folder."""
BY_NAME = "named "
"""Before an import path: a module whose one member is the package, under its real name."""
MAIN_FILE = "file "
"""Before an import path: the file that best stands for the package."""
TWINS = "twins "
"""The methods that the importer's folder defines under build constraints, as `Type.Method`."""

_SYSTEMS = frozenset({
    "aix", "android", "darwin", "dragonfly", "freebsd", "illumos", "ios", "js", "linux", "netbsd",
    "openbsd", "plan9", "solaris", "wasip1", "windows", "zos",
})  # fmt: skip
_PROCESSORS = frozenset({
    "386", "amd64", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64",
    "ppc64le", "riscv64", "s390x", "wasm",
})  # fmt: skip
_PACKAGE_CLAUSE = re.compile(r"(?:\s++|//[^\n]*+|/\*(?>.*?\*/))*+package\s+(\w+)", re.DOTALL)
_IGNORED = re.compile(r"^//(?:go:build| \+build) ignore\b", re.MULTILINE)
_MAJOR_VERSION = re.compile(r"[/.]v\d+(?=/|$)")
_WORD = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|[^\s()]+')


class GoImports(ImportRules):
    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._roots: dict[str, dict[str, str]] = {}
        self._names: dict[str, str] = {}
        self._parts: dict[str, dict[str, None]] = {}

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier.startswith(OWN_PACKAGE):
            name = specifier.removeprefix(OWN_PACKAGE)
            return self._package(posixpath.dirname(importer), name, _is_test(importer))
        if specifier == TWINS:
            return self._package(posixpath.dirname(importer), "", _is_test(importer))
        folder = self._folder(importer, specifier.rpartition(" ")[2])
        if folder is None or not (name := self._package_name(folder)):
            return None
        # An external test also sees what its package's own test files export.
        with_tests = _is_test(importer) and posixpath.dirname(importer) == folder
        if specifier.startswith(BY_NAME):
            return Module(f"{name} {with_tests:d} {folder}", ())
        if specifier.startswith(MAIN_FILE):
            return Module.of_file(self._candidates(folder)[0])
        return self._package(folder, name, with_tests)

    def submodule(self, module: str, name: str) -> Module | None:
        if not module.startswith(f"{name} "):
            return None
        _, with_tests, folder = module.split(" ", 2)
        return self._package(folder, name, with_tests == "1")

    def is_local(self, importer: str, source: str) -> bool:
        return self._folder(importer, source.removeprefix(BY_NAME)) is not None

    def can_see(self, asker: str, path: str) -> bool:
        return not _is_test(path) or posixpath.dirname(asker) == posixpath.dirname(path)

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """Twins for other platforms are left out, where the files' names tell."""
        return declaring.where(_suits, _platform(asker)) or declaring

    def files_in(self, part: str) -> Collection[str]:
        if part not in self._parts:
            with_tests, _, folder = part.partition(" ")
            files = self._files.get(folder, ())
            self._parts[part] = {p: None for p in files if with_tests == "1" or not _is_test(p)}
        return self._parts[part]

    def _package(self, folder: str, name: str, with_tests: bool) -> Module:
        part = f"{with_tests:d} {folder}"
        return Module("", None, name, part) if name else Module("", tuple(self.files_in(part)))

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.project.paths:
            if path.endswith(".go"):
                found[posixpath.dirname(path)].append(path)
        return found

    def _candidates(self, folder: str) -> list[str]:
        """A folder's files, those that are most surely part of its package first."""
        namesake = f"{posixpath.basename(folder) or self._names.get(folder)}.go"

        def rank(path: str) -> tuple[bool, ...]:
            name = posixpath.basename(path)
            return _is_test(path), name != namesake, any(_platform(path)), name == "doc.go"

        return sorted(self._files.get(folder, ()), key=rank)

    def _package_name(self, folder: str) -> str:
        if folder not in self._names:
            self._names[folder] = next(self._declared_names(folder), "")
        return self._names[folder]

    def _declared_names(self, folder: str) -> Iterator[str]:
        for path in self._candidates(folder):
            clause = _PACKAGE_CLAUSE.match(self.project.read(path) or "")
            if clause and clause[1] != "main" and not _IGNORED.search(clause[0]):
                yield clause[1].removesuffix("_test")

    def _folder(self, importer: str, path: str) -> str | None:
        """The folder that an import path names, if it is one of the project's."""
        if path.startswith(("./", "../")):
            return join(posixpath.dirname(importer), path)
        roots = self._visible_roots(importer)
        for prefix in (path, *folders_above(path)):
            if prefix in roots:
                return join(roots[prefix], path[len(prefix) + 1 :])
        return None

    def _visible_roots(self, importer: str) -> dict[str, str]:
        """From module paths to folders: the importer's module, its workspace and replacements."""
        home = self._nearest(importer, "go.mod")
        if home is None:
            return {}
        if home not in self._roots:
            roots = self._replacements(home, "go.mod")
            used = [home]
            if (workspace := self._nearest(join(home, "go.mod"), "go.work")) is not None:
                for words in self._directives(join(workspace, "go.work"), "use"):
                    used.insert(0, join(workspace, words[0].replace("\\", "/")))
                    roots = self._replacements(used[0], "go.mod") | roots
                roots |= self._replacements(workspace, "go.work")
            for folder in used:
                manifest = join(folder, "go.mod")
                if declared := self._directives(manifest, "module"):
                    roots[declared[0][0]] = folder
                elif manifest in self.project.paths:
                    self.project.report(
                        manifest, "has no module line; its imports are not followed"
                    )
            self._roots[home] = roots
        return self._roots[home]

    def _nearest(self, path: str, manifest: str) -> str | None:
        paths = self.project.paths
        return next((each for each in folders_above(path) if join(each, manifest) in paths), None)

    def _replacements(self, folder: str, manifest: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for words in self._directives(join(folder, manifest), "replace"):
            target = join(folder, words[-1].replace("\\", "/"))
            if words[-1].startswith(".") and target in self.project.folders:
                found[words[0]] = target
        return found

    def _directives(self, manifest: str, keyword: str) -> list[list[str]]:
        """The words after each use of a keyword, on its own line or in a bracketed block."""
        found: list[list[str]] = []
        block: list[str] = []
        for line in (self.project.read(manifest) or "").splitlines():
            words = [each.strip('"`') for each in _WORD.findall(line) if not each.startswith("//")]
            if words[-1:] in (["("], [")"]):
                block = words[:1] if words[-1] == "(" else []
            elif len(words := block + words) > 1 and words[0] == keyword:
                found.append(words[1:])
        return found


def outside_name(specifier: str) -> str:
    """An import path without its major version: `github.com/go-chi/chi`, for `…/chi/v5`."""
    return "" if " " in specifier else _MAJOR_VERSION.sub("", specifier)


def usual_names(path: str) -> tuple[str, str]:
    """What a package is called by convention: its folder, or that without a version or `go-`."""
    plain = outside_name(path).rpartition("/")[2].removeprefix("go-")
    return path.rpartition("/")[2], plain.removesuffix("-go").removesuffix(".go")


def is_constrained(text: str, path: str) -> bool:
    """Whether a file is built only on some platforms or with some tags."""
    return any(_platform(path)) or "//go:build " in text or "// +build " in text


def _is_test(path: str) -> bool:
    return path.endswith("_test.go")


def _suits(path: str, platform: tuple[str, ...]) -> bool:
    return all(a == b or not (a and b) for a, b in zip(platform, _platform(path), strict=True))


def _platform(path: str) -> tuple[str, str]:
    """The system and the processor that a file's name restricts it to, where it does."""
    words = posixpath.basename(path).removesuffix(".go").removesuffix("_test").split("_")[1:]
    processor = words.pop() if words and words[-1] in _PROCESSORS else ""
    return words[-1] if words and words[-1] in _SYSTEMS else "", processor
