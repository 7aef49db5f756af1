"""Links a file's uses of names to the declarations that they refer to."""

from collections.abc import Mapping
from itertools import compress, count

from msgspec import Struct

from .._facts.expressions import UNKNOWN, VALUE, Name, Ref
from .._facts.model import END, NONE, Binding, FileFacts
from .._facts.uses import Role, Uses, unpack_uses
from .declarations import NOT_OURS, referring_to
from .ends import End
from .evaluator import Evaluator
from .values import DECLARATION, Callee, Class, Declared, Object, Symbol, Unit, Value, Values, union

_UNRESOLVED = 0
_WRITES = frozenset({Role.WRITE.value, Role.REDECLARE.value})
_KEYWORD = Role.KEYWORD.value


class Referent(Struct, frozen=True, array_like=True, gc=False):
    """What some uses refer to, or no `targets` if that is unknown.

    `is_code` says that it is a function or a class, so that to read it is to use it as a value.
    """

    targets: tuple[End, ...] = ()
    is_code: bool = False


def link_uses(
    evaluator: Evaluator, unit: Unit, called: Mapping[Ref, list[Symbol]]
) -> tuple[list[Referent], list[int]]:
    """The referents, and each use's position among them: `NONE` if it names nothing of ours.

    `called` has the targets of each call that was resolved.
    """
    return _UseLinker(evaluator, unit, called).run()


