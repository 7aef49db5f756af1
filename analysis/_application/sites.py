"""How the calls of one file stand to each other."""

from collections import defaultdict
from functools import cached_property

from .._facts import expressions as ex
from .._facts.model import CALLS, NONE, Annotation, FileFacts, Site
from .._facts.uses import unpack_uses
from .._linker.ends import End, enclosing_ends


class Sites:
    """Each part is worked out when first wanted. Sites are given by their positions."""

    def __init__(self, path: str, facts: FileFacts) -> None:
        self.all: list[Site] = facts.sites
        self._path, self._facts = path, facts

    @cached_property
    def ends(self) -> list[End]:
        return enclosing_ends(self._path, self._facts)

    @cached_property
    def of_call(self) -> dict[ex.Ref, int]:
        return {s.expression: n for n, s in enumerate(self.all) if s.kind == CALLS and s.expression}

    @cached_property
    def by_source(self) -> dict[int, list[int]]:
        """The calls in each definition."""
        found: dict[int, list[int]] = defaultdict(list)
        for index in self.of_call.values():
            found[self.all[index].source].append(index)
        return found

    @cached_property
    def around(self) -> list[int]:
        """For each site, the call in whose arguments it lies, or `NONE`."""
        around, loose = [NONE] * len(self.all), []
        for index, site in enumerate(self.all):
            while loose and loose[-1] >= index - site.inner:
                around[loose.pop()] = index
            loose.append(index)
        return around

    @cached_property
    def following(self) -> dict[ex.Ref, ex.Ref]:
        """For a call, the next one of its chain."""
        expressions, found = self._facts.expressions, {}
        for ref in self.of_call:
            if isinstance(call := expressions[ref], ex.Call):
                callee = ex.written_callee(expressions, call)
                if isinstance(callee, ex.Member) and callee.of in self.of_call:
                    found.setdefault(callee.of, ref)
                elif call.callee in self.of_call:  # `route("/")(view)`
                    found.setdefault(call.callee, ref)
        return found

    @cached_property
    def annotations(self) -> dict[int, list[Annotation]]:
        """Those of each definition, with those of its parameters and its fields."""
        found: dict[int, list[Annotation]] = defaultdict(list)
        for each in self._facts.annotations:
            found[each.definition].append(each)
        return found

    @cached_property
    def children(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = defaultdict(list)
        for index, definition in enumerate(self._facts.definitions):
            found[definition.parent].append(index)
        return found

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(unpack_uses(self._facts.uses).names)

    @cached_property
    def positions(self) -> dict[int, int]:
        """The position of each definition, by its `id`."""
        return {id(each): index for index, each in enumerate(self._facts.definitions)}
