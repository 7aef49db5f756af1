"""`insight onboard`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, show


def onboard(*, limit: LimitOption = None, root: RootOption = None, json: JsonFlag = False) -> None:
    """Print a guide in Markdown for someone new to the project."""
    show(Codebase.open(root).onboard(limit=limit), json)
