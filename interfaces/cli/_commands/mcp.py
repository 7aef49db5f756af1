"""`insight mcp`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from ...mcp._sets import set_names
from .._output import RootOption

# Agents commonly give up on a call after a minute.
_WAIT_SECONDS = 45


def _split(values: list[str]) -> list[str]:
    return [name.strip().lower() for value in values for name in value.split(",")]


def _known_sets(_: type, values: list[str] | None) -> None:
    for name in _split(values or []):
        if name not in set_names():
            raise ValueError(f"There is no set {name!r}. Choose from: {', '.join(set_names())}.")


def mcp(
    *,
    tools: Annotated[
        list[str] | None,
        Parameter(
            consume_multiple=True,
            validator=_known_sets,
            help=f"The sets of tools to offer, from {', '.join(set_names())}. The default is code.",
        ),
    ] = None,
    root: RootOption = None,
    kbs_dir: Path | None = None,
    wait: Annotated[
        float, Parameter(validator=validators.Number(gt=0, lte=86_400))
    ] = _WAIT_SECONDS,
) -> None:
    """Offer tools to an agent over standard input and output, from a graph that is kept current.

    Parameters
    ----------
    kbs_dir
        Where graph libraries are kept, instead of .agentteam-insight/kbs.
    wait
        How many seconds a call waits for a build before it says to call again. The default is 45.
    """
    from ....knowledge._project import find_project
    from ...mcp._wire import Wire

    project, wire = find_project(root), Wire()
    wire.shake_hands()
    # The SDK and the builder are slow to import, so the client has had its answer by now.
    from ...mcp._server import serve

    serve(wire, project, _split(tools or ["code"]), kbs_dir, wait)
