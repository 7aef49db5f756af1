"""The default set: questions about the project's code."""

from functools import partial

from ....knowledge._code_tools import CODE_TOOLS, CodeTool
from ....schemas._json import Json
from .._tool_sets import Reply, ServedTool, ServerContext


def tools(context: ServerContext) -> list[ServedTool]:
    return [ServedTool(tool, partial(_call, context, tool)) for tool in CODE_TOOLS]


def _call(context: ServerContext, tool: CodeTool, arguments: Json) -> Reply:
    text, warning = context.live.ask(tool.bind(arguments))
    return Reply(f"{warning}\n{text}" if warning else text)
