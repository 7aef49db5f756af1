"""Dart's classes, mixins, enums, extensions, type aliases and variables."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, Defined, Record, Ref
from ..._facts.model import NONE, Base, DeclarationKind
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, first_line, operands
from .functions import SIGNATURES, read_function, read_parameters
from .statements import initial_value
from .types import declared_type, names_in, read_type_parameters, type_terms
from .walker import TYPES, DartWalker, Term, terms

_ROLES = {
    "class_definition": "class",
    "mixin_declaration": "mixin",
    "enum_declaration": "enum",
    "extension_declaration": "extension",
    "extension_type_declaration": "extension type",
}
_VARIABLE_LISTS = (
    "static_final_declaration_list",
    "initialized_identifier_list",
    "identifier_list",
)
_BODIES = ("class_body", "enum_body", "extension_body")
_LEADING = (*TYPES, "type_arguments", "nullable_type", "inferred_type", "annotation")


class _Member(NamedTuple):
    """A declaration, with the siblings that the grammar puts before and after it."""

    leading: list[Node]
    node: Node
    body: Node | None

    @property
    def first(self) -> Node:
        return self.leading[0] if self.leading else self.node


def _members(holder: Node | None) -> Iterator[_Member]:
    children = [c for c in (holder.children if holder else ()) if not c.is_extra or c.is_error]
    leading: list[Node] = []
    for node, following in zip(children, [*children[1:], None], strict=False):
        is_modifier = node.type.endswith("_builtin") or node.type in (".", "late", "external")
        if node.type in _LEADING or is_modifier:
            leading.append(node)
        elif node.is_named and node.type != "function_body":
            has_body = following is not None and following.type == "function_body"
            yield _Member(leading, node, following if has_body else None)
            leading = []


def on_root(walk: DartWalker, node: Node) -> None:
    _read_members(walk, node)


def on_ERROR(walk: DartWalker, node: Node) -> None:
    """What the parser skipped may hold whole declarations."""
    if walk.definition == walk.frame.owner:
        _read_members(walk, node)
    else:
        walk.visit_children(node)


def _read_members(walk: DartWalker, holder: Node | None) -> None:
    # Fields come first, so that a constructor's `this.x` finds them.
    for member in sorted(_members(holder), key=lambda each: not _variables_of(each.node)):
        node = member.node
        annotations = [each for each in member.leading if each.type == "annotation"]
        annotations += children_of(node, "annotation")
        walk.visit_each(annotations)
        signature = node if node.type in SIGNATURES else child_of(node, *SIGNATURES)
        if node.type in _ROLES:
            _describe(walk, _read_type(walk, node), member, annotations)
        elif signature and not node.is_error:
            _describe(walk, read_function(walk, node, signature, member.body), member, annotations)
        elif _variables_of(node):
            _read_variables(walk, member)
        else:
            walk.visit_each(filter(None, (node, member.body)))


def _describe(walk: DartWalker, index: int, member: _Member, annotations: list[Node]) -> None:
    node, definition = member.node, walk.definitions[index]
    start = max((each.end_byte for each in annotations), default=node.start_byte)
    header = walk.header(node, child_of(node, *_BODIES, "initializers"), start)
    is_public = not definition.name.startswith("_")
    walk.describe(index, header.strip(), walk.comment_above(member.first), is_public)
    walk.decorate(index, [(walk.field_text(each, "name"), each) for each in annotations])


def _variables_of(node: Node) -> list[Node]:
    if node.type == "declaration":
        return operands(child_of(node, *_VARIABLE_LISTS))
    return operands(node) if node.type in _VARIABLE_LISTS else []


def _read_variables(walk: DartWalker, member: _Member) -> None:
    before = [*member.leading, *member.node.children]
    written = next((each for each in terms(before) if each[0].type in TYPES), None)
    kind: DeclarationKind = "variable" if walk.frame.members == NONE else "field"
    kind = "constant" if any(each.type == "const_builtin" for each in before) else kind
    declared, doc = walk.value(written), walk.comment_above(member.first)
    for each in _variables_of(member.node):
        name = child_of(each, "identifier") or each
        declaration = walk.declaration(member.node, name, kind, doc=doc)
        value = initial_value(walk, each, declared)
        walk.add_name(name, declared if written else value, declaration)


def _read_type(walk: DartWalker, node: Node) -> int:
    out, holder = walk.out, child_of(node, "mixin_application_class") or node
    name, role = child_of(holder, "identifier"), _ROLES[node.type]
    index = walk.define(node, name or "extension", "class", role)
    definition, cls = walk.definitions[index], out.add(Defined(index))
    definition.statics = out.scope()
    if name:
        walk.add_name(name, cls)
    with walk.block():
        walk.definition = index
        definition.type_parameters = read_type_parameters(walk, holder)
        if role == "extension":
            _read_extension(walk, node, index)
            return index
        _read_supertypes(walk, child_of(holder, "mixin_application") or node, index)
        with walk.class_body(index, cls):
            if role == "enum":
                walk.declare("values", out.builtin("List", out.instance(cls)), ANY)
            if held := field(node, "representation"):
                declaration = walk.declaration(held, name := field(held, "name"), "field")
                walk.add_name(name, declared_type(walk, held), declaration)
            _read_members(walk, child_of(node, *_BODIES))
    return index


def _read_supertypes(walk: DartWalker, node: Node, index: int) -> None:
    extended = child_of(node, "superclass") or node
    clauses: list[tuple[list[Term], str]] = [
        (type_terms(child_of(extended, "mixins"))[::-1], "inherits"),
        (type_terms(extended), "inherits"),
        (type_terms(child_of(node, "interfaces")), "implements"),
    ]
    for listed, relation in clauses:
        for term in listed:
            base = Base(walk.value(term), first_line(term[0]), relation)
            walk.definitions[index].bases.append(base)
            walk.mark(next(reversed(names_in(term)), None), Role.INHERIT)


def _read_extension(walk: DartWalker, node: Node, index: int) -> None:
    names = names_in(next(iter(type_terms(node)), []))
    target = declared_type(walk, node)
    with walk.type_body(index, target) as frame:
        frame.extended = (walk.text(names[-1]), target) if names else None
        walk.out.open(walk.scope, walk.out.add(Record(frame.members)))
        walk.out.open(walk.scope, target)
        _read_members(walk, child_of(node, *_BODIES))


def on_enum_constant(walk: DartWalker, node: Node) -> None:
    name, doc = field(node, "name"), walk.comment_above(node)
    declaration = walk.declaration(node, name, "enum_member", doc=doc)
    value = (
        walk.out.instance(walk.out.add(Defined(walk.frame.owner))) if walk.frame.this else UNKNOWN
    )
    walk.add_name(name, value, declaration)
    walk.visit(child_of(node, "argument_part", "arguments"))


def on_type_alias(walk: DartWalker, node: Node) -> None:
    written, listed = type_terms(node), child_of(node, "formal_parameter_list")
    if not written:
        return
    # The older form is `typedef Result Name(parameters)`.
    name, others = (written[-1][0], written[:-1]) if listed else (written[0][0], written[1:])
    declaration = walk.declaration(node, name, "type_alias", doc=walk.comment_above(node))
    with walk.block():
        variables = read_type_parameters(walk, node)
        value: Ref = walk.value(others[0]) if others else UNKNOWN
        if listed:
            value = walk.out.function(read_parameters(walk, listed), value)
    walk.add_name(name, walk.out.alias(variables, value), declaration)
