"""Follows an expression back to where its value was written.

The linker's evaluator gives types, and nothing for what is outside the project. The tracer uses its
look-ups, but keeps what frameworks go by: literals, outside names, and the call that made an
object. What it cannot follow further has the evaluator's value.
"""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from msgspec.structs import replace

from .._facts import expressions as ex
from .._facts.expressions import ANY
from .._facts.model import NONE, FileFacts, Signature
from .._linker.calls import parameter_for
from .._linker.evaluator import Evaluator
from .._linker.questions import DETAILS
from .._linker.values import (
    AS_WRITTEN,
    PRELUDE,
    Callee,
    Class,
    Fields,
    Namespace,
    Object,
    Self,
    Symbol,
    Unit,
    Value,
    Values,
    Written,
)
from .origins import PROJECT, UNTYPED, Frame, Origin, Origins, Passed, Spot, symbol_of
from .weights import BUILT_IN, NOTHING, OURS, OUTSIDE, evidence, weight

MAX_ORIGINS = 8
MAX_DEPTH = 120
"""How many expressions may wait on each other."""
MAX_FRAMES = 6
"""How many calls, one inside another, a value is followed through."""
MAX_FRAMES_PER_FILE = 20_000
MAX_NAME_LENGTH = 1000


class Tracer:
    """Traces for the linking of one file. `claimed` packages count as outside, even if inside."""

    def __init__(self, evaluator: Evaluator, unit: Unit, claimed: tuple[str, ...]) -> None:
        self.evaluator = evaluator
        self.parameters_read: set[Passed] = set()
        """Those whose arguments a rule would have read, had they been known."""
        self._claimed = claimed
        # A file that has changed is linked again anyway, so it need not ask about itself.
        self._detailed = {unit, evaluator.prelude}
        self._memo: dict[tuple[Unit, int, Frame | None, int], Origins] = {}
        self._bases: dict[Symbol, Origins] = {}
        self._signatures: dict[Unit, dict[int, int]] = {}
        self._depth = self._frames = 0

    def details(self, unit: Unit) -> FileFacts:
        """A file's facts, for one who reads more of them than its interface."""
        if unit not in self._detailed:
            self._detailed.add(unit)
            self.evaluator.ask(DETAILS, unit.path)
        return unit.facts

    def trace(self, spot: Spot, space: int = ANY) -> Origins:
        if not spot.ref or self._depth >= MAX_DEPTH:
            return ()
        key = (spot.unit, spot.ref, spot.frame, space)
        if (found := self._memo.get(key)) is None:
            self._memo[key] = ()  # What depends on itself learns nothing from itself.
            self._depth += 1
            rule = _RULES.get(type(expression := spot.expression))
            found = rule(self, spot, expression, space) if rule else ()
            if weight(found) == NOTHING and (
                values := self.evaluator.evaluate(spot.unit, spot.ref, space)
            ):
                found = _few([Origin(own=each, spot=spot) for each in values])
            self._depth -= 1
            self._memo[key] = found
        return found

    def member(self, owner: Origin, name: str, space: int = ANY) -> Origins:
        """A member of something, or the entry of a record."""
        if owner.name and name in self.evaluator.language.transparent_members:
            return (owner,)
        if name == self.evaluator.language.element_member and (spot := owner.spot):
            items = getattr(spot.expression, "items", ())
            if 0 < len(items) <= MAX_ORIGINS:
                return _few(each for item in items for each in self.trace(spot.at(item)))
        own, frame = owner.own, owner.spot and owner.spot.frame
        if isinstance(own, Fields) and name not in own.unit.facts.scopes[own.scope].names:
            spread = (Spot(own.unit, ref, frame) for ref in own.unit.facts.scopes[own.scope].opens)
            found = _few(each for spot in spread for each in self.members(self.trace(spot), name))
            if weight(found) or any(each.passed for each in found):
                return found
        if own and (values := self.evaluator.members.of(own, name, space | AS_WRITTEN)) is not None:
            found = self._follow(values, frame if isinstance(own, Fields) else None, space)
            if found:
                return tuple(each if each.of else replace(each, of=owner) for each in found)
        if own and name in self.evaluator.language.transparent_members:
            return ()
        if "." in name or "::" in name:  # A guess at the full name of an extension or a trait's.
            return ()
        if isinstance(own, Namespace) and own.module.files is None and not owner.name:
            # The project shares the first parts of its packages' names with its libraries.
            return (Origin(self.evaluator.language.outside_name(f"{own.module.name}.{name}")),)
        inherited = [(n, p) for n, p in self.names(owner) if not n.startswith(PROJECT)]
        return tuple(
            Origin(f"{_shortened(stem)}.{name}", packages, of=owner, passed=owner.passed)
            for stem, packages in inherited[:MAX_ORIGINS] or [(UNTYPED, ())]
        )

    def members(self, owners: Origins, name: str, space: int = ANY) -> Origins:
        return _few([each for owner in owners for each in self.member(owner, name, space)])

    def look_up(self, unit: Unit, name: ex.Name) -> Origins:
        """A name that is not written in the file."""
        return self._name(Spot(unit, ex.UNKNOWN), name, ANY)

    def names(self, origin: Origin) -> list[tuple[str, tuple[str, ...]]]:
        """The names that something goes by, with their packages. It also has its outside bases'."""
        if origin.name:
            return [(origin.name, origin.packages)]
        if (symbol := symbol_of(origin.own)) is None:
            return []
        name = symbol.definition.dotted_name
        is_outside = symbol.unit.path == PRELUDE or self._is_reopened(symbol)
        name = name if is_outside else f"{PROJECT}.{name}"
        if isinstance(origin.own, Callee):
            is_method = origin.of and not isinstance(origin.of.own, Callee)
            owners = self.names(origin.of)[1:] if origin.of and is_method else ()
            return [(name, ()), *((f"{n}.{symbol.definition.name}", p) for n, p in owners)]
        made = "" if isinstance(origin.own, Class) else "()"
        bases = self.outside_bases(symbol)
        return [(name + made, ()), *((b.name.removesuffix("()") + made, b.packages) for b in bases)]

    def outside_bases(self, cls: Symbol) -> Origins:
        """Instances of the supertypes from outside the project, however far up they are."""
        if cls not in self._bases:
            self._bases[cls] = ()
            lineage = [cls, *(each.cls for each in self.evaluator.hierarchy.ancestors(cls))]
            bases = (Spot(c.unit, base.type) for c in lineage for base in c.definition.bases)
            named = [each for b in bases for each in self.trace(b) if each.name]
            reopened = (c.definition.key for c in lineage[1:] if self._is_reopened(c))
            self._bases[cls] = (*named, *(Origin(f"{key}()") for key in reopened))
        return self._bases[cls]

    def _is_reopened(self, symbol: Symbol) -> bool:
        """Whether it is a framework's own class, to which the project only adds."""
        return f"{symbol.definition.key}.".startswith(self._claimed)

    def enter(self, callee: Callee, call: Spot, outer: Frame | None = None) -> Frame | None:
        """The frame of a call, unless that is too deep or is recursion."""
        depth = call.frame.depth + 1 if call.frame else 1
        if not callee.signatures or depth > MAX_FRAMES or self._frames >= MAX_FRAMES_PER_FILE:
            return None
        signature, running = implementation(callee, call), call.frame
        while running:
            if running.unit is callee.unit and running.signature == signature:
                return None
            running = running.call.frame
        self._frames += 1
        return Frame(callee.unit, signature, call, outer, depth)

    def argument(self, call: Spot, signature: Signature, position: int) -> Origins:
        """What a call passes for a parameter."""
        written = call.expression
        assert isinstance(written, ex.Call)
        if position < 0:
            return _few(each.of for each in self.trace(call.at(written.callee)) if each.of)
        wanted = signature.parameters[position]
        for index, ref in enumerate(written.arguments):
            if not wanted.variadic and parameter_for(signature, written, index) is wanted:
                return self.trace(call.at(ref))
        return ()

    def _follow(self, values: Values, frame: Frame | None, space: int) -> Origins:
        found: list[Origin] = []
        for each in values:
            if type(each) is Written:
                found += self.trace(Spot(each.unit, each.ref, frame), space)
            else:
                found.append(Origin(own=each))
        return _few(found)

    def _name(self, spot: Spot, name: ex.Name, space: int) -> Origins:
        unit, space, scopes = spot.unit, name.space or space, spot.unit.facts.scopes
        index, opened = name.scope, []
        while index != NONE:
            bindings = scopes[index].names.get(name.name)
            if bindings and any(each.spaces & space for each in bindings):
                break
            opened += scopes[index].opens
            index = scopes[index].parent
        values = self.evaluator.names.look_up(unit, name, space | AS_WRITTEN)
        # Only a local can depend on the frame, and the rest are then traced once.
        found = self._follow(values, spot.frame if index > 0 else None, space)
        if index != NONE:
            passed = self.parameter(unit, index, name)
            return self._passed(passed, spot.frame, found) if passed else found
        if values or "." in name.name:
            return found
        owners = [each for ref in opened for each in self.trace(Spot(unit, ref))]
        classes = [each for each in owners if symbol_of(each.own) or each.name.endswith("()")]
        inherited = [m for m in self.members(tuple(classes), name.name, space) if weight((m,))]
        packages = tuple(each.name for each in owners if each.name and each not in classes)
        return (*inherited[: MAX_ORIGINS - 1], Origin(name.name, packages))

    def parameter(self, unit: Unit, scope: int, name: ex.Name) -> Passed | None:
        """The parameter that a name is, unless it has been assigned since."""
        if unit not in self._signatures:
            self._signatures[unit] = {s.scope: n for n, s in enumerate(unit.facts.signatures)}
        if (index := self._signatures[unit].get(scope)) is None:
            return None
        later = unit.facts.scopes[scope].names[name.name][1:]
        if any(each.at <= name.at <= each.until and not each.narrows for each in later):
            return None
        signature = unit.facts.signatures[index]
        names = [signature.receiver, *(each.name for each in signature.parameters)]
        return Passed(unit, index, names.index(name.name) - 1) if name.name in names else None

    def _passed(self, passed: Passed, frame: Frame | None, types: Origins) -> Origins:
        while frame and (frame.unit, frame.signature) != (passed.unit, passed.signature):
            frame = frame.outer
        if frame is None:
            return tuple(replace(each, passed=passed) for each in types or (Origin(),))
        signature = passed.unit.facts.signatures[passed.signature]
        given = self.argument(frame.call, signature, passed.position)
        if weight(given) or not types:
            return given
        if _omits(frame.call, signature, passed.position):  # It is its default, or nothing.
            return tuple(each for each in types if not (each.name and _is_a(each, ex.Instance)))
        types = tuple(each for each in types if not _is_a(each, ex.Text)) or (Origin(),)
        return tuple(replace(each, passed=given[0].passed if given else None) for each in types)

    def _member(self, spot: Spot, member: ex.Member, space: int) -> Origins:
        owners = self.trace(spot.at(member.of)) or (Origin(),)
        return self.members(owners, member.name, member.space or space)

    def _call(self, spot: Spot, call: ex.Call, space: int) -> Origins:
        for earlier in reversed(self._untraced_receivers(spot, call)):
            self.trace(earlier)
        callees = self.trace(spot.at(call.callee)) or (Origin(UNTYPED),)
        return _few([each for callee in callees for each in self._result(spot, callee)])

    def _untraced_receivers(self, spot: Spot, call: ex.Call) -> list[Spot]:
        """The calls before this in `a().b().c()`. Traced from the first, they do not nest."""
        expressions, found = spot.unit.facts.expressions, list[Spot]()
        while isinstance(member := expressions[call.callee], ex.Member):
            earlier = expressions[member.of]
            if (
                not isinstance(earlier, ex.Call)
                or (spot.unit, member.of, spot.frame, ANY) in self._memo
            ):
                break
            found.append(spot.at(member.of))
            call = earlier
        return found

    def _result(self, call: Spot, callee: Origin) -> Origins:
        own = callee.own
        if isinstance(own, Class):
            return (Origin(own=own.instance, spot=call),)
        if not isinstance(own, Callee):
            return (Origin(f"{callee.name or UNTYPED}()", callee.packages, spot=call),)
        unknown = (Origin(f"{UNTYPED}()", spot=call),)
        closure = callee.spot and callee.spot.frame
        if own.unit.path == PRELUDE or not (frame := self.enter(own, call, closure)):
            return unknown
        signature = own.unit.facts.signatures[frame.signature]
        found = self.trace(Spot(own.unit, signature.returns, frame))
        if weight(found) != OURS and self.details(own.unit):
            given = self.trace(Spot(own.unit, signature.result, frame))
            found = given if weight(given) >= max(weight(found), OUTSIDE) else found
        is_generic = own.known or any(_is_a(e, ex.Receiver) or _is_a(e, ex.TypeOf) for e in found)
        if is_generic and any(isinstance(each.own, Object | Self | Class) for each in found):
            return unknown  # The evaluator fills in type variables, and the class of `self`.
        return found if weight(found) or any(each.passed for each in found) else unknown

    def _instance(self, spot: Spot, instance: ex.Instance, space: int) -> Origins:
        found: list[Origin] = []
        for each in self.trace(spot.at(instance.type)):
            if each.name and not each.name.endswith("()"):
                found.append(Origin(f"{each.name}()", each.packages, spot=spot))
            elif each.own is None:
                found.append(each)
        return tuple(found)

    def _item(self, spot: Spot, item: ex.Item, space: int) -> Origins:
        """Of several results from outside the project, the first goes by the name of the call."""
        found: list[Origin] = []
        for each in self.trace(spot.at(item.of)):
            if each.spot and isinstance(row := each.spot.expression, ex.Tuple | ex.Collection):
                refs = row.items[item.position : item.position + 1] if item.position >= 0 else ()
                if item.position == ex.EACH and len(row.items) <= MAX_ORIGINS:
                    refs = getattr(row, "keys", ()) or row.items
                found += (origin for ref in refs for origin in self.trace(each.spot.at(ref)))
            elif each.name.endswith("()") and item.position == 0:
                found.append(each)
        return _few(found)

    def _type_of(self, spot: Spot, type_of: ex.TypeOf, space: int) -> Origins:
        made = (each for each in self.trace(spot.at(type_of.value)) if each.name.endswith("()"))
        return tuple(replace(each, name=each.name[:-2]) for each in made)

    def _module(self, spot: Spot, named: ex.ModuleNamed, space: int) -> Origins:
        if not (name := self.evaluator.language.outside_name(named.specifier)):
            return ()
        is_ours = not f"{name}.".startswith(self._claimed)
        return () if is_ours and self.evaluator.evaluate(spot.unit, spot.ref) else (Origin(name),)

    def _either(self, spot: Spot, either: ex.Either, space: int) -> Origins:
        return _few(chain.from_iterable(self.trace(spot.at(n), space) for n in either.options))

    def _first_of(self, spot: Spot, first_of: ex.FirstOf, space: int) -> Origins:
        """An import is tried in several ways, and those that fail look like outside ones."""
        best: Origins = ()
        for option in first_of.options:
            found = self.trace(spot.at(option), space)
            if weight(found) == OURS:
                own = found[0].own
                is_named = weight(best) == OUTSIDE and self._is_nameless(own)
                return tuple(replace(each, own=own) for each in best) if is_named else found
            if not best and found and isinstance(found[0].own, Callee):  # One of the prelude's.
                return found
            best = found if not best or evidence(found) > evidence(best) else best
        return best

    def _is_nameless(self, own: Value | None) -> bool:
        """Whether it is a namespace that only holds what the project adds to an outside type."""
        outside_name = self.evaluator.language.outside_name
        return isinstance(own, Namespace) and not outside_name(own.module.name)

    def _literal(self, spot: Spot, literal: ex.Expression, space: int) -> Origins:
        self.details(spot.unit)
        types = self.evaluator.evaluate(spot.unit, spot.ref)
        if not types and isinstance(literal, ex.Collection):  # Its type may be from outside.
            for each in self.trace(spot.at(literal.type)):
                if each.name and weight((each,)):
                    return (replace(each, spot=spot),)
        return (Origin(own=types[0] if types else None, spot=spot),)

    def _holding(self, spot: Spot, holding: ex.Holding, space: int) -> Origins:
        self.details(spot.unit)
        stated, given = (self.trace(spot.at(ref), space) for ref in (holding.type, holding.value))
        if weight(given) == OURS or not weight(stated):
            return given
        if weight(given) == OUTSIDE and weight(stated) == BUILT_IN:
            return given
        # The type says what it is, and the value still says which one.
        made = given[0] if given else Origin()
        typed = (replace(s, spot=made.spot or s.spot, passed=made.passed) for s in stated)
        # A name such as `builder.build()` does not say the type, and so it goes by both.
        return (*(given[: MAX_ORIGINS // 2] if weight(given) == OUTSIDE else ()), *_few(typed))


def _inner(field: str) -> Callable[[Tracer, Spot, Any, int], Origins]:
    return lambda tracer, spot, outer, space: tracer.trace(spot.at(getattr(outer, field)), space)


_RULES: dict[type, Callable[[Tracer, Spot, Any, int], Origins]] = {
    ex.Name: Tracer._name,
    ex.Member: Tracer._member,
    ex.Call: Tracer._call,
    ex.Instance: Tracer._instance,
    ex.Item: Tracer._item,
    ex.TypeOf: Tracer._type_of,
    ex.ModuleNamed: Tracer._module,
    ex.Either: Tracer._either,
    ex.FirstOf: Tracer._first_of,
    ex.Holding: Tracer._holding,
    ex.Qualified: _inner("of"),
    ex.Wildcard: _inner("of"),
    ex.Without: _inner("value"),
} | dict.fromkeys((ex.Text, ex.Collection, ex.Sum, ex.Tuple), Tracer._literal)


def implementation(callee: Callee, call: Spot | None = None) -> int:
    """The signature, among overloads, that has a body and, if possible, fits a call's length."""
    signatures = callee.unit.facts.signatures
    count = len(getattr(call.expression, "arguments", ())) if call else NONE
    return max(
        reversed(callee.signatures),
        key=lambda n: (signatures[n].scope != NONE, len(signatures[n].parameters) == count),
    )


def _omits(call: Spot, signature: Signature, position: int) -> bool:
    """Whether a call is sure to pass nothing for a parameter."""
    written = call.expression
    if position < 0 or not isinstance(written, ex.Call) or written.spread:
        return False
    filled = (parameter_for(signature, written, n) for n in range(len(written.arguments)))
    return not any(each is signature.parameters[position] for each in filled)


def _is_a(origin: Origin, kind: type) -> bool:
    return origin.spot is not None and isinstance(origin.spot.expression, kind)


def _shortened(name: str) -> str:
    """Patterns look at how the name of a long chain of calls starts and ends."""
    half = MAX_NAME_LENGTH // 2
    return name if len(name) <= MAX_NAME_LENGTH else name[:half] + name[-half:]


def _few(origins: Iterable[Origin]) -> Origins:
    found = tuple(origins)
    return found if len(found) < 2 else tuple(dict.fromkeys(found))[:MAX_ORIGINS]
