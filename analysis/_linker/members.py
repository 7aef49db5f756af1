"""Member look-up on modules, classes, instances and records."""

from collections.abc import Iterator

from .._facts.expressions import ANY
from .._facts.model import NONE
from .context import Context
from .hierarchy import Hierarchy, extension_arguments
from .names import Names
from .project import pack_module
from .questions import DECLARING, LACKS, PREFERRED, SUBMODULE
from .values import (
    DECLARATION,
    MAX_ALTERNATIVES,
    Callee,
    Class,
    Fields,
    Namespace,
    Object,
    Parent,
    Row,
    Self,
    Slot,
    Symbol,
    Unit,
    Value,
    Values,
    Variable,
    substitute,
    union,
)

MAX_HOPS = 100
"""How many wildcard imports and delegations one look-up may pass through."""


class Members:
    def __init__(self, context: Context, hierarchy: Hierarchy) -> None:
        self.names = Names(context, self.of_any)
        self._context = context
        self._hierarchy = hierarchy
        self._found: dict[tuple[Value, str, int], Values | None] = {}
        self._hops = 0

    def of_any(self, values: Values, name: str, space: int = ANY) -> Values | None:
        if len(values) == 1:
            return self.of(values[0], name, space)
        found = [each for value in values if (each := self.of(value, name, space)) is not None]
        return union(found) if found else None

    def of(self, value: Value, name: str, space: int = ANY) -> Values | None:
        key = (value, name, space)
        if key in self._found:
            return self._found[key]
        if space & DECLARATION and self._found.get((value, name, space ^ DECLARATION), ()) is None:
            return None  # What has no value of this name has no declaration of it either.
        if self._hops >= MAX_HOPS:
            return ()
        self._hops += 1
        found = self._search(value, name, space)
        self._hops -= 1
        # An empty result may only mean that the member is itself still being evaluated.
        if found != ():
            self._found[key] = found
        return found

    def _search(self, value: Value, name: str, space: int) -> Values | None:
        match value:
            case Namespace():
                return self._of_module(value, name, space)
            case Object() | Self() | Variable():
                return self._of_instance(value, name, space, static=False)
            case Class(instance):
                return self._of_instance(instance, name, space, static=True)
            case Parent(receiver):
                lineage = self._hierarchy.lineage(receiver.instance)[1:]
                found = self._along(lineage, receiver, name, space, static=False)
                return found or self._along(lineage, receiver, name, space, static=True)
            case Fields(unit, scope, known):
                found = self.names.in_scope(unit, scope, name, space)
                return found and substitute(found, dict(known))
            case Row(otherwise=otherwise):
                return self.of_any(otherwise, name, space)
            case _:
                return None

    def _of_module(self, namespace: Namespace, name: str, space: int) -> Values | None:
        context, module = self._context, namespace.module
        paths = module.files or ()
        if module.namespace:
            packed = pack_module(module)
            paths = context.ask(DECLARING, packed, name)
            if paths is None:
                paths = context.ask_by_page(PREFERRED, (namespace.asker, packed), name)
        found: list[Values] = []
        for path in paths:
            unit = context.unit(path)
            scope = unit.facts.namespaces.get(module.namespace) if unit else None
            if unit is None or scope is None:
                continue
            if namespace.wildcard and not self._in_wildcard(unit, name):
                continue
            if name not in unit.facts.scopes[scope].names:
                context.ask(LACKS, path, name)
            if (values := self.names.in_scope(unit, scope, name, space)) is not None:
                found.append(values)
                if len(found) > MAX_ALTERNATIVES and _too_many(found):
                    break
        if values := union(found):
            return values
        if not namespace.wildcard and (submodule := context.ask(SUBMODULE, module.name, name)):
            return (Namespace(submodule, namespace.asker),)
        return () if found else None

    def _in_wildcard(self, unit: Unit, name: str) -> bool:
        listed = unit.facts.wildcard_names
        return self._context.language.in_wildcard(name) if listed is None else name in listed

    def _of_instance(self, receiver: Value, name: str, space: int, static: bool) -> Values | None:
        context = self._context
        views = context.bound(receiver) if isinstance(receiver, Variable) else (receiver,)
        found: list[Values] = []
        for view in views:
            instance = view.instance if isinstance(view, Self) else view
            if isinstance(instance, Object):
                lineage = self._hierarchy.lineage(instance)
                values = self._along(lineage, receiver, name, space, static)
                if values is None and not static:
                    values = self._of_delegate(lineage, receiver, name, space)
            else:
                values = self.of(instance, name, space)
            if values is not None:
                found.append(values)
        return union(found) if found else None

    def _of_delegate(
        self, lineage: list[Object], receiver: Value, name: str, space: int
    ) -> Values | None:
        member = self._context.language.delegate_member
        delegates = member and self._along(lineage, receiver, member, ANY, static=False)
        if not delegates:
            return None
        self._found[receiver, name, space] = None  # Delegation may form a cycle.
        return self.of_any(delegates, name, space)

    def _along(
        self, lineage: list[Object], receiver: Value, name: str, space: int, static: bool
    ) -> Values | None:
        """The first class's member of that name or, where overloads compete, every class's."""
        in_scope, overloads = self.names.in_scope, self._context.language.overloads
        functions: list[Value] = []
        for instance in lineage:
            for unit, scope, target in self._scopes(instance.cls, name, static):
                values = in_scope(unit, scope, name, space)
                if values is None:
                    continue
                if space & DECLARATION:
                    return values
                values = values and substitute(values, self._known(instance, target, receiver))
                if not (overloads and values and all(isinstance(v, Callee) for v in values)):
                    return tuple(functions) or values
                functions += values
                if len(functions) > MAX_ALTERNATIVES and not union([tuple(functions)]):
                    return ()  # Further overloads could not make it known again.
        return tuple(functions) or None

    def _scopes(
        self, cls: Symbol, name: str, static: bool
    ) -> Iterator[tuple[Unit, int, Object | None]]:
        """A class's own scopes and then its extensions', which are read only if reached."""
        if static and cls.definition.statics != NONE:
            yield cls.unit, cls.definition.statics, None
        yield cls.unit, cls.definition.members, None
        for unit, extension, target in self._hierarchy.extensions(cls, name):
            if static and extension.statics != NONE:
                yield unit, extension.statics, target
            yield unit, extension.members, target

    def _known(self, instance: Object, target: Object | None, self_: Value) -> dict[Slot, Values]:
        known = self._hierarchy.arguments_of(instance)
        if target is not None:
            known |= extension_arguments(target, instance)
        known[instance.cls] = (self_,)
        return known


def _too_many(found: list[Values]) -> bool:
    """Whether these are already more than a union keeps, so that no more could make them known."""
    return any(found) and not union(found)
