"""`insight locate`."""

import sys
from typing import Annotated

from cyclopts import Parameter

from ....analysis._text import decode_text
from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import LanguageOption, LimitOption, PathOption, show

# Far more than the longest text, which is then refused, however it is encoded.
_MAX_INPUT_BYTES = 1 << 20


def locate(
    text: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *more: str,
    path: PathOption = None,
    language: LanguageOption = None,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Rank the files and symbols to change, given a bug report, a stack trace or a log.

    Parameters
    ----------
    text
        Up to 100,000 characters, or - to read them from standard input.
    more
        Further words, so that quotes are optional.
    """
    if text == "-":
        text = decode_text(sys.stdin.buffer.read(_MAX_INPUT_BYTES))
    code, text = Codebase.open(root), " ".join([text, *more])
    show(code.locate(text, path=path, language=language, limit=limit), json)
