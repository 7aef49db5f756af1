"""Packages, and the Maven and Gradle modules that hold them. Kotlin follows the same rules."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from ..._paths import folders_above, join
from ..namesakes import Namesakes
from ..namespace_imports import NamespaceImports
from ..xml_manifests import read_xml

DEFAULT_PACKAGE = "<default>"
_DESCRIBED = ("java.util.", "kotlin.collections.")
_GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_GRADLE_COMMENT = re.compile(r"(?m)^[ \t]*//.*")
_GRADLE_PROJECT = re.compile(r"""\bproject\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)["']""")
_GRADLE_ACCESSOR = re.compile(r"\bprojects\.([\w.]+)")
_TEST_SOURCES = re.compile(r"(?:^|/)src/(?:test|[a-z]+Test)")


def split_import(segments: list[str], members: int) -> tuple[str, list[str]]:
    """The package and the names inside it, of which there are at least `members`.

    The first capital is only where the search starts: a package may still be found further on.
    """
    most = max(len(segments) - members, 0)
    count = next((n for n, each in enumerate(segments[:most]) if each[:1].isupper()), most)
    return ".".join(segments[:count]), segments[count:]


def outside_name(specifier: str) -> str:
    """A package's name for framework rules. What the prelude describes goes by its own name."""
    return "" if specifier.startswith("<") or f"{specifier}.".startswith(_DESCRIBED) else specifier


class JvmImports(NamespaceImports):
    language = "java"

    def is_local(self, importer: str, source: str) -> bool:
        package, names = split_import(source.split("."), 1)
        # Only a class is sure to be missing.
        return (
            names[0][:1].isupper()
            and names[0] not in ("R", "BuildConfig")  # Android's build generates these.
            and package in self.project.namespaces(self.language)
        )

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        if _is_main(asker):
            declaring = declaring.where(_is_main) or declaring
        return super().prefer(asker, self.in_nearest_module(asker, declaring) or declaring)

    def is_manifest(self, file_name: str) -> bool:
        return file_name == "pom.xml" or file_name in _GRADLE_BUILDS

    def dependencies(self, manifest: str) -> Iterable[str]:
        if manifest.endswith(_GRADLE_BUILDS):
            return self._gradle_dependencies(manifest)
        root = read_xml(self.project, manifest)
        listed = root.iterfind("{*}dependencies/{*}dependency/{*}artifactId")
        names = ((each.text or "").strip() for each in listed)
        return [self._artifacts[name] for name in names if name in self._artifacts]

    def _gradle_dependencies(self, manifest: str) -> Iterable[str]:
        text = _GRADLE_COMMENT.sub("", self.project.read(manifest) or "")
        roots = (
            folder
            for folder in folders_above(manifest)
            if any(join(folder, name) in self.project.paths for name in _GRADLE_SETTINGS)
        )
        root = next(roots, "")
        named = [each.strip(":").split(":") for each in _GRADLE_PROJECT.findall(text)]
        named += [each.split(".") for each in _GRADLE_ACCESSOR.findall(text)]
        keys = (_accessor_form(join(root, *each)) for each in named)
        return [self._by_accessor[key] for key in keys if key in self._by_accessor]

    @cached_property
    def _by_accessor(self) -> dict[str, str]:
        return {_accessor_form(folder): folder for folder in self.manifests}

    @cached_property
    def _artifacts(self) -> dict[str, str]:
        return {
            read_xml(self.project, path).findtext("{*}artifactId", "").strip(): folder
            for folder, paths in self.manifests.items()
            for path in paths
            if path.endswith(".xml")
        }


def _is_main(path: str) -> bool:
    return not _TEST_SOURCES.search(path)


def _accessor_form(folder: str) -> str:
    """Gradle's `projects.myLib` stands for `my-lib` and `my_lib`."""
    return folder.replace("-", "").replace("_", "").lower()
