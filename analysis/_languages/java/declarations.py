"""Java's files, imports, classes and their members."""

from tree_sitter import Node

from ..._facts.expressions import AS_ASKED, METHOD, TYPE, UNKNOWN, VALUE, Defined, Function, Ref
from ..._facts.model import IMPORTED, NONE, Base, DeclarationKind, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.namespaces import CONSTRUCTOR, ROOT
from ..._lowering.syntax import child_of, children_of, field, fields, first_line, operands
from ..._lowering.walker import Named
from .annotations import ANNOTATIONS, annotate, read_annotations
from .expressions import PARAMETERS, PRIVATE, arguments_of, read_parameters
from .imports import DEFAULT_PACKAGE, split_import
from .types import array_of, class_of, name_in, or_standard, simple_name, type_arguments_of
from .walker import JavaWalker

FUNCTIONAL_METHOD = "<call>"
"""A second name for an interface's only abstract method, which a lambda stands for."""

_ROLES = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_METHODS_OF_OBJECT = frozenset({"equals", "hashCode", "toString"})


def on_root(walk: JavaWalker, node: Node) -> None:
    declaration = child_of(node, "package_declaration")
    package = ".".join(map(walk.text, _segments_of(declaration)))
    if declaration is not None and not children_of(node, *_ROLES):
        # Elsewhere than in `package-info.java`, the comment there is a licence.
        walk.facts.doc = walk.comment_above(declaration)
    walk.declare_into(package or DEFAULT_PACKAGE)
    walk.out.open(0, walk.names_in(walk.out.module(package or DEFAULT_PACKAGE)))
    walk.visit_children(node)
    walk.out.open(0, walk.out.module(ROOT))
    walk.import_what_is_used(package)


def on_package_declaration(walk: JavaWalker, node: Node) -> None:
    walk.visit_each(children_of(node, *ANNOTATIONS))


def on_module_declaration(walk: JavaWalker, node: Node) -> None:
    walk.visit_each(children_of(node, *ANNOTATIONS))
    services = ("uses_module_directive", "provides_module_directive")
    for directive in children_of(field(node, "body"), *services):
        for each in operands(directive):
            class_of(walk, each)


def _segments_of(declaration: Node | None) -> list[Node]:
    segments: list[Node] = []
    node = child_of(declaration, "scoped_identifier", "identifier")
    while node is not None:
        segments.append(field(node, "name") or node)
        node = field(node, "scope")
    return segments[::-1]


def on_import_declaration(walk: JavaWalker, node: Node) -> None:
    if not (written := _segments_of(node)):
        return
    segments = [walk.text(each) for each in written]
    out, dotted = walk.out, ".".join(segments)
    static, wildcard = bool(child_of(node, "static")), bool(child_of(node, "asterisk"))
    holder = segments[:-1] if static and not wildcard else segments
    package, names = split_import(holder, int(static or not wildcard))
    target = walk.out.module(package or ROOT)
    value = target
    for name in written[len(holder) - len(names) : len(holder)]:
        value = walk.member(value, name, TYPE)
        target = out.member(target, walk.text(name), TYPE)
    value = or_standard(walk, value, ".".join(holder))
    if wildcard:
        out.open(0, walk.names_in(value))
    elif static:
        out.bind(0, segments[-1], out.member(value, segments[-1], AS_ASKED))
        walk.member(value, written[-1])
    else:
        walk.bind_in(0, segments[-1], value, spaces=TYPE, declaration=IMPORTED)
    source, taken = (f"{dotted}.*", []) if wildcard else (dotted, segments[-1:])
    walk.add_import(node, source, taken, target)


def _modifiers_of(node: Node) -> set[str]:
    listed = child_of(node, "modifiers")
    return {each.type for each in (listed.children if listed else ())}


def _define(walk: JavaWalker, node: Node, kind: str, role: str) -> int:
    index = walk.define(node, field(node, "name"), kind, role)
    listed, body = child_of(node, "modifiers"), field(node, "body")
    with walk.nested():
        walk.definition = index
        annotate(walk, read_annotations(walk, node))
    annotations = children_of(listed, *ANNOTATIONS)
    start = node.start_byte
    for each in listed.children if listed else ():
        if each.type not in ANNOTATIONS and not each.is_extra:
            break
        start = each.end_byte
    walk.decorate(index, [(walk.field_text(each, "name"), each) for each in annotations])
    public = bool(child_of(listed, "public", "protected")) or (
        walk.in_interface() and not child_of(listed, "private")
    )
    walk.describe(index, walk.header(node, body, start), walk.comment_above(node), public)
    return index


