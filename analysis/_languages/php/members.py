"""PHP's properties, constants and enum cases, and the members that only a comment declares."""

import re

from tree_sitter import Node

from ..._facts.expressions import METHOD, UNKNOWN, VALUE, Ref
from ..._facts.model import ASSIGNED, NONE, DeclarationKind
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field
from ..._lowering.syntax import operands_and_errors as operands
from .expressions import attributes
from .types import VARIABLE, Tags, stated_type, tags_above, type_in
from .walker import OwnClass, PhpWalker, constant_key, last_name

MIXINS = "<mixins>"
"""The member that holds what `__call` and `__get` pass on to, as `@mixin` says."""
_MAGIC_METHOD = re.compile(r"(?:static\s+(?=\S+\s+\w+\())?(?:(\S+)\s+)?(\w+)\(")
_MAGIC_PROPERTY = re.compile(
    rb"@(?:\w+-)?property(?:-read|-write)?[ \t][^\n$]{0,500}\$(\w+)([^\n]*)"
)


def on_property_declaration(walk: PhpWalker, node: Node) -> None:
    type_ = stated_type(walk, field(node, "type"), tags_above(walk, node).get("var", ()))
    annotations = attributes(walk, field(node, "attributes"))
    walk.visit(field(node, "type"))
    for each in children_of(node, "property_element"):
        default = field(each, "default_value")
        value = walk.visit_unrun(default) if default else UNKNOWN
        if own := walk.frame.own_class:
            own.defaults[walk.field_text(each, "name")] = value
            index = declare_property(walk, own, node, field(each, "name"), type_)
            for annotation, lines in annotations:
                walk.out.annotate(annotation, lines, own.definition, index)
    walk.visit(child_of(node, "property_hook_list"))


def declare_property(
    walk: PhpWalker, own: OwnClass, node: Node, variable: Node | None, type_: Ref
) -> int:
    """A property is declared without its `$`, as most uses write it."""
    name = last_name(variable or node)
    return _declare(walk, own, node, name, "field", f"${walk.text(name)}", type_)


def on_const_declaration(walk: PhpWalker, node: Node) -> None:
    walk.visit_each(filter(None, (field(node, "attributes"), field(node, "type"))))
    for name, *written in filter(None, map(operands, children_of(node, "const_element"))):
        value = walk.out.either(walk.visit_each(written))
        if own := walk.frame.own_class:
            held = walk.out.holding(UNKNOWN, value)
            walk.bind_in(own.members, name, held, spaces=VALUE, declaration=ASSIGNED)
            _declare(walk, own, node, name, "constant", constant_key(walk.text(name)))
        else:
            walk.declare_constant(node, name, walk.in_namespace(walk.text(name)), value)


def on_enum_case(walk: PhpWalker, node: Node) -> None:
    if (own := walk.frame.own_class) and (name := field(node, "name")):
        walk.bind_in(own.members, name, walk.out.instance(own.value), spaces=VALUE)
        _declare(walk, own, node, name, "enum_member", constant_key(walk.text(name)))
    for each in filter(None, (field(node, "attributes"), field(node, "value"))):
        walk.visit_unrun(each)


def _declare(
    walk: PhpWalker,
    own: OwnClass,
    node: Node,
    name: Node,
    kind: DeclarationKind,
    key: str,
    type_: Ref = UNKNOWN,
) -> int:
    space = VALUE if kind == "field" else METHOD
    index = walk.declaration(node, name, kind, doc=walk.comment_above(node), parent=own.definition)
    walk.bind_in(own.members, key, type_, spaces=space, declaration=index)
    if own.parent:
        walk.also_use(name, walk.out.member(own.parent, key, space), Role.REDECLARE)
    return index


def declare_magic_members(walk: PhpWalker, own: OwnClass, node: Node, tags: Tags) -> None:
    """What a class's comment says that `__get` and `__call` provide."""
    out, names = walk.out, walk.facts.scopes[own.members].names
    declared = _declare_tagged(walk, own, node.prev_named_sibling) if "property" in tags else {}
    for text in tags.get("property", []):
        if (found := VARIABLE.search(text)) and found[0] not in names:
            type_, index = type_in(walk, text), declared.get(found[0], NONE)
            walk.bind_in(own.members, found[0], type_, spaces=VALUE, declaration=index)
    for text in tags.get("method", []):
        if (found := _MAGIC_METHOD.match(text)) and (name := found[2].lower()) not in names:
            stated = out.function([], type_in(walk, found[1] or ""))
            value = out.first_of(out.member(own.parent, name, METHOD), stated)
            walk.bind_in(own.members, name, value, spaces=METHOD)
    if mixins := out.either(type_in(walk, text) for text in tags.get("mixin", [])):
        walk.bind_in(own.members, MIXINS, mixins, declaration=ASSIGNED)


def _declare_tagged(walk: PhpWalker, own: OwnClass, comment: Node | None) -> dict[str, int]:
    """Declare each `@property` that the class's body does not."""
    declared: dict[str, int] = {}
    start, end = comment.byte_range if comment else (0, 0)
    for found in _MAGIC_PROPERTY.finditer(walk.source, start, end):
        name, at = found[1].decode(), walk.positions.of(found.start(1))
        if f"${name}" not in walk.scopes[own.members].names and f"${name}" not in declared:
            walk.log.declared.add(found.start(1))
            doc = found[2].decode().removesuffix("*/").strip()
            declared[f"${name}"] = walk.out.declare(
                name, "field", parent=own.definition, at=at, lines=(at[0], at[0]), doc=doc
            )
    return declared


def type_assigned_properties(walk: PhpWalker, own: OwnClass) -> None:
    """A property with no stated type, here or above, is whatever the methods store in it."""
    out, names = walk.out, walk.facts.scopes[own.members].names
    for name in own.assigned:
        if name not in names:
            walk.bind_in(own.members, name, UNKNOWN, spaces=VALUE, declaration=ASSIGNED)
    for name, bindings in names.items():
        if name.startswith("$"):
            inherited = out.member(own.parent, name, VALUE)
            stored = out.either(own.assigned.get(name, ()))
            type_ = out.first_of(bindings[0].value, inherited, stored)
            held = out.either((own.defaults.get(name, UNKNOWN), stored))
            bindings[0].value = out.holding(type_, held)
