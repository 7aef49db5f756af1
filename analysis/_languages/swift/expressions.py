"""Swift's expressions.

Labels are part of a function's name, which is how a project's `present(error:)` differs from
UIKit's `present(_:animated:)`. A function is bound under each first label that a call of it could
have, and a call asks for its own. The linker chooses among what is left.
"""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TRAILING,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Expected,
    Function,
    Item,
    ParameterOf,
    Ref,
    Super,
    Tuple,
    TypeOf,
)
from ..._facts.model import MENTIONS, NONE, Parameter, Signature
from ..walker import first_line, last_line
from .types import TypeWalker, child_of_type, parts, types_in

NO_LABEL = "_"
ADDED_INIT = "extension init"
"""An initialiser from an extension, which may be all that the project has of the type."""

# The grammar reads `a + b.f()` as `(a + b).f()`, so what follows these belongs to their last part.
_OPERATIONS = frozenset(
    f"{kind}_expression"
    for kind in (
        *("additive", "multiplicative", "comparison", "equality", "conjunction", "disjunction"),
        *("infix", "range", "open_start_range", "prefix", "try", "await", "nil_coalescing"),
        "ternary",
    )
) | {"bitwise_operation"}


def labelled(name: str, first_label: str) -> str:
    return f"{name}({first_label}"


def _is_implicit_member(node: Node) -> bool:
    return node.type == "prefix_expression" and node.children[0].type == "."


