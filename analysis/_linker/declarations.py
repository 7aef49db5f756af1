"""Which declaration a name refers to, as opposed to which value it has.

The search is the one for values. With `DECLARATION` among the name spaces, `Names` hands the
bindings that it reaches to `meaning` here, where it would otherwise evaluate them.
"""

from .._facts import expressions as ex
from .._facts.expressions import ANY, AS_ASKED, Ref
from .._facts.model import ACCESSORS, IMPORTED, LOCAL, Binding
from .context import Context
from .ends import End
from .members import Members
from .questions import IS_LOCAL
from .values import DECLARATION, PRELUDE, Declared, Foreign, Symbol, Unit, Value, Values, union

MAX_FORWARDS = 100
"""How many imports and re-exports one name is followed through."""

MAX_MAPPINGS = 8
"""How many mapped types, one inside another, a key is followed through. They may form a cycle."""

NOT_OURS: Values = (Foreign(),)
_MODULE_FORMS = (ex.ModuleNamed, ex.FirstOf)
_OUTSIDE_MODULE: Values = (Foreign(is_module=True),)


class Declarations:
    """Gives `Declared` and `Foreign` values, and modules. As ever, an empty result is unknown."""

    def __init__(self, context: Context, members: Members) -> None:
        self._context = context
        self._members = members
        self._depth = 0

    def named_by(self, unit: Unit, ref: Ref, space: int = ANY) -> Values:
        """What a name or a member refers to. `space` is as for `Context.evaluate`."""
        key = (ref, space | DECLARATION)
        found = unit.memo.get(key)
        if found is None:
            if self._depth >= MAX_FORWARDS:
                return ()
            unit.memo[key] = ()
            self._depth += 1
            found = unit.memo[key] = self.follow(unit, ref, space)
            self._depth -= 1
        return found

    def meaning(self, unit: Unit, name: str, binding: Binding, space: int) -> Values:
        """What a binding makes its name refer to."""
        if binding.declaration == LOCAL or unit.path == PRELUDE:
            return NOT_OURS
        if binding.declaration >= 0:
            declaration = unit.facts.declarations[binding.declaration]
            return (Declared(End(unit.path, declaration.kind, declaration.key)),)
        if binding.declaration <= ACCESSORS:
            definition = unit.facts.definitions[ACCESSORS - binding.declaration]
            return (Declared(End(unit.path, definition.kind, definition.key)),)
        if binding.declaration == IMPORTED or _is_import(unit, binding.value):
            return self.named_by(unit, binding.value, space & ~DECLARATION)
        return _defined_by(unit, name, binding.value)

    def follow(self, unit: Unit, ref: Ref, space: int = ANY) -> Values:
        """`named_by`, for a caller that remembers the answers itself."""
        expression = unit.facts.expressions[ref]
        if type(expression) is ex.Name:
            wanted = (expression.space or space) | DECLARATION
            return self._members.names.look_up(unit, expression, wanted)
        if type(expression) is ex.Member:
            return self._member(unit, expression, (expression.space or space) | DECLARATION)
        match expression:
            case ex.Defined(index):
                return (referring_to(unit.symbol(index)),)
            case ex.Builtin():
                return NOT_OURS
            case ex.Tuple(parts):
                # One thing that is declared in several places, as in a class and in its base.
                return union([self.named_by(unit, each, space) for each in parts])
            case ex.ModuleNamed(specifier):
                if module := self._context.evaluate(unit, ref):
                    return module
                is_broken = self._context.ask(IS_LOCAL, unit.path, specifier)
                return () if is_broken else _OUTSIDE_MODULE
            case ex.FirstOf(options) | ex.Either(options):
                # An import is tried in several ways, and those that fail look like outside ones.
                for option in options:
                    found = self.named_by(unit, option, space)
                    if found and type(found[0]) is not Foreign:
                        return found
                return self.named_by(unit, options[0], space)
        return ()

    def _member(self, unit: Unit, member: ex.Member, space: int) -> Values:
        owners = self._context.evaluate(unit, member.of)
        if found := owners and self._member_of(owners, member.name, space):
            return found
        # Only a module is sure to have no member of ours. An outside object may be a proxy.
        owner = unit.facts.expressions[member.of]
        if type(owner) is ex.Name:
            near = unit.facts.scopes[owner.scope].names.get(owner.name)
            if near and near[-1].declaration == LOCAL:
                return ()
        elif not isinstance(owner, _MODULE_FORMS):
            return ()
        return NOT_OURS if self.named_by(unit, member.of) == _OUTSIDE_MODULE else ()

    def _member_of(self, owners: Values, name: str, space: int) -> Values | None:
        """A member's declaration, which for a mapped type is in the type that gave it its keys."""
        of_any, keys_member = self._members.of_any, self._context.language.keys_member
        for _ in range(MAX_MAPPINGS):
            if (found := of_any(owners, name, space)) or not keys_member:
                return found
            if not (owners := of_any(owners, keys_member) or ()):
                break
        return None


def referring_to(symbol: Symbol) -> Value:
    definition, path = symbol.definition, symbol.unit.path
    if definition.hidden or path == PRELUDE:
        return Foreign()
    return Declared(End(path, definition.kind, definition.key), definition.role != "property")


def _is_import(unit: Unit, ref: Ref) -> bool:
    """Whether a value is a module, one of its names, or a name that is only passed on."""
    expressions = unit.facts.expressions
    expression = expressions[ref]
    if type(expression) is ex.FirstOf:
        expression = expressions[expression.options[0]]
    if isinstance(expression, ex.Name | ex.Member) and expression.space == AS_ASKED:
        return True
    return type(expression) is ex.ModuleNamed


def _defined_by(unit: Unit, name: str, ref: Ref) -> Values:
    """The definition that a value is, or that it wraps as a property wraps its getter."""
    expressions = unit.facts.expressions
    expression = expressions[ref]
    if type(expression) is ex.Defined:
        return (referring_to(unit.symbol(expression.definition)),)
    if isinstance(expression, ex.Either | ex.FirstOf):
        expression = expressions[expression.options[0]]
    if type(expression) is ex.Call:
        expression = expressions[expression.callee]
    if (
        type(expression) is ex.Defined
        and unit.facts.definitions[expression.definition].name == name
    ):
        return (referring_to(unit.symbol(expression.definition)),)
    return ()
