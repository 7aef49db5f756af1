"""The edges of the graph that a file's links stand for."""

from collections.abc import Mapping
from itertools import islice

from ._linker.ends import End
from ._linker.links import NOT_EDGES, Link
from ._test_files import is_paired_test, is_test_helper, production_candidates

Edge = tuple[str, str, str]
"""A source's id, a target's id and a type. Edges are sorted in that order."""

_USES = ("calls", "imports")


class Structure:
    def __init__(self, file_types: Mapping[str, str]) -> None:
        """`file_types` has the type of each file's own node."""
        self.file_types = file_types

    def node_id(self, end: End) -> str:
        if end.kind:
            return f"{end.kind}:{end.path}:{end.key}"
        return f"{self.file_types[end.path]}:{end.path}"

    def edges(self, path: str, links: list[Link]) -> list[Edge]:
        id_of = self.node_id
        edges = [
            (id_of(e.source), id_of(e.target), e.kind) for e in links if e.kind not in NOT_EDGES
        ]
        return edges + self.tested_by(path, links)

    def tested_by(self, path: str, links: list[Link]) -> list[Edge]:
        """For a test, an edge from each file that it is about: its namesake, and those it calls.

        What is merely imported may be a fixture or a type, and helpers among the tests are not
        what is being tested.
        """
        if self.file_types[path] != "file" or not is_paired_test(path):
            return []
        namesakes = [each for each in production_candidates(path) if each in self.file_types]
        stem = _stem(next(iter(production_candidates(path)), path))
        used = {link.target.path for link in links if link.kind == "calls"}
        reached = {link.target.path for link in links if link.kind in _USES}
        used.update(each for each in reached if _stem(each) == stem)
        subjects = {each for each in used if not is_test_helper(each)}.union(namesakes[:1])
        found = sorted(filter(self._is_production, subjects))
        found = found or list(islice(filter(self._is_production, namesakes), 1))
        return [(f"file:{each}", f"file:{path}", "tested_by") for each in found]

    def place_of(self, id: str) -> tuple[str, str] | None:
        """A node's file, and its key there, which is empty for the file's own node."""
        type, _, rest = id.partition(":")
        if self.file_types.get(rest) == type:
            return rest, ""
        end = rest.find(":")
        while end >= 0 and rest[:end] not in self.file_types:  # A path may hold colons too.
            end = rest.find(":", end + 1)
        return (rest[:end], rest[end + 1 :]) if end >= 0 else None

    def _is_production(self, path: str) -> bool:
        return self.file_types[path] == "file" and not is_paired_test(path)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].lstrip("_")
