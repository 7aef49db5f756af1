"""Makes most of a new index from the analysis cache, while the build's later phases run."""

import os
import sys
from pathlib import Path

from ..._system.interpreter import NEVER, tune_collector
from ..._system.processes import exit_when_input_closes
from ...analysis._incremental import analysis_cache
from ...storage._output import OutputFolder
from .contents import from_analysis
from .updating import stage

if __name__ == "__main__":
    tune_collector(NEVER)
    exit_when_input_closes()
    output = OutputFolder(Path(sys.argv[1]))
    analysis = analysis_cache(output).load()
    stage(output, from_analysis(analysis))
    os._exit(0)  # There is nothing to tidy, and freeing it all takes time.
