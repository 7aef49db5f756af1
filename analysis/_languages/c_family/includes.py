"""How C and C++ find included files, what a file can see, and which definition gets linked."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ..._paths import folders_above, join, shared_depth
from ..._test_files import may_be_test_double
from ..language import ImportRules, Module, ProjectView
from ..namesakes import Namesakes
from .reachability import Ranges, Reachability
from .search_paths import named_folders

# Specifiers besides `"a.h"`, `<a.h>` and a namespace's full name, such as `::a::b`.
GLOBAL = "::"
"""The global namespace, as far as the importer's includes declare it."""
MACROS = "macros"
"""The macros that the importer's includes define."""
LINKED = "linked"
"""Everything with external linkage, by its full name, apart from what `PROGRAMS` holds."""
PROGRAMS = "programs"
"""The same for files that define `main`, no two of which are ever linked together."""
BESIDE = "beside"
"""The part of `LINKED` that is in the source file next to a header and named like it."""

SOURCE_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx", ".c++")
_HEADER_EXTENSIONS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".ipp", ".tpp")
_INCLUDE = re.compile(r'#[ \t]*+(?:include|import)[ \t]*+("[^"\n]++"|<[^>\n]{1,500}+>)')
_SYSTEM_FOLDERS = ("arpa/", "asm/", "bits/", "linux/", "net/", "netinet/", "sys/")
_SYSTEM_HEADERS = frozenset({
    "alloca", "assert", "complex", "ctype", "direct", "dirent", "dlfcn", "elf", "endian", "err",
    "errno", "error", "fcntl", "features", "fenv", "float", "fnmatch", "getopt", "glob", "grp",
    "iconv", "inttypes", "io", "libgen", "limits", "link", "locale", "malloc", "math", "memory",
    "netdb", "poll", "process", "pthread", "pwd", "regex", "sched", "search", "semaphore", "setjmp",
    "signal", "spawn", "stdalign", "stdarg", "stdatomic", "stdbool", "stddef", "stdint", "stdio",
    "stdlib", "string", "strings", "syslog", "termios", "threads", "time", "uchar", "unistd",
    "utime", "wchar", "wctype", "windows", "winsock2",
})  # fmt: skip


def is_source(path: str) -> bool:
    return path.lower().endswith(SOURCE_EXTENSIONS)


def _is_c_family(path: str) -> bool:
    return path.lower().endswith(SOURCE_EXTENSIONS + _HEADER_EXTENSIONS)


def _header_name(path: str) -> str:
    return "" if is_source(path) else posixpath.basename(path)


class Includes(ImportRules):
    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._found: dict[tuple[str, str], str | None] = {}
        self._direct: dict[str, list[str]] = {}
        self._reachability = Reachability(self._included)
        self._visible: dict[str, Ranges] = {}

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier == GLOBAL:
            return Module(GLOBAL, None, GLOBAL, importer)
        if specifier == MACROS:
            return Module("", None, MACROS, importer)
        if specifier in (LINKED, PROGRAMS):
            return Module("", None, specifier)
        if specifier == BESIDE:
            stem = posixpath.splitext(importer)[0]
            beside = (stem + each for each in SOURCE_EXTENSIONS)
            return Module("", tuple(each for each in beside if each in self.project.paths), LINKED)
        if specifier.startswith(GLOBAL):
            declared = specifier in self.project.namespaces("c_family")
            return Module(specifier, None, specifier) if declared else None
        path = self._find(importer, specifier)
        return Module.of_file(path) if path else None

    def submodule(self, module: str, name: str) -> Module | None:
        return self.resolve("", f"{module.removesuffix(GLOBAL)}::{name}") if module else None

    def is_local(self, importer: str, source: str) -> bool:
        return source.startswith(("./", "../"))

    def within(self, part: str, declaring: Namesakes) -> Namesakes:
        """The part is a file. It sees what it includes, and what all its includers do."""
        includers = self._includers.get(part, [part])
        if part not in self._visible:
            self._visible[part] = self._reachability.common(includers)
        if len(declaring) > 1 and _is_c_family(includers[0]):
            # Any number of sources may have a static function of one name, and none is included.
            declaring = declaring.among({includers[0], *declaring.where(self._is_included)})
        holds, visible = self._reachability.holds, self._visible[part]
        return Namesakes(path for path in declaring if path != part and holds(visible, path))

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """The nearest source files, and the nearest header of each name. Mocks come last."""
        folder, in_test = posixpath.dirname(asker), may_be_test_double(asker)
        if len(declaring) > 1 and declaring.where(self._is_included):
            # A header that nothing includes, such as a sample for a port, is no rival.
            declaring = declaring.where(self._is_compiled)
        preferred: list[str] = []
        for rivals in declaring.grouped(_header_name).values():
            real = rivals if in_test else rivals.grouped(may_be_test_double).get(False, rivals)
            near = real.nearest(folder)
            preferred += near.grouped(posixpath.dirname).get(folder, near)
        return preferred

    def _is_compiled(self, path: str) -> bool:
        return is_source(path) or self._is_included(path)

    def _is_included(self, path: str) -> bool:
        return path in self._all_included

    @cached_property
    def _all_included(self) -> set[str]:
        found, waiting = set(self._includers), list(self._includers)
        while waiting:
            more = [each for each in self._included(waiting.pop()) if each not in found]
            found.update(more)
            waiting += more
        return found

    def _included(self, path: str) -> list[str]:
        if path not in self._direct:
            written = _INCLUDE.findall(self.project.read(path) or "")
            found = (self._find(path, each) for each in written)
            self._direct[path] = list(dict.fromkeys(filter(None, found)))
        return self._direct[path]

    @cached_property
    def _includers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.project.paths:
            if _is_c_family(path):
                for included in self._included(path):
                    found[included].append(path)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.project.paths:
            found[posixpath.basename(path)].append(path)
        return found

    @cached_property
    def _named(self) -> dict[str, dict[str, int]]:
        return named_folders(self.project)

    def _find(self, importer: str, specifier: str) -> str | None:
        written, quoted = specifier[1:-1].replace("\\", "/"), specifier[0] == '"'
        folder = posixpath.dirname(importer)
        if quoted and (path := join(folder, written)) in self.project.paths:
            return path
        if (folder, specifier) not in self._found:
            self._found[folder, specifier] = self._search(importer, join(written), quoted)
        return self._found[folder, specifier]

    def _search(self, importer: str, written: str, quoted: bool) -> str | None:
        if written.startswith("../"):
            places = {root: join(root, written) for root in self._named}
            places = {root: path for root, path in places.items() if path in self.project.paths}
        else:
            places = {
                path.removesuffix(written).rstrip("/"): path
                for path in self._by_name.get(posixpath.basename(written), ())
                if f"/{path}".endswith(f"/{written}")
            }
        named = {root: self._named[root] for root in places if root in self._named}
        for home in folders_above(importer):
            if listed := [(users[home], root) for root, users in named.items() if home in users]:
                return places[min(listed)[1]]
        stem, extension = posixpath.splitext(written)
        if stem in _SYSTEM_HEADERS or not extension or written.startswith(_SYSTEM_FOLDERS):
            return None
        # A bare `<name.h>` is as likely to be another library's, unless its folder is for includes.
        sure = quoted or "/" in written
        roots = list(named) or [r for r in places if sure or posixpath.basename(r) == "include"]
        depths = [_depth(posixpath.dirname(importer), root) for root in roots]
        if roots and depths.count(best := max(depths)) == 1:
            return places[roots[depths.index(best)]]
        return None


def _depth(folder: str, path: str) -> int:
    return shared_depth(folder, path) if folder else 0
