"""Evaluates expressions, leaving names, members and calls to the modules beside this one."""

from collections.abc import Callable
from typing import Any, get_args

from msgspec.structs import replace

from .._facts import expressions as ex
from .._facts.expressions import ANY, AS_ASKED, METHOD, Ref
from .._facts.model import NONE, Binding
from .calls import Calls
from .context import Context
from .declarations import Declarations
from .hierarchy import Hierarchy
from .members import Members
from .offers import Offers
from .questions import FEW, MODULE, QUALIFYING
from .values import (
    AS_WRITTEN,
    MAX_SPELLING_LENGTH,
    Callee,
    Class,
    Fields,
    Generic,
    Namespace,
    Object,
    Parent,
    Row,
    Self,
    Spelt,
    Unit,
    Value,
    Values,
    Variable,
    Written,
    classes_of,
    make_object,
    make_row,
    substitute,
    union,
)

MAX_DEPTH = 200
"""How many expressions may wait on each other before the innermost counts as unknown."""


class Evaluator(Context):
    """Works out values for the linking of one file."""

    def __init__(self, offers: Offers, language: str) -> None:
        super().__init__(offers, language)
        self.hierarchy = Hierarchy(self)
        self.members = Members(self, self.hierarchy)
        self.names = self.members.names
        self.calls = Calls(self, self.hierarchy, self.members)
        self.declarations = Declarations(self, self.members)
        self._depth = 0

    def close(self) -> None:
        super().close()
        del self.members.names, self.names, self.members, self.hierarchy, self.calls
        del self.declarations

    def meaning(self, unit: Unit, name: str, binding: Binding, space: int) -> Values:
        return self.declarations.meaning(unit, name, binding, space)

    def evaluate(self, unit: Unit, ref: Ref, space: int = ANY) -> Values:
        if not ref:
            return ()
        if space >= AS_WRITTEN:
            return (Written(unit, ref),)
        memo, key = unit.memo, ref if space == ANY else (ref, space)
        if key in memo:
            return memo[key]
        if (depth := self._depth) >= MAX_DEPTH:
            return ()
        memo[key] = ()  # What depends on itself learns nothing from itself.
        expression = unit.facts.expressions[ref]
        self._depth = depth + 1
        values = memo[key] = _RULES[type(expression)](self, unit, expression, ref, space)
        self._depth = depth
        return values

    def _name(self, unit: Unit, name: ex.Name, ref: Ref, space: int) -> Values:
        return self.names.look_up(unit, name, space if name.space == AS_ASKED else name.space)

    def _member(self, unit: Unit, member: ex.Member, ref: Ref, space: int) -> Values:
        if member.space != AS_ASKED:
            space = member.space
        owners = self.evaluate(unit, member.of)
        return (owners and self.members.of_any(owners, member.name, space)) or ()

    def _qualified(self, unit: Unit, qualified: ex.Qualified, ref: Ref, space: int) -> Values:
        plain, record = (unit.facts.expressions[n] for n in (qualified.of, qualified.prefixes))
        assert isinstance(plain, ex.Name | ex.Member) and isinstance(record, ex.Record)
        prefixes = bindings = unit.facts.scopes[record.scope].names
        if len(bindings) > FEW:
            in_use = filter(bindings.__contains__, self.ask_by_page(QUALIFYING, (), plain.name))
            prefixes = sorted(in_use, key=lambda each: bindings[each][0].at)
        spellings = (replace(plain, name=f"{each}.{plain.name}") for each in prefixes)
        found = (_RULES[type(each)](self, unit, each, ref, space) for each in spellings)
        return union(found) if plain.space == METHOD else next(filter(None, found), ())

    def _call(self, unit: Unit, call: ex.Call, ref: Ref, space: int) -> Values:
        return self.calls.result(unit, call)

    def _instance(self, unit: Unit, instance: ex.Instance, ref: Ref, space: int) -> Values:
        types = self.evaluate(unit, instance.type)
        arguments = self.evaluate_each(unit, instance.arguments) if types else ()
        return union([self._instantiate(each, arguments) for each in types])

    def _instantiate(self, type_: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(type_, Class):
            made = type_.instance
            if arguments and isinstance(made, Object):
                made = make_object(made.cls, arguments)
            return (made,)
        if isinstance(type_, Generic):
            alias = type_.unit.facts.expressions[type_.ref]
            assert isinstance(alias, ex.Alias)
            known = self.pair(type_.unit, list(alias.parameters), arguments)
            return substitute(self.evaluate(type_.unit, alias.type), known)
        if isinstance(type_, Namespace) or (isinstance(type_, Callee) and type_.symbol):
            return ()
        return (type_,)

    def _type_of(self, unit: Unit, type_of: ex.TypeOf, ref: Ref, space: int) -> Values:
        return classes_of(self.evaluate(unit, type_of.value))

    def _either(self, unit: Unit, either: ex.Either, ref: Ref, space: int) -> Values:
        return union([self.evaluate(unit, option, space) for option in either.options])

    def _first_of(self, unit: Unit, first_of: ex.FirstOf, ref: Ref, space: int) -> Values:
        for option in first_of.options:
            if values := self.evaluate(unit, option, space):
                return values
        return ()

    def _without(self, unit: Unit, without: ex.Without, ref: Ref, space: int) -> Values:
        ruled_out = {v.cls for v in self.evaluate(unit, without.type) if isinstance(v, Object)}
        return tuple(
            value
            for value in self.evaluate(unit, without.value)
            if not isinstance(value, Object)
            or ruled_out.isdisjoint(each.cls for each in self.hierarchy.lineage(value))
        )

    def _tuple(self, unit: Unit, row: ex.Tuple, ref: Ref, space: int) -> Values:
        return make_row(self.evaluate_each(unit, row.items), self.evaluate(unit, row.otherwise))

    def _item(self, unit: Unit, item: ex.Item, ref: Ref, space: int) -> Values:
        return union(
            row.items[item.position]
            for row in self.evaluate(unit, item.of)
            if isinstance(row, Row) and -len(row.items) <= item.position < len(row.items)
        )

    def _defined(self, unit: Unit, defined: ex.Defined, ref: Ref, space: int) -> Values:
        symbol = unit.symbol(defined.definition)
        if symbol.definition.members != NONE:
            return (Class(Object(symbol)),)
        return (Callee(unit, tuple(symbol.definition.signatures), symbol),)

    def _module(self, unit: Unit, named: ex.ModuleNamed, ref: Ref, space: int) -> Values:
        module = unit is not self.prelude and self.ask(MODULE, unit.path, named.specifier)
        return (Namespace(module, unit.path),) if module else ()

    def _wildcard(self, unit: Unit, wildcard: ex.Wildcard, ref: Ref, space: int) -> Values:
        return tuple(
            Namespace(value.module, value.asker, True) if isinstance(value, Namespace) else value
            for value in self.evaluate(unit, wildcard.of)
        )

    def _builtin(self, unit: Unit, builtin: ex.Builtin, ref: Ref, space: int) -> Values:
        return self.names.in_prelude(builtin.name, ANY)

    def _receiver(self, unit: Unit, receiver: ex.Receiver, ref: Ref, space: int) -> Values:
        receivers: list[Value] = []
        for value in union([self._instantiate(v, ()) for v in self.evaluate(unit, receiver.of)]):
            if isinstance(value, Object):
                own = tuple((each,) for each in self.hierarchy.type_parameters(value.cls))
                value = Self(value if value.arguments else make_object(value.cls, own))
            receivers.append(value)
        return tuple(receivers)

    def _super(self, unit: Unit, parent: ex.Super, ref: Ref, space: int) -> Values:
        return tuple(Parent(v) for v in self.evaluate(unit, parent.receiver) if isinstance(v, Self))

    def _expected(self, unit: Unit, expected: ex.Expected, ref: Ref, space: int) -> Values:
        call = unit.facts.expressions[expected.call]
        if not isinstance(call, ex.Call):
            return ()
        return self.calls.expected(unit, call, expected.position)

    def _parameter_of(self, unit: Unit, parameter: ex.ParameterOf, ref: Ref, space: int) -> Values:
        return self.calls.parameter(self.evaluate(unit, parameter.callable), parameter.position)

    def _spelling(self, unit: Unit, spelling: ex.Spelling, ref: Ref, space: int) -> Values:
        text = spelling.pieces[0]
        for part, piece in zip(spelling.parts, spelling.pieces[1:], strict=True):
            match self.evaluate(unit, part):
                case (Spelt(inner),) if len(text) + len(inner) <= MAX_SPELLING_LENGTH:
                    text += inner + piece
                case _:
                    return ()
        return (Spelt(f"{unit.path.rpartition('/')[0]}:{text}" if spelling.in_folder else text),)

    def _detailed(self, unit: Unit, detailed: ex.Detailed, ref: Ref, space: int) -> Values:
        return self.evaluate(unit, detailed.type, space)


_RULES: dict[type, Callable[[Evaluator, Unit, Any, Ref, int], Values]] = {
    ex.Unknown: lambda *_: (),
    ex.Name: Evaluator._name,
    ex.Member: Evaluator._member,
    ex.Qualified: Evaluator._qualified,
    ex.Call: Evaluator._call,
    ex.Instance: Evaluator._instance,
    ex.TypeOf: Evaluator._type_of,
    ex.Either: Evaluator._either,
    ex.FirstOf: Evaluator._first_of,
    ex.Without: Evaluator._without,
    ex.Tuple: Evaluator._tuple,
    ex.Item: Evaluator._item,
    ex.Record: lambda _, unit, record, *__: (Fields(unit, record.scope),),
    ex.Defined: Evaluator._defined,
    ex.Function: lambda _, unit, function, *__: (Callee(unit, (function.signature,), None),),
    ex.ModuleNamed: Evaluator._module,
    ex.Wildcard: Evaluator._wildcard,
    ex.Builtin: Evaluator._builtin,
    ex.Receiver: Evaluator._receiver,
    ex.Super: Evaluator._super,
    ex.TypeVariable: lambda _, unit, __, ref, ___: (Variable(unit, ref),),
    ex.Alias: lambda _, unit, __, ref, ___: (Generic(unit, ref),),
    ex.Expected: Evaluator._expected,
    ex.ParameterOf: Evaluator._parameter_of,
    ex.Spelling: Evaluator._spelling,
} | dict.fromkeys(get_args(ex.Detailed), Evaluator._detailed)
