"""C#'s types, parameters and patterns."""

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, VALUE, Builtin, Record, Ref, Tuple
from ..._facts.model import NONE, Parameter
from ..._lowering.namespaces import ROOT
from ..._lowering.syntax import child_of, children_of, field, last_operand, lines_of, operands
from .walker import CSharpWalker

NAMES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_KEYWORDS = {
    "bool": "Boolean",
    "int": "Int32",
    "long": "Int64",
    "short": "Int16",
    "float": "Single",
    "uint": "UInt32",
    "ulong": "UInt64",
    "ushort": "UInt16",
    "sbyte": "SByte",
} | {name: name.capitalize() for name in ("object", "string", "char", "byte", "double", "decimal")}
_WRAPPERS = ("nullable_type", "ref_type", "scoped_type")
# What is known of these is all in their argument.
_TRANSPARENT = ("Nullable`1", "Expression`1")


def with_arity(name: str, arity: int) -> str:
    """Types of one name differ by their number of type parameters."""
    return f"{name}`{arity}" if arity else name


def static_name(name: str) -> str:
    """A static member's second name, which refers to its type."""
    return f"<static>{name}"


def attributes_of(node: Node) -> list[Node]:
    lists = children_of(node, "attribute_list")
    return [each for listed in lists for each in children_of(listed, "attribute")]


def read_attributes(
    walk: CSharpWalker, node: Node, declaration: int = NONE, parameter: str = ""
) -> None:
    """Read the attributes of a field or a parameter, which has no node."""
    for each in attributes_of(node):
        with walk.aside():
            call = walk.visit(each)
        if parameter or declaration != NONE:
            walk.out.annotate(call, lines_of(each), walk.definition, declaration, parameter)


def initializer(node: Node) -> Node | None:
    """The expression after a declaration's equals sign."""
    parts = [each for each in node.children if each.type != ";" and not each.is_extra]
    return parts[-1] if child_of(node, "=") else None


def modifiers_of(walk: CSharpWalker, node: Node) -> set[str]:
    return {walk.text(each) for each in children_of(node, "modifier")}


def last_name(node: Node | None) -> Node | None:
    """The last part of a qualified name, or the name inside a nullable type."""
    while node is not None and node.type in (*NAMES[2:], *_WRAPPERS):
        node = field(node, "type" if node.type in _WRAPPERS else "name")
    return node


def key_of(walk: CSharpWalker, type_: Node | None) -> str:
    name = last_name(type_)
    if name is not None and name.type == "array_type":
        return "_Array`1"
    if name is not None and name.type == "predefined_type":
        return _KEYWORDS.get(walk.text(name), walk.text(name))
    listed = child_of(name, "type_argument_list")
    return with_arity(walk.word(name), len(children_of(listed, ",")) + bool(listed))


def type_arguments_of(walk: CSharpWalker, type_: Node | None) -> list[Ref]:
    listed = child_of(last_name(type_), "type_argument_list")
    return [type_of(walk, each) for each in operands(listed)]


def class_of(walk: CSharpWalker, node: Node | None) -> Ref:
    """The class or namespace that a name stands for."""
    return walk.descend(_class_of, walk, node) if node else UNKNOWN


def _class_of(walk: CSharpWalker, node: Node) -> Ref:
    out, key = walk.out, key_of(walk, node)
    if node.type == "alias_qualified_name":
        alias = field(node, "alias")
        holder = walk.out.module(ROOT) if walk.text(alias) == "global" else class_of(walk, alias)
        return walk.member(holder, last_name(node), TYPE, key)
    if node.type == "qualified_name":
        written = walk.text(node)
        member = walk.member(class_of(walk, field(node, "qualifier")), last_name(node), TYPE, key)
        if written.removeprefix("global::").startswith("System."):
            return out.first_of(member, out.add(Builtin(key)))
        return walk.uses(written, member)
    return walk.type_named(node, key) if node.type in NAMES else UNKNOWN


def type_of(walk: CSharpWalker, node: Node | None) -> Ref:
    """A value of a written type. `var` is unknown."""
    return walk.descend(_type_of, walk, node) if node else UNKNOWN


def _type_of(walk: CSharpWalker, node: Node) -> Ref:
    out, inner = walk.out, field(node, "type")
    if node.type in NAMES:
        key, arguments = key_of(walk, node), type_arguments_of(walk, node)
        value = walk.instance_or_external(class_of(walk, node), key, arguments)
        return out.first_of(value, *arguments) if key in _TRANSPARENT else value
    if node.type == "predefined_type":
        return out.builtin(key_of(walk, node)) if walk.text(node) in _KEYWORDS else UNKNOWN
    if node.type == "array_type":
        return out.builtin("_Array`1", type_of(walk, inner))
    if node.type == "tuple_type":
        parts = operands(node)
        return tuple_of(walk, parts, [declared_type(walk, each) for each in parts])
    return type_of(walk, inner) if node.type in _WRAPPERS else UNKNOWN


def declared_type(walk: CSharpWalker, node: Node) -> Ref:
    return type_of(walk, field(node, "type"))


