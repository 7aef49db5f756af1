"""Reads the templates beside this file. They hold Insight's words only, never a project's."""

from functools import cache
from pathlib import Path
from string import Template


@cache
def template(name: str) -> str:
    return (Path(__file__).parent / f"{name}.md").read_text("utf-8")


@cache
def system_prompt(name: str, language: str) -> str:
    """The named template, then the rules that every subagent follows."""
    text = "\n".join(map(template, (name, "common")))
    return Template(text).substitute(language=language)
