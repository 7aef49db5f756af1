"""What a language of the outline tier tells the shared extractor."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple


class Sharing(Enum):
    """How a file's top-level definitions reach other files."""

    FILE = auto()
    """By an import of the file."""
    TRANSITIVE = auto()
    """By an import of the file, which also brings what that file imports."""
    NAMESPACE = auto()
    """Under a dotted name that the file declares. An import is such a name."""
    PACKAGE = auto()
    """All the files of a package see each other's, and the import rules say which those are."""


class Imported(NamedTuple):
    """One module that an import statement names. `source` is empty if it is computed.

    `alias` is bound to the module, and `names` are pairs of a member and the name that it gets.
    If it `opens`, all of its members but the `hidden` ones come into scope.
    """

    source: str
    alias: str = ""
    names: Sequence[tuple[str, str]] = ()
    opens: bool = False
    hidden: Sequence[str] = ()


@dataclass(frozen=True)
class Dialect:
    """A query, and the few things that a query cannot say.

    imports: the modules that the text of an `@import` names.
    loader: matches an import that is an expression. Its first group is the source.
    simplified: a copy of the source, of the same length, that the grammar reads better.
    this: the spellings of the enclosing type or module.
    is_ordered: whether a name is bound from where it is declared, and not in its whole scope.
    sees_members: whether a type's code can use its members by their bare names.
    last_base_first: whether supertypes are searched from right to left.
    """

    grammar: str
    query: str
    sharing: Sharing
    imports: Callable[[str], Iterable[Imported]] = lambda text: ()
    loader: re.Pattern[str] | None = None
    simplified: Callable[[bytes], bytes] = lambda source: source
    this: tuple[str, ...] = ()
    is_ordered: bool = False
    ignores_case: bool = False
    sees_members: bool = True
    last_base_first: bool = False


def renamed(listed: str) -> list[tuple[str, str]]:
    """The names in `a, b as c, d => e`, each with the name that it is given."""
    items = (re.split(r"\s+as\s+|\s*=>\s*", each.strip()) for each in listed.split(","))
    return [(words[0], words[-1]) for words in items if words[0]]
