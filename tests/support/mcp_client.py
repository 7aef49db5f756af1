"""Drive `insight mcp` with the SDK's real client, from tests that are not async."""

import json
import os
import tempfile
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from support.building import INSIGHT


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def ask(self, tool, *, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        return content.text

    def json(self, tool, **arguments):
        return json.loads(self.ask(tool, **arguments))


@contextmanager
def agent_in(folder, *arguments, mode="auto", **environment):
    server = StdioServerParameters(
        command=INSIGHT,
        args=["mcp", *map(str, arguments)],
        cwd=folder,
        env=dict(os.environ) | environment,
    )
    with tempfile.TemporaryFile("w+") as log, start_blocking_portal() as portal:
        client = Client(stdio_client(server, log), mode=mode, read_timeout_seconds=120)
        with portal.wrap_async_context_manager(client) as connected:
            yield Agent(portal, connected)
        log.seek(0)
        assert "Traceback" not in (errors := log.read()), errors
