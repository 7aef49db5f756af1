"""The nodes and edges that a file's facts and links stand for."""

from itertools import islice

from ...analysis._incremental import Analysis
from ...analysis._inventory import Inventory
from ...analysis._linker.links import NOT_EDGES, End, Link
from ...analysis._test_files import is_paired_test, is_test_helper, production_candidates
from ...schemas._graph_types import EdgeDict, NodeDict
from ...schemas._vocabulary import make_edge

_USES = ("calls", "imports")


class Structure:
    def __init__(self, analysis: Analysis, inventory: Inventory) -> None:
        self._analysis = analysis
        self._file_ids = {file.path: f"{file.node_type}:{file.path}" for file in inventory.files}

    def node_id(self, end: End) -> str:
        return f"{end.kind}:{end.path}:{end.key}" if end.kind else self._file_ids[end.path]

    def of(self, path: str) -> tuple[list[NodeDict], list[EdgeDict]]:
        links = self._analysis.links(path).links
        edges = [
            make_edge(self.node_id(link.source), self.node_id(link.target), link.kind)
            for link in links
            if link.kind not in NOT_EDGES
        ]
        if is_paired_test(path):
            subjects = self._subjects(path, [each for each in links if each.kind in _USES])
            edges += [
                make_edge(self._file_ids[p], self._file_ids[path], "tested_by") for p in subjects
            ]
        return self._analysis.nodes(path), edges

    def _subjects(self, test: str, uses: list[Link]) -> list[str]:
        """The files that a test is about: its namesake, and those whose code it calls.

        What is merely imported may be a fixture or a type, and helpers among the tests are not
        what is being tested.
        """
        used = {link.target.path for link in uses if link.kind == "calls"}
        stem = _stem(next(iter(production_candidates(test)), test))
        used.update(path for path in {link.target.path for link in uses} if _stem(path) == stem)
        subjects = {path for path in used if not is_test_helper(path)}
        beside = (path for path in production_candidates(test) if path in self._file_ids)
        return sorted(subjects.union(islice(beside, 1)) - {test})


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].lstrip("_")
