"""Assignments, which wait for the end of the file because a declaration may stand below them."""

from ..._facts.builder import FactsBuilder
from ..._facts.expressions import VALUE, Defined, Detailed, Either, Name, Record, Ref
from ..._facts.model import ASSIGNED, IMPORTED, NONE, Binding

# How many `a = b` steps are followed to find the object that a property is added to.
_MAX_ALIASES = 8


class Hoisting:
    """Finds the scope that declares a name, and binds there what was assigned to it."""

    def __init__(self, out: FactsBuilder, typed: bool) -> None:
        self._out, self._facts, self._typed = out, out.facts, typed
        self.narrowings: dict[int, int] = {}
        """The scopes that only narrow a type, each with how many such it is directly within."""
        self.variables: list[tuple[int, str, Binding]] = []
        """Assignments to a variable, each with the scope that it is written in."""
        self.properties: list[tuple[Ref, str, Ref]] = []
        """Assignments to a property, each with the object that it is on."""
        self.fields: list[tuple[int, str, Ref]] = []
        """Assignments to a member of `this`, each with the scope of the members."""

    def declaring_scope(self, scope: int, name: str) -> int:
        scopes = self._facts.scopes
        while scope != NONE and (name not in scopes[scope].names or scope in self.narrowings):
            scope = scopes[scope].parent
        return scope

    def apply(self) -> None:
        """Bind what was assigned, now that every declaration has been seen."""
        out, scopes = self._out, self._facts.scopes
        for scope, name, binding in self.variables:
            home = self.declaring_scope(scope, name)
            if home == NONE:
                continue
            if (first := scopes[home].names[name][0]).declared:
                if first.declaration in (NONE, IMPORTED):
                    continue  # A function, a class or an import.
                binding.value = out.holding(out.type_of(first.value), binding.value)
            while scope != home and not scopes[scope].deferred:
                scope = scopes[scope].parent
            if scope != home:
                binding.until = binding.at  # A closure may run at any time, so it hides nothing.
            scopes[home].names[name].append(binding)
        for owner, name, value in self.properties:
            if (holder := self._holder(owner)) != NONE:
                self.fields.append((holder, name, value))
        for members, name, value in self.fields:
            bindings = scopes[members].names.get(name)
            if not (bindings and bindings[0].declared):
                defines = type(self._facts.expressions[value]) is Defined
                binding = Binding(value, 0, 0, declaration=NONE if defines else ASSIGNED)
                scopes[members].names.setdefault(name, []).append(binding)
            elif bindings[0].declaration >= 0 and not isinstance(
                self._facts.expressions[bindings[0].value], Detailed
            ):  # A field with a type takes its first value from the constructor.
                bindings[0].value = out.holding(bindings[0].value, value)

    def _holder(self, owner: Ref) -> int:
        """The scope for properties added to a variable's object, made if it has none."""
        expressions, last = self._facts.expressions, None
        for _ in range(_MAX_ALIASES):
            match expressions[self._out.type_of(owner)]:
                case Record(scope):
                    return scope
                case Defined(index) if self._facts.definitions[index].statics != NONE:
                    return self._facts.definitions[index].statics
                case Either(options) if type(expressions[options[-1]]) is Record:
                    owner = options[-1]
                case Name(name, scope) if (home := self.declaring_scope(scope, name)) != NONE:
                    bindings = self._facts.scopes[home].names[name]
                    known = (b for b in bindings if self._out.type_of(b.value) and b.spaces & VALUE)
                    last = next(known, bindings[0])
                    owner = last.value
                case _:
                    break
        if last is None or (self._typed and type(expressions[last.value]) is not Defined):
            return NONE
        last.value = self.with_properties(last.value)
        return self._holder(last.value)

    def with_properties(self, value: Ref) -> Ref:
        """A value that can be given properties, as a class and an object literal already can."""
        out, defined = self._out, self._facts.expressions[value]
        if type(defined) is Defined and self._facts.definitions[defined.definition].statics != NONE:
            return value
        return out.either((value, out.add(Record(out.scope()))))
