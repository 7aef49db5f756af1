"""Which of a project's implicit interfaces a set of methods meets.

Each interface is read once, into a trie of its sorted methods. A type follows only the branches
whose methods it has, so it is never compared with the interfaces one by one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing

from .._facts.model import IMPLICIT_INTERFACES
from .evaluator import Evaluator
from .extension_index import ExtensionIndex
from .method_sets import MethodSets
from .offers import Interface
from .project import Project
from .values import Class, Object


class _Trie:
    def __init__(self) -> None:
        self.interfaces: list[Interface] = []
        self.branches: dict[str, _Trie] = defaultdict(_Trie)

    def add(self, methods: list[str], interface: Interface) -> None:
        node = self
        for method in methods:
            node = node.branches[method]
        node.interfaces.append(interface)

    def subsets_of(self, methods: set[str]) -> Iterator[Interface]:
        waiting: list[_Trie] = [self]
        while waiting:
            node = waiting.pop()
            yield from node.interfaces
            waiting += [node.branches[each] for each in node.branches.keys() & methods]


class InterfaceIndex(ExtensionIndex):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._tries: dict[str, _Trie] = {}
        self._latest: tuple[tuple[str, str, list[str]], list[Interface]] | None = None
        """The last question and its answer, which is read a page at a time."""

    def interfaces_met(self, language: str, path: str, methods: list[str]) -> Sequence[Interface]:
        question = (language, path, methods)
        if self._latest is None or self._latest[0] != question:
            if language not in self._tries:
                self._tries[language] = self._read_interfaces(language)
            can_see = self.project.rules(language).can_see
            met = self._tries[language].subsets_of(set(methods))
            self._latest = question, sorted(each for each in met if can_see(path, each[0]))
        return self._latest[1]

    def _read_interfaces(self, language: str) -> _Trie:
        trie = _Trie()
        for path in self.project.files_declaring(language, IMPLICIT_INTERFACES):
            with closing(Evaluator(self, language)) as evaluator:
                unit, method_sets = evaluator.unit(path), MethodSets(evaluator)
                assert unit is not None
                scope = unit.facts.scopes[unit.facts.namespaces[IMPLICIT_INTERFACES]]
                for binding, *_ in scope.names.values():
                    match evaluator.evaluate(unit, binding.value):
                        case (Class(Object(cls)),) if methods := method_sets.required_by(cls):
                            trie.add(methods, (path, cls.definition.key))
        return trie