class ExpressionWalker(TypeWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.returns: Ref = UNKNOWN
        self.receiver: Ref = UNKNOWN
        self.local_scopes: set[int] = set()
        self._closure_type: Ref = UNKNOWN
        self._expected: tuple[Node | None, Ref] = (None, UNKNOWN)

    def visit_expecting(self, node: Node | None, expected: Ref) -> Ref:
        """Visit an expression whose type may come from its place, as that of `.red` does."""
        self._expected = (node, expected)
        return self.visit(node)

    def expected_of(self, node: Node) -> Ref:
        return self._expected[1] if self._expected[0] is node else UNKNOWN

    def enter_block(self) -> int:
        """Enter a new scope for variables, and give the one to go back to."""
        outer, self.scope = self.scope, self.out.scope(self.scope)
        self.local_scopes.add(self.scope)
        return outer

    def _is_variable(self, name: str, at: int) -> bool:
        scope, scopes = self.scope, self.facts.scopes
        while scope != NONE:
            bindings = scopes[scope].names.get(name) if scope in self.local_scopes else None
            if bindings and bindings[0].spaces == VALUE and bindings[0].at <= at:
                return True
            scope = scopes[scope].parent
        return False

    def on_simple_identifier(self, node: Node) -> Ref:
        name, at = self.word(node), node.start_byte
        if name[:1] == "$" and name[1:].isdecimal() and len(name) <= 3:
            closure = self._closure_type
            return closure and self.out.add(ParameterOf(closure, int(name[1:])))
        value = self.look_up(name, VALUE | TYPE, at)
        return self.or_outside(name, self.use(name, value)) if name[:1].isupper() else value

    def on_self_expression(self, node: Node) -> Ref:
        return self.receiver

    def on_super_expression(self, node: Node) -> Ref:
        return self.out.add(Super(self.look_up("Self", TYPE)))

    def on_user_type(self, node: Node) -> Ref:
        return self.out.add(TypeOf(self.type(node)))

    def _operand(self, node: Node | None) -> Node | None:
        """Visit all but the last part of an operation, and give that part."""
        while node is not None and node.type in _OPERATIONS and not _is_implicit_member(node):
            *others, node = parts(node) or [None]
            for each in others:
                self.visit(each)
        return node

    def _holder(self, node: Node, expected: Ref) -> tuple[Ref, str]:
        """What stands before the dot, and the name after it."""
        if _is_implicit_member(node):
            return expected, self.word(node.children[-1])
        name = self.word(next(reversed(parts(node.child_by_field_name("suffix"))), None))
        target = self._operand(node.child_by_field_name("target"))
        return self.visit_expecting(target, expected), name

    def on_navigation_expression(self, node: Node) -> Ref:
        holder, name = self._holder(node, self.expected_of(node))
        if name == "self" or not holder:
            return holder
        if name.isdecimal() and len(name) <= 2:
            return self.out.add(Item(holder, int(name)))
        return self.out.member(holder, name, VALUE | TYPE)

    def on_prefix_expression(self, node: Node) -> Ref:
        if _is_implicit_member(node):
            return self.on_navigation_expression(node)
        return self._last_part(node)

    def _last_part(self, node: Node) -> Ref:
        expected = self.expected_of(node)
        return self.visit_expecting(next(reversed(parts(node)), None), expected)

    on_try_expression = on_await_expression = on_directly_assignable_expression = _last_part

    def on_postfix_expression(self, node: Node) -> Ref:
        return self.visit(self._operand(node.child_by_field_name("target")))

    def on_nil_coalescing_expression(self, node: Node) -> Ref:
        value = self.visit(node.child_by_field_name("value"))
        return self.out.first_of(
            value, self.visit_expecting(node.child_by_field_name("if_nil"), value)
        )

    def on_ternary_expression(self, node: Node) -> Ref:
        field, expected = node.child_by_field_name, self.expected_of(node)
        self.visit(field("condition"))
        branches = [self.visit_expecting(field(each), expected) for each in ("if_true", "if_false")]
        return self.out.first_of(*branches)

    def on_as_expression(self, node: Node) -> Ref:
        self.visit(node.child_by_field_name("expr"))
        return self.type_in(node)

    def on_tuple_expression(self, node: Node) -> Ref:
        items = tuple(
            self.visit(each) for each in node.children_by_field_name("value") if each.is_named
        )
        return items[0] if len(items) == 1 else self.out.add(Tuple(items))

    def on_array_literal(self, node: Node) -> Ref:
        element = self.out.member(self.expected_of(node), "_element")
        values = [self.visit_expecting(each, element) for each in parts(node)]
        return self.out.builtin("Array", *map(self.out.instance, values[:1]))

    def on_dictionary_literal(self, node: Node) -> Ref:
        values = [self.visit(each) for each in parts(node)]
        return self.out.builtin("Dictionary", *map(self.out.instance, values[:2]))

    def on_line_string_literal(self, node: Node) -> Ref:
        self.visit_children(node)
        return self.out.builtin("String")

    on_multi_line_string_literal = on_line_string_literal

    def on_interpolated_expression(self, node: Node) -> None:
        self.visit(node.child_by_field_name("value"))

    def on_integer_literal(self, node: Node) -> Ref:
        return self.out.builtin("Int")

    def on_boolean_literal(self, node: Node) -> Ref:
        return self.out.builtin("Bool")

    def on_assignment(self, node: Node) -> None:
        target = self.visit(node.child_by_field_name("target"))
        self.visit_expecting(node.child_by_field_name("result"), target)

    def on_selector_expression(self, node: Node) -> None:
        for each in parts(node):
            self._mention(each)

    def _mention(self, node: Node) -> None:
        """Record a function that is passed by its bare name."""
        if node.type == "navigation_expression" and (target := node.child(0)) is not None:
            if target.type in ("self_expression", "simple_identifier"):
                holder, name = self._holder(node, UNKNOWN)
                self.out.mention(
                    self.out.member(holder, name, METHOD), self.definition, first_line(node)
                )
        elif node.type == "simple_identifier":
            name = self.word(node)
            if not self._is_variable(name, node.start_byte):
                self.out.mention(self.look_up(name, METHOD), self.definition, first_line(node))

    def on_lambda_literal(self, node: Node) -> Ref:
        out, expected, written = self.out, self.expected_of(node), node.child_by_field_name("type")
        saved = (self.returns, self._closure_type)
        outer = self.enter_block()
        for each in parts(node.child_by_field_name("captures")):
            if (given := each.child_by_field_name("value")) is not None:
                name = self.word(each.child_by_field_name("name"))
                out.bind(self.scope, name, self.visit(given), each.end_byte, spaces=VALUE)
        listed = parts(child_of_type(written, "lambda_function_type_parameters"))
        for position, each in enumerate(listed):
            value = self.type_in(each)
            if expected and not types_in(each):
                value = out.add(ParameterOf(expected, position))
                if len(listed) > 1:  # `{ key, value in … }` may take one tuple apart.
                    row = out.add(Item(out.add(ParameterOf(expected, 0)), position))
                    value = out.first_of(row, value)
            name = self.word(each.child_by_field_name("name"))
            out.bind(self.scope, name, value, spaces=VALUE)
        self.returns, self._closure_type = self.type_in(written), expected
        body = self.visit_expecting(child_of_type(node, "statements"), self.returns)
        signature = Signature([Parameter("") for _ in listed], out.first_of(self.returns, body))
        self.scope, (self.returns, self._closure_type) = outer, saved
        return out.add(Function(out.signature(signature)))

    def on_call_expression(self, node: Node) -> Ref:
        out, expected, children = self.out, self.expected_of(node), parts(node)
        if len(children) < 2:
            return UNKNOWN
        function, suffixes = self._operand(children[0]), [children[-1]]
        # In some places the grammar makes a second call of a trailing closure.
        if function is not None and function.type == node.type and self._opens(children[-1], b"{"):
            inner = parts(function)
            if len(inner) > 1 and self._opens(inner[-1], b"("):
                function, suffixes = self._operand(inner[0]), [inner[-1], *suffixes]
        if function is None:
            return UNKNOWN
        arguments = [each for suffix in suffixes for each in self._arguments(suffix)]
        if self._opens(suffixes[0], b"["):
            callee = out.member(self.visit(function), "subscript", METHOD)
            values = tuple(self.visit(value) for _, value in arguments)
            return callee and out.add(Call(callee, values))
        if function.type in ("array_literal", "dictionary_literal"):
            return self.visit(function)
        name = self.word(function) if function.type == "simple_identifier" else ""
        if name == "type" and [label for label, _ in arguments] == ["of"]:
            return out.add(TypeOf(self.visit(arguments[0][1])))
        if name == "defer":
            self.visit_children(suffixes[0])
            return UNKNOWN
        callee, name = self._callee(function, arguments[0][0] if arguments else "", expected)
        if arguments and all(value is None for _, value in arguments):  # `load(from:)` is a name.
            out.relate(MENTIONS, self.definition, callee, last_line(function))
            return callee
        value = self._call(callee, name, arguments, last_line(function))
        return self.or_outside(name, value) if name[:1].isupper() else value

    on_constructor_expression = on_call_expression

    def on_macro_invocation(self, node: Node) -> Ref:
        arguments = self._arguments(node.children[-1])
        values = [self.visit(value) for _, value in arguments]
        return values[0] if values and self._opens(node, b"#require") else UNKNOWN

    def _opens(self, node: Node, bracket: bytes) -> bool:
        return self.source.startswith(bracket, node.start_byte)

    def _arguments(self, suffix: Node) -> list[tuple[str, Node | None]]:
        found: list[tuple[str, Node | None]] = []
        closure_label = TRAILING
        for each in parts(suffix):
            if each.type == "simple_identifier":
                closure_label = self.word(each)
            elif each.type == "lambda_literal":
                found.append((closure_label, each))
            for argument in parts(each) if each.type == "value_arguments" else ():
                label = self.word(argument.child_by_field_name("name")) or NO_LABEL
                found.append((label, argument.child_by_field_name("value")))
        return found

    def _callee(self, function: Node, label: str, expected: Ref) -> tuple[Ref, str]:
        out = self.out
        if function.type == "simple_identifier":
            name = self.word(function)
            value = self.visit(function)
            if self._is_variable(name, function.start_byte) or name[:1] == "$":
                return value, name
            named = self.use(labelled(name, label), self.look_up(labelled(name, label), METHOD))
            if name == "Self":
                value = out.add(TypeOf(value))
        elif function.type == "navigation_expression" or _is_implicit_member(function):
            holder, name = self._holder(function, expected)
            named = out.member(holder, labelled(name, label), METHOD)
            value = out.member(holder, name, VALUE | TYPE)
            if (
                name == "init"
                and not self._opens(function, b"self.")
                and not self._opens(function, b"super.")
            ):
                value = out.add(TypeOf(out.instance(holder)))
        elif function.type == "user_type":
            named, value = UNKNOWN, self.visit(function)
            name = self.word(child_of_type(function, "type_identifier"))
        else:
            return self.visit(function), ""
        added = out.member(value, labelled(ADDED_INIT, label)) if name[:1].isupper() else UNKNOWN
        return out.first_of(named, added, value), name

    def _call(
        self, callee: Ref, name: str, arguments: list[tuple[str, Node | None]], line: int
    ) -> Ref:
        out = self.out
        ref = callee and out.reserve()
        values: list[Ref] = []
        for _, each in arguments:
            inferred = each is not None and self.source.startswith(
                (b"{", b".", b"["), each.start_byte
            )
            expected = out.add(Expected(ref, len(values))) if ref and inferred else UNKNOWN
            values.append(self.visit_expecting(each, expected))
            if each is not None:
                self._mention(each)
        labels = [label for label, _ in arguments]
        while labels and labels[0] == NO_LABEL:
            del labels[0]
        # Keywords must be the last arguments. Failing that, all are matched by position.
        keywords = () if NO_LABEL in labels or TRAILING in labels[:-1] else tuple(labels)
        return out.call(Call(callee, tuple(values), keywords), name, self.definition, line, ref)
