"""Classes, variables, type aliases, templates and namespaces."""

from tree_sitter import Node

from ..._facts.expressions import ANY, TYPE, UNKNOWN, VALUE, Defined, Receiver, Record, Ref, TypeOf
from ..._facts.model import ASSIGNED, END, IMPORTED, LOCAL, NONE, Base, DeclarationKind
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, fields, first_line
from ..._lowering.visitor import MAX_NESTING
from ..._lowering.walker import Named
from .expressions import bind_local, construct, is_deduced, visit_initial
from .functions import (
    bind_implied,
    declare_function,
    enter_owners,
    extend,
    has_specifier,
    read_unparsed_calls,
    take_template,
)
from .namespaces import CONSTRUCTED, OBJECTS, OWN_NAMESPACE, REFERENCE, VARIABLES
from .types import (
    Declarator,
    Path,
    declare_template_parameters,
    path_of,
    read_declarator,
    type_of,
    value_of_path,
    value_type,
)
from .walker import CWalker

_BASES = ("type_identifier", "qualified_identifier", "template_type")
_UNNAMED = "(unnamed)"
_TAGGED = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")
_LISTS = ("argument_list", "initializer_list")


def _declare(
    walk: CWalker, name: Named, value: Ref, spaces: int, at: int, declaration: int = NONE
) -> None:
    if walk.frame.cls != NONE:
        members = walk.definitions[walk.frame.cls].members
        walk.bind_in(members, name, value, spaces=spaces, declaration=declaration)
    elif walk.frame.in_body:
        walk.bind(name, value, at, spaces, declaration)
    else:
        walk.names.publish(name, value, spaces, declaration=declaration)


def _declaration(walk: CWalker, node: Node, name: Node, kind: DeclarationKind) -> int:
    """Declare a name that has no node. A repeat, as in another `#if` branch, is a write of it."""
    if walk.frame.in_body:
        walk.no_use(name)
        return LOCAL
    key = (walk.frame.cls, walk.frame.namespace, walk.word(name))
    if key in walk.declared:
        walk.refer(name, walk.look_up(name, ANY, END), Role.WRITE)
    else:
        parent = walk.definition
        while parent != NONE and walk.definitions[parent].name == _UNNAMED:
            parent = walk.definitions[parent].parent
        doc = walk.file.comment_above(first_line(node))
        walk.declared[key] = walk.declaration(node, name, kind, doc=doc, parent=parent)
    return walk.declared[key]


def on_struct_specifier(walk: CWalker, node: Node) -> Ref:
    written, body = field(node, "name"), field(node, "body")
    type_parameters, whole = take_template(walk, node)
    if body is None:
        is_plain = written is not None and written.type == "type_identifier"
        if is_plain and walk.frame.cls == NONE and not walk.frame.in_body:
            walk.names.promise(walk.text(written), TYPE)
        if is_plain:
            walk.final_name(written, TYPE)
        return UNKNOWN
    if node.parent and node.parent.type == "type_definition":
        whole = node.parent
        written = written or read_declarator(walk, field(whole, "declarator"), 0).name
    path = path_of(written) if written else None
    *owners, name = [walk.word(each) for each in path.steps] if path else [""]
    index = walk.define(
        whole,
        path.steps[-1] if path and name else _UNNAMED,
        "class",
        node.type.removesuffix("_specifier"),
        parent=_named_parent(walk),
        header=walk.header(whole, body),
        doc=walk.file.comment_above(first_line(whole)),
        qualifier=".".join(owners),
    )
    definition, value = walk.definitions[index], walk.out.add(Defined(index))
    definition.hidden = not name or (walk.frame.in_body and not walk.is_cpp)
    definition.exported = walk.definition == NONE and not (
        walk.frame.internal or walk.names.is_source
    )
    definition.type_parameters = type_parameters
    # A specialisation's name still means the template, unless that has no body of its own.
    key, namespace = (name, TYPE), walk.names.current
    stands_in = key in namespace.promised and key not in namespace.defined
    constants: list[tuple[Node, int]] = []
    with walk.nested():
        if path and (path.steps[-1].type != "template_type" or (stands_in and type_parameters)):
            _bind_class(walk, index, path, value)
        bases = children_of(child_of(node, "base_class_clause"), *_BASES)
        definition.bases = [Base(type_of(walk, each), first_line(each)) for each in bases]
        for each in bases:
            walk.mark(each, Role.INHERIT)
        if path and path.steps[-1].type == "template_type":
            specialised = value_of_path(walk, path, TYPE)
            walk.also_use(field(path.steps[-1], "name"), specialised, Role.TYPE)
        with walk.type_body(index, walk.out.add(Receiver(value))) as frame:
            frame.cls, frame.in_body = index, False
            if walk.is_cpp:
                walk.out.open(walk.scope, frame.this)
                if frame.namespace:
                    bind_implied(walk, OWN_NAMESPACE, _namespace_value(walk))
            if node.type == "enum_specifier":
                constants = _read_enumerators(walk, body)
            else:
                walk.visit_children(body)
    if child_of(node, "class", "struct") is None:
        for each, declaration in constants:
            _publish_enumerator(walk, each, declaration)
    return value


