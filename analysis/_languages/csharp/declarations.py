"""C#'s files, namespaces, usings, types and their members."""

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Defined,
    Receiver,
    Ref,
    Tuple,
    TypeOf,
)
from ..._facts.model import NONE, Base, Extension, Signature
from ..._lowering.namespaces import CONSTRUCTOR, ROOT
from ..._lowering.syntax import child_of, children_of, field, first_line, operands
from ..._lowering.walker import Named
from .expressions import INDEXER, arguments_of
from .types import (
    NAMES,
    bounds_of,
    class_of,
    declared_type,
    initializer,
    key_of,
    modifiers_of,
    read_parameters,
    read_type_parameters,
    type_of,
    with_arity,
)
from .walker import CSharpWalker

INVOKE = "Invoke"
_GLOBAL_USINGS = "<global usings>"
"""A namespace with one partial class of the same name, whose members are what they bring in."""
_BODIES = ("declaration_list", "enum_member_declaration_list", "accessor_list")
_CODE = ("block", "arrow_expression_clause")
_METHOD_ROLES = {
    "constructor_declaration": "constructor",
    "destructor_declaration": "destructor",
    "local_function_statement": "function",
    "operator_declaration": "operator",
    "conversion_operator_declaration": "operator",
}


def on_root(walk: CSharpWalker, node: Node) -> None:
    walk.frame.holder = walk.out.module(ROOT)
    walk.declare_into(ROOT)
    walk.frame.without_usings = walk.out.scope()
    for scope in (0, walk.frame.without_usings):
        walk.out.open(scope, walk.frame.holder)
    walk.visit_children(node)
    usings = walk.out.member(walk.out.module(_GLOBAL_USINGS), _GLOBAL_USINGS)
    walk.out.open(0, walk.out.instance(usings))
    walk.import_what_is_used(walk.first_namespace)


def on_namespace_declaration(walk: CSharpWalker, node: Node) -> None:
    with walk.nested():
        on_file_scoped_namespace_declaration(walk, node)


def on_file_scoped_namespace_declaration(walk: CSharpWalker, node: Node) -> None:
    out, frame, name = walk.out, walk.frame, field(node, "name")
    for segment in "".join(walk.text(name).split()).replace("@", "").split("."):
        frame.namespace = f"{frame.namespace}.{segment}".lstrip(".")
        frame.holder = out.module(frame.namespace)
        frame.without_usings, walk.scope = out.scope(walk.scope), out.scope(walk.scope)
        for scope in (frame.without_usings, walk.scope):
            out.open(scope, frame.holder)
    walk.first_namespace = walk.first_namespace or frame.namespace
    frame.members = out.namespace(frame.namespace or ROOT)
    for each in operands(node):
        if each != name:
            walk.visit(each)


def on_using_directive(walk: CSharpWalker, node: Node) -> None:
    if not (parts := operands(node)):
        return
    out, written, alias = walk.out, parts[-1], field(node, "name")
    with walk.nested() as frame:
        walk.scope = frame.without_usings
        value = class_of(walk, written)
        if alias is not None and (written.type not in NAMES or "`" in key_of(walk, written)):
            value = type_of(walk, written)
    into = _global_scope(walk, node) if child_of(node, "global") else walk.scope
    if alias is not None and alias != written:
        out.bind(into, walk.word(alias), value, spaces=TYPE)
    else:
        out.open(into, walk.names_in(value))
    walk.add_import(node, walk.text(written), [walk.word(alias)] if alias else [], value)


def _global_scope(walk: CSharpWalker, node: Node) -> int:
    if walk.global_usings == NONE:
        index, cls = walk.anonymous_class(node, _GLOBAL_USINGS)
        walk.global_usings = walk.definitions[index].members = walk.out.scope()
        walk.out.bind(walk.out.namespace(_GLOBAL_USINGS), _GLOBAL_USINGS, cls)
        whole = walk.out.instance(walk.out.member(walk.out.module(_GLOBAL_USINGS), _GLOBAL_USINGS))
        walk.facts.extensions.append(Extension(_GLOBAL_USINGS, whole, walk.global_usings))
    return walk.global_usings


