"""Arithmetic on project paths, which are relative, use `/`, and call the root the empty string."""

import posixpath
from collections.abc import Iterator


def join(*parts: str) -> str:
    """Join and resolve `.` and `..`. A path that leaves the project matches none of its files."""
    joined = posixpath.normpath(posixpath.join(*parts))
    return "" if joined == "." else joined


def folders_above(path: str) -> Iterator[str]:
    """The folder that holds a path, then its parent, and so on up to the root."""
    while path:
        yield (path := path.rpartition("/")[0])


def shared_depth(first: str, second: str) -> int:
    """How many leading segments two paths have in common."""
    return len(posixpath.commonprefix([first.split("/"), second.split("/")]))
