"""Analyze: make the nodes and edges of each file that has changed, with any model's prose."""

from dataclasses import dataclass

from ...knowledge._index.graph import StoredGraph
from ...knowledge._index.rows import CONCEPTS
from ...knowledge._index.updating import Overlays
from ...schemas._artifact_types import BatchesResult
from ...storage._artifacts import Artifact
from ...storage._graph_file import graph_pieces
from .._rules.merge import RETAINED_BATCH
from .._run import Run
from .scan import Scan


@dataclass(frozen=True)
class Analysed:
    artifact: Artifact
    graph: StoredGraph


def analyze(run: Run, scanned: Scan, batches: Artifact[BatchesResult]) -> Analysed:
    files, entries = scanned.files, batches.content["batches"]
    overlays = scanned.prose.annotate(entries) if scanned.prose else Overlays()
    wrote = scanned.rows.apply(
        overlays, files.workers, lambda done, total: run.progress("analyze", done, total)
    )
    files.workers.close()
    files.analysis.draft.checkpoint()
    graph = StoredGraph(files.analysis.draft, files.structure, run.memory.tallies)
    if not scanned.artifacts.writes:
        return Analysed(Artifact("batch-*.json", batches.digest), graph)

    def batch_file(name: str, paths: list[str], versions: object) -> Artifact:
        lines = graph.lines_made_by(paths)
        return scanned.artifacts.stream(name, [batches, versions], lambda: graph_pieces(lines))

    parts = [batch_file(RETAINED_BATCH, [CONCEPTS], overlays.concepts)] if scanned.prose else []
    for entry in entries:
        paths = [file["path"] for file in entry["batchFiles"]]
        name = f"batch-{entry['batchIndex']}.json"
        parts.append(batch_file(name, paths, scanned.rows.versions(paths)))
    artifact = Artifact.of_parts("batch-*.json", parts)
    artifact.cached &= not wrote
    return Analysed(artifact, graph)
