"""What the model is asked between answers: a summary, a scope, and updates to the profile."""

import json
from collections.abc import Callable, Mapping, Sequence

from ...llm._errors import NoReplyError
from ...llm._parsing import parse_reply
from ...llm._prompt import quote
from ...prompts._templates import template
from ...schemas._json import Json
from ...schemas._replies import ProfileReply, ProfileUpdate
from .._queries.context import clipped
from .values import Field, Record, redacted

MAX_RECORD_CHARACTERS = 6000
# A limit also lets a summary get past a turn that the model will never accept.
MAX_MISSED_RECORDS = 20

Complete = Callable[[str], str]
"""A model: a prompt in, and text out."""


def sections(material: Mapping[str, object]) -> list[str]:
    """Each piece of material that is not empty, quoted under its title."""
    return [f"{title}:\n{quote(as_text(value))}" for title, value in material.items() if value]


def as_text(value: object) -> str:
    value = redacted(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_dialogue(records: Sequence[Record]) -> str:
    return "\n\n".join(
        f"{each.role}: {clipped(redacted(each.content), MAX_RECORD_CHARACTERS)}" for each in records
    )


class Notes:
    def __init__(self, model: Complete) -> None:
        self._model = model

    def summary(
        self, summary: str, missed: Sequence[Record], user: str = "", assistant: str = ""
    ) -> str:
        earlier = {"Earlier messages": as_dialogue(missed[-MAX_MISSED_RECORDS:])}
        turn = {"User": user, "Assistant": assistant}
        return self._ask("summary", {"Summary": summary} | earlier | turn)

    def tidied(self, summary: str) -> str:
        return self._ask("tidy", {"Summary": summary})

    def scope(self, parent_label: str, label: str) -> str:
        return self._ask("scope", {"Parent": parent_label, "Branch": label})

    def updates(
        self, schema: Mapping[str, Field], core: Json, user: str, assistant: str
    ) -> list[ProfileUpdate]:
        fields = {
            name: {"type": field.type, "holds": field.description}
            for name, field in schema.items()
            if field.bubbleable
        }
        material = {"Fields": fields, "Profile": core, "User": user, "Assistant": assistant}
        return parse_reply(self._ask("profile", material), ProfileReply).updates

    def _ask(self, job: str, material: Mapping[str, object]) -> str:
        parts = [template(f"chat_{job}"), template("chat_common"), *sections(material)]
        if not (reply := self._model("\n".join(parts))).strip():
            raise NoReplyError("the reply was empty")
        return reply
