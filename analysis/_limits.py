"""Room for the recursion that the walker's and the linker's own limits allow."""

import sys

# Each level of syntax or of evaluation takes a handful of Python frames, and no C stack.
_FRAMES = 20_000


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
