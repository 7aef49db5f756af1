"""Classes, interfaces, enums and type aliases."""

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Call,
    Defined,
    Receiver,
    Record,
    Ref,
    Super,
    TypeOf,
)
from ..._facts.model import NONE, Base, Definition
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, field, fields, first_line, last_line, operands
from .annotations import (
    annotation,
    bodiless_signature,
    qualified_name,
    stated_type,
    type_arguments,
    type_member,
    type_parameters,
)
from .declarations import declare
from .functions import call_decorators, define, method
from .syntax import flattened, is_function, is_path
from .walker import CALL, NAMESPACE, Hint, ScriptWalker, This

_ANONYMOUS = "(anonymous)"
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
# The role of each kind of declaration, and the spaces in which it binds its name.
_DECLARATIONS = {
    "class_declaration": ("class", ANY),
    "abstract_class_declaration": ("class", ANY),
    "interface_declaration": ("interface", TYPE | NAMESPACE),
    "type_alias_declaration": ("type", TYPE | NAMESPACE),
    "enum_declaration": ("enum", ANY),
}


def on_class_declaration(walk: ScriptWalker, node: Node) -> None:
    role, spaces = _DECLARATIONS[node.type]
    _declare_type(walk, node, replace(walk.hint(node), name=field(node, "name"), role=role), spaces)


on_abstract_class_declaration = on_class_declaration
on_interface_declaration = on_enum_declaration = on_class_declaration


def on_class(walk: ScriptWalker, node: Node) -> Ref:
    hint, own_name = walk.hint(node), field(node, "name")
    name = own_name or (hint.name if hint.role == "function" else "") or _ANONYMOUS
    hint = replace(hint, name=name, role="class")
    with walk.block():
        return _declare_type(walk, node, hint, ANY if own_name else 0)


def on_type_alias_declaration(walk: ScriptWalker, node: Node) -> None:
    if _object_parts(walk, node):
        on_class_declaration(walk, node)
        return
    name = field(node, "name")
    declaration = declare(walk, walk.hint(node).whole or node, name, "type_alias")
    with walk.block() as frame:
        frame.qualifier = ".".join(filter(None, (frame.qualifier, walk.text(name))))
        alias = Alias(tuple(type_parameters(walk, node)), annotation(walk, field(node, "value")))
    walk.hoist(name, walk.out.add(alias), TYPE, declaration=declaration)
    walk.hoist(name, UNKNOWN, NAMESPACE, declaration=declaration)


def _object_parts(walk: ScriptWalker, alias: Node) -> list[Node]:
    """The parts of `A & {…}`, or the `{…}` alone, if an alias is as good as an interface."""
    parts = flattened(field(alias, "value"), "intersection_type")
    variables = {walk.field_text(p, "name") for p in operands(field(alias, "type_parameters"))}
    members: set[str] = set()
    for part in parts:
        is_named = part.type.endswith(("type_identifier", "generic_type"))
        if part.type == "object_type":
            members.update(each.type for each in operands(part))
        elif not is_named or walk.text(part) in variables:
            return []
    return parts if members - {"index_signature"} else []


def _declare_type(walk: ScriptWalker, node: Node, hint: Hint, spaces: int) -> Ref:
    if not walk.word(hint.name):
        walk.visit_children(node)
        return UNKNOWN
    decorators = fields(node, "decorator")
    if hint.whole and hint.whole.type == "export_statement":
        decorators = fields(hint.whole, "decorator") + decorators
    index = _merged(walk, node, hint, decorators)
    definition, cls = walk.definitions[index], walk.out.add(Defined(index))
    walk.hoist(hint.name, cls, spaces)
    with walk.nested() as frame:
        walk.definition, frame.qualifier = index, ""
        walk.decorate(index, call_decorators(walk, decorators), repeats=True)
        walk.scope = frame.block = walk.out.scope(walk.scope, deferred=True, hoists=True)
        definition.type_parameters = type_parameters(walk, node, definition.type_parameters)
        frame.this = walk.out.add(Receiver(cls))
        if hint.role == "class":
            _class_body(walk, node, definition, _heritage(walk, node, definition))
        elif hint.role == "enum":
            _enum_body(walk, node, definition)
        else:
            _interface(walk, node, definition)
    return cls


def _enum_body(walk: ScriptWalker, node: Node, definition: Definition) -> None:
    members = walk.out.scope()
    for scope in (definition.statics, walk.frame.block):
        walk.out.open(scope, walk.out.add(Record(members)))
    for member in operands(field(node, "body")):
        name = walk.key(field(member, "name") or member)
        declaration = declare(walk, member, name, "enum_member")
        value = walk.out.holding(UNKNOWN, walk.visit(field(member, "value")))
        walk.hoist(name, value, VALUE | TYPE, members, declaration)


