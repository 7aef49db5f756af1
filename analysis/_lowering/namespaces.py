"""What Java, Kotlin and C# share: dotted namespaces that span files, and an implicit `this`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from .._facts.expressions import (
    TYPE,
    UNKNOWN,
    Call,
    Defined,
    FirstOf,
    Receiver,
    Ref,
    Wildcard,
    Without,
)
from .._facts.model import NONE, Base, Extension, Import, Parameter
from .frames import AnyFrame, Nested
from .syntax import field, left_chain
from .walker import Walker

ROOT = "<root>"
"""The namespace that holds the first segment of every other."""
CONSTRUCTOR = "<init>"
EXTERNAL = "<external>"
"""Starts the name of the namespace that holds the project's extensions of an outside type."""
_BOOLEAN_OPERATORS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class NamespaceWalker(Walker[AnyFrame]):
    """Publishes a file's declarations in namespaces, and notes which names it takes from them."""

    root_class: ClassVar[str]
    """The prelude's class that every other descends from."""

    def __init__(self, text: str, frame: AnyFrame, is_prelude: bool) -> None:
        super().__init__(text, frame)
        self.is_prelude = is_prelude
        self._types: dict[tuple[str, int], Ref] = {}
        self._used: dict[str, Ref] = {}
        self._extensions: dict[tuple[str, Ref], int] = {}

    def declare_into(self, namespace: str) -> None:
        """Make the file's declarations members of a namespace. A prelude's are in none."""
        self.frame.members = 0 if self.is_prelude else self.out.namespace(namespace)

    def names_in(self, namespace: Ref) -> Ref:
        """A namespace's own declarations, without the namespaces under it."""
        return namespace and self.out.add(Wildcard(namespace))

    def type_named(self, node: Node, bound_as: str = "") -> Ref:
        """The type that an identifier names. Its uses in one scope share one look-up."""
        key = (bound_as or self.word(node), self.scope)
        if key not in self._types:
            self._types[key] = self.name(node, TYPE, bound_as)
        return self.uses(key[0], self.use(node, self._types[key], TYPE))

    def uses(self, written: str, value: Ref) -> Ref:
        """Note a name for `import_what_is_used`."""
        self._used.setdefault(written, value)
        return value

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Read syntax only for its uses of names: it makes no call and imports no file."""
        sites, used = len(self.facts.sites), len(self._used)
        yield
        del self.facts.sites[sites:]
        while len(self._used) > used:
            self._used.popitem()

    def import_what_is_used(self, namespace: str) -> None:
        """Make the file import the files whose names it uses, though no import spells them out."""
        source = f"{namespace}.*" if namespace else "*"
        self.facts.imports.append(Import(source, [], 1, list(filter(None, self._used.values()))))

    def class_body(self, index: int, cls: Ref) -> Nested[AnyFrame]:
        """Walk a class, with the members of `this` in scope."""
        definition = self.definitions[index]
        if definition.name != self.root_class:
            definition.bases.append(Base(self.out.builtin(self.root_class), 0, ""))
        nested = self.type_body(index, self.out.add(Receiver(cls)))
        self.out.open(self.scope, self.frame.this)
        return nested

    def anonymous_class(self, node: Node, name: str) -> tuple[int, Ref]:
        # It is called after its supertype, whose name there is a use and declares nothing.
        declared, self.log.declared = self.log.declared, set()
        index = self.define(node, name or "anonymous", "class", "class")
        self.log.declared = declared
        self.definitions[index].hidden = True
        return index, self.out.add(Defined(index))

    def in_interface(self) -> bool:
        return self.frame.owner != NONE and self.definitions[self.frame.owner].role == "interface"

    def describe(self, index: int, header: str, doc: str, public: bool) -> None:
        """Fill in a definition. Of several overloads, the first gives the header and the doc."""
        definition = self.definitions[index]
        definition.header = definition.header or header.rstrip("; \n")
        definition.doc = definition.doc or doc
        if public and not definition.exported:
            definition.exported = True
            if definition.parent == NONE:
                self.facts.exports.append(definition.name)

    def instance_or_external(self, type_: Ref, name: str, arguments: Sequence[Ref] = ()) -> Ref:
        """A value of a declared type. Of an external one, only the project's extensions show."""
        external = self.out.module(EXTERNAL + name)
        return self.out.first_of(self.out.instance(type_, arguments), external)

    def inherit_extensions(self, base: Ref) -> None:
        """Let the current class have what the project adds to a base, if that is external."""
        self.out.open(self.frame.members, base and self.out.add(Without(base, base)))

    def extend(
        self,
        type_name: str,
        target: Ref,
        member: str,
        value: Ref,
        spaces: int,
        declaration: int = NONE,
    ) -> None:
        """Give a type one more member, whether or not the project defines that type."""
        out = self.out
        if (type_name, target) not in self._extensions:
            self._extensions[type_name, target] = scope = out.scope()
            self.facts.extensions.append(Extension(type_name.partition("`")[0], target, scope))
        # An extension is not a method of the class, so it overrides none.
        value = out.add(FirstOf((value,)))
        for scope in (self._extensions[type_name, target], out.namespace(EXTERNAL + type_name)):
            self.bind_in(scope, member, value, spaces=spaces, declaration=declaration)

    def read_lambda(
        self, node: Node, parameters: list[Node], type_of: Callable[[Node], Ref], body: Node | None
    ) -> tuple[list[Parameter], Ref]:
        """Read a lambda whose types may come from its place. Gives its parameters and result."""
        out, expected = self.out, self.expected_of(node)
        names = [field(each, "name") or each for each in parameters]
        with self.function_body(returns=expected and out.add(Call(expected))) as frame:
            for position, (each, name) in enumerate(zip(parameters, names, strict=True)):
                self.variable(name, type_of(each) or out.parameter_of(expected, position))
            frame.results.append(self.visit_as(body, frame.returns))
        return [Parameter(self.word(each)) for each in names], out.first_of(*frame.results)

    def visit_operation(self, node: Node) -> Ref:
        """The handler of `a + b`, which has the type of `a` unless it is a test or joins text."""
        first, chain = left_chain(node)
        out, value = self.out, self.visit(first)
        terms, value = [value], out.type_of(value)
        for each in chain:
            operator = self.field_text(each, "operator")
            right = self.visit_as(field(each, "right"), value)
            if operator != "+":
                terms = []
                value = out.builtin("Boolean") if operator in _BOOLEAN_OPERATORS else value
                continue
            terms = terms or [UNKNOWN]
            terms.append(right)
            if out.type_of(right) == out.builtin("String"):
                value = out.builtin("String")
        return out.sum(value, terms)
