"""The `insight` program. A quick command is mostly starting and ending, so this trims both."""

import gc

# Importing makes many objects that all stay, and the collector would keep looking through them.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run() -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from .cli import main

    code = main()
    gc.freeze()
    return code
