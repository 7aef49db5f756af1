"""What the model is asked between answers: a summary, a scope, and updates to the profile."""

import json
from collections.abc import Callable, Mapping

from ...llm._errors import NoReplyError
from ...llm._parsing import parse_reply
from ...llm._prompt import quote
from ...prompts._templates import template
from ...schemas._json import Json
from ...schemas._replies import ProfileReply, ProfileUpdate
from .values import Field, shown

Complete = Callable[[str], str]
"""A model: a prompt in, and text out."""


def sections(material: Mapping[str, object]) -> list[str]:
    """Each piece of material that is not empty, quoted under its title."""
    return [f"{title}:\n{quote(as_text(value))}" for title, value in material.items() if value]


def as_text(value: object) -> str:
    value = shown(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Notes:
    def __init__(self, model: Complete) -> None:
        self._model = model

    def summary(self, summary: str, user: str, assistant: str) -> str:
        return self._ask("summary", {"Summary": summary, "User": user, "Assistant": assistant})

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
