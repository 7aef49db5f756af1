"""What tsconfig.json and jsconfig.json say about where modules are."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..._paths import folders_above, join
from ..language import ProjectView
from .manifests import Manifest, best_match, read_manifest, strings, table

_NAMES = ("tsconfig.json", "jsconfig.json")
_CONFIG_FOLDER = "${configDir}"
_MAX_EXTENDS = 50


@dataclass(frozen=True)
class Config:
    """Settings after `extends`. Each folder is a project path, or starts with `${configDir}`."""

    folder: str
    base_url: str | None = None
    paths: Manifest = field(default_factory=dict)
    paths_folder: str = ""
    out_dir: str | None = None
    root_dir: str | None = None
    root_dirs: tuple[str, ...] = ()
    includes: tuple[str, ...] | None = None
    references: tuple[str, ...] = ()

    def place(self, path: str) -> str:
        if path.startswith(_CONFIG_FOLDER):
            return join(self.folder, "." + path.removeprefix(_CONFIG_FOLDER))
        return path

    def aliases(self, specifier: str) -> list[str]:
        """Where `paths` sends a specifier."""
        targets, star = best_match(self.paths, specifier) or ([], "")
        base = self.paths_folder if self.base_url is None else self.place(self.base_url)
        return [self.place(_below(base, each.replace("*", star, 1))) for each in strings(targets)]

    def covers(self, path: str) -> bool:
        """Whether `include` or `files` may take a file, going by the folders before any `*`."""
        roots = (self.folder,) if self.includes is None else map(self.place, self.includes)
        return any(not root or f"{path}/".startswith(f"{root}/") for root in roots)


def _below(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    return path if path.startswith(_CONFIG_FOLDER) else join(folder, path)


class Configs:
    def __init__(self, project: ProjectView, in_package: Callable[[str, str], list[str]]) -> None:
        """`in_package` gives the paths that a specifier may mean in the project's own packages."""
        self._project = project
        self._in_package = in_package
        self._loaded: dict[str, Config] = {}

    def in_folder(self, folder: str) -> Config | None:
        paths = (join(folder, name) for name in _NAMES)
        return next((self._load(path, 0) for path in paths if path in self._project.paths), None)

    def governing(self, path: str) -> list[Config]:
        """The configurations that may compile a file, the likeliest first.

        That is the nearest, or a project it refers to. Those further up follow only if it has no
        `paths` of its own, as when it extends a file that is generated or not checked in.
        """
        found: list[Config] = []
        for folder in folders_above(path):
            if config := self.in_folder(folder):
                referred = (self._load(each, 0) for each in config.references)
                found += [each for each in referred if each.covers(path)]
                found.append(config)
                if any(each.paths for each in found):
                    break
        return found

    def _load(self, path: str, depth: int) -> Config:
        if path not in self._loaded:
            folder = posixpath.dirname(path)
            config = self._loaded[path] = Config(folder)  # Files may extend each other.
            manifest = read_manifest(self._project, path)
            for name in strings(manifest.get("extends")) if depth < _MAX_EXTENDS else ():
                if parent := self._find(path, name):
                    config = _inherit(config, self._load(parent, depth + 1))
            listed = manifest.get("references")
            referred = (
                [table(each).get("path") for each in listed] if isinstance(listed, list) else []
            )
            references = (self._existing(_below(folder, each)) for each in strings(referred))
            config = replace(config, references=tuple(filter(None, references)))
            self._loaded[path] = _with_settings(config, manifest)
        return self._loaded[path]

    def _find(self, path: str, name: str) -> str | None:
        if name.startswith("."):
            return self._existing(_below(posixpath.dirname(path), name))
        return next(filter(None, map(self._existing, self._in_package(path, name))), None)

    def _existing(self, path: str) -> str | None:
        options = (path, f"{path}.json", join(path, _NAMES[0]))
        return next(
            (each for each in options if each in self._project.paths and each.endswith(".json")),
            None,
        )


def _inherit(config: Config, parent: Config) -> Config:
    names = ("base_url", "out_dir", "root_dir", "includes")
    settings = {name: value for name in names if (value := getattr(parent, name)) is not None}
    if parent.paths:
        settings |= {"paths": parent.paths, "paths_folder": parent.paths_folder}
    return replace(config, root_dirs=parent.root_dirs or config.root_dirs, **settings)


def _with_settings(config: Config, manifest: Manifest) -> Config:
    options, folder = table(manifest.get("compilerOptions")), config.folder
    settings: Manifest = {
        name: _below(folder, options[key])
        for name, key in (("base_url", "baseUrl"), ("out_dir", "outDir"), ("root_dir", "rootDir"))
        if isinstance(options.get(key), str)
    }
    if "paths" in options:
        settings |= {"paths": table(options["paths"]), "paths_folder": folder}
    if "rootDirs" in options:
        settings["root_dirs"] = tuple(_below(folder, each) for each in strings(options["rootDirs"]))
    if "include" in manifest or "files" in manifest:
        patterns = strings(manifest.get("include")) + strings(manifest.get("files"))
        fixed = (
            each.partition("*")[0].rpartition("/")[0] if "*" in each else each for each in patterns
        )
        settings["includes"] = tuple(_below(folder, each) for each in fixed)
    return replace(config, **settings)
