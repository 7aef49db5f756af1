"""Kotlin's types, parameters and smart casts."""

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, Name, Record, Ref, TypeVariable
from ..._facts.model import Parameter
from ..namespaces import TypedWalker, child_of, children_of, operands

INVOKE = "invoke"
RECEIVER = "<receiver>"
"""The member of a function type, such as `A.() -> B`, that gives its lambdas their `this`."""

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
_PARAMETERS = ("parameter", "class_parameter", "parameter_with_optional_type")


def initializer(node: Node) -> Node | None:
    """The expression after a declaration's equals sign."""
    return after(child_of(node, "="))


def after(node: Node | None) -> Node | None:
    while node is not None and (node := node.next_named_sibling) is not None and node.is_extra:
        pass
    return node


class TypeWalker(TypedWalker):
    root_class = "Any"

    def identifier(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def name_of(self, declaration: Node | None) -> str:
        return self.identifier(child_of(declaration, "simple_identifier", "type_identifier"))

    def look_up(self, name: str, at: Node, space: int = VALUE) -> Ref:
        return self.out.add(Name(name, self.scope, at.start_byte, space))

    def modifiers(self, node: Node) -> set[str]:
        listed = operands(child_of(node, "modifiers"))
        return {self.text(each) for each in listed if each.type != "annotation"}

    def declared_type(self, node: Node | None) -> Ref:
        return self.visit(child_of(node, *TYPES))

    def bare_type(self, node: Node | None) -> Node | None:
        """A type without its question mark and parentheses."""
        while node is not None and node.type not in ("user_type", "function_type"):
            node = child_of(node, *TYPES)
        return node

    def simple_name(self, type_: Node | None) -> str:
        names = children_of(self.bare_type(type_), "type_identifier")
        return self.identifier(names[-1]) if names else ""

    def class_of(self, type_: Node | None) -> Ref:
        if not (names := children_of(type_, "type_identifier")):
            return UNKNOWN
        cls = self.type_named(self.identifier(names[0]), names[0].start_byte)
        for name in names[1:]:
            cls = self.out.member(cls, self.identifier(name), TYPE)
        return cls

    def type_arguments(self, node: Node | None) -> list[Ref]:
        return [self.declared_type(each) for each in operands(child_of(node, "type_arguments"))]

    def on_user_type(self, node: Node) -> Ref:
        arguments = self.type_arguments(node)
        return self.instance_or_external(self.class_of(node), self.simple_name(node), arguments)

    on_nullable_type = on_parenthesized_type = on_not_nullable_type = declared_type
    on_receiver_type = declared_type

    def on_function_type(self, node: Node) -> Ref:
        parameters = [
            Parameter(
                "", self.declared_type(each) if each.type == "parameter" else self.visit(each)
            )
            for each in children_of(child_of(node, "function_type_parameters"), "parameter", *TYPES)
        ]
        function = self.function(parameters, self.visit(operands(node)[-1]))
        if not (receiver := self.visit(child_of(node, "receiver_type"))):
            return function
        members = self.out.scope()
        self.out.bind(members, INVOKE, function)
        self.out.bind(members, RECEIVER, receiver)
        return self.out.add(Record(members))

    def type_parameters(self, node: Node) -> list[Ref]:
        constraints = operands(child_of(node, "type_constraints"))
        bounds = {self.name_of(each): self.declared_type(each) for each in constraints}
        variables: list[Ref] = []
        for each in operands(child_of(node, "type_parameters")):
            name = self.name_of(each)
            bound = self.declared_type(each) or bounds.get(name) or self.out.builtin("Any")
            variables.append(self.out.add(TypeVariable(bound)))
            self.out.bind(self.scope, name, variables[-1], spaces=TYPE)
        return variables

    def spaces_of(self, declaration: Node, value: Node | None = None) -> int:
        """A variable hides a function of its name only if it can itself be called."""
        written = self.bare_type(child_of(declaration, *TYPES)) or value
        is_callable = written is not None and written.type in (
            "function_type",
            "lambda_literal",
            "anonymous_function",
        )
        return VALUE | METHOD if is_callable else VALUE

    def parameters(self, listed: Node | None) -> list[Parameter]:
        """Read declared parameters, and bind them in the current scope."""
        parameters: list[Parameter] = []
        marks = ""
        for node in operands(listed):
            if node.type == "parameter_modifiers":
                marks = self.text(node)
            elif node.type in _PARAMETERS:
                variadic = "vararg" in marks.split() or "vararg" in self.modifiers(node)
                name, type_, marks = self.name_of(node), self.declared_type(node), ""
                value = self.out.builtin("Array", type_) if variadic else type_
                self.out.bind(self.scope, name, value, spaces=self.spaces_of(node))
                default = initializer(node)
                self.visit_as(default, type_)
                parameters.append(Parameter(name, type_, default is not None, variadic))
            elif parameters and node.type != "modifiers":
                parameters[-1].optional = True
                self.visit_as(node, parameters[-1].type)
        return parameters

    def receive(self, receiver: Ref, label: str) -> None:
        """Make a value the implicit receiver of the current scope."""
        self.out.open(self.scope, receiver)
        for name in ("this", f"this@{label}"):
            self.out.bind(self.scope, name, receiver, spaces=VALUE)

    def narrow(self, condition: Node | None, holds: bool, at: int, until: int) -> None:
        """Record the smart casts between two positions, where a condition holds or fails."""
        pending = [(condition, holds)] if condition else []
        while pending:
            node, holds = pending.pop()
            joining = "conjunction_expression" if holds else "disjunction_expression"
            if node.type in ("parenthesized_expression", joining):
                pending += [(part, holds) for part in operands(node)]
            elif node.type == "prefix_expression" and child_of(node, "!"):
                pending += [(part, not holds) for part in operands(node)]
            elif node.type == "check_expression" and child_of(node, "is" if holds else "!is"):
                self.narrow_to(node.children[0], self.declared_type(node), at, until)

    def narrow_to(self, subject: Node, type_: Ref, at: int, until: int) -> None:
        if subject.type in ("simple_identifier", "this_expression"):
            name = self.identifier(subject)
            # The cast adds to what was known.
            value = self.out.either((type_, self.out.add(Name(name, self.scope, at - 1, VALUE))))
            self.out.bind(self.scope, name, value, at, until, spaces=VALUE, narrows=True)
