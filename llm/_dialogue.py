"""Lets a model call tools until it has an answer. Each round is one request of the client."""

from dataclasses import replace
from typing import Protocol

from ..schemas._json import Json
from ._errors import NoReplyError
from ._model import Model
from ._prompt import Prompt, quote

# Every round sends all the earlier ones again, so a model that never settles must be stopped.
MAX_ROUNDS = 12
MAX_CALLS_IN_A_ROUND = 8

_LAST_ROUND = "You can call no more tools. Answer now, and say what you could not find out."
_TOO_MANY_CALLS = f"Not run: make at most {MAX_CALLS_IN_A_ROUND} calls at once."


class Partner(Protocol):
    """The other side of a dialogue."""

    def hear(self, text: str) -> None:
        """The next piece of what the model is writing."""

    def forget_round(self) -> None:
        """The round broke off, and will be heard again from its start."""

    def end_round(self) -> None: ...

    def call(self, name: str, arguments: Json) -> tuple[str, bool]:
        """Run a tool. Gives its result, and whether that is an error."""
        ...


def converse(model: Model, prompt: Prompt, partner: Partner) -> None:
    """Run the model's tool calls until it answers. Raises NoReplyError or EndpointError."""
    messages = list(prompt.messages)
    for left in reversed(range(MAX_ROUNDS)):
        if not left:
            closing = [*messages[-1]["content"], {"type": "text", "text": _LAST_ROUND}]
            messages[-1] = messages[-1] | {"content": closing}
        request = replace(prompt, messages=_cached(messages), may_call_tools=left > 0)
        answer = model.send(request, partner.hear, partner.forget_round)
        partner.end_round()
        answer.require_whole()
        calls = [block for block in answer.content if block["type"] == "tool_use"]
        if not calls:
            if not answer.text.strip():
                raise NoReplyError("the reply was empty")
            return
        if left:
            # The endpoint writes empty blocks of text, and refuses to be sent one.
            said = [b for b in answer.content if b["type"] != "text" or b["text"].strip()]
            results = [_result(partner, call, at) for at, call in enumerate(calls)]
            messages += [
                {"role": "assistant", "content": said},
                {"role": "user", "content": results},
            ]
    raise NoReplyError(f"the model was still calling tools after {MAX_ROUNDS} requests")


def _result(partner: Partner, call: Json, position: int) -> Json:
    text, failed = _TOO_MANY_CALLS, True
    if position < MAX_CALLS_IN_A_ROUND:
        text, failed = partner.call(call["name"], call["input"])
    return {
        "type": "tool_result",
        "tool_use_id": call["id"],
        "content": quote(text),
        "is_error": failed,
    }


def _cached(messages: list[Json]) -> list[Json]:
    """Marked so that the endpoint keeps all of them for the next round."""
    *earlier, last = messages[-1]["content"]
    marked = last | {"cache_control": {"type": "ephemeral"}}
    return [*messages[:-1], messages[-1] | {"content": [*earlier, marked]}]