def _read_enumerators(walk: CWalker, body: Node) -> list[tuple[Node, int]]:
    """Make an enum's constants its members, and give each one's name and declaration."""
    found: list[tuple[Node, int]] = []
    for each in body.named_children:
        if each.type == "enumerator" and (name := field(each, "name")):
            found.append((name, _declaration(walk, each, name, "enum_member")))
            bind_implied(walk, name, UNKNOWN, VALUE, found[-1][1])
            walk.visit(field(each, "value"))
        else:
            walk.visit(each)
    return found


def _publish_enumerator(walk: CWalker, name: Node, declaration: int) -> None:
    """The constants of a plain enum are seen around it, and in C even around a struct."""
    if walk.frame.in_body:
        walk.bind(name, UNKNOWN, name.start_byte, VALUE, declaration)
    elif walk.frame.cls != NONE and walk.is_cpp:
        bind_implied(walk, name, UNKNOWN, VALUE, declaration)
    else:
        walk.names.publish_unlisted(name, UNKNOWN, VALUE, declaration)


on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier


def _named_parent(walk: CWalker) -> int:
    definitions, index = walk.definitions, walk.definition
    while index != NONE and definitions[index].name == _UNNAMED and not walk.is_cpp:
        index = definitions[index].parent
    return index


def _bind_class(walk: CWalker, index: int, path: Path, value: Ref) -> None:
    definition = walk.definitions[index]
    if len(path.steps) > 1:
        definition.owner = enter_owners(walk, path)
        extend(walk, path, definition.owner, definition.name, value, TYPE)
        walk.names.link("::".join(map(walk.word, path.steps)), value, TYPE)
    elif walk.frame.cls == NONE and not walk.frame.in_body:
        walk.names.provide(definition.name, value, TYPE, external=True)
    else:
        _declare(walk, definition.name, value, TYPE, path.steps[0].start_byte)


def on_declaration(walk: CWalker, node: Node) -> None:
    written, declarators = field(node, "type"), fields(node, "declarator")
    if not declarators:
        value = walk.visit(written)
        if written and not (walk.is_cpp or field(written, "name") or walk.frame.cls == NONE):
            # The fields of an anonymous struct or union are the outer one's.
            walk.out.open(walk.definitions[walk.frame.cls].members, walk.out.instance(value))
        return
    base = type_of(walk, written)
    for each in declarators:
        found = read_declarator(walk, each, base)
        if found.function is None:
            _read_variable(walk, node, found, each.end_byte)
        elif walk.frame.in_body and walk.is_cpp and not has_specifier(walk, node, "extern"):
            # `Lock held(mutex);` is read as a prototype.
            construct(walk, written if found.is_plain else None, None, node)
            read_unparsed_calls(walk, (found.name or each).end_byte, each.end_byte, set())
            bind_local(walk, found, found.type, each.end_byte)
        elif written is not None or walk.frame.cls != NONE:
            declare_function(walk, node, found)


on_field_declaration = on_declaration


def _read_variable(walk: CWalker, node: Node, found: Declarator, end: int) -> None:
    out, written, value = walk.out, field(node, "type"), found.type
    initial = found.value or field(node, "value")
    initial = initial or field(node, "default_value")
    if is_deduced(node):
        if initial is not None and initial.type in _LISTS and initial.named_child_count == 1:
            initial = initial.named_children[0]
        # A variable can be given another function later, so it stands for no particular one.
        value = out.instance(walk.visit_stored(initial))
    elif initial is not None and initial.type in _LISTS and found.is_plain and walk.is_cpp:
        construct(walk, written, initial, node, value)
    elif initial is not None:
        visit_initial(walk, initial, value)
    elif walk.frame.in_body and walk.is_cpp and found.is_plain:
        walk.call(out.member(value, CONSTRUCTED), "", node)
    name = found.name
    if name and name.type == "identifier" and not initial and has_specifier(walk, node, "extern"):
        definition = walk.names.variable_elsewhere(walk.word(name))
        walk.refer(name, definition, Role.IMPORT)
        _declare(walk, name, value, OBJECTS, end, ASSIGNED)
        _declare(walk, name, definition, OBJECTS, end, IMPORTED)
    elif walk.frame.in_body:
        bind_local(walk, found, value, end)
    elif name and name.type == "qualified_identifier":
        value_of_path(walk, path_of(name), VALUE)
        walk.mark(name, Role.WRITE)
    elif name and name.type.endswith("identifier"):
        declaration = _declaration(walk, node, name, _kind_of(walk, node, found))
        _declare(walk, name, value, OBJECTS, end, declaration)
        if walk.frame.cls == NONE and not has_specifier(walk, node, "static"):
            walk.names.link(walk.word(name), UNKNOWN, VARIABLES, declaration)
        elif walk.frame.cls != NONE and walk.is_cpp and not (found.is_plain or found.pointer):
            bind_implied(walk, REFERENCE + walk.word(name), out.builtin("_integer"))


