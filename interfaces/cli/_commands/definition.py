"""`insight definition`."""

from typing import Annotated

from cyclopts import Parameter

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, show


def definition(
    position: Annotated[str, Parameter(help="path:line:column. Columns count characters from 1.")],
    /,
    *,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Show where the name at a position is declared."""
    show(Codebase.open(root).definition(position, limit=limit), json)
