"""C#'s expressions and statements."""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Call,
    Name,
    ParameterOf,
    Record,
    Ref,
    Super,
    TypeOf,
)
from ..._facts.model import Parameter
from ..namespaces import Argument, TypedWalker, child_of, children_of, operands
from ..walker import Walker, last_line
from .types import TypeWalker, initializer

INDEXER = "this[]"
_LITERALS = {"character_literal": "Char", "boolean_literal": "Boolean"}
_MEMBER_ACCESS = ("member_access_expression", "member_binding_expression")


class ExpressionWalker(TypeWalker):
    target_typed = frozenset(
        {
            "lambda_expression",
            "anonymous_method_expression",
            "implicit_object_creation_expression",
            "declaration_expression",
            "declaration_pattern",
            "conditional_expression",
            "parenthesized_expression",
            "switch_expression",
            "collection_expression",
            "initializer_expression",
        }
    )

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._accessed: Ref = UNKNOWN
        """What stands before the last `?.`."""

    def _look_up(self, node: Node, space: int) -> Ref:
        return self.out.add(Name(self.identifier(node), self.scope, node.start_byte, space))

    def on_identifier(self, node: Node) -> Ref:
        return self._look_up(node, VALUE | METHOD)

    on_generic_name = on_predefined_type = on_qualified_name = TypeWalker.type_of
    on_alias_qualified_name = TypeWalker.class_of

    def on_this(self, node: Node) -> Ref:
        return self.this

    def on_base(self, node: Node) -> Ref:
        return self.this and self.out.add(Super(self.this))

    def on_string_literal(self, node: Node) -> Ref:
        for each in children_of(node, "interpolation"):
            self.visit(each)
        return self.out.builtin(_LITERALS.get(node.type, "String"))

    on_verbatim_string_literal = on_raw_string_literal = on_string_literal
    on_interpolated_string_expression = on_string_literal
    on_character_literal = on_boolean_literal = on_string_literal

    def on_integer_literal(self, node: Node) -> Ref:
        return self.out.builtin("Int64" if self.text(node).endswith(("l", "L")) else "Int32")

    def on_real_literal(self, node: Node) -> Ref:
        suffix = self.text(node)[-1:].lower()
        return self.out.builtin({"f": "Single", "m": "Decimal"}.get(suffix, "Double"))

    def on_typeof_expression(self, node: Node) -> Ref:
        self.declared_type(node)
        return self.out.builtin("Type")

    def _owner(self, access: Node) -> Ref:
        """What stands before a dot: a value or, failing that, a type or a namespace."""
        if access.type == "member_binding_expression":
            return self._accessed
        node = access.child_by_field_name("expression")
        if node is None or node.type != "identifier":
            return self.visit(node)
        value, name = self._look_up(node, VALUE | TYPE), self.identifier(node)
        return self.uses(f"{name}.", value) if name[:1].isupper() else value

    def on_member_access_expression(self, node: Node) -> Ref:
        out, name = self.out, node.child_by_field_name("name")
        member = out.member(self._owner(node), key := self.key_of(name))
        if self.source.startswith(b"System.", node.start_byte):
            return out.first_of(member, out.add(Builtin(key)))
        if name is not None and name.type == "generic_name":
            return out.instance(member, self.type_arguments(name))
        return member

    on_member_binding_expression = on_member_access_expression

    def on_conditional_access_expression(self, node: Node) -> Ref:
        value = UNKNOWN
        for each in [node.child_by_field_name("condition"), *operands(node)[-1:]]:
            self._accessed = value = self.visit(each)
        return value

    def on_element_access_expression(self, node: Node) -> Ref:
        owner, keys = self.visit(node.child(0)), node.child_by_field_name("subscript")
        self.visit(keys)
        is_slice = child_of(child_of(keys, "argument"), "range_expression")
        return owner if is_slice else self.out.member(owner, INDEXER)

    def on_element_binding_expression(self, node: Node) -> Ref:
        owner = self._accessed
        self.visit_children(node)
        return self.out.member(owner, INDEXER)

    def arguments(self, holder: Node | None) -> list[Argument]:
        return [
            (self.identifier(each.child_by_field_name("name")), _value_of(each))
            for each in children_of(child_of(holder, "argument_list"), "argument")
        ]

    def on_invocation_expression(self, node: Node) -> Ref:
        out, named = self.out, node.child_by_field_name("function")
        if named is None:
            return UNKNOWN
        if named.type in _MEMBER_ACCESS:
            owner, named = self._owner(named), named.child_by_field_name("name") or named
            name = self.identifier(named)
            callee = out.first_of(out.member(owner, name, METHOD), out.member(owner, name, VALUE))
        elif named.type in ("identifier", "generic_name"):
            name, callee = self.identifier(named), self.on_identifier(named)
            if name == "nameof":
                return out.builtin("String")
        else:
            name, callee = "", self.visit(named)
        return self.call(callee, name, named, self.arguments(node), self.type_arguments(named))

    def on_object_creation_expression(self, node: Node) -> Ref:
        written = node.child_by_field_name("type")
        type_ = self.type_of(written) if written else self.expected_of(node)
        name, at = self.identifier(self.last_name(written)), written or node.children[0]
        self.call(type_ and self.out.add(TypeOf(type_)), name, at, self.arguments(node))
        self.visit_as(child_of(node, "initializer_expression"), type_)
        return type_

    on_implicit_object_creation_expression = on_object_creation_expression

    def on_initializer_expression(self, node: Node) -> Ref:
        """Members or items in braces or brackets. Gives a collection of the first item."""
        made = self.expected_of(node)
        items: list[Ref] = []
        for each in operands(node):
            while each.type in ("collection_element", "expression_element") and operands(each):
                each = operands(each)[-1]
            left = each.child_by_field_name("left")
            if each.type == "assignment_expression" and left is not None:
                name = self.identifier(left) if left.type == "identifier" else INDEXER
                self.visit_children(left)
                self._store(each.child_by_field_name("right"), self.out.member(made, name, VALUE))
            else:
                is_typed = made and each.type in self.target_typed
                items.append(self._store(each, self.element(made) if is_typed else UNKNOWN))
        return made or self.out.builtin("_Array`1", *items[:1])

    on_collection_expression = on_initializer_expression

    def on_array_creation_expression(self, node: Node) -> Ref:
        written = node.child_by_field_name("type")
        self.visit(child_of(written, "array_rank_specifier"))
        type_ = self.type_of(written)
        return self.visit_as(child_of(node, "initializer_expression"), type_) or type_

    on_implicit_array_creation_expression = on_array_creation_expression

    def on_anonymous_object_creation_expression(self, node: Node) -> Ref:
        members, name = self.out.scope(), None
        for each in operands(node):
            if (following := each.next_sibling) is not None and following.type == "=":
                name = each
                continue
            name = name or each.child_by_field_name("name") or each
            value = self.visit(each)
            if name.type == "identifier":
                self.out.bind(members, self.identifier(name), value, spaces=VALUE)
            name = None
        return self.out.add(Record(members))

    def on_tuple_expression(self, node: Node) -> Ref:
        parts = operands(node)
        return self.tuple_of(parts, [self.visit(_value_of(each)) for each in parts])

    def _store(self, node: Node | None, type_: Ref) -> Ref:
        """Visit a value that is kept somewhere, and so may be a method that is called later."""
        value = self.visit_as(node, type_)
        if node is not None:
            self.out.mention(value, self.definition, last_line(node))
        return value

    def on_assignment_expression(self, node: Node) -> Ref:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is not None and left.type == "declaration_expression":
            return self.visit_as(left, self.visit(right))
        target = self.visit(left)
        self._store(right, target)
        return target

    def on_variable_declaration(self, node: Node) -> None:
        declared = self.declared_type(node)
        for each in children_of(node, "variable_declarator"):
            value = self._store(initializer(each), declared)
            if name := child_of(each, "tuple_pattern") or each.child_by_field_name("name"):
                self.designate(name, declared or value)

    def on_lambda_expression(self, node: Node) -> Ref:
        out, expected = self.out, self.expected_of(node)
        listed = node.child_by_field_name("parameters")
        names = [listed] if listed and listed.type != "parameter_list" else operands(listed)
        parameters: list[Parameter] = []
        with self.function_body(self.definition, expected and out.add(Call(expected))) as results:
            for position, each in enumerate(names):
                name = each.child_by_field_name("name") or each
                given = expected and out.add(ParameterOf(expected, position))
                self.variable(name, self.declared_type(each) or given)
                parameters.append(Parameter(self.identifier(name)))
            body = node.child_by_field_name("body") or child_of(node, "block")
            results.append(self.visit_as(body, self.returns))
        result = out.first_of(*results)
        if any(self.text(each) == "async" for each in children_of(node, "modifier")):
            result = out.builtin("Task`1", result)
        return self.function(parameters, result)

    on_anonymous_method_expression = on_lambda_expression

    def on_return_statement(self, node: Node) -> None:
        self.results.append(self._store(_value_of(node), self.returns))

    on_arrow_expression_clause = on_return_statement

    def on_parenthesized_expression(self, node: Node) -> Ref:
        expected = self.expected_of(node)
        parts = [each for each in node.children if each.is_named or each.type == "this"]
        return self.out.first_of(*[self.visit_as(each, expected) for each in parts])

    on_prefix_unary_expression = on_postfix_unary_expression = on_parenthesized_expression
    on_checked_expression = on_ref_expression = on_with_expression = on_parenthesized_expression

    def on_conditional_expression(self, node: Node) -> Ref:
        expected = self.expected_of(node)
        self.visit(node.child_by_field_name("condition"))
        branches = (node.child_by_field_name(each) for each in ("consequence", "alternative"))
        return self.out.first_of(*[self.visit_as(each, expected) for each in branches])

    def on_await_expression(self, node: Node) -> Ref:
        return self.out.member(self.on_parenthesized_expression(node), "Result")

    def on_cast_expression(self, node: Node) -> Ref:
        type_ = self.declared_type(node)
        self.visit_as(node.child_by_field_name("value"), type_)
        return type_

    def on_as_expression(self, node: Node) -> Ref:
        self.visit(node.child_by_field_name("left"))
        type_ = self.type_of(node.child_by_field_name("right"))
        return type_ if node.type == "as_expression" else self.out.builtin("Boolean")

    on_is_expression = on_as_expression

    def on_is_pattern_expression(self, node: Node) -> Ref:
        subject = self.visit(node.child_by_field_name("expression"))
        self.visit_as(node.child_by_field_name("pattern"), subject)
        return self.out.builtin("Boolean")

    def on_constant_pattern(self, node: Node) -> None:
        for each in operands(node):  # A bare name here is as often a type as a constant.
            self.descend(TypeWalker.class_of if each.type == "identifier" else Walker.visit, each)

    def on_binary_expression(self, node: Node) -> Ref:
        # A long concatenation nests to the left, once for each term.
        chain = [node]
        while (left := chain[-1].child_by_field_name("left")) and left.type == node.type:
            chain.append(left)
        value = self.visit(left)
        for each in reversed(chain):
            operator = self.text(each.child_by_field_name("operator"))
            right = self.visit_as(each.child_by_field_name("right"), value)
            value = self.binary(operator, value, right, "Boolean")
        return value

    def on_switch_expression(self, node: Node) -> Ref:
        expected = self.expected_of(node)
        self.visit(node.child(0))
        values: list[Ref] = []
        for arm in children_of(node, "switch_expression_arm"):
            with self.block():
                values += [self.visit_as(each, expected) for each in operands(arm)][-1:]
        return self.out.first_of(*values)

    def on_foreach_statement(self, node: Node) -> None:
        element = self.element(self.visit(node.child_by_field_name("right")))
        with self.block():
            if left := node.child_by_field_name("left"):
                self.designate(left, self.declared_type(node) or element)
            self.visit(node.child_by_field_name("body"))

    def on_query_expression(self, node: Node) -> Ref:
        selected = UNKNOWN
        with self.block():
            for clause in operands(node):
                if clause.type == "identifier":  # `into`
                    self.variable(clause, selected)
                else:
                    selected = self._query_clause(clause)
        return self.out.builtin("IEnumerable`1", selected)

    def _query_clause(self, clause: Node) -> Ref:
        name, written = clause.child_by_field_name("name"), clause.child_by_field_name("type")
        into = child_of(clause, "join_into_clause")
        values = [self.visit(p) for p in operands(clause) if p not in (name, written, into)]
        value = values[0] if values else UNKNOWN
        if clause.type == "group_clause":
            return self.out.builtin("IGrouping`2", values[-1] if values else UNKNOWN, value)
        if into is not None:
            self.variable(into.child_by_field_name("name"), value)
        if clause.type in ("from_clause", "join_clause"):
            value = self.type_of(written) or self.element(value)
        self.variable(name, value)
        return value

    on_block = on_for_statement = on_using_statement = TypedWalker.visit_block
    on_catch_clause = on_switch_body = TypedWalker.visit_block


def _value_of(holder: Node) -> Node:
    """The expression that ends an argument or a statement. `this` is not a named node."""
    parts = (each for each in reversed(holder.children) if each.type != ";" and not each.is_extra)
    return next(parts, holder)
