"""Rust's items: functions, types, traits and `impl` blocks."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import ANY, TYPE, UNKNOWN, VALUE, Defined, Receiver, Ref
from ..._facts.model import END, LOCAL, NONE, Base, DeclarationKind, Extension, Parameter, Signature
from ..._lowering.syntax import (
    child_of,
    comment_text,
    field,
    fields,
    first_line,
    last_line,
    lines_of,
)
from .attributes import attribute_call
from .expressions import read_statements
from .imports import MACROS
from .modules import ITEM, bind_item, is_public, settle_use_paths
from .paths import (
    SLICE,
    bounds_of,
    in_slot_order,
    last_name,
    named_type,
    parts,
    read_generics,
    trait_method,
    type_of,
    type_variable,
    unwrapped,
)
from .patterns import bind_pattern, payload_name
from .walker import Holder, RustWalker

DEREF_TARGET = "_target"

_NAME = re.compile(r"\w+")


def on_source_file(walk: RustWalker, node: Node) -> None:
    inner = [c for c in node.named_children if field(c, "inner")]
    walk.facts.doc = "\n".join(comment_text(walk.text(each)) for each in inner).strip()
    read_statements(walk, node)
    settle_use_paths(walk)
    for _, extension in sorted(walk.impls, key=lambda pair: pair[0]):
        walk.facts.extensions.append(extension)
        if (usual := walk.renamed.get(extension.name, extension.name)) != extension.name:
            walk.facts.extensions.append(replace(extension, name=usual))


def _qualifier(walk: RustWalker) -> str:
    """The inline modules and the implemented type that an item's key starts with."""
    qualifiers = [*walk.frame.module.inline] if walk.definition == NONE else []
    if (holder := walk.holder()) and holder.name:
        qualifiers.append(holder.name)
    return ".".join(qualifiers)


def _declaration(walk: RustWalker, node: Node, kind: DeclarationKind) -> int:
    first = min([node, *walk.preamble.attributes], key=first_line)
    doc = _doc_of(walk, walk.preamble.comments, first_line(first))
    return walk.declaration(node, field(node, "name"), kind, doc=doc, qualifier=_qualifier(walk))


def _define(walk: RustWalker, node: Node, kind: str, role: str) -> int:
    preamble = walk.preamble
    first = min([node, *preamble.attributes], key=first_line)
    index = walk.define(
        node,
        field(node, "name"),
        kind,
        role,
        header=_header_of(walk, node),
        doc=_doc_of(walk, preamble.comments, first_line(first)),
        qualifier=_qualifier(walk),
        first=first,
    )
    definition = walk.definitions[index]
    definition.exported = is_public(node) and walk.scope == walk.frame.module.scope
    walk.decorate(index, [(walk.text(a.child(0)), a) for a in preamble.attributes], repeats=True)
    return index


def _header_of(walk: RustWalker, node: Node) -> str:
    if node.type == "macro_definition":
        return f"macro_rules! {walk.field_word(node)}"
    return walk.header(node, field(node, "body")).rstrip(";")


def _doc_of(walk: RustWalker, comments: list[Node], line: int) -> str:
    """The doc comments or, failing those, plain ones that touch the item."""
    written = [each for each in comments if field(each, "outer")]
    if not written and comments and last_line(comments[-1]) >= line - 1:
        written = comments
    return "\n".join(comment_text(walk.text(each)) for each in written).strip()


def _bind(walk: RustWalker, node: Node, value: Ref, spaces: int, declaration: int = NONE) -> None:
    if holder := walk.holder():
        # `VALUE` is left to fields, which may share a method's name.
        walk.bind_in(
            holder.members,
            field(node, "name"),
            value,
            spaces=spaces & ~VALUE,
            declaration=declaration,
        )
    else:
        bind_item(walk, node, field(node, "name"), value, spaces, declaration)


def on_macro_definition(walk: RustWalker, node: Node) -> None:
    if not (name := walk.field_word(node)):
        return
    index = _define(walk, node, "function", "macro")
    definition, macro = walk.definitions[index], walk.out.add(Defined(index))
    definition.exported = "macro_export" in definition.decorators
    walk.macros.setdefault(name, []).append((macro, walk.frame.macros_end))
    if definition.exported or walk.frame.macros_end == END:
        walk.out.bind(walk.out.namespace(MACROS), name, macro)


