"""What the commands that ask about code share."""

from typing import Annotated

from cyclopts import Parameter, validators

from ...knowledge.queries import Answer
from ._output import say, say_json

NodeArgument = Annotated[
    str, Parameter(help="An id, a path, path:name, path:line, Class.method or a name.")
]
LimitOption = Annotated[
    int | None,
    Parameter(
        name="--limit",
        help="The most entries in each list. By default the answer stays under 4,000 tokens.",
        validator=validators.Number(gte=1),
    ),
]


def show(answer: Answer, json: bool) -> None:
    if json:
        say_json(answer.to_json())
    else:
        say(answer.to_text())
