"""One file as prose sees it: its nodes, and the lines that each of them stands for."""

from functools import cached_property

from ...analysis._facts.model import Definition
from ...schemas._graph_types import NodeDict
from ...storage._digests import digest_of
from .._analysed import AnalysedFiles

DIGEST_LENGTH = 12


class SourceFile:
    """A file's nodes and text. The text is read only if something asks for it."""

    def __init__(self, analysed: AnalysedFiles, path: str, nodes: list[NodeDict]) -> None:
        self._analysed = analysed
        self.path = path
        self.nodes = {node["id"]: node for node in nodes}
        self.own_id: str = nodes[0]["id"]
        self.content_digest = analysed.analysis.digests[path]
        self.own_digest = self.content_digest[:DIGEST_LENGTH]

    @cached_property
    def text(self) -> str:
        return self._analysed.sources.read(self.path) or ""

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        every = [*self._analysed.analysis.facts(self.path).definitions, *self._joined.values()]
        return {id: each for each in every if (id := each.node_id(self.path)) in self.nodes}

    @cached_property
    def _joined(self) -> dict[str, Definition]:
        parts = self._analysed.analysis.joined(self.path).parts
        return {each.definition.node_id(self.path): each.definition for each in parts}

    def has_changed(self, id: str, digest: str | None) -> bool:
        """Whether a node differs from when it had a digest.

        The id of a route or a table says all that its line does, and which lines those are has
        differed between releases.
        """
        return digest != self.digest(id) and id not in self._joined

    def line_numbers(self, id: str) -> list[int]:
        """The lines of a part of the file, counted from 0."""
        spans = self.definitions[id].spans if id in self.definitions else ()
        most = len(self._lines)
        return [n for first, last in spans for n in range(max(0, first - 1), min(last, most))]

    def digest(self, id: str) -> str:
        """Changes when the node's lines do, and not when they merely move."""
        if id not in self.definitions or id == self.own_id:
            return self.own_digest
        return digest_of([self._lines[n] for n in self.line_numbers(id)])[:DIGEST_LENGTH]

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")