def on_function_item(walk: RustWalker, node: Node) -> None:
    if not walk.field_word(node):
        return
    out, holder = walk.out, walk.holder()
    index = _define(walk, node, "function", "method" if holder else "function")
    definition = walk.definitions[index]
    definition.owner = holder.owner if holder else UNKNOWN
    for attribute in walk.preamble.attributes:
        out.annotate(attribute_call(walk, attribute), lines_of(attribute), index)
    if walk.scope == 0 and definition.name == "main":
        walk.facts.is_script = True
    _bind(walk, node, function := out.add(Defined(index)), ITEM)
    with walk.function_body(index) as frame:
        variables, written = read_generics(walk, node), field(node, "return_type")
        frame.returns = returns = type_of(walk, written)
        parameters = _read_parameters(walk, field(node, "parameters"))
        if holder and frame.trait and "self" in walk.facts.scopes[walk.scope].names:
            out.bind(holder.members, trait_method(frame.trait, definition.name), function)
        signature = Signature(parameters, returns, variables, walk.text(written), scope=walk.scope)
        signature.receiver = "self" if holder else ""
        walk.add_signature(index, signature)
        last = walk.visit_as(field(node, "body"), returns)
        signature.result = out.either([last, *frame.results])


on_function_signature_item = on_function_item


def _read_parameters(walk: RustWalker, listed: Node | None) -> list[Parameter]:
    parameters: list[Parameter] = []
    for each in parts(listed):
        pattern, value = field(each, "pattern"), type_of(walk, field(each, "type"))
        if each.type == "self_parameter" or walk.text(pattern) == "self":
            value = walk.out.first_of(value, walk.look_up("Self", TYPE))
            walk.local("self", value)
        else:
            bind_pattern(walk, pattern, value)
            variadic = each.type == "variadic_parameter"
            parameters.append(Parameter(walk.word(pattern) or "_", value, variadic=variadic))
    return parameters


def on_const_item(walk: RustWalker, node: Node) -> None:
    kind = "variable" if node.type == "static_item" else "constant"
    declaration = NONE if walk.field_word(node) == "_" else _declaration(walk, node, kind)
    declared = type_of(walk, field(node, "type"))
    with walk.block():
        value = walk.mention(walk.visit_as(field(node, "value"), declared), node)
    _bind(walk, node, walk.out.holding(declared, value), ITEM, declaration)


on_static_item = on_const_item


def on_foreign_mod_item(walk: RustWalker, node: Node) -> None:
    if body := field(node, "body"):
        read_statements(walk, body)


def on_type_item(walk: RustWalker, node: Node) -> None:
    written, declaration = field(node, "type"), _declaration(walk, node, "type_alias")
    with walk.block():
        variables, value = read_generics(walk, node), type_of(walk, written)
    if holder := walk.holder():
        holder.associated[walk.field_word(node)] = value
    else:
        walk.renamed[walk.field_word(node)] = last_name(walk, written)
    _bind(walk, node, walk.out.alias(variables, value), TYPE, declaration)


def on_associated_type(walk: RustWalker, node: Node) -> None:
    if holder := walk.holder():
        variable = type_variable(walk, parts(field(node, "bounds")))
        holder.associated[walk.field_word(node)] = variable
        _bind(walk, node, variable, TYPE, _declaration(walk, node, "type_alias"))


def on_struct_item(walk: RustWalker, node: Node) -> None:
    if not walk.field_word(node):
        return
    out, body, role = walk.out, field(node, "body"), node.type.removesuffix("_item")
    index = _define(walk, node, "class", role)
    definition, cls = walk.definitions[index], out.add(Defined(index))
    is_unit = role == "struct" and body is None
    _bind(walk, node, cls, ANY if body and body.type.startswith("ordered") else TYPE)
    if is_unit:
        _bind(walk, node, out.instance(cls), ITEM)
    definition.bases = _derived(walk)
    with walk.block():
        walk.definition, definition.members = index, out.scope()
        definition.type_parameters = read_generics(walk, node)
        walk.local("Self", out.add(Receiver(cls)), spaces=TYPE)
        if role == "trait":
            _read_trait(walk, node, body)
        elif role == "enum":
            _read_variants(walk, body, cls, definition.members)
        else:
            _read_fields(walk, body, definition.members)


on_enum_item = on_union_item = on_trait_item = on_struct_item


