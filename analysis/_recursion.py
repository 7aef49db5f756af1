"""Raises Python's recursion limit to fit the extractors' and the linker's own depth limits."""

import sys

# Each level of syntax or of evaluation takes a handful of Python frames, and no C stack.
_FRAMES = 20_000


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
