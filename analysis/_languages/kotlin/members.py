"""Kotlin's functions, properties and extensions, and what every declaration has in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Defined,
    Function,
    Receiver,
    Record,
    Ref,
    TypeVariable,
)
from ..._facts.model import NONE, Signature
from ..java.routes import MAPPINGS, SPRING_WEB, SpringRoutes
from ..namespaces import Argument, child_of, children_of, operands
from ..walker import comment_text, first_line, last_line
from .expressions import ExpressionWalker
from .types import INVOKE, TYPES, after, initializer

BODIES = ("class_body", "enum_class_body")
DECLARED_IN = "@"
"""Before a top-level name: its file. A property's own value would lead to its type's file."""


class MemberWalker(ExpressionWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.routes = SpringRoutes(self.out, self._constant) if SPRING_WEB in text else None
        self.initializing: dict[int, int] = {}
        """For each class, the scope in which its primary constructor's parameters are visible."""

    def on_annotation(self, node: Node) -> None:
        self.visit(child_of(child_of(node, "constructor_invocation") or node, "user_type"))

    on_file_annotation = on_annotation

    def _doc(self, node: Node) -> str:
        # The grammar puts a comment that follows the imports inside the last of them.
        previous = node.prev_named_sibling
        if previous is None or previous.type not in ("import_list", "package_header"):
            return self.comment_above(node)
        while previous.named_child_count:
            previous = previous.named_children[-1]
        is_above = previous.is_extra and last_line(previous) >= first_line(node) - 1
        return comment_text(self.text(previous)) if is_above else ""

    def _stray_annotations(self, node: Node) -> tuple[Node, list[tuple[Node, list[Argument]]]]:
        """The grammar may read `@A("x")` above a declaration as an annotated expression.

        Gives where the declaration really starts, and such annotations with their arguments.
        """
        first = part = node.prev_named_sibling
        found: list[tuple[Node, list[Argument]]] = []
        while part and part.type == "prefix_expression" and (mark := child_of(part, "annotation")):
            found.append((mark, self.arguments(child_of(mark, "constructor_invocation"))))
            part = after(mark)
        if not (first and found and part and part.type == "parenthesized_expression"):
            return node, []
        found[-1][1].extend(("", each) for each in operands(part))
        return first, found

    def definition_of(
        self, node: Node, name: str, kind: str, role: str, qualifier: str = ""
    ) -> int:
        index = self.define(node, name, kind, role, qualifier)
        listed = child_of(node, "modifiers")
        self.visit(listed)
        start, marks = node.start_byte, []
        first, annotations = self._stray_annotations(node)
        for each in children_of(listed, "annotation"):
            annotations.append((each, self.arguments(child_of(each, "constructor_invocation"))))
            if not self.source[start : each.start_byte].strip():
                start = each.end_byte
        for each, arguments in annotations:
            applied = child_of(each, "constructor_invocation") or each
            marks.append(self.simple_name(child_of(applied, "user_type")))
            if self.routes and marks[-1] in MAPPINGS:
                lines = (first_line(each), last_line(each))
                self.routes.note(index, marks[-1], self._by_keyword(arguments), lines)
        body = child_of(node, *BODIES, "function_body", "getter", "{")
        header = self.source[start : body.start_byte if body else node.end_byte].decode()
        public = self.members != NONE and not self.modifiers(node) & {"private", "internal"}
        self.describe(index, header, self._doc(first), marks, public)
        return index

    def declare_as(self, node: Node, name: str, value: Ref, spaces: int, at: int = 0) -> None:
        if self.scope == 0 and "private" in self.modifiers(node):
            self.out.bind(0, name, value, spaces=spaces)
        else:
            self.declare(name, value, spaces, at or node.start_byte)

    def _note_file_of(self, name: str) -> None:
        if self.scope == 0:
            self.declare(DECLARED_IN + name, self.out.add(Record(0)), ANY)

    @contextmanager
    def initializer_code(self, scope: int = NONE) -> Iterator[None]:
        """Walk code that runs as part of the primary constructor."""
        outside = self.scope
        if self.members != NONE:
            self.scope = self.initializing.get(self.owner, outside) if scope == NONE else scope
        with self.function_body(self.definition):
            yield
        self.scope = outside

    def _receiver(self, node: Node, label: str) -> tuple[str, Ref]:
        """Read an extension's receiver, giving the name and an instance of the type extended."""
        if (written := child_of(node, "receiver_type")) is None:
            return "", UNKNOWN
        name = self.simple_name(written)
        listed = operands(child_of(node, "type_parameters"))
        if variable := next((each for each in listed if self.name_of(each) == name), None):
            # `fun <T : A> T.f(): T` extends `A`, and `T` is whatever it is called on.
            bound = child_of(variable, *TYPES)
            target = self.visit(bound) or self.out.builtin("Any")
            this = self.out.first_of(self.out.add(Receiver(target)), self.out.add(TypeVariable()))
            self.facts.scopes[self.scope].names.pop(name, None)
            self.out.bind(self.scope, name, this, spaces=TYPE)
            name = self.simple_name(bound) or "Any"
        else:
            this = target = self.visit(written)
        self.scope = self.out.scope(self.scope)
        self.receive(this, label)
        return self.imported.get(name, [name])[0].rpartition(".")[2], target

    def _extend(
        self, node: Node, name: str, receiver: tuple[str, Ref], value: Ref, spaces: int
    ) -> None:
        is_private = self.scope != 0 or "private" in self.modifiers(node)
        prefix = self.private_prefix if is_private else self.package
        self.extend(*receiver, f"{prefix}.{name}", value, spaces)
        self._note_file_of(name)

    def on_function_declaration(self, node: Node) -> None:
        if not (name := self.name_of(node)):
            return
        extended = self.simple_name(child_of(node, "receiver_type"))
        in_class = self.owner != NONE and self.members != NONE
        role = "extension function" if extended else "method" if in_class else "function"
        index = self.definition_of(node, name, "function", role, extended)
        if extended and self.members == NONE:
            self.private_extensions.add(name)
        body, written = child_of(node, "function_body"), child_of(node, *TYPES)
        with self.function_body(index):
            type_parameters = self.type_parameters(node)
            receiver = self._receiver(node, name)
            self.scope = self.out.scope(self.scope)
            parameters = self.parameters(child_of(node, "function_value_parameters"))
            self.returns = self.visit(written)
            result = self.visit(body)
            returns = self.returns or result
        signature = self.out.signature(
            Signature(parameters, returns, type_parameters, self.text(written))
        )
        self.facts.definitions[index].signatures.append(signature)
        if receiver[1]:
            self._extend(node, name, receiver, self.out.add(Defined(index)), METHOD)
        else:
            self.declare_as(node, name, self.out.add(Defined(index)), METHOD)
        if (
            in_class
            and body is None
            and "fun interface" in self.facts.definitions[self.owner].header
        ):
            self.declare(INVOKE, self.out.add(Function(signature)), METHOD)
        if name == "main" and not in_class:
            self.facts.is_script = True

    def on_property_declaration(self, node: Node) -> None:
        declared, written = child_of(node, "variable_declaration"), initializer(node)
        if declared is None:
            value = self.visit(written)
            for each in children_of(node, "multi_variable_declaration"):
                self.bind_declared(each, value, node.end_byte)
            return
        name = self.name_of(declared)
        self.visit(child_of(node, "modifiers"))
        with self.initializer_code():
            type_ = self.declared_type(declared)
            value = self.visit_as(written, type_)
            for delegate in operands(child_of(node, "property_delegate")):
                value = self.out.member(self.visit(delegate), "value")
        receiver, computed = self._accessors(node, name, type_ or value)
        value, spaces = type_ or value or computed, self.spaces_of(declared, written)
        if receiver[1]:
            self._extend(node, name, receiver, value, spaces)
        else:
            self.declare_as(node, name, value, spaces, node.end_byte)
            self._note_file_of(name)
        if self.routes and written is not None and self.members != NONE:
            self.routes.define_constant(self.owner, name, written)

    def _accessors(self, node: Node, name: str, type_: Ref) -> tuple[tuple[str, Ref], Ref]:
        """Read a property's getter and setter. Gives its receiver and what the getter returns."""
        accessors, following = children_of(node, "getter", "setter"), node
        while (following := after(following)) and following.type in ("getter", "setter"):
            accessors.append(following)
        accessors = [each for each in accessors if child_of(each, "function_body")]
        extended = self.simple_name(child_of(node, "receiver_type"))
        if not accessors and not extended:
            return ("", UNKNOWN), UNKNOWN
        index = self.definition_of(node, name, "function", "property", extended)
        spans = self.facts.definitions[index].spans
        spans[-1] = (spans[-1][0], max(map(last_line, (node, *accessors))))
        computed = UNKNOWN
        with self.function_body(index):
            self.type_parameters(node)
            receiver = self._receiver(node, name)
            self.out.bind(self.scope, "field", type_, spaces=VALUE)
            for each in accessors:
                with self.block():
                    parameter = child_of(each, "parameter_with_optional_type")
                    self.variable(child_of(parameter, "simple_identifier"), type_)
                    result = self.visit(child_of(each, "function_body"))
                computed = result if each.type == "getter" else computed
        return receiver, computed

    def on_getter(self, node: Node) -> None:
        """Read with its property."""

    on_setter = on_getter

    def on_type_alias(self, node: Node) -> None:
        written = child_of(node, *TYPES)
        with self.block():
            parameters = self.type_parameters(node)
            value = self.visit(written)
            if parameters:
                value = self.out.add(Alias(tuple(parameters), value))
            elif not child_of(written, "type_arguments"):
                value = self.out.first_of(self.class_of(written), value)
        self.declare_as(node, self.name_of(node), value, TYPE | METHOD)
        self._note_file_of(self.name_of(node))

    def _by_keyword(self, written: list[Argument]) -> dict[str, list[Node]]:
        arguments: dict[str, list[Node]] = {}
        for keyword, value in written:
            items = operands(value) if value.type == "collection_literal" else [value]
            if self.text(value).startswith("arrayOf("):
                items = [each for _, each in self.arguments(child_of(value, "call_suffix"))]
            arguments.setdefault(keyword or "value", []).extend(items)
        return arguments

    def _constant(self, node: Node) -> str | list[Node] | None:
        if node.type == "string_content":
            return self.text(node)
        if node.type in ("string_literal", "additive_expression", "interpolated_expression"):
            return operands(node)
        return None
