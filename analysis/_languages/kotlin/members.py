"""Kotlin's functions, properties and extensions, and what every declaration has in common."""

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    METHOD,
    TYPE,
    UNKNOWN,
    Defined,
    Function,
    Receiver,
    Record,
    Ref,
    TypeVariable,
)
from ..._facts.model import ACCESSORS, LOCAL, NONE, Signature
from ..._lowering.frames import Nested
from ..._lowering.syntax import (
    child_of,
    children_of,
    comment_text,
    first_line,
    last_line,
    lines_of,
    operands,
)
from ..._lowering.walker import Named
from .annotations import annotation_type
from .expressions import bind_declared
from .for_java import declare_accessors
from .types import (
    INVOKE,
    TYPES,
    after,
    class_of,
    declared_type,
    initializer,
    modifiers_of,
    read_parameters,
    read_type_parameters,
    receive,
    simple_name,
    spaces_of,
)
from .walker import KotlinFrame, KotlinWalker, identifier_in

BODIES = ("class_body", "enum_class_body")
DECLARED_IN = "@"
"""Before a top-level name: its file. A property's own value would lead to its type's file."""


def doc_of(walk: KotlinWalker, node: Node) -> str:
    # The grammar puts a comment that follows the imports inside the last of them.
    previous = node.prev_named_sibling
    line = first_line(walk.detached.get(node.start_byte, [node])[0])
    if previous is None or previous.type not in ("import_list", "package_header"):
        return walk.comment_above(node, line)
    while previous.named_child_count:
        previous = previous.named_children[-1]
    is_above = previous.is_extra and last_line(previous) >= line - 1
    return comment_text(walk.text(previous)) if is_above else ""


def define(
    walk: KotlinWalker, node: Node, name: Named, kind: str, role: str, qualifier: str = ""
) -> int:
    keyword = child_of(node, "constructor", "companion") if isinstance(name, str) else None
    first = walk.detached.get(node.start_byte, [node])[0]
    index = walk.define(node, name, kind, role, qualifier=qualifier, keyword=keyword, first=first)
    walk.visit_each(annotations := walk.annotations_on(node))
    start = node.start_byte
    for each in annotations:
        if each.start_byte >= start and not walk.source[start : each.start_byte].strip():
            start = each.end_byte
    walk.decorate(index, [(simple_name(walk, annotation_type(each)), each) for each in annotations])
    for each in annotations:
        walk.out.annotate(walk.annotations.get(each.start_byte, UNKNOWN), lines_of(each), index)
    header = walk.header(node, child_of(node, *BODIES, "function_body", "getter", "{"), start)
    public = walk.frame.members != NONE and not modifiers_of(walk, node) & {"private", "internal"}
    walk.describe(index, header, doc_of(walk, node), public)
    return index


def declare_as(
    walk: KotlinWalker,
    node: Node,
    name: Named,
    value: Ref,
    spaces: int,
    at: int = 0,
    declaration: int = NONE,
) -> None:
    if walk.scope == 0 and "private" in modifiers_of(walk, node):
        walk.bind(name, value, spaces=spaces, declaration=declaration)
    else:
        walk.declare(name, value, spaces, at or node.start_byte, declaration)


def _note_file_of(walk: KotlinWalker, name: str, declaration: int) -> None:
    if walk.scope == 0:
        walk.declare(DECLARED_IN + name, walk.out.add(Record(0)), ANY, declaration=declaration)


def initializer_code(walk: KotlinWalker, scope: int = NONE) -> Nested[KotlinFrame]:
    """Walk code that runs as part of the primary constructor, or else inside `scope`."""
    if walk.frame.members == NONE:
        scope = walk.scope
    elif scope == NONE:
        scope = walk.initializing.get(walk.frame.owner, walk.scope)
    return walk.function_body(scope=walk.out.scope(scope))


def _receiver(walk: KotlinWalker, node: Node, label: str) -> tuple[str, Ref]:
    """Read an extension's receiver, giving the name and an instance of the type extended."""
    if (written := child_of(node, "receiver_type")) is None:
        return "", UNKNOWN
    name = simple_name(walk, written)
    listed = operands(child_of(node, "type_parameters"))
    if variable := next((each for each in listed if walk.name_of(each) == name), None):
        # `fun <T : A> T.f(): T` extends `A`, and `T` is whatever it is called on.
        bound = child_of(variable, *TYPES)
        target = walk.visit(bound) or walk.out.builtin("Any")
        this = walk.out.first_of(walk.out.add(Receiver(target)), walk.out.add(TypeVariable()))
        walk.facts.scopes[walk.scope].names.pop(name, None)
        walk.local(name, this, spaces=TYPE)
        name = simple_name(walk, bound) or "Any"
    else:
        this = target = walk.visit(written)
    walk.scope = walk.out.scope(walk.scope)
    receive(walk, this, label)
    return walk.imported.get(name, [name])[0].rpartition(".")[2], target


def _extend(
    walk: KotlinWalker,
    node: Node,
    name: str,
    receiver: tuple[str, Ref],
    value: Ref,
    spaces: int,
    index: int,
) -> None:
    """Add an extension, which is the definition at `index`, to its receiver's type."""
    is_private = walk.scope != 0 or "private" in modifiers_of(walk, node)
    prefix = walk.private_prefix if is_private else walk.package
    is_property = walk.definitions[index].role == "property"
    declaration = ACCESSORS - index
    walk.extend(*receiver, f"{prefix}.{name}", value, spaces, declaration if is_property else NONE)
    _note_file_of(walk, name, declaration)


