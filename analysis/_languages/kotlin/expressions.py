"""Kotlin's calls, lambdas and control flow."""

from collections import defaultdict
from collections.abc import Callable
from zlib import crc32

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TRAILING,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    ParameterOf,
    Ref,
    Super,
)
from ..._facts.model import END, NONE, Parameter
from ..namespaces import Argument, child_of, children_of, operands
from ..walker import last_line
from .types import RECEIVER, TYPES, TypeWalker, after

# The scope functions: whether the lambda has the subject as `this` rather than as `it`, and
# whether the call gives the subject back rather than the lambda's result.
_SCOPE_FUNCTIONS = {
    "let": (False, False),
    "use": (False, False),
    "also": (False, True),
    "takeIf": (False, True),
    "takeUnless": (False, True),
    "run": (True, False),
    "with": (True, False),
    "apply": (True, True),
}
_LITERALS = {
    "string_literal": "String",
    "character_literal": "Char",
    "boolean_literal": "Boolean",
    "integer_literal": "Int",
    "hex_literal": "Int",
    "long_literal": "Long",
    "real_literal": "Double",
}
_OPERATIONS = frozenset(
    f"{kind}_expression"
    for kind in (
        *("additive", "multiplicative", "range", "infix", "elvis", "prefix", "spread"),
        *("comparison", "equality", "conjunction", "disjunction", "check"),
    )
)
_DECLARED = ("variable_declaration", "multi_variable_declaration")


