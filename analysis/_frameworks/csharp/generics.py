"""Types the results of outside methods whose type argument says what they give."""

from ..._facts.builder import FactsBuilder
from ..._facts.expressions import Call, Ref
from ..._facts.model import Parameter


def generic_calls(out: FactsBuilder, *names: str) -> list[Call]:
    """A file's calls of some names that have one type argument."""
    found = (out.facts.expressions[s.expression] for s in out.facts.sites if s.name in names)
    return [each for each in found if isinstance(each, Call) and len(each.type_arguments) == 1]


def supply_result(out: FactsBuilder, call: Call, result: Ref) -> None:
    """Let a call give a result, unless the project has the method."""
    supplied = out.function([Parameter("arguments", variadic=True)], result)
    call.callee = out.first_of(call.callee, supplied)
