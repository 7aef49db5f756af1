"""Rust's expressions: what each calls, and what type it has."""

import re

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Expected,
    FirstOf,
    Function,
    Item,
    ParameterOf,
    Ref,
    Tuple,
    TypeOf,
)
from ..._facts.model import Parameter, Signature
from ..walker import first_line, last_line
from .paths import SLICE, parts, trait_method
from .patterns import PatternWalker

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "|": "bitor", "&": "bitand"}
# Whatever the type, these give something that has the receiver's members.
_KEEP_TYPE = frozenset({"clone", "to_owned", "borrow", "borrow_mut", "by_ref"})
_ADD_ELEMENT = frozenset({"push", "push_back", "push_front", "insert"})
_STARTS_EMPTY = re.compile(
    rb"None$|vec!\[\]|(?:Vec|VecDeque|BinaryHeap|(?:Hash|BTree)(?:Map|Set))::(?:new|with_capacity)\("
)
_PLACEHOLDER = re.compile(r"\b_\b")


class ExpressionWalker(PatternWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.returns: Ref = UNKNOWN
        self.trait = ""
        """The name of the trait that is being implemented."""
        self._expected: tuple[Node | None, Ref] = (None, UNKNOWN)

    def visit_expecting(self, node: Node | None, expected: Ref) -> Ref:
        """Visit an expression whose type may come from its place, as a closure's does."""
        self._expected = (node, expected)
        return self.visit(node)

    def _expected_of(self, node: Node) -> Ref:
        return self._expected[1] if self._expected[0] is node else UNKNOWN

    def statements(self, node: Node, expected: Ref) -> Ref:
        raise NotImplementedError

    def on_block(self, node: Node) -> Ref:
        outer, self.scope = self.scope, self.out.scope(self.scope)
        value = self.statements(node, self._expected_of(node))
        self.scope = outer
        return value

    def _last_part(self, node: Node) -> Ref:
        expected = self._expected_of(node)
        return self.visit_expecting(next(reversed(parts(node)), None), expected)

    on_parenthesized_expression = on_reference_expression = on_unary_expression = _last_part
    on_unsafe_block = on_async_block = on_const_block = on_else_clause = _last_part

    def on_expression_statement(self, node: Node) -> Ref:
        if node.children[-1].type != ";":
            return self._last_part(node)
        self.visit_children(node)
        return UNKNOWN

    def on_return_expression(self, node: Node) -> None:
        for each in parts(node):
            self.visit_expecting(each, self.returns)

    def on_let_declaration(self, node: Node) -> None:
        field = node.child_by_field_name
        pattern, written, given = field("pattern"), field("type"), field("value")
        declared = self.type(written)
        value = self.visit_expecting(given, declared)
        self.visit(field("alternative"))
        if written is not None and not _PLACEHOLDER.search(self.text(written)):
            self.bind_pattern(pattern, declared, node.end_byte)
            return
        value = self._completed(written, value, declared) if written else value
        empty = given is None or _STARTS_EMPTY.match(self.source, given.start_byte, given.end_byte)
        if empty and pattern is not None and pattern.type == "identifier":
            self.bind_untyped(pattern, value, node.end_byte)
        else:
            self.bind_pattern(pattern, value, node.end_byte)

    def _completed(self, written: Node, value: Ref, declared: Ref) -> Ref:
        """A type such as `Vec<_>`, with the gap filled in from what was collected."""
        out, name = self.out, self.last_name(written)
        if name in ("Result", "Option"):
            element = out.member(out.member(value, "_item"), "_ok")
            return out.builtin(name, out.builtin("Vec", element))
        return out.first_of(value, declared) if name.startswith("Vec") else declared

    def on_let_condition(self, node: Node) -> None:
        value = self.visit(node.child_by_field_name("value"))
        self.bind_pattern(node.child_by_field_name("pattern"), value, node.end_byte)

    def on_if_expression(self, node: Node) -> Ref:
        field, expected = node.child_by_field_name, self._expected_of(node)
        outer, self.scope = self.scope, self.out.scope(self.scope)
        self.visit(field("condition"))
        value = self.visit_expecting(field("consequence") or field("body"), expected)
        self.scope = outer
        return self._one_of([value, self.visit_expecting(field("alternative"), expected)])

    on_while_expression = on_if_expression

    def on_for_expression(self, node: Node) -> None:
        element = self.out.member(self.visit(node.child_by_field_name("value")), "_item")
        outer, self.scope = self.scope, self.out.scope(self.scope)
        self.bind_pattern(node.child_by_field_name("pattern"), element)
        self.visit(node.child_by_field_name("body"))
        self.scope = outer

    def on_match_expression(self, node: Node) -> Ref:
        expected = self._expected_of(node)
        subject = self.visit(node.child_by_field_name("value"))
        return self.match_arms(node, subject, expected)

    def match_arms(self, node: Node, subject: Ref, expected: Ref = UNKNOWN) -> Ref:
        values: list[Ref] = []
        for arm in parts(node.child_by_field_name("body")):
            outer, self.scope = self.scope, self.out.scope(self.scope)
            if pattern := arm.child_by_field_name("pattern"):
                self.bind_pattern(pattern.child(0), subject)
                self.visit(pattern.child_by_field_name("condition"))
            values.append(self.visit_expecting(arm.child_by_field_name("value"), expected))
            self.scope = outer
        return self._one_of(values)

    def _one_of(self, branches: list[Ref]) -> Ref:
        """All branches have one type, but in `(a, None)` and `(None, b)` each shows half of it."""
        out, known = self.out, (self.facts.expressions[each] for each in branches)
        rows = [each.items for each in known if isinstance(each, Tuple)]
        if len(rows) < 2:
            return out.first_of(*branches)
        return out.add(Tuple(tuple(out.first_of(*column) for column in zip(*rows, strict=False))))

    def on_closure_expression(self, node: Node) -> Ref:
        out, field, expected = self.out, node.child_by_field_name, self._expected_of(node)
        around = (self.scope, self.returns)
        self.scope, self.returns = out.scope(self.scope), self.type(field("return_type"))
        listed = field("parameters")
        patterns = [c for c in listed.children if c.type == "_" or c.is_named] if listed else []
        parameters: list[Parameter] = []
        for each in (each for each in patterns if not each.is_extra):
            value = expected and out.add(ParameterOf(expected, len(parameters)))
            if each.type == "parameter":
                value = out.first_of(self.type(each.child_by_field_name("type")), value)
            self.bind_pattern(each.child_by_field_name("pattern") or each, value)
            parameters.append(Parameter(""))
        returns = out.first_of(self.returns, self.visit_expecting(field("body"), self.returns))
        self.scope, self.returns = around
        return out.add(Function(out.signature(Signature(parameters, returns))))

    def on_identifier(self, node: Node) -> Ref:
        return UNKNOWN if self.text(node) == "None" else self.path(node, VALUE)

    def on_self(self, node: Node) -> Ref:
        return self.name(node, VALUE)

    def on_scoped_identifier(self, node: Node) -> Ref:
        return self.path(node, METHOD)

    def on_generic_function(self, node: Node) -> Ref:
        return self.visit(node.child_by_field_name("function"))

    def on_field_expression(self, node: Node) -> Ref:
        holder, name = self.visit(node.child_by_field_name("value")), self.field_word(node, "field")
        member = self.out.member(holder, name, VALUE)
        if holder and name.isdecimal() and len(name) <= 2:
            return self.out.first_of(self.out.add(Item(holder, int(name))), member)
        return member

    def on_call_expression(self, node: Node) -> Ref:
        out, expected = self.out, self._expected_of(node)
        function = node.child_by_field_name("function")
        if function is None:
            return UNKNOWN
        generic, types = None, []
        if function.type == "generic_function":
            generic, types = function, self.type_arguments(function, {})
            function = function.child_by_field_name("function") or function
        if function.type != "field_expression":
            return self._path_call(node, function, types, expected)
        subject, name = function.child_by_field_name("value"), self.field_word(function, "field")
        receiver = self.visit(subject)
        callee = out.member(receiver, name, METHOD)
        if name == "fmt" and parts(node.child_by_field_name("arguments")):
            # Most types have two of these, and each is used from within its like.
            callee = out.first_of(out.member(receiver, trait_method(self.trait, name)), callee)
        value, arguments = self._call(node, callee, name, last_line(function), types)
        if name in _ADD_ELEMENT and any(arguments) and (key := self.untyped_key(subject)):
            is_map = len(arguments) == 2
            self.learn(key, out.builtin("HashMap" if is_map else "Vec", *arguments))
        if name == "collect" and generic is not None and types:
            written = parts(generic.child_by_field_name("type_arguments"))[0]
            has_gap = _PLACEHOLDER.search(self.text(written))
            return self._completed(written, value, types[0]) if has_gap else types[0]
        return out.first_of(value, receiver) if name in _KEEP_TYPE else value

    def _path_call(self, node: Node, function: Node, types: list[Ref], expected: Ref) -> Ref:
        out, name = self.out, self.last_name(function)
        written = function.child_by_field_name("path")
        if name == "default" and self.last_name(written) == "Default":
            callee = out.member(expected, name, METHOD)
        elif name == "Self":
            self.stored(parts(node.child_by_field_name("arguments")))
            return self.look_up(name, TYPE)
        else:
            callee = self.visit(function)
        trait = self.last_name(written)
        chosen = out.reserve() if trait[:1].isupper() and name[:1].islower() else callee
        value, arguments = self._call(
            node, chosen, name, first_line(function), types, written is not None
        )
        if chosen != callee:  # `Trait::method(x)` runs the method of `x`.
            own = out.member(arguments[0], trait_method(trait, name)) if arguments else UNKNOWN
            self.facts.expressions[chosen] = FirstOf((own, callee))
        if name == "clone" and written is not None and arguments:
            return arguments[0]
        if name in ("default", "from") and written is not None:
            return out.first_of(value, self.prefix(written))
        return value

    def _call(
        self, node: Node, callee: Ref, name: str, line: int, types: list[Ref], by_path: bool = False
    ) -> tuple[Ref, tuple[Ref, ...]]:
        """A call `by_path`, such as `Type::method(x)`, may count the receiver as an argument."""
        out = self.out
        ref = callee and out.reserve()
        values: list[Ref] = []
        for each in parts(node.child_by_field_name("arguments")):
            inferred = each.type == "closure_expression" or self.source.startswith(
                (b"Default::", b"&|", b"&mut |"), each.start_byte
            )
            expected = out.add(Expected(ref, len(values))) if ref and inferred else UNKNOWN
            values.append(self.visit_expecting(each, expected))
        call = Call(callee, tuple(values), type_arguments=tuple(types), spread=by_path)
        return out.call(call, name, self.definition, line, ref), call.arguments

    def on_struct_expression(self, node: Node) -> Ref:
        out, named = self.out, node.child_by_field_name("name")
        made = self.type(named)
        for each in parts(node.child_by_field_name("body")):
            if each.type == "field_initializer":
                expected = out.member(made, self.field_word(each, "field"), VALUE)
                value = self.visit_expecting(each.child_by_field_name("value"), expected)
            else:
                value = self.visit_expecting(next(iter(parts(each)), None), made)
            out.mention(value, self.definition, first_line(each))
        if made and self.last_name(named) != "Self":
            call = Call(out.add(TypeOf(made)))
            out.call(call, self.last_name(named), self.definition, first_line(node))
        return made

    def on_assignment_expression(self, node: Node) -> None:
        left = node.child_by_field_name("left")
        value = self.visit_expecting(node.child_by_field_name("right"), self.visit(left))
        self.out.mention(value, self.definition, first_line(node))
        if key := self.untyped_key(left):
            self.learn(key, value)

    def on_try_expression(self, node: Node) -> Ref:
        return self.out.member(self._last_part(node), "_ok")

    def on_await_expression(self, node: Node) -> Ref:
        # An `async fn` is taken to give its result directly.
        value = self._last_part(node)
        return self.out.first_of(self.out.member(value, "_awaited"), value)

    def on_index_expression(self, node: Node) -> Ref:
        operands = parts(node)
        values = [self.visit(each) for each in operands]
        if not values:
            return UNKNOWN
        if operands[-1].type == "range_expression":
            return self.out.first_of(self.out.member(values[0], "_sliced"), values[0])
        return self.out.member(values[0], "_indexed")

    def on_binary_expression(self, node: Node) -> Ref:
        # Long chains lean to the left, and are read without recursion.
        chain = [node]
        while (left := chain[-1].child_by_field_name("left")) and left.type == node.type:
            chain.append(left)
        value = self.visit(left)
        for each in reversed(chain):
            right = self.visit(each.child_by_field_name("right"))
            method = _OPERATORS.get(self.field_word(each, "operator"))
            callee = self.out.member(value, method, METHOD) if method else UNKNOWN
            value = callee and self.out.add(Call(callee, (right,)))
        return value

    def on_type_cast_expression(self, node: Node) -> Ref:
        self.visit(node.child_by_field_name("value"))
        return self.type(node.child_by_field_name("type"))

    def on_tuple_expression(self, node: Node) -> Ref:
        return self.out.add(Tuple(tuple(self.stored(parts(node)))))

    def on_array_expression(self, node: Node) -> Ref:
        return self.out.builtin(SLICE, *self.stored(parts(node))[:1])

    def stored(self, nodes: list[Node]) -> list[Ref]:
        values = [self.visit(each) for each in nodes]
        for node, value in zip(nodes, values, strict=True):
            self.out.mention(value, self.definition, first_line(node))
        return values

    def on_range_expression(self, node: Node) -> Ref:
        ends = [self.visit(each) for each in parts(node)]
        return self.out.builtin("Iterator", self.out.first_of(*ends))

    def on_string_literal(self, node: Node) -> Ref:
        return self.out.builtin(SLICE if self.source[node.start_byte] == ord("b") else "str")

    on_raw_string_literal = on_string_literal

    def on_char_literal(self, node: Node) -> Ref:
        return self.out.builtin("u8" if self.source[node.start_byte] == ord("b") else "char")

    def on_boolean_literal(self, node: Node) -> Ref:
        return self.out.builtin("bool")
