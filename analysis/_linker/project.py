"""The project as the linker sees it: facts by path, import rules, and who declares which name.

Everything the linker learns about another file is the answer to a `Question`. A file's links stay
valid for as long as the questions asked while linking it get the same answers.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Any

from msgspec import Struct

from .._facts.builder import FactsBuilder
from .._facts.model import NONE, Extension, FileFacts
from .._languages import language_named
from .._languages.language import ImportRules
from .._paths import folders_above
from .barrels import Barrel

Question = tuple[str, str, str, str]
"""A kind, a language, and two arguments."""

CONTENT = "content"  # (path, ""): the file's digest
LACKS = "lacks"  # (path, name): for each of its namespaces, whether the name is missing
OFFERING = "offering"  # (path, name): which of its wildcard imports could supply the name
MODULE = "module"  # (importer, specifier): a Module or None
SUBMODULE = "submodule"  # (module name, member name): a Module or None
IS_LOCAL = "is-local"  # (importer, source): whether an unresolved import is a broken one
DECLARING = "declaring"  # (namespace, name): the files that declare it
PREFERRED = "preferred"  # (asker, files joined by NUL): those that count, by the manifests
EXTENDING = "extending"  # (class name, "" or what is added): the files that extend such a class

BASES, ANY_MEMBER = "<bases>", "<any>"
"""What an extension may add, besides a member of some name."""


class Surface(Struct, array_like=True, gc=False):
    """What a file adds to the project without being imported, readable without its facts."""

    language: str
    declares: dict[str, list[str]] = {}
    extends: dict[str, list[str]] = {}

    @staticmethod
    def of(language: str, facts: FileFacts) -> "Surface":
        shared = {
            namespace: list(facts.scopes[scope].names)
            for namespace, scope in facts.namespaces.items()
            if namespace
        }
        added: dict[str, set[str]] = defaultdict(set)
        for each in facts.extensions:
            added[each.name].update(_added_by(each, facts))
        return Surface(language, shared, {name: sorted(each) for name, each in added.items()})


def _added_by(extension: Extension, facts: FileFacts) -> Iterator[str]:
    if extension.bases:
        yield BASES
    for index in {extension.members, extension.statics} - {NONE}:
        yield from facts.scopes[index].names
        if facts.scopes[index].opens:
            yield ANY_MEMBER


@cache
def prelude_facts(language: str) -> FileFacts:
    traits = language_named(language)
    if not traits.prelude:
        return FactsBuilder("").finish()
    return traits.extract(traits.prelude, traits.prelude_name)


class Project:
    """Answers the linker's questions, each once."""

    def __init__(
        self,
        folder_name: str,
        digests: Mapping[str, str],
        surfaces: Mapping[str, Surface],
        facts_of: Callable[[str], FileFacts],
        read: Callable[[str], str | None],
    ) -> None:
        self.folder_name = folder_name
        self.paths: Collection[str] = digests.keys()
        parents = {path.rpartition("/")[0] for path in digests}
        self.folders: Collection[str] = parents.union(*map(folders_above, parents))
        self.surfaces = surfaces
        self.facts_of = facts_of
        self.problems: dict[str, str] = {}
        self._digests = digests
        self._read = read
        self._rules: dict[str, ImportRules] = {}
        self._barrels: dict[tuple[str, str], Barrel] = {}
        self._answers: dict[Question, Any] = {}

    def read(self, path: str) -> str | None:
        return self._read(path) if path in self._digests else None

    def namespaces(self, language: str) -> Collection[str]:
        return self._namespaces.get(language, ())

    def report(self, path: str, problem: str) -> None:
        self.problems.setdefault(path, problem)

    def rules(self, language: str) -> ImportRules:
        if language not in self._rules:
            self._rules[language] = language_named(language).import_rules(self)
        return self._rules[language]

    def answer(self, question: Question) -> Any:
        if question not in self._answers:
            self._answers[question] = self._compute(question)
        return self._answers[question]

    def _compute(self, question: Question) -> Any:
        kind, language, first, second = question
        if kind == CONTENT:
            return self._digests.get(first)
        if kind == LACKS:
            facts = self.facts_of(first)
            return [second not in facts.scopes[each].names for each in facts.namespaces.values()]
        if kind == OFFERING:
            return self._barrel(language, first).offering(second)
        if kind == MODULE:
            return self.rules(language).resolve(first, second)
        if kind == SUBMODULE:
            return self.rules(language).submodule(first, second)
        if kind == PREFERRED:
            return list(self.rules(language).prefer(first, second.split("\0")))
        if kind == IS_LOCAL:
            return self.rules(language).is_local(first, second)
        return self._contributors.get(question, [])

    def facts_in(self, language: str, path: str) -> FileFacts | None:
        """A file's facts, or None if it is in another language, so that calls never cross over."""
        surface = self.surfaces.get(path)
        return self.facts_of(path) if surface and surface.language == language else None

    def _barrel(self, language: str, path: str) -> Barrel:
        if (language, path) not in self._barrels:
            self._barrels[language, path] = Barrel(
                path,
                partial(self.facts_in, language),
                lambda importer, specifier: self.answer((MODULE, language, importer, specifier)),
            )
        return self._barrels[language, path]

    @cached_property
    def _contributors(self) -> dict[Question, list[str]]:
        found: dict[Question, list[str]] = defaultdict(list)
        for path, surface in self.surfaces.items():
            for namespace, names in surface.declares.items():
                for name in names:
                    found[DECLARING, surface.language, namespace, name].append(path)
            for name, added in surface.extends.items():
                for each in ("", *added):
                    found[EXTENDING, surface.language, name, each].append(path)
        return found

    @cached_property
    def _namespaces(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for surface in self.surfaces.values():
            found[surface.language].update(surface.declares)
        return found