def on_global_statement(walk: CSharpWalker, node: Node) -> None:
    walk.facts.is_script = True
    with walk.nested() as frame:
        frame.members = NONE
        walk.visit_children(node)


def on_attribute(walk: CSharpWalker, node: Node) -> None:
    name = field(node, "name")
    class_of(walk, name)
    walk.type_named(node, f"{key_of(walk, name)}Attribute")
    walk.visit(child_of(node, "attribute_argument_list"))


def _define(walk: CSharpWalker, node: Node, name: Named, kind: str, role: str) -> int:
    index = walk.define(node, name, kind, role)
    lists = children_of(node, "attribute_list")
    attributes = [each for listed in lists for each in children_of(listed, "attribute")]
    for each in attributes:
        walk.visit(each)
    walk.decorate(index, [(walk.field_text(each, "name"), each) for each in attributes])
    start = lists[-1].end_byte if lists else None
    header = walk.header(node, child_of(node, *_BODIES, *_CODE), start)
    public = walk.in_interface() or bool(modifiers_of(walk, node) & {"public", "protected"})
    walk.describe(index, header, walk.comment_above(node), public)
    return index


def on_class_declaration(walk: CSharpWalker, node: Node) -> None:
    if not (name := walk.word(field(node, "name"))):
        return
    out, modifiers = walk.out, modifiers_of(walk, node)
    key = with_arity(name, len(operands(child_of(node, "type_parameter_list"))))
    index = _define(walk, node, field(node, "name"), "class", node.type.partition("_")[0])
    definition, cls = walk.definitions[index], out.add(Defined(index))
    if "file" not in modifiers:
        walk.declare(key, cls, TYPE)
    if "partial" in modifiers:  # Every part adds to the one that the name stands for.
        cls = out.first_of(out.member(walk.frame.holder, key, TYPE), cls)
    elif walk.frame.owner == NONE and not walk.is_prelude:
        out.bind(walk.scope, key, cls, spaces=TYPE)
    with walk.block() as frame:
        frame.holder = cls
        definition.type_parameters = read_type_parameters(walk, node)
        bases = [Base(type_of(walk, each), first_line(each)) for each in _bases(node)]
        definition.bases += bases
        with walk.class_body(index, cls):
            for each in bases:
                walk.inherit_extensions(each.type)
            _parameter_list(walk, node)
            walk.visit(child_of(node, *_BODIES))
    if "partial" in modifiers:
        whole = out.instance(cls, definition.type_parameters)
        part = Extension(name, whole, definition.members, bases=list(definition.bases))
        walk.facts.extensions.append(part)


on_struct_declaration = on_interface_declaration = on_class_declaration
on_record_declaration = on_enum_declaration = on_delegate_declaration = on_class_declaration


def _bases(node: Node) -> list[Node]:
    listed = operands(child_of(node, "base_list"))
    written = (field(each, "type") or each for each in listed)
    return [each for each in written if each.type in NAMES]


def _parameter_list(walk: CSharpWalker, node: Node) -> None:
    """A primary constructor, or a delegate's signature."""
    if (listed := child_of(node, "parameter_list")) is None:
        return
    parameters = read_parameters(walk, listed)
    if node.type == "delegate_declaration":
        walk.declare(INVOKE, walk.out.function(parameters, declared_type(walk, node)), METHOD)
        return
    walk.declare(CONSTRUCTOR, walk.out.function(parameters, UNKNOWN), METHOD)
    if node.type == "record_declaration":
        for each in parameters:
            walk.declare(each.name, each.type, VALUE)
        walk.declare("<parts>", walk.out.add(Tuple(tuple(p.type for p in parameters))), VALUE)
    bases = child_of(node, "base_list")
    holder = child_of(bases, "primary_constructor_base_type") or bases
    if holder is not None and child_of(holder, "argument_list"):
        _chain(walk, holder, "base")


def _chain(walk: CSharpWalker, holder: Node, keyword: str) -> None:
    """A constructor's call of another of its own class, or of the base class."""
    bases = walk.definitions[walk.frame.owner].bases
    value = walk.frame.this if keyword == "this" else bases[0].type
    walk.call(walk.out.add(TypeOf(value)), keyword, holder.children[0], arguments_of(walk, holder))


