"""What suits conversations to a codebase: the profile's fields, three skills and the tools."""

from ...prompts._templates import template
from .._code_tools import CODE_TOOLS, CodeTool
from ..queries import Codebase
from .keywords import keywords_of
from .skills import plain_width
from .values import Field, Skill

PROFILE = {
    "role": Field(
        "string",
        default="",
        bubbleable=True,
        require_confirm=True,
        description="The user's job or part in this project, such as reviewer or new maintainer.",
    ),
    "goals": Field(
        "array",
        default=[],
        bubbleable=True,
        description="What the user wants to get done in this project, as a few short phrases.",
    ),
    "depth": Field(
        "string",
        default="standard",
        bubbleable=True,
        description="How much detail the user wants in every answer: brief, standard or deep.",
    ),
}


def skills_for(code: Codebase) -> list[Skill]:
    """Make the built-in skills, the more particular first, since the first match is used."""
    return [
        Skill(
            "assess",
            "Assess a change: what it can break, and which tests to run.",
            keywords_of("assess"),
            template("skill_assess"),
            lambda message: code.search(plain_width(message), limit=8).to_text(),
        ),
        Skill(
            "onboard",
            "Introduce the project, with an order of reading.",
            keywords_of("onboard"),
            template("skill_onboard"),
            lambda _: code.overview().to_text(),
        ),
        Skill(
            "explain",
            "Explain how some code works.",
            keywords_of("explain"),
            template("skill_explain"),
            lambda message: code.explore(plain_width(message)).to_text(),
        ),
    ]


QUERY_TOOLS: dict[str, CodeTool] = {tool.name: tool for tool in CODE_TOOLS}
