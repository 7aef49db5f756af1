"""Reading annotations, fields and class literals, for the rules of every JVM framework."""

from bisect import bisect_left
from collections.abc import Iterator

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


def beside(annotation: Annotation) -> list[Annotation]:
    """The annotations of the same overload, since all overloads are one definition."""
    if (method := annotation.definition) is None:
        return []
    lines = [line for line, _ in method.fact.names_at]
    overload = bisect_left(lines, annotation.at.line)
    return [each for each in method.annotations if bisect_left(lines, each.at.line) == overload]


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