def _merged(walk: ScriptWalker, node: Node, hint: Hint, decorators: list[Node]) -> int:
    """The definition for a declaration. Those of one name in one block are one type."""
    key = (walk.frame.block, walk.word(hint.name))
    if walk.typed and key in walk.types:
        definition = walk.definitions[walk.types[key]]
        walk.name_definition(walk.types[key], node, hint.name)
        span = (first_line(hint.whole or node), last_line(node))
        if hint.role == "class":
            definition.role = "class"
            definition.spans.insert(0, span)
        else:
            definition.spans.append(span)
    else:
        walk.types[key] = define(walk, node, "class", hint, decorators)
        definition = walk.definitions[walk.types[key]]
        definition.members, definition.statics = walk.out.scope(), walk.out.scope()
        definition.hidden = definition.name == _ANONYMOUS
    return walk.types[key]


def _heritage(walk: ScriptWalker, node: Node, definition: Definition) -> Ref:
    """Record a class's supertypes, and give the class that it extends."""
    out, base_class, extended = walk.out, UNKNOWN, []
    for clause in operands(child_of(node, "class_heritage")):
        if clause.type == "implements_clause":
            definition.bases += _bases(walk, clause, "implements")
            continue
        written = field(clause, "value") if clause.type == "extends_clause" else clause
        base_class = walk.visit(written)
        if is_path(written):
            walk.mark(written, Role.INHERIT)
        base = out.instance(base_class, type_arguments(walk, clause))
        call = walk.facts.expressions[base_class]
        if isinstance(call, Call):  # A mixin has the members of the classes it is given.
            types = [base, *map(out.instance, call.arguments)]
            extended = [Base(each, first_line(clause), "") for each in types]
        else:
            extended = [Base(base, first_line(clause))]
    definition.bases[:0] = extended
    return base_class


def _bases(walk: ScriptWalker, clause: Node | None, relation: str) -> list[Base]:
    """Members come through any alias, such as `Omit<A, "x">`, but that is no supertype.

    So the edge is asked for among the namespaces, where an alias means nothing.
    """
    bases: list[Base] = []
    for node in operands(clause):
        named = field(node, "name") if node.type == "generic_type" else node
        walk.mark(named, Role.INHERIT)
        supertype = walk.out.instance(qualified_name(walk, named, NAMESPACE))
        bases.append(Base(annotation(walk, node), first_line(node), ""))
        bases.append(Base(supertype, first_line(node), relation))
    return bases


def _interface(walk: ScriptWalker, node: Node, definition: Definition) -> None:
    definition.bases += _bases(walk, child_of(node, "extends_type_clause"), "inherits")
    members, scope = operands(field(node, "body")), definition.members
    for part in _object_parts(walk, node):
        if part.type == "object_type":
            members += operands(part)
        else:
            definition.bases.append(Base(annotation(walk, part), first_line(part), ""))
    for member in members:
        if member.type == "method_signature":
            method(walk, member, Hint(this=This(walk.frame.this, scope), scope=scope))
        elif member.type in ("call_signature", "construct_signature"):
            # A definition with no node, so that the linker chooses among its overloads.
            index = walk.define(member, CALL, "function", "method", scope=scope)
            if not walk.definitions[index].hidden:
                walk.definitions[index].hidden = True
                walk.hoist(CALL, walk.out.add(Defined(index)), VALUE, scope)
            walk.add_signature(index, bodiless_signature(walk, member))
        else:
            type_member(walk, member, scope)


def _class_body(walk: ScriptWalker, node: Node, definition: Definition, base_class: Ref) -> None:
    out, frame = walk.out, walk.frame
    on_instance = This(frame.this, definition.members, out.add(Super(frame.this)), base_class)
    on_class = This(out.add(TypeOf(frame.this)), definition.statics, base_class, base_class)
    decorators: list[Node] = []
    for member in operands(field(node, "body")):
        if member.type == "decorator":
            decorators.append(member)
            continue
        this = frame.receiver = (
            on_class if child_of(member, "static", "static get") else on_instance
        )
        decorators += fields(member, "decorator")
        if member.type in _METHODS:
            method(walk, member, Hint(this=this, scope=this.members), decorators)
        elif member.type.endswith("field_definition"):
            _field(walk, member, this, decorators)
        elif member.type == "index_signature":
            type_member(walk, member, this.members)
        else:
            walk.visit(member)
        decorators = []


def _field(walk: ScriptWalker, node: Node, this: This, decorators: list[Node]) -> None:
    name = walk.key(field(node, "name") or field(node, "property"))
    written, initial = field(node, "type"), field(node, "value")
    declared, defined = stated_type(walk, written, node), None
    if initial is not None and is_function(initial):
        hint = Hint(declared, name, node, role="method", this=this, scope=this.members)
        value, declared = walk.visit_with(initial, hint), UNKNOWN
        defined = walk.facts.expressions[value]
    else:
        value = walk.stored(
            walk.visit_with(initial, Hint(declared, qualifier=walk.word(name))), node
        )
    is_method = isinstance(defined, Defined)
    declaration = NONE if is_method else declare(walk, node, name, "field")
    if isinstance(defined, Defined):
        with walk.nested():
            walk.definition = defined.definition
            walk.decorate(walk.definition, call_decorators(walk, decorators), repeats=True)
    else:
        call_decorators(walk, decorators, declaration)
    fixed = bool(written or declared or is_method or (walk.typed and walk.out.type_of(value)))
    walk.bind_in(
        this.members, name, walk.with_declared(declared, value), 0, 0, ANY, fixed, declaration
    )
