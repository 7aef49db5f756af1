"""Variables, blocks and control flow."""

from functools import partial

from tree_sitter import Node

from ..._facts.expressions import ANY, TYPE, UNKNOWN, VALUE, Alias, Ref
from ..walker import comment_text
from . import jsdoc
from .expressions import ExpressionWalker
from .functions import Binder
from .scopes import ELEMENT, FUNCTIONS, NO_HINT, Hint, first_operand, keywords, operands, unwrapped

_JUMPS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_IS_MAIN = frozenset({"(require.main === module)", "(!module.parent)", "(import.meta.main)"})
# React's wrappers, which give back a component that runs the one they are given.
_COMPONENT_WRAPPERS = frozenset({"memo", "forwardRef", "observer"})


class StatementWalker(ExpressionWalker):
    def on_statement_block(self, node: Node) -> None:
        outside, outer = self.enter(), self.branch_end
        self.branch_end = node.end_byte
        self.visit_children(node)
        self.branch_end = outer
        self.leave(outside)

    on_for_statement = on_switch_body = on_statement_block

    def on_switch_case(self, node: Node) -> None:
        self._branch(node)

    on_switch_default = on_switch_case

    def on_expression_statement(self, node: Node) -> None:
        inner = first_operand(node)
        assigns = inner is not None and inner.type == "assignment_expression"
        self.visit_as(inner, Hint(whole=node) if assigns else NO_HINT)
        if inner and inner.type == "call_expression" and self._is_assertion(inner):
            self.narrow_by_guard(inner, "@asserted")

    def _is_assertion(self, call: Node) -> bool:
        """Any call might assert a type, but a scope for each would cost more than it finds."""
        function = call.child_by_field_name("function")
        name = self.text(function and (function.child_by_field_name("property") or function))
        return name.startswith(("assert", "ensure"))

    def on_lexical_declaration(self, node: Node) -> None:
        declarators = operands(node)
        whole = (self.hint(node).whole or node) if len(declarators) == 1 else None
        for declarator in declarators:
            if declarator.type == "variable_declarator":
                self.variable(declarator, whole or declarator, node.children[0].type)
            else:
                self.visit(declarator)

    on_variable_declaration = on_lexical_declaration

    def variable(self, node: Node, whole: Node, keyword: str) -> None:
        pattern, initial = node.child_by_field_name("name"), node.child_by_field_name("value")
        written = node.child_by_field_name("type")
        name = self.text(pattern) if pattern and pattern.type == "identifier" else ""
        declared = self.annotation(written) or self.documented_type(
            self.documented(whole).get("@type", "")
        )
        inner = initial and unwrapped(initial)
        if name and inner and inner.type in (*FUNCTIONS, "class"):
            value = self.visit_as(initial, Hint(declared, name, whole))
        elif name and inner and self.block == 0 and (component := self.wrapped_component(inner)):
            own_name = self.field_text(component, "name")
            value = self.visit_as(component, Hint(UNKNOWN, own_name or name, whole))
        else:
            value = self.visit_as(initial, Hint(declared, qualifier=name))
            value = self.out.first_of(declared, value)
        fixed = bool(declared or (self.typed and value))
        self.bind_pattern(pattern, value, self._binder(keyword, node.end_byte, fixed))

    def wrapped_component(self, node: Node) -> Node | None:
        """The function in `memo(forwardRef((props, ref) => …))`."""
        wrapped = False
        while node.type == "call_expression":
            function = node.child_by_field_name("function")
            name = function and (function.child_by_field_name("property") or function)
            arguments = operands(node.child_by_field_name("arguments"))
            if self.text(name) not in _COMPONENT_WRAPPERS or len(arguments) != 1:
                return None
            node, wrapped = unwrapped(arguments[0]), True
        return node if wrapped and node.type in FUNCTIONS else None

    def _binder(self, keyword: str, at: int, fixed: bool) -> Binder:
        scope = self.frame.scope if keyword == "var" else self.block
        # In JavaScript, `const A = require(…)` may be named as a type in JSDoc.
        spaces = VALUE if self.typed else ANY
        at = 0 if fixed or keyword == "const" else at

        def bind(name: Node, value: Ref) -> None:
            bounds = (at, self.branch_end) if at else ()
            self.out.bind(scope, self.text(name), value, *bounds, spaces=spaces, declared=fixed)

        return bind

    def assign(self, target: Node, value: Ref, at: int) -> None:
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            self.assign_variable(self.text(target), value, at)
        else:
            self.visit(target)

    def on_for_in_statement(self, node: Node) -> None:
        right = node.child_by_field_name("right")
        iterated = self.visit(right)
        over_values = self.field_text(node, "operator") == "of"
        element = self.out.member(iterated, ELEMENT) if over_values else UNKNOWN
        if "await" in keywords(node):
            element = self.awaited(element)
        outside, at = self.enter(), (right or node).end_byte
        keyword = self.field_text(node, "kind")
        bind = self._binder(keyword, at, False) if keyword else partial(self.assign, at=at)
        self.bind_pattern(node.child_by_field_name("left"), element, bind)
        self._branch(node.child_by_field_name("body"))
        self.leave(outside)

    def on_catch_clause(self, node: Node) -> None:
        outside = self.enter()
        bind = self._binder("const", 0, False)
        self.bind_pattern(node.child_by_field_name("parameter"), UNKNOWN, bind)
        self.visit(node.child_by_field_name("body"))
        self.leave(outside)

    def on_if_statement(self, node: Node) -> None:
        after = self.scope
        all_leave = True
        link: Node | None = node
        # A ladder of `else if` nests in the tree, and is walked without recursion.
        while link is not None and link.type == "if_statement":
            condition = link.child_by_field_name("condition")
            body = link.child_by_field_name("consequence")
            self.visit(condition)
            if self.block == 0 and self.text(condition) in _IS_MAIN:
                self.facts.is_script = True
            self._branch(body, condition)
            link = first_operand(link.child_by_field_name("alternative"))
            all_leave = all_leave and _leaves(body)
            if link or all_leave:
                self.narrow(condition, False)
            after = self.scope if all_leave else after
        self._branch(link)
        self.scope = after

    def on_while_statement(self, node: Node) -> None:
        self.visit(condition := node.child_by_field_name("condition"))
        self._branch(node.child_by_field_name("body"), condition)

    def _branch(self, body: Node | None, condition: Node | None = None) -> None:
        """Visit code that may not run, and runs only when the condition holds."""
        if body is None:
            return
        around = (self.scope, self.branch_end)
        self.branch_end = body.end_byte
        self.narrow(condition, True)
        if body.type in ("switch_case", "switch_default"):
            self.visit_children(body)
        else:
            self.visit(body)
        self.scope, self.branch_end = around

    def on_comment(self, node: Node) -> None:
        if self.typed or self.source.find(b"@typedef", node.start_byte, node.end_byte) < 0:
            return
        for word, written, name in jsdoc.typed_tags(comment_text(self.text(node))):
            if word == "typedef" and name:
                self.declare(name, self.out.add(Alias((), self.documented_type(written))), TYPE)


def _leaves(body: Node | None) -> bool:
    if body is not None and body.type == "statement_block":
        body = next(reversed(operands(body)), None)
    return body is not None and body.type in _JUMPS
