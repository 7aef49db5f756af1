"""JavaScript's classes from before `class`: members and bases given to `A.prototype`."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, Receiver, Ref, Super
from ..._facts.model import Base, Extension
from ..._lowering.syntax import field, first_line
from .functions import member_value
from .walker import Hint, ScriptWalker, This


def class_of(walk: ScriptWalker, node: Node | None) -> Node | None:
    """The `A` of `A.prototype`, or of a variable that holds it."""
    path = walk.path(node)
    if node and path.endswith(".prototype"):
        return field(node, "object")
    return walk.prototypes.get(walk.variable_named(path)) if path and walk.prototypes else None


def note_alias(walk: ScriptWalker, name: Node | None, value: Node | None) -> None:
    """Remember a variable that is declared to hold a prototype."""
    if value is not None and value.type == "assignment_expression":
        value = field(value, "left")
    if cls := class_of(walk, value):
        walk.prototypes[walk.variable_named(walk.text(name))] = cls


def add_member(walk: ScriptWalker, cls: Node, name: Node | None, right: Node, whole: Node) -> Ref:
    """`A.prototype.name = right`."""
    extension, this = _extension(walk, cls)
    walk.member(extension.target, name, VALUE)
    hint = Hint(UNKNOWN, name, whole, extension.name, "method", this, extension.target)
    value = member_value(walk, right, hint)
    if walk.text(name) != "constructor":
        walk.bind_in(extension.members, name, value, 0, 0)
    return value


def add_members(walk: ScriptWalker, cls: Node, source: Node) -> None:
    """`A.prototype = source`, where it is a literal of methods or an instance of a base."""
    extension, this = _extension(walk, cls)
    if source.type == "object":
        walk.visit_with(source, Hint(qualifier=extension.name, this=this, owner=extension.target))
    elif source.type in ("new_expression", "call_expression"):
        inherit(walk, cls, walk.visit(source))
    else:
        walk.out.open(extension.members, walk.visit(source))


def inherit(walk: ScriptWalker, cls: Node, prototype: Ref) -> None:
    _extension(walk, cls)[0].bases.append(Base(prototype, first_line(cls)))


def _extension(walk: ScriptWalker, cls: Node) -> tuple[Extension, This]:
    key = (walk.frame.block, walk.text(cls))
    if key not in walk.extensions:
        out, value = walk.out, walk.visit(cls)
        extension = Extension(key[1].rpartition(".")[2], out.instance(value), out.scope())
        this = out.add(Receiver(value))
        walk.facts.extensions.append(extension)
        walk.extensions[key] = extension, This(this, extension.members, out.add(Super(this)))
    return walk.extensions[key]
