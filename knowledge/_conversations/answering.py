"""Answers one question: the model looks things up with tools, and its citations are checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

from ...llm._dialogue import converse
from ...llm._model import Model
from ...llm._prompt import Prompt, user_message
from ...prompts._templates import template
from ...schemas._errors import InsightError
from ...schemas._json import Json
from .._queries.context import clipped
from .._queries.session import Session
from .._tools import Tool
from ..queries import Codebase
from .builtin import QUERY_TOOLS
from .draft import Draft
from .engine import Conversations
from .notes import as_text, sections
from .tools import TOOLS, Id, Label, Scope, run_tool
from .values import Skill, redacted

_REPLY_TOKENS = 2000
_SHOWN_CALL_CHARACTERS = 100


@dataclass(frozen=True)
class Output:
    """Where an answer and its notes are written."""

    text: Callable[[str], None]
    """Given the answer piece by piece."""
    note: Callable[[str], None]
    """Given a line about anything else that happens."""


class ToolCall(Struct):
    name: str
    arguments: Json
    failed: bool


def propose_branch(
    talk: Conversations,
    parent_id: Id,
    label: Label,
    reason: Annotated[str, Meta(max_length=500, description="One sentence, for the user.")],
    scope: Scope = None,
) -> str:
    """Suggest that a side question gets a branch of its own. The user confirms or dismisses it."""
    talk.propose_split(parent_id, label, reason, scope)
    return "The user has been shown the proposal."


_PROPOSE = Tool(propose_branch, writes=True)


def complete(model: Model, prompt: str) -> str:
    """Send one prompt to the model, and return its text."""
    system = "You keep the notes of a programmer's conversations about a codebase."
    answer = model.send(Prompt(system, [user_message([prompt])], _reply_tokens(model)))
    answer.require_whole()
    return answer.text


class Answering:
    """Answers one question. Without `talk`, the model has no tools for conversations."""

    def __init__(self, session: Session, talk: Conversations | None, output: Output) -> None:
        self.draft = Draft(session, output.text)
        self.calls: list[ToolCall] = []
        self._code, self._talk, self._output = Codebase(session), talk, output

    def run(
        self, model: Model, question: str, skill: Skill | None, known: Mapping[str, object]
    ) -> None:
        """Fill the draft, which keeps what has arrived even if this raises."""
        names = ["chat_answer", *["chat_branching"] * bool(self._talk), "chat_common"]
        parts, question = sections(known), redacted(question)
        if skill:
            parts += [skill.guidance_prompt, *sections({"Material": skill.handler(question)})]
        prompt = Prompt(
            system="\n".join(map(template, names)),
            messages=[user_message([*parts, f"The user says:\n{question}"])],
            max_tokens=_reply_tokens(model),
            tools=[tool.definition for tool in self._tools()],
        )
        try:
            converse(model, prompt, self)
        finally:
            self.draft.settle()

    def hear(self, text: str) -> None:
        self.draft.add(text)

    def forget_round(self) -> None:
        if self.draft.take_back():
            self._output.note("The reply broke off, and starts again.")

    def end_round(self) -> None:
        self.draft.settle()

    def call(self, name: str, arguments: Json) -> tuple[str, bool]:
        described = clipped(f"{name} {as_text(arguments)}", _SHOWN_CALL_CHARACTERS)
        self._output.note(f"  {described}")
        try:
            result, failed = self._result(name, arguments), False
        except InsightError as error:
            result, failed = str(error), True
        self.calls.append(ToolCall(name, redacted(arguments), failed))
        return result, failed

    def _tools(self) -> Sequence[Tool]:
        return [*QUERY_TOOLS.values(), *((*TOOLS.values(), _PROPOSE) if self._talk else ())]

    def _result(self, name: str, arguments: Json) -> str:
        if name in QUERY_TOOLS:
            return QUERY_TOOLS[name].bind(arguments)(self._code)
        if self._talk and name == _PROPOSE.name:
            return _PROPOSE.bind(arguments)(self._talk)
        if self._talk and name in TOOLS:
            outcome = run_tool(self._talk, name, arguments)
            if not outcome["success"]:
                raise InsightError(outcome["error"])
            return as_text(outcome)
        known = ", ".join(tool.name for tool in self._tools())
        raise InsightError(f"There is no tool {name!r}. Use one of: {known}.")


def _reply_tokens(model: Model) -> int:
    return _REPLY_TOKENS + model.room_to_think
