"""Types as they are written, in TypeScript or in JSDoc. Each evaluates to a value of that type."""

from collections.abc import Callable
from typing import Any, ClassVar

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Function,
    Item,
    ParameterOf,
    Record,
    Ref,
    Tuple,
    TypeVariable,
)
from ..._facts.model import NONE, Parameter, Signature
from ..walker import parse
from .scopes import (
    CALL,
    ELEMENT,
    INDEX,
    NAMESPACE,
    ScopeWalker,
    first_operand,
    keywords,
    operands,
)

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean"}
_SIGNATURES = frozenset({"method_signature", "call_signature", "construct_signature"})


class AnnotationWalker(ScopeWalker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text, typed)
        self.this_type: Ref = UNKNOWN

    def annotation(self, node: Node | None) -> Ref:
        handler = node and self._types.get(node.type)
        return self.descend(handler, node) if node and handler else UNKNOWN

    def documented_type(self, written: str) -> Ref:
        """A type from between the braces of a JSDoc tag."""
        if not written:
            return UNKNOWN
        written = written.strip(" ?!=").removeprefix("...").replace(".<", "<")
        source, self.source = self.source, f"type _ = {written}".encode()
        root = parse("typescript", self.source)
        alias = None if root.has_error else first_operand(root)
        imports = len(self.facts.imports)
        value = self.annotation(alias and alias.child_by_field_name("value"))
        del self.facts.imports[imports:]  # Their lines are not the file's.
        self.source = source
        return value

    def type_arguments(self, node: Node) -> tuple[Ref, ...]:
        listed = node.child_by_field_name("type_arguments")
        return tuple([self.annotation(each) for each in operands(listed)]) if listed else ()

    def type_parameters(self, node: Node, earlier: list[Ref] | None = None) -> list[Ref]:
        """Declare type parameters. A merged declaration shares the `earlier` ones."""
        variables: list[Ref] = []
        for position, each in enumerate(operands(node.child_by_field_name("type_parameters"))):
            if earlier and position < len(earlier):
                variable = earlier[position]
            else:
                bound = each.child_by_field_name("constraint") or each.child_by_field_name("value")
                variable = self.out.add(TypeVariable(self.annotation(bound)))
            self.declare(self.field_text(each, "name"), variable, TYPE)
            variables.append(variable)
        return variables

    def qualified_name(self, node: Node | None, space: int) -> Ref:
        """`a.b.C`, in which all but the last name are namespaces."""
        names: list[str] = []
        while node is not None and node.type.startswith(("nested_", "member_")):
            parts = operands(node)
            names.append(self.text(parts[-1]) if parts else "")
            node = parts[0] if parts else None
        if node is None:
            return UNKNOWN
        if node.type == "call_expression":
            value = self._imported(node)
        else:
            value = self.name(node, NAMESPACE if names else space)
        while names:
            name = names.pop()
            value = self.out.member(value, name, NAMESPACE if names else space)
        return value

    def parameter(self, node: Node) -> tuple[Parameter, Ref]:
        """A parameter as callers see it, and the type that it has inside the function."""
        typed = node.type.endswith("_parameter")
        pattern = node.child_by_field_name("pattern" if typed else "left") or node
        type_ = self.annotation(node.child_by_field_name("type")) if typed else UNKNOWN
        variadic = pattern.type == "rest_pattern"
        optional = node.type in ("optional_parameter", "assignment_pattern") or (
            typed and node.child_by_field_name("value") is not None
        )
        plain = not pattern.type.endswith(("object_pattern", "array_pattern"))
        name = self.text(pattern).lstrip(". ") if plain else "{}" if "obj" in pattern.type else "[]"
        each = self.out.member(type_, ELEMENT) if variadic else type_
        return Parameter(name, each, optional, variadic), type_

    def return_type(self, node: Node, parameters: list[Parameter]) -> tuple[Ref, str]:
        """The declared result and its text. `x is T` gives a guard, which narrows its subject."""
        declared = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        text = self.text(declared).lstrip(": ")
        inner, asserts = declared, False
        while inner is not None and inner.type.startswith(("asserts", "type_predicate_")):
            inner, asserts = first_operand(inner), asserts or inner.type == "asserts"
        if inner is None or inner.type != "type_predicate":
            return self.annotation(declared), text
        subject, type_ = self.field_text(inner, "name"), inner.child_by_field_name("type")
        if subject == "this":
            return self.out.builtin("_ReceiverGuard", self.annotation(type_)), text
        if parameters and parameters[0].name == subject:
            guard = "_Assertion" if asserts else "_Guard"
            return self.out.builtin(guard, self.annotation(type_)), text
        return UNKNOWN, text

    def bodiless_signature(self, node: Node) -> int:
        outside = self.enter() if node.child_by_field_name("type_parameters") else None
        variables = self.type_parameters(node)
        listed = (
            self.parameter(each)[0] for each in operands(node.child_by_field_name("parameters"))
        )
        parameters = [each for each in listed if each.name != "this"]
        returns, text = self.return_type(node, parameters)
        if outside:
            self.leave(outside)
        return self.out.signature(Signature(parameters, returns, variables, text))

    def type_member(self, node: Node, members: int) -> None:
        """Bind a member of an object type that needs no definition."""
        name = self.property_name(node.child_by_field_name("name"))
        if node.type in _SIGNATURES:
            value = self._function(node)
            if "get" in (marks := keywords(node)):
                value = self.out.add(Call(value))
            if "set" not in marks:
                self.declare(name or CALL, value, VALUE, members)
        elif node.type == "property_signature":
            self.declare(name, self.annotation(node.child_by_field_name("type")), VALUE, members)
        elif node.type == "index_signature":
            self.declare(INDEX, self._indexed(node), VALUE, members)

    def _indexed(self, signature: Node) -> Ref:
        outside = self.enter()
        for clause in operands(signature):
            if clause.type == "mapped_type_clause":
                self.declare(self.field_text(clause, "name"), UNKNOWN, TYPE)
        value = self.annotation(signature.child_by_field_name("type"))
        self.leave(outside)
        return value

    def _inner(self, node: Node) -> Ref:
        parts = operands(node)
        return self.annotation(parts[-1]) if parts else UNKNOWN

    def _named(self, node: Node) -> Ref:
        return self.out.instance(self.qualified_name(node, TYPE))

    def _generic(self, node: Node) -> Ref:
        name, arguments = node.child_by_field_name("name"), self.type_arguments(node)
        first = arguments[0] if arguments else UNKNOWN
        match self.text(name):
            case "ReturnType" | "InstanceType":
                return first and self.out.add(Call(first, spread=True))
            case "Awaited":
                return self.awaited(first)
            case "Parameters":
                items = tuple(self.out.add(ParameterOf(first, position)) for position in (0, 1))
                return self.out.add(Tuple(items))
            case _:
                return self.out.instance(self.qualified_name(name, TYPE), arguments)

    def _primitive(self, node: Node) -> Ref:
        name = _PRIMITIVES.get(self.text(node))
        return self.out.builtin(name) if name else UNKNOWN

    def _literal(self, node: Node) -> Ref:
        return self.visit(first_operand(node))

    def _union(self, node: Node) -> Ref:
        """Unions and intersections alike: a member is sought in every part."""
        options: list[Ref] = []
        pending = [node]
        while pending:
            part = pending.pop()
            if part.type == node.type:
                pending += reversed(operands(part))
            else:
                options.append(self.annotation(part))
        return self.out.either(options)

    def _conditional(self, node: Node) -> Ref:
        outside = self.enter()
        self.annotation(node.child_by_field_name("right"))  # It declares what is inferred.
        branches = [node.child_by_field_name(each) for each in ("consequence", "alternative")]
        value = self.out.either([self.annotation(each) for each in branches])
        self.leave(outside)
        return value

    def _infer(self, node: Node) -> Ref:
        self.declare(self.text(first_operand(node)), UNKNOWN, TYPE)
        return UNKNOWN

    def _array(self, node: Node) -> Ref:
        return self.out.builtin("Array", self._inner(node))

    def _tuple(self, node: Node) -> Ref:
        items = tuple([self.annotation(each) for each in operands(node)])
        return self.out.add(Tuple(items, self.out.builtin("Array", self.out.either(items))))

    def _rest(self, node: Node) -> Ref:
        return self.out.member(self._inner(node), ELEMENT)

    def _function(self, node: Node) -> Ref:
        return self.out.add(Function(self.bodiless_signature(node)))

    def _object(self, node: Node) -> Ref:
        parts = operands(node)
        if len(parts) == 1 and parts[0].type == "index_signature":
            return self.out.builtin("Record", UNKNOWN, self._indexed(parts[0]))
        members = self.out.scope(NONE)
        for part in parts:
            self.type_member(part, members)
        return self.out.add(Record(members))

    def _lookup(self, node: Node) -> Ref:
        parts = operands(node)
        if len(parts) != 2:
            return UNKNOWN
        literal = first_operand(parts[1]) if parts[1].type == "literal_type" else None
        return self.subscript(self.annotation(parts[0]), literal)

    def subscript(self, value: Ref, index: Node | None) -> Ref:
        """`value[index]`, as a type or as an expression."""
        if not value:
            return UNKNOWN
        exact = UNKNOWN
        if name := self.string_value(index):
            exact = self.out.member(value, name, VALUE)
        elif index is not None and index.type == "number" and len(digit := self.text(index)) == 1:
            exact = self.out.add(Item(value, int(digit)))
        elif index is not None and index.type in ("identifier", "member_expression"):
            # A member with a computed name, such as a symbol, is known by how the name is spelt.
            exact = self.out.member(value, f"[{self.text(index)}]", VALUE)
        return self.out.first_of(exact, self.out.member(value, INDEX))

    def _query(self, node: Node) -> Ref:
        subject = first_operand(node)
        if subject is not None and subject.type == "call_expression":
            return self._imported(subject)
        return self.visit(subject)

    def _imported(self, call: Node) -> Ref:
        specifier = self.string_value(first_operand(call.child_by_field_name("arguments")))
        return self.required(self.import_module(specifier, call, []))

    def _this(self, node: Node) -> Ref:
        return self.this_type

    _types: ClassVar[dict[str, Callable[[Any, Node], Ref]]] = {
        **dict.fromkeys(("type_annotation", "opting_type_annotation", "constraint"), _inner),
        **dict.fromkeys(("omitting_type_annotation", "default_type", "readonly_type"), _inner),
        **dict.fromkeys(("parenthesized_type", "optional_type", "type_arguments"), _inner),
        **dict.fromkeys(("required_parameter", "optional_parameter"), _inner),
        **dict.fromkeys(("type_identifier", "nested_type_identifier", "member_expression"), _named),
        **dict.fromkeys(("union_type", "intersection_type"), _union),
        **dict.fromkeys(("function_type", "constructor_type"), _function),
        "generic_type": _generic,
        "predefined_type": _primitive,
        "literal_type": _literal,
        "conditional_type": _conditional,
        "infer_type": _infer,
        "array_type": _array,
        "tuple_type": _tuple,
        "rest_type": _rest,
        "object_type": _object,
        "lookup_type": _lookup,
        "type_query": _query,
        "this_type": _this,
    }
