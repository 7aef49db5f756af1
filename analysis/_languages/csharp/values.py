"""What C#'s strings say and its variables hold. Only the tracer reads these."""

from tree_sitter import Node

from ..._facts.expressions import METHOD, UNKNOWN, VALUE, Call, Holding, Member, Name, Ref
from ..._facts.model import CALLS, LOCAL, NONE, Site
from ..._lowering.syntax import child_of, first_line, operands
from .walker import CSharpWalker

_ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}


def on_string_literal(walk: CSharpWalker, node: Node) -> Ref:
    pieces, parts = [""], list[Ref]()
    doubled = ""
    if node.type == "interpolated_string_expression" and not child_of(node, "interpolation_quote"):
        doubled = '{}"'
    for child in node.named_children:
        if child.type == "escape_sequence":
            pieces[-1] += _ESCAPED.get(written := walk.text(child), written[1:])
        elif child.type.endswith("content"):
            text = walk.text(child)
            for mark in doubled:
                text = text.replace(mark * 2, mark)
            pieces[-1] += text
        elif child.type == "interpolation":
            inner = [each for each in operands(child) if each.type != "interpolation_brace"]
            parts.append(next(iter(walk.visit_each(inner)), UNKNOWN))
            pieces.append("")
    return walk.out.text(walk.out.builtin("String"), pieces, parts)


on_verbatim_string_literal = on_raw_string_literal = on_string_literal
on_interpolated_string_expression = on_string_literal


def on_boolean_literal(walk: CSharpWalker, node: Node) -> Ref:
    return walk.out.text(walk.out.builtin("Boolean"), [walk.text(node)])


def one_of(walk: CSharpWalker, values: list[Ref]) -> Ref:
    """The value of a conditional. It has the type of its first known branch."""
    out = walk.out
    return out.holding(out.first_of(*map(out.type_of, values)), out.either(values))


def imply_call(walk: CSharpWalker, owner: Ref, name: str, at: Node, *arguments: Ref) -> None:
    """Record a call that the compiler writes, such as `set_Name` or a query's `Select`."""
    if owner and all(arguments):
        call = walk.out.add(Call(walk.out.member(owner, name, METHOD), arguments))
        add_silent_site(walk, call, at)


def add_silent_site(walk: CSharpWalker, call: Ref, at: Node) -> None:
    """Record a call that is never listed as unresolved."""
    walk.facts.sites.append(Site(CALLS, call, walk.definition, first_line(at), ""))


def assign(walk: CSharpWalker, assignment: Node, target: Ref, value: Ref) -> None:
    """Note the new value of a local, a field or a property."""
    match walk.facts.expressions[target]:
        case Name(name) if _rebind_local(walk, assignment, name, value):
            pass
        case Name(name):
            _store(walk, assignment, walk.frame.this, name, value)
        case Member(owner, name):
            _store(walk, assignment, owner, name, value)
        case _:
            pass


def _rebind_local(walk: CSharpWalker, assignment: Node, name: str, value: Ref) -> bool:
    if (scope := walk.scope_with(name, walk.scope)) == NONE:
        return False
    first = walk.scopes[scope].names[name][0]
    if first.declaration != LOCAL:
        return False
    held = walk.out.holding(walk.out.type_of(first.value), value)
    at = assignment.end_byte
    until = max(at, walk.branch_end)
    walk.bind_in(scope, name, held, at, until, VALUE, declaration=LOCAL)
    return True


def _store(walk: CSharpWalker, assignment: Node, owner: Ref, name: str, value: Ref) -> None:
    if name[:1].isupper():
        imply_call(walk, owner, f"set_{name}", assignment, value)
    if owner != walk.frame.this or walk.frame.owner == NONE or walk.definition == NONE:
        return
    if walk.definitions[walk.definition].role == "constructor":
        members = walk.scopes[walk.definitions[walk.frame.owner].members]
        for binding in members.names.get(name, ()):
            held = walk.facts.expressions[binding.value]
            earlier = held.value if isinstance(held, Holding) else UNKNOWN
            given = walk.out.either((earlier, value))
            binding.value = walk.out.holding(walk.out.type_of(binding.value), given)
