"""Index: bring the query index up to date with the graph that was just saved."""

import subprocess
import sys

from ..knowledge._queries.indexing import origin_now, stored_origin, write_index
from ..schemas._graph_types import GraphDict
from ..storage._output import OutputFolder
from ..storage._saved import Saved
from ..storage._versions import analysis_version
from ._run import Run

_FILES_WORTH_A_PROCESS = 300


def start_index(run: Run) -> None:
    """After a scan that read most of a large project, begin the index in another process.

    This only saves time: if that process fails, `update_index` does the same work.
    """
    mostly_new = 2 * run.report.parsed > len(run.analysis.extracts)
    if mostly_new and run.report.relinked >= _FILES_WORTH_A_PROCESS and not run.is_automatic:
        command = [sys.executable, "-P", "-m", f"{__package__}._index_worker", run.output.path]
        worker = subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd="/", process_group=0
        )
        run.index_worker = run.cleanup.enter_context(worker)


def update_index(run: Run, graph: GraphDict, graph_digest: str) -> None:
    """Call this after the graph and meta are written, as the index notes their sizes and times."""
    from ..knowledge._queries.contents import from_analysis

    origin = origin_now(run.output, graph_digest, _saved_inputs(run.output), analysis_version())
    contents = from_analysis(run.analysis, graph)
    if run.index_worker:
        run.index_worker.wait()
    write_index(run.output, contents, graph, origin, afresh=run.options.full)


def index_is_current(output: OutputFolder, graph_digest: str) -> bool:
    """An edit can move a call and leave the graph as it was, so the inputs are compared too."""
    origin = stored_origin(output)
    wanted = (graph_digest, _saved_inputs(output), analysis_version())
    return (origin.graph, origin.inputs, origin.analysis) == wanted


def _saved_inputs(output: OutputFolder) -> str:
    receipt = Saved(output).receipt
    return receipt.inputs if receipt else ""
