"""The project's own npm packages, and the files that their manifests point at."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from ..._paths import folders_above, join, shared_depth
from ..language import ProjectView
from .manifests import Manifest, best_match, read_manifest, strings, table

_MANIFEST = "package.json"
_ENTRY_FIELDS = ("source", "main", "module", "types", "typings", "browser")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_LINKS = ("file:", "link:", "portal:")
_RENAMED = re.compile(r"workspace:(@?[^@]+)@.*|npm:(@?[^@]+)@workspace:.*")


class Packages:
    def __init__(self, project: ProjectView) -> None:
        self._project = project
        self._manifests: dict[str, Manifest] = {}
        self._workspaces: dict[str, list[str]] = {}

    def manifest(self, folder: str) -> Manifest:
        if folder not in self._manifests:
            self._manifests[folder] = read_manifest(self._project, join(folder, _MANIFEST))
        return self._manifests[folder]

    def around(self, path: str) -> Iterator[str]:
        """The folders above a file that hold a manifest, nearest first."""
        return (
            each for each in folders_above(path) if join(each, _MANIFEST) in self._project.paths
        )

    def find(self, importer: str, specifier: str) -> tuple[str, str] | None:
        """The folder of the package that a bare specifier names, and the subpath within it."""
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        name, subpath = "/".join(parts[:length]), "/".join(parts[length:])
        for folder in self.around(importer):
            manifest = self.manifest(folder)
            if manifest.get("name") == name:
                return folder, subpath
            for field in _DEPENDENCY_FIELDS:
                version = table(manifest.get(field)).get(name)
                if isinstance(version, str) and version.startswith(_LINKS):
                    return join(folder, version.partition(":")[2]), subpath
                if isinstance(version, str) and version.startswith("workspace:."):
                    return join(folder, version.partition(":")[2]), subpath
                if isinstance(version, str) and (renamed := _RENAMED.fullmatch(version)):
                    return self._member(importer, renamed[1] or renamed[2], subpath)
                if isinstance(version, str) and version.startswith("npm:"):
                    return None
        return self._member(importer, name, subpath)

    def declares(self, importer: str, specifier: str) -> bool:
        """Whether a manifest above a file depends on the package that a specifier starts with."""
        return any(
            f"{specifier}/".startswith(f"{name}/")
            for folder in self.around(importer)
            for field in _DEPENDENCY_FIELDS
            for name in table(self.manifest(folder).get(field))
        )

    def _member(self, importer: str, name: str, subpath: str) -> tuple[str, str] | None:
        # A namesake elsewhere in the repository counts only as a member of the same workspace.
        members = [each for each in self._by_name.get(name, ()) if self._linked(importer, each)]
        nearest = max(members, key=lambda each: shared_depth(each, importer), default=None)
        return None if nearest is None else (nearest, subpath)

    def targets(self, folder: str, subpath: str) -> list[str]:
        """Where a subpath of a package may lead, the likeliest first."""
        exports = self.manifest(folder).get("exports")
        if not any(key.startswith(".") for key in table(exports)):
            exports = {".": exports}
        found = _mapped(table(exports), f"./{subpath}" if subpath else ".")
        if not subpath:
            found += self.entries(folder)
        return [join(folder, each) for each in (*found, subpath)]

    def entries(self, folder: str) -> list[str]:
        manifest = self.manifest(folder)
        return [each for field in _ENTRY_FIELDS for each in strings(manifest.get(field))]

    def private_targets(self, folder: str, specifier: str) -> list[str]:
        """Where `imports` sends `#name`: each a relative path, or another package's specifier."""
        return _mapped(table(self.manifest(folder).get("imports")), specifier)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._project.paths:
            folder, _, name = path.rpartition("/")
            if name == _MANIFEST and isinstance(package := self.manifest(folder).get("name"), str):
                found.setdefault(package, []).append(folder)
        return found

    def _linked(self, importer: str, member: str) -> bool:
        for root in folders_above(member):
            if root and not importer.startswith(f"{root}/"):
                continue
            relative = posixpath.relpath(member, root or ".")
            verdicts = [
                not pattern.startswith("!")
                for pattern in self._workspace(root)
                if _fits(relative, join(pattern.removeprefix("!")))
            ]
            if verdicts and all(verdicts):
                return True
        return False

    def _workspace(self, root: str) -> list[str]:
        """The patterns of the workspace rooted at a folder, by npm, Yarn, pnpm, Lerna or Rush."""
        if root not in self._workspaces:
            listed = self.manifest(root).get("workspaces")
            patterns = strings(table(listed).get("packages", listed))
            patterns += strings(
                read_manifest(self._project, join(root, "lerna.json")).get("packages")
            )
            patterns += self._pnpm_patterns(join(root, "pnpm-workspace.yaml"))
            if join(root, "rush.json") in self._project.paths:
                patterns.append("**")
            self._workspaces[root] = patterns
        return self._workspaces[root]

    def _pnpm_patterns(self, path: str) -> list[str]:
        text = self._project.read(path)
        if text is None:
            return []
        import yaml

        try:
            return strings(table(yaml.safe_load(text)).get("packages"))
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            self._project.report(
                path, f"not valid YAML, so imports do not follow it: {str(error).splitlines()[0]}"
            )
            return []


def _fits(folder: str, pattern: str) -> bool:
    if "**" in pattern:
        return fnmatchcase(folder, pattern) or fnmatchcase(folder, pattern.replace("**/", ""))
    return folder.count("/") == pattern.count("/") and fnmatchcase(folder, pattern)


def _mapped(mapping: Manifest, key: str) -> list[str]:
    """The targets of every condition, in order, except that type declarations come last."""
    entry, star = best_match(mapping, key) or (None, "")
    targets: list[str] = []
    pending: list[Any] = [entry]
    while pending:
        entry = pending.pop()
        if isinstance(entry, str):
            targets.append(entry.replace("*", star))
        elif isinstance(entry, dict | list):
            pending += reversed(entry.values() if isinstance(entry, dict) else entry)
    return sorted(targets, key=lambda each: each.endswith((".d.ts", ".d.mts", ".d.cts")))
