"""The kinds of rule that a framework is made of.

A rule says what it is about by resolved names, and has a plain function that yields findings. `of`
is what the callee is a member of, as `Patterns`, and is empty for a global such as `fetch`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .._facts.builder import FactsBuilder
from .code import Annotation, Call, Definition, File
from .findings import Finding
from .names import Patterns

Findings = Iterable[Finding]

EVERY_NAME = "*"


@dataclass(frozen=True)
class OnCall:
    """Reads each call of a function that is `named` so.

    With `through_wrappers`, a call whose arguments come from the function around it is read again
    for each call of that function. A rule for `EVERY_NAME` must keep to the files it is `only_in`.
    """

    of: Patterns
    named: Patterns
    read: Callable[[Call], Findings]
    through_wrappers: bool = False
    only_in: Callable[[File], bool] | None = None


@dataclass(frozen=True)
class OnAnnotation:
    """Reads each decorator, annotation or attribute that is `named` so."""

    of: Patterns
    named: Patterns
    read: Callable[[Annotation], Findings]


@dataclass(frozen=True)
class OnSubclass:
    """Reads each class that has one of some supertypes, however far up."""

    bases: Patterns
    read: Callable[[Definition], Findings]


@dataclass(frozen=True)
class OnFile:
    """Reads each file whose path holds a match of a regular expression."""

    path: str
    read: Callable[[File], Findings]


@dataclass(frozen=True)
class Supplies:
    """Adds to a file's facts, before linking, the members and types that a framework supplies.

    It runs on the files whose text holds one of the `marks`, and is given the text and the path.
    """

    marks: tuple[str, ...]
    add: Callable[[FactsBuilder, str, str], None]


Rule = OnCall | OnAnnotation | OnSubclass | OnFile | Supplies


@dataclass(frozen=True)
class Framework:
    """A framework's rules for one language, and what they cover, for the docs' table.

    Its `packages` count as outside the project even in the repository that holds their source.
    Its `prelude` goes after the language's, and declares the types that `Supplies` rules refer to.
    """

    name: str
    covers: str
    rules: tuple[Rule, ...]
    packages: tuple[str, ...] = ()
    prelude: str = ""
