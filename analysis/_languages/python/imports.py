"""Where Python finds a module: relative to its package, or under one of the project's roots."""

import configparser
import posixpath
import sys
import tomllib
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from ..._paths import folders_above, join, shared_depth
from ..language import ImportRules, Module, ProjectView

_MANIFESTS = frozenset({"pyproject.toml", "setup.cfg", "setup.py"})
_CUSTOMARY_ROOTS = ("", "src", "lib", "python")
# Where pyproject.toml names source roots, under `tool`.
_ROOT_SETTINGS = (
    "setuptools.packages.find.where",
    "pytest.ini_options.pythonpath",
    "pytest.pythonpath",
    "pyright.extraPaths",
    "pdm.build.package-dir",
    "maturin.python-source",
    "uv.build-backend.module-root",
)


class PythonImports(ImportRules):
    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._search_paths: dict[str, list[str]] = {}
        self._found: dict[tuple[str, str], Module | None] = {}
        self._renamed: dict[str, str] = {}
        """Packages whose folder has another name, by setuptools' `package-dir`."""
        self._roots = list(dict.fromkeys(self._declared_roots()))

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier.startswith("<"):  # No import, but a namespace that a framework's rules fill.
            return Module(specifier, None, specifier)
        key = (importer.rpartition("/")[0], specifier)
        if key not in self._found:
            self._found[key] = self._find(*key)
        module = self._found[key]
        # `import celery` in a loose celery.py means the library, not the file itself.
        imports_itself = module and module.files == (importer,) and "." not in specifier
        return None if imports_itself and not importer.endswith("__init__.py") else module

    def is_local(self, importer: str, source: str) -> bool:
        top = source.partition(".")[0]
        return not top or bool((module := self.resolve(importer, top)) and module.files)

    def submodule(self, module: str, name: str) -> Module | None:
        return self._at(posixpath.join(module, name))

    def names_affected_by(self, path: str) -> Collection[str] | None:
        name = path.rpartition("/")[2]
        stem, extension = posixpath.splitext(path)
        if extension not in (".py", ".pyi"):
            return None if name in _MANIFESTS else ()
        # A folder is also found by other names than its own, such as `..`.
        is_package = name.startswith("__init__.") or stem in self.project.folders
        if is_package or stem in self._renamed.values():
            return None
        return [stem.rpartition("/")[2]]

    def _find(self, folder: str, specifier: str) -> Module | None:
        dotted = specifier.lstrip(".")
        parts = dotted.split(".") if dotted else []
        if levels := len(specifier) - len(dotted):
            above = folder.split("/") if folder else []
            kept = len(above) - (levels - 1)
            return self._at("/".join([*above[:kept], *parts])) if kept >= 0 else None
        if not parts:
            return None
        if parts[0] in self._renamed:
            return self._at(join(self._renamed[parts[0]], *parts[1:]))
        in_library = parts[0] in sys.stdlib_module_names
        namespace = None
        for root in self._roots if in_library else self._search_path(folder):
            top = self._at(join(root, parts[0]))
            if top is None or (in_library and not top.files):
                continue
            module = self._at(join(root, *parts))
            if module and module.files:
                return module
            if top.files:
                # A regular package hides the rest of the path, even where it lacks the module.
                return module
            namespace = namespace or module
        return namespace

    def _at(self, stem: str) -> Module | None:
        paths = self.project.paths
        package = f"{stem}/__init__" if stem else "__init__"
        for suffix in (".py", ".pyi"):
            if (path := package + suffix) in paths:
                return Module(stem, (path,))
            if (path := stem + suffix) in paths:
                return Module.of_file(path)
        return Module(stem, ()) if stem in self._python_folders else None

    @cached_property
    def _python_folders(self) -> set[str]:
        sources = (path for path in self.project.paths if path.endswith((".py", ".pyi")))
        parents = {path.rpartition("/")[0] for path in sources}
        return parents.union(*map(folders_above, parents))

    def _search_path(self, folder: str) -> list[str]:
        """Folders above the importer that are no package, then the project's roots, nearest first.

        The first is what Python puts on the path for a script and pytest for a test.
        """
        if folder not in self._search_paths:
            above = [folder, *folders_above(folder)]
            loose = [each for each in above if not self._is_package(each)]
            near = sorted(self._roots, key=lambda root: -shared_depth(root, folder))
            self._search_paths[folder] = list(dict.fromkeys([*loose[:1], *near, *loose]))
        return self._search_paths[folder]

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self.project.paths

    def _declared_roots(self) -> Iterator[str]:
        project = self.project
        if self._is_package(""):
            self._renamed[project.folder_name] = ""
        homes = [""]
        for path in project.paths:
            folder, _, name = path.rpartition("/")
            if name in _MANIFESTS:
                homes.append(folder)
                yield from (join(folder, root) for root in self._roots_in(path))
        for home in homes:
            for name in _CUSTOMARY_ROOTS:
                root = join(home, name)
                if root in project.folders and not (name and self._is_package(root)):
                    yield root

    def _roots_in(self, manifest: str) -> list[str]:
        try:
            if manifest.endswith(".toml"):
                roots, renamed = _from_pyproject(self.project.read(manifest) or "")
            elif manifest.endswith(".cfg"):
                roots, renamed = [], _from_setup_cfg(self.project.read(manifest) or "")
            else:
                return []
        except (tomllib.TOMLDecodeError, configparser.Error, RecursionError) as error:
            self.project.report(manifest, f"source roots not read: {str(error).splitlines()[0]}")
            return []
        for package, folder in renamed.items():
            if not package:
                roots.append(folder)
            else:
                self._renamed[package] = join(posixpath.dirname(manifest), folder)
        return roots


def _from_pyproject(text: str) -> tuple[list[str], dict[str, str]]:
    tools = tomllib.loads(text).get("tool")
    roots = [root for key in _ROOT_SETTINGS for root in _strings(_setting(tools, key))]
    wheel_packages = _strings(_setting(tools, "hatch.build.targets.wheel.packages"))
    roots += [posixpath.dirname(package) for package in wheel_packages]
    poetry = _setting(tools, "poetry.packages")
    for package in poetry if isinstance(poetry, list) else ():
        roots += _strings(_setting(package, "from"))
    renamed = _setting(tools, "setuptools.package-dir")
    pairs = renamed.items() if isinstance(renamed, dict) else ()
    return roots, {name: folder for name, folder in pairs if isinstance(folder, str)}


def _from_setup_cfg(text: str) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    lines = parser.get("options", "package_dir", fallback="").splitlines()
    pairs = (line.partition("=") for line in lines if "=" in line)
    return {name.strip(): folder.strip() for name, _, folder in pairs}


def _setting(table: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _strings(value: Any) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]
