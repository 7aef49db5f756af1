"""Classes: their extensions, type parameters and the order in which supertypes are searched."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from .._facts.model import Base, Extension
from .context import Context
from .offers import TO_CLASS
from .questions import BASES, EXTENDING, OFFERING
from .values import Object, Self, Slot, Symbol, Unit, Values, Variable, make_object, substitute

MAX_ANCESTORS = 100
"""Supertypes beyond these are not searched. Real hierarchies stay far below it."""

Extending = tuple[Unit, Extension, Object]
"""An extension, with its file and the type that it says it extends."""


class Hierarchy:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._ancestors: dict[Symbol, list[Object]] = {}
        self._parameters: dict[Symbol, list[Variable]] = {}
        self._extensions: dict[tuple[Symbol, tuple[str, ...]], list[Extending]] = {}
        self._is_extended: dict[str, bool] = {}
        self._by_name: dict[Unit, dict[str, list[Extension]]] = {}
        self._by_class: dict[tuple[str, str], dict[Symbol, list[Extending]]] = {}
        self._depth = 0

    def type_parameters(self, cls: Symbol) -> list[Variable]:
        if not cls.definition.type_parameters:
            return []
        if cls not in self._parameters:
            found = self._context.variables(cls.unit, cls.definition.type_parameters)
            self._parameters[cls] = found
        return self._parameters[cls]

    def arguments_of(self, instance: Object) -> dict[Slot, Values]:
        if not instance.arguments:
            return {}
        return dict(zip(self.type_parameters(instance.cls), instance.arguments, strict=False))

    def lineage(self, instance: Object) -> list[Object]:
        """An instance seen as its own class and then as each supertype, in look-up order."""
        ancestors = self.ancestors(instance.cls)
        if instance.arguments and (known := self.arguments_of(instance)):
            ancestors = [_fill(ancestor, known) for ancestor in ancestors]
        return [instance, *ancestors]

    def ancestors(self, cls: Symbol) -> list[Object]:
        """Supertypes in look-up order, with arguments in terms of the class's own parameters."""
        if cls not in self._ancestors:
            if self._depth >= MAX_ANCESTORS:
                return []
            self._ancestors[cls] = []  # A class may, in error, inherit from itself.
            self._depth += 1
            bases = dict.fromkeys(islice(self._bases(cls), MAX_ANCESTORS))
            lines = [self.lineage(base) for base in bases if base.cls != cls]
            self._depth -= 1
            by_depth = self._context.language.nearest_base_first
            merged = _by_depth(lines) if by_depth else _c3(lines)
            self._ancestors[cls] = [each for each in merged if each.cls != cls][:MAX_ANCESTORS]
        return self._ancestors[cls]

    def supertypes(self, unit: Unit, base: Base) -> list[Object]:
        values = self._context.evaluate(unit, base.type)
        instances = (value.instance if isinstance(value, Self) else value for value in values)
        return [value for value in instances if isinstance(value, Object)]

    def _bases(self, cls: Symbol) -> Iterator[Object]:
        for base in cls.definition.bases:
            yield from self.supertypes(cls.unit, base)
        for unit, extension, target in self.extensions(cls, BASES):
            own = make_object(cls, tuple((each,) for each in self.type_parameters(cls)))
            known = extension_arguments(target, own)
            for base in extension.bases:
                yield from (_fill(each, known) for each in self.supertypes(unit, base))

    def extensions(self, cls: Symbol, wanted: str) -> Iterable[Extending]:
        """The extensions of a class that could add the `wanted` member, or `BASES`."""
        context, name = self._context, cls.definition.name
        if name not in self._is_extended:
            self._is_extended[name] = context.ask(EXTENDING, name) != ()
        # Asking by member spares reading the files that extend a namesake in some other way.
        paths = context.ask(EXTENDING, name, wanted) if self._is_extended[name] else ()
        if paths == ():
            return ()
        if paths is None:
            place = (TO_CLASS, cls.unit.path, cls.definition.key, name)
            return self._of_class(cls, context.ask_by_page(OFFERING, place, wanted))
        if (cls, paths) not in self._extensions:
            # Finding what an extension extends may come back here, and then sees those so far.
            self._extensions[cls, paths] = []
            self._extensions[cls, paths].extend(self._of_class(cls, paths))
        return self._extensions[cls, paths]

    def _of_class(self, cls: Symbol, paths: Iterable[str]) -> Iterator[Extending]:
        for path in paths:
            yield from self.extensions_in(path, cls.definition.name).get(cls, ())

    def extensions_in(self, path: str, name: str) -> dict[Symbol, list[Extending]]:
        """One file's extensions of the classes that have a name, by class."""
        if (path, name) not in self._by_class:
            found = self._by_class[path, name] = defaultdict(list)
            if unit := self._context.unit(path):
                for extension in self._named(unit).get(name, ()):
                    for target in self._context.evaluate(unit, extension.target):
                        if isinstance(target, Object):
                            found[target.cls].append((unit, extension, target))
        return self._by_class[path, name]

    def _named(self, unit: Unit) -> dict[str, list[Extension]]:
        if unit not in self._by_name:
            self._by_name[unit] = defaultdict(list)
            for extension in unit.facts.extensions:
                self._by_name[unit][extension.name].append(extension)
        return self._by_name[unit]


def extension_arguments(target: Object, instance: Object) -> dict[Slot, Values]:
    """What an extension's own type variables stand for, on one instance."""
    return {
        written[0]: actual
        for written, actual in zip(target.arguments, instance.arguments, strict=False)
        if written and isinstance(written[0], Variable)
    }


def _fill(instance: Object, known: dict[Slot, Values]) -> Object:
    return make_object(instance.cls, tuple(substitute(each, known) for each in instance.arguments))


def _c3(lines: list[list[Object]]) -> list[Object]:
    """Merge so that each class comes before its supertypes, and earlier bases before later."""
    if len(lines) < 2:
        return lines[0] if lines else []
    merged: list[Object] = []
    while lines and len(merged) < MAX_ANCESTORS:
        waiting = {each.cls for line in lines for each in line[1:]}
        head = next((line[0] for line in lines if line[0].cls not in waiting), lines[0][0])
        merged.append(head)
        lines = [rest for line in lines if (rest := [e for e in line if e.cls != head.cls])]
    return merged


def _by_depth(lines: list[list[Object]]) -> list[Object]:
    ranked = sorted(
        ((n, each) for line in lines for n, each in enumerate(line)), key=lambda p: p[0]
    )
    first: dict[Symbol, Object] = {}
    for _, each in ranked:
        first.setdefault(each.cls, each)
    return list(first.values())