def _kind_of(walk: CWalker, node: Node, found: Declarator) -> DeclarationKind:
    if walk.frame.cls != NONE and not has_specifier(walk, node, "static"):
        return "field"
    # In `const char *p`, it is not `p` that is constant.
    if has_specifier(walk, node, "constexpr") or has_specifier(
        walk, found.pointer or node, "const"
    ):
        return "constant"
    return "variable" if walk.frame.cls == NONE else "field"


def on_type_definition(walk: CWalker, node: Node) -> None:
    written = field(node, "type")
    base = type_of(walk, written)
    tag = written and written.type in _TAGGED and field(written, "name")
    if written and tag and not (walk.is_cpp or walk.frame.in_body or field(written, "body")):
        walk.names.promise(walk.text(tag), TYPE)
    for each in fields(node, "declarator"):
        found = read_declarator(walk, each, base)
        if found.name is None or walk.text(found.name) != walk.text(tag or None):
            _alias(walk, found.name, value_type(walk, found), [], node)
            continue
        # In `typedef struct A A`, the tag already means the type.
        walk.final_name(found.name, TYPE)


def on_alias_declaration(walk: CWalker, node: Node) -> None:
    parameters, _ = take_template(walk, node)
    value = type_of(walk, field(node, "type"))
    _alias(walk, field(node, "name"), value, parameters, node)


def _alias(walk: CWalker, name: Node | None, value: Ref, parameters: list[Ref], node: Node) -> None:
    if name is None:
        return
    # `typedef struct { … } A` has given the struct itself that name.
    names_struct = name.start_byte in walk.log.declared
    if names_struct and not walk.is_cpp:
        return
    out, declaration = (
        walk.out,
        NONE if names_struct else _declaration(walk, node, name, "type_alias"),
    )
    value = value if parameters else out.first_of(out.add(TypeOf(value)), value)
    if walk.is_cpp or walk.frame.in_body:
        _declare(walk, name, out.alias(parameters, value), TYPE, node.end_byte, declaration)
    else:
        walk.names.publish_unlisted(name, value, TYPE, declaration)


def on_template_declaration(walk: CWalker, node: Node) -> None:
    whole = walk.template[1] if walk.template else node
    with walk.block():
        walk.template = (declare_template_parameters(walk, field(node, "parameters")), whole)
        walk.visit(node.named_children[-1] if node.named_child_count > 1 else None)
    walk.template = None


on_template_instantiation = CWalker.skip  # It declares nothing new.


def on_friend_declaration(walk: CWalker, node: Node) -> None:
    """A friend that is defined in a class is a member of the namespace around it."""
    with walk.nested() as frame:
        frame.cls = NONE
        walk.visit_each(children_of(node, "function_definition", "declaration"))


def on_namespace_definition(walk: CWalker, node: Node) -> None:
    with walk.nested() as frame:
        if (written := field(node, "name")) is None:
            frame.internal = True
        elif walk.text(node.child(0)) == "inline":
            # Its members are the outer namespace's too.
            _declare(walk, walk.text(written), _namespace_value(walk), TYPE, node.start_byte)
        else:
            for step in path_of(written).steps[:MAX_NESTING]:
                walk.no_use(step)
                walk.names.enter(walk.word(step))
        walk.visit(field(node, "body"))


def _namespace_value(walk: CWalker) -> Ref:
    return walk.out.add(Record(walk.names.current.scope))


def on_namespace_alias_definition(walk: CWalker, node: Node) -> None:
    if node.named_child_count > 1:
        value = value_of_path(walk, path_of(node.named_children[-1]), TYPE)
        _declare(walk, field(node, "name"), value, TYPE, node.end_byte)


def on_using_declaration(walk: CWalker, node: Node) -> None:
    if not node.named_child_count:
        return
    path = path_of(node.named_children[-1])
    if walk.text(node.child(1)) == "namespace":
        walk.names.use(value_of_path(walk, path, TYPE), at_top=not walk.frame.in_body)
        return
    walk.refer(path.steps[-1], value_of_path(walk, path, VALUE | TYPE), Role.IMPORT)
    if walk.frame.cls == NONE:  # In a class it names a base's member, which is found anyway.
        for space in (VALUE, TYPE):
            value = value_of_path(walk, path, space)
            _declare(walk, path.steps[-1], value, space, node.end_byte, IMPORTED)
