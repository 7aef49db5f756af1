"""The default set: questions about the project's code."""

from functools import partial

from ....knowledge._code_tools import CODE_TOOLS, CodeTool
from ....schemas._json import Json
from .._offers import Offer, Reply, Setup


def offer(setup: Setup) -> list[Offer]:
    return [Offer(tool, partial(_call, setup, tool)) for tool in CODE_TOOLS]


def _call(setup: Setup, tool: CodeTool, arguments: Json) -> Reply:
    text, warning = setup.live.ask(tool.bind(arguments))
    return Reply(f"{warning}\n{text}" if warning else text)
