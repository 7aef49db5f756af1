"""Namespaces, and the MSBuild projects that hold them."""

import re
from collections.abc import Iterable, Sequence

from ..._lowering.namespaces import ROOT
from ..._paths import folders_above, join
from ..language import Module
from ..namesakes import Namesakes
from ..namespace_imports import NamespaceImports
from ..xml_manifests import read_xml

RAZOR = (".razor", ".cshtml")
IMPORTS_FILES = ("_Imports.razor", "_ViewImports.cshtml")

# What a Razor file imports without saying so.
CODE_BEHIND = "<code-behind>"
FOLDER_IMPORTS = "<folder imports>"
OWN_NAMESPACE = "<own namespace>"
"""With a number after it: the namespace that many levels above the one that its folder gives."""
MAX_NAMESPACE_DEPTH = 6

EXTENSIONS_OF = "<extensions of>"
"""With a class's full name after it: a name that is in scope wherever its extensions are."""
# Each SDK has its own implicit usings, and all of them are under these.
_SDK_NAMESPACES = ("System", "Microsoft")
_SHARED_SETTINGS = ("Directory.Build.props", "Directory.Build.targets")


def outside_name(specifier: str) -> str:
    """A namespace's name for framework rules. Those that the lowering makes up have none."""
    name = specifier.removeprefix(f"{ROOT}.")
    return "" if name.startswith("<") else name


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

    def resolve(self, importer: str, specifier: str) -> Module | None:
        paths = self.project.paths
        if specifier == CODE_BEHIND:
            return Module.of_file(path) if (path := f"{importer}.cs") in paths else None
        if specifier == FOLDER_IMPORTS:
            name = IMPORTS_FILES[importer.endswith(".cshtml")]
            above = (join(each, name) for each in folders_above(importer))
            found = tuple(each for each in above if each in paths and each != importer)
            return Module(found[0], found) if found else None
        if specifier.startswith(EXTENSIONS_OF):
            is_used = self._project_uses(importer, specifier.removeprefix(EXTENSIONS_OF))
            return Module(specifier, ()) if is_used else None
        if specifier.startswith(OWN_NAMESPACE):
            parts = self._folder_namespace(importer)
            kept = len(parts) - int(specifier.removeprefix(OWN_NAMESPACE))
            specifier = ".".join(parts[: max(kept, 0)])
        return super().resolve(importer, specifier)

    def _project_uses(self, path: str, cls: str) -> bool:
        """Whether the build gives a file a using of a class or of its namespace."""
        if cls.partition(".")[0] in _SDK_NAMESPACES:
            return True
        module = self.module_of(path)
        shared = (join(folder, name) for folder in folders_above(path) for name in _SHARED_SETTINGS)
        own = [] if module is None else self.manifests[module]
        return any(
            each.get("Include") in (cls, cls.rpartition(".")[0])
            for manifest in (*own, *filter(self.project.paths.__contains__, shared))
            for each in read_xml(self.project, manifest).iterfind(".//{*}Using")
        )

    def _folder_namespace(self, path: str) -> list[str]:
        """The project's root namespace, and the folders from the project to a file."""
        if (module := self.module_of(path)) is None:
            return path.split("/")[:-1]
        manifest = self.manifests[module][0]
        stated = read_xml(self.project, manifest).findtext(".//{*}RootNamespace")
        root = stated or manifest.rpartition("/")[2].rpartition(".")[0]
        folders = path.removeprefix(module).strip("/").split("/")[:-1]
        return re.sub(r"[^\w.]", "_", ".".join([root.strip(), *folders])).split(".")

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """Namesakes in one project are parts of one type, and the same part stands for them all."""
        return [self.prefer_extensions(asker, declaring).least(_shortest_name)]

    def prefer_extensions(self, asker: str, declaring: Namesakes) -> Namesakes:
        """All those of the nearest project, since usings and arguments choose among them."""
        folder = asker.rpartition("/")[0]
        return self.in_nearest_module(asker, declaring) or declaring.nearest(folder)


def _shortest_name(path: str) -> tuple[int, str]:
    return len(path.rpartition("/")[2]), path
