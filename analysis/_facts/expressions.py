"""The expressions that every language is lowered to, so that one linker can evaluate them all.

A file keeps its expressions in one flat table and they refer to each other by position. An
expression evaluates to the things it may stand for: modules, classes, instances and functions. A
type annotation evaluates to an instance of that type, so `x: Foo` and `x = Foo()` look alike.

Syntax with no expression of its own is spelt with these. A Python `for` target, for example, is
`xs.__iter__().__next__()`, and the language's prelude says what those return.
"""

from msgspec import Struct

Ref = int
"""A position in `FileFacts.expressions`."""

UNKNOWN: Ref = 0

# Name spaces, as bits. One name may mean a variable, a type and a method at once: a look-up sees
# only the bindings that share a bit with it.
VALUE, TYPE, METHOD = 1, 2, 4
ANY = VALUE | TYPE | METHOD
AS_ASKED = 0
"""For an import or re-export: look in whichever space the name it binds was asked for."""

EACH = 2**31 - 1
"""As an `Item`'s position: any item of a short list, which only the tracer can tell."""

TRAILING = "<trailing>"
"""The keyword of a lambda written after the parentheses, which goes to the last parameter."""


class _Expression(Struct, array_like=True, gc=False, tag_field="tag"):
    pass


class Unknown(_Expression, tag=0):
    """Something that cannot be followed."""


class Name(_Expression, tag=1):
    """A name looked up from `scope` outwards, as it is bound at byte `at`."""

    name: str
    scope: int
    at: int
    space: int = ANY


class Member(_Expression, tag=2):
    """A member of a module, class, instance or record."""

    of: Ref
    name: str
    space: int = ANY


class Call(_Expression, tag=3):
    """What a call returns. Calling a class gives an instance.

    `keywords` names the last arguments. `spread` says that the number of arguments is not known.
    `place` is a blank `Name` in the call's scope, from which a `Signature.brought_by` is looked up.
    """

    callee: Ref
    arguments: tuple[Ref, ...] = ()
    keywords: tuple[str, ...] = ()
    type_arguments: tuple[Ref, ...] = ()
    spread: bool = False
    place: Ref = UNKNOWN


class Instance(_Expression, tag=4):
    """A value of the class or alias `type`. What is already a value passes through."""

    type: Ref
    arguments: tuple[Ref, ...] = ()


class TypeOf(_Expression, tag=5):
    """The class of a value."""

    value: Ref


class Either(_Expression, tag=6):
    """All of the options: a union type, or the branches of a conditional."""

    options: tuple[Ref, ...]


class FirstOf(_Expression, tag=7):
    """The first option about which anything is known."""

    options: tuple[Ref, ...]


class Tuple(_Expression, tag=8):
    """Values by position. Members are looked up on `otherwise`."""

    items: tuple[Ref, ...]
    otherwise: Ref = UNKNOWN


class Item(_Expression, tag=9):
    """One position of a tuple."""

    of: Ref
    position: int


class Record(_Expression, tag=10):
    """Something nameless whose members are a scope's: an object literal or an inline module."""

    scope: int


class Defined(_Expression, tag=11):
    """One of this file's definitions. One with a `members` scope is a class."""

    definition: int


class Function(_Expression, tag=12):
    """A lambda or a function type, by its position in `FileFacts.signatures`."""

    signature: int


class ModuleNamed(_Expression, tag=13):
    """The module that the language's import rules find for `specifier` from this file."""

    specifier: str


class Wildcard(_Expression, tag=14):
    """A module, showing only the names that a wildcard import takes from it."""

    of: Ref


class Builtin(_Expression, tag=15):
    """A name from the language's prelude, whatever shadows it."""

    name: str


class Receiver(_Expression, tag=16):
    """`self` or `this` in the class `of`, and the type `Self`: callers see their own subclass."""

    of: Ref


class Super(_Expression, tag=17):
    """The receiver, with look-ups starting after its own class."""

    receiver: Ref


class TypeVariable(_Expression, tag=18):
    """A type parameter. Until something fills it in, it has the members of its bound."""

    bound: Ref = UNKNOWN


class Alias(_Expression, tag=19):
    """A type alias with parameters, which `Instance` fills in."""

    parameters: tuple[Ref, ...]
    type: Ref


class Expected(_Expression, tag=20):
    """The type that a call expects for one of its arguments."""

    call: Ref
    position: int


class ParameterOf(_Expression, tag=21):
    """The type of a callable's parameter. With `Expected`, it types a lambda's parameters."""

    callable: Ref
    position: int


class Without(_Expression, tag=22):
    """A value, less the instances of a type that a test has ruled out."""

    value: Ref
    type: Ref


class Qualified(_Expression, tag=23):
    """The `Name` or `Member` `of`, spelt `prefix.name` for each name of the `Record` `prefixes`.

    Only extensions may bind such a name. Every method that is found counts, and otherwise the first
    value, in the order of the prefixes' byte positions.
    """

    of: Ref
    prefixes: Ref


class Spelling(_Expression, tag=24):
    """A type written out, for a language in which two types are the same if they read the same.

    The spelling of each of `parts` goes between two `pieces`. One that is `in_folder` differs from
    the same text in any other folder.
    """

    pieces: tuple[str, ...]
    parts: tuple[Ref, ...] = ()
    in_folder: bool = False


class Text(_Expression, tag=25):
    """A literal as it reads: a string, a symbol or a truth value.

    The value of each of `parts` goes between two `pieces`. For this expression and the next three
    the linker sees only `type`. The rest is for the tracer, which framework rules read through.
    """

    type: Ref
    pieces: tuple[str, ...]
    parts: tuple[Ref, ...] = ()


class Collection(_Expression, tag=26):
    """A list as it is written or, with a key for each item, a map."""

    type: Ref
    items: tuple[Ref, ...]
    keys: tuple[Ref, ...] = ()


class Sum(_Expression, tag=27):
    """Strings, lists or maps put end to end, by an operator or by spreading."""

    type: Ref
    terms: tuple[Ref, ...]


class Holding(_Expression, tag=28):
    """A value that a declared type or a cast hides from the linker."""

    type: Ref
    value: Ref


Detailed = Text | Collection | Sum | Holding

Expression = (
    Unknown
    | Name
    | Member
    | Call
    | Instance
    | TypeOf
    | Either
    | FirstOf
    | Tuple
    | Item
    | Record
    | Defined
    | Function
    | ModuleNamed
    | Wildcard
    | Builtin
    | Receiver
    | Super
    | TypeVariable
    | Alias
    | Expected
    | ParameterOf
    | Without
    | Qualified
    | Spelling
    | Detailed
)


def written_callee(expressions: list[Expression], call: Call) -> Expression:
    """The name or the member that a call spells, where a language tries several readings of it."""
    callee = expressions[call.callee]
    while type(callee) is FirstOf or type(callee) is Either or type(callee) is Qualified:
        callee = expressions[callee.of if isinstance(callee, Qualified) else callee.options[0]]
    return callee
