"""Expressions and statements: values, calls and blocks."""

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Expected,
    Function,
    ParameterOf,
    Ref,
)
from ..._facts.model import Signature
from ..walker import first_line
from .namespaces import OBJECTS, OWN_NAMESPACE
from .types import Declarator, TypeWalker

_CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_NAMED = ("identifier", "qualified_identifier", "template_function")


class ExpressionWalker(TypeWalker):
    def __init__(self, text: str, path: str, is_cpp: bool) -> None:
        super().__init__(text, path, is_cpp)
        self.receiver: Ref = UNKNOWN
        self.results: list[Ref] = []

    def on_identifier(self, node: Node) -> Ref:
        return self.name(node, VALUE)

    def on_qualified_identifier(self, node: Node) -> Ref:
        return self.look_up(self.path(node), VALUE)

    on_template_function = on_qualified_identifier

    def on_this(self, node: Node) -> Ref:
        return self.pointer(self.receiver)

    def _literal(self, name: str) -> Ref:
        """Only overloads care about a literal's type."""
        return self.out.builtin(name) if self.is_cpp else UNKNOWN

    def on_number_literal(self, node: Node) -> Ref:
        return self._literal("_real" if "." in self.text(node) else "_integer")

    def on_string_literal(self, node: Node) -> Ref:
        return self._literal("_literal")

    on_raw_string_literal = on_concatenated_string = on_string_literal

    def on_char_literal(self, node: Node) -> Ref:
        return self._literal("_character")

    def on_true(self, node: Node) -> Ref:
        return self._literal("_boolean")

    on_false = on_true

    def on_parenthesized_expression(self, node: Node) -> Ref:
        values = [self.visit(each) for each in node.named_children]
        return values[-1] if values else UNKNOWN

    on_comma_expression = on_update_expression = on_parenthesized_expression

    def on_conditional_expression(self, node: Node) -> Ref:
        return self.out.first_of(*[self.visit(each) for each in node.named_children][1:])

    def on_assignment_expression(self, node: Node) -> Ref:
        target = self.visit(node.child_by_field_name("left"))
        self.stored(node.child_by_field_name("right"))
        return target

    def stored(self, node: Node | None) -> Ref:
        """The value of something that is assigned or listed, which may be a function."""
        value = self.visit(node)
        if node is not None:
            self.out.mention(value, self.definition, first_line(node))
        return value

    def on_initializer_list(self, node: Node) -> None:
        for each in node.named_children:
            self.stored(each.child_by_field_name("value") if each.type.endswith("pair") else each)

    def on_binary_expression(self, node: Node) -> Ref:
        # Long chains lean left, and are followed in a loop so that they do not count as nesting.
        steps: list[Node] = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            steps.append(left)
            left = left.child_by_field_name("left")
        value = self.visit(left)
        for step in reversed(steps):
            for each in step.named_children[1:]:
                self.visit(each)
            operator = self.text(step.child_by_field_name("operator"))
            if operator in _COMPARISONS:
                value = self._literal("_boolean")
            elif self.is_cpp:
                result = self.out.result_of(value, f"operator{operator}")
                value = self.out.first_of(result, value if operator == "+" else UNKNOWN)
            else:
                value = UNKNOWN
        return value

    def on_pointer_expression(self, node: Node) -> Ref:
        operand = node.child_by_field_name("argument")
        if self.text(node.child(0)) == "&":
            return self.pointer(self.stored(operand))
        return self._through(self.visit(operand), "operator*")

    def _through(self, value: Ref, operator: str) -> Ref:
        """What a pointer points to, or else what a class's operator gives."""
        if not self.is_cpp:
            return UNKNOWN
        out = self.out
        result = out.result_of(value, operator)
        if operator == "operator->":
            result = out.member(result, "_target")
        return out.first_of(out.member(value, "_target"), result)

    def on_subscript_expression(self, node: Node) -> Ref:
        values = [self.visit(each) for each in node.named_children]
        return self._through(values[0], "operator[]") if values else UNKNOWN

    def on_field_expression(self, node: Node) -> Ref:
        owner, field = (
            self.visit(node.child_by_field_name("argument")),
            node.child_by_field_name("field"),
        )
        if field is None or not self.is_cpp:
            return UNKNOWN
        if len((path := self.path(field)).steps) > 1:
            return self.look_up(path, VALUE)
        if self.text(node.child_by_field_name("operator")) == "->":
            owner = self._through(owner, "operator->")
        return self.out.member(owner, self.word(path.steps[0]), VALUE)

    def on_cast_expression(self, node: Node) -> Ref:
        self.visit(node.child_by_field_name("value"))
        return self.type_of(node.child_by_field_name("type"))

    def on_compound_literal_expression(self, node: Node) -> Ref:
        value = self.type_of(written := node.child_by_field_name("type"))
        self.construct(written, node.child_by_field_name("value"), node)
        return value

    def on_new_expression(self, node: Node) -> Ref:
        written = node.child_by_field_name("type")
        self.visit(node.child_by_field_name("placement"))
        self.visit(node.child_by_field_name("declarator"))
        self.construct(written, node.child_by_field_name("arguments"), node)
        return self.pointer(self.type_of(written))

    def construct(self, written: Node | None, arguments: Node | None, at: Node) -> None:
        """Record that an object of a written type is made."""
        values = tuple(map(self.visit, arguments.named_children)) if arguments else ()
        named = written is not None and written.type.endswith(("identifier", "template_type"))
        cls = (
            self.look_up(self.path(written), TYPE) if written and named and self.is_cpp else UNKNOWN
        )
        self.out.call(Call(cls, values), "", self.definition, first_line(at))

    def on_call_expression(self, node: Node) -> Ref:
        function, listed = (
            node.child_by_field_name("function"),
            node.child_by_field_name("arguments"),
        )
        while (
            function and function.type == "parenthesized_expression" and function.named_child_count
        ):
            function = function.named_children[0]
        # Outside a function, what looks like a call in C is a macro for a constant.
        if function is None or listed is None or not (self.in_body or self.is_cpp):
            self.visit_children(node)
            return UNKNOWN
        out, is_named = self.out, function.type in _NAMED
        named = function if is_named else function.child_by_field_name("field")
        last = self.path(named).steps[-1] if named else None
        name, types = (self.word(last), self.type_arguments(last)) if last else ("", ())
        if name in _CASTS and types:
            self.visit(listed)
            return types[0]
        if function.type == "identifier":
            callee = self.callee(name, function.start_byte)
        elif is_named:
            callee = self.look_up(self.path(function), VALUE | TYPE)
        else:
            callee = self.visit(function)
        if last and name in _MAKERS and types:
            made = last.named_children[-1].named_children[0].child_by_field_name("type")
            self.construct(made, None, node)
        has_lambda = any(each.type == "lambda_expression" for each in listed.named_children)
        ref = out.reserve() if has_lambda else UNKNOWN
        arguments = tuple(
            self.descend(
                lambda _, n, at=position: self._lambda(n, out.add(Expected(ref, at))), each
            )
            if each.type == "lambda_expression"
            else self.visit(each)
            for position, each in enumerate(listed.named_children)
        )
        if function.type == "identifier" and self.is_cpp:
            # A function is also looked for in the namespaces of its arguments' classes.
            homes = (out.member(each, OWN_NAMESPACE) for each in arguments)
            callee = out.first_of(callee, *(out.member(each, name, VALUE) for each in homes))
        spread = any(each.type == "parameter_pack_expansion" for each in listed.named_children)
        if listed.has_error or not self.is_cpp:
            # C has no overloads to choose from, and macros can hide the number of arguments.
            for each in arguments:
                out.mention(each, self.definition, first_line(listed))
            arguments, spread = (), True
        call = Call(callee, arguments, type_arguments=types, spread=spread)
        return out.call(call, name, self.definition, first_line(listed), ref)

    def on_lambda_expression(self, node: Node) -> Ref:
        return self._lambda(node, UNKNOWN)

    def _lambda(self, node: Node, expected: Ref) -> Ref:
        out, declarator = self.out, node.child_by_field_name("declarator")
        saved = (self.scope, self.results, self.in_body)
        self.scope, self.results, self.in_body = out.scope(self.scope), [], True
        self.visit(node.child_by_field_name("captures"))
        self.declare_template_parameters(node.child_by_field_name("template_parameters"))
        parameters = self.parameters(declarator)
        for position, each in enumerate(parameters):
            value = each.type or (expected and out.add(ParameterOf(expected, position)))
            self.bind_variable(each.name, value)
        self.visit(node.child_by_field_name("body"))
        returns = (declarator and self.trailing_type(declarator)) or out.first_of(*self.results)
        self.scope, self.results, self.in_body = saved
        return out.add(Function(out.signature(Signature(parameters, returns))))

    def on_lambda_capture_initializer(self, node: Node) -> None:
        value = self.out.instance(self.visit(node.child_by_field_name("right")))
        self.bind_variable(self.text(node.child_by_field_name("left")), value, node.end_byte)

    def on_return_statement(self, node: Node) -> None:
        self.results += [self.stored(each) for each in node.named_children]

    def on_compound_statement(self, node: Node) -> None:
        saved = (self.scope, self.in_body)
        self.scope, self.in_body = self.out.scope(self.scope), True
        self.visit_children(node)
        self.scope, self.in_body = saved

    on_for_statement = on_while_statement = on_switch_statement = on_compound_statement

    def on_if_statement(self, node: Node) -> None:
        outer, self.scope = self.scope, self.out.scope(self.scope)
        # A chain of `else if` is followed in a loop, so that it does not count as nesting.
        waiting = node.named_children[::-1]
        while waiting:
            each = waiting.pop()
            if each.type == "else_clause" and each.named_child_count == 1:
                each = each.named_children[0]
                if each.type == "if_statement":
                    waiting += each.named_children[::-1]
                    continue
            self.visit(each)
        self.scope = outer

    def on_catch_clause(self, node: Node) -> None:
        outer, self.scope = self.scope, self.out.scope(self.scope)
        for each in self.parameters(node):
            self.bind_variable(each.name, each.type)
        self.visit(node.child_by_field_name("body"))
        self.scope = outer

    def on_for_range_loop(self, node: Node) -> None:
        out, field = self.out, node.child_by_field_name
        outer, self.scope = self.scope, out.scope(self.scope)
        self.visit(field("initializer"))
        items = self.visit(field("right"))
        first = self._through(out.result_of(items, "begin"), "operator*")
        element = out.first_of(out.member(items, "_element"), first)
        declarator = self.declarator(field("declarator"), self.type_of(field("type")))
        body = field("body") or node
        self.bind_local(
            declarator, element if is_deduced(node) else declarator.type, body.start_byte
        )
        self.visit(field("body"))
        self.scope = outer

    def bind_variable(self, name: str, value: Ref, at: int = 0) -> None:
        self.out.bind(self.scope, name, value, at, spaces=OBJECTS)

    def bind_local(self, declarator: Declarator, value: Ref, at: int) -> None:
        if (name := declarator.name) is None:
            return
        if name.type != "structured_binding_declarator":
            self.bind_variable(self.text(name), value, at)
            return
        members = [self.out.member(value, each) for each in ("first", "second")]
        for position, each in enumerate(name.named_children):
            part = members[position] if position < len(members) else UNKNOWN
            self.bind_variable(self.text(each), part, at)


def is_deduced(declaration: Node) -> bool:
    written = declaration.child_by_field_name("type")
    return written is not None and written.type == "placeholder_type_specifier"
