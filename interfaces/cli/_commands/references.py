"""`insight references`."""

from typing import Annotated

from cyclopts import Parameter

from ....knowledge.queries import Codebase, Role
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, NodeArgument, show


def references(
    node: NodeArgument,
    /,
    *,
    role: Annotated[
        tuple[Role, ...], Parameter(help="List only uses with this role. It can be repeated.")
    ] = (),
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List every use of a function, type, field, constant or variable."""
    show(Codebase.open(root).references(node, role=role, limit=limit), json)
