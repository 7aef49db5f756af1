"""C#'s files, namespaces, usings, types and their members."""

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Receiver,
    Ref,
    Tuple,
    TypeOf,
)
from ..._facts.model import (
    ACCESSORS,
    IMPORTED,
    LOCAL,
    NONE,
    Base,
    DeclarationKind,
    Extension,
    Parameter,
    Signature,
)
from ..._facts.uses import Role
from ..._lowering.namespaces import CONSTRUCTOR, ROOT
from ..._lowering.syntax import (
    child_of,
    children_of,
    field,
    fields,
    first_line,
    last_operand,
    lines_of,
    operands,
)
from ..._lowering.walker import Named
from .expressions import INDEXER, construct
from .imports import EXTENSIONS_OF, RAZOR
from .types import (
    NAMES,
    attributes_of,
    bounds_of,
    class_of,
    declared_type,
    initializer,
    key_of,
    last_name,
    modifiers_of,
    parts_name,
    read_attributes,
    read_parameters,
    read_type_parameters,
    static_name,
    type_arguments_of,
    type_of,
    with_arity,
)
from .walker import CSharpWalker, Extended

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
    open_global_usings(walk)
    walk.import_what_is_used(walk.first_namespace)


def open_global_usings(walk: CSharpWalker) -> None:
    usings = walk.out.member(walk.out.module(_GLOBAL_USINGS), _GLOBAL_USINGS)
    walk.out.open(0, walk.out.instance(usings))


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
    part = name
    while part is not None:
        walk.no_use(part)
        part = field(part, "qualifier")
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
        declaration = IMPORTED
        if alias is not None and (written.type not in NAMES or "`" in key_of(walk, written)):
            value, declaration = type_of(walk, written), walk.declaration(node, alias, "type_alias")
    into = _global_scope(walk, node) if child_of(node, "global") else walk.scope
    if alias is not None and alias != written:
        walk.bind_in(into, alias, value, spaces=TYPE, declaration=declaration)
        walk.no_use(alias)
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


def on_attribute(walk: CSharpWalker, node: Node) -> Ref:
    name = field(node, "name")
    short, tick, arity = key_of(walk, name).partition("`")
    cls, longer = class_of(walk, name), f"{short.removesuffix('Attribute')}Attribute{tick}{arity}"
    suffixed = walk.uses(longer, walk.look_up(longer, TYPE, node.start_byte))
    if name is not None and (qualifier := field(name, "qualifier")):
        suffixed = walk.out.member(class_of(walk, qualifier), longer, TYPE)
    cls = walk.out.first_of(suffixed, cls)
    walk.refer(last_name(name), cls, Role.DECORATE)
    values: list[Ref] = []
    keywords: list[str] = []
    for each in operands(child_of(node, "attribute_argument_list")):
        label = field(each, "name")
        if child_of(each, "="):
            walk.refer(label, walk.out.member(cls, walk.word(label), VALUE), Role.WRITE)
        walk.no_use(label)
        values.append(walk.visit(last_operand(each)))
        keywords = [*keywords, walk.word(label)] if label else []
    types = tuple(type_arguments_of(walk, name))
    return walk.out.add(Call(cls, tuple(values), tuple(keywords), types))


def _declare(
    walk: CSharpWalker, node: Node, name: Named, value: Ref, spaces: int, declaration: int = NONE
) -> None:
    """Bind a member, and if it is reached through its type, its `static_name` too."""
    walk.declare(name, value, spaces, declaration=declaration)
    is_static = spaces == TYPE or node.type == "enum_member_declaration"
    if walk.frame.owner == NONE or walk.frame.members == NONE:
        return
    if is_static or modifiers_of(walk, node) & {"static", "const"}:
        owner = walk.out.add(Defined(walk.frame.owner))
        walk.bind_in(walk.second_names(), static_name(walk.word(name)), owner, spaces=VALUE)


def _declaration(walk: CSharpWalker, node: Node, name: Named, kind: DeclarationKind) -> int:
    return walk.declaration(node, name, kind, doc=walk.comment_above(node))


def _define(walk: CSharpWalker, node: Node, name: Named, kind: str, role: str) -> int:
    index = walk.define(node, name, kind, role)
    lists = children_of(node, "attribute_list")
    attributes = attributes_of(node)
    for each in attributes:
        walk.out.annotate(walk.visit(each), lines_of(each), index)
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
        _declare(walk, node, key, cls, TYPE)
    if "partial" in modifiers:  # Every part adds to the one that the name stands for.
        cls = out.first_of(out.member(walk.frame.holder, key, TYPE), cls)
    elif walk.frame.owner == NONE and not walk.is_prelude:
        out.bind(walk.scope, key, cls, spaces=TYPE)
    if walk.frame.owner == NONE and walk.path.removesuffix(".cs").endswith(RAZOR):
        out.bind(out.namespace(""), key, cls, spaces=TYPE)  # For the markup beside this file.
    with walk.block() as frame:
        frame.holder = cls
        definition.type_parameters = read_type_parameters(walk, node)
        bases = [Base(type_of(walk, each), first_line(each)) for each in _bases(node)]
        definition.bases += bases
        if keyword := child_of(node, "enum", "delegate"):
            definition.bases.append(Base(out.builtin(keyword.type.capitalize()), 0, ""))
        for each in _bases(node):
            walk.mark(each, Role.INHERIT)
        with walk.class_body(index, cls):
            for each in bases:
                walk.inherit_extensions(each.type)
            if child_of(node, "struct", "enum") and "partial" not in modifiers:
                _declare_nullable_members(walk)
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


