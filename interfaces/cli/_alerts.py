"""What the commands whose results can go to code scanning share."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from cyclopts import Parameter

from ...knowledge._sarif import MAX_RESULTS
from ...knowledge.queries import Check, Codebase, Unused
from ._output import say
from ._questions import show, warn

A = TypeVar("A", Check, Unused)

SarifFlag = Annotated[
    bool,
    Parameter(name="--sarif", help="Print SARIF for code scanning."),
]


def show_alerts(
    code: Codebase, ask: Callable[[int | None], A], limit: int | None, sarif: bool, json: bool
) -> A:
    """Ask with the limit that suits the format, and print the answer in it."""
    answer = ask(limit or MAX_RESULTS if sarif else limit)
    if sarif:
        say(code.export_sarif(answer), end="")
        warn(answer)
    else:
        show(answer, json)
    return answer
