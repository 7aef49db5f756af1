"""Starts the processes that import Prefect, talks to them, and makes sure that they end.

Prefect takes settings and modules from its working directory, which may be the analysed
repository, and is configured through the environment. So it only ever runs in children, and the
caller's process stays as it was. A child ends when its standard input closes, which the system
does for us if this process is killed.
"""

import json
import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from .._system.processes import HAS_PROCESS_GROUPS, kill_group, start_python
from ..flows._state import ensure_state_folder
from ..schemas._errors import InsightError, TemporaryError
from ..schemas.build import BuildReport, UnfinishedBuildError
from ..storage._atomic import write_failure
from ._addresses import Address, announced, new_password, served
from ._environment import LOOPBACK, client_environment, server_environment

LOGS_KEPT = 20
# Longer than any job gives itself to stop.
STOP_SECONDS = 40
_POLL_SECONDS = 0.5


class Launch:
    """A Prefect server, ours or not, and a way to run jobs against it."""

    def __init__(self, address: Address, log: Path, server: subprocess.Popen[bytes] | None) -> None:
        self.address = address
        self.owns_server = server is not None
        self.environment = client_environment(address)
        self._log = log
        self._server = server

    def call(self, job: str, tell: Callable[..., None], /, **arguments: object) -> Any:
        """Run `module:function` of this package in a child. What it tells is passed to `tell`."""
        outcome = self._run(job, tell, arguments)
        if "result" in outcome:
            return outcome["result"]
        if self._server_is_gone():
            if self.owns_server:
                raise InsightError(f"The Prefect server stopped. Read {self._log}, and run again.")
            raise InsightError("`insight serve` was stopped during this run. Run again to resume.")
        if "report" in outcome:
            report = msgspec.convert(outcome["report"], BuildReport | None)
            raise UnfinishedBuildError(outcome["error"], report, retryable=outcome["retryable"])
        if "error" in outcome:
            raise (TemporaryError if outcome.get("retryable") else InsightError)(outcome["error"])
        if not outcome:
            self._run("_flow_job:tidy_up", tell, {})
        cause = outcome.get("fault", "its process was killed")
        raise InsightError(f"The run stopped: {cause}. Read {self._log}, and run again to resume.")

    def _run(self, job: str, tell: Callable[..., None], arguments: object) -> dict[str, Any]:
        # The child holds the server's input open too, to have a server for its last words.
        lifeline = [self._server.stdin.fileno()] if self._server and self._server.stdin else []
        command = [job, json.dumps(arguments)]
        with _child("_jobs", command, self.environment, self._log, lifeline) as child:
            assert child.stdin and child.stdout
            try:
                threading.Thread(target=self._end_with_server, args=(child,), daemon=True).start()
                for line in child.stdout:
                    message = json.loads(line) if line.endswith(b"\n") else {}
                    if "tell" not in message:
                        return message
                    tell(*message["tell"])
            except BaseException:
                child.stdin.close()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(STOP_SECONDS)
                raise
        return {}

    def _server_is_gone(self) -> bool:
        """Whether our own server has stopped. Another's may come back, so it is never given up."""
        if self._server:
            return self._server.poll() is not None
        return self.address.auth is not None and served() != self.address

    def _end_with_server(self, child: subprocess.Popen[bytes]) -> None:
        """Kill the child if the server stops, as Prefect's client would retry for minutes."""
        while child.poll() is None:
            if self._server_is_gone():
                child.kill()
            time.sleep(_POLL_SECONDS)


def require_prefect() -> None:
    """Raise InsightError if this system cannot run Prefect's processes as we start them."""
    if not HAS_PROCESS_GROUPS:
        raise InsightError(
            "`insight serve` and `--engine prefect` do not run on Windows, which lacks the process "
            "groups that Insight stops Prefect with. Use WSL for them. `insight build` and "
            "`insight watch` work without Prefect."
        )


@contextmanager
def launched(address: Address | None, *, serve_on: int | None = None) -> Iterator[Launch]:
    """Use the server at `address`, or else start ours: for one run, or to `serve_on` a port."""
    require_prefect()
    with ExitStack() as stack:
        log = stack.enter_context(_log_of_failure())
        if address:
            yield Launch(address, log, None)
            return
        # Binding here reports a taken port at once, and lets clients queue until the server is up.
        with _listen(serve_on or 0) as listener:
            api = f"http://{LOOPBACK}:{listener.getsockname()[1]}/api"
            temporary = serve_on is None
            address = (
                Address(api, new_password()) if temporary else stack.enter_context(announced(api))
            )
            arguments = [str(listener.fileno()), "temporary" if temporary else "lasting"]
            environment = server_environment(address, temporary=temporary)
            server = stack.enter_context(
                _child("_server", arguments, environment, log, [listener.fileno()])
            )
        yield Launch(address, log, server)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InsightError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Stop what is using it, or choose another with --port."
        ) from error


@contextmanager
def _child(
    module: str, arguments: list[str], environment: dict[str, str], log: Path, fds: Sequence[int]
) -> Iterator[subprocess.Popen[bytes]]:
    try:
        errors = log.open("ab")
    except OSError as error:
        raise write_failure(log, error) from error
    with errors:
        child = start_python(
            *("-m", f"{__package__}.{module}", *arguments),
            cwd=ensure_state_folder(),
            env=environment,
            stdout=subprocess.PIPE,
            stderr=errors,
            pass_fds=fds,
            new_session=True,
        )
    with child:
        try:
            yield child
        finally:
            kill_group(child.pid)
            child.wait()


@contextmanager
def _log_of_failure() -> Iterator[Path]:
    folder = ensure_state_folder("logs")
    for old in sorted(folder.glob("*.log"))[:-LOGS_KEPT]:
        old.unlink(missing_ok=True)
    log = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    yield log
    log.unlink(missing_ok=True)
