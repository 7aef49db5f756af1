"""Where a specifier leads, by the rules that TypeScript, Node and the bundlers share."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial

from ..._paths import join
from ..language import ImportRules, Module, ProjectView
from .bundlers import Bundlers
from .components import REGISTERED, Components
from .globs import GLOB, Glob
from .packages import Packages
from .tsconfig import Config, Configs

GLOBALS = "global"
"""The namespace of TypeScript's scripts and `declare global` blocks."""
GLOBALS_SPECIFIER = "\0global"

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_LAST_RESORTS = (".d.ts", ".json", ".vue", ".svelte")
_SOURCES_OF = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_BUILT_SUFFIX = re.compile(r"(?:\.(?:esm?|cjs|umd|min|module))*(?:\.d)?\.[cm]?[jt]s$")
_BUILD_FOLDERS = frozenset({"dist", "build", "lib", "out", "esm", "cjs", "es", "types", "commonjs"})
_SOURCE_FOLDERS = ("src", "source", "lib", "")
# Such files are no part of the graph, so an import of one cannot be seen to be broken.
_MEDIA = re.compile(r"\.(?:avif|eot|gif|ico|jpe?g|mp[34]|pdf|png|svg|ttf|wasm|webp|woff2?)(?:\?|$)")
_NEVER_PACKAGES = frozenset({"@", "@@", "~", "~~", "$lib"})
# Node's own modules, where a project might well have a folder or package of the same name.
_NODE_MODULES = frozenset(
    {"assert", "buffer", "crypto", "events", "fs", "http", "https", "module", "net", "os", "path"}
    | {"process", "querystring", "stream", "timers", "url", "util", "vm", "zlib"}
)


def _is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


