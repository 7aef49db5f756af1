"""`insight hotspots`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, show


def hotspots(
    *paths: str,
    commits: int | None = None,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Rank source files by change history, complexity and dependants, and give their owners.

    Parameters
    ----------
    paths
        List only these files or folders, as patterns from the project's root.
    commits
        How many of the latest commits to read. The default is 2,000.
    """
    show(Codebase.open(root).hotspots(*paths, commits=commits, limit=limit), json)
