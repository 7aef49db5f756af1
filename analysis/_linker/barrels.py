"""Which of a scope's many wildcard imports could supply a name.

Without this, each user of a file that re-exports a thousand others would look into all of them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from .._facts.model import NONE, FileFacts, Scope
from .evaluator import Evaluator
from .offers import Offers
from .project import Project
from .questions import ANY_MEMBER
from .values import PRELUDE, Class, Fields, Namespace, Object, Self, Value


class ScopeAt(NamedTuple):
    path: str
    position: int


class Shared(NamedTuple):
    """What files add to a namespace or else, by extensions, to any class of some name."""

    namespace: str = ""
    class_name: str = ""


Holder = ScopeAt | Shared | None
"""Something that holds names. None stands for one that may hold any."""


class Holders:
    """One language's holders of names, and what each opens. Each is read when first reached."""

    def __init__(self, offers: Offers, language: str) -> None:
        self._offers, self._project, self._language = offers, offers.project, language
        self._opened: dict[Holder, list[list[Holder]]] = {None: []}
        self._by_name: dict[str, set[Holder]] = defaultdict(set)

    def with_name(self, name: str) -> set[Holder]:
        """Those that have a name of their own, among the holders that have been reached."""
        return self._by_name.get(name, set())

    def opened_by(self, holder: Holder) -> list[list[Holder]]:
        """For each of a holder's `opens`, where a look-up goes next."""
        if holder not in self._opened:
            assert holder is not None
            names, self._opened[holder] = self._read(holder)
            for name in names:
                self._by_name[name].add(holder)
        return self._opened[holder]

    def _read(self, holder: ScopeAt | Shared) -> tuple[Iterable[str], list[list[Holder]]]:
        project, language = self._project, self._language
        if isinstance(holder, Shared):
            if holder.namespace:
                return project.declared_in(language, holder.namespace), []
            added = project.added_to(language, holder.class_name)
            return added, [[None]] if ANY_MEMBER in added else []
        path = holder.path
        facts = project.prelude(language) if path == PRELUDE else project.facts_of(path)
        scope = facts.scopes[holder.position]
        if not scope.opens:
            return scope.names, []
        # An evaluator of its own, since what one remembers can depend on what it was asked first.
        with closing(Evaluator(self._offers, language)) as evaluator:
            unit = evaluator.unit(path) or evaluator.prelude
            opened = (evaluator.evaluate(unit, ref) for ref in scope.opens)
            return scope.names, [
                [each for value in values for each in self._searched(evaluator, value)]
                for values in opened
            ]

    def _searched(self, evaluator: Evaluator, value: Value) -> Iterator[Holder]:
        """Everywhere that `Members` may look for a member of a value."""
        match value:
            case Namespace(module, _, wildcard):
                if not wildcard and self._project.rules(self._language).has_submodules:
                    yield None
                elif module.namespace:
                    yield Shared(namespace=module.namespace)
                else:
                    for unit in filter(None, map(evaluator.unit, module.files or ())):
                        if "" in unit.facts.namespaces:
                            yield ScopeAt(unit.path, unit.facts.namespaces[""])
            case Fields(unit, scope):
                yield ScopeAt(unit.path, scope)
            case Class(Object(cls) | Self(Object(cls))):
                yield from _in_lineage(evaluator, Object(cls))
            case Object() if not evaluator.language.delegate_member:
                yield from _in_lineage(evaluator, value)
            case _:
                yield None


def _in_lineage(evaluator: Evaluator, instance: Object) -> Iterator[Holder]:
    for each in evaluator.hierarchy.lineage(instance):
        definition = each.cls.definition
        yield Shared(class_name=definition.name)
        for scope in {definition.members, definition.statics} - {NONE}:
            yield ScopeAt(each.cls.unit.path, scope)


class Barrel:
    """Finds which of a list of sources lead to a name, by walking back from those that hold it.

    `owner` is the scope that opens the sources. A look-up that comes round to it goes no further.
    """

    def __init__(self, holders: Holders, sources: list[list[Holder]], owner: Holder = None) -> None:
        self._holders = holders
        self._found: dict[str, list[int]] = {}
        self._positions: dict[Holder, list[int]] = defaultdict(list)
        for position, source in enumerate(sources):
            for holder in source:
                self._positions[holder].append(position)
        self._openers: dict[Holder, list[Holder]] = {each: [] for each in self._positions}
        waiting = list(self._openers)
        for opener in waiting:
            for source in holders.opened_by(opener) if opener != owner else ():
                for holder in source:
                    if holder not in self._openers:
                        waiting.append(holder)
                    self._openers.setdefault(holder, []).append(opener)
        self._for_any_name = self._leading_to({None}) if None in self._openers else []

    def offering(self, name: str) -> Sequence[int]:
        """Positions among the sources, in order. The others are sure not to have the name."""
        if name not in self._found:
            fewer, more = sorted((self._holders.with_name(name), self._openers.keys()), key=len)
            if not (holding := {each for each in fewer if each in more}):
                return self._for_any_name
            self._found[name] = sorted({*self._leading_to(holding), *self._for_any_name})
        return self._found[name]

    def _leading_to(self, holders: set[Holder]) -> list[int]:
        waiting = list(holders)
        for holder in waiting:
            waiting += [each for each in self._openers[holder] if each not in holders]
            holders.update(self._openers[holder])
        return sorted({n for holder in holders for n in self._positions.get(holder, ())})


class BarrelIndex(Offers):
    """Leaves out the wildcard imports that are sure not to have a name."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._holders: dict[str, Holders] = {}
        self._barrels: dict[ScopeAt, Barrel] = {}

    def in_scope(self, language: str, path: str, scope: int, name: str) -> Sequence[int]:
        owner = ScopeAt(path, scope)
        if owner not in self._barrels:
            if language not in self._holders:
                self._holders[language] = Holders(Offers(self.project), language)
            holders = self._holders[language]
            self._barrels[owner] = Barrel(holders, holders.opened_by(owner), owner)
        return self._barrels[owner].offering(name)


def top_level(facts: FileFacts) -> Scope:
    """What an import of this one file sees."""
    return facts.scopes[facts.namespaces[""]] if "" in facts.namespaces else Scope()
