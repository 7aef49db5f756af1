"""What is known of the receiver of a call that has no target."""

from .._facts import expressions as ex
from .._facts.expressions import ANY, Ref
from .declarations import NOT_OURS
from .evaluator import Evaluator
from .values import AS_WRITTEN, Object, Self, Unit, Values, Written

_MAX_STEPS = 6
_FORWARDERS = ("__getattr__", "__call", "method_missing")
# A value of one of these types may be anything, or stand in for it.
_OPEN_TYPES = frozenset(
    {"", "any", "anyobject", "dynamic", "mixed", "object", "self", "static", "unknown", "var"}
)
_STAND_INS = ("mock", "proxy")


def receiver_name(evaluator: Evaluator, unit: Unit, call: Ref) -> str:
    """The bare name, in lower case, of the receiver's type or outside module. Empty if unsure."""
    written = unit.facts.expressions[call]
    member = (
        ex.written_callee(unit.facts.expressions, written) if type(written) is ex.Call else None
    )
    if type(written) is not ex.Call or type(member) is not ex.Member:
        return ""
    if owners := evaluator.evaluate(unit, member.of):
        name = _class_that_lacks(evaluator, owners, member.name)
    elif evaluator.declarations.named_by(unit, written.callee) is NOT_OURS:
        name = _last_name(unit, member.of)
    else:
        name = _stated_type(evaluator, unit, member.of)
    name = name.lower().rpartition("\\")[2].rpartition(":")[2].rpartition(".")[2]
    return "" if name in _OPEN_TYPES or any(each in name for each in _STAND_INS) else name


def _class_that_lacks(evaluator: Evaluator, owners: Values, name: str) -> str:
    """A class itself is left out, since an outside base may forward its calls, as for a facade."""
    owner = owners[0].instance if type(owners[0]) is Self else owners[0]
    if len(owners) > 1 or type(owner) is not Object:
        return ""
    has_it = any(evaluator.members.of(owner, each) is not None for each in (name, *_FORWARDERS))
    return "" if has_it else owner.cls.definition.name


def _stated_type(evaluator: Evaluator, unit: Unit, ref: Ref) -> str:
    """The type that a variable or a field is declared or made with, which the project lacks."""
    for _ in range(_MAX_STEPS):
        match unit.facts.expressions[ref]:
            case ex.Holding(stated):
                found: Values | None = (Written(unit, stated),)
            case ex.Instance(stated, arguments):
                # A generic type may pass calls on to its argument, as a smart pointer does.
                is_open = arguments or evaluator.evaluate(unit, stated)
                return "" if is_open else _last_name(unit, stated)
            case ex.Call(callee):
                called = unit.facts.expressions[callee]
                if type(called) is not ex.Name or not called.name[:1].isupper():
                    break
                is_outside = evaluator.declarations.named_by(unit, callee) is NOT_OURS
                return called.name if is_outside else ""
            case ex.Name() as name:
                found = evaluator.names.look_up(unit, name, (name.space or ANY) | AS_WRITTEN)
            case ex.Member(of, name, space):
                owners = evaluator.evaluate(unit, of)
                found = evaluator.members.of_any(owners, name, (space or ANY) | AS_WRITTEN)
            case _:
                break
        only = next(iter(found or ()), None)
        if len(found or ()) > 1 or type(only) is not Written:
            break
        unit, ref = only.unit, only.ref
    return ""


def _last_name(unit: Unit, ref: Ref) -> str:
    expression = unit.facts.expressions[ref]
    while type(expression) is ex.FirstOf and expression.options:
        expression = unit.facts.expressions[expression.options[0]]
    return expression.name if isinstance(expression, ex.Name | ex.Member) else ""
