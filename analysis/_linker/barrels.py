"""Which wildcard imports of a file could supply a name.

Without this, each user of a file that re-exports a thousand others would look into all of them.
"""

from collections import defaultdict
from collections.abc import Callable

from .._facts.expressions import ModuleNamed, Ref, Wildcard
from .._facts.model import FileFacts, Scope
from .._languages.language import Module

MIN_WILDCARDS = 16
"""With fewer, it is quicker to look into each."""


class Barrel:
    """An index, by name, of what one file's wildcard imports supply.

    `facts_of` gives None for a file that the barrel's language cannot look into.
    """

    def __init__(
        self,
        path: str,
        facts_of: Callable[[str], FileFacts | None],
        resolve: Callable[[str, str], Module | None],
    ) -> None:
        self._facts_of, self._resolve = facts_of, resolve
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._opaque: list[int] = []
        if facts := facts_of(path):
            for position, ref in enumerate(top_level(facts).opens):
                names = self._names_behind(path, facts, ref)
                if names is None:
                    self._opaque.append(position)
                for name in names or ():
                    self._by_name[name].append(position)

    def offering(self, name: str) -> list[int]:
        """Positions among the file's `opens`. The others are sure not to have the name."""
        return sorted(self._by_name.get(name, []) + self._opaque)

    def _names_behind(self, path: str, facts: FileFacts, ref: Ref) -> set[str] | None:
        """Every name that an import could lead to, or None if only the linker can tell."""
        names: set[str] = set()
        seen: set[str] = set()
        waiting = [(path, facts, ref)]
        while waiting:
            path, facts, ref = waiting.pop()
            wildcard = facts.expressions[ref]
            named = facts.expressions[wildcard.of] if isinstance(wildcard, Wildcard) else None
            if not isinstance(named, ModuleNamed):
                return None
            module = self._resolve(path, named.specifier)
            if module and module.namespace:
                return None
            for file in (module and module.files) or ():
                if file not in seen and (inner := self._facts_of(file)):
                    seen.add(file)
                    names.update(top_level(inner).names)
                    waiting += [(file, inner, each) for each in top_level(inner).opens]
        return names


def top_level(facts: FileFacts) -> Scope:
    """What an import of this one file sees."""
    return facts.scopes[facts.namespaces[""]] if "" in facts.namespaces else Scope()
