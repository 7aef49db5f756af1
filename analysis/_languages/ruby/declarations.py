"""Ruby's constants, attributes and variables. The first assignment to one declares it.

Nothing here gives a value. What a use looks for is bound under a key that no method can have.
"""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    Receiver,
    Record,
    Ref,
    Super,
    Tuple,
)
from ..._facts.model import IMPORTED, NONE
from ..._facts.uses import Role
from ..._lowering.syntax import field
from .comments import doc_of
from .walker import ON_CLASS, Opening, RubyWalker


def writer_key(name: str) -> str:
    return f"#{name}="


def keyword_key(name: str) -> str:
    """A struct's field, as the keyword that sets it."""
    return f"#{name}:"


def _variable_key(name: str, on_class: bool) -> str:
    return f"#self.{name}" if on_class and not name.startswith("@@") else f"#{name}"


def declare_constant(walk: RubyWalker, target: Node, value: Ref) -> None:
    names, statement = walk.full_names(walk.text(target)), target.parent or target
    walk.constant(target)
    walk.mark(target, Role.WRITE)
    if names[0] not in walk.declared:
        opening, owner = walk.frame.opening, walk.field_text(target, "scope")
        walk.declared[names[0]] = walk.declaration(
            statement,
            field(target, "name") or target,
            "constant",
            doc=doc_of(walk, statement),
            qualifier=owner.removeprefix("::").replace("::", "."),
            parent=opening.definition if opening else NONE,
        )
    walk.declare_constant(names, value, walk.declared[names[0]])


def on_global_variable(walk: RubyWalker, node: Node) -> None:
    """Any file may be the first to assign it, so a use names this file's and the project's."""
    name = walk.text(node)
    elsewhere = walk.out.member(walk.project_constants, name, TYPE)
    walk.use(node, walk.out.add(Tuple((walk.by_full_name(name), elsewhere))))


def assign_global(walk: RubyWalker, target: Node) -> None:
    on_global_variable(walk, target)
    walk.mark(target, Role.WRITE)
    if (name := walk.text(target)) not in walk.declared:
        statement = target.parent or target
        doc = doc_of(walk, statement)
        walk.declared[name] = walk.declaration(statement, target, "variable", doc=doc, parent=NONE)
        walk.bind_in(0, name, UNKNOWN, spaces=TYPE, declaration=walk.declared[name])
        elsewhere = walk.out.member(walk.project_constants, name, TYPE)
        walk.also_use(target, elsewhere, Role.WRITE)


def declare_attribute(walk: RubyWalker, opening: Opening, symbol: Node, on_class: bool) -> int:
    """Declare what `attr_reader`, `attr_writer` or a struct names, and bind its writer."""
    name, call = walk.literal(symbol), symbol.parent and symbol.parent.parent
    if (key := _variable_key(f"@{name}", on_class)) in opening.attributes:
        walk.use(symbol, walk.out.member(opening.value, key, METHOD))
        return opening.attributes[key]
    doc = doc_of(walk, call or symbol)
    index = walk.declaration(symbol, name, "field", doc=doc, parent=opening.definition)
    scope, spaces = (opening.statics, METHOD | ON_CLASS) if on_class else (opening.members, METHOD)
    walk.bind_in(scope, writer_key(name), UNKNOWN, spaces=spaces, declaration=index)
    opening.attributes[key] = index
    return index


def note_variable(walk: RubyWalker, node: Node, is_assigned: bool = False) -> None:
    """Record a use of an instance or a class variable."""
    frame, key = walk.frame, _variable_key(walk.text(node), walk.frame.self_space == ON_CLASS)
    if is_assigned:
        walk.mark(node, Role.WRITE)
    # A block in a class's body, such as a callback's, may be run with any `self`.
    if frame.opening is None or (not frame.method and len(frame.variables.maps) > 1):
        walk.use(node, UNKNOWN)
        return
    owner = frame.opening.value if node.type == "class_variable" else frame.this
    walk.member(owner, node, METHOD, key)
    if is_assigned:
        frame.opening.assigned.setdefault(key, (node, walk.definition))


def declare_variables(walk: RubyWalker, opening: Opening) -> None:
    """At the end of a class, declare its variables. One behind an attribute is that attribute.

    An object has one variable of a name, so a use also names any that an ancestor declares.
    """
    out, keys = walk.out, dict.fromkeys((*opening.attributes, *opening.assigned))
    if not keys:
        return
    own, above = out.scope(), out.add(Super(out.add(Receiver(opening.value))))
    record = out.add(Record(own))
    for key in keys:
        inherited = out.member(above, key, METHOD)
        if (index := opening.attributes.get(key)) is None:
            name, method = opening.assigned[key]
            statement = name.parent or name
            doc = doc_of(walk, statement)
            index = walk.declaration(statement, name, "field", doc=doc, parent=opening.definition)
            with walk.nested():
                walk.definition = method
                walk.also_use(name, inherited, Role.REDECLARE)
        walk.bind_in(own, key, UNKNOWN, spaces=METHOD, declaration=index)
        both = out.add(Tuple((out.member(record, key, METHOD), inherited)))
        walk.bind_in(opening.members, key, both, spaces=METHOD, declaration=IMPORTED)
