"""Links a file's uses of names to the declarations that they refer to."""

from msgspec import Struct

from .._facts.expressions import VALUE, Call, Ref
from .._facts.model import NONE
from .._facts.uses import Role, unpack_uses
from .declarations import NOT_OURS, referring_to
from .ends import End
from .evaluator import Evaluator
from .values import DECLARATION, Callee, Class, Declared, Object, Symbol, Unit, Value, Values

_UNRESOLVED = 0
_CODE = ("function", "class")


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
        named_by = self._evaluator.declarations.named_by
        is_inferred, overloads = uses.is_inferred, self._evaluator.language.overloads
        keyword, positions = Role.KEYWORD.value, list[int]()
        rows = zip(uses.names, uses.roles, uses.expressions, uses.calls, strict=True)
        for name, role, ref, call in rows:
            if role == keyword:
                found = self._keyword(ref, name)
            else:
                found = named_by(unit, ref) if ref else ()
                if (is_inferred and (ref or call)) or (overloads and _has_function(found)):
                    found = self._checked(found, name, ref, call)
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

    def _checked(self, found: Values, name: str, ref: Ref, call: Ref) -> Values:
        """What a name refers to by the evidence of its call or its value, which must be a namesake.

        The first function that a search finds may be the wrong overload. And where uses are
        inferred, a binding may stand for something else than it names, as a variant for its enum.
        """
        if any(type(each) is not Declared or each.end.kind not in _CODE for each in found):
            return found
        evaluator, expression = self._evaluator, self._unit.facts.expressions[call]
        if isinstance(expression, Call):
            called = evaluator.calls.targets(self._unit, expression)
            if symbols := [each for each in called if each.definition.name == name]:
                return tuple(map(referring_to, symbols))
        symbols = set(map(_code_in, evaluator.evaluate(self._unit, ref)))
        if len(symbols) != 1 or not (symbol := symbols.pop()) or symbol.definition.name != name:
            return ()
        is_rejected = call and symbol.definition.kind == "function"
        return () if is_rejected else (referring_to(symbol),)


def _code_in(value: Value) -> Symbol | None:
    """The function or the class that a value is."""
    if isinstance(value, Class) and isinstance(value.instance, Object):
        return value.instance.cls
    return value.symbol if isinstance(value, Callee) else None


def _has_function(found: Values) -> bool:
    return any(type(each) is Declared and each.end.kind == "function" for each in found)
