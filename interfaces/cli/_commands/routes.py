"""`insight routes`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, show


def routes(
    *words: str,
    unmatched: bool = False,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List the application's routes, each with its handler, guards and callers.

    Parameters
    ----------
    words
        Keep the routes that have all of these in their method, path, handler, guards or file.
    unmatched
        List instead the requests that fit no route, or several.
    """
    code = Codebase.open(root)
    ask = code.unmatched_requests if unmatched else code.routes
    show(ask(" ".join(words), limit=limit), json)
