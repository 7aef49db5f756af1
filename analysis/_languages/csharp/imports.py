"""Namespaces, and the MSBuild projects that hold them."""

from collections.abc import Iterable, Sequence

from ..._paths import join
from ..namesakes import Namesakes
from ..namespace_imports import NamespaceImports
from ..xml_manifests import read_xml


class CSharpImports(NamespaceImports):
    language = "csharp"

    def is_manifest(self, file_name: str) -> bool:
        return file_name.lower().endswith(".csproj")

    def dependencies(self, manifest: str) -> Iterable[str]:
        folder = manifest.rpartition("/")[0]
        return [
            join(folder, each.get("Include", "").replace("\\", "/")).rpartition("/")[0]
            for each in read_xml(self.project, manifest).iterfind(".//{*}ProjectReference")
        ]

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """Namesakes in one project are parts of one type, and the same part stands for them all."""
        folder = asker.rpartition("/")[0]
        parts = self.in_nearest_module(asker, declaring) or declaring.nearest(folder)
        return [parts.least(_shortest_name)]


def _shortest_name(path: str) -> tuple[int, str]:
    return len(path.rpartition("/")[2]), path
