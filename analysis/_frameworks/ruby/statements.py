"""A file's calls as they are written, for the declarations that Ruby makes by calling methods.

This needs no linking, so rules that supply members use it too.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ..._application.code import File
from ..._application.findings import At
from ..._facts import expressions as ex
from ..._facts.model import CALLS, NONE, FileFacts
from ..._languages.ruby.calls import BLOCK


class Statement:
    """One call. Its arguments are expressions of its file's `facts`."""

    def __init__(self, facts: FileFacts, index: int, call: ex.Call) -> None:
        site, first_keyword = facts.sites[index], len(call.arguments) - len(call.keywords)
        self.facts, self.index, self.ref, self._call = facts, index, site.expression, call
        self.name, self.line, self.source = site.name, site.line, site.source
        self.arguments = call.arguments[:first_keyword]
        self.keywords = dict(zip(call.keywords, call.arguments[first_keyword:], strict=True))
        self.block = self.keywords.pop(BLOCK, ex.UNKNOWN)

    @property
    def inner_sites(self) -> range:
        """The positions of the sites in its arguments and its block."""
        return range(self.index - self.facts.sites[self.index].inner, self.index)

    @property
    def is_bare(self) -> bool:
        """Whether it is written with no receiver."""
        callee = self.facts.expressions[self._call.callee]
        if isinstance(callee, ex.FirstOf):
            callee = self.facts.expressions[callee.options[-1]]
        return isinstance(callee, ex.Name) and callee.space == ex.METHOD

    @property
    def receiver(self) -> ex.Ref:
        """What is written before the dot."""
        callee = self.facts.expressions[self._call.callee]
        if isinstance(callee, ex.FirstOf):
            callee = self.facts.expressions[callee.options[-1]]
        return callee.of if isinstance(callee, ex.Member) else ex.UNKNOWN

    @cached_property
    def body(self) -> list["Statement"]:
        """The calls in its block that are not inside another."""
        inner = self.inner_sites if self.block else range(0)
        # A call with a block has its place in the table after its arguments, and before the block.
        found = outermost(self.facts, inner)
        return [each for each in found if each.ref > self.ref and each.source == self.source]

    @property
    def words(self) -> list[str]:
        """The symbols and plain strings among its positional arguments."""
        return [word for ref in self.arguments for word in words_in(self.facts, ref)]

    def option(self, name: str) -> str:
        """The symbol or the plain string that is passed by a keyword."""
        return "".join(words_in(self.facts, self.keywords.get(name, ex.UNKNOWN))[:1])

    def at(self, file: File) -> At:
        return At(file.path, self.line, self.line)


def statements(facts: FileFacts) -> Iterator[Statement]:
    """Every call. One comes after those that are inside it."""
    for index, site in enumerate(facts.sites):
        if site.kind == CALLS and isinstance(call := facts.expressions[site.expression], ex.Call):
            yield Statement(facts, index, call)


def outermost(facts: FileFacts, sites: range) -> list[Statement]:
    """The calls among some sites that are not inside another of them."""
    found, index = [], sites.stop - 1
    while index >= sites.start:
        site = facts.sites[index]
        if site.kind == CALLS and isinstance(call := facts.expressions[site.expression], ex.Call):
            found.append(Statement(facts, index, call))
        index -= site.inner + 1
    return found[::-1]


def macros(facts: FileFacts) -> dict[int, list[Statement]]:
    """For each class and module, the calls with no receiver in its body."""
    found: dict[int, list[Statement]] = defaultdict(list)
    for each in statements(facts):
        if each.source != NONE and facts.definitions[each.source].members != NONE and each.is_bare:
            found[each.source].append(each)
    return found


def words_in(facts: FileFacts, ref: ex.Ref) -> list[str]:
    """A symbol or a plain string, or those of an array."""
    written = facts.expressions[ref]
    refs = written.items if isinstance(written, ex.Collection | ex.Tuple) else (ref,)
    texts = (facts.expressions[each] for each in refs)
    words = (each.pieces[0] for each in texts if isinstance(each, ex.Text) and not each.parts)
    return list(filter(None, words))


def constant_name(facts: FileFacts, ref: ex.Ref) -> str:
    """`A::B` as it is written, given that constant or an instance of it. Otherwise empty."""
    written, names = facts.expressions[ref], []
    if isinstance(written, ex.Instance):
        written = facts.expressions[written.type]
    if isinstance(written, ex.FirstOf):
        written = facts.expressions[written.options[0]]
    while isinstance(written, ex.Member):
        names.append(written.name)
        written = facts.expressions[written.of]
    if isinstance(written, ex.Name) and written.name[:1].isupper():
        return "::".join([written.name, *reversed(names)])
    return ""
