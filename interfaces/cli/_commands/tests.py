"""`insight tests`."""

from pathlib import Path

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption
from .._questions import (
    COMMANDS_LIMIT,
    CommandsFlag,
    LimitOption,
    NodeArgument,
    PytestFlag,
    show,
    show_commands,
    show_for_pytest,
)


def tests(
    node: NodeArgument,
    /,
    *,
    commands: CommandsFlag = False,
    pytest: PytestFlag = False,
    coverage: Path | None = None,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List the tests that may run a node.

    Parameters
    ----------
    coverage
        A coverage.py database with test contexts, such as .coverage.
    """
    if commands:
        limit = limit or COMMANDS_LIMIT
    answer = Codebase.open(root).tests(node, coverage=coverage, pytest=pytest, limit=limit)
    if commands and not json:
        show_commands(answer, answer)
    elif pytest and not json:
        show_for_pytest(answer, answer)
    else:
        show(answer, json)
