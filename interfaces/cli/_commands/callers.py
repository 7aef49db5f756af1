"""`insight callers`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, NodeArgument, show


def callers(
    node: NodeArgument,
    /,
    *,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List what calls a function or class, or imports a file."""
    show(Codebase.open(root).callers(node, limit=limit), json)