def tuple_of(walk: CSharpWalker, parts: list[Node], values: list[Ref]) -> Ref:
    members = walk.out.scope()
    for position, (part, value) in enumerate(zip(parts, values, strict=True), 1):
        walk.out.bind(members, f"Item{position}", value, spaces=VALUE)
        if name := field(part, "name"):
            walk.out.bind(members, walk.text(name), value, spaces=VALUE)
    return walk.out.add(Tuple(tuple(values), walk.out.add(Record(members))))


def bounds_of(walk: CSharpWalker, node: Node) -> dict[str, list[Node]]:
    """The types that a declaration's `where` clauses give each type parameter."""
    return {
        walk.text(child_of(clause, "identifier")): [
            type_
            for each in children_of(clause, "type_parameter_constraint")
            if (type_ := field(each, "type"))
        ]
        for clause in children_of(node, "type_parameter_constraints_clause")
    }


def read_type_parameters(walk: CSharpWalker, node: Node) -> list[Ref]:
    bounds = bounds_of(walk, node)
    variables: list[Ref] = []
    for each in operands(child_of(node, "type_parameter_list")):
        name = walk.field_text(each, "name")
        walk.no_use(field(each, "name"))
        bound = walk.out.either(type_of(walk, type_) for type_ in bounds.get(name, ()))
        bound = walk.out.first_of(bound, walk.out.builtin("Object"))  # It may be an outside type.
        variables.append(walk.type_parameter(name, bound))
    return variables


def read_parameters(walk: CSharpWalker, listed: Node | None) -> list[Parameter]:
    """Read declared parameters, and bind them in the current scope."""
    parameters: list[Parameter] = []
    for node in children_of(listed, "parameter", "params"):
        # The grammar leaves the parts of a `params` parameter directly in the list.
        variadic = node.type == "params"
        holder = listed if variadic and listed else node
        name, type_ = field(holder, "name"), declared_type(walk, holder)
        walk.variable(name, type_)
        if variadic:
            type_ = walk.out.either((element_of(walk, type_), type_))
        read_attributes(walk, node, parameter=walk.word(name))
        if default := initializer(node):
            with walk.aside():
                walk.visit(default)
        parameters.append(Parameter(walk.word(name), type_, default is not None, variadic))
    return parameters


def element_of(walk: CSharpWalker, iterable: Ref) -> Ref:
    return walk.out.member(walk.out.result_of(iterable, "GetEnumerator"), "Current")


def parts_name(count: int) -> str:
    """The member that holds what a value deconstructs to."""
    return f"<{count} parts>"


def _parts_of(walk: CSharpWalker, value: Ref, count: int) -> Ref:
    return walk.out.first_of(walk.out.member(value, parts_name(count)), value)


def designate(walk: CSharpWalker, node: Node, value: Ref) -> None:
    """Bind the names that a declaration, a pattern or a deconstruction introduces."""
    pending = [(node, value)]
    while pending:
        node, value = pending.pop()
        if node.type == "identifier":
            walk.variable(node, value)
        elif node.type in ("parenthesized_variable_designation", "tuple_pattern"):
            row = _parts_of(walk, value, len(operands(node)))
            for position, part in enumerate(operands(node)):
                pending.append((part, walk.out.item(row, position)))
        elif parts := operands(node):
            pending.append((parts[-1], declared_type(walk, node) or value))


def on_declaration_expression(walk: CSharpWalker, node: Node) -> None:
    designate(walk, node, walk.expected_of(node))


on_declaration_pattern = on_var_pattern = on_declaration_expression


def on_recursive_pattern(walk: CSharpWalker, node: Node) -> None:
    type_ = declared_type(walk, node)
    subject = type_ if field(node, "type") else walk.expected_of(node)
    walk.variable(field(node, "name"), subject)
    for clause in children_of(node, "property_pattern_clause", "positional_pattern_clause"):
        parts = operands(clause)
        for position, each in enumerate(parts):
            if child_of(each, ":"):
                tested = _property_path(walk, subject, each.child(0))
            else:
                tested = walk.out.item(_parts_of(walk, subject, len(parts)), position)
            walk.visit_as(last_operand(each), tested)


def on_list_pattern(walk: CSharpWalker, node: Node) -> None:
    subject, name = walk.expected_of(node), field(node, "name")
    walk.variable(name, subject)
    for each in operands(node):
        if each.type == "slice_pattern":
            walk.visit_as(last_operand(each), subject)
        elif each != name:
            walk.visit_as(each, element_of(walk, subject))


def _property_path(walk: CSharpWalker, subject: Ref, path: Node | None) -> Ref:
    """The `A.B` of the pattern `{ A.B: 1 }`."""
    names: list[Node | None] = []
    while path is not None and path.type == "member_access_expression":
        names.append(field(path, "name"))
        path = field(path, "expression")
    for name in (path, *reversed(names)):
        subject = walk.member(subject, name, VALUE)
    return subject


def on_catch_declaration(walk: CSharpWalker, node: Node) -> None:
    walk.variable(field(node, "name"), declared_type(walk, node))


on_type_pattern = on_default_expression = declared_type
