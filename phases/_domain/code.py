"""The analysed source as flows need it: each definition, with what it runs and derives from."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...analysis._analysis import Analysis
from ...analysis._application.findings import Entry
from ...analysis._describe.definitions import Describer, marks_of
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._facts.model import CALLS, FileFacts, Part
from ...analysis._linker.ends import End
from ...analysis._linker.links import CONSTRUCTS, Link
from ...schemas._graph_types import NodeDict

# The `how` of a link from code that only makes a route's URL, and so does not run it.
_BY_ROUTE_NAME = "route"


@dataclass(eq=False)
class Symbol:
    """A definition, a node that the join has made, or a whole file."""

    node: NodeDict
    key: str = ""
    role: str = ""
    marks: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    """By name, whether or not they are in the project."""
    owner: "Symbol | None" = None
    members: list["Symbol"] = field(default_factory=list)
    links: dict[str, list[tuple[int, "Symbol"]]] = field(default_factory=dict)
    """By kind, each with its turn: its place in the order in which the file's calls are made."""
    heirs: list["Symbol"] = field(default_factory=list)
    """The classes that derive from it, the methods that override it, or a table's models."""
    is_constructor: bool = False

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
        """In running order, as far as the source shows it."""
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
        self.scripts: set[str] = set()
        self.in_file: dict[str, list[Symbol]] = defaultdict(list)
        self.entries: list[tuple[Entry, Symbol]] = []
        """What rules have found to be set off other than by a route, each with its handler."""
        self._symbols: dict[End, Symbol] = {}
        turns: dict[str, _Turns] = {}
        joined = dict(analysis.all_joined())
        for path in analysis.surfaces:
            if purpose_of(path) in (Purpose.SOURCE, Purpose.ASSET, Purpose.TOOLING):
                facts, parts = analysis.facts(path), joined[path].parts if path in joined else []
                self._add_file(path, facts, parts, analysis.nodes(path))
                turns[path] = _Turns(facts)
        for path in self.files:
            for link in analysis.links(path).links:
                source, target = self._symbols.get(link.source), self._symbols.get(link.target)
                if source and target and link.how != _BY_ROUTE_NAME:
                    _join(source, link, target, turns[path])
        for entry in (entry for each in joined.values() for entry in each.entries):
            if handler := self._symbols.get(entry.handler):
                self.entries.append((entry, handler))

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._symbols.values())

    def _add_file(
        self, path: str, facts: FileFacts, parts: list[Part], nodes: list[NodeDict]
    ) -> None:
        self.files[path] = self._symbols[End(path)] = Symbol(nodes[0])
        if facts.is_script:
            self.scripts.add(path)
        describer = Describer(facts, path, in_tests=False)
        visible = [each for each in facts.definitions if not each.hidden]
        for each, node in zip(visible + [e.definition for e in parts], nodes[1:], strict=True):
            # Overloads come first, and the implementation last.
            node["lineRange"] = list(each.spans[-1 if each.kind == "function" else 0])
            bases = describer.bases(each, "inherits") + describer.bases(each, "implements")
            symbol = Symbol(node, each.key, each.role, marks_of(each), bases)
            self._symbols[End(path, each.kind, each.key)] = symbol
            self.in_file[path].append(symbol)


class _Turns:
    """The order of a file's calls. One is made after those in its arguments."""

    def __init__(self, facts: FileFacts) -> None:
        calls = [(each.line, each.name) for each in facts.sites if each.kind == CALLS]
        self._by_name = {call: turn for turn, call in reversed([*enumerate(calls)])}
        self._by_line = {line: turn for turn, (line, _) in enumerate(calls)}
        self._lines = sorted(self._by_line)

    def of(self, line: int, name: str) -> int:
        """That of the call of this name, or else of the last call up to the line's end."""
        if (line, name) in self._by_name:
            return self._by_name[line, name]
        before = bisect_right(self._lines, line)
        return self._by_line[self._lines[before - 1]] if before else -1


def _join(source: Symbol, link: Link, target: Symbol, turns: _Turns) -> None:
    kind, name = link.kind, target.name
    if kind == "contains":
        if source.type == "class":
            target.owner = source
            source.members.append(target)
        return
    if kind == CONSTRUCTS:
        target.is_constructor, name = True, target.key.rpartition(".")[0].rpartition(".")[2]
    # The join gives a route's handlers and guards in order.
    is_listed = source.type == "endpoint" and kind != CALLS
    own = source.links.setdefault(kind, [])
    own += [(0 if is_listed else turns.of(line, name), target) for line in link.lines]
    if kind in ("inherits", "implements", "overrides", "defines_schema"):
        target.heirs.append(source)
