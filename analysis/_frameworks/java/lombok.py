"""The getters, setters, withers and builders that Lombok writes."""

from collections import defaultdict

from ..._application.rules import Framework, Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import NONE, Parameter

_GETTERS = frozenset({"Data", "Getter", "Value"})
_SETTERS = frozenset({"Data", "Setter"})
_BUILDERS = frozenset({"Builder", "SuperBuilder"})

Marks = dict[str, dict[str, str]]
"""Annotations by their names, each with the texts of its elements."""


def _supply(out: FactsBuilder, text: str, path: str) -> None:
    facts = out.facts
    marks = _marks(out)
    fields: dict[int, list[int]] = defaultdict(list)
    for index, each in enumerate(facts.declarations):
        if each.kind == "field" and each.parent != NONE:
            fields[each.parent].append(index)
    for index, definition in enumerate(facts.definitions):
        if definition.members == NONE:
            continue
        cls, types = _Class(out, index), {}
        for field in fields[index]:
            name = facts.declarations[field].name
            types[name] = cls.type_of(name)
            cls.add_accessors(name, types[name], marks[index, NONE] | marks[index, field])
        if _BUILDERS.intersection(marks[index, NONE]):
            cls.add_builder(types, marks[index, NONE])


def _marks(out: FactsBuilder) -> dict[tuple[int, int], Marks]:
    """Those of each definition and each field. A constructor's count as its class's."""
    expressions, definitions = out.facts.expressions, out.facts.definitions
    found: dict[tuple[int, int], Marks] = defaultdict(dict)
    for each in out.facts.annotations:
        call = expressions[each.expression]
        if each.parameter or each.definition == NONE or not isinstance(call, ex.Call):
            continue
        holder = definitions[each.definition]
        owner = holder.parent if holder.role == "constructor" else each.definition
        values = (expressions[ref] for ref in reversed(call.arguments))
        texts = (v.pieces[0] if isinstance(v, ex.Text) else "" for v in values)
        elements = dict(zip(reversed(call.keywords), texts, strict=False))
        found[owner, each.declaration][getattr(expressions[call.callee], "name", "")] = elements
    return found


class _Class:
    def __init__(self, out: FactsBuilder, index: int) -> None:
        self._out, self._members = out, out.facts.definitions[index].members
        self._instance = out.instance(out.add(ex.Defined(index)))

    def type_of(self, field: str) -> ex.Ref:
        bindings = self._out.facts.scopes[self._members].names.get(field, ())
        return next((self._out.type_of(b.value) for b in bindings if b.declaration >= 0), 0)

    def _add(self, scope: int, name: str, returns: ex.Ref, *parameters: ex.Ref) -> None:
        """Add a method, unless the class has its own of that name."""
        out = self._out
        if not any(b.spaces & ex.METHOD for b in out.facts.scopes[scope].names.get(name, ())):
            function = out.function([Parameter("value", each) for each in parameters], returns)
            out.bind(scope, name, function, spaces=ex.METHOD)

    def add_accessors(self, field: str, type_: ex.Ref, marks: Marks) -> None:
        style, title = marks.get("Accessors", {}), field[:1].upper() + field[1:]
        is_fluent = style.get("fluent") == "true"
        if _GETTERS.intersection(marks):
            self._add(self._members, field if is_fluent else f"get{title}", type_)
        if _SETTERS.intersection(marks) and not is_fluent:
            returns = self._instance if style.get("chain") == "true" else ex.UNKNOWN
            self._add(self._members, f"set{title}", returns, type_)
        if "With" in marks:
            self._add(self._members, f"with{title}", self._instance, type_)

    def add_builder(self, types: dict[str, ex.Ref], marks: Marks) -> None:
        named = marks.get("Builder") or marks.get("SuperBuilder") or {}
        scope = self._out.scope()
        builder = self._out.add(ex.Record(scope))
        for field, type_ in types.items():
            prefix = named.get("setterPrefix", "")
            name = prefix + field[:1].upper() + field[1:] if prefix else field
            self._add(scope, name, builder, type_)
        self._add(scope, named.get("buildMethodName") or "build", self._instance)
        self._add(self._members, named.get("builderMethodName") or "builder", builder)
        if named.get("toBuilder") == "true":
            self._add(self._members, "toBuilder", builder)


FRAMEWORKS = (Framework("Lombok", "members", (Supplies(("import lombok.",), _supply),)),)
