"""The `snapshot` set: an agent does an audit's reading. Answers are JSON."""

from functools import partial

import msgspec

from ....analysis._inventory import Checkout, locate
from ....knowledge._snapshots.tools import SNAPSHOT_TOOLS
from ....knowledge._tools import Tool
from ....schemas._json import Json
from .._tool_sets import Reply, ServedTool, ServerContext


def tools(context: ServerContext) -> list[ServedTool]:
    return [ServedTool(tool, partial(_call, context, tool)) for tool in SNAPSHOT_TOOLS]


def _call(context: ServerContext, tool: Tool[Checkout, Json], arguments: Json) -> Reply:
    call, started = tool.bind(arguments), context.live.project.checkout
    # The server's own build fills the fact cache, and refuses a folder that is no project.
    context.live.when_current(lambda: None)
    checkout = locate(started.root, redirect=started.is_redirected)  # HEAD may have moved.
    return Reply(msgspec.json.encode(call(checkout)).decode())
