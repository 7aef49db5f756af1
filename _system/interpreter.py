"""Tunes Python's garbage collector and recursion limit.

Imports, facts and graphs are many objects that all stay, which the collector would keep scanning.
"""

import gc
import sys

# Thresholds of the collector for each kind of work.
COMMAND = (300_000,)
BUILD = (300_000, 20, 1000)
WORKER = (1_000_000,)
DASHBOARD = (500_000,)
NEVER = (0,)

# Each level of syntax or of evaluation takes a handful of Python frames, and no C stack.
_FRAMES = 20_000


def tune_collector(thresholds: tuple[int, ...]) -> tuple[int, ...]:
    """Set the collector's thresholds, and return those that it had."""
    previous = gc.get_threshold()
    gc.set_threshold(*thresholds)
    return previous


def skip_last_collection() -> None:
    """Spare a process that is about to exit a last scan of all its objects."""
    gc.freeze()


def allow_deep_recursion() -> None:
    """Raise the recursion limit to fit the extractors' and the linker's own depth limits."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
