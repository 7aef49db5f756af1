"""Index: bring the query index up to date with the graph that was just saved."""

from ..knowledge._queries.indexing import origin_now, stage, stored_origin, write_index
from ..schemas._json import Json
from ..storage._output import OutputFolder
from ..storage._saved import Saved
from ..storage._versions import analysis_version
from ._run import Run


def prepare_index(run: Run) -> None:
    """Do most of a new index from `run.analysis` alone, perhaps in another process.

    This is optional, and must have ended before `update_index` starts.
    """
    from ..knowledge._queries.contents import from_analysis

    stage(run.output, from_analysis(run.analysis), analysis_version(), afresh=run.options.full)


def update_index(run: Run, graph: Json, graph_digest: str) -> None:
    """Call this after the graph and meta are written, as the index notes their sizes and times."""
    from ..knowledge._queries.contents import from_analysis

    origin = origin_now(run.output, graph_digest, _saved_inputs(run.output), analysis_version())
    contents = from_analysis(run.analysis, graph)
    write_index(run.output, contents, graph, origin, afresh=run.options.full)


def index_is_current(output: OutputFolder, graph_digest: str) -> bool:
    """An edit can move a call and leave the graph as it was, so the inputs are compared too."""
    origin = stored_origin(output)
    wanted = (graph_digest, _saved_inputs(output), analysis_version())
    return (origin.graph, origin.inputs, origin.analysis) == wanted


def _saved_inputs(output: OutputFolder) -> str:
    receipt = Saved(output).receipt
    return receipt.inputs if receipt else ""
