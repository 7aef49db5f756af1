"""Reads the templates beside this file. They hold Insight's words only, never a project's."""

from functools import cache
from pathlib import Path
from string import Template


@cache
def system_prompt(name: str, language: str) -> str:
    """The named template, then the rules that every subagent follows."""
    folder = Path(__file__).parent
    text = "\n".join((folder / f"{each}.md").read_text("utf-8") for each in (name, "common"))
    return Template(text).substitute(language=language)