def on_constructor_initializer(walk: CSharpWalker, node: Node) -> None:
    if walk.frame.owner != NONE:
        _chain(walk, node, "this" if child_of(node, "this") else "base")


def on_enum_member_declaration(walk: CSharpWalker, node: Node) -> None:
    walk.declare(field(node, "name"), walk.frame.this, VALUE)


def on_field_declaration(walk: CSharpWalker, node: Node) -> None:
    for declaration in children_of(node, "variable_declaration"):
        type_ = declared_type(walk, declaration)
        for each in children_of(declaration, "variable_declarator"):
            walk.declare(field(each, "name"), type_, VALUE)
            walk.visit_as(initializer(each), type_)


on_event_field_declaration = on_field_declaration


def on_property_declaration(walk: CSharpWalker, node: Node) -> None:
    name = named if walk.word(named := field(node, "name")) else INDEXER
    type_ = declared_type(walk, node)
    if not child_of(node, "explicit_interface_specifier"):
        walk.declare(name, type_, VALUE)
    walk.visit_as(initializer(node), type_)
    holders = [node, *operands(child_of(node, "accessor_list"))]
    if not (bodies := [body for each in holders for body in children_of(each, *_CODE)]):
        return
    role = node.type.partition("_")[0]
    with walk.function_body(_define(walk, node, name, "function", role), type_):
        read_parameters(walk, field(node, "parameters"))
        walk.bind("value", type_)
        for body in bodies:
            walk.visit(body)


on_indexer_declaration = on_event_declaration = on_property_declaration


def on_method_declaration(walk: CSharpWalker, node: Node) -> None:
    role = _METHOD_ROLES.get(node.type, "method")
    written = field(node, "returns") or field(node, "type")
    name = walk.word(field(node, "name"))
    if role == "operator":
        name = f"operator {walk.text(field(node, 'operator') or written)}"
    if not name:
        return
    index = _define(walk, node, f"~{name}" if role == "destructor" else name, "function", role)
    defined, modifiers = walk.out.add(Defined(index)), modifiers_of(walk, node)
    if role != "destructor" and not child_of(node, "explicit_interface_specifier"):
        walk.declare(CONSTRUCTOR if role == "constructor" else name, defined, METHOD)
    listed = field(node, "parameters")
    with walk.function_body(index):
        type_parameters = read_type_parameters(walk, node)
        extended = _extended(walk, node, child_of(listed, "parameter"))
        returns, parameters = type_of(walk, written), read_parameters(walk, listed)
        walk.frame.returns = walk.out.member(returns, "Result") if "async" in modifiers else returns
        for each in children_of(node, "constructor_initializer", *_CODE):
            walk.visit(each)
    signature = Signature(parameters, returns, type_parameters, walk.text(written))
    walk.add_signature(index, signature)
    if extended is not None:
        walk.extend(*extended, name, defined, METHOD)
        walk.add_signature(index, replace(signature, parameters=parameters[1:]))
    if name == "Main" and "static" in modifiers:
        walk.facts.is_script = True


on_constructor_declaration = on_destructor_declaration = on_method_declaration
on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
on_local_function_statement = on_method_declaration


def _extended(walk: CSharpWalker, method: Node, first: Node | None) -> tuple[str, Ref] | None:
    """The name and an instance of the type that an extension method extends."""
    if first is None or "this" not in modifiers_of(walk, first):
        return None
    written = field(first, "type")
    key, names = key_of(walk, written), walk.facts.scopes[walk.scope].names
    if key not in names:
        return key, type_of(walk, written)
    # `T F<T>(this T x) where T : A` extends `A`, and `T` is whatever it is called on.
    bound = next(iter(bounds_of(walk, method).get(key, ())), None)
    target = type_of(walk, bound) or walk.out.builtin("Object")
    names[key][0].value = walk.out.first_of(walk.out.add(Receiver(target)), names[key][0].value)
    return key_of(walk, bound) or "Object", target
