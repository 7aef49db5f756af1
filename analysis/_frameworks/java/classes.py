"""Reading annotations, fields and class literals, for the rules of every JVM framework."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..._application.code import Annotation, Definition, File, Value
from ..._application.names import Patterns
from ..._facts.expressions import Holding
from ..._facts.model import NONE

SOURCE_FILES = r"\.(?:java|kt)$"


def composed(annotations: list[Annotation], of: Patterns, named: Patterns) -> list[Annotation]:
    """Those of some names, also where one of the project's own annotations carries them."""
    return [each for written in annotations for each in carried(written) if each.is_to(of, named)]


def carried(annotation: Annotation) -> list[Annotation]:
    """An annotation and, if the project declares it, those on its declaration."""
    declared = annotation.callee.definition
    return [annotation, *(declared.annotations if declared else ())]


class Overload(NamedTuple):
    """One of the signatures that share a definition. A type variable's name is empty."""

    method: Definition
    types: list[str]
    annotations: list[Annotation]

    def overrides(self, other: "Overload") -> bool:
        return len(self.types) == len(other.types) and all(
            theirs in ("", ours) for ours, theirs in zip(self.types, other.types, strict=True)
        )


def _overloads(method: Definition) -> list[Overload]:
    file, lines = method.file, [line for line, _ in method.fact.names_at]
    found: list[Overload] = []
    for signature in map(file.facts.signatures.__getitem__, method.fact.signatures):
        types = ("".join(file.value(each.type).names[-1:]) for each in signature.parameters)
        found.append(Overload(method, [each.rpartition(".")[2] for each in types], []))
    for each in method.annotations if found else ():
        found[min(bisect_left(lines, each.at.line), len(found) - 1)].annotations.append(each)
    return found


def overridings(cls: Definition) -> list[list[Overload]]:
    """Each method that a class has or inherits: the one that runs, then those that it overrides."""
    by_name: dict[str, list[list[Overload]]] = defaultdict(list)
    for method in (each for ancestor in cls.lineage for each in methods_of(ancestor)):
        nearer = list(by_name[method.name])
        for overload in _overloads(method):
            if chain := next((each for each in nearer if each[0].overrides(overload)), None):
                chain.append(overload)
            else:
                by_name[method.name].append([overload])
    return [chain for chains in by_name.values() for chain in chains]


def given(annotation: Annotation, *names: str) -> Value:
    """An annotation's unnamed element, which is also called `value` or by other names."""
    return annotation.argument(0, "value", *names)


def constant_names(value: Value) -> list[str]:
    """The names of the enum constants that a value or a list is, such as `POST`."""
    return [name.rpartition(".")[2] for each in value.items for name in each.names[:1]]


def class_in(literal: Value) -> Definition | None:
    """The project's class that `A.class` or `A::class` names."""
    return next((each.definition for each in literal.type_arguments[:1]), None)


def field_type(cls: Definition, name: str) -> Value:
    """The declared type of one of a class's own fields, which may be private."""
    facts, members = cls.file.facts, cls.fact.members
    bindings = facts.scopes[members].names.get(name, ()) if members != NONE else ()
    ref = next((each.value for each in bindings if each.declaration >= 0), 0)
    held = facts.expressions[ref]
    return cls.file.value(held.type if isinstance(held, Holding) else ref)


def classes_in(file: File) -> Iterator[Definition]:
    return (each for each in file.definitions if each.kind == "class" and not each.fact.hidden)


def methods_of(cls: Definition) -> list[Definition]:
    return [each for each in cls.children if each.role == "method"]


def is_abstract(definition: Definition) -> bool:
    return definition.role == "interface" or "abstract" in definition.fact.header.split()
