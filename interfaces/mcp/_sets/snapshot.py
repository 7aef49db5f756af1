"""The `snapshot` set: an agent does an audit's reading. Answers are JSON."""

from functools import partial

import msgspec

from ....analysis._inventory import Checkout, locate
from ....knowledge._snapshots.tools import SNAPSHOT_TOOLS
from ....knowledge._tools import Tool
from ....schemas._json import Json
from .._offers import Offer, Reply, Setup


def offer(setup: Setup) -> list[Offer]:
    return [Offer(tool, partial(_call, setup, tool)) for tool in SNAPSHOT_TOOLS]


def _call(setup: Setup, tool: Tool[Checkout, Json], arguments: Json) -> Reply:
    call, started = tool.bind(arguments), setup.live.project.checkout
    # The server's own build fills the fact cache, and refuses a folder that is no project.
    setup.live.ask(lambda _: None)
    checkout = locate(started.root, redirect=started.is_redirected)  # HEAD may have moved.
    return Reply(msgspec.json.encode(call(checkout)).decode())
