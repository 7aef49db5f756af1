"""Lexical look-up: which bindings of a name reach a place.

Throughout the linker, None means that a name is not there, so the search goes on, and an empty
tuple means that it is there but its value is unknown, so the search stops. That is what keeps a
name imported from outside the project from binding to a namesake inside it.
"""

from bisect import bisect_right
from collections.abc import Callable
from operator import attrgetter

from .._facts.expressions import Name
from .._facts.model import ASSIGNED, END, NONE, Binding
from .context import Context
from .offers import IN_SCOPE
from .questions import FEW, OFFERING
from .values import DECLARATION, PRELUDE, Unit, Values, union

MAX_BINDINGS_WEIGHED = 256
"""A name rebound in more branches than this is unknown, which keeps look-ups linear."""

_position = attrgetter("at")


class Names:
    """`member_of` finds a name among the members of what a scope opens."""

    def __init__(
        self, context: Context, member_of: Callable[[Values, str, int], Values | None]
    ) -> None:
        self._context = context
        self._member_of = member_of
        self._opened: dict[tuple[Unit, int, str, int], Values | None] = {}

    def look_up(self, unit: Unit, name: Name, space: int) -> Values:
        scopes, word, index, at = unit.facts.scopes, name.name, name.scope, name.at
        while index != NONE:
            scope = scopes[index]
            if word in scope.names or scope.opens:
                found = self.in_scope(unit, index, word, space, at)
                if found is not None:
                    return found
            if scope.deferred:
                at = END
            index = scope.parent
        return self.in_prelude(word, space)

    def in_prelude(self, name: str, space: int) -> Values:
        prelude = self._context.prelude
        return self.in_scope(prelude, 0, name, space) or ()

    def in_scope(
        self, unit: Unit, index: int, name: str, space: int, at: int = END
    ) -> Values | None:
        """A name in one scope or in what that scope opens. At `END`, as seen from outside."""
        scope = unit.facts.scopes[index]
        if bindings := scope.names.get(name):
            if space & DECLARATION:
                bindings = self._declaring(bindings, space, END if scope.hoists else at)
                if len(bindings) == 1:
                    return self._context.meaning(unit, name, bindings[0], space)
                if bindings:
                    meaning = self._context.meaning
                    return union([meaning(unit, name, each, space) for each in bindings])
            elif len(bindings) == 1 and not (only := bindings[0]).narrows:
                if only.spaces & space and (only.at <= at or scope.hoists):
                    return self._context.evaluate(unit, only.value, space)
            elif (found := self._bound(unit, bindings, space, at, scope.hoists)) is not None:
                return found
        return self._in_opened(unit, index, name, space) if scope.opens else None

    def _bound(
        self, unit: Unit, bindings: list[Binding], space: int, at: int, hoists: bool
    ) -> Values | None:
        evaluate = self._context.evaluate
        nearby = [each for each in bindings[:MAX_BINDINGS_WEIGHED] if each.spaces & space]
        declared = [each for each in nearby if each.declared]
        reaching = declared if declared and at == END else _reaching(bindings, space, at)
        if reaching is None:
            return ()
        if not reaching:
            if not (hoists and any(not each.narrows for each in nearby)):
                return None
            # Used before any assignment, so a loop must have carried the value round.
            reaching = declared or _reaching(bindings, space, END) or []
        values = union([evaluate(unit, each.value, space) for each in reaching])
        if values or any(each.narrows for each in reaching):
            return values
        return union([evaluate(unit, each.value, space) for each in declared])

    def _declaring(self, bindings: list[Binding], space: int, at: int) -> list[Binding]:
        """The bindings that say what a name refers to at a byte."""
        if len(bindings) == 1:
            only = bindings[0]
            counts = only.spaces & space and only.declaration != ASSIGNED and not only.narrows
            return bindings if counts and only.at <= at else []
        nearby = bindings[:MAX_BINDINGS_WEIGHED]
        declaring = [each for each in nearby if each.declaration != ASSIGNED and not each.narrows]
        return _reaching(declaring, space, at) or []

    def _in_opened(self, unit: Unit, index: int, name: str, space: int) -> Values | None:
        key = (unit, index, name, space)
        if key not in self._opened:
            self._opened[key] = None  # Wildcard imports may form a cycle.
            context = self._context
            opens = unit.facts.scopes[index].opens
            positions = range(len(opens))
            if len(opens) > FEW and unit.path != PRELUDE:
                positions = context.ask_by_page(OFFERING, (IN_SCOPE, unit.path, index), name)
            for position in positions:
                found = self._member_of(context.evaluate(unit, opens[position]), name, space)
                if found is not None:
                    self._opened[key] = found
                    break
        return self._opened[key]


def _reaching(bindings: list[Binding], space: int, at: int) -> list[Binding] | None:
    """The bindings before `at`, back to one that is sure to have run. None if too many."""
    reaching: list[Binding] = []
    sure_at = None
    last = bisect_right(bindings, at, key=_position)
    for binding in reversed(bindings[max(0, last - MAX_BINDINGS_WEIGHED) : last]):
        if sure_at is not None and binding.at != sure_at:
            break
        inside = at <= binding.until
        if binding.spaces & space and (not binding.narrows or (inside and at != END)):
            reaching.append(binding)
            if inside:
                sure_at = binding.at
    if sure_at is None and last > MAX_BINDINGS_WEIGHED:
        return None
    return reaching[::-1]