class ExpressionWalker(TypeWalker):
    target_typed = frozenset({"lambda_literal"})

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.package = ""
        self.own_package: Ref = UNKNOWN
        self.imported: dict[str, list[str]] = defaultdict(list)
        """The full names that are imported under each simple one."""
        self.wildcards: list[str] = []
        self.private_extensions: set[str] = set()
        self.private_prefix = f"<{crc32(self.source)}>"
        """Stands for the package in the name of an extension that only this file can see."""
        self._subjects: dict[int, tuple[bool, Ref]] = {}
        self._lambda_result: Ref = UNKNOWN

    def _with_extensions(self, name: str, find: Callable[[str], Ref]) -> list[Ref]:
        """A member, and the extensions of that name in scope, which go by their full names."""
        prefixes = [self.package, *self.wildcards]
        if name in self.private_extensions:
            prefixes.insert(0, self.private_prefix)
        full = [*self.imported.get(name, ()), *(f"{each}.{name}" for each in prefixes)]
        return [find(each) for each in (name, *full)]

    def _property(self, owner: Ref, name: str) -> Ref:
        spaces = VALUE | TYPE
        return self.out.first_of(
            *self._with_extensions(name, lambda each: self.out.member(owner, each, spaces))
        )

    def _method(self, owner: Ref, name: str) -> Ref:
        return self.out.either(
            self._with_extensions(name, lambda each: self.out.member(owner, each, METHOD))
        )

    def on_simple_identifier(self, node: Node) -> Ref:
        name = self.identifier(node)
        if name[:1].isupper() and not name.isupper():
            self.type_named(name, node.start_byte)
        value = self.look_up(name, node, VALUE | TYPE)
        if name not in self.imported and name not in self.private_extensions:
            return value
        # It may be an extension property of an implicit receiver.
        extensions = self._with_extensions(name, lambda each: self.look_up(each, node))[1:]
        return self.out.first_of(value, *extensions)

    def on_this_expression(self, node: Node) -> Ref:
        return self.look_up(self.text(node), node)

    def on_super_expression(self, node: Node) -> Ref:
        return self.declared_type(node) or (self.this and self.out.add(Super(self.this)))

    def on_string_literal(self, node: Node) -> Ref:
        for each in children_of(node, "interpolated_expression"):
            self.visit(each)
        is_float = node.type == "real_literal" and self.text(node).endswith(("f", "F"))
        return self.out.builtin("Float" if is_float else _LITERALS[node.type])

    on_character_literal = on_boolean_literal = on_integer_literal = on_string_literal
    on_hex_literal = on_long_literal = on_real_literal = on_string_literal

    def on_navigation_expression(self, node: Node) -> Ref:
        owner, suffix = self.visit(node.named_child(0)), child_of(node, "navigation_suffix")
        if not child_of(suffix, "::"):
            return self._property(owner, self.name_of(suffix))
        return self._reference(self.out.member(owner, self.name_of(suffix), METHOD), node)

    def on_callable_reference(self, node: Node) -> Ref:
        name, owner = child_of(node, "simple_identifier"), child_of(node, "type_identifier")
        if name is None:
            self.class_of(node)
            return UNKNOWN
        if owner is None:
            return self._reference(self.look_up(self.identifier(name), node, METHOD), node)
        value = self.out.member(self.on_simple_identifier(owner), self.identifier(name), METHOD)
        return self._reference(value, node)

    def _reference(self, value: Ref, node: Node) -> Ref:
        self.out.mention(value, self.definition, last_line(node))
        return value

    def arguments(self, holder: Node | None) -> list[Argument]:
        arguments: list[Argument] = []
        for each in operands(child_of(holder, "value_arguments")):
            if parts := operands(each):
                arguments.append((self.name_of(each) if child_of(each, "=") else "", parts[-1]))
        if block := child_of(child_of(holder, "annotated_lambda"), "lambda_literal"):
            arguments.append((TRAILING, block))
        return arguments

    def on_call_expression(self, node: Node) -> Ref:
        function, suffix = node.children[0], child_of(node, "call_suffix")
        arguments, type_arguments = self.arguments(suffix), self.type_arguments(suffix)
        if function.type == "call_expression" and not child_of(suffix, "value_arguments"):
            # The grammar may read `f(a) { }` as a call of what `f(a)` returns.
            function, suffix = function.children[0], child_of(function, "call_suffix")
            arguments[:0], type_arguments = self.arguments(suffix), self.type_arguments(suffix)
        # It also reads `a ?: f<T>()` as a call of `a ?: f`.
        while function.type in _OPERATIONS and (parts := operands(function)):
            for each in parts[:-1]:
                self.visit(each)
            function = parts[-1]
        callee, name, subject = self._callee(function)
        traits = _SCOPE_FUNCTIONS.get(name)
        if not (traits and arguments and arguments[-1][1].type == "lambda_literal"):
            return self.call(callee, name, function, arguments, type_arguments)
        if name == "with" and len(arguments) == 2 and function.type == "simple_identifier":
            subject, callee = self.visit(arguments.pop(0)[1]), UNKNOWN
        as_this, gives_subject = traits
        self._subjects[arguments[-1][1].id] = (as_this, subject or self._implicit(function))
        own = self.call(callee, name, function, arguments, type_arguments)
        if gives_subject:
            return self.out.first_of(own, subject or self._implicit(function))
        return self.out.first_of(own, self._lambda_result)

    def _implicit(self, function: Node) -> Ref:
        """The subject of a bare `apply` or `run`."""
        bare = function.type == "simple_identifier" and self.text(function) != "with"
        return self.look_up("this", function) if bare else UNKNOWN

    def _callee(self, function: Node) -> tuple[Ref, str, Ref]:
        """What is called, its name, and its explicit receiver."""
        out = self.out
        if function.type == "simple_identifier":
            name = self.identifier(function)
            if name not in self.imported:
                self.uses(f"{name}()", out.member(self.own_package, name, METHOD))
            found = self._with_extensions(name, lambda each: self.look_up(each, function, METHOD))
            return out.first_of(out.either(found), self.look_up(name, function)), name, UNKNOWN
        if function.type == "navigation_expression":
            owner = self.visit(function.named_child(0))
            name = self.name_of(child_of(function, "navigation_suffix"))
            callee = out.first_of(self._method(owner, name), out.member(owner, name, VALUE))
            return callee, name, owner
        return self.visit(function), "", UNKNOWN

    def on_infix_expression(self, node: Node) -> Ref:
        if len(parts := operands(node)) != 3:
            self.visit_children(node)
            return UNKNOWN
        left, name = self.visit(parts[0]), self.identifier(parts[1])
        if name == "to":
            return self.out.builtin("Pair", left, self.visit(parts[2]))
        return self.call(self._method(left, name), name, parts[1], [("", parts[2])])

    def bind_declared(self, declared: Node, value: Ref, at: int) -> None:
        """Bind a local variable, or each part of a destructuring declaration."""
        if declared.type == "variable_declaration":
            value = self.declared_type(declared) or value
            self.out.bind(self.scope, self.name_of(declared), value, at, spaces=VALUE)
            return
        for position, each in enumerate(children_of(declared, "variable_declaration"), 1):
            self.bind_declared(each, self.out.result_of(value, f"component{position}"), at)

    def on_lambda_literal(self, node: Node) -> Ref:
        out, expected = self.out, self.expected_of(node)
        as_this, subject = self._subjects.pop(node.id, (None, UNKNOWN))
        declared = children_of(child_of(node, "lambda_parameters"), *_DECLARED)
        given = [expected and out.add(ParameterOf(expected, n)) for n in range(len(declared) or 1)]
        receiver = out.member(expected, RECEIVER)
        if as_this:
            receiver = this = out.first_of(receiver, subject)
            given[0] = out.first_of(given[0], self.look_up("it", node))
        else:
            this = out.first_of(receiver, self.look_up("this", node))
            given[0] = out.first_of(given[0], subject)
        with self.function_body(self.definition):
            out.open(self.scope, receiver)
            out.bind(self.scope, "this", this, spaces=VALUE)
            if not declared:
                out.bind(self.scope, "it", given[0], spaces=VALUE)
            for each, value in zip(declared, given, strict=False):
                self.bind_declared(each, value, 0)
            self._lambda_result = self.visit(child_of(node, "statements"))
        parameters = [Parameter(self.name_of(each)) for each in declared]
        return self.function(parameters, self._lambda_result)

    def on_anonymous_function(self, node: Node) -> Ref:
        with self.function_body(self.definition):
            parameters = self.parameters(child_of(node, "function_value_parameters"))
            result = self.visit(child_of(node, "function_body"))
            return self.function(parameters, self.declared_type(node) or result)

    def on_statements(self, node: Node) -> Ref:
        values = [self.visit(each) for each in operands(node)]
        return values[-1] if values else UNKNOWN

    on_parenthesized_expression = on_prefix_expression = on_spread_expression = on_statements

    def on_postfix_expression(self, node: Node) -> Ref:
        return self.visit(node.named_child(0))

    def on_function_body(self, node: Node) -> Ref:
        if not child_of(node, "="):
            self.visit_children(node)
            return UNKNOWN
        return self.out.first_of(*[self.visit_as(each, self.returns) for each in operands(node)])

    def on_jump_expression(self, node: Node) -> None:
        for each in operands(node):
            self.visit_as(each, self.returns)

    def on_control_structure_body(self, node: Node) -> Ref:
        with self.block():
            return self.on_statements(node)

    def on_elvis_expression(self, node: Node) -> Ref:
        return self.out.first_of(*[self.visit(each) for each in operands(node)])

    def on_additive_expression(self, node: Node) -> Ref:
        # A long concatenation nests to the left, once for each term.
        terms: list[Node] = []
        kind = node.type
        while node.type == kind and len(parts := operands(node)) > 1:
            terms += reversed(parts[1:])
            node = parts[0]
        first = self.on_statements(node) if node.type == kind else self.visit(node)
        for term in reversed(terms):
            self.visit(term)
        return first

    on_multiplicative_expression = on_additive_expression

    def on_conjunction_expression(self, node: Node) -> Ref:
        if len(parts := operands(node)) > 1:
            holds = node.type == "conjunction_expression"
            self.narrow(parts[0], holds, parts[-1].start_byte, node.end_byte)
        return self.on_check_expression(node)

    on_disjunction_expression = on_conjunction_expression

    def on_check_expression(self, node: Node) -> Ref:
        self.visit_children(node)
        return self.out.builtin("Boolean")

    on_equality_expression = on_comparison_expression = on_check_expression

    def on_as_expression(self, node: Node) -> Ref:
        self.visit(node.children[0])
        type_ = self.declared_type(node)
        if child_of(node, "as") and self.members == NONE:
            self.narrow_to(node.children[0], type_, node.end_byte, END)
        return type_

    def on_indexing_expression(self, node: Node) -> Ref:
        container = self.visit(node.named_child(0))
        keys = tuple(self.visit(each) for each in operands(child_of(node, "indexing_suffix")))
        return container and self.out.add(Call(self._method(container, "get"), keys))

    def on_if_expression(self, node: Node) -> Ref:
        condition = node.child_by_field_name("condition")
        branches = [node.child_by_field_name(each) for each in ("consequence", "alternative")]
        self.visit(condition)
        for branch, holds in zip(branches, (True, False), strict=True):
            if branch is not None:
                self.narrow(condition, holds, branch.start_byte, branch.end_byte)
                if _jumps(branch):
                    self.narrow(condition, not holds, node.end_byte, END)
        return self.out.either([self.visit(branch) for branch in branches])

    def on_when_expression(self, node: Node) -> Ref:
        head = child_of(node, "when_subject")
        with self.block():
            subject = next(reversed(operands(head)), None)
            value = self.visit(subject)
            if head and (declared := child_of(head, "variable_declaration")):
                self.bind_declared(declared, value, head.end_byte)
                subject = child_of(declared, "simple_identifier")
            entries = children_of(node, "when_entry")
            return self.out.either([self._when_entry(each, subject) for each in entries])

    def _when_entry(self, entry: Node, subject: Node | None) -> Ref:
        conditions = [part for c in children_of(entry, "when_condition") for part in operands(c)]
        for each in conditions:
            self.visit(each)
        if (body := child_of(entry, "control_structure_body")) is None:
            return UNKNOWN
        with self.block():
            if len(conditions) == 1 and subject is None:
                self.narrow(conditions[0], True, body.start_byte, body.end_byte)
            elif len(conditions) == 1 and subject and child_of(conditions[0], "is"):
                type_ = self.declared_type(conditions[0])
                self.narrow_to(subject, type_, body.start_byte, body.end_byte)
                if subject.type == "this_expression":
                    self.out.open(self.scope, type_)
            return self.visit(body)

    def on_try_expression(self, node: Node) -> Ref:
        with self.block():
            return self.out.first_of(*[self.visit(each) for each in operands(node)])

    def on_catch_block(self, node: Node) -> None:
        with self.block():
            self.variable(child_of(node, "simple_identifier"), self.visit(child_of(node, *TYPES)))
            self.visit(child_of(node, "statements"))

    def on_for_statement(self, node: Node) -> None:
        iterable = self.visit(after(child_of(node, "in")))
        element = self.out.result_of(self.out.result_of(iterable, "iterator"), "next")
        with self.block():
            for declared in children_of(node, *_DECLARED):
                self.bind_declared(declared, element, 0)
            self.visit(child_of(node, "control_structure_body"))


def _jumps(branch: Node) -> bool:
    """Whether a branch ends by leaving the block around it."""
    last = operands(child_of(branch, "statements") or branch)[-1:]
    return any(each.type == "jump_expression" for each in last)
