"""Assembles an update by patching the saved graph, instead of merging every file again.

The edited and relinked files go through the usual merge twice, as they were and as they are. The
first result is taken out of the saved graph and the second put in. Whenever that might differ from
merging everything, there is no patch and everything is merged.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..analysis._analysis import Analysis
from ..analysis._inventory import Inventory
from ..analysis._test_files import production_candidates
from ..schemas._json import Json
from ..storage._lines import Lines
from ._layering.tally import Tally, tally_files
from ._rules.merge import merge_batches
from ._rules.paths import sanitize_paths
from ._rules.review import review_graph
from ._rules.tested_by import with_tested_tag
from ._structure import Structure

PATCHED = "patched-graph.json"
"""What an update makes in place of batches. It is never written, and is already assembled."""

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

    def apply(
        self, graph: bytes, tallies: dict[str, Tally], inventory: Inventory, root: Path
    ) -> Json | None:
        """The saved graph's nodes and edges, still encoded, and its tallies, as they now are."""
        old, new = (self._merged(each, inventory) for each in (self.before, self.after))
        if old is None or new is None or not _can_be_saved(new, root):
            return None
        tallied = tally_files(new["nodes"], new["edges"])
        tallies = tallies | {path: tallied[path] for path in self.paths}
        old, new = self._own(old), self._own(new)
        nodes, edges = Lines.under("nodes", graph), Lines.under("edges", graph)
        if not (
            _replace(nodes, old["nodes"], new["nodes"], _ID)
            and _replace(edges, old["edges"], new["edges"], _EDGE_KEY)
        ):
            return None
        subjects = {e["source"] for e in old["edges"] + new["edges"] if e["type"] == "tested_by"}
        for path in {*self.paths, *(id.partition(":")[2] for id in subjects)}:
            node = self.after.nodes(path)[0]
            at = bisect_left(nodes, node["id"], key=_ID)
            nodes[at : at + 1] = [with_tested_tag(node) if _is_tested(node["id"], edges) else node]
        return {"nodes": nodes, "edges": edges, "tallies": tallies}

    def _merged(self, analysis: Analysis, inventory: Inventory) -> Json | None:
        """The patched files' nodes and edges, merged among the nodes that those edges can reach."""
        structure = Structure(analysis, inventory)
        reached, edges = set(self.paths), []
        for path in self.paths:
            for link in analysis.links(path).links:
                if link.source.path != path and link.kind != "contains":
                    return None  # Another file may make the same edge.
                reached.update((link.source.path, link.target.path))
            reached.update(analysis.extracts.keys() & production_candidates(path))
            edges += structure.of(path)[1]
        nodes = [node for path in sorted(reached) for node in analysis.nodes(path)]
        merged = merge_batches({"batch-1.json": {"nodes": nodes, "edges": edges}}, {})
        return {"nodes": merged.nodes, "edges": merged.edges}

    def _own(self, merged: Json) -> Json:
        own = set(self.paths)
        return {
            "nodes": [node for node in merged["nodes"] if node["filePath"] in own],
            "edges": [
                edge
                for edge in merged["edges"]
                if edge["type"] != "tested_by" or edge["target"].partition(":")[2] in own
            ],
        }


def _can_be_saved(part: Json, root: Path) -> bool:
    """The checks that a whole graph gets. The rest of the saved one has passed them already."""
    ids = [node["id"] for node in part["nodes"]]
    part = part | {"layers": [{"nodeIds": ids}], "tour": []}
    return not review_graph(part)["issues"] and sanitize_paths(part, root) == part


def _replace(entries: Lines, old: list[Json], new: list[Json], key: Callable[[Json], Any]) -> bool:
    """Edit a sorted list in place. False if it does not hold what it should."""

    def find(wanted: Any) -> tuple[int, bool]:
        at = bisect_left(entries, wanted, key=key)
        return at, at < len(entries) and key(entries[at]) == wanted

    before, after = ({key(each): each for each in side} for side in (old, new))
    for wanted in before.keys() | after.keys():
        if before.get(wanted) == after.get(wanted):
            continue
        at, present = find(wanted)
        if present != (wanted in before):
            return False
        entries[at : at + present] = [after[wanted]] if wanted in after else []
    return True


def _is_tested(id: str, edges: Lines) -> bool:
    at = bisect_left(edges, id, key=itemgetter("source"))
    while at < len(edges) and edges[at]["source"] == id:
        if edges[at]["type"] == "tested_by":
            return True
        at += 1
    return False
