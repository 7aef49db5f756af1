"""Assembles an update by patching the saved graph, instead of merging every file again.

The edited and relinked files go through the usual merge twice, as they were and as they are. The
first result is taken out of the saved graph and the second put in. Whenever that might differ from
merging everything, there is no patch and everything is merged.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from ..analysis._analysis import Analysis
from ..analysis._inventory import Inventory
from ..analysis._test_files import production_candidates
from ..schemas._json import Json
from ._rules.merge import merge_batches
from ._rules.tested_by import with_tested_tag
from ._structure import Structure

# Each change shifts the lists, so past this many files a merge is quicker.
MAX_PATCHED_FILES = 300

_ID = itemgetter("id")
_EDGE_KEY = itemgetter("source", "target", "type")


@dataclass(frozen=True)
class Patch:
    """How one analysis differs from the one that the saved graph was made from."""

    before: Analysis
    after: Analysis
    paths: list[str]

    @staticmethod
    def between(before: Analysis, after: Analysis) -> "Patch | None":
        if before.extracts.keys() != after.extracts.keys():
            return None  # Which file a test is named after depends on which files there are.
        paths = [
            path
            for path, extract in after.extracts.items()
            if extract.nodes != before.extracts[path].nodes
            or after.encoded_links(path) != before.encoded_links(path)
        ]
        return Patch(before, after, paths) if len(paths) <= MAX_PATCHED_FILES else None

    def apply(self, graph: Json, inventory: Inventory) -> Json | None:
        old, new = (self._merged(each, inventory) for each in (self.before, self.after))
        if old is None or new is None:
            return None
        nodes, edges = list(graph["nodes"]), list(graph["edges"])
        if not (
            _replace(nodes, old["nodes"], new["nodes"], _ID)
            and _replace(edges, old["edges"], new["edges"], _EDGE_KEY)
        ):
            return None
        subjects = {e["source"] for e in old["edges"] + new["edges"] if e["type"] == "tested_by"}
        for path in {*self.paths, *(id.partition(":")[2] for id in subjects)}:
            node = self.after.nodes(path)[0]
            tested = _is_tested(node["id"], edges)
            nodes[bisect_left(nodes, node["id"], key=_ID)] = (
                with_tested_tag(node) if tested else node
            )
        return {"nodes": nodes, "edges": edges}

    def _merged(self, analysis: Analysis, inventory: Inventory) -> Json | None:
        """The patched files' nodes and edges, merged among the nodes that those edges can reach."""
        structure, own = Structure(analysis, inventory), set(self.paths)
        reached, edges = set(own), []
        for path in self.paths:
            for link in analysis.links(path).links:
                if link.source.path != path and link.kind != "contains":
                    return None  # Another file may make the same edge.
                reached.update((link.source.path, link.target.path))
            reached.update(analysis.extracts.keys() & production_candidates(path))
            edges += structure.of(path)[1]
        nodes = [node for path in sorted(reached) for node in analysis.nodes(path)]
        merged = merge_batches({"batch-1.json": {"nodes": nodes, "edges": edges}}, {})
        return {
            "nodes": [node for node in merged.nodes if node["filePath"] in own],
            "edges": [
                edge
                for edge in merged.edges
                if edge["type"] != "tested_by" or edge["target"].partition(":")[2] in own
            ],
        }


def _replace(
    entries: list[Json], old: list[Json], new: list[Json], key: Callable[[Json], Any]
) -> bool:
    """Edit a sorted list in place. False if it does not hold what it should."""

    def find(wanted: Any) -> tuple[int, bool]:
        at = bisect_left(entries, wanted, key=key)
        return at, at < len(entries) and key(entries[at]) == wanted

    before, after = ({key(each): each for each in side} for side in (old, new))
    for wanted in before.keys() | after.keys():
        at, present = find(wanted)
        if present != (wanted in before):
            return False
        entries[at : at + present] = [after[wanted]] if wanted in after else []
    return True


def _is_tested(id: str, edges: list[Json]) -> bool:
    at = bisect_left(edges, id, key=itemgetter("source"))
    while at < len(edges) and edges[at]["source"] == id:
        if edges[at]["type"] == "tested_by":
            return True
        at += 1
    return False
