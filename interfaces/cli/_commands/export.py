"""`insight export`."""

from pathlib import Path
from typing import Literal

from ....knowledge.queries import Codebase
from ....storage._atomic import write_atomic
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, show, warn


def export(
    format: Literal["mermaid", "dot", "graphml"] = "mermaid",
    *,
    layer: str | None = None,
    node: str | None = None,
    depth: int = 1,
    output: Path | None = None,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Print a diagram of the layers, one layer or a neighbourhood, or GraphML of everything.

    Parameters
    ----------
    format
        The default is mermaid.
    layer
        Draw the files of this layer.
    node
        Draw what is around this node.
    depth
        How many edges from the node to go. The default is 1.
    output
        Write to this file instead.
    """
    answer = Codebase.open(root).export(format, layer=layer, node=node, depth=depth, limit=limit)
    if output:
        write_atomic(output, f"{answer.content}\n".encode())
    if json or not output:
        show(answer, json)
    if not json:
        warn(answer)
