"""Windows's rules for names and links, as plain functions that run on any system."""

_LITERAL = "\\\\?\\"
# A backslash parts names, and a colon picks a drive or a file's hidden stream.
_FORBIDDEN = frozenset('\\:*?"<>|').union(map(chr, range(32)))
_STANDS_FOR_ANOTHER_NAME = 0x20000000


def is_allowed(path: str) -> bool:
    """Whether Windows can hold each name of a path that is separated by `/`."""
    return _FORBIDDEN.isdisjoint(path)


def literal(path: str) -> str:
    """An absolute path in the form that Windows takes as it is.

    That form may be longer than 260 characters, and in it `aux.py` is a file and not a device.
    """
    path = path.replace("/", "\\")
    if path.startswith(_LITERAL):
        return path
    return f"{_LITERAL}UNC{path[1:]}" if path.startswith("\\\\") else _LITERAL + path


def is_link_tag(reparse_tag: int) -> bool:
    """True for symbolic links and junctions, but not for files in OneDrive, which have tags too."""
    return bool(reparse_tag & _STANDS_FOR_ANOTHER_NAME)
