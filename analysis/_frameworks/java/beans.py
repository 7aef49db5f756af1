"""Gives a type to what is fetched from a container by its class."""

from ..._application.rules import Framework, Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import CALLS, Parameter


def _type_look_ups(out: FactsBuilder, text: str, path: str) -> None:
    """Where `getBean` is not the project's own, it stands for a function that gives that class."""
    expressions = out.facts.expressions
    for site in out.facts.sites:
        call = expressions[site.expression]
        if site.kind == CALLS and site.name == "getBean" and isinstance(call, ex.Call):
            literals = (_class_in(expressions, each) for each in call.arguments)
            if bean := next(filter(None, (*call.type_arguments, *literals)), ex.UNKNOWN):
                fetch = out.function([Parameter("arguments", variadic=True)], bean)
                call.callee = out.first_of(call.callee, fetch)


def _class_in(expressions: list[ex.Expression], ref: ex.Ref) -> ex.Ref:
    """An instance of the class in `A.class` or `A::class`."""
    written = expressions[ref]
    literal = expressions[written.value] if isinstance(written, ex.Holding) else written
    if isinstance(literal, ex.Instance) and len(literal.arguments) == 1:
        return literal.arguments[0]
    return ex.UNKNOWN


FRAMEWORKS = (
    Framework("Spring's container", "look-ups", (Supplies(("getBean",), _type_look_ups),)),
)
