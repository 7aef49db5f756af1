"""Makes the standard streams and pipes behave on Windows as they do elsewhere."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def use_utf8_streams() -> None:
    """On Windows a pipe or a file would get the local code page, and lines that end in CRLF."""
    if sys.platform != "win32" or os.environ.get("PYTHONIOENCODING"):
        return
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            newline = None if stream is sys.stdin else "\n"
            stream.reconfigure(encoding="utf-8", errors=stream.errors, newline=newline)


@contextmanager
def writing_to_pipe() -> Iterator[None]:
    """Raise BrokenPipeError if the reader has gone, which Windows calls an invalid argument."""
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise
