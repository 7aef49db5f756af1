"""`insight diff`."""

from ....knowledge.queries import Codebase
from .._output import JsonFlag, RootOption, say
from .._questions import (
    COMMANDS_LIMIT,
    CommandsFlag,
    LimitOption,
    PytestFlag,
    show,
    show_commands,
    show_for_pytest,
)


def diff(
    revision: str = "HEAD",
    /,
    *,
    markdown: bool = False,
    commands: CommandsFlag = False,
    pytest: PytestFlag = False,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """List the symbols changed since a commit, what they affect and which tests to run.

    Parameters
    ----------
    revision
        A branch, tag or commit. The default is HEAD, which shows uncommitted work.
    markdown
        Print a review for a pull request, the riskiest changes first.
    """
    if commands:
        limit = limit or COMMANDS_LIMIT
    answer = Codebase.open(root).diff(revision, pytest=pytest, review=markdown, limit=limit)
    if commands and not json:
        show_commands(answer, answer.tests)
    elif pytest and not json:
        show_for_pytest(answer, answer.tests)
    elif markdown and not json:
        say(answer.to_markdown())
    else:
        show(answer, json)
