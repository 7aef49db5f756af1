"""What every format writes: the parts of a file, the names it shares and what it refers to."""

from ..._facts.builder import FactsBuilder
from ..._facts.expressions import UNKNOWN, Call, Defined, Name, Record, Ref
from ..._facts.model import END, NONE, Import
from .imports import Find

SETS = "<sets>"
"""A note that a part sets the environment variable of some name."""
CONNECTS = "<connects>"
"""A note that a container is given the address of some host."""
RUNS = "<runs>"
"""A note that a container, known to others by some host name, runs the image of some recipe."""
FILLS = "<fills>"
"""A note that one table is filled from another."""

_NAMES_LISTED = 6


class Outline(FactsBuilder):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._views: dict[tuple[str, Find], int] = {}

    def part(
        self,
        name: str,
        kind: str,
        role: str,
        lines: tuple[int, int],
        header: str = "",
        doc: str = "",
        parent: int = NONE,
    ) -> int:
        """A part of the file that becomes a node of the type `kind`."""
        name = " ".join(name.split()) or role
        return self.define(
            name, kind, role, parent=parent, scope=0, lines=lines, header=header, doc=doc
        )

    def value_of(self, part: int) -> Ref:
        return self.add(Defined(part))

    def find(self, how: Find, what: str = "") -> Ref:
        """The files that the import rules find."""
        return self.module(f"{how}:{what}")

    def share(self, namespace: str, name: str, value: Ref) -> None:
        """Declare a name for other files. The empty namespace is seen only by naming this file."""
        self.bind(self.namespace(namespace), name, value)

    def shared(self, namespace: str, name: str, among: Find = Find.EVERYWHERE) -> Ref:
        """What this file declares under a name, or else what the nearest other files do."""
        if not name:
            return UNKNOWN
        if (namespace, among) not in self._views:
            view = self._views[namespace, among] = self.scope()
            self.open(view, self.add(Record(self.namespace(namespace))))
            self.open(view, self.find(among, namespace))
        return self.add(Name(name, self._views[namespace, among], END))

    def link(self, edge_type: str, source: int, target: Ref, line: int) -> None:
        if target:
            self.relate(edge_type, source, target, line)

    def note(self, name: str, part: int, line: int, *values: str | Ref) -> None:
        """Say something of a part for framework rules, which see it as an annotation."""
        arguments = tuple(self.text(UNKNOWN, [v]) if isinstance(v, str) else v for v in values)
        self.annotate(self.add(Call(self.add(Name(name, 0, END)), arguments)), (line, line), part)

    def include(self, source: str, target: Ref, line: int) -> None:
        self.facts.imports.append(Import(source, [], line, [target]))


def listed(names: list[str]) -> str:
    """The first few names of a table's columns or a message's fields, for a header."""
    return ", ".join(names[:_NAMES_LISTED]) + (", …" if len(names) > _NAMES_LISTED else "")
