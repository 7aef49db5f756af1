"""Compares a file's interface, which is all that other files can see of it, across an edit.

Another file can reach only what hangs from this one's top-level names and extensions. That part of
the facts is serialized as a stream of values, with table positions replaced by the order in which
they are met, and byte positions by how they compare. Equal streams give the linker equal answers.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import zip_longest

from .._facts.expressions import Defined, Detailed, Function, Name, Record, Ref
from .._facts.model import ACCESSORS, END, NONE, Binding, Definition, Extension, FileFacts
from .questions import FEW

# Past this many values, linking the users again is quicker than finding out whether we must.
_MAX_COMPARED = 500_000
_NOT_REFS = frozenset(
    {"space", "position", "name", "specifier", "keywords", "spread", "pieces", "in_folder"}
)

_Values = Iterator[object]


def same_interface(old: FileFacts, new: FileFacts) -> bool:
    """Whether other files would link to `new` exactly as they did to `old`.

    New top-level names do not count: a file that missed one has asked a `LACKS` question.
    """
    if list(old.namespaces) != list(new.namespaces) or old.wildcard_names != new.wildcard_names:
        return False
    names = [list(old.scopes[scope].names) for scope in old.namespaces.values()]
    before, after = _Interface(old).serialize(names), _Interface(new).serialize(names)
    pairs = zip_longest(before, after, fillvalue=...)
    return all(a == b and count < _MAX_COMPARED for count, (a, b) in enumerate(pairs))


class _Interface:
    def __init__(self, facts: FileFacts) -> None:
        self._facts = facts
        self._numbers: dict[tuple[object, int], int] = {}
        self._waiting: deque[_Values] = deque()

    def serialize(self, names: list[list[str]]) -> _Values:
        for scope, wanted in zip(self._facts.namespaces.values(), names, strict=True):
            yield from self._members(scope, wanted)
        for extension in self._facts.extensions:
            yield extension.name, self._ref(extension.target), self._holder(extension)
        while self._waiting:
            yield from self._waiting.popleft()

    def _number(self, serialize: Callable[[int], _Values], position: int) -> int | None:
        """An entry's place in the order of meeting. It is serialized in its turn."""
        if position == NONE:
            return None
        if (serialize, position) not in self._numbers:
            self._numbers[serialize, position] = len(self._numbers)
            self._waiting.append(serialize(position))
        return self._numbers[serialize, position]

    def _ref(self, ref: Ref) -> int | None:
        return self._number(self._expression, ref) if ref else None

    def _refs(self, refs: list[Ref] | tuple[Ref, ...]) -> list[int | None]:
        return [self._ref(ref) for ref in refs]

    def _expression(self, ref: Ref) -> _Values:
        expression = self._facts.expressions[ref]
        yield type(expression)
        if isinstance(expression, Detailed):  # Whoever reads the rest asks a `DETAILS` question.
            yield self._ref(expression.type)
            return
        match expression:
            case Name():
                yield from self._look_up(expression)
            case Record(scope):
                yield self._number(self._scope, scope)
            case Defined(definition):
                yield self._number(self._definition, definition)
            case Function(signature):
                yield self._number(self._signature, signature)
            case _:
                for field in expression.__struct_fields__:
                    value = getattr(expression, field)
                    if field in _NOT_REFS:
                        yield value
                    else:
                        yield self._refs(value) if isinstance(value, tuple) else self._ref(value)

    def _look_up(self, name: Name) -> _Values:
        yield name.name, name.space
        index, at = name.scope, name.at
        while index != NONE:
            scope = self._facts.scopes[index]
            yield self._number(self._openings, index), at == END
            yield from self._bindings(scope.names.get(name.name, []), at)
            index, at = scope.parent, END if scope.deferred else at

    def _bindings(self, bindings: list[Binding], at: int) -> _Values:
        yield len(bindings)
        previous = None
        for each in bindings:
            places = (each.at <= at, at <= each.until, each.until >= END, each.at == previous)
            yield self._ref(each.value), each.spaces, each.declared, each.narrows, places
            yield self._declaration(each.declaration)
            previous = each.at

    def _declaration(self, index: int) -> object:
        if index <= ACCESSORS:
            return self._number(self._definition, ACCESSORS - index), None
        if index < 0:
            return index
        declaration = self._facts.declarations[index]
        return declaration.kind, declaration.key

    def _openings(self, index: int) -> _Values:
        scope = self._facts.scopes[index]
        yield scope.hoists, self._refs(scope.opens)
        if len(scope.opens) > FEW:
            yield index  # An `OFFERING` question names the scope by its position.

    def _scope(self, index: int) -> _Values:
        return self._members(index, list(self._facts.scopes[index].names))

    def _members(self, index: int, names: list[str]) -> _Values:
        yield self._number(self._openings, index), names
        for name in names:
            yield from self._bindings(self._facts.scopes[index].names.get(name, []), END)

    def _holder(self, holder: Definition | Extension) -> object:
        scopes = [self._number(self._scope, each) for each in (holder.members, holder.statics)]
        return scopes, [self._refs((base.type, base.stand_in)) for base in holder.bases]

    def _definition(self, index: int) -> _Values:
        each = self._facts.definitions[index]
        yield each.name, each.key, each.kind, each.role, each.hidden, each.parent == NONE
        yield self._holder(each), bool(each.owner), self._refs(each.type_parameters)
        yield [self._number(self._signature, signature) for signature in each.signatures]

    def _signature(self, index: int) -> _Values:
        signature = self._facts.signatures[index]
        yield [(p.name, self._ref(p.type), p.optional, p.variadic) for p in signature.parameters]
        yield [self._declaration(each.declaration) for each in signature.parameters]
        yield self._ref(signature.returns), self._refs(signature.type_parameters)
        yield self._ref(signature.spelling)
        yield signature.brought_by, self._ref(signature.extends), bool(signature.receiver)
