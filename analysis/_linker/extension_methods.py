"""Which forms of an extension method a call can reach, where an import has to bring it in.

A type has the project's extensions among its members, wherever they are declared. So a look-up
finds too much, and this takes out what the call's own place and receiver rule out.
"""

from msgspec.structs import replace

from .._facts import expressions as ex
from .._facts.model import Signature
from .context import Context
from .hierarchy import Hierarchy
from .names import Names
from .questions import MODULE
from .values import PRELUDE, Callee, Class, Namespace, Object, Self, Unit, Value, Values


class ExtensionMethods:
    def __init__(self, context: Context, hierarchy: Hierarchy, names: Names) -> None:
        self._context = context
        self._hierarchy = hierarchy
        self._names = names

    def narrow(self, unit: Unit, call: ex.Call, callees: Values) -> Values:
        """The callees, each extension with only the signatures that this call can use."""
        kept: list[Value] = []
        for callee in callees:
            if type(callee) is Callee:
                signatures = callee.unit.facts.signatures
                if any(signatures[each].brought_by for each in callee.signatures):
                    if not (usable := self._usable(unit, call, callee)):
                        continue
                    callee = replace(callee, signatures=usable)
            kept.append(callee)
        return tuple(kept)

    def _usable(self, unit: Unit, call: ex.Call, callee: Callee) -> tuple[int, ...]:
        signatures = {each: callee.unit.facts.signatures[each] for each in callee.signatures}
        written = ex.written_callee(unit.facts.expressions, call)
        owners = self._context.evaluate(unit, written.of) if type(written) is ex.Member else ()
        if not owners or any(_is_home_of(callee, each) for each in owners):
            return tuple(index for index, each in signatures.items() if not each.brought_by)
        return tuple(
            index
            for index, each in signatures.items()
            if each.brought_by
            and any(self._takes(callee, each, owner) for owner in owners)
            and self._is_in_scope(unit, call, each.brought_by)
        )

    def _is_in_scope(self, unit: Unit, call: ex.Call, name: str) -> bool:
        place = unit.facts.expressions[call.place]
        assert isinstance(place, ex.Name)
        found = self._names.look_up(unit, replace(place, name=name), place.space)
        return bool(found or self._context.ask(MODULE, unit.path, name))

    def _takes(self, callee: Callee, signature: Signature, owner: Value) -> bool:
        if isinstance(owner, Class) == bool(signature.receiver):
            return False
        given = owner.instance if isinstance(owner, Class) else owner
        given = given.instance if isinstance(given, Self) else given
        match given, self._context.evaluate(callee.unit, signature.extends):
            case Namespace(module), (Namespace(wanted),):
                return module == wanted
            case Object(), (Object(cls, arguments),):
                views = [each for each in self._hierarchy.lineage(given) if each.cls == cls]
                return any(not any(map(self._differ, each.arguments, arguments)) for each in views)
            case _:
                return True

    def _differ(self, given: Values, wanted: Values) -> bool:
        """Whether two type arguments are sure not to fit, whichever way the parameter varies."""
        match given, wanted:
            case (Object(ours) as a,), (Object(theirs) as b,):
                if (ours.unit.path == PRELUDE) != (theirs.unit.path == PRELUDE):
                    return False  # An outside base may lead from the one to the other.
                lineage = self._hierarchy.lineage
                return all(x.cls != theirs for x in lineage(a)) and all(
                    x.cls != ours for x in lineage(b)
                )
            case _:
                return False


def _is_home_of(callee: Callee, owner: Value) -> bool:
    """Whether a value is the class that declares an extension, where it is a plain function."""
    if not (callee.symbol and isinstance(owner, Class) and isinstance(owner.instance, Object)):
        return False
    return callee.symbol.definition.key.startswith(f"{owner.instance.cls.definition.name}.")
