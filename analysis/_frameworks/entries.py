"""The three shapes of rule that find commands, scheduled work and the like, in any language."""

from collections.abc import Callable

from .._application.code import Annotation, Call, Definition
from .._application.findings import Entry
from .._application.names import Patterns
from .._application.rules import Findings, OnAnnotation, OnCall, OnSubclass


def marked(kind: str, of: Patterns, named: Patterns) -> OnAnnotation:
    """A function or a class with some annotation is an entry."""

    def read(mark: Annotation) -> Findings:
        if mark.definition and not (mark.field or mark.parameter):
            yield Entry(kind, "", mark.definition.end)

    return OnAnnotation(of, named, read)


def subclass(
    kind: str,
    bases: Patterns,
    *methods: str,
    name: Callable[[Definition], str] = lambda _: "",
) -> OnSubclass:
    """A subclass that itself defines one of some methods is an entry."""

    def read(cls: Definition) -> Findings:
        if any(each.name in methods for each in cls.children):
            yield Entry(kind, name(cls), cls.end)

    return OnSubclass(bases, read)


def handed(kind: str, of: Patterns, named: Patterns) -> OnCall:
    """A function that is passed by its name to some call is an entry."""

    def read(call: Call) -> Findings:
        for argument in (*call.arguments, *call.keywords.values()):
            for each in argument.definitions:
                if each.kind == "function" and not each.fact.hidden:
                    yield Entry(kind, "", each.end)

    return OnCall(of, named, read)