def _read_type_parameters(walk: JavaWalker, node: Node) -> list[Ref]:
    variables: list[Ref] = []
    for each in operands(child_of(node, "type_parameters")):
        walk.visit_each(children_of(each, *ANNOTATIONS))
        bound = walk.out.either(walk.visit_operands(child_of(each, "type_bound")))
        variables.append(walk.type_parameter(child_of(each, "type_identifier"), bound))
    return variables


def on_class_declaration(walk: JavaWalker, node: Node) -> None:
    if not (name := walk.field_text(node, "name")):
        return
    out, index = walk.out, _define(walk, node, "class", _ROLES[node.type])
    definition, cls = walk.definitions[index], out.add(Defined(index))
    walk.declare(name, cls, TYPE | METHOD, node.start_byte)  # Kotlin calls it, with no `new`.
    if walk.scope == 0 and walk.frame.members:
        out.bind(0, name, cls, spaces=TYPE)
    with walk.block():
        walk.definition = index
        definition.type_parameters = _read_type_parameters(walk, node)
        for clause in children_of(node, "superclass", "super_interfaces", "extends_interfaces"):
            relation = "implements" if clause.type == "super_interfaces" else "inherits"
            for base in operands(child_of(clause, "type_list") or clause):
                definition.bases.append(Base(walk.visit(base), first_line(base), relation))
                walk.mark(name_in(base), Role.INHERIT)
        walk.visit(child_of(node, "permits"))
        if definition.role == "enum":
            definition.bases.append(Base(out.builtin("Enum"), 0, ""))
        with walk.class_body(index, cls):
            walk.visit(field(node, "body"))
            _supply_members(walk, node, definition.role, out.instance(cls))


on_interface_declaration = on_enum_declaration = on_class_declaration
on_record_declaration = on_annotation_type_declaration = on_class_declaration


def _supply(
    walk: JavaWalker, name: str, parameters: list[Parameter], returns: Ref, declaration: int = NONE
) -> None:
    """A method that the compiler writes unless the class has its own."""
    bindings = walk.facts.scopes[walk.frame.members].names.get(name, ())
    if not any(each.spaces & METHOD for each in bindings):
        walk.declare(name, walk.out.function(parameters, returns), METHOD, declaration=declaration)


def _supply_members(walk: JavaWalker, node: Node, role: str, instance: Ref) -> None:
    if role == "enum":
        _supply(walk, "values", [], walk.out.builtin("_Array", instance))
        _supply(walk, "valueOf", [Parameter("name")], instance)
    elif role == "record":
        with walk.block():
            components = read_parameters(walk, listed := field(node, "parameters"))
        for each, written in zip(components, children_of(listed, *PARAMETERS), strict=True):
            name = field(child_of(written, "variable_declarator") or written, "name")
            declaration = walk.declaration(written, name, "field", doc=walk.comment_above(written))
            walk.declare(name, each.type, VALUE, declaration=declaration)
            _supply(walk, each.name, [], each.type, declaration)
        _supply(walk, CONSTRUCTOR, components, UNKNOWN)
        _supply(walk, "<components>", components, UNKNOWN)
    elif (
        role == "interface"
        and len(abstract := walk.abstract_methods.get(walk.frame.owner, ())) == 1
    ):
        walk.declare(FUNCTIONAL_METHOD, walk.out.add(Function(abstract[0])), METHOD)
        # Kotlin's name for it, in a space where it hides no method of Java's.
        walk.declare("invoke", walk.out.add(Function(abstract[0])), TYPE)


def _anonymous(walk: JavaWalker, body: Node, name: str, base: Ref) -> Ref:
    index, cls = walk.anonymous_class(body, name)
    walk.definitions[index].bases.append(Base(base, first_line(body), ""))
    with walk.class_body(index, cls):
        walk.visit(body)
    return walk.out.instance(cls)