class _UseLinker:
    def __init__(
        self, evaluator: Evaluator, unit: Unit, called: Mapping[Ref, list[Symbol]]
    ) -> None:
        self._evaluator = evaluator
        self._unit = unit
        self._called = called
        self._referents = {Referent(): _UNRESOLVED}
        self._follow = evaluator.declarations.follow
        self._settled = _settled_from(unit.facts)
        self._known: dict[object, int] = {}
        """Positions that have been worked out, by what they were worked out from."""

    def run(self) -> tuple[list[Referent], list[int]]:
        uses = unpack_uses(self._unit.facts.uses)
        rows = zip(uses.names, uses.roles, uses.expressions, uses.calls, strict=True)
        if uses.is_inferred or self._evaluator.language.overloads:
            positions = [
                self._keyword(ref, name)
                if role == _KEYWORD
                else self._position(
                    self._checked(name, ref, call, uses.is_inferred) if ref or call else ()
                )
                for name, role, ref, call in rows
            ]
        else:
            positions = [
                self._keyword(ref, name) if role == _KEYWORD else self._named(ref)
                for name, role, ref, _ in rows
            ]
        referents = list(self._referents) if positions else []
        self._drop_declarations(uses, referents, positions)
        return referents, positions

    def _drop_declarations(
        self, uses: Uses, referents: list[Referent], positions: list[int]
    ) -> None:
        """A declared name may be noted as a write, in case it adds to a namesake. Not to itself."""
        path, facts = self._unit.path, self._unit.facts
        declared = {each.at: each.key for each in facts.declarations}
        declared |= {at: each.key for each in facts.definitions for at in each.names_at}
        for index in compress(count(), map(_WRITES.__contains__, uses.roles)):
            key = declared.get((uses.lines[index], uses.columns[index]))
            if key and positions[index] > _UNRESOLVED:
                targets = referents[positions[index]].targets
                if all((each.path, each.key) == (path, key) for each in targets):
                    positions[index] = NONE

    def _named(self, ref: Ref) -> int:
        expression, key = self._unit.facts.expressions[ref], ref
        if type(expression) is Name and self._settled is not None:
            since = self._settled.get(expression.name, 0)
            if since != END and expression.at >= since:
                key = (expression.name, expression.space)
        position = self._known.get(key)
        if position is None:
            position = self._known[key] = self._position(self._follow(self._unit, ref))
        return position

    def _position(self, found: Values) -> int:
        if not found:
            return _UNRESOLVED
        if found is NOT_OURS:
            return NONE
        if (position := self._known.get(found)) is None:
            ours = [each for each in found if type(each) is Declared]
            referent = Referent(tuple([each.end for each in ours]), all(e.is_code for e in ours))
            position = self._referents.setdefault(referent, len(self._referents)) if ours else NONE
            self._known[found] = position
        return position

    def _keyword(self, callee: Ref, name: str) -> int:
        if not (callees := self._evaluator.evaluate(self._unit, callee)):
            return _UNRESOLVED
        if (position := self._known.get((callees, name))) is None:
            found = [self._keyword_of(each, name) for each in callees]
            position = self._position(union(found) if all(found) else ())
            self._known[callees, name] = position
        return position

    def _keyword_of(self, callee: Value, name: str) -> Values:
        """A keyword names a parameter or else, as for a record or a model, a field of the class."""
        is_class = isinstance(callee, Class)
        for function in self._evaluator.calls.constructors(callee) if is_class else (callee,):
            if isinstance(function, Callee):
                signatures = (function.unit.facts.signatures[n] for n in function.signatures)
                for parameter in (p for s in signatures for p in s.parameters if p.name == name):
                    binding = Binding(UNKNOWN, declaration=parameter.declaration)
                    return self._evaluator.meaning(function.unit, name, binding, VALUE)
        if not is_class:
            return ()
        fields = self._evaluator.members.of(callee, name, DECLARATION | VALUE) or ()
        return tuple(each for each in fields if type(each) is Declared and not each.is_code)

    def _checked(self, name: str, ref: Ref, call: Ref, is_inferred: bool) -> Values:
        """What a name refers to by the evidence of its call or its value, which must be a namesake.

        The first function that a search finds may be the wrong overload. And where uses are
        inferred, a binding may stand for something else than it names, as a variant for its enum.
        """
        found = self._evaluator.declarations.named_by(self._unit, ref)
        doubtful = ("function", "class") if is_inferred else ("function",)
        ours = [each for each in found if type(each) is Declared]
        if call and any(not each.is_code and each.end.kind != "enum_member" for each in ours):
            # `a.Count()` may be an outside extension, and not the property `Count`.
            values = self._evaluator.evaluate(self._unit, ref)
            return () if self._evaluator.calls.cannot_be_called(values) else found
        if any(not each.is_code or each.end.kind not in doubtful for each in ours):
            return found
        if called := [each for each in self._called.get(call, ()) if each.definition.name == name]:
            return tuple(map(referring_to, called))
        if len(ours) < len(found):
            return found
        values = self._evaluator.evaluate(self._unit, ref)
        if found and not (call or is_inferred) and _first_overrides_the_rest(values):
            return found
        symbols = set(map(_code_in, values))
        if len(symbols) != 1 or not (symbol := symbols.pop()) or symbol.definition.name != name:
            return ()
        is_rejected = call and symbol.definition.kind == "function"
        return () if is_rejected else (referring_to(symbol),)


def _first_overrides_the_rest(values: Values) -> bool:
    """Whether no later function takes a number of arguments that the first does not."""
    counts = [
        {len(each.unit.facts.signatures[n].parameters) for n in each.signatures}
        for each in values
        if isinstance(each, Callee)
    ]
    return bool(counts) and all(each <= counts[0] for each in counts)


def _code_in(value: Value) -> Symbol | None:
    """The function or the class that a value is."""
    if isinstance(value, Class) and isinstance(value.instance, Object):
        return value.instance.cls
    return value.symbol if isinstance(value, Callee) else None


def _settled_from(facts: FileFacts) -> dict[str, int] | None:
    """For each bound name, the byte from which it means one thing in all of the file, or `END`.

    Most uses are of such a name or of an unbound one, and one look-up then serves them all. None
    if an inner scope opens something, which could supply any name.
    """
    top, *inner = facts.scopes
    if any(scope.opens for scope in inner):
        return None
    settled = {name: each[0].at if len(each) == 1 else END for name, each in top.names.items()}
    return settled | dict.fromkeys(set().union(*[scope.names for scope in inner]), END)
