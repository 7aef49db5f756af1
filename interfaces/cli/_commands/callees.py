"""`insight callees`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, NodeArgument, show


def callees(
    node: NodeArgument,
    /,
    *,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List what a function or class calls, or a file imports."""
    show(Codebase.open(root).callees(node, limit=limit), json)