def on_object_creation_expression(walk: JavaWalker, node: Node) -> Ref:
    if (written := field(node, "type")) is None:
        return UNKNOWN
    name, outer = simple_name(walk, written), node.children[0]
    if outer.type == "new":
        cls = class_of(walk, written)
    else:
        cls = walk.member(walk.visit(outer), name_in(written), TYPE)
    walk.visit_each(children_of(node, "type_arguments", *ANNOTATIONS))
    walk.mark(name_in(written), Role.CALL)
    made = walk.call(cls, name, written, arguments_of(node), type_arguments_of(walk, written))
    body = child_of(node, "class_body")
    return _anonymous(walk, body, name, made) if body else made


def on_enum_constant(walk: JavaWalker, node: Node) -> None:
    named = field(node, "name")
    if named is None or walk.frame.owner == NONE:
        return
    cls = walk.out.add(Defined(walk.frame.owner))
    declaration = walk.declaration(node, named, "enum_member", doc=walk.comment_above(node))
    walk.declare(named, walk.out.instance(cls), VALUE, declaration=declaration)
    walk.visit(child_of(node, "modifiers"))
    walk.implied_call(cls, arguments_of(node))
    if body := field(node, "body"):
        _anonymous(walk, body, walk.text(named), walk.out.instance(cls))


def _declare_member(
    walk: JavaWalker, name: Named, value: Ref, space: int, private: bool, declaration: int = NONE
) -> None:
    if not private or walk.frame.owner == NONE:
        walk.declare(name, value, space, declaration=declaration)
        return
    walk.declare(name, value, PRIVATE[space], declaration=declaration)
    with_inherited = walk.out.member(walk.frame.this, walk.word(name), space | PRIVATE[space])
    walk.bind(name, with_inherited, spaces=space, declaration=IMPORTED)


def on_field_declaration(walk: JavaWalker, node: Node) -> None:
    annotations = read_annotations(walk, node)
    modifiers, declared = _modifiers_of(node), walk.visit(field(node, "type"))
    is_constant = {"static", "final"} <= modifiers or node.type == "constant_declaration"
    kind: DeclarationKind = "constant" if is_constant else "field"
    doc = walk.comment_above(node)
    for each in fields(node, "declarator"):
        type_ = array_of(walk, declared, field(each, "dimensions"))
        declaration = walk.declaration(node, named := field(each, "name"), kind, doc=doc)
        annotate(walk, annotations, declaration)
        value = walk.visit_as(written := field(each, "value"), type_)
        if is_constant and written and written.type == "decimal_integer_literal":
            value = walk.out.text(value, [walk.text(written)])  # It may be part of a text.
        held = walk.out.holding(type_, value)
        _declare_member(walk, named, held, VALUE, "private" in modifiers, declaration)


on_constant_declaration = on_field_declaration


def on_method_declaration(walk: JavaWalker, node: Node) -> None:
    if not (name := walk.field_text(node, "name")):
        return
    is_constructor = "constructor" in node.type
    index = _define(walk, node, "function", "constructor" if is_constructor else "method")
    modifiers, body = _modifiers_of(node), field(node, "body")
    private = "private" in modifiers and not is_constructor
    defined = walk.out.add(Defined(index))
    _declare_member(walk, CONSTRUCTOR if is_constructor else name, defined, METHOD, private)
    with walk.function_body(index) as frame:
        type_parameters = _read_type_parameters(walk, node)
        written = field(node, "type")
        frame.returns = array_of(walk, walk.visit(written), child_of(node, "dimensions"))
        parameters = read_parameters(walk, field(node, "parameters"))
        signature = Signature(parameters, frame.returns, type_parameters, walk.text(written))
        walk.visit_each(children_of(node, "throws", *ANNOTATIONS))
        walk.visit(field(node, "value"))  # The default of an annotation's element.
        walk.visit(body)
        signature.scope, signature.result = walk.scope, walk.out.either(frame.results)
    added = walk.add_signature(index, signature)
    if body is None and name not in _METHODS_OF_OBJECT:
        walk.abstract_methods.setdefault(walk.frame.owner, []).append(added)
    if name == "main" and "static" in modifiers:
        walk.facts.is_script = True


on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
on_annotation_type_element_declaration = on_method_declaration


def on_block(walk: JavaWalker, node: Node) -> None:
    # An initializer block stands among members, but what it declares is local.
    with walk.block() as frame:
        frame.members, frame.block_end = NONE, node.end_byte
        walk.visit_children(node)
