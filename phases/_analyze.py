"""Analyze: each batch's nodes and edges."""

from functools import partial

from ..schemas._json import Json
from ..storage._artifacts import Artifact
from ._run import Run
from ._structure import Structure


def analyze(run: Run, batches: Artifact) -> Artifact:
    structure = Structure(run.analysis, run.inventory)
    entries = run.load(batches)["batches"]
    parts: list[Artifact] = []
    for entry in entries:
        name = f"batch-{entry['batchIndex']}.json"
        parts.append(run.produce(name, [batches], partial(_batch_graph, structure, entry)))
        run.progress("analyze", len(parts), len(entries))
    return Artifact.of_parts("batch-*.json", parts)


def _batch_graph(structure: Structure, entry: Json) -> Json:
    nodes: list[Json] = []
    edges: list[Json] = []
    for file in entry["batchFiles"]:
        file_nodes, file_edges = structure.of(file["path"])
        nodes += file_nodes
        edges += file_edges
    return {"nodes": nodes, "edges": edges}
