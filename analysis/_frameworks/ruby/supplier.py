"""Adds to a Ruby file's facts what a macro such as `has_many` defines or names."""

from bisect import bisect_left
from functools import cached_property

from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import MENTIONS, NONE, Binding, Parameter, Signature
from ..._facts.uses import Role, Uses, pack_uses, unpack_uses
from ..._languages.ruby.imports import CONSTANTS
from ..._languages.ruby.walker import ON_CLASS
from .statements import Statement

CLASS_METHOD = ex.METHOD | ON_CLASS
"""The name spaces in which a class's own methods are bound."""

_MAX_USES_IN_A_MACRO = 200


class Supplier:
    """Call `finish` at the end. A class is given by its position among the definitions."""

    def __init__(self, out: FactsBuilder) -> None:
        self.out, self.facts = out, out.facts

    @cached_property
    def uses(self) -> Uses:
        uses = unpack_uses(self.facts.uses)
        uses.roles, uses.sources = list(uses.roles), list(uses.sources)
        uses.expressions = list(uses.expressions)
        return uses

    def finish(self) -> None:
        if "uses" in vars(self):
            self.facts.uses = pack_uses(self.uses)

    def cls(self, index: int) -> ex.Ref:
        return self.out.add(ex.Defined(index))

    def this(self, index: int) -> ex.Ref:
        """An instance of a class, or of whichever subclass a method is called on."""
        return self.out.add(ex.Receiver(self.cls(index)))

    def class_of(self, instance: ex.Ref) -> ex.Ref:
        return instance and self.out.add(ex.TypeOf(instance))

    def constant(self, name: str, inside: int = NONE) -> ex.Ref:
        """A class of the project, sought from a class outwards."""
        out, around = self.out, []
        if inside != NONE and not name.startswith("::"):
            around = self.facts.definitions[inside].dotted_name.split(".")
        names = ("::".join([*around[:n], name.lstrip(":")]) for n in range(len(around), -1, -1))
        return out.first_of(*(out.member(out.module(CONSTANTS), each, ex.TYPE) for each in names))

    def method(
        self, cls: int, name: str, role: str, returns: ex.Ref, *parameters: Parameter
    ) -> ex.Ref:
        """A method that has no node, and is not yet bound."""
        line = self.facts.definitions[cls].spans[0][0]
        index = self.out.define(name, "attribute", role, parent=cls, scope=NONE, lines=(line, line))
        definition = self.facts.definitions[index]
        definition.hidden = True
        definition.signatures.append(self.out.signature(Signature(list(parameters), returns)))
        return self.out.add(ex.Defined(index))

    def bind(
        self, scope: int, name: str, value: ex.Ref, spaces: int = ex.METHOD, declaration: int = NONE
    ) -> None:
        """Bind a name, unless the project defines it there itself."""
        binding = Binding(value, spaces=spaces, declaration=declaration)
        self.facts.scopes[scope].names.setdefault(name, [binding])

    def refer(self, macro: Statement, symbol: str, to: ex.Ref, role: Role) -> tuple[int, int]:
        """Say what a symbol among a macro's arguments names, and give its line and column."""
        uses = self.uses
        start = bisect_left(uses.lines, macro.line)
        for index in range(start, min(start + _MAX_USES_IN_A_MACRO, len(uses.names))):
            if uses.names[index] == symbol and not uses.expressions[index]:
                assert isinstance(uses.expressions, list) and isinstance(uses.roles, list)
                uses.expressions[index], uses.roles[index] = to, role
                return uses.lines[index], uses.columns[index]
        return macro.line, 1

    def name_method(self, macro: Statement, name: str) -> ex.Ref:
        """Record that a macro names one of its class's instance methods, and give that."""
        method = self.out.member(self.out.instance(self.cls(macro.source)), name, ex.METHOD)
        self.out.relate(MENTIONS, macro.source, method, macro.line)
        self.refer(macro, name, method, Role.READ)
        return method

    def move_into(self, definition: int, macro: Statement) -> None:
        """Make the code in a macro's arguments the body of a definition."""
        uses, (first, last) = self.uses, self.facts.definitions[definition].spans[0]
        for index in macro.inner_sites:
            if self.facts.sites[index].source == macro.source:
                self.facts.sites[index].source = definition
        assert isinstance(uses.sources, list)
        for index in range(bisect_left(uses.lines, first), bisect_left(uses.lines, last + 1)):
            if uses.sources[index] == macro.source:
                uses.sources[index] = definition