class TypeScriptImports(ImportRules):
    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._packages = Packages(project)
        self._configs = Configs(project, self._in_package)
        self._governing: dict[str, list[Config]] = {}
        self._bundlers = Bundlers(project)
        self._components = Components(project, self._bundlers)

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier == GLOBALS_SPECIFIER:
            return Module(GLOBALS, None, GLOBALS)
        if specifier == REGISTERED:
            return Module(REGISTERED, None, REGISTERED)
        if specifier.startswith("<"):
            path = self._components.file_of(importer, specifier.strip("<>"))
            return Module.of_file(path) if path else None
        if specifier.startswith(GLOB):
            part = f"{importer}{specifier}"
            return Module(part, None, part=part) if self.files_in(part) else None
        # Bundlers take options after the path, as in `./icon.svg?raw`.
        path = self._find(importer, specifier.partition("?")[0])
        return Module.of_file(path) if path else None

    def files_in(self, part: str) -> list[str]:
        """The files that a glob takes. A part is the importer followed by the glob's specifier."""
        importer, _, rest = part.partition(GLOB)
        found = Glob.of(rest).files(self.project.paths, partial(self._folder, importer))
        return [each for each in found if each != importer]

    def is_local(self, importer: str, source: str) -> bool:
        if _MEDIA.search(source):
            return False
        if aliases := self._bundlers.matching(importer, source.partition("?")[0]):
            return not (aliases[0][0].is_package or self._packages.declares(importer, source))
        if _is_relative(source) or source.startswith("#"):
            return "node_modules/" not in source
        aliased = any(
            each.aliases(source) and "*" not in each.paths for each in self._configs_of(importer)
        )
        is_ours = aliased or self._packages.find(importer, source) is not None
        return is_ours or self._looks_aliased(importer, source)

    def _looks_aliased(self, importer: str, source: str) -> bool:
        """Whether a specifier can be no package, or names a folder of ours and no dependency."""
        first, slash, _ = source.partition("/")
        if first in _NEVER_PACKAGES:
            return True
        if not (first.startswith(("@", "~")) or (slash and first == "src")):
            return False
        home, name = next(self._packages.around(importer), ""), first.lstrip("@~")
        is_folder = any(join(home, each, name) in self.project.folders for each in ("", "src"))
        return is_folder and not self._packages.declares(importer, source)

    def _bundled(self, importer: str, specifier: str) -> list[str]:
        """Where the aliases of a bundler send a specifier."""
        paths: list[str] = []
        for alias, rest in self._bundlers.matching(importer, specifier):
            if alias.target is not None:
                target = join(alias.target, rest)
                paths += self._in_package(importer, target) if alias.is_package else [target]
        home = next(self._packages.around(importer), None)
        if specifier.startswith("@/") and self._packages.declares(importer, "@vue/cli-service"):
            paths.append(join(home or "", "src", specifier[2:]))  # It has this one built in.
        return paths

    def _folder(self, importer: str, written: str) -> str | None:
        """The folder that a glob starts in. One that starts with a slash is in the package."""
        if _is_relative(written):
            return join(posixpath.dirname(importer), written)
        if written.startswith("/"):
            return join(next(self._packages.around(importer), ""), written.lstrip("/"))
        options = [path for each in self._configs_of(importer) for path in each.aliases(written)]
        options += self._bundled(importer, written)
        return next((each for each in options if each in self.project.folders), None)

    def _configs_of(self, importer: str) -> list[Config]:
        if importer not in self._governing:
            self._governing[importer] = self._configs.governing(importer)
        return self._governing[importer]

    def _find(self, importer: str, specifier: str) -> str | None:
        if _is_relative(specifier):
            return self._relative(importer, specifier)
        for config in self._configs_of(importer):
            if found := self._first(config.aliases(specifier), importer):
                return found
            base = None if specifier in _NODE_MODULES else config.base_url
            if base is not None and (
                found := self._at(join(config.place(base), specifier), importer)
            ):
                return found
        if found := self._first(self._bundled(importer, specifier), importer):
            return found
        home = next(self._packages.around(importer), None)
        if home is not None and specifier.startswith("#"):
            targets = self._packages.private_targets(home, specifier)
            paths = [
                path
                for each in targets
                for path in (
                    [join(home, each)] if _is_relative(each) else self._in_package(importer, each)
                )
            ]
            return self._first(paths, importer)
        if home is not None and specifier.partition("/")[0] == "$lib":  # Built into SvelteKit.
            return self._at(join(home, "src", specifier[1:]), importer)
        if specifier in _NODE_MODULES or not (package := self._packages.find(importer, specifier)):
            return None
        # An entry point named after its package is a bundle of the sources' index.
        return self._first(
            [*self._packages.targets(*package), join(package[0], "src", package[1])], importer
        )

    def _in_package(self, importer: str, specifier: str) -> list[str]:
        package = self._packages.find(importer, specifier)
        return self._packages.targets(*package) if package else []

    def _relative(self, importer: str, specifier: str) -> str | None:
        path = join(posixpath.dirname(importer), specifier)
        names_folder = specifier.rpartition("/")[2] in ("", ".", "..")
        if found := self._in_folder(path, importer) if names_folder else self._at(path, importer):
            return found
        merged: list[str] = []
        for config in self._configs_of(importer):
            roots = [config.place(each) for each in config.root_dirs]
            inner = [path.removeprefix(f"{r}/") for r in roots if not r or path.startswith(f"{r}/")]
            merged += [join(root, each) for each in inner for root in roots]
        return self._first([*merged, *self._sources_of(path)], importer)

    def _first(self, paths: Iterable[str], importer: str) -> str | None:
        """The first path that is a module or, being build output that is absent, has a source."""
        options = (each for path in paths for each in (path, *self._sources_of(path)))
        return next(filter(None, (self._at(each, importer) for each in options)), None)

    def _at(self, path: str, importer: str) -> str | None:
        return self._file(path, importer) or self._in_folder(path, importer)

    def _file(self, path: str, importer: str) -> str | None:
        stem, suffix = posixpath.splitext(path)
        sources = [stem + each for each in _SOURCES_OF.get(suffix, ())]
        if importer.endswith(_JAVASCRIPT):
            options = [path, *sources, *(path + each for each in _JAVASCRIPT + _TYPESCRIPT)]
        else:
            options = [*sources, path, *(path + each for each in _TYPESCRIPT + _JAVASCRIPT)]
        options += [path + each for each in _LAST_RESORTS]
        if sources:
            options += [f"{stem}.jsx", f"{stem}.d{_SOURCES_OF[suffix][0]}"]
        return next((each for each in options if each in self.project.paths), None)

    def _in_folder(self, folder: str, importer: str) -> str | None:
        if folder not in self.project.folders:
            return None
        for entry in (*self._packages.entries(folder), "index"):
            path = join(folder, entry)
            for each in (path, join(path, "index"), *self._sources_of(path)):
                if found := self._file(each, importer):
                    return found
        return None

    def _sources_of(self, built: str) -> Iterator[str]:
        """Where a file under a package's build folder would have been compiled from."""
        home = next(self._packages.around(built), None)
        if home is None:
            return
        stem = _BUILT_SUFFIX.sub("", built)
        config = self._configs.in_folder(home)
        if config and config.out_dir and stem.startswith(out := f"{config.place(config.out_dir)}/"):
            given = [] if config.root_dir is None else [config.place(config.root_dir)]
            for root in (*given, join(home, "src"), home):
                yield join(root, stem.removeprefix(out))
        parts = stem.removeprefix(f"{home}/").split("/")
        while parts and parts.pop(0).partition("-")[0] in _BUILD_FOLDERS:
            for root in _SOURCE_FOLDERS if parts else _SOURCE_FOLDERS[:-1]:
                yield join(home, root, *parts)
