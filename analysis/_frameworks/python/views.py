"""What Flask's and Django's views share: decorators, and classes with a method for each verb."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..._application.code import Call, Definition, Value
from ..._application.findings import Guard
from .values import VERBS, last_name

_MAX_WRAPPERS = 8
# Of the decorators from libraries, those that may turn a request away.
_GUARDING = re.compile(
    r"required|requires|^require_(?!GET|POST|safe|http)|passes_test|protect|limit"
)


@dataclass(frozen=True)
class Decorator:
    """A function that wraps a view, and the call that configured it, if there is one."""

    function: Value
    call: Call | None = None

    @property
    def name(self) -> str:
        return last_name(self.function)

    @staticmethod
    def of(value: Value) -> "Decorator":
        call = value.written_call or (None if value.definition else value.call)
        return Decorator(call.callee, call) if call else Decorator(value)


@dataclass(frozen=True)
class View:
    """A function or a class, with what wraps it where it is routed, from the outermost."""

    value: Value
    wrappers: tuple[Decorator, ...]
    as_view: Call | None = None


def unwrapped(value: Value) -> View:
    """The view in `login_required(Page.as_view())`."""
    wrappers: list[Decorator] = []
    while (call := value.written_call or value.call) and len(wrappers) < _MAX_WRAPPERS:
        if call.callee.written == "as_view":
            return View(call.receiver, tuple(wrappers), call)
        if not (call[0].is_function or call[0].written_call or call[0].is_a("*.views.*")):
            break
        wrappers.append(Decorator.of(call.callee))
        value = call[0]
    return View(value, tuple(wrappers))


def decorators(definition: Definition, after_line: int = 0) -> list[Decorator]:
    written = (each for each in definition.annotations if each.at.line > after_line)
    return [Decorator.of(each.result) for each in written]


def guards(wrappers: Iterable[Decorator]) -> tuple[Guard, ...]:
    """Every decorator of the project's, and those of libraries that check something."""
    return tuple(
        each.function.guard
        for each in wrappers
        if each.function.is_function or each.function.definition or _GUARDING.search(each.name)
    )


def verb_methods(cls: Definition) -> Iterator[tuple[str, Definition]]:
    """The methods of a class that are named after HTTP's."""
    return ((verb.upper(), method) for verb in VERBS if (method := cls.method(verb)))
