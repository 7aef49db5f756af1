"""`insight view`."""

import json as json_text
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

from cyclopts import Parameter, validators

from ....knowledge._project import find_project
from .._output import JsonFlag, RootOption, say

Port = Annotated[int | None, Parameter(validator=validators.Number(gte=0, lte=65535))]


def view(
    *, port: Port = None, no_open: bool = False, root: RootOption = None, json: JsonFlag = False
) -> None:
    """Open the graph in a browser. It follows each rebuild until Ctrl-C stops it.

    Parameters
    ----------
    port
        The port on 127.0.0.1. The default is 5173, or any free one if that is taken.
    no_open
        Only print the address.
    """

    def announce(url: str) -> None:
        say(json_text.dumps({"url": url}) if json else f"Dashboard: {url}")
        say("Ctrl-C stops it.", sys.stderr)
        if not no_open:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    from ...web._server import serve

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve(find_project(root), port, announce)
