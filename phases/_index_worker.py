"""Makes most of a new index from the analysis cache, while the build's later phases run."""

import gc
import os
import sys
import threading
from pathlib import Path

from ..analysis._incremental import analysis_cache
from ..knowledge._queries.contents import from_analysis
from ..knowledge._queries.indexing import stage
from ..storage._output import OutputFolder
from ..storage._versions import analysis_version


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    gc.disable()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    output = OutputFolder(Path(sys.argv[1]))
    analysis = analysis_cache(output).load()
    stage(output, from_analysis(analysis), analysis_version(), afresh=True)
    os._exit(0)  # There is nothing to tidy, and freeing it all takes time.
