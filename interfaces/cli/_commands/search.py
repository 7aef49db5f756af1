"""`insight search`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LimitOption, show


def search(
    text: str,
    /,
    *more: str,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Find code by a name or a plain question.

    Parameters
    ----------
    text
        A name, part of one, or a question.
    more
        Further words, so that quotes are optional.
    """
    show(Codebase.open(root).search(" ".join([text, *more]), limit=limit), json)
