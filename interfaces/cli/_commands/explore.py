"""`insight explore`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import show


def explore(
    text: str,
    /,
    *more: str,
    tokens: int | None = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Answer a plain question with the relevant source, how it connects and who uses it.

    Parameters
    ----------
    text
        A question, or some names.
    more
        Further words, so that quotes are optional.
    tokens
        The size of the answer at most. The default is 4000.
    """
    show(Codebase.open(root).explore(" ".join([text, *more]), tokens=tokens), json)
