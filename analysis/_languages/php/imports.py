"""Where PHP finds a file: by Composer's autoloading rules, or by a path that is required."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ....storage._graph_file import decode_json
from ..._paths import folders_above, join, shared_depth
from ..language import ImportRules, Module, ProjectView

SYMBOLS = "symbols"
"""The namespace of every class and function, under its full name in lower case."""
_MAX_PREFIX = 16
"""The most segments that an autoloading rule's namespace may have."""


class PhpImports(ImportRules):
    """A specifier is `SYMBOLS`, a backslash and a class, `./` and a path, or `/` and a path.

    The first kind of path starts at the file's own folder; the second is on the include path.
    """

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._folders: dict[str, list[str]] = defaultdict(list)
        """For each namespace, the folders that hold its classes."""
        for path in project.paths:
            if posixpath.basename(path) == "composer.json":
                self._read_manifest(path)

    def resolve(self, importer: str, specifier: str) -> Module | None:
        if specifier == SYMBOLS:
            return Module(SYMBOLS, None, SYMBOLS)
        if specifier.startswith("\\"):
            stems = sorted(self._stems(specifier[1:]), key=lambda s: -shared_depth(s, importer))
            candidates = [f"{stem}.php" for stem in stems]
        elif specifier.startswith("./"):
            candidates = [join(posixpath.dirname(importer), specifier)]
        else:
            # The include path and the working folder are set at run time, usually to one above.
            candidates = [join(folder, specifier[1:]) for folder in folders_above(importer)]
        return next((Module.of_file(p) for p in candidates if p in self.project.paths), None)

    def is_local(self, importer: str, source: str) -> bool:
        if source.startswith(("./", "../")):
            return "vendor/" not in source
        # Other packages may share a prefix, but not a folder. A `use` may also name a namespace.
        folders = self.project.folders
        stems = list(self._stems(source, least=1))
        is_namespace = any(stem in folders for stem in stems)
        return not is_namespace and any(posixpath.dirname(stem) in folders for stem in stems)

    def _stems(self, name: str, least: int = 0) -> Iterator[str]:
        parts = name.split("\\")
        for length in range(min(len(parts), _MAX_PREFIX), least - 1, -1):
            for folder in self._folders.get("\\".join(parts[:length]), ()):
                yield join(folder, *parts[length:])

    def _read_manifest(self, path: str) -> None:
        try:
            manifest = decode_json((self.project.read(path) or "{}").encode())
        except (ValueError, RecursionError) as error:
            self.project.report(path, f"autoloading rules not read: {error}")
            return
        for section in ("autoload", "autoload-dev"):
            for standard in ("psr-4", "psr-0"):
                for prefix, listed in _table(_table(manifest, section), standard).items():
                    prefix = prefix.strip("\\")
                    below = prefix.split("\\") if standard == "psr-0" else []
                    self._folders[prefix] += [
                        join(posixpath.dirname(path), folder, *below)
                        for folder in (listed if isinstance(listed, list) else [listed])
                        if isinstance(folder, str)
                    ]


def _table(parent: Any, key: str) -> dict[str, Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}
