"""Reads the templates beside this file. They hold Insight's words only, never a project's."""

import json
from functools import cache
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from ..schemas._json import Json

if TYPE_CHECKING:
    from pydantic import BaseModel


@cache
def template(name: str) -> str:
    return (Path(__file__).parent / f"{name}.md").read_text("utf-8")


@cache
def system_prompt(name: str, language: str) -> str:
    """The named template, then the rules that every subagent follows.

    Stored prose is named after a digest of this text, so any edit of it has users pay again.
    """
    text = "\n".join(map(template, (name, "common")))
    return Template(text).substitute(language=language)


@cache
def system_prompt_for(name: str, language: str, shape: "type[BaseModel]") -> str:
    """The system prompt as it is sent: its example has the keys in the order of the schema."""
    schema = shape.model_json_schema()

    def ordered(value: Any, node: Json) -> Any:
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        if isinstance(value, dict):
            return {key: ordered(value[key], each) for key, each in node["properties"].items()}
        return [ordered(v, node["items"]) for v in value] if isinstance(value, list) else value

    example = template(name).splitlines()[-1]
    sent = json.dumps(ordered(json.loads(example), schema), ensure_ascii=False)
    return system_prompt(name, language).replace(example, sent)
