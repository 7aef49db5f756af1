"""What Cargo manifests say: each package's crates, its edition and its local dependencies."""

import posixpath
import tomllib
from collections.abc import Iterator
from typing import Any

from ..._paths import folders_above, join
from ..language import ProjectView

_Table = dict[str, Any]

_DEPENDENCY_TABLES = (
    "dependencies",
    "dev-dependencies",
    "dev_dependencies",
    "build-dependencies",
    "build_dependencies",
)
_TARGET_TABLES = ("bin", "test", "example", "bench")
_TARGET_FOLDERS = ("src/bin", "tests", "examples", "benches")


class Cargo:
    """A package is named by its folder."""

    def __init__(self, project: ProjectView) -> None:
        self._project = project
        self._manifests = {
            posixpath.dirname(path): self._read(path)
            for path in project.paths
            if posixpath.basename(path) == "Cargo.toml"
        }
        self._crates: dict[str, dict[str, str]] = {}

    def _read(self, path: str) -> _Table:
        try:
            return tomllib.loads(self._project.read(path) or "")
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            self._project.report(path, f"not valid TOML ({error}); its dependencies are unknown")
            return {}

    def package_of(self, path: str) -> str | None:
        return next((each for each in folders_above(path) if each in self._manifests), None)

    def library(self, package: str) -> str:
        return join(package, _text(self._manifests[package], "lib", "path") or "src/lib.rs")

    def declared_roots(self) -> Iterator[str]:
        """The crate roots that manifests name or imply, libraries first. Some may not exist."""
        yield from map(self.library, self._manifests)
        for package, manifest in self._manifests.items():
            yield join(package, "src/main.rs")
            yield join(package, _text(manifest, "package", "build") or "build.rs")
            for kind in _TARGET_TABLES:
                if isinstance(targets := manifest.get(kind), list):
                    yield from (join(package, _text(target, "path")) for target in targets)

    def is_discovered_root(self, path: str) -> bool:
        """Whether Cargo makes a crate of a file just because of where it lies."""
        package = self.package_of(path)
        folder = posixpath.dirname(path.removesuffix("/main.rs"))
        return package is not None and any(folder == join(package, f) for f in _TARGET_FOLDERS)

    def is_2015(self, package: str) -> bool:
        settings = _table(self._manifests[package], "package")
        return bool(settings) and settings.get("edition", "2015") == "2015"

    def crates(self, package: str) -> dict[str, str]:
        """The project's libraries that a package's code can name, with their root files."""
        if package not in self._crates:
            own = {self._library_name(package): self.library(package)}
            self._crates[package] = own | dict(self._dependencies(package))
        return self._crates[package]

    def _library_name(self, package: str) -> str:
        manifest = self._manifests[package]
        name = _text(manifest, "lib", "name") or _text(manifest, "package", "name")
        return name.replace("-", "_")

    def _dependencies(self, package: str) -> Iterator[tuple[str, str]]:
        manifest, workspace = self._manifests[package], self._workspace(package)
        shared = self._manifests.get(workspace, {})
        for holder in (manifest, *_table(manifest, "target").values()):
            for kind in _DEPENDENCY_TABLES:
                for key, entry in _table(holder, kind).items():
                    base = package
                    if isinstance(entry, dict) and entry.get("workspace"):
                        base, entry = workspace, _table(shared, "workspace", "dependencies", key)
                    renamed, path = _text(entry, "package"), _text(entry, "path")
                    if not path:
                        base, path = workspace, _patched_path(shared, renamed or key)
                    if path and (folder := join(base, path)) in self._manifests:
                        name = key.replace("-", "_") if renamed else self._library_name(folder)
                        yield name, self.library(folder)

    def _workspace(self, package: str) -> str:
        if named := _text(self._manifests[package], "package", "workspace"):
            return join(package, named)
        folders = (package, *folders_above(package))
        return next((f for f in folders if "workspace" in self._manifests.get(f, ())), package)


def _patched_path(manifest: _Table, name: str) -> str:
    paths = (_text(source, name, "path") for source in _table(manifest, "patch").values())
    return next(filter(None, paths), "")


def _table(value: Any, *keys: str) -> _Table:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _text(value: Any, *keys: str) -> str:
    found = _table(value, *keys[:-1]).get(keys[-1])
    return found.replace("\\", "/") if isinstance(found, str) else ""
