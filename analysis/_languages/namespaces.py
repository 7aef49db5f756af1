"""What Java, Kotlin and C# share: dotted namespaces that span files, and declared types.

A file says which namespace it belongs to, so no folder layout is assumed. Build modules matter
only where several files declare one name.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from .._facts.expressions import (
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Expected,
    FirstOf,
    Function,
    ModuleNamed,
    Name,
    Receiver,
    Ref,
    Wildcard,
    Without,
)
from .._facts.model import NONE, Base, Extension, Import, Parameter, Signature
from .walker import Walker, first_line, last_line

ROOT = "<root>"
"""The namespace that holds the first segment of every other."""
CONSTRUCTOR = "<init>"
_EXTERNAL = "<external>"
_BOOLEAN_OPERATORS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})

Argument = tuple[str, Node]
"""An argument's keyword, or the empty string, and its syntax."""


def operands(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [each for each in node.named_children if not each.is_extra] if node else []


def children_of(node: Node | None, *types: str) -> list[Node]:
    return [each for each in node.children if each.type in types] if node else []


def child_of(node: Node | None, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None) if node else None


class TypedWalker(Walker):
    """Classes with an implicit `this`, and arguments that take their type from the callee."""

    root_class: ClassVar[str]
    """The prelude's class that every other descends from."""
    target_typed: ClassVar[frozenset[str]]
    """The node types that need to know which type is expected of them."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.members = NONE
        """Where a declaration made here is published: the members of a class or a namespace."""
        self.owner = NONE
        """The innermost class."""
        self.this: Ref = UNKNOWN
        self.returns: Ref = UNKNOWN
        """The type that a `return` is expected to give."""
        self.results: list[Ref] = []
        self._expected: dict[int, Ref] = {}
        self._modules: dict[str, Ref] = {}
        self._types: dict[tuple[str, int], Ref] = {}
        self._used: dict[str, Ref] = {}
        self._extensions: dict[tuple[str, Ref], int] = {}

    def read_file(self, node: Node) -> None:
        raise NotImplementedError

    def on_ERROR(self, node: Node) -> None:
        """A badly broken file is one error from its root down, and is still a file."""
        if self.depth == 1:
            self.read_file(node)
        else:
            self.visit_children(node)

    @contextmanager
    def block(self) -> Iterator[int]:
        outside, self.scope = self.scope, self.out.scope(self.scope)
        yield self.scope
        self.scope = outside

    def visit_block(self, node: Node) -> None:
        with self.block():
            self.visit_children(node)

    @contextmanager
    def function_body(self, definition: int, returns: Ref = UNKNOWN) -> Iterator[list[Ref]]:
        """Walk a function or a lambda in a scope of its own. Gives what it returns."""
        outside = (self.definition, self.members, self.returns, self.results)
        self.definition, self.members, self.returns, self.results = definition, NONE, returns, []
        with self.block():
            yield self.results
        self.definition, self.members, self.returns, self.results = outside

    @contextmanager
    def class_body(self, index: int, cls: Ref) -> Iterator[None]:
        definition = self.facts.definitions[index]
        if definition.name != self.root_class:
            definition.bases.append(Base(self.out.builtin(self.root_class), 0, ""))
        outside = (self.definition, self.owner, self.members, self.this)
        self.definition = self.owner = index
        self.members = definition.members = self.out.scope()
        self.this = self.out.add(Receiver(cls))
        with self.block():
            self.out.open(self.scope, self.this)
            yield
        self.definition, self.owner, self.members, self.this = outside

    def define(self, node: Node, name: str, kind: str, role: str, qualifier: str = "") -> int:
        return self.out.define(
            name,
            kind,
            role,
            parent=self.definition,
            scope=self.scope if self.members == NONE else self.members,
            lines=(first_line(node), last_line(node)),
            qualifier=qualifier,
        )

    def describe(self, index: int, header: str, doc: str, marks: list[str], public: bool) -> None:
        """Fill in a definition. Of several overloads, the first speaks for all."""
        definition = self.facts.definitions[index]
        definition.header = definition.header or header.rstrip("; \n")
        definition.doc = definition.doc or doc
        definition.decorators += [each for each in marks if each not in definition.decorators]
        if public and not definition.exported:
            definition.exported = True
            if definition.parent == NONE:
                self.facts.exports.append(definition.name)

    def anonymous_class(self, node: Node, name: str) -> tuple[int, Ref]:
        index = self.define(node, name or "anonymous", "class", "class")
        self.facts.definitions[index].hidden = True
        return index, self.out.add(Defined(index))

    def declare(self, name: str, value: Ref, spaces: int, at: int = 0) -> None:
        """Bind a member or, inside a function, a local name that holds from `at`."""
        if self.members == NONE:
            self.out.bind(self.scope, name, value, at, spaces=spaces)
        else:
            self.out.bind(self.members, name, value, spaces=spaces)

    def variable(self, name: Node | None, value: Ref, at: int = 0) -> None:
        if name is not None:
            self.out.bind(self.scope, self.text(name), value, at or name.start_byte, spaces=VALUE)

    def function(self, parameters: list[Parameter], returns: Ref) -> Ref:
        """A function that has no definition: a lambda, or a member that the compiler supplies."""
        return self.out.add(Function(self.out.signature(Signature(parameters, returns))))

    def module(self, specifier: str) -> Ref:
        if specifier not in self._modules:
            self._modules[specifier] = self.out.add(ModuleNamed(specifier))
        return self._modules[specifier]

    def names_in(self, namespace: Ref) -> Ref:
        """A namespace's own declarations, without the namespaces under it."""
        return namespace and self.out.add(Wildcard(namespace))

    def publish(self, namespace: str) -> int:
        """The scope of what this file adds to a namespace."""
        if namespace not in self.facts.namespaces:
            self.facts.namespaces[namespace] = self.out.scope()
        return self.facts.namespaces[namespace]

    def type_named(self, name: str, at: int) -> Ref:
        if (name, self.scope) not in self._types:
            self._types[name, self.scope] = self.out.add(Name(name, self.scope, at, TYPE))
        return self.uses(name, self._types[name, self.scope])

    def uses(self, written: str, value: Ref) -> Ref:
        """Note a name for `import_what_is_used`."""
        self._used.setdefault(written, value)
        return value

    def import_what_is_used(self, namespace: str) -> None:
        """A file depends on the files whose names it uses, though no import spells them out."""
        source = f"{namespace}.*" if namespace else "*"
        self.facts.imports.append(Import(source, [], 1, list(filter(None, self._used.values()))))

    def instance_or_external(self, type_: Ref, name: str, arguments: Sequence[Ref] = ()) -> Ref:
        """A value of a declared type. Of an external one, only the project's extensions show."""
        external = self.module(_EXTERNAL + name)
        return self.out.first_of(self.out.instance(type_, arguments), external)

    def inherit_extensions(self, base: Ref) -> None:
        """Let the current class have what the project adds to a base, if that is external."""
        self.out.open(self.members, base and self.out.add(Without(base, base)))

    def extend(self, type_name: str, target: Ref, member: str, value: Ref, spaces: int) -> None:
        """Give a type one more member, whether or not the project defines that type."""
        if (type_name, target) not in self._extensions:
            self._extensions[type_name, target] = scope = self.out.scope()
            self.facts.extensions.append(Extension(type_name.partition("`")[0], target, scope))
        # An extension is not a method of the class, so it overrides none.
        value = self.out.add(FirstOf((value,)))
        for scope in (self._extensions[type_name, target], self.publish(_EXTERNAL + type_name)):
            self.out.bind(scope, member, value, spaces=spaces)

    def visit_as(self, node: Node | None, expected: Ref) -> Ref:
        if expected and node is not None and node.type in self.target_typed:
            self._expected[node.id] = expected
        return self.visit(node)

    def expected_of(self, node: Node) -> Ref:
        return self._expected.pop(node.id, UNKNOWN)

    def call(
        self,
        callee: Ref,
        name: str,
        at: Node,
        arguments: Sequence[Argument],
        type_arguments: Sequence[Ref] = (),
    ) -> Ref:
        """Visit the arguments and record the call, on the last line of `at`."""
        call, ref = self._pass_arguments(callee, arguments, type_arguments)
        return self.out.call(call, name, self.definition, last_line(at), ref)

    def implied_call(self, callee: Ref, arguments: Sequence[Argument]) -> None:
        """Visit the arguments of a call that makes no edge, such as an enum's of itself."""
        call, ref = self._pass_arguments(callee, arguments, ())
        if ref:
            self.facts.expressions[ref] = call

    def _pass_arguments(
        self, callee: Ref, arguments: Sequence[Argument], type_arguments: Sequence[Ref]
    ) -> tuple[Call, Ref]:
        """A call, and the place reserved for it if an argument had to refer to it."""
        ref = UNKNOWN
        values: list[Ref] = []
        keywords: list[str] = []
        for position, (keyword, node) in enumerate(arguments):
            expected = UNKNOWN
            if callee and node.type in self.target_typed:
                ref = ref or self.out.reserve()
                expected = self.out.add(Expected(ref, position))
            values.append(self.visit_as(node, expected))
            if keyword:
                keywords.append(keyword)
            else:  # Named arguments before an unnamed one must stand in their own positions.
                keywords.clear()
        return Call(callee, tuple(values), tuple(keywords), tuple(type_arguments)), ref

    def binary(self, operator: str, left: Ref, right: Ref, boolean: str) -> Ref:
        if operator in _BOOLEAN_OPERATORS:
            return self.out.builtin(boolean)
        string = self.out.builtin("String")
        if operator == "+" and string in (left, right):
            return string
        return left