def _derived(walk: RustWalker) -> list[Base]:
    """Derived traits give members, but no edges: nearly every type has the same few."""
    return [
        Base(walk.out.instance(walk.look_up(name, TYPE)), first_line(attribute), "")
        for attribute in walk.preamble.attributes
        if walk.text(attribute.child(0)) == "derive"
        for name in _NAME.findall(walk.field_text(attribute, "arguments"))
    ]


def _member(walk: RustWalker, node: Node, kind: DeclarationKind, variant: str = "") -> int:
    """Declare a field or a variant, whose comments stand above its attributes."""
    first = node
    while (previous := first.prev_named_sibling) and previous.type == "attribute_item":
        first = previous
    doc = walk.comment_above(first)
    return walk.declaration(node, field(node, "name"), kind, doc=doc, qualifier=variant)


def _read_fields(walk: RustWalker, body: Node | None, members: int, variant: str = "") -> None:
    """Bind the fields of a struct, or of one of an enum's variants."""
    if body is not None and body.type == "ordered_field_declaration_list":
        found = [(str(n), each, LOCAL) for n, each in enumerate(fields(body, "type"))]
    else:
        found = [
            (walk.field_word(each), field(each, "type"), _member(walk, each, "field", variant))
            for each in parts(body)
        ]
    for key, written, declaration in found:
        name, value = payload_name(variant, key) if variant else key, type_of(walk, written)
        walk.bind_in(members, name, value, spaces=VALUE, declaration=declaration)


def _read_variants(walk: RustWalker, body: Node | None, cls: Ref, members: int) -> None:
    """A variant stands for its enum, so that making one is a call of the enum."""
    for variant in parts(body):
        name, payload = field(variant, "name"), field(variant, "body")
        value = cls if payload else walk.out.instance(cls)
        walk.bind_in(members, name, value, declaration=_member(walk, variant, "enum_member"))
        _read_fields(walk, payload, members, walk.word(name))
        walk.visit(field(variant, "value"))


def _read_trait(walk: RustWalker, node: Node, body: Node | None) -> None:
    definition = walk.definitions[walk.definition]
    supertraits = [*parts(field(node, "bounds")), *bounds_of(walk, node)["Self"]]
    definition.bases = [Base(type_of(walk, each), first_line(each)) for each in supertraits]
    holder = walk.frame.holder = Holder(walk.scope, definition.members)
    if body is not None:
        read_statements(walk, body)
    definition.type_parameters += in_slot_order(holder.associated)


def on_impl_item(walk: RustWalker, node: Node) -> None:
    if (written := field(node, "type")) and not child_of(node, "!"):
        with walk.block():
            _read_impl(walk, node, written)


def _read_impl(walk: RustWalker, node: Node, written: Node) -> None:
    out, trait = walk.out, field(node, "trait")
    walk.frame.trait = last_name(walk, trait)
    read_generics(walk, node)
    target, name = type_of(walk, written), last_name(walk, written)
    if unwrapped(written).type == "array_type":
        name = "slice"
    is_blanket = name in walk.facts.scopes[walk.scope].names
    walk.local("Self", target, spaces=TYPE)
    holder = walk.frame.holder = Holder(walk.scope, out.scope(), target, name or walk.frame.trait)
    if body := field(node, "body"):
        read_statements(walk, body)
    bases: list[Base] = []
    if trait is not None:
        implemented = named_type(walk, trait, holder.associated)
        bases.append(Base(implemented, first_line(trait), "" if is_blanket else "implements"))
        if walk.frame.trait == "Deref":
            out.bind(holder.members, DEREF_TARGET, holder.associated.get("Target", UNKNOWN))
    # Inherent methods come before a trait's, and a trait's for `T` before those for `&T`.
    rank = (trait is not None) + (written.type == "reference_type")
    targets = [(SLICE if name == "slice" else name, target)]
    if is_blanket:
        targets = _blanket_targets(walk, node, name)
    for extended, value in targets:
        if extended and value:
            walk.impls.append((rank, Extension(extended, value, holder.members, NONE, bases)))


def _blanket_targets(walk: RustWalker, node: Node, variable: str) -> list[tuple[str, Ref]]:
    """`impl<T: A> B for T` gives `B` to whatever has `A`."""
    bounds = [each for each in bounds_of(walk, node)[variable] if last_name(walk, each)][:1]
    named = [(last_name(walk, each), type_of(walk, each)) for each in bounds]
    return [(name, value) for name, value in named if name != walk.frame.trait]
