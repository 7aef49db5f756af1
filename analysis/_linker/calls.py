"""Calls: which function one reaches, among overloads too, and what it returns."""

from .._facts.expressions import TRAILING, Call, Function, Ref
from .._facts.model import NONE, Parameter, Signature
from .context import Context
from .extension_methods import ExtensionMethods
from .hierarchy import Hierarchy
from .members import Members
from .values import (
    Callee,
    Class,
    Object,
    Row,
    Self,
    Slot,
    Symbol,
    Unit,
    Value,
    Values,
    Variable,
    has_variables,
    make_object,
    substitute,
    union,
)

# The cost of passing an argument is how far up its supertypes the parameter's type lies, or:
_UNSURE = 20
_WRONG_TYPE = 1_000
_WRONG_COUNT = 100_000
# Type arguments nested deeper than this are not inferred.
_MAX_INFERENCE_DEPTH = 4

Choice = tuple[Callee, Signature]
_NO_SIGNATURE = Signature()


class Calls:
    def __init__(self, context: Context, hierarchy: Hierarchy, members: Members) -> None:
        self._context = context
        self._hierarchy = hierarchy
        self._members = members
        self._overloads = context.language.overloads
        self._extension_methods = ExtensionMethods(context, hierarchy, members.names)

    def _callees(self, unit: Unit, call: Call) -> Values:
        callees = self._context.evaluate(unit, call.callee)
        return self._extension_methods.narrow(unit, call, callees) if call.place else callees

    def targets(self, unit: Unit, call: Call) -> list[Symbol]:
        """The functions and classes that a call reaches."""
        callees = self._callees(unit, call)
        if not callees:
            return []
        if len(callees) == 1 and type(only := callees[0]) is Callee and not self._overloads:
            return [only.symbol] if only.symbol else []
        classes = [cls for value in callees if (cls := _class_called(value))]
        functions = self._functions(callees)
        if self._overloads:
            # If none can take this many arguments, the real one is in a type outside the project.
            functions = [f for f in functions if any(_takes(s, call) for s in _signatures(f))]
            if len({f.symbol for f in functions}) > 1:
                (best,) = self._choose(unit, call, functions)
                is_a_guess = self._is_a_guess(unit, call, best, functions)
                functions = [] if is_a_guess else self._with_twins(best, functions)
        return classes + [callee.symbol for callee in functions if callee.symbol]

    def _with_twins(self, choice: Choice, functions: list[Callee]) -> list[Callee]:
        """A function, and the others that define the same thing for another platform or build."""
        chosen, signature = choice
        definition = chosen.symbol and chosen.symbol.definition
        if not definition or definition.parent != NONE or definition.owner:
            return [chosen]  # A method's namesakes are ones that it overrides or hides.

        def shape(callee: Callee, signature: Signature) -> tuple[str, list[Values]]:
            key = callee.symbol.definition.dotted_name if callee.symbol else ""
            return key, [self._seen_from(callee, each.type) for each in signature.parameters]

        wanted = shape(chosen, signature)
        return [f for f in functions if any(shape(f, each) == wanted for each in _signatures(f))]

    def _is_a_guess(self, unit: Unit, call: Call, best: Choice, functions: list[Callee]) -> bool:
        """Whether another function fits as well, and only an unknown argument tells them apart."""
        cost, wanted = self._cost(unit, call, best, None), self._classes_wanted(unit, call, best)
        rivals = [(f, s) for f in functions if f.symbol != best[0].symbol for s in _signatures(f)]
        return any(
            ours and theirs and ours != theirs
            for rival in rivals
            if self._cost(unit, call, rival, None) == cost
            for ours, theirs in zip(wanted, self._classes_wanted(unit, call, rival), strict=True)
        )

    def _classes_wanted(self, unit: Unit, call: Call, choice: Choice) -> list[set[Symbol]]:
        """For each argument of unknown type, the classes that its parameter names."""
        callee, signature = choice
        wanted: list[set[Symbol]] = []
        for position, argument in enumerate(call.arguments):
            if not self._context.evaluate(unit, argument):
                parameter = parameter_for(signature, call, position)
                types = map(_plain, self._seen_from(callee, parameter.type)) if parameter else ()
                wanted.append({each.cls for each in types if isinstance(each, Object)})
        return wanted

    def cannot_be_called(self, values: Values) -> bool:
        """Whether some values are known, and all are plain objects."""
        are_objects = bool(values) and all(type(each) is Object for each in values)
        return are_objects and not self._functions(values)

    def constructors(self, cls: Value) -> list[Callee]:
        for name in self._context.language.constructors:
            if found := self._members.of(cls, name):
                return [value for value in found if isinstance(value, Callee)]
        return []

    def result(self, unit: Unit, call: Call) -> Values:
        callees = self._callees(unit, call)
        if not callees:
            return ()
        results = [self._construct(unit, call, each) for each in callees if isinstance(each, Class)]
        for callee, signature in self._choose(unit, call, self._functions(callees)):
            returns = self._seen_from(callee, signature.returns)
            if has_variables(returns):
                returns = substitute(returns, self._infer(unit, call, callee, signature))
            results.append(returns)
        return union(results)

    def expected(self, unit: Unit, call: Call, position: int) -> Values:
        callees = self._callees(unit, call)
        functions = self._functions(callees)
        for cls in callees:
            if isinstance(cls, Class):
                functions += self.constructors(self._with_type_arguments(unit, call, cls))
        types: list[Values] = []
        for callee, signature in self._choose(unit, call, functions, before=position):
            if parameter := parameter_for(signature, call, position):
                known = self._infer(unit, call, callee, signature, before=position)
                types.append(substitute(self._seen_from(callee, parameter.type), known))
        return union(types)

    def parameter(self, callables: Values, position: int) -> Values:
        return union(
            self._seen_from(callee, signature.parameters[position].type)
            for callee in self._functions(callables)
            for signature in _signatures(callee)[:1]
            if position < len(signature.parameters)
        )

    def _functions(self, values: Values) -> list[Callee]:
        """The functions among some values, with callable instances replaced by what they run."""
        functions: list[Callee] = []
        member = self._context.language.call_member
        for value in values:
            if isinstance(value, Callee):
                functions.append(value)
            elif member and not isinstance(value, Class):
                found = self._members.of(value, member) or ()
                functions += [each for each in found if isinstance(each, Callee)]
        return functions

    def _seen_from(self, callee: Callee, ref: Ref) -> Values:
        values = self._context.evaluate(callee.unit, ref)
        return substitute(values, dict(callee.known)) if callee.known and values else values

    def _with_type_arguments(self, unit: Unit, call: Call, cls: Class) -> Class:
        if not (call.type_arguments and isinstance(cls.instance, Object)):
            return cls
        arguments = self._context.evaluate_each(unit, call.type_arguments)
        return Class(make_object(cls.instance.cls, arguments))

    def _construct(self, unit: Unit, call: Call, cls: Class) -> Values:
        made = self._with_type_arguments(unit, call, cls).instance
        if isinstance(made, Object) and call.arguments and not made.arguments:
            parameters = self._hierarchy.type_parameters(made.cls)
            choices = self._choose(unit, call, self.constructors(cls)) if parameters else []
            for callee, signature in choices[:1]:
                known = self._infer(unit, call, callee, signature)
                made = make_object(made.cls, tuple(known.get(each, ()) for each in parameters))
        return (made,)

    def _choose(
        self, unit: Unit, call: Call, functions: list[Callee], before: int | None = None
    ) -> list[Choice]:
        """The best signature of each function or, where they compete, of them all."""
        groups = [[(f, each) for each in _signatures(f)] for f in functions]
        if self._overloads and len(groups) > 1:
            groups = [[choice for group in groups for choice in group]]
        return [
            min(group, key=lambda choice: self._cost(unit, call, choice, before))
            if len(group) > 1
            else group[0]
            for group in groups
        ]

    def _cost(self, unit: Unit, call: Call, choice: Choice, before: int | None) -> int:
        callee, signature = choice
        parameters = signature.parameters
        required = sum(not (each.optional or each.variadic) for each in parameters)
        if len(call.arguments) < required and not call.spread:
            return _WRONG_COUNT
        cost = 0
        for position, argument in enumerate(call.arguments):
            parameter = parameter_for(signature, call, position)
            if parameter is None:
                return _WRONG_COUNT
            # The argument whose expected type is being asked for may depend on the answer.
            is_lambda = type(unit.facts.expressions[argument]) is Function
            if position != before or is_lambda:
                wanted = self._seen_from(callee, parameter.type)
                given = self._context.evaluate(unit, argument)
                distances = (self._distance(a, b) for a in given for b in wanted)
                cost += min(distances, default=_UNSURE) + parameter.variadic
        return cost

    def _distance(self, given: Value, wanted: Value) -> int:
        given, wanted = _plain(given), _plain(wanted)
        if isinstance(given, Object) and isinstance(wanted, Object):
            lineage = [given, *self._hierarchy.ancestors(given.cls)]
            steps = (min(n, _UNSURE) for n, each in enumerate(lineage) if each.cls == wanted.cls)
            return next(steps, _WRONG_TYPE)
        if isinstance(given, Callee) and isinstance(wanted, Object | Callee):
            counts = {len(each.parameters) for each in _signatures(given)}
            takes = [s for f in self._functions((wanted,)) for s in _signatures(f)]
            if not takes:
                return _WRONG_TYPE
            return 0 if any(len(each.parameters) in counts for each in takes) else _UNSURE
        return _UNSURE

    def _infer(
        self,
        unit: Unit,
        call: Call,
        callee: Callee,
        signature: Signature,
        before: int | None = None,
    ) -> dict[Slot, Values]:
        """What the type variables in a signature stand for, going by the arguments."""
        context = self._context
        explicit = context.evaluate_each(unit, call.type_arguments)
        known = context.pair(callee.unit, signature.type_parameters, explicit) if explicit else {}
        for position, argument in enumerate(call.arguments):
            # A lambda's type may depend on the answer. A plain argument after it does not.
            is_lambda = type(unit.facts.expressions[argument]) is Function
            if before is not None and (position == before or (position > before and is_lambda)):
                continue
            if argument and (parameter := parameter_for(signature, call, position)):
                wanted = self._seen_from(callee, parameter.type)
                if has_variables(wanted):
                    self._match(wanted, context.evaluate(unit, argument), known, 0)
        return known

    def _match(self, wanted: Values, given: Values, known: dict[Slot, Values], depth: int) -> None:
        if not given or depth > _MAX_INFERENCE_DEPTH:
            return
        # In `T | list[T]`, the bare variable is the last resort.
        for pattern in sorted(wanted, key=lambda each: isinstance(each, Variable)):
            if isinstance(pattern, Variable):
                known.setdefault(pattern, given)
            elif has_variables((pattern,)):
                for value in given:
                    for inner, actual in self._parts(pattern, value):
                        self._match(inner, actual, known, depth + 1)

    def _parts(self, pattern: Value, value: Value) -> list[tuple[Values, Values]]:
        """Corresponding parts of a generic type and of a value that is passed for it."""
        if isinstance(pattern, Class) and isinstance(value, Class):
            return [((pattern.instance,), (value.instance,))]
        if isinstance(pattern, Row) and isinstance(value, Row):
            return list(zip(pattern.items, value.items, strict=False))
        value = _plain(value)
        if isinstance(pattern, Object) and isinstance(value, Object):
            for view in self._hierarchy.lineage(value):
                if view.cls == pattern.cls:
                    return list(zip(pattern.arguments, view.arguments, strict=False))
            return []
        if isinstance(value, Callee | Class):
            return [
                (self._returns(each), self._returns(value)) for each in self._functions((pattern,))
            ]
        return []

    def _returns(self, value: Callee | Class) -> Values:
        if isinstance(value, Class):
            return (value.instance,)
        return self._seen_from(value, _signatures(value)[0].returns)


