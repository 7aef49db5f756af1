"""The `insight` program. A quick command is mostly starting and ending, so this trims both."""

from .._system.interpreter import COMMAND, skip_last_collection, tune_collector


def run() -> int:
    tune_collector(COMMAND)
    from .cli import main

    code = main()
    skip_last_collection()
    return code
