"""The protocol: lists the offered tools, and turns their answers and failures into results."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, cast

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ...knowledge._project import Project
from ...schemas._errors import InsightError
from ...schemas._json import Json
from ._live import LiveCodebase
from ._tool_sets import Reply, ServedTool, ServerContext, load_tools
from ._wire import INSTRUCTIONS, NAME, VERSION, Wire

# An error may quote an argument, which can be of any size.
_LONGEST_ERROR = 4000

_log = logging.getLogger(__name__)


def serve(
    wire: Wire, project: Project, sets: Iterable[str], kbs_dir: Path | None, wait: float
) -> None:
    """Answer until the input ends."""
    live = LiveCodebase(project, wait)
    anyio.run(_run, _make_server(load_tools(sets, ServerContext(live, kbs_dir))), live, wire)
    if not live.stop():
        # Python would wait for the build's threads. Every write is atomic, so leaving is safe.
        os._exit(0)


async def _run(server: Server, live: LiveCodebase, wire: Wire) -> None:
    lines = anyio.wrap_file(cast(IO[str], wire))
    async with stdio_server(lines, lines) as streams:
        live.start()
        await server.run(*streams, server.create_initialization_options())


def _make_server(tools: Mapping[str, ServedTool]) -> Server:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_described, tools.values())])

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        if request.name not in tools:
            said = f"There is no tool {request.name[:_LONGEST_ERROR]!r}."
            raise MCPError(types.INVALID_PARAMS, f"{said} Call one of: {', '.join(tools)}.")
        reply = await anyio.to_thread.run_sync(
            _reply, tools[request.name], request.arguments or {}, abandon_on_cancel=True
        )
        text = reply.text.encode(errors="replace").decode()  # A file's name may not be UTF-8.
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=text)], is_error=reply.failed
        )

    server = Server(
        NAME,
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # The SDK's only default is tracing.
    return server


def _described(served: ServedTool) -> types.Tool:
    return types.Tool(
        name=served.tool.name,
        description=served.tool.description,
        input_schema=served.tool.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=not served.tool.writes, open_world_hint=False
        ),
    )


def _reply(served: ServedTool, arguments: Json) -> Reply:
    try:
        return served.call(arguments)
    except InsightError as error:
        problem = str(error)
    except Exception as error:
        _log.exception("%s failed.", served.tool.name)
        problem = f"Insight failed: {error!r}. The server's standard error has the details."
    if len(problem) > _LONGEST_ERROR:
        problem = f"{problem[: _LONGEST_ERROR // 2]} … {problem[-_LONGEST_ERROR // 2 :]}"
    return Reply(problem, failed=True)
