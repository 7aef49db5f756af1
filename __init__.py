"""AgentTeam Insight turns a repository into a knowledge graph.

The names here, and modules whose path has no part that starts with `_`, are the public API.
"""

import os
from collections.abc import Callable
from pathlib import Path

from .schemas._errors import InsightError
from .schemas.build import BuildOptions, BuildReport

__all__ = ["BuildOptions", "BuildReport", "InsightError", "build"]


def build(
    path: str | os.PathLike[str] = ".",
    options: BuildOptions | None = None,
    *,
    progress: Callable[[str, int, int], None] | None = None,
) -> BuildReport:
    """Build or update the graph of the project at `path`, as `insight build` does.

    `progress` is told a step's name, how much of it is done, and its total (0 if unknown).
    Raises InsightError for a failure that the user can act on.
    """
    from .deployments._engine_choice import run_build

    return run_build(Path(path), options or BuildOptions(), progress or (lambda *_: None))
