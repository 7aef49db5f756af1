"""PHP's variables, members and calls.

Methods and functions are in the METHOD space and in lower case, since PHP ignores their case.
Variables, properties and constants are in the VALUE space, and the first two keep their `$`.
"""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    UNKNOWN,
    VALUE,
    Call,
    Expected,
    Item,
    Receiver,
    Ref,
    Tuple,
    TypeOf,
)
from ..._facts.model import MENTIONS
from ..walker import first_line
from .names import ARRAY, NAMES, NameWalker, operands

# A literal array is typed by its first few items; the rest are only searched for calls.
_ITEMS_TYPED = 8
_MAX_TESTS = 64
"""How many parts of one condition are searched for `instanceof`."""
_PROPERTIES = ("member_access_expression", "scoped_property_access_expression")
# Built-in functions that the prelude would declare exactly as it does another.
_TYPED_LIKE = {
    **dict.fromkeys(["array_pop", "array_shift", "end", "next", "prev", "reset"], "current"),
    **dict.fromkeys(
        ["array_merge", "array_reverse", "array_slice", "array_unique", "array_values"],
        "array_filter",
    ),
    **dict.fromkeys(["iterator_to_array", "uasort", "usort"], "array_filter"),
}


class ExpressionWalker(NameWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.results: list[Ref] = []
        self.yields: list[Ref] = []
        self.expected: Ref = UNKNOWN
        """While a closure is being passed: the function type that its callee expects."""
        self._narrowed_properties: set[str] = set()

    def element(self, iterable: Ref) -> Ref:
        out = self.out
        inner = out.result_of(out.result_of(iterable, "getiterator"), "current")
        return out.first_of(inner, out.result_of(iterable, "current"))

    def literal(self, node: Node | None) -> str:
        """The text of a string with nothing interpolated."""
        parts = operands(node) if node and node.type in ("string", "encapsed_string") else []
        return self.text(parts[0]) if [p.type for p in parts] == ["string_content"] else ""

    def on_variable_name(self, node: Node) -> Ref:
        if self.text(node) == "$this" and self.own_class:
            return self.out.add(Receiver(self.own_class.value))
        return self.name(node, VALUE)

    def assign(self, target: Node | None, value: Ref, at: int) -> None:
        if target is not None:
            self.descend(lambda _, node: self._assign(node, value, at), target)

    def _assign(self, target: Node, value: Ref, at: int) -> None:
        out, kind, parts = self.out, target.type, operands(target)
        if kind == "variable_name":
            out.bind(self.scope, self.text(target), value, at, self.branch_end, spaces=VALUE)
        elif kind == "by_ref" and parts:
            self.assign(parts[0], value, at)
        elif kind == "list_literal":
            # Keys and gaps make positions uncertain.
            is_plain = target.child_count <= 2 * len(parts) + 2 and b"=>" not in (
                target.text or b""
            )
            for position, part in enumerate(parts):
                item = out.add(Item(value, position)) if value and is_plain else UNKNOWN
                self.assign(part, item, at)
        elif kind == "subscript_expression" and parts:
            self.visit_children(target)
            if value and parts[0].type == "variable_name":
                array = out.first_of(self.name(parts[0], VALUE), out.builtin(ARRAY, value))
                out.bind(self.scope, self.text(parts[0]), array, at, spaces=VALUE)
            elif value:
                self._store(parts[0], out.builtin(ARRAY, value))
        else:
            self.visit_children(target)
            self._store(target, value)

    def _store(self, target: Node, value: Ref) -> None:
        parts = operands(target)
        if self.own_class and target.type in _PROPERTIES and len(parts) == 2 and value:
            is_named = (parts[1].type == "name") == (target.type == _PROPERTIES[0])
            if is_named and self.text(parts[0]) in ("$this", "self", "static"):
                name = "$" + self.text(parts[1]).lstrip("$")
                self.own_class.assigned.setdefault(name, []).append(value)

    def on_assignment_expression(self, node: Node) -> Ref:
        value = self.visit(node.child_by_field_name("right"))
        self.assign(node.child_by_field_name("left"), value, node.end_byte)
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Ref:
        field = node.child_by_field_name
        target, value = field("left"), self.visit(field("right"))
        before = self.visit(target)
        if target is None or self.text(field("operator")) != "??=":
            return UNKNOWN
        if target.type == "variable_name":
            self.assign(target, self.out.either((before, value)), node.end_byte)
        self._store(target, value)
        return self.out.first_of(value, before)

    def on_member_access_expression(self, node: Node) -> Ref:
        owner, name = (
            self.visit(node.child_by_field_name("object")),
            node.child_by_field_name("name"),
        )
        if name is None or name.type != "name":
            self.visit(name)
            return UNKNOWN
        member = self.out.member(owner, f"${self.text(name)}", VALUE)
        if self._narrowed_properties and self.text(node) in self._narrowed_properties:
            return self.out.first_of(self.name(node, VALUE), member)
        return member

    on_nullsafe_member_access_expression = on_member_access_expression

    def class_of(self, node: Node | None) -> Ref:
        """What stands before `::` or after `new`: a class's name, or a value that gives one."""
        if node is not None and node.type in (*NAMES, "relative_scope"):
            return self.class_named(self.text(node))
        value = self.visit(node)
        return value and self.out.add(TypeOf(self.out.instance(value)))

    def on_scoped_property_access_expression(self, node: Node) -> Ref:
        parts = operands(node)
        if len(parts) != 2:
            return UNKNOWN
        owner, name = self.class_of(parts[0]), self.text(parts[1])
        return owner if name.lower() == "class" else self.out.member(owner, name, VALUE)

    on_class_constant_access_expression = on_scoped_property_access_expression

    def on_member_call_expression(self, node: Node) -> Ref:
        field = node.child_by_field_name
        scope, name = field("scope"), field("name")
        owner = self.class_of(scope) if scope else self.visit(field("object"))
        if name is None or name.type != "name":
            self.visit(name)
            return self.call(UNKNOWN, "", node, field("arguments"))
        written = self.text(name)
        method = self.out.member(owner, written.lower(), METHOD)
        return self.call(method, written, name, field("arguments"))

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression

    def on_function_call_expression(self, node: Node) -> Ref:
        function, listed = (
            node.child_by_field_name("function"),
            node.child_by_field_name("arguments"),
        )
        if function is None or function.type not in NAMES:
            return self.call(self.visit(function), "", node, listed)
        written = self.text(function)
        name, callee = written.rpartition("\\")[2], self.function_named(written)
        if like := _TYPED_LIKE.get(name):
            callee = self.out.first_of(callee, self.symbol(like, METHOD))
        return self.call(callee, name, node, listed)

    def call(self, callee: Ref, name: str, at: Node, listed: Node | None) -> Ref:
        out, line = self.out, first_line(at)
        ref, spread = UNKNOWN, False
        arguments: list[Ref] = []
        keywords: list[str] = []
        for argument in operands(listed):
            if argument.type == "variadic_placeholder":  # `f(...)` makes a closure, and no call.
                out.relate(MENTIONS, self.definition, callee, line)
                return callee
            value = (operands(argument) or [argument])[-1]
            if callee and value.type in ("anonymous_function", "arrow_function"):
                ref = ref or out.reserve()
                self.expected = out.add(Expected(ref, len(arguments)))
            arguments.append(self.visit(value))
            self.expected = UNKNOWN
            spread |= value.type == "variadic_unpacking"
            if keywords or argument.child_by_field_name("name"):
                keywords.append(self.text(argument.child_by_field_name("name")))
        call = Call(callee, tuple(arguments), tuple(keywords), (), spread)
        return out.call(call, name, self.definition, line, ref)

    def on_subscript_expression(self, node: Node) -> Ref:
        values = [self.visit(each) for each in operands(node)]
        return self.out.result_of(values[0], "offsetget") if values else UNKNOWN

    def on_array_creation_expression(self, node: Node) -> Ref:
        out, elements = self.out, operands(node)
        items = [self.visit(each) for each in elements][:_ITEMS_TYPED]
        if not any(items):
            return UNKNOWN
        second = operands(elements[1]) if len(items) == 2 else []
        if len(second) == 1 and (name := self.literal(second[0])):
            # `[$object, 'method']` is how a method is passed.
            method = out.member(items[0], name.lower(), METHOD)
            out.relate(MENTIONS, self.definition, method, first_line(node))
        array = out.builtin(ARRAY, out.either(items))
        return out.add(Tuple(tuple(items), array)) if len(items) < _ITEMS_TYPED else array

    def on_array_element_initializer(self, node: Node) -> Ref:
        return [UNKNOWN, *map(self.visit, operands(node))][-1]

    on_parenthesized_expression = on_clone_expression = on_array_element_initializer
    on_error_suppression_expression = on_match_default_expression = on_array_element_initializer
    on_match_conditional_expression = on_match_expression = on_array_element_initializer

    def on_match_block(self, node: Node) -> Ref:
        return self.out.either([self.visit(each) for each in operands(node)])

    def on_binary_expression(self, node: Node) -> Ref:
        field = node.child_by_field_name
        left, right, operator = field("left"), field("right"), self.text(field("operator"))
        values = (self.visit(left), self.visit(right))
        if right is not None and operator in ("&&", "and", "||", "or"):
            self.narrow(left, operator in ("&&", "and"), right.start_byte, right.end_byte)
        return self.out.either(values) if operator == "??" else UNKNOWN

    def on_conditional_expression(self, node: Node) -> Ref:
        field = node.child_by_field_name
        condition, body = self.visit(field("condition")), field("body")
        if body is not None:
            self.narrow(field("condition"), True, body.start_byte, body.end_byte)
        first = self.visit(body) if body else condition
        return self.out.either((first, self.visit(field("alternative"))))

    def narrow(self, condition: Node | None, holds: bool, at: int, until: int) -> None:
        """Record what `instanceof` says between two positions, if a condition holds or fails."""
        pending = [(condition, holds)] if condition else []
        for _ in range(_MAX_TESTS):
            if not pending:
                return
            node, holds = pending.pop()
            parts, operator = operands(node), self.text(node.child_by_field_name("operator"))
            if node.type == "parenthesized_expression" or operator == "!":
                pending += [(part, holds != (operator == "!")) for part in parts]
            elif operator in (("&&", "and") if holds else ("||", "or")):
                pending += [(part, holds) for part in parts]
            elif operator == "instanceof" and holds and parts and parts[-1].type in NAMES:
                self._narrow_to(parts[0], self.class_named(self.text(parts[-1])), at, until)

    def _narrow_to(self, subject: Node, cls: Ref, at: int, until: int) -> None:
        name = self.text(subject)
        if subject.type == "member_access_expression":
            self._narrowed_properties.add(name)
        elif subject.type != "variable_name":
            return
        self.out.bind(
            self.scope, name, self.out.instance(cls), at, until, spaces=VALUE, narrows=True
        )

    def on_yield_expression(self, node: Node) -> None:
        value = self.on_array_element_initializer(node)
        delegates = any(each.type.endswith("from") for each in node.children)
        self.yields.append(self.element(value) if delegates else value)

    def on_string(self, node: Node) -> None:
        """Nothing to read, and no children to look for."""

    on_nowdoc = on_qualified_name = on_text_interpolation = on_string
