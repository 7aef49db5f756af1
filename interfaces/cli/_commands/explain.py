"""`insight explain`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, NodeArgument, show


def explain(
    node: NodeArgument,
    /,
    *,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Show a symbol's or a file's summary, source and links."""
    show(Codebase.open(root).explain(node, limit=limit), json)