def on_function_declaration(walk: KotlinWalker, node: Node) -> None:
    if not (name := walk.name_of(node)):
        return
    extended = simple_name(walk, child_of(node, "receiver_type"))
    in_class = walk.frame.owner != NONE and walk.frame.members != NONE
    role = "extension function" if extended else "method" if in_class else "function"
    index = define(walk, node, identifier_in(node), "function", role, extended)
    if extended and walk.frame.members == NONE:
        walk.private_extensions.add(name)
    body, written = child_of(node, "function_body"), child_of(node, *TYPES)
    with walk.function_body(index):
        type_parameters = read_type_parameters(walk, node)
        receiver = _receiver(walk, node, name)
        walk.scope = walk.out.scope(walk.scope)
        parameters = read_parameters(walk, child_of(node, "function_value_parameters"))
        walk.frame.returns = walk.visit(written)
        result = walk.visit(body)
        returns = walk.frame.returns or result
        signature = Signature(parameters, returns, type_parameters, walk.text(written))
        signature.scope = walk.scope
        signature.result = walk.out.either((result, *walk.frame.results))
    added = walk.add_signature(index, signature)
    if receiver[1]:
        _extend(walk, node, name, receiver, walk.out.add(Defined(index)), METHOD, index)
    else:
        declare_as(walk, node, name, walk.out.add(Defined(index)), METHOD)
    if in_class and body is None and "fun interface" in walk.definitions[walk.frame.owner].header:
        walk.declare(INVOKE, walk.out.add(Function(added)), METHOD)
    if name == "main" and not in_class:
        walk.facts.is_script = True


def on_property_declaration(walk: KotlinWalker, node: Node) -> None:
    declared, written = child_of(node, "variable_declaration"), initializer(node)
    if declared is None:
        value = walk.visit(written)
        for each in children_of(node, "multi_variable_declaration"):
            bind_declared(walk, each, value, node.end_byte)
        return
    name = walk.name_of(declared)
    walk.visit_each(walk.annotations_on(node))
    with initializer_code(walk):
        type_ = declared_type(walk, declared)
        value = walk.visit_as(written, type_)
        for delegate in operands(child_of(node, "property_delegate")):
            value = walk.out.member(walk.visit(delegate), "value")
    index, receiver, computed = _accessors(walk, node, identifier_in(declared), type_ or value)
    value = walk.out.holding(type_, value or computed) if type_ else value or computed
    spaces = spaces_of(declared, written)
    if receiver[1]:
        _extend(walk, node, name, receiver, value, spaces, index)
    else:
        named = identifier_in(declared)
        declaration = _stored_property(walk, node, named) if index == NONE else ACCESSORS - index
        declare_as(walk, node, named, value, spaces, node.end_byte, declaration)
        _note_file_of(walk, name, declaration)
        if not modifiers_of(walk, node) & {"private", "const"}:
            declare_accessors(walk, node, name, value, declaration)
        if declaration >= 0:
            walk.annotate(walk.annotations_on(node), declaration)


def _stored_property(walk: KotlinWalker, node: Node, name: Node | None) -> int:
    """Declare a `val` or a `var` that has no node."""
    if walk.frame.members == NONE:
        walk.no_use(name)
        return LOCAL
    kind = "variable" if walk.frame.owner == NONE else "field"
    is_constant = "const" in modifiers_of(walk, node)
    return walk.declaration(node, name, "constant" if is_constant else kind, doc=doc_of(walk, node))


def _accessors(
    walk: KotlinWalker, node: Node, name: Named, type_: Ref
) -> tuple[int, tuple[str, Ref], Ref]:
    """Read a getter and a setter. Gives their definition, the receiver and the getter's result."""
    accessors, following = children_of(node, "getter", "setter"), node
    while (following := after(following)) and following.type in ("getter", "setter"):
        accessors.append(following)
    accessors = [each for each in accessors if child_of(each, "function_body")]
    extended = simple_name(walk, child_of(node, "receiver_type"))
    if not accessors and not extended:
        return NONE, ("", UNKNOWN), UNKNOWN
    index = define(walk, node, name, "function", "property", extended)
    spans = walk.definitions[index].spans
    spans[-1] = (spans[-1][0], max(map(last_line, (node, *accessors))))
    computed = UNKNOWN
    with walk.function_body(index):
        read_type_parameters(walk, node)
        receiver = _receiver(walk, node, walk.word(name))
        walk.local("field", type_)
        for each in accessors:
            with walk.block():
                parameter = child_of(each, "parameter_with_optional_type")
                walk.variable(child_of(parameter, "simple_identifier"), type_)
                result = walk.visit(child_of(each, "function_body"))
            computed = result if each.type == "getter" else computed
    return index, receiver, computed


on_getter = on_setter = KotlinWalker.skip  # They are read with their property.


def on_type_alias(walk: KotlinWalker, node: Node) -> None:
    written = child_of(node, *TYPES)
    with walk.block():
        parameters = read_type_parameters(walk, node)
        value = walk.visit(written)
        if parameters:
            value = walk.out.alias(parameters, value)
        elif not child_of(written, "type_arguments"):
            value = walk.out.first_of(class_of(walk, written), value)
    declaration = walk.declaration(node, identifier_in(node), "type_alias", doc=doc_of(walk, node))
    declare_as(walk, node, identifier_in(node), value, TYPE | METHOD, declaration=declaration)
    _note_file_of(walk, walk.name_of(node), declaration)
