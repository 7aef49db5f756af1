"""Which of the many files that extend classes of one name could add something to one of them.

Surfaces tell most look-ups where to go. This is for the rest: a thousand classes that share a name
and a method, or a thousand parts of one class that all name a supertype or open something.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from .._facts.model import NONE
from .barrels import Barrel, BarrelIndex, Holder, Holders, ScopeAt
from .evaluator import Evaluator
from .offers import Offers
from .project import Project
from .questions import BASES
from .values import Symbol

ClassId = tuple[str, str]
"""A class's path and key, which stay the same when the rest of its file is edited."""


@dataclass
class _Parts:
    """The extensions of one class."""

    paths: list[str] = field(default_factory=list)
    scopes: list[list[Holder]] = field(default_factory=list)
    bases: dict[ClassId, str] = field(default_factory=dict)
    """For each supertype, the first file that gives it. Naming it again changes nothing."""
    members: Barrel | None = None


class ExtensionIndex(Offers):
    """Leaves out the extensions that are of another class, or that have nothing to add."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._barrels = BarrelIndex(project)
        self._holders: dict[str, Holders] = {}
        self._classes: dict[tuple[str, str], dict[ClassId, _Parts]] = {}
        self._found: dict[tuple[str, ClassId, str], list[str]] = {}

    def in_scope(self, language: str, path: str, scope: int, name: str) -> Sequence[int]:
        return self._barrels.in_scope(language, path, scope, name)

    def to_class(self, language: str, cls: ClassId, class_name: str, wanted: str) -> Sequence[str]:
        if (language, class_name) not in self._classes:
            self._classes[language, class_name] = self._read(language, class_name)
        if (parts := self._classes[language, class_name].get(cls)) is None:
            return ()
        if (language, cls, wanted) not in self._found:
            paths = self._adding(language, parts, wanted)
            self._found[language, cls, wanted] = list(dict.fromkeys(paths))
        return self._found[language, cls, wanted]

    def _adding(self, language: str, parts: _Parts, wanted: str) -> list[str]:
        if not wanted:
            return parts.paths
        if wanted == BASES:
            return list(parts.bases.values())
        if parts.members is None:
            if language not in self._holders:
                self._holders[language] = Holders(self._barrels, language)
            parts.members = Barrel(self._holders[language], parts.scopes)
        return [parts.paths[position] for position in parts.members.offering(wanted)]

    def _read(self, language: str, class_name: str) -> dict[ClassId, _Parts]:
        classes: dict[ClassId, _Parts] = defaultdict(_Parts)
        for path in sorted(self.project.extending(language, class_name, "")):
            with closing(Evaluator(self._barrels, language)) as evaluator:
                hierarchy = evaluator.hierarchy
                for cls, extensions in hierarchy.extensions_in(path, class_name).items():
                    parts = classes[_id(cls)]
                    for unit, extension, _ in extensions:
                        scopes = {extension.members, extension.statics} - {NONE}
                        parts.paths.append(path)
                        parts.scopes.append([ScopeAt(path, each) for each in scopes])
                        for base in extension.bases:
                            for supertype in hierarchy.supertypes(unit, base):
                                parts.bases.setdefault(_id(supertype.cls), path)
        return classes


def _id(cls: Symbol) -> ClassId:
    return cls.unit.path, cls.definition.key
