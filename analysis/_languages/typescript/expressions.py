"""Expressions: names, calls, literals, operators and JSX, and how conditions narrow types."""

from tree_sitter import Node

from ..._facts.expressions import (
    UNKNOWN,
    VALUE,
    Call,
    Expected,
    Name,
    ParameterOf,
    Record,
    Ref,
    Tuple,
    TypeOf,
)
from ..._facts.model import NONE
from ..walker import first_line, last_line
from . import jsdoc
from .classes import ClassWalker
from .scopes import (
    ELEMENT,
    FUNCTIONS,
    Hint,
    Receiving,
    first_operand,
    operands,
    unwrapped,
)

# A literal collection is typed by its first few items; the rest are only searched for calls.
_ITEMS_TYPED = 8
# Each narrowing nests a scope, so a block with thousands of guards would make look-ups quadratic.
_MAX_NARROWINGS = 32
# How far back to look for the comment of a cast, as in `/** @type {A} */ (value)`.
_CAST_LENGTH = 160
_TAKES_CONTEXT = FUNCTIONS | {"object", "array", "parenthesized_expression", "ternary_expression"}
_NARROWABLE = frozenset({"identifier", "member_expression", "this"})
_NO_RECEIVER = frozenset({"this", "null", "undefined"})


class ExpressionWalker(ClassWalker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text, typed)
        self._narrowed_paths: set[str] = set()
        self.visited_calls: dict[int, Ref] = {}
        """The value of each call, by node, for when it turns out to be a condition."""

    def on_identifier(self, node: Node) -> Ref:
        start = node.start_byte
        name = self.source[start : node.end_byte].decode()
        return self.out.add(Name(name, self.scope, start, VALUE))

    on_shorthand_property_identifier = on_identifier

    def on_this(self, node: Node) -> Ref:
        return self._as_narrowed(node, self.receiving.this)

    def on_super(self, node: Node) -> Ref:
        return self.receiving.parent

    def on_member_expression(self, node: Node) -> Ref:
        owner = self.visit(node.child_by_field_name("object"))
        name = self.field_text(node, "property")
        if name == "prototype":
            return self.out.instance(owner)
        if name == "constructor":
            return owner and self.out.add(TypeOf(owner))
        return self._as_narrowed(node, self.out.member(owner, name, VALUE))

    def on_subscript_expression(self, node: Node) -> Ref:
        value, index = (
            self.visit(node.child_by_field_name("object")),
            node.child_by_field_name("index"),
        )
        self.visit(index)
        return self.subscript(value, index)

    def on_call_expression(self, node: Node) -> Ref:
        function = node.child_by_field_name("function")
        # The grammar reads `await f<T>()` as a call of `await f`, and `!f<T>()` likewise.
        awaits = function is not None and function.type == "await_expression"
        while function is not None and function.type in ("await_expression", "unary_expression"):
            function = first_operand(function)
        if function is None:
            return UNKNOWN
        value = self.visited_calls[node.id] = self.call(node, function)
        return self.awaited(value) if awaits else value

    def on_new_expression(self, node: Node) -> Ref:
        function = node.child_by_field_name("constructor")
        return self.call(node, function) if function else UNKNOWN

    def call(self, node: Node, function: Node) -> Ref:
        out, listed = self.out, node.child_by_field_name("arguments")
        nodes = operands(listed) if listed is None or listed.type == "arguments" else [listed]
        named = unwrapped(function)
        token = named.child_by_field_name("property") or named
        name = self.text(token) if token.type.endswith("identifier") else ""
        bound = UNKNOWN
        if function.type == "super":
            callee, name = self.receiving.base_class, "super"
        elif name in ("call", "apply", "bind") and function.type == "member_expression":
            # These are every function's methods, unless the receiver has its own.
            target = self.visit(function.child_by_field_name("object"))
            callee = out.member(target, name, VALUE)
            if name == "bind":
                out.mention(bound := target, self.definition, last_line(token))
            else:
                callee = out.first_of(callee, target)
                nodes = nodes[1:] if nodes and nodes[0].type in _NO_RECEIVER else nodes
        else:
            callee = self.visit(function)
        ref, arguments = self._arguments(nodes, callee)
        spread = any(each.type == "spread_element" for each in nodes)
        call = Call(callee, arguments, (), self.type_arguments(node), spread)
        return out.first_of(out.call(call, name, self.definition, last_line(token), ref), bound)

    def _arguments(self, nodes: list[Node], callee: Ref) -> tuple[Ref, tuple[Ref, ...]]:
        """A call's arguments, and the place reserved for the call if any takes its type from it."""
        ref = UNKNOWN
        arguments: list[Ref] = []
        for node in nodes:
            expected = UNKNOWN
            if callee and node.type in _TAKES_CONTEXT:
                ref = ref or self.out.reserve()
                expected = self.out.add(Expected(ref, len(arguments)))
            arguments.append(self.expecting(node, expected))
        return ref, tuple(arguments)

    def on_spread_element(self, node: Node) -> Ref:
        return self.out.member(self.visit(first_operand(node)), ELEMENT)

    def on_parenthesized_expression(self, node: Node) -> Ref:
        value = self.visit_as(first_operand(node), self.hint(node))
        if self.typed or node.type != "parenthesized_expression":
            return value
        before = self.source[max(0, node.start_byte - _CAST_LENGTH) : node.start_byte].rstrip()
        if not before.endswith(b"*/"):
            return value
        comment = before.rpartition(b"/**")[2].decode(errors="ignore")
        cast = self.documented_type(jsdoc.types_in(comment).get("@type", ""))
        return self.out.first_of(cast, value)

    on_non_null_expression = on_instantiation_expression = on_parenthesized_expression
    on_jsx_expression = on_parenthesized_expression

    def on_sequence_expression(self, node: Node) -> Ref:
        return [UNKNOWN, *map(self.visit, operands(node))][-1]

    def on_await_expression(self, node: Node) -> Ref:
        return self.awaited(self.visit(first_operand(node)))

    def on_as_expression(self, node: Node) -> Ref:
        parts, hint = operands(node), self.hint(node)
        if len(parts) < 2:
            return self.visit_as(first_operand(node), hint)
        subject, written = parts[:2] if node.type != "type_assertion" else parts[1::-1]
        type_ = self.annotation(written)
        value = self.visit_as(subject, hint._replace(expected=type_ or hint.expected))
        defines = hint.name and unwrapped(subject).type in FUNCTIONS
        keeps = defines or node.type == "satisfies_expression" or self.text(written) == "any"
        return value if keeps else type_

    on_satisfies_expression = on_type_assertion = on_as_expression

    def on_array(self, node: Node) -> Ref:
        out, nodes = self.out, operands(node)
        expected = out.member(self.hint(node).expected, ELEMENT)
        items = [self.expecting(each, expected) for each in nodes]
        for item in items:
            out.mention(item, self.definition, first_line(node))
        array = out.builtin("Array", out.either(items[:_ITEMS_TYPED]))
        if 1 < len(items) <= _ITEMS_TYPED and all(each.type != "spread_element" for each in nodes):
            return out.add(Tuple(tuple(items), array))
        return array

    def on_object(self, node: Node) -> Ref:
        out, hint = self.out, self.hint(node)
        members = out.scope(NONE)
        record = out.add(Record(members))
        receiving = hint.this if hint.owner and hint.this else Receiving(record, members)
        for part in operands(node):
            if part.type == "method_definition":
                self.method(part, receiving, hint)
            elif part.type == "spread_element":
                if spread := self.visit(first_operand(part)):
                    self.facts.scopes[receiving.members].opens.insert(0, spread)
            else:
                name, value = self._property(part, hint, receiving)
                out.mention(value, self.definition, first_line(part))
                out.bind(receiving.members, name, value, 0, 0, declared=self.typed)
        return record

    def _property(self, node: Node, of: Hint, receiving: Receiving) -> tuple[str, Ref]:
        value = node.child_by_field_name("value")
        if value is None:
            return self.text(node), self.visit(node)
        name, kind = self.property_name(node.child_by_field_name("key")), unwrapped(value).type
        if kind not in _TAKES_CONTEXT:
            return name, self.visit(value)
        expected = self.out.first_of(
            self.out.member(of.expected, name, VALUE), self.subscript(of.expected, None)
        )
        if kind not in FUNCTIONS:
            qualifier = f"{of.qualifier}.{name}" if of.qualifier and name else ""
            return name, self.visit_as(value, Hint(expected, qualifier=qualifier))
        this = None if kind == "arrow_function" else receiving
        hint = Hint(expected, name, node, of.qualifier, "method", this, of.owner, receiving.members)
        return name, self.visit_as(value, hint)

    def on_binary_expression(self, node: Node) -> Ref:
        # Long chains such as `a + b + …` lean left, and are walked without recursion.
        chain = [node]
        while (left := chain[-1].child_by_field_name("left")) and left.type == node.type:
            chain.append(left)
        value, scope, expected = self.visit(left), self.scope, self.hint(node).expected
        previous = ""
        for link in reversed(chain):
            operator = self.field_text(link, "operator")
            if operator != previous:
                self.scope = scope
            if operator in ("&&", "||"):
                # What stands further left in a run of one operator has been narrowed by already.
                known = left if operator == previous else link.child_by_field_name("left")
                self.narrow(known, operator == "&&")
            left = link.child_by_field_name("right")
            right = self.expecting(left, expected)
            if operator in ("||", "??"):
                value = self.out.either((value, right))
            else:
                value = right if operator == "&&" else UNKNOWN
            previous = operator
        self.scope = scope
        return value

    def on_ternary_expression(self, node: Node) -> Ref:
        condition, scope = node.child_by_field_name("condition"), self.scope
        self.visit(condition)
        values: list[Ref] = []
        for branch, holds in (("consequence", True), ("alternative", False)):
            self.narrow(condition, holds)
            values.append(
                self.expecting(node.child_by_field_name(branch), self.hint(node).expected)
            )
            self.scope = scope
        return self.out.either(values)

    def narrow(self, condition: Node | None, holds: bool) -> None:
        """Move into a scope that knows what a condition, already visited, says about types."""
        pending = [(condition, holds)] if condition else []
        while pending:
            node, holds = pending.pop()
            operator = self.field_text(node, "operator")
            if node.type == "parenthesized_expression" or operator == "!":
                pending += [(part, holds != (operator == "!")) for part in operands(node)]
            elif operator == ("&&" if holds else "||"):
                pending += [(part, holds) for part in reversed(operands(node))]
            elif holds and operator == "instanceof":
                cls = node.child_by_field_name("right")
                if cls is not None and self.is_path(cls):
                    self._narrow_to(
                        node.child_by_field_name("left"), self.out.add(Call(self.visit(cls))), True
                    )
            elif holds and node.type == "call_expression":
                self.narrow_by_guard(node, "@guarded")

    def narrow_by_guard(self, call: Node, member: str) -> None:
        """Narrow by a function that returns `x is T`, should this call turn out to reach one."""
        result = self.visited_calls.get(call.id, UNKNOWN)
        if not (result and self.typed):
            return
        subject = first_operand(call.child_by_field_name("arguments"))
        if subject is None and (function := call.child_by_field_name("function")):
            subject, member = function.child_by_field_name("object"), "@receiver"
        self._narrow_to(subject, self.out.member(result, member), False)

    def is_path(self, node: Node | None) -> bool:
        """Whether an expression is `a.b.c`, which can be visited twice without a second site."""
        while node is not None and node.type == "member_expression":
            node = node.child_by_field_name("object")
        return node is not None and node.type in _NARROWABLE

    def _narrow_to(self, subject: Node | None, type_: Ref, certain: bool) -> None:
        depth = self.narrowings.get(self.scope, 0)
        if subject is None or depth >= _MAX_NARROWINGS or not self.is_path(subject):
            return
        if not certain:
            type_ = self.out.first_of(type_, self.visit(subject))
        path = self.text(subject)
        if subject.type != "identifier":
            self._narrowed_paths.add(path)
        self.scope = self.out.scope(self.scope)
        self.narrowings[self.scope] = depth + 1
        self.out.bind(self.scope, path, type_, spaces=VALUE)

    def _as_narrowed(self, node: Node, value: Ref) -> Ref:
        if self._narrowed_paths and self.text(node) in self._narrowed_paths:
            return self.out.first_of(self.name(node, VALUE), value)
        return value

    def on_jsx_opening_element(self, node: Node) -> None:
        """An element is a call of its component, whose first parameter takes the attributes."""
        out, tag = self.out, node.child_by_field_name("name")
        name = self.text(tag)
        is_component = tag is not None and ("." in name or not name[:1].islower())
        component = self.visit(tag) if is_component else UNKNOWN
        properties = component and out.add(ParameterOf(component, 0))
        for attribute in node.children_by_field_name("attribute"):
            parts = operands(attribute)
            if attribute.type != "jsx_attribute":
                self.visit(attribute)
            elif len(parts) > 1:
                value = self.expecting(
                    parts[-1], out.member(properties, self.text(parts[0]), VALUE)
                )
                out.mention(value, self.definition, first_line(attribute))
        if component:
            call = Call(component, spread=True)
            out.call(call, name.rpartition(".")[2], self.definition, first_line(node))

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_string(self, node: Node) -> Ref:
        return self.out.builtin("String")

    def on_template_string(self, node: Node) -> Ref:
        self.visit_children(node)
        return self.out.builtin("String")

    def on_number(self, node: Node) -> Ref:
        return self.out.builtin("Number")

    def on_true(self, node: Node) -> Ref:
        return self.out.builtin("Boolean")

    on_false = on_true

    def on_jsx_closing_element(self, node: Node) -> None:
        """Nothing to read, and no children to look for."""

    on_jsx_text = on_regex = on_null = on_undefined = on_string_fragment = on_jsx_closing_element
