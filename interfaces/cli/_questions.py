"""What the commands that ask about code share."""

import sys
from collections.abc import Iterator
from typing import Annotated

from cyclopts import Parameter, validators

from ...knowledge._answers.answers import footnotes
from ...knowledge.queries import Answer, Tests
from ._output import say, say_json

NodeArgument = Annotated[
    str,
    Parameter(
        help="An id, a path, path:name, path:line[:column], Class.member, a name, "
        'or a route such as "POST /items".'
    ),
]
LimitOption = Annotated[
    int | None,
    Parameter(
        name="--limit",
        help="The most entries in each list. By default the answer stays under 4,000 tokens.",
        validator=validators.Number(gte=1),
    ),
]
PathOption = Annotated[
    str | None,
    Parameter(name="--path", help='Only in this folder or file, or a glob such as "*.html".'),
]
LanguageOption = Annotated[
    str | None, Parameter(name="--language", help="Only in this language, such as python.")
]
PytestFlag = Annotated[
    bool,
    Parameter(name="--pytest", help="Print only arguments for pytest, one to a line and uncut."),
]
CommandsFlag = Annotated[
    bool,
    Parameter(name="--commands", help="Print only the shell commands that run the tests."),
]

COMMANDS_LIMIT = 1000
"""It leaves room for exact commands that are still short enough for a shell."""

_PATH_KEYS = ("path", "paths", "file", "files", "name", "stale")


def show_for_pytest(answer: Answer, tests: Tests) -> None:
    if tests.pytest_arguments:
        say("\n".join(tests.pytest_arguments))
    else:
        say("No Python test was selected. With no arguments, pytest runs them all.", sys.stderr)
    warn(answer)


def show_commands(answer: Answer, tests: Tests) -> None:
    if tests.commands:
        say("\n".join(each.command for each in tests.commands))
    else:
        say("No test with a known runner was selected.", sys.stderr)
    warn(answer)


def warn(answer: Answer) -> None:
    """Say on standard error what would spoil the output."""
    for note in footnotes(answer):
        say(note, sys.stderr)


def show(answer: Answer, json: bool) -> None:
    if json:
        say_json(answer.to_json())
    else:
        text = answer.to_text()
        for path in sorted(set(_broken_paths(answer.to_json())), key=len, reverse=True):
            text = text.replace(path, path.replace("\n", "\\n"))
        say(text)


def _broken_paths(value: object, key: str = "") -> Iterator[str]:
    """The paths in an answer that hold a line break, and so could pass for lines of it."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _broken_paths(each, name.lower())
    elif isinstance(value, list):
        for each in value:
            yield from _broken_paths(each, key)
    elif isinstance(value, str) and "\n" in value and key.endswith(_PATH_KEYS):
        yield value
