"""Which code is a library's, so that projects which we cannot see may use its public names."""

import re
from typing import NamedTuple

from ...analysis._paths import folders_above
from .._index.rows import Node
from .context import Context
from .uses import family_of


class _Manifest(NamedTuple):
    """A manifest's file name, and what in its text marks each kind of package."""

    name: str
    published: str
    """A library, even if it also has a program."""
    packaged: str
    """A library, unless it has a program."""


_NEVER = "(?!)"
_MANIFESTS = {
    "js": _Manifest(
        r"package\.json",
        r'\A(?!.*"private"\s*:\s*true).*"(?:exports|module|types|typings|files)"\s*:',
        r'\A(?!.*"private"\s*:\s*true).*"main"\s*:',
    ),
    "py": _Manifest(
        r"pyproject\.toml|setup\.(?:py|cfg)",
        r"Programming Language ::|Intended Audience ::",
        r"\A(?!.*scripts\]).*(?:\[(?:project|build-system|tool\.poetry|metadata)\]|setup\()",
    ),
    "java": _Manifest(
        r"pom\.xml|build\.gradle(?:\.kts)?",
        r"<distributionManagement>|maven[-.]publish|java-library|android\.library",
        "",
    ),
    "cs": _Manifest(r".*\.csproj", r"<(?:PackageId|GeneratePackageOnBuild)>|<IsPackable>true", ""),
    "go": _Manifest(r"go\.mod", _NEVER, ""),
    "php": _Manifest(
        r"composer\.json", r'"type"\s*:\s*"library"', r'\A(?!.*"type"\s*:\s*"project")'
    ),
    "rb": _Manifest(r".*\.gemspec", "", ""),
    "rs": _Manifest(r"Cargo\.toml", r"\[lib\]", r"\[package\]"),
    "swift": _Manifest(r"Package\.swift", r"\.library\(", _NEVER),
}
_PRIVATE = re.compile(r"\b(?:private|fileprivate)\b")
_PRIVATE_MODULE = re.compile(r"(?:^|/)_(?!_)")


class PublicApi:
    def __init__(self, context: Context) -> None:
        self._context = context
        index = context.index
        self._names: dict[str, list[str]] = {}
        for path in index.purposes:
            folder, _, name = path.rpartition("/")
            self._names.setdefault(folder, []).append(name)
        self._routes = {n.path for n in index.of_type("endpoint") if n.purpose == "source"}
        self._libraries: dict[tuple[str, str], bool] = {}

    def holds(self, node: Node, line: str, *, is_member: bool) -> bool:
        """Whether other projects may use a node, which is declared on `line`."""
        family = family_of(node.path)
        if not self._is_library(family, node.path.rpartition("/")[0]):
            return False
        if family == "py" and not is_member and _PRIVATE_MODULE.search(node.path):
            return False
        return node.is_file or not is_private(node, line, is_member=is_member)

    def _is_library(self, family: str, folder: str) -> bool:
        if (family, folder) not in self._libraries:
            self._libraries[family, folder] = self._judge(family, folder)
        return self._libraries[family, folder]

    def _judge(self, family: str, folder: str) -> bool:
        if family not in _MANIFESTS:
            return family == "c"  # Nothing says who links to it.
        kind = _MANIFESTS[family]
        manifests = [
            (home, self._context.text(f"{home}/{name}".lstrip("/")))
            for home in folders_above(f"{folder}/_".lstrip("/"))
            for name in self._names.get(home, ())
            if re.fullmatch(kind.name, name)
        ]
        if not manifests:
            return False
        home = manifests[0][0]
        if family == "go":
            return self._can_be_imported(folder, home)
        if any(re.search(kind.published, text, re.DOTALL) for _, text in manifests):
            return True
        if family == "rs":
            return "lib.rs" in self._names.get(f"{home}/src".lstrip("/"), ())
        own = (text for each, text in manifests if each == home)
        is_packaged = any(re.search(kind.packaged, text, re.DOTALL) for text in own)
        # A solution's class libraries are parts of the application beside them.
        return is_packaged and not self._serves(family, "" if family in ("cs", "java") else home)

    def _can_be_imported(self, folder: str, home: str) -> bool:
        """Whether a Go package is open to other modules."""
        paths = (f"{folder}/{name}".lstrip("/") for name in self._names[folder])
        texts = (self._context.text(path) for path in paths if path.endswith(".go"))
        is_program = all(re.search(r"(?m)^package main\b", text) for text in texts)
        return not is_program and "internal" not in folder[len(home) :].split("/")

    def _serves(self, family: str, home: str) -> bool:
        """Whether the code below a folder is run as an application."""
        prefix = f"{home}/".lstrip("/")
        return not {"Procfile", "manage.py"}.isdisjoint(self._names.get(home, ())) or any(
            path.startswith(prefix) and family_of(path) == family for path in self._routes
        )


def is_private(node: Node, line: str, *, is_member: bool) -> bool:
    """Whether its language hides a name from other packages, by rule or by custom."""
    before = line.partition(node.name)[0]
    match family_of(node.path):
        case "py":
            return node.name.startswith("_")
        case "go":
            return not node.name[:1].isupper()
        case "rs":
            return not re.search(r"\bpub\s", before)
        case "c":
            return not is_member and "static" in before and not node.path.endswith((".h", ".hpp"))
        case "js" if not is_member:
            return "export" not in before
        case _:
            return node.name.startswith("#") or bool(_PRIVATE.search(before))
