"""The command table, and what every command does about errors and exit codes."""

import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from ...schemas._errors import InsightError
from . import _commands
from ._output import say

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130


def make_app(chosen: str = "") -> App:
    """Make the command table. If `chosen` names a command, only that one is imported."""
    app = App(
        name="insight",
        help="Turn a repository into a knowledge graph that people browse and agents query.",
        version=_version,
        default_parameter=Parameter(negative=(), show_default=False),
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    names = [name for _, name, _ in pkgutil.iter_modules(_commands.__path__)]
    for name in [chosen] if chosen in names else names:
        app.command(getattr(import_module(f"{_commands.__name__}.{name}"), name), name=name)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The result is 0 for success, 1 for failure or refusal, 2 for bad usage."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        return make_app(*words[:1])(words, exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        say(f"insight: {error} See `insight --help`.", sys.stderr)
        return BAD_USAGE
    except InsightError as error:
        say(f"insight: {error}", sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        say("insight: interrupted.", sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Whoever was reading has gone, so the flush at exit must go elsewhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED


def _version() -> str:
    from importlib.metadata import version

    return version("agentteam-insight")
