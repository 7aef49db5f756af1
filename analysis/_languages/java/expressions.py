"""Java's types, expressions and statements."""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Call,
    Defined,
    ParameterOf,
    Receiver,
    Ref,
    Super,
    TypeOf,
)
from ..._facts.model import NONE, Parameter
from ..namespaces import Argument, TypedWalker, child_of, children_of, operands
from ..walker import last_line

# A private member is not inherited, so in a subclass its bare name means something further out.
# It is bound in a space of its own, which only qualified names and its own class look in.
PRIVATE = {VALUE: 8, METHOD: 16}
FIELDS = VALUE | PRIVATE[VALUE]
METHODS = METHOD | PRIVATE[METHOD]

# Boxing costs nothing here: a primitive is its wrapper.
_PRIMITIVES = {"int": "Integer", "char": "Character"} | {
    name: name.capitalize() for name in ("boolean", "byte", "short", "long", "float", "double")
}
_LITERALS = {"string_literal": "String", "character_literal": "Character"}
_STANDARD_PACKAGES = ("java.lang.", "java.util.")


class ExpressionWalker(TypedWalker):
    root_class = "Object"
    target_typed = frozenset(
        {"lambda_expression", "parenthesized_expression", "ternary_expression"}
    )

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._yields: list[Ref] = []

    def or_standard(self, value: Ref, dotted: str) -> Ref:
        """A qualified class of the project or, failing that, the prelude's account of it."""
        if not dotted.startswith(_STANDARD_PACKAGES):
            return value
        return self.out.first_of(value, self.out.add(Builtin(dotted.rpartition(".")[2])))

    def class_of(self, node: Node | None) -> Ref:
        return self.descend(ExpressionWalker._class_of, node) if node else UNKNOWN

    def _class_of(self, node: Node) -> Ref:
        if node.type in ("type_identifier", "identifier"):
            return self.type_named(self.text(node), node.start_byte)
        if not (parts := operands(node)):
            return UNKNOWN
        if node.type in ("scoped_type_identifier", "scoped_identifier"):
            member = self.out.member(self.class_of(parts[0]), self.text(parts[-1]), TYPE)
            return self.or_standard(self.uses(self.text(node), member), self.text(node))
        if node.type == "annotated_type":
            return self.class_of(parts[-1])
        return self.class_of(parts[0]) if node.type == "generic_type" else UNKNOWN

    def simple_name(self, type_: Node | None) -> str:
        return self.text(type_).partition("<")[0].rpartition(".")[2].strip()

    def type_arguments(self, node: Node | None) -> list[Ref]:
        return [self.visit(each) for each in operands(child_of(node, "type_arguments"))]

    def on_type_identifier(self, node: Node) -> Ref:
        return UNKNOWN if self.text(node) == "var" else self.out.instance(self.class_of(node))

    on_scoped_type_identifier = on_type_identifier

    def on_generic_type(self, node: Node) -> Ref:
        return self.out.instance(self.class_of(node), self.type_arguments(node))

    def on_integral_type(self, node: Node) -> Ref:
        name = _PRIMITIVES.get(self.text(node))
        return self.out.builtin(name) if name else UNKNOWN

    on_floating_point_type = on_boolean_type = on_integral_type

    def on_wildcard(self, node: Node) -> Ref:
        parts = operands(node)
        return self.visit(parts[-1]) if parts else UNKNOWN

    on_annotated_type = on_expression_statement = on_wildcard

    def array_of(self, element: Ref, dimensions: Node | None) -> Ref:
        for _ in children_of(dimensions, "["):
            element = self.out.builtin("_Array", element)
        return element

    def on_array_type(self, node: Node) -> Ref:
        element = self.visit(node.child_by_field_name("element"))
        return self.array_of(element, node.child_by_field_name("dimensions"))

    def on_array_creation_expression(self, node: Node) -> Ref:
        value = self.visit(node.child_by_field_name("type"))
        for dimensions in node.children_by_field_name("dimensions"):
            self.visit(dimensions)
            value = self.array_of(value, dimensions)
        self.visit(node.child_by_field_name("value"))
        return value

    def element(self, iterable: Ref) -> Ref:
        return self.out.result_of(self.out.result_of(iterable, "iterator"), "next")

    def on_array_access(self, node: Node) -> Ref:
        array = self.visit(node.child_by_field_name("array"))
        self.visit(node.child_by_field_name("index"))
        return self.out.member(array, "_item")

    def on_string_literal(self, node: Node) -> Ref:
        return self.out.builtin(_LITERALS[node.type])

    on_character_literal = on_string_literal

    def on_true(self, node: Node) -> Ref:
        return self.out.builtin("Boolean")

    on_false = on_true

    def on_decimal_integer_literal(self, node: Node) -> Ref:
        return self.out.builtin("Long" if self.text(node).endswith(("l", "L")) else "Integer")

    on_hex_integer_literal = on_octal_integer_literal = on_decimal_integer_literal
    on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> Ref:
        return self.out.builtin("Float" if self.text(node).endswith(("f", "F")) else "Double")

    def on_class_literal(self, node: Node) -> Ref:
        return self.out.builtin("Class", self.on_wildcard(node))

    def on_identifier(self, node: Node) -> Ref:
        return self.name(node, VALUE)

    def qualifier(self, node: Node | None) -> Ref:
        """What stands before a dot: a value or, failing that, a type or a package."""
        if node is None or node.type != "identifier":
            return self.visit(node)
        name = self.text(node)
        if name[:1].isupper() and not name.isupper():
            self.class_of(node)
        return self.name(node, VALUE | TYPE)

    def on_this(self, node: Node) -> Ref:
        return self.this

    def on_super(self, node: Node) -> Ref:
        return self.this and self.out.add(Super(self.this))

    def on_field_access(self, node: Node) -> Ref:
        owner = self.qualifier(node.child_by_field_name("object"))
        name = self.text(node.child_by_field_name("field"))
        if name == "this":
            return owner and self.out.add(Receiver(owner))
        member = self.out.member(owner, name, FIELDS | TYPE)
        is_standard = self.source.startswith(b"java.", node.start_byte)
        return self.or_standard(member, self.text(node)) if is_standard else member

    def arguments(self, node: Node) -> list[Argument]:
        return [("", each) for each in operands(node.child_by_field_name("arguments"))]

    def on_method_invocation(self, node: Node) -> Ref:
        named, before = node.child_by_field_name("name"), node.child_by_field_name("object")
        if named is None:
            return UNKNOWN
        name = self.text(named)
        if before is None:
            callee = self.name(named, METHOD)
        else:
            owner = self.qualifier(before)
            if before.type != "super" and child_of(node, "super"):
                owner = self._qualified_super(self.text(before), owner)
            callee = self.out.member(owner, name, METHODS)
        return self.call(callee, name, named, self.arguments(node), self.type_arguments(node))

    def _qualified_super(self, name: str, cls: Ref) -> Ref:
        """`A.super` is the superclass of an enclosing class `A`, or else the interface `A`."""
        index = self.owner
        while index != NONE and self.facts.definitions[index].name != name:
            index = self.facts.definitions[index].parent
        if index == NONE:
            return self.out.instance(cls)
        return self.out.add(Super(self.out.add(Receiver(cls))))

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        keyword = node.child_by_field_name("constructor")
        if keyword is None or self.owner == NONE:
            return
        self.visit(node.child_by_field_name("object"))
        if keyword.type == "this":
            cls = Defined(self.owner)
        else:
            bases = self.facts.definitions[self.owner].bases
            cls = TypeOf(next((b.type for b in bases if b.relation == "inherits"), UNKNOWN))
        self.call(self.out.add(cls), keyword.type, keyword, self.arguments(node))

    def on_method_reference(self, node: Node) -> Ref:
        parts = operands(node)
        value = self.qualifier(parts[0] if parts else None)
        if not child_of(node, "new") and parts:
            value = self.out.member(value, self.text(parts[-1]), METHODS)
        self.out.mention(value, self.definition, last_line(node))
        return value

    def parameters(self, listed: Node | None) -> list[Parameter]:
        """Read declared parameters, and bind them in the current scope."""
        parameters: list[Parameter] = []
        for node in children_of(listed, "formal_parameter", "spread_parameter"):
            self.visit(child_of(node, "modifiers"))
            declarator = child_of(node, "variable_declarator") or node
            name = declarator.child_by_field_name("name")
            written = next((each for each in operands(node) if each.type != "modifiers"), None)
            value = type_ = self.array_of(self.visit(written), child_of(node, "dimensions"))
            variadic = node.type == "spread_parameter"
            if variadic:  # It takes either its items or an array of them.
                value = self.out.builtin("_Array", type_)
                type_ = type_ and self.out.either((type_, value))
            self.variable(name, value)
            parameters.append(Parameter(self.text(name), type_, variadic=variadic))
        return parameters

    def on_lambda_expression(self, node: Node) -> Ref:
        out, expected = self.out, self.expected_of(node)
        listed, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        names = [listed] if listed and listed.type == "identifier" else operands(listed)
        parameters: list[Parameter] = []
        with self.function_body(self.definition, expected and out.add(Call(expected))) as results:
            for position, each in enumerate(names):
                declared = self.visit(each.child_by_field_name("type"))
                name = each.child_by_field_name("name") or each
                self.variable(
                    name, declared or (expected and out.add(ParameterOf(expected, position)))
                )
                parameters.append(Parameter(self.text(name)))
            results.append(self.visit_as(body, self.returns))
        return self.function(parameters, out.first_of(*results))

    def on_return_statement(self, node: Node) -> None:
        self.results += [self.visit_as(each, self.returns) for each in operands(node)]

    def on_parenthesized_expression(self, node: Node) -> Ref:
        expected = self.expected_of(node)
        return self.out.first_of(*[self.visit_as(each, expected) for each in operands(node)])

    on_unary_expression = on_update_expression = on_parenthesized_expression

    def on_ternary_expression(self, node: Node) -> Ref:
        expected = self.expected_of(node)
        return self.out.first_of(*[self.visit_as(each, expected) for each in operands(node)][1:])

    def on_cast_expression(self, node: Node) -> Ref:
        type_ = self.out.either([self.visit(each) for each in node.children_by_field_name("type")])
        self.visit_as(node.child_by_field_name("value"), type_)
        return type_

    def on_assignment_expression(self, node: Node) -> Ref:
        target = self.visit(node.child_by_field_name("left"))
        self.visit_as(node.child_by_field_name("right"), target)
        return target

    def on_binary_expression(self, node: Node) -> Ref:
        # A long concatenation nests to the left, once for each term.
        chain = [node]
        while (left := chain[-1].child_by_field_name("left")) and left.type == node.type:
            chain.append(left)
        value = self.visit(left)
        for each in reversed(chain):
            operator = self.text(each.child_by_field_name("operator"))
            right = self.visit(each.child_by_field_name("right"))
            value = self.binary(operator, value, right, "Boolean")
        return value

    def on_instanceof_expression(self, node: Node) -> Ref:
        self.visit(node.child_by_field_name("left"))
        type_ = self.visit(node.child_by_field_name("right"))
        self.variable(node.child_by_field_name("name"), type_)
        self.visit(node.child_by_field_name("pattern"))
        return self.out.builtin("Boolean")

    def on_type_pattern(self, node: Node, component: Ref = UNKNOWN) -> None:
        if len(parts := operands(node)) > 1:
            self.variable(parts[-1], self.visit(parts[-2]) or component)

    def on_record_pattern(self, node: Node) -> None:
        record = self.out.instance(self.class_of(node.named_child(0)))
        components = self.out.member(record, "<components>")
        for position, part in enumerate(operands(child_of(node, "record_pattern_body"))):
            if part.type == "record_pattern_component":
                self.on_type_pattern(part, self.out.add(ParameterOf(components, position)))
            else:
                self.visit(part)

    def on_switch_expression(self, node: Node) -> Ref:
        outside, self._yields = self._yields, []
        self.visit(node.child_by_field_name("condition"))
        self.visit(node.child_by_field_name("body"))
        yields, self._yields = self._yields, outside
        return self.out.first_of(*yields)

    def on_switch_rule(self, node: Node) -> None:
        with self.block():
            self.on_yield_statement(node)

    def on_yield_statement(self, node: Node) -> None:
        values = [self.visit(each) for each in operands(node)]
        self._yields += values[-1:]

    def on_local_variable_declaration(self, node: Node) -> None:
        self.visit(child_of(node, "modifiers"))
        declared = self.visit(node.child_by_field_name("type"))
        for each in node.children_by_field_name("declarator") or [node]:
            type_ = self.array_of(declared, each.child_by_field_name("dimensions"))
            value = self.visit_as(each.child_by_field_name("value"), type_)
            self.variable(each.child_by_field_name("name"), type_ or value, each.end_byte)

    on_resource = on_local_variable_declaration

    def on_enhanced_for_statement(self, node: Node) -> None:
        iterable = self.visit(node.child_by_field_name("value"))
        declared = self.visit(node.child_by_field_name("type"))
        with self.block():
            self.variable(node.child_by_field_name("name"), declared or self.element(iterable))
            self.visit(node.child_by_field_name("body"))

    def on_catch_formal_parameter(self, node: Node) -> None:
        types = [self.visit(each) for each in operands(child_of(node, "catch_type"))]
        self.variable(node.child_by_field_name("name"), self.out.either(types))

    on_block = on_for_statement = on_catch_clause = on_switch_block = TypedWalker.visit_block
    on_try_with_resources_statement = TypedWalker.visit_block
