"""The options that `ask` and `chat` share, and how they open a project's conversations."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from ...knowledge._conversations.values import Policy
from ...knowledge._project import find_project
from ._output import JsonFlag, RootOption, say, say_json

if TYPE_CHECKING:
    from ...knowledge._conversations.chat import Chat

InheritOption = Annotated[
    Policy | None,
    Parameter(
        help="Whose summaries a branch is given: nobody's, its parent's (the default), every "
        "ancestor's, or its parent's and those of siblings with its scope tag. "
        "A new branch remembers it."
    ),
]


def note(line: str) -> None:
    say(line, sys.stderr)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    root: RootOption = None
    json: JsonFlag = False

    def show(self, value: object, text: str) -> None:
        if self.json:
            say_json(value)
        elif text:
            say(text)

    @contextmanager
    def opened(self) -> Iterator["Chat"]:
        # `ask` without a model is a query, and must not pay for these imports.
        from ...knowledge._conversations.answering import Output
        from ...knowledge._conversations.chat import Chat
        from ...llm._model import Model
        from ._chat_text import step_failure

        project, model, policy = find_project(self.root), None, None
        if isinstance(self, ModelOptions):
            policy = self.inherit if isinstance(self, AskingOptions) else None
            if self.llm:
                model = Model(consent=True, name=self.model, max_tokens=self.max_tokens)
        output = Output(lambda text: None if self.json else say(text, end=""), note)
        with Chat(project, model, output, policy) as chat:
            chat.talk.on_error(lambda failure: note(step_failure(failure)))
            yield chat


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ModelOptions(Options):
    llm: Annotated[bool, Parameter(help="Send questions, notes and source to a model.")] = False
    model: Annotated[
        str | None, Parameter(help="The model's id, instead of the one in your settings.")
    ] = None
    max_tokens: Annotated[
        int | None,
        Parameter(help="The most tokens to spend in all.", validator=validators.Number(gte=0)),
    ] = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class AskingOptions(ModelOptions):
    inherit: InheritOption = None


PLAIN, WITH_MODEL, ASKING = Options(), ModelOptions(), AskingOptions()
