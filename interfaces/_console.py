"""The `insight` program. A quick command is mostly starting and ending, so this trims both."""

from .._system.interpreter import COMMAND, skip_last_collection, tune_collector
from .._system.streams import use_utf8_streams


def run() -> int:
    tune_collector(COMMAND)
    use_utf8_streams()
    from .cli import main

    code = main()
    skip_last_collection()
    return code
