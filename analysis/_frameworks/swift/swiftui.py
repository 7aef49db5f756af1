"""SwiftUI: a property that is taken from the environment by its type has that type."""

from ..._application.rules import Framework, Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder
from ..._facts.model import NONE


def _type_properties(out: FactsBuilder, text: str, path: str) -> None:
    facts = out.facts
    for each in facts.annotations:
        call = facts.expressions[each.expression]
        if not isinstance(call, ex.Call) or NONE in (each.definition, each.declaration):
            continue
        if getattr(facts.expressions[call.callee], "name", "") != "Environment":
            continue
        members, name = (
            facts.definitions[each.definition].members,
            facts.declarations[each.declaration].name,
        )
        for binding in facts.scopes[members].names.get(name, ()) if members != NONE else ():
            if binding.declaration == each.declaration and not binding.value and call.arguments:
                binding.value = out.instance(call.arguments[0])


FRAMEWORKS = (
    Framework("SwiftUI", "the environment", (Supplies(("@Environment(",), _type_properties),)),
)