def _class_called(value: Value) -> Symbol | None:
    made = _plain(value.instance) if isinstance(value, Class) else None
    return made.cls if isinstance(made, Object) else None


def _plain(value: Value) -> Value:
    if isinstance(value, Row) and value.otherwise:
        return value.otherwise[0]
    return value.instance if isinstance(value, Self) else value


def _signatures(callee: Callee) -> list[Signature]:
    return [callee.unit.facts.signatures[each] for each in callee.signatures] or [_NO_SIGNATURE]


def _takes(signature: Signature, call: Call) -> bool:
    parameters, count = signature.parameters, len(call.arguments)
    if call.spread or signature is _NO_SIGNATURE:
        return True
    required = sum(not (each.optional or each.variadic) for each in parameters)
    return count >= required and (count <= len(parameters) or any(p.variadic for p in parameters))


def parameter_for(signature: Signature, call: Call, position: int) -> Parameter | None:
    parameters = signature.parameters
    named_from = len(call.arguments) - len(call.keywords)
    if position >= named_from and position < len(call.arguments):
        keyword = call.keywords[position - named_from]
        if keyword == TRAILING:
            return parameters[-1] if parameters else None
        named = next((each for each in parameters if each.name == keyword), None)
        return named or next((each for each in reversed(parameters) if each.variadic), None)
    for index, parameter in enumerate(parameters):
        if index == position or parameter.variadic:
            return parameter
    return None
