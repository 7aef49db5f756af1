"""`insight overview`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, show


def overview(*, limit: LimitOption = None, root: RootOption = None, json: JsonFlag = False) -> None:
    """Show how to run and test the project, what it consists of, and what to read first."""
    show(Codebase.open(root).overview(limit=limit), json)
