"""What the parts of the evaluator share: its view of the project, and the way back into it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import count
from typing import Any

from .._facts.expressions import ANY, Ref, TypeVariable
from .._facts.model import Binding
from .._languages import language_named
from .offers import Offers
from .questions import CONTENT, PAGE, Question, pack
from .values import PRELUDE, Slot, Unit, Values, Variable


class Context(ABC):
    """Reads the project for the linking of one file, and remembers what it asked."""

    def __init__(self, offers: Offers, language: str) -> None:
        self.language = language_named(language)
        self.asked: set[Question] = set()
        self.prelude = Unit(PRELUDE, offers.project.prelude(language))
        self._offers = offers
        self._project = offers.project
        self._units: dict[str, Unit | None] = {}

    @abstractmethod
    def evaluate(self, unit: Unit, ref: Ref, space: int = ANY) -> Values:
        """What an expression may be. `space` matters only to one that looks `AS_ASKED`."""

    @abstractmethod
    def meaning(self, unit: Unit, name: str, binding: Binding, space: int) -> Values:
        """What a binding makes its name refer to."""

    def close(self) -> None:
        """Break the reference cycles. Left to the collector, they take a fifth of linking time."""
        for unit in filter(None, (self.prelude, *self._units.values())):
            unit.memo.clear()
            unit.symbols.clear()

    def ask(self, kind: str, first: str, second: str = "") -> Any:
        question = (kind, self.language.name, first, second)
        self.asked.add(question)
        return self._project.answer(question)

    def ask_by_page(self, kind: str, about: tuple[object, ...], name: str) -> Iterator[Any]:
        """The items of an answer that may be long. A page is asked for only when it is reached."""
        for page in count():
            question = (kind, self.language.name, pack(page, *about), name)
            self.asked.add(question)
            yield from (items := self._offers.answer(question))
            if len(items) < PAGE:
                return

    def unit(self, path: str) -> Unit | None:
        if path not in self._units:
            self.ask(CONTENT, path)
            facts = self._project.facts_in(self.language.name, path)
            self._units[path] = Unit(path, facts) if facts else None
        return self._units[path]

    def evaluate_each(self, unit: Unit, refs: tuple[Ref, ...]) -> tuple[Values, ...]:
        return tuple([self.evaluate(unit, ref) for ref in refs])

    def pair(self, unit: Unit, slots: list[Ref], values: tuple[Values, ...]) -> dict[Slot, Values]:
        """Give type parameters their arguments, in order."""
        return dict(zip(self.variables(unit, slots), values, strict=False))

    def variables(self, unit: Unit, refs: list[Ref]) -> list[Variable]:
        values = (value for ref in refs for value in self.evaluate(unit, ref))
        return list(dict.fromkeys(value for value in values if isinstance(value, Variable)))

    def bound(self, variable: Variable) -> Values:
        expression = variable.unit.facts.expressions[variable.ref]
        assert isinstance(expression, TypeVariable)
        bounds = self.evaluate(variable.unit, expression.bound)
        return tuple(value for value in bounds if not isinstance(value, Variable))
