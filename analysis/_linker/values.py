"""What expressions evaluate to, and how type variables in them are filled in."""

from collections.abc import Iterable, Mapping
from itertools import chain

from msgspec import Struct

from .._facts.expressions import Ref
from .._facts.model import Definition, FileFacts
from .._languages.language import Module
from .ends import End

# Past these, a value says nothing useful, and types that feed on themselves would grow unbounded.
MAX_ALTERNATIVES = 16
MAX_TYPE_SIZE = 200
MAX_SPELLING_LENGTH = 10_000

PRELUDE = ""
"""The path of the prelude, which is no file of the project."""

DECLARATION = 1 << 8
"""Added to the name spaces of a look-up, it asks what a name refers to and not for its value."""
AS_WRITTEN = 1 << 9
"""Added to the name spaces of a look-up, it asks for the expressions that a name is bound to."""


class Unit:
    """One file's facts, with what has been worked out about them while linking one file."""

    __slots__ = ("facts", "memo", "path", "symbols")

    def __init__(self, path: str, facts: FileFacts) -> None:
        self.path = path
        self.facts = facts
        self.memo: dict[Ref | tuple[Ref, int], Values] = {}
        self.symbols: dict[int, Symbol] = {}

    def symbol(self, index: int) -> "Symbol":
        symbol = self.symbols.get(index)
        if symbol is None:
            symbol = self.symbols[index] = Symbol(self, self.facts.definitions[index])
        return symbol


class Symbol:
    """A definition anywhere in the project or the prelude. `Unit.symbol` makes one for each."""

    __slots__ = ("definition", "unit")

    def __init__(self, unit: Unit, definition: Definition) -> None:
        self.unit = unit
        self.definition = definition


class Variable(Struct, frozen=True):
    """A type parameter that nothing has filled in yet."""

    unit: Unit
    ref: Ref


class Object(Struct, frozen=True, cache_hash=True):
    """An instance of a class, with its type arguments."""

    cls: Symbol
    arguments: "tuple[Values, ...]" = ()
    size: int = 1


class Self(Struct, frozen=True):
    """The receiver inside a class: an instance of it or of any subclass."""

    instance: Object


class Parent(Struct, frozen=True):
    """`super`."""

    receiver: Self


class Class(Struct, frozen=True):
    """A class itself, given by what calling it makes."""

    instance: "Value"


class Callee(Struct, frozen=True, cache_hash=True):
    """A function, with the type variables known where it was found. A lambda has no symbol."""

    unit: Unit
    signatures: tuple[int, ...]
    symbol: Symbol | None
    known: "Known" = ()
    size: int = 1


class Fields(Struct, frozen=True):
    """A record, whose members are a scope's."""

    unit: Unit
    scope: int
    known: "Known" = ()
    size: int = 1


class Row(Struct, frozen=True):
    """A tuple."""

    items: "tuple[Values, ...]"
    otherwise: "Values"
    size: int = 1


class Generic(Struct, frozen=True):
    """An alias that waits for its type arguments."""

    unit: Unit
    ref: Ref


class Namespace(Struct, frozen=True, cache_hash=True):
    """A module, as seen from the file `asker`."""

    module: Module
    asker: str
    wildcard: bool = False


class Spelt(Struct, frozen=True):
    """A type written out in full."""

    text: str


class Declared(Struct, frozen=True):
    """What a name refers to in the project. `is_code` marks a function or a class."""

    end: End
    is_code: bool = False


class Foreign(Struct, frozen=True):
    """What a name refers to if that is a local variable, or is outside the project."""

    is_module: bool = False


class Written(Struct, frozen=True):
    """An expression that a name is bound to, not yet evaluated."""

    unit: Unit
    ref: Ref


Value = (
    Variable | Object | Self | Parent | Class | Callee | Fields | Row | Generic | Namespace
) | (Spelt | Declared | Foreign | Written)
Values = tuple[Value, ...]
"""Everything that an expression may be. Empty means unknown."""

Slot = Variable | Symbol
"""What can be filled in: a type variable, or the `Self` of a class."""

Known = tuple[tuple[Slot, Values], ...]


def union(groups: Iterable[Values]) -> Values:
    values = tuple(chain.from_iterable(groups))
    if len(values) < 2:
        return values
    values = tuple(dict.fromkeys(values))
    return values if len(values) <= MAX_ALTERNATIVES else ()


def make_object(cls: Symbol, arguments: tuple[Values, ...]) -> Object:
    size = _size(arguments)
    return Object(cls, arguments, size) if size <= MAX_TYPE_SIZE else Object(cls)


def make_row(items: tuple[Values, ...], otherwise: Values) -> Values:
    size = _size((*items, otherwise))
    return (Row(items, otherwise, size),) if size <= MAX_TYPE_SIZE else otherwise


def _size(groups: Iterable[Values]) -> int:
    size = 1
    for values in groups:
        for value in values:
            size += getattr(value.instance if type(value) is Class else value, "size", 1)
    return size


def substitute(values: Values, known: Mapping[Slot, Values]) -> Values:
    if not known or not values:
        return values
    if len(values) == 1:
        return _substitute(values[0], known)
    return union(_substitute(value, known) for value in values)


def _substitute(value: Value, known: Mapping[Slot, Values]) -> Values:
    match value:
        case Callee() | Fields():
            # What is inside is evaluated later, so these carry the answers with them.
            inner = {slot: substitute(found, known) for slot, found in value.known}
            merged = tuple(({**known, **inner} if inner else known).items())
            size = _size(found for _, found in merged)
            if size > MAX_TYPE_SIZE:
                return (value,)
            if isinstance(value, Fields):
                return (Fields(value.unit, value.scope, merged, size),)
            return (Callee(value.unit, value.signatures, value.symbol, merged, size),)
        case Object(cls, arguments) if arguments:
            return (make_object(cls, tuple(substitute(group, known) for group in arguments)),)
        case Variable():
            return known.get(value, (value,))
        case Self(instance):
            return known.get(instance.cls, (value,))
        case Class(instance):
            return classes_of(_substitute(instance, known))
        case Row(items, otherwise):
            filled = tuple(substitute(item, known) for item in items)
            return make_row(filled, substitute(otherwise, known))
        case _:
            return (value,)


def classes_of(values: Values) -> Values:
    return tuple(Class(value) for value in values if isinstance(value, Object | Self | Variable))


def has_variables(values: Values) -> bool:
    """Whether filling in type variables could change these values."""
    for value in values:
        match value:
            case Variable() | Fields() | Callee(symbol=None):
                return True
            case Object(arguments=groups) | Row(items=groups) if any(map(has_variables, groups)):
                return True
            case Class(instance) if has_variables((instance,)):
                return True
    return False
