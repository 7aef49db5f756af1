"""`insight export`."""

from pathlib import Path
from typing import Literal

from ....knowledge.queries import Codebase
from ....schemas._errors import InsightError
from ....storage._atomic import write_atomic
from .._output import JsonFlag, RootOption, say
from .._questions import LimitOption, show, warn


def export(
    format: Literal["mermaid", "dot", "graphml", "scip"] = "mermaid",
    *,
    layer: str | None = None,
    node: str | None = None,
    depth: int = 1,
    output: Path | None = None,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Print a diagram of the layers or a part, or GraphML of everything, or write SCIP.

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
        Write to this file instead. For scip the default is index.scip.
    """
    if format == "scip":
        if (layer, node, limit) != (None, None, None):
            raise InsightError(
                "A SCIP index is of the whole project. Give no layer, node or limit."
            )
        index, output = Codebase.open(root).export_scip(), output or Path("index.scip")
        write_atomic(output, index.content)
        if not json:
            say(f"Wrote {output}.")
        show(index, json)
        return
    answer = Codebase.open(root).export(format, layer=layer, node=node, depth=depth, limit=limit)
    if output:
        write_atomic(output, f"{answer.content}\n".encode())
    if json or not output:
        show(answer, json)
    if not json:
        warn(answer)
