"""What a language gives the shared linker: an extractor, import rules and a few traits."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec import Struct

from .._facts.model import FileFacts
from .namesakes import Namesakes


class Module(Struct, frozen=True, array_like=True):
    """Something importable: one file, a package or a namespace.

    Its members are what `files` declare under `namespace`; None stands for every file of the
    language, or of the `part` of the project that is named. A part takes the place of a long list
    that each of those files would otherwise be given. `name` and `part` are the import rules' own
    handles, which they get back in `submodule` and `files_in`.
    """

    name: str
    files: tuple[str, ...] | None
    namespace: str = ""
    part: str = ""

    @staticmethod
    def of_file(path: str) -> "Module":
        return Module(path, (path,))


class ProjectView(Protocol):
    """All that import rules may look at."""

    @property
    def folder_name(self) -> str:
        """The name of the root folder, for a project that is itself one package."""
        ...

    @property
    def paths(self) -> Collection[str]:
        """Every file of the project, in sorted order, with a quick `in`."""
        ...

    @property
    def folders(self) -> Collection[str]:
        """Every folder that holds a file at any depth. The root is the empty string."""
        ...

    def read(self, path: str) -> str | None:
        """A manifest's text, or None if it is not a file of the project."""
        ...

    def namespaces(self, language: str) -> Collection[str]:
        """The shared namespaces that a language's files declare."""
        ...

    def report(self, path: str, problem: str) -> None:
        """Tell the user that a manifest could not be understood."""
        ...


class ImportRules:
    """How a language finds modules. Answers depend only on the arguments and the project."""

    def __init__(self, project: ProjectView) -> None:
        self.project = project

    def resolve(self, importer: str, specifier: str) -> Module | None:
        """The project's module for a `ModuleNamed`, or None if it is external or missing."""
        raise NotImplementedError

    def names_affected_by(self, path: str) -> Collection[str] | None:
        """If this file comes or goes, only imports that hold one of these names can change.

        None, the safe default, says that any may. Other files of its type stay in its folder.
        """
        return None

    def is_local(self, importer: str, source: str) -> bool:
        """Whether an import that was not resolved points into the project, and so is broken."""
        return False

    def can_see(self, asker: str, path: str) -> bool:
        """Whether one file's types could be used as another's implicit interfaces."""
        return True

    def submodule(self, module: str, name: str) -> Module | None:
        """The module reached as a member of another, which is given by its `name`."""
        return None

    @property
    def has_submodules(self) -> bool:
        return type(self).submodule is not ImportRules.submodule

    def files_in(self, part: str) -> Collection[str]:
        """The files of a module's `part`, in sorted order, with a quick `in`."""
        return ()

    def within(self, part: str, declaring: Namesakes) -> Namesakes:
        """Of the files that declare a name, those in a module's `part`."""
        return declaring.among(self.files_in(part))

    def prefer(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """Which files count when several declare one name in a namespace: here, the nearest."""
        return declaring.nearest(asker.rpartition("/")[0])

    def prefer_extensions(self, asker: str, declaring: Namesakes) -> Sequence[str]:
        """`prefer`, for the files that give an outside type a member of one name."""
        return self.prefer(asker, declaring)


@dataclass(frozen=True)
class Language:
    """Everything particular to one language. Calls cross only within a `family_of` them.

    extract: facts from a file's text and its path, which may only select a dialect.
    prelude: declarations of the built-in types, written in the language, under `prelude_name`.
        They carry types through containers, and never become nodes.
    constructors: the member names that run when a class is called.
    call_member: the member that runs when an instance is called.
    delegate_member: a member whose value supplies the members that its class lacks.
    keys_member: a member whose value declares the names, but not the types, of the others.
    overloads: whether functions of one name in different classes or files compete for a call.
    nearest_base_first: search supertypes by depth rather than in C3 order.
    implicit_interfaces: whether a type implements an interface just by having its methods.
    in_wildcard: whether a wildcard import takes a name, when the file gives no list.
    declared_encoding: the codec that a file names for itself.
    outside_name: the dotted name by which framework rules know a module from outside the project.
    element_member: the member by which a loop takes each item of a list.
    transparent_members: those that, of something outside the project, go by that thing's own name.
    """

    name: str
    extract: Callable[[str, str], FileFacts]
    import_rules: Callable[[ProjectView], ImportRules]
    prelude: str = ""
    prelude_name: str = ""
    constructors: tuple[str, ...] = ()
    call_member: str = ""
    delegate_member: str = ""
    keys_member: str = ""
    overloads: bool = False
    nearest_base_first: bool = False
    implicit_interfaces: bool = False
    in_wildcard: Callable[[str], bool] = lambda name: True
    declared_encoding: Callable[[bytes], str] = lambda data: "utf-8"
    outside_name: Callable[[str], str] = lambda specifier: specifier
    element_member: str = ""
    transparent_members: tuple[str, ...] = ()
