"""The local Prefect server's process. It ends at once when its standard input closes."""

import asyncio
import os
import shutil
import socket
import sys
from pathlib import Path

from .._system.processes import exit_when_input_closes
from ..flows._state import state_folder
from ..storage._locks import holding


def main(descriptor: int, temporary: bool) -> None:
    os.dup2(2, 1)
    exit_when_input_closes()
    asyncio.run(_serve(socket.socket(fileno=descriptor), temporary))


async def _serve(listener: socket.socket, temporary: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    home = Path(os.environ["PREFECT_HOME"])
    being_made = state_folder() / "server-being-made"
    # Two servers can share the database, but not its migrations.
    with holding(state_folder() / "server-starting.lock"):
        if being_made.exists():  # A first start was killed, and may have left half a migration.
            shutil.rmtree(home, ignore_errors=True)
        home.mkdir(exist_ok=True)
        if not (home / "prefect.db").exists():
            being_made.touch()
        app = create_app(ephemeral=temporary, final=True)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        serving = asyncio.create_task(server.serve([listener]))
        while not server.started:
            if serving.done():
                return serving.result()
            await asyncio.sleep(0.05)
        being_made.unlink(missing_ok=True)
    return await serving


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "temporary")