def _declare_nullable_members(walk: CSharpWalker) -> None:
    """A `T?` is read as a `T`, which therefore needs the members of `Nullable<T>`."""
    out, this, scope = walk.out, walk.frame.this, walk.second_names()
    getter = out.function([Parameter("defaultValue", this, optional=True)], this)
    # Both are among the methods, so that `Value.Parse()` in the struct still finds a class.
    for name, value in (("Value", this), ("GetValueOrDefault", getter)):
        walk.bind_in(scope, name, value, spaces=METHOD, declaration=LOCAL)


def _declare_parts(walk: CSharpWalker, parameters: list[Parameter]) -> None:
    row = walk.out.add(Tuple(tuple(each.type for each in parameters)))
    walk.declare(parts_name(len(parameters)), row, VALUE)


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
        for each, written in zip(
            parameters, children_of(listed, "parameter", "params"), strict=True
        ):
            holder = listed if written.type == "params" else written
            each.declaration = walk.declaration(holder, field(holder, "name"), "field")
            walk.declare(each.name, each.type, VALUE, declaration=each.declaration)
            for binding in walk.scopes[walk.scope].names.get(each.name, ()):
                binding.declaration = each.declaration
        _declare_parts(walk, parameters)
    bases = child_of(node, "base_list")
    holder = child_of(bases, "primary_constructor_base_type") or bases
    if holder is not None and child_of(holder, "argument_list"):
        _chain(walk, holder, "base")


def _chain(walk: CSharpWalker, holder: Node, keyword: str) -> None:
    """A constructor's call of another of its own class, or of the base class."""
    bases = walk.definitions[walk.frame.owner].bases
    value = walk.frame.this if keyword == "this" else bases[0].type
    construct(walk, walk.out.add(TypeOf(value)), keyword, holder.children[0], holder)


def on_constructor_initializer(walk: CSharpWalker, node: Node) -> None:
    if walk.frame.owner != NONE:
        _chain(walk, node, "this" if child_of(node, "this") else "base")


def on_enum_member_declaration(walk: CSharpWalker, node: Node) -> None:
    name = field(node, "name")
    _declare(
        walk, node, name, walk.frame.this, VALUE, _declaration(walk, node, name, "enum_member")
    )
    with walk.aside():
        walk.visit_each([*children_of(node, "attribute_list"), *fields(node, "value")])


def on_field_declaration(walk: CSharpWalker, node: Node) -> None:
    kind = "constant" if "const" in modifiers_of(walk, node) else "field"
    for declaration in children_of(node, "variable_declaration"):
        type_ = declared_type(walk, declaration)
        for each in children_of(declaration, "variable_declarator"):
            name = field(each, "name")
            value = walk.out.holding(type_, walk.visit_as(initializer(each), type_))
            declared = _declaration(walk, node, name, kind)
            _declare(walk, node, name, value, VALUE, declared)
            read_attributes(walk, node, declared)


on_event_field_declaration = on_field_declaration


def on_property_declaration(walk: CSharpWalker, node: Node) -> None:
    name = named if walk.word(named := field(node, "name")) else INDEXER
    type_ = declared_type(walk, node)
    given = walk.visit_as(initializer(node), type_)
    holders = [node, *operands(child_of(node, "accessor_list"))]
    if any(child_of(each, "set", "init") for each in holders):
        given = UNKNOWN  # It is only a default.
    if bodies := [body for each in holders for body in children_of(each, *_CODE)]:
        index = _define(walk, node, name, "function", node.type.partition("_")[0])
        declaration = ACCESSORS - index
        with walk.function_body(index, type_) as frame:
            read_parameters(walk, field(node, "parameters"))
            walk.local("value", type_)
            walk.visit_each(bodies)
        given = walk.out.either(frame.results)
    else:
        declaration = _declaration(walk, node, named, "field")
        read_attributes(walk, node, declaration)
    value = walk.out.holding(type_, given)
    if extended := walk.frame.extended:
        walk.extend(extended.key, extended.target, walk.word(name), value, VALUE, declaration)
    elif not _implements_explicitly(walk, node):
        _declare(walk, node, name, value, VALUE, declaration)


