"""Assembles an update by patching the saved graph, instead of merging every file again.

The edited and relinked files go through the usual merge twice, as they were and as they are. The
first result is taken out of the saved graph and the second put in. Whenever that might differ from
merging everything, there is no patch and everything is merged.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from ...analysis._incremental import Analysis
from ...analysis._inventory import Inventory
from ...analysis._test_files import production_candidates
from ...schemas._graph_types import EdgeDict, NodeDict, Subgraph
from ...storage._lines import EDGE_KEY, NODE_KEY, Entry, Key, Lines
from .._heuristics.tally import Tally, tally_files
from .._rules.merge import merge_batches
from .._rules.paths import sanitize_nodes
from .._rules.review import review_graph
from .._rules.tested_by import with_tested_tag
from ...storage._cache import CacheFile, UnusableCacheError
from ...storage._lines import lines_of
from ...storage._versions import pipeline_version
from .._analysed import AnalysedFiles
from .._run import Run, inputs_digest
from .structure import Structure

PATCHED = "patched-graph.json"
"""What an update makes in place of batches. It is never written, and is already assembled."""

# Each change shifts the lists, so past this many files a merge is quicker.
MAX_PATCHED_FILES = 300


class PatchedGraph(TypedDict):
    nodes: Lines[NodeDict]
    edges: Lines[EdgeDict]
    tallies: dict[str, Tally]


def tally_cache(run: Run) -> CacheFile[dict[str, Tally]]:
    """It is about a graph's digest, and is stored only for a graph that can be patched."""
    return CacheFile(run.output, "tallies", dict[str, Tally], pipeline_version())


def patched_graph(run: Run, files: AnalysedFiles) -> "PatchedGraph | None":
    """The saved graph brought up to date, if it was made from the analysis before this one."""
    receipt, graph, before = run.saved.receipt, run.saved.graph_bytes, files.previous
    digests = [(path, extract.digest) for path, extract in before.extracts.items()]
    if not (graph and receipt and before.settled and receipt.inputs == inputs_digest(digests)):
        return None
    with suppress(UnusableCacheError):
        about, tallies = run.caches.read(tally_cache(run))
        patch = Patch.between(before, files.analysis)
        if patch and receipt.edges and about == receipt.graph:
            nodes, edges = lines_of(graph, receipt.nodes, receipt.edges)
            return patch.apply(nodes, edges, tallies, run.inventory, run.checkout.root)
    return None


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
            if (extract is not (old := before.extracts[path]) and extract.nodes != old.nodes)
            or not after.has_links_of(before, path)
        ]
        return Patch(before, after, paths) if len(paths) <= MAX_PATCHED_FILES else None

    def apply(
        self,
        nodes: Lines[NodeDict],
        edges: Lines[EdgeDict],
        tallies: dict[str, Tally],
        inventory: Inventory,
        root: Path,
    ) -> PatchedGraph | None:
        """The saved graph's nodes and edges, still encoded, and its tallies, as they now are."""
        old, new = (self._merged(each, inventory) for each in (self.before, self.after))
        if old is None or new is None or not _can_be_saved(new, root):
            return None
        tallied = tally_files(new["nodes"], new["edges"])
        tallies = tallies | {path: tallied[path] for path in self.paths}
        old, new = self._own(old), self._own(new)
        if not (
            _replace(nodes, old["nodes"], new["nodes"], NODE_KEY)
            and _replace(edges, old["edges"], new["edges"], EDGE_KEY)
        ):
            return None
        subjects = {e["source"] for e in old["edges"] + new["edges"] if e["type"] == "tested_by"}
        for path in {*self.paths, *(id.partition(":")[2] for id in subjects)}:
            node = self.after.nodes(path)[0]
            nodes.put(
                NODE_KEY(node), with_tested_tag(node) if _is_tested(node["id"], edges) else node
            )
        return {"nodes": nodes, "edges": edges, "tallies": tallies}

    def _merged(self, analysis: Analysis, inventory: Inventory) -> Subgraph | None:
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

    def _own(self, merged: Subgraph) -> Subgraph:
        own = set(self.paths)
        return {
            "nodes": [node for node in merged["nodes"] if node.get("filePath") in own],
            "edges": [
                edge
                for edge in merged["edges"]
                if edge["type"] != "tested_by" or edge["target"].partition(":")[2] in own
            ],
        }


def _can_be_saved(part: Subgraph, root: Path) -> bool:
    """The checks that a whole graph gets. The rest of the saved one has passed them already."""
    ids = [node["id"] for node in part["nodes"]]
    review = review_graph({**part, "layers": [{"nodeIds": ids}], "tour": []})
    return not review["issues"] and sanitize_nodes(part["nodes"], root)[0] == part["nodes"]


def _replace(entries: Lines[Entry], old: list[Entry], new: list[Entry], key: Key) -> bool:
    """False if the entries did not hold what they should have."""
    before, after = ({key(each): each for each in side} for side in (old, new))
    return all(
        entries.put(each, after.get(each)) == (each in before)
        for each in before.keys() | after.keys()
        if before.get(each) != after.get(each)
    )


def _is_tested(id: str, edges: Lines[EdgeDict]) -> bool:
    return any(edge["type"] == "tested_by" for edge in edges.between((id,), (f"{id}\0",)))
