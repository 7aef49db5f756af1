"""`insight impact`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, NodeArgument, show


def impact(
    node: NodeArgument,
    /,
    *,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List what a change to a node can reach, and where the static trail ends."""
    show(Codebase.open(root).impact(node, limit=limit), json)
