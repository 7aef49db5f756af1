"""Kotlin's files, imports and classes."""

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import (
    AS_ASKED,
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Defined,
    Ref,
    TypeOf,
)
from ..._facts.model import NONE, Base, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.namespaces import CONSTRUCTOR, ROOT
from ..._lowering.syntax import child_of, children_of, first_line, operands
from ..java.imports import DEFAULT_PACKAGE, split_import
from .annotations import mark_type
from .expressions import arguments_of, labelled
from .for_java import declare_accessors, declare_file_class, declare_instance
from .members import BODIES, DECLARED_IN, declare_as, define, doc_of, initializer_code
from .types import (
    TYPES,
    after,
    class_of,
    modifiers_of,
    read_modifiers,
    read_parameters,
    read_type_parameters,
    simple_name,
    spaces_of,
    type_arguments_of,
)
from .walker import KotlinWalker, identifier_in

_CLASSES = ("class_declaration", "object_declaration", "companion_object")
_STANDARD = ("kotlin.", "kotlinx.coroutines.", "java.util.")
_PLATFORMS = ("kotlin.", "java.", "javax.", "android.")


def on_root(walk: KotlinWalker, node: Node) -> None:
    walk.package = ".".join(_segments_of(walk, child_of(node, "package_header")))
    walk.declare_into(walk.package or DEFAULT_PACKAGE)
    walk.own_package = walk.names_in(walk.out.module(walk.package or DEFAULT_PACKAGE))
    walk.out.open(0, walk.own_package)
    _find_private_extensions(walk, node)
    walk.visit_children(node)
    declare_file_class(walk, node)
    walk.out.open(0, walk.out.module(ROOT))
    walk.import_what_is_used(walk.package)


def on_package_header(walk: KotlinWalker, node: Node) -> None:
    for each in operands(child_of(node, "identifier")):
        walk.no_use(each)


def _find_private_extensions(walk: KotlinWalker, root: Node) -> None:
    holders = [root]
    for holder in holders:
        for each in operands(holder):
            if each.type in _CLASSES:
                holders += children_of(each, *BODIES)
            elif child_of(each, "receiver_type") and (
                holder is not root or "private" in modifiers_of(walk, each)
            ):
                named = child_of(each, "variable_declaration") or each
                walk.private_extensions.add(walk.name_of(named))


def _segments_of(walk: KotlinWalker, header: Node | None) -> list[str]:
    return [walk.word(each) for each in operands(child_of(header, "identifier"))]


def on_import_header(walk: KotlinWalker, node: Node) -> None:
    if not (segments := _segments_of(walk, node)):
        return
    out, dotted = walk.out, ".".join(segments)
    wildcard = child_of(node, "wildcard_import") is not None
    package, names = split_import(segments, int(not wildcard))
    value = target = walk.out.module(package or DEFAULT_PACKAGE)
    found: list[Ref] = []
    if names:
        found = [out.member(value, prefix + names[0]) for prefix in (DECLARED_IN, "")]
        target = out.first_of(*found)
    written = operands(child_of(node, "identifier"))
    for position, name in enumerate(written[len(written) - len(names) :], 1):
        value = walk.member(value, name, TYPE if wildcard or position < len(names) else AS_ASKED)
        if position == 1:
            # An extension is no member of its package.
            walk.refer(name, out.first_of(value, found[0]))
    for each in (*written, identifier_in(child_of(node, "import_alias"))):
        walk.no_use(each)
    if wildcard:
        out.open(0, walk.names_in(value))
        if not dotted.startswith(_PLATFORMS):
            walk.import_extensions(dotted, node.start_byte)
    else:
        if dotted.startswith(_STANDARD):
            value = out.first_of(value, out.add(Builtin(names[-1])))
        alias = walk.name_of(child_of(node, "import_alias")) or names[-1]
        out.bind(0, alias, value)
        walk.imported[alias].append(dotted)
    source, taken = (f"{dotted}.*", []) if wildcard else (dotted, segments[-1:])
    walk.add_import(node, source, taken, target)


def on_class_declaration(walk: KotlinWalker, node: Node) -> None:
    out, is_companion = walk.out, node.type == "companion_object"
    name = identifier_in(node) if walk.name_of(node) else "Companion" if is_companion else None
    if name is None:
        return
    keyword = child_of(node, "interface", "enum", "object")
    role, modifiers = keyword.type if keyword else "class", modifiers_of(walk, node)
    index = define(walk, node, name, "class", role)
    cls = out.add(Defined(index))
    # What cannot be made leaves its name free for a function, such as a factory.
    is_made = role == "class" and not modifiers & {"abstract", "sealed"}
    spaces = TYPE | METHOD if is_made or child_of(node, "fun") else TYPE
    declare_as(walk, node, name, cls, spaces)
    if role == "object":
        declare_as(walk, node, name, out.instance(cls), VALUE)
    if is_companion and walk.frame.owner != NONE:
        statics = walk.definitions[walk.frame.owner].statics = out.scope()
        out.open(statics, out.instance(cls))
    with walk.block():
        walk.definitions[index].type_parameters = read_type_parameters(walk, node)
        _read_class(walk, node, index, cls)


on_object_declaration = on_companion_object = on_class_declaration


def on_object_literal(walk: KotlinWalker, node: Node) -> Ref:
    base = child_of(node, "delegation_specifier")
    name = simple_name(walk, child_of(base, "constructor_invocation") or base)
    index, cls = walk.anonymous_class(node, name)
    _read_class(walk, node, index, cls)
    return walk.out.instance(cls)


