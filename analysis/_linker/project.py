"""The project as the linker sees it: facts by path, import rules, and who declares which name."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Any

from msgspec import Struct

from .._facts.builder import FactsBuilder
from .._facts.model import NONE, Extension, FileFacts
from .._languages import family_of, language_named
from .._languages.language import ImportRules, Module
from .._languages.namesakes import Namesakes
from .._lowering.namespaces import EXTERNAL
from .._paths import folders_above
from .questions import (
    ANY_MEMBER,
    BASES,
    CONTENT,
    DECLARING,
    DETAILS,
    EXTENDING,
    FEW,
    FILES,
    IS_LOCAL,
    LACKS,
    MODULE,
    PREFERRED,
    QUALIFYING,
    SUBMODULE,
    WRAPPER,
    Question,
    pack,
    page_of,
    unpack,
)

_MODULES_KEPT = 1024
_NO_FILES = Namesakes()

_Index = dict[str, dict[str, list[str]]]
"""Paths, by a namespace or the name of a class, and then by the name of a member."""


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
def _prelude_facts(language: str, added: str) -> FileFacts:
    traits = language_named(language)
    if not traits.prelude:
        return FactsBuilder("").finish()
    return traits.extract(traits.prelude + added, traits.prelude_name)


class Project:
    """Answers the linker's questions, each once, apart from those that `Offers` does."""

    def __init__(
        self,
        folder_name: str,
        digests: Mapping[str, str],
        surfaces: Mapping[str, Surface],
        facts_of: Callable[[str], FileFacts],
        read: Callable[[str], str | None],
        added_prelude: Callable[[str], str],
    ) -> None:
        self.folder_name = folder_name
        self.paths: Collection[str] = digests.keys()
        parents = {path.rpartition("/")[0] for path in digests}
        self.folders: Collection[str] = parents.union(*map(folders_above, parents))
        self.surfaces = surfaces
        self.facts_of = facts_of
        self.problems: dict[str, str] = {}
        self.wrappers: Mapping[str, Mapping[str, Any]] = {}
        self._digests = digests
        self._read = read
        self._added_prelude = added_prelude
        self._rules: dict[str, ImportRules] = {}
        self._declaring: dict[tuple[str, str, str], Namesakes] = {}
        self._answers: dict[Question, Any] = {}

    def read(self, path: str) -> str | None:
        return self._read(path) if path in self._digests else None

    def prelude(self, language: str) -> FileFacts:
        """A language's built-in types, with those that its frameworks add."""
        return _prelude_facts(language, self._added_prelude(language))

    def namespaces(self, language: str) -> Collection[str]:
        return self._declared[family_of(language)].keys()

    def report(self, path: str, problem: str) -> None:
        self.problems.setdefault(path, problem)

    def rules(self, language: str) -> ImportRules:
        if language not in self._rules:
            self._rules[language] = language_named(language).import_rules(self)
        return self._rules[language]

    def answer(self, question: Question) -> Any:
        if question[0] == WRAPPER:  # These change between rounds of linking.
            return self.wrappers.get(question[2], {}).get(question[3])
        if question not in self._answers:
            self._answers[question] = self._compute(question)
        return self._answers[question]

    def _compute(self, question: Question) -> Any:
        kind, language, first, second = question
        if kind in (CONTENT, DETAILS):
            return self._digests.get(first)
        if kind == LACKS:
            facts = self.facts_of(first)
            return [second not in facts.scopes[each].names for each in facts.namespaces.values()]
        if kind == MODULE:
            return self.rules(language).resolve(first, second)
        if kind == SUBMODULE:
            return self.rules(language).submodule(first, second)
        if kind == DECLARING:
            declaring = self._declaring_in(language, first, second)
            return tuple(declaring) if len(declaring) < 2 else None
        if kind == PREFERRED:
            page, asker, module = unpack(first)
            declaring = self._declaring_in(language, module, second)
            rules, namespace = self.rules(language), _unpack_module(module)[0]
            prefer = rules.prefer_extensions if namespace.startswith(EXTERNAL) else rules.prefer
            return page_of(declaring and prefer(asker, declaring), page)
        if kind == EXTENDING:
            lists = self._extending(language, first, second)
            is_few = sum(map(len, lists)) <= FEW
            return tuple(self.extending(language, first, second)) if is_few else None
        if kind == QUALIFYING:
            return page_of(self._prefixes.get((family_of(language), second), ()), *unpack(first))
        if kind == FILES:
            return tuple(self.rules(language).files_in(first))
        assert kind == IS_LOCAL
        return self.rules(language).is_local(first, second)

    def facts_in(self, language: str, path: str) -> FileFacts | None:
        """A file's facts, or None if it is in a language that this one cannot call."""
        surface = self.surfaces.get(path)
        is_seen = surface and family_of(surface.language) == family_of(language)
        return self.facts_of(path) if is_seen else None

    def declared_in(self, language: str, namespace: str) -> Collection[str]:
        """The names in a shared namespace."""
        return self._declared[family_of(language)].get(namespace, ())

    def files_declaring(self, language: str, namespace: str) -> list[str]:
        """The files that add to a shared namespace, in order."""
        return sorted(set().union(*self._declared[family_of(language)].get(namespace, {}).values()))

    def added_to(self, language: str, class_name: str) -> Collection[str]:
        """What extensions add to the classes of a name."""
        return self._extended[family_of(language)].get(class_name, ())

    def extending(self, language: str, class_name: str, wanted: str) -> Sequence[str]:
        """The files that may add a member or `BASES` to a class of a name, or with "", anything."""
        lists = [each for each in self._extending(language, class_name, wanted) if each]
        return lists[0] if len(lists) == 1 else sorted(set().union(*lists))

    def _extending(self, language: str, class_name: str, wanted: str) -> list[list[str]]:
        added = self._extended[family_of(language)].get(class_name, {})
        names = (wanted,) if wanted in ("", BASES) else (wanted, ANY_MEMBER)
        return [added.get(name, []) for name in names]

    def _declaring_in(self, language: str, module: str, name: str) -> Namesakes:
        """The files of a module that declare a name."""
        namespace, part, files = _unpack_module(module)
        paths = self._declared[family_of(language)].get(namespace, {}).get(name)
        if paths is None:
            return _NO_FILES
        everywhere = self._shared((language, namespace, name), lambda: Namesakes(paths))
        if files is not None:
            return everywhere.among(files)
        if not part:
            return everywhere
        within = self.rules(language).within
        return self._shared((language, module, name), lambda: within(part, everywhere))

    def _shared(self, key: tuple[str, str, str], find: Callable[[], Namesakes]) -> Namesakes:
        """The same object for all who ask, since it remembers how to choose among its files."""
        found = self._declaring.get(key) or find()
        if len(found) > 1:
            self._declaring[key] = found
        return found

    @cached_property
    def _declared(self) -> dict[str, _Index]:
        found: dict[str, _Index] = defaultdict(dict)
        for path, surface in self.surfaces.items():
            for namespace, names in surface.declares.items():
                _note(found[family_of(surface.language)].setdefault(namespace, {}), names, path)
        return found

    @cached_property
    def _extended(self) -> dict[str, _Index]:
        found: dict[str, _Index] = defaultdict(dict)
        for path, surface in self.surfaces.items():
            for name, added in surface.extends.items():
                _note(found[family_of(surface.language)].setdefault(name, {}), {"", *added}, path)
        return found

    @cached_property
    def _prefixes(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], set[str]] = defaultdict(set)
        for language, classes in self._extended.items():
            for added in chain.from_iterable(classes.values()):
                prefix, dot, name = added.rpartition(".")
                if dot:
                    found[language, name].add(prefix)
        return {key: sorted(prefixes) for key, prefixes in found.items()}


def _note(paths: dict[str, list[str]], names: Collection[str], path: str) -> None:
    for name in names:
        paths.setdefault(name, []).append(path)


@lru_cache(_MODULES_KEPT)
def pack_module(module: Module) -> str:
    """A module that has a namespace, as the argument of a question."""
    return pack(module.namespace, module.part, module.files)


_unpack_module = lru_cache(_MODULES_KEPT)(unpack)
