"""What a variable holds after an assignment. Its type stays as declared. Kotlin does the same."""

from typing import Any

from tree_sitter import Node

from ..._facts.expressions import VALUE, Holding, Ref
from ..._facts.model import LOCAL, NONE
from ..._lowering.walker import Walker

# Past this many the earlier values stand, which keeps look-ups of the variable short.
_MAX_ASSIGNMENTS = 32


def assign_local(walk: Walker[Any], name: str, value: Ref, assignment: Node, until: int) -> bool:
    """Give a local variable a new value up to the end of a block. False if there is no such one."""
    scope = walk.scope_with(name, walk.scope)
    bindings = walk.scopes[scope].names[name] if scope != NONE else []
    if not bindings or bindings[0].declaration != LOCAL:
        return False
    # A smart cast must go on saying what the variable's type is.
    if len(bindings) < _MAX_ASSIGNMENTS and not any(each.narrows for each in bindings):
        held = walk.out.holding(walk.out.type_of(bindings[0].value), value)
        walk.bind_in(scope, name, held, assignment.end_byte, until, VALUE, declaration=LOCAL)
    return True


def assign_field(walk: Walker[Any], name: str, value: Ref) -> None:
    """Add a value to those that a field of the current class may hold."""
    members = NONE if walk.frame.owner == NONE else walk.definitions[walk.frame.owner].members
    for binding in walk.scopes[members].names.get(name, ()) if members != NONE else ():
        if binding.declaration >= 0:
            out, written = walk.out, walk.facts.expressions[binding.value]
            type_ = out.type_of(binding.value)
            earlier = written.value if isinstance(written, Holding) else binding.value
            values = (value,) if earlier == type_ else (earlier, value)
            binding.value = out.holding(type_, out.either(values))
