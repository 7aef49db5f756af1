"""`insight path`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, NodeArgument, show


def path(
    source: NodeArgument,
    target: NodeArgument,
    /,
    *,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Show the shortest chain of calls or other links between two nodes."""
    show(Codebase.open(root).path(source, target, limit=limit), json)
