"""The analysed source as flows need it: each definition, with what it calls and derives from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...analysis._analysis import Analysis
from ...analysis._describe.definitions import Describer, marks_of
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._facts.model import FileFacts
from ...analysis._linker.links import End
from ...schemas._graph_types import NodeDict


@dataclass(eq=False)
class Symbol:
    """A definition, or a whole file."""

    node: NodeDict
    key: str = ""
    role: str = ""
    marks: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    """By name, whether or not they are in the project."""
    owner: "Symbol | None" = None
    members: list["Symbol"] = field(default_factory=list)
    links: dict[str, list[tuple[int, "Symbol"]]] = field(default_factory=dict)
    """By kind, each with its line."""
    heirs: list["Symbol"] = field(default_factory=list)
    """The classes that derive from it, or the methods that override it."""

    @property
    def path(self) -> str:
        return self.node["filePath"]

    @property
    def name(self) -> str:
        return self.node["name"]

    @property
    def type(self) -> str:
        return self.node["type"]

    def targets(self, *kinds: str) -> list["Symbol"]:
        """In the order of their lines."""
        found = [each for kind in kinds for each in self.links.get(kind, ())]
        return list(dict.fromkeys(symbol for _, symbol in sorted(found, key=lambda each: each[0])))

    def lineage(self) -> list["Symbol"]:
        """Itself, then its ancestors in the project, the nearest first."""
        found: list[Symbol] = [self]
        for each in found:
            found += [base for base in each.targets("inherits", "implements") if base not in found]
        return found

    def ancestry(self) -> set[str]:
        return {name for each in self.lineage() for name in each.bases}


class Code:
    """Tests, examples and vendored code are left out, as they are not what the application does."""

    def __init__(self, analysis: Analysis) -> None:
        self.files: dict[str, Symbol] = {}
        self.facts: dict[str, FileFacts] = {}
        self._symbols: dict[End, Symbol] = {}
        self.in_file: dict[str, list[Symbol]] = defaultdict(list)
        for path in analysis.surfaces:
            if purpose_of(path) in (Purpose.SOURCE, Purpose.ASSET, Purpose.TOOLING):
                self._add_file(path, analysis.facts(path), analysis.nodes(path))
        for path in self.files:
            for link in analysis.links(path).links:
                source, target = self._symbols.get(link.source), self._symbols.get(link.target)
                if source and target:
                    _join(source, link.kind, target, link.lines)

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._symbols.values())

    def _add_file(self, path: str, facts: FileFacts, nodes: list[NodeDict]) -> None:
        self.facts[path] = facts
        self.files[path] = self._symbols[End(path)] = Symbol(nodes[0])
        describer = Describer(facts, path, in_tests=False)
        visible = (each for each in facts.definitions if not each.hidden)
        for each, node in zip(visible, nodes[1:], strict=True):
            # Overloads come first, and the implementation last.
            node["lineRange"] = list(each.spans[-1 if each.kind == "function" else 0])
            bases = describer.bases(each, "inherits") + describer.bases(each, "implements")
            symbol = Symbol(node, each.key, each.role, marks_of(each), bases)
            self._symbols[End(path, each.kind, each.key)] = symbol
            self.in_file[path].append(symbol)


def _join(source: Symbol, kind: str, target: Symbol, lines: list[int]) -> None:
    if kind == "contains":
        if source.type == "class":
            target.owner = source
            source.members.append(target)
        return
    source.links.setdefault(kind, []).extend((line, target) for line in lines)
    if kind in ("inherits", "implements", "overrides"):
        target.heirs.append(source)
