"""C#'s types, parameters and patterns."""

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Item,
    Record,
    Ref,
    Tuple,
    TypeVariable,
)
from ..._facts.model import Parameter
from ..namespaces import ROOT, TypedWalker, child_of, children_of, operands

NAMES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_KEYWORDS = {
    "bool": "Boolean",
    "int": "Int32",
    "long": "Int64",
    "short": "Int16",
    "float": "Single",
} | {name: name.capitalize() for name in ("object", "string", "char", "byte", "double", "decimal")}
_WRAPPERS = ("nullable_type", "ref_type", "scoped_type")
# What is known of these is all in their argument.
_TRANSPARENT = ("Nullable`1", "Expression`1")


def with_arity(name: str, arity: int) -> str:
    """Types of one name differ by their number of type parameters."""
    return f"{name}`{arity}" if arity else name


def initializer(node: Node) -> Node | None:
    """The expression after a declaration's equals sign."""
    parts = [each for each in node.children if each.type != ";" and not each.is_extra]
    return parts[-1] if child_of(node, "=") else None


class TypeWalker(TypedWalker):
    root_class = "Object"

    def identifier(self, node: Node | None) -> str:
        if node is not None and node.type == "generic_name":
            node = node.named_child(0)
        return self.text(node).removeprefix("@")

    def last_name(self, node: Node | None) -> Node | None:
        """The last part of a qualified name, or the name inside a nullable type."""
        while node is not None and node.type in (*NAMES[2:], *_WRAPPERS):
            node = node.child_by_field_name("type" if node.type in _WRAPPERS else "name")
        return node

    def key_of(self, type_: Node | None) -> str:
        name = self.last_name(type_)
        if name is not None and name.type == "array_type":
            return "_Array`1"
        if name is not None and name.type == "predefined_type":
            return _KEYWORDS.get(self.text(name), self.text(name))
        listed = child_of(name, "type_argument_list")
        return with_arity(self.identifier(name), len(children_of(listed, ",")) + bool(listed))

    def type_arguments(self, type_: Node | None) -> list[Ref]:
        listed = child_of(self.last_name(type_), "type_argument_list")
        return [self.type_of(each) for each in operands(listed)]

    def class_of(self, node: Node | None) -> Ref:
        """The class or namespace that a name stands for."""
        return self.descend(TypeWalker._class_of, node) if node else UNKNOWN

    def _class_of(self, node: Node) -> Ref:
        out, key = self.out, self.key_of(node)
        if node.type == "alias_qualified_name":
            alias = node.child_by_field_name("alias")
            holder = self.module(ROOT) if self.text(alias) == "global" else self.class_of(alias)
            return out.member(holder, key, TYPE)
        if node.type == "qualified_name":
            written = self.text(node)
            member = out.member(self.class_of(node.child_by_field_name("qualifier")), key, TYPE)
            if written.removeprefix("global::").startswith("System."):
                return out.first_of(member, out.add(Builtin(key)))
            return self.uses(written, member)
        return self.type_named(key, node.start_byte) if node.type in NAMES else UNKNOWN

    def type_of(self, node: Node | None) -> Ref:
        """A value of a written type. `var` is unknown."""
        return self.descend(TypeWalker._type_of, node) if node else UNKNOWN

    def _type_of(self, node: Node) -> Ref:
        out, inner = self.out, node.child_by_field_name("type")
        if node.type in NAMES:
            key, arguments = self.key_of(node), self.type_arguments(node)
            value = self.instance_or_external(self.class_of(node), key, arguments)
            return out.first_of(value, *arguments) if key in _TRANSPARENT else value
        if node.type == "predefined_type":
            return out.builtin(self.key_of(node)) if self.text(node) in _KEYWORDS else UNKNOWN
        if node.type == "array_type":
            return out.builtin("_Array`1", self.type_of(inner))
        if node.type == "tuple_type":
            parts = operands(node)
            return self.tuple_of(
                parts, [self.type_of(p.child_by_field_name("type")) for p in parts]
            )
        return self.type_of(inner) if node.type in _WRAPPERS else UNKNOWN

    def declared_type(self, node: Node) -> Ref:
        return self.type_of(node.child_by_field_name("type"))

    def tuple_of(self, parts: list[Node], values: list[Ref]) -> Ref:
        members = self.out.scope()
        for position, (part, value) in enumerate(zip(parts, values, strict=True), 1):
            self.out.bind(members, f"Item{position}", value, spaces=VALUE)
            if name := part.child_by_field_name("name"):
                self.out.bind(members, self.text(name), value, spaces=VALUE)
        return self.out.add(Tuple(tuple(values), self.out.add(Record(members))))

    def bounds(self, node: Node) -> dict[str, list[Node]]:
        """The types that a declaration's `where` clauses give each type parameter."""
        return {
            self.text(child_of(clause, "identifier")): [
                type_
                for each in children_of(clause, "type_parameter_constraint")
                if (type_ := each.child_by_field_name("type"))
            ]
            for clause in children_of(node, "type_parameter_constraints_clause")
        }

    def type_parameters(self, node: Node) -> list[Ref]:
        bounds = self.bounds(node)
        variables: list[Ref] = []
        for each in operands(child_of(node, "type_parameter_list")):
            name = self.text(each.child_by_field_name("name"))
            bound = self.out.either(map(self.type_of, bounds.get(name, ())))
            variables.append(self.out.add(TypeVariable(bound or self.out.builtin("Object"))))
            self.out.bind(self.scope, name, variables[-1], spaces=TYPE)
        return variables

    def parameters(self, listed: Node | None) -> list[Parameter]:
        """Read declared parameters, and bind them in the current scope."""
        parameters: list[Parameter] = []
        for node in children_of(listed, "parameter", "params"):
            # The grammar leaves the parts of a `params` parameter directly in the list.
            variadic = node.type == "params"
            holder = listed if variadic and listed else node
            name, type_ = holder.child_by_field_name("name"), self.declared_type(holder)
            self.variable(name, type_)
            if variadic:
                type_ = self.out.either((self.element(type_), type_))
            optional = child_of(node, "=") is not None
            parameters.append(Parameter(self.identifier(name), type_, optional, variadic))
        return parameters

    def variable(self, name: Node | None, value: Ref, at: int = 0) -> None:
        if name is not None:
            at = at or name.start_byte
            self.out.bind(self.scope, self.identifier(name), value, at, spaces=VALUE)

    def element(self, iterable: Ref) -> Ref:
        return self.out.member(self.out.result_of(iterable, "GetEnumerator"), "Current")

    def designate(self, node: Node, value: Ref) -> None:
        """Bind the names that a declaration, a pattern or a deconstruction introduces."""
        pending = [(node, value)]
        while pending:
            node, value = pending.pop()
            if node.type == "identifier":
                self.variable(node, value)
            elif node.type in ("parenthesized_variable_designation", "tuple_pattern"):
                row = self.out.first_of(self.out.member(value, "<parts>"), value)
                for position, part in enumerate(operands(node)):
                    pending.append((part, row and self.out.add(Item(row, position))))
            elif parts := operands(node):
                pending.append((parts[-1], self.declared_type(node) or value))

    def on_declaration_expression(self, node: Node) -> None:
        self.designate(node, self.expected_of(node))

    on_declaration_pattern = on_var_pattern = on_declaration_expression

    def on_recursive_pattern(self, node: Node) -> None:
        self.variable(node.child_by_field_name("name"), self.declared_type(node))
        for clause in children_of(node, "property_pattern_clause", "positional_pattern_clause"):
            for each in operands(clause):
                self.visit(next(reversed(operands(each)), None))

    def on_catch_declaration(self, node: Node) -> None:
        self.variable(node.child_by_field_name("name"), self.declared_type(node))

    on_type_pattern = on_default_expression = declared_type
