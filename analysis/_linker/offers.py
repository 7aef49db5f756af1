"""Answers `OFFERING`: which of a scope's many wildcard imports, or of a class's many extensions,
could supply a name.

An answer may list too much, but never too little. The plain one here leaves out nothing. The
indexes in `barrels` and `extension_index` narrow it by evaluating, once for all who ask, what each
asker would otherwise evaluate for itself. Each index evaluates with the answers of the one below,
so that none depends on itself or on the order of the questions. On top, `interface_index` answers
which interfaces a set of methods meets. That answer is exact, and no evaluation asks for it.
"""

from collections.abc import Sequence
from typing import Any

from .project import Project
from .questions import OFFERING, Question, page_of, unpack

IN_SCOPE = "scope"
"""Starts a place, before a file's path and the position of one of its scopes."""
TO_CLASS = "class"
"""Starts a place, before the path, the key and the name of a class."""
MET_BY = "methods"
"""Starts a place, before a type's file. In place of a name come the digests of its methods."""


Interface = tuple[str, str]
"""An interface's path and key."""


class Offers:
    """Answers any question. All but `OFFERING` are passed on to the project."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def answer(self, question: Question) -> Any:
        kind, language, first, name = question
        if kind != OFFERING:
            return self.project.answer(question)
        page, place, path, *rest = unpack(first)
        if place == MET_BY:
            return page_of(self.interfaces_met(language, path, name.split()), page)
        if place == TO_CLASS:
            return page_of(self.to_class(language, (path, rest[0]), rest[1], name), page)
        # A question is asked again after an edit, which may have removed the scope.
        facts = self.project.facts_in(language, path)
        if facts is None or rest[0] >= len(facts.scopes):
            return []
        return page_of(self.in_scope(language, path, rest[0], name), page)

    def in_scope(self, language: str, path: str, scope: int, name: str) -> Sequence[int]:
        """Positions among the scope's `opens`, in order."""
        return range(len(self.project.facts_of(path).scopes[scope].opens))

    def to_class(
        self, language: str, cls: tuple[str, str], class_name: str, wanted: str
    ) -> Sequence[str]:
        """The files, in order, whose extensions could give a class a member or `BASES`.

        If nothing is `wanted`, those that extend the class at all.
        """
        return self.project.extending(language, class_name, wanted)

    def interfaces_met(self, language: str, path: str, methods: list[str]) -> Sequence[Interface]:
        """The implicit interfaces that ask for no other methods. Only the topmost index knows."""
        raise NotImplementedError
