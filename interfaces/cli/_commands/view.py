"""`insight view`."""

import json as json_text

from .._dashboard import Port, show_dashboard
from .._output import JsonFlag, RootOption, say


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

    show_dashboard(root, port, announce, opens_browser=not no_open)
