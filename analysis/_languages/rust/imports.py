"""Where Rust finds a module. A specifier is one of the words below, then a space and a name."""

from collections.abc import Collection

from ..language import ImportRules, Module, ProjectView
from .cargo import Cargo
from .module_tree import ModuleTree

CRATE = "crate"
SUPER = "super"
CHILD = "mod"
"""What `mod x;` declares. The name starts with the inline modules around the declaration."""
ENCLOSING = "enclosing"
"""The module at a path from the crate root, but only if the importer lies within it."""
EXTERN = "extern"
ROOT_2015 = "2015"
"""The crate root, but only in the edition where `use` paths start there."""
MACROS = "macros"
"""The `macro_rules!` of the crate that is named, or of this one. Also their shared namespace."""

_OWN_CRATE = ("", "crate", "self", "super")


def outside_name(specifier: str) -> str:
    """Only another crate can be outside the project."""
    kind, _, name = specifier.partition(" ")
    return name if kind in (EXTERN, MACROS) and name not in _OWN_CRATE else ""


class RustImports(ImportRules):
    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._cargo = Cargo(project)
        self._tree = ModuleTree(project, self._cargo)
        crates = self._tree.crate_files.items()
        self._crates = {root: dict.fromkeys(sorted(files)) for root, files in crates}

    def resolve(self, importer: str, specifier: str) -> Module | None:
        kind, _, name = specifier.partition(" ")
        place = self._tree.places.get(importer)
        if place is None:
            return None
        if kind == CHILD:
            files = self._tree.children.get((importer, name))
            return Module(files[0], tuple(dict.fromkeys(files))) if files else None
        if kind == SUPER:
            inline = "::".join(place.inline)
            namespace = inline and f"{CHILD} {inline}"
            return Module(place.parent, (place.parent,), namespace) if place.parent else None
        if kind == ENCLOSING:
            return self._enclosing(importer, name)
        package = self._cargo.package_of(place.root)
        root = place.root
        if kind == ROOT_2015 and (package is None or not self._cargo.is_2015(package)):
            return None
        if kind in (EXTERN, MACROS) and name not in _OWN_CRATE:
            root = "" if package is None else self._cargo.crates(package).get(name, "")
        if kind == MACROS:
            return Module(root, None, MACROS, root) if root in self._crates else None
        return Module.of_file(root) if root in self.project.paths else None

    def files_in(self, part: str) -> Collection[str]:
        return self._crates.get(part, ())

    def _enclosing(self, importer: str, module_path: str) -> Module | None:
        places = self._tree.places
        chain = [importer]
        while parent := places[chain[-1]].parent:
            chain.append(parent)
        path = chain.pop()
        for name in module_path.split("::"):
            if not chain or chain[-1] not in self._tree.children.get((path, name), ()):
                return None
            path = chain.pop()
        return Module.of_file(path)

    def is_local(self, importer: str, source: str) -> bool:
        # A `use` that leads nowhere may name what a macro makes, so only `mod` can be broken.
        return source.startswith(f"{CHILD} ")
