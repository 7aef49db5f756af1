"""What `instanceof` and type guards say about a variable or a member.

A narrowed type is bound in a scope of its own, so that closures written inside see it too.
"""

from tree_sitter import Node

from ..._facts.expressions import VALUE, Call, Ref
from ..._facts.model import ASSIGNED
from ..._lowering.narrowing import implied_tests
from ..._lowering.syntax import field, first_operand
from .syntax import is_path
from .walker import ScriptWalker

# Each narrowing nests a scope, so a block with thousands of guards would make look-ups quadratic.
_MAX_NARROWINGS = 32


def narrow(walk: ScriptWalker, condition: Node | None, holds: bool) -> None:
    """Move into a scope that knows what a condition, already visited, says about types."""
    for test, passes in implied_tests(condition, holds, from_left=True):
        if passes and test.type == "call_expression":
            narrow_by_guard(walk, test, "@guarded")
        elif passes and walk.field_text(test, "operator") == "instanceof":
            cls, subject = field(test, "right"), field(test, "left")
            if is_path(cls) and _can_narrow(walk, subject):
                _narrow_to(walk, subject, walk.out.add(Call(walk.visit(cls))))


def narrow_by_guard(walk: ScriptWalker, call: Node, member: str) -> None:
    """Narrow by a function that returns `x is T`, should this call turn out to reach one."""
    if not (walk.typed and (result := walk.results_of_calls.get(call.id))):
        return
    subject = first_operand(field(call, "arguments"))
    if subject is None and (function := field(call, "function")):
        subject, member = field(function, "object"), "@receiver"
    if _can_narrow(walk, subject):
        guarded = walk.out.member(result, member)
        _narrow_to(walk, subject, walk.out.first_of(guarded, walk.visit(subject)))


def _can_narrow(walk: ScriptWalker, subject: Node | None) -> bool:
    return is_path(subject) and walk.hoisting.narrowings.get(walk.scope, 0) < _MAX_NARROWINGS


def _narrow_to(walk: ScriptWalker, subject: Node | None, type_: Ref) -> None:
    if subject and subject.type != "identifier":
        walk.narrowed_paths.add(walk.text(subject))
    outer, depths = walk.scope, walk.hoisting.narrowings
    walk.scope = walk.out.scope(outer)
    depths[walk.scope] = depths.get(outer, 0) + 1
    walk.bind_in(walk.scope, subject, type_, spaces=VALUE, declaration=ASSIGNED)
