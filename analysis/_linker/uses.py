"""Links a file's uses of names to the declarations that they refer to."""

from msgspec import Struct

from .._facts.expressions import VALUE, Call, Ref
from .._facts.model import NONE
from .._facts.uses import Role, unpack_uses
from .declarations import NOT_OURS, referring_to
from .ends import End
from .evaluator import Evaluator
from .values import DECLARATION, Callee, Class, Declared, Unit, Value, Values

_UNRESOLVED = 0


class Referent(Struct, frozen=True, array_like=True, gc=False):
    """What some uses refer to, or no `targets` if that is unknown.

    `is_code` says that it is a function or a class, so that to read it is to use it as a value.
    """

    targets: tuple[End, ...] = ()
    is_code: bool = False


def link_uses(evaluator: Evaluator, unit: Unit) -> tuple[list[Referent], list[int]]:
    """The referents, and each use's position among them: `NONE` if it names nothing of ours."""
    return _UseLinker(evaluator, unit).run()


class _UseLinker:
    def __init__(self, evaluator: Evaluator, unit: Unit) -> None:
        self._evaluator = evaluator
        self._unit = unit
        self._referents = {Referent(): _UNRESOLVED}
        self._positions: dict[Values, int] = {(): _UNRESOLVED}

    def run(self) -> tuple[list[Referent], list[int]]:
        unit, uses, known = self._unit, unpack_uses(self._unit.facts.uses), self._positions
        named_by, overloads = (
            self._evaluator.declarations.named_by,
            self._evaluator.language.overloads,
        )
        keyword, positions = Role.KEYWORD.value, list[int]()
        rows = zip(uses.names, uses.roles, uses.expressions, uses.calls, strict=True)
        for name, role, ref, call in rows:
            if role == keyword:
                found = self._keyword(ref, name)
            else:
                found = named_by(unit, ref)
                if overloads:
                    found = self._among_overloads(found, name, ref, call)
            position = known.get(found)
            if position is None:
                position = known[found] = self._position(found)
            positions.append(position)
        return list(self._referents) if positions else [], positions

    def _position(self, found: Values) -> int:
        ours = [each for each in found if type(each) is Declared]
        if not ours:
            return NONE
        targets = tuple([each.end for each in ours])
        referent = Referent(targets, all(each.is_code for each in ours))
        return self._referents.setdefault(referent, len(self._referents))

    def _keyword(self, callee: Ref, name: str) -> Values:
        found = [self._keyword_of(v, name) for v in self._evaluator.evaluate(self._unit, callee)]
        return tuple(dict.fromkeys(v for each in found for v in each)) if all(found) else ()

    def _keyword_of(self, callee: Value, name: str) -> Values:
        """A keyword names a parameter or else, as for a record or a model, a field of the class."""
        is_class = isinstance(callee, Class)
        for function in self._evaluator.calls.constructors(callee) if is_class else (callee,):
            if isinstance(function, Callee):
                signatures = (function.unit.facts.signatures[n] for n in function.signatures)
                if any(p.name == name for each in signatures for p in each.parameters):
                    return NOT_OURS
        if not is_class:
            return ()
        fields = self._evaluator.members.of(callee, name, DECLARATION | VALUE) or ()
        return tuple(each for each in fields if type(each) is Declared and not each.is_code)

    def _among_overloads(self, found: Values, name: str, ref: Ref, call: Ref) -> Values:
        """Where functions of one name compete, the first that is found may be the wrong one."""
        if not all(type(each) is Declared and each.end.kind == "function" for each in found):
            return found
        expression = self._unit.facts.expressions[call]
        if isinstance(expression, Call):
            symbols = self._evaluator.calls.targets(self._unit, expression)
        else:
            values = self._evaluator.evaluate(self._unit, ref) if found else ()
            symbols = [v.symbol for v in values if isinstance(v, Callee) and v.symbol]
            symbols = symbols if len(set(symbols)) == 1 else []
        return tuple([referring_to(each) for each in symbols if each.definition.name == name])