def _implements_explicitly(walk: CSharpWalker, node: Node) -> bool:
    """Whether a member is written `I.Name`, and so is found only through that interface."""
    if (specifier := child_of(node, "explicit_interface_specifier")) is None:
        return False
    with walk.aside():
        type_of(walk, specifier.named_child(0))
    return True


on_indexer_declaration = on_event_declaration = on_property_declaration


def on_method_declaration(walk: CSharpWalker, node: Node) -> None:
    role = _METHOD_ROLES.get(node.type, "method")
    written = field(node, "returns") or field(node, "type")
    name = walk.word(field(node, "name"))
    if role == "operator":
        name = f"operator {walk.text(field(node, 'operator') or written)}"
    if not name:
        return
    named = f"~{name}" if role == "destructor" else field(node, "name") or name
    index = _define(walk, node, named, "function", role)
    if role in ("constructor", "destructor"):  # Its name changes with its class's.
        walk.also_use(field(node, "name"), walk.frame.holder, Role.TYPE)
        walk.no_use(field(node, "name"))
    defined, modifiers = walk.out.add(Defined(index)), modifiers_of(walk, node)
    if role != "destructor" and not _implements_explicitly(walk, node):
        _declare(walk, node, CONSTRUCTOR if role == "constructor" else name, defined, METHOD)
    listed = field(node, "parameters")
    with walk.function_body(index) as frame:
        scope = walk.scope
        type_parameters = read_type_parameters(walk, node)
        first = child_of(listed, "parameter")
        has_receiver = first is not None and "this" in modifiers_of(walk, first)
        target = _extended(walk, node, first) if first and has_receiver else None
        returns, parameters = type_of(walk, written), read_parameters(walk, listed)
        walk.frame.returns = walk.out.member(returns, "Result") if "async" in modifiers else returns
        for each in children_of(node, "constructor_initializer", *_CODE):
            walk.visit(each)
    extended = Extended(*target, parameters[0]) if target else None
    if role == "method" and (block := walk.frame.extended):
        extended, has_receiver = block, "static" not in modifiers
        parameters = [block.receiver, *parameters] if has_receiver else parameters
    signature = Signature(parameters, returns, type_parameters, walk.text(written))
    if child_of(node, *_CODE):
        signature.scope, signature.result = scope, walk.out.either(frame.results)
    walk.add_signature(index, signature)
    if extended is not None:
        walk.extend(extended.key, extended.target, name, defined, METHOD)
        signature = replace(signature, brought_by=_mark_extensions(walk), extends=extended.target)
        if has_receiver:
            signature.parameters, signature.receiver = parameters[1:], parameters[0].name or "this"
        walk.add_signature(index, signature)
    elif name == "Deconstruct":
        _declare_parts(walk, parameters)
    if name == "Main" and "static" in modifiers:
        walk.facts.is_script = True


on_constructor_declaration = on_destructor_declaration = on_method_declaration
on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
on_local_function_statement = on_method_declaration


def on_extension_declaration(walk: CSharpWalker, node: Node) -> None:
    if (receiver := child_of(node, "receiver_parameter")) is None:
        return
    with walk.block() as frame:
        read_type_parameters(walk, node)
        key, target = _extended(walk, node, receiver)
        name, type_ = field(receiver, "name"), declared_type(walk, receiver)
        walk.variable(name, type_)
        frame.extended = Extended(key, target, Parameter(walk.word(name), type_))
        walk.visit(child_of(node, "extension_body"))


def _mark_extensions(walk: CSharpWalker) -> str:
    """Bind the name that a using of the current class, or of its namespace, brings in."""
    frame, out = walk.frame, walk.out
    if frame.owner == NONE or frame.members == NONE:
        return ""
    name = EXTENSIONS_OF + f"{frame.namespace}.{walk.definitions[frame.owner].name}".lstrip(".")
    for scope in (out.namespace(frame.namespace or ROOT), walk.second_names()):
        if name not in walk.scopes[scope].names:
            out.bind(scope, name, out.add(Defined(frame.owner)), spaces=VALUE)
    return name


def _extended(walk: CSharpWalker, method: Node, first: Node) -> tuple[str, Ref]:
    """The name and an instance of the type that an extension method or block extends."""
    written = field(first, "type")
    key, names = key_of(walk, written), walk.facts.scopes[walk.scope].names
    if key not in names:
        return key, type_of(walk, written)
    # `T F<T>(this T x) where T : A` extends `A`, and `T` is whatever it is called on.
    bound = next(iter(bounds_of(walk, method).get(key, ())), None)
    target = type_of(walk, bound) or walk.out.builtin("Object")
    names[key][0].value = walk.out.first_of(walk.out.add(Receiver(target)), names[key][0].value)
    return key_of(walk, bound) or "Object", target
