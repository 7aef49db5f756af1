"""Runs the dashboard for `view` and `build --open`."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from ..._system.processes import interrupt_on_termination
from ._output import say

Port = Annotated[int | None, Parameter(validator=validators.Number(gte=0, lte=65535))]


def show_dashboard(
    root: Path | None,
    port: int | None,
    announce: Callable[[str], None],
    *,
    opens_browser: bool = True,
) -> None:
    """Serve until interrupted. `announce` is given the address."""
    import webbrowser

    from ...knowledge._project import find_project
    from ..web._server import serve

    def on_ready(url: str) -> None:
        announce(url)
        say("Ctrl-C stops it.", sys.stderr)
        if opens_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    interrupt_on_termination()
    with suppress(KeyboardInterrupt):
        serve(find_project(root), port, on_ready)