def on_enum_entry(walk: KotlinWalker, node: Node) -> None:
    if walk.frame.owner == NONE:
        return
    enum = walk.out.add(Defined(walk.frame.owner))
    name = identifier_in(node)
    declaration = walk.declaration(node, name, "enum_member", doc=doc_of(walk, node))
    walk.declare(name, walk.out.instance(enum), VALUE, declaration=declaration)
    read_modifiers(walk, child_of(node, "modifiers"))
    walk.implied_call(enum, labelled(walk, enum, arguments_of(walk, node)))
    if child_of(node, *BODIES):
        index, cls = walk.anonymous_class(node, walk.name_of(node))
        walk.definitions[index].bases.append(Base(walk.out.instance(enum), 0, ""))
        _read_class(walk, node, index, cls)


def _read_class(walk: KotlinWalker, node: Node, index: int, cls: Ref) -> None:
    out, definition = walk.out, walk.definitions[index]
    bases = [part for d in children_of(node, "delegation_specifier") for part in operands(d)]
    written = [each if each.type in TYPES else child_of(each, *TYPES) for each in bases]
    types = [walk.visit(each) for each in written]
    definition.bases += map(Base, types, map(first_line, bases))
    for each in written:
        mark_type(walk, each, Role.INHERIT)
    outside = walk.scope
    with walk.class_body(index, cls) as frame:
        frame.receivers = ()
        out.bind(walk.scope, f"this@{definition.name}", walk.frame.this)
        out.bind(walk.scope, "this", walk.frame.this)
        out.open(walk.scope, out.add(TypeOf(walk.frame.this)))
        walk.initializing[index] = out.scope(walk.scope)
        _primary_constructor(walk, node)
        for each in types:
            walk.inherit_extensions(each)
        for base, type_ in zip(bases, written, strict=True):
            # An object's arguments to its superclass cannot see the object.
            with initializer_code(walk, outside if definition.hidden else NONE):
                _delegate_to(walk, base, type_)
        walk.visit(child_of(node, *BODIES))
        _supply_members(walk, node, cls)


def _delegate_to(walk: KotlinWalker, base: Node, type_: Node | None) -> None:
    if base.type == "constructor_invocation" and type_ is not None:
        if walk.source.startswith(b" by ", type_.end_byte):  # `normalised` wrote it as a call.
            walk.visit_each(each for _, each in arguments_of(walk, base))
            return
        name, type_arguments = simple_name(walk, type_), type_arguments_of(walk, type_)
        cls = class_of(walk, type_)
        walk.call(cls, name, type_, labelled(walk, cls, arguments_of(walk, base)), type_arguments)
    elif base.type == "explicit_delegation":
        walk.visit(after(type_))


def _primary_constructor(walk: KotlinWalker, node: Node) -> None:
    if (listed := child_of(node, "primary_constructor")) is None:
        return
    with walk.nested():
        walk.scope = scope = walk.initializing[walk.frame.owner]
        parameters = read_parameters(walk, listed)
    walk.declare(CONSTRUCTOR, walk.out.function(parameters, UNKNOWN), METHOD)
    is_data = "data" in modifiers_of(walk, node)
    declared = children_of(listed, "class_parameter")
    for position, (each, parameter) in enumerate(zip(declared, parameters, strict=False), 1):
        type_ = parameter.type
        if child_of(each, "binding_pattern_kind"):
            value = walk.out.builtin("Array", type_) if parameter.variadic else type_
            name, doc = identifier_in(each), doc_of(walk, each)
            parameter.declaration = field = walk.declaration(each, name, "field", doc=doc)
            walk.declare(name, value, spaces_of(each), declaration=field)
            if "private" not in modifiers_of(walk, each):
                declare_accessors(walk, each, parameter.name, value, field)
            for binding in walk.scopes[scope].names.get(parameter.name, ()):
                binding.declaration = field
        if is_data:
            walk.declare(f"component{position}", walk.out.function([], type_), METHOD)
    if is_data:
        changes = [replace(each, optional=True, variadic=False) for each in parameters]
        walk.declare("copy", walk.out.function(changes, walk.frame.this), METHOD)


def _supply_members(walk: KotlinWalker, node: Node, cls: Ref) -> None:
    instance = walk.out.instance(cls)
    if child_of(node, "enum"):
        entries = walk.out.builtin("List", instance)
        walk.declare("entries", entries, VALUE)
        walk.declare("values", walk.out.function([], entries), METHOD)
        walk.declare("valueOf", walk.out.function([Parameter("name")], instance), METHOD)
    elif node.type == "object_declaration":
        declare_instance(walk)
    elif child_of(node, "fun"):
        walk.declare(CONSTRUCTOR, walk.out.function([Parameter("f", instance)], UNKNOWN), METHOD)


def on_anonymous_initializer(walk: KotlinWalker, node: Node) -> None:
    with initializer_code(walk):
        walk.visit_children(node)


def on_secondary_constructor(walk: KotlinWalker, node: Node) -> None:
    if walk.frame.owner == NONE:
        return
    owner = walk.definitions[walk.frame.owner]
    index = define(walk, node, owner.name, "function", "constructor")
    walk.declare(CONSTRUCTOR, walk.out.add(Defined(index)), METHOD)
    with walk.function_body(index):
        parameters = read_parameters(walk, child_of(node, "function_value_parameters"))
        delegation = child_of(node, "constructor_delegation_call")
        if keyword := child_of(delegation, "this", "super"):
            classes = [each.type for each in owner.bases if each.relation][:1]
            value = walk.frame.this if keyword.type == "this" else walk.out.first_of(*classes)
            cls = walk.out.add(TypeOf(value))
            walk.call(
                cls, keyword.type, keyword, labelled(walk, cls, arguments_of(walk, delegation))
            )
        walk.visit(child_of(node, "statements"))
        walk.add_signature(index, Signature(parameters, scope=walk.scope))
