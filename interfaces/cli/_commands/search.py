"""`insight search`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LanguageOption, LimitOption, PathOption, show


def search(
    text: str,
    /,
    *more: str,
    path: PathOption = None,
    kind: str | None = None,
    language: LanguageOption = None,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Find code by a name, a plain question, a phrase or an error message.

    Parameters
    ----------
    text
        A name, part of one, a question, or text that is written in a file.
    more
        Further words, so that quotes are optional.
    kind
        Only this type of node, such as function, class, field, endpoint or document.
    """
    code, text = Codebase.open(root), " ".join([text, *more])
    show(code.search(text, path=path, kind=kind, language=language, limit=limit), json)
