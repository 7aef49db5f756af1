"""What Spring's rules for code, for templates and for files of settings have in common."""

import re
from collections.abc import Iterator

from .._application.findings import HOLE, At, Finding
from .._linker.ends import End
from .keys import reads_variable, sets_variable

_SOURCES = re.compile(r"(?:^|/)src/\w+/")
_PLACEHOLDER = re.compile(r"\$\{([^{}:]*)(?::([^{}]*))?\}")
_NAMED = re.compile(r"\$\{([\w.-]+)")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_MAX_NESTING = 4


def application(path: str) -> str:
    """The router of all the routes of the module that a file is in."""
    return f"spring:{_SOURCES.split(path)[0] if _SOURCES.search(path) else ''}"


def with_defaults(text: str) -> str:
    """A text with each `${name:default}` replaced by its default, or else by a hole."""
    for _ in range(_MAX_NESTING):
        text = _PLACEHOLDER.sub(lambda found: HOLE if found[2] is None else found[2], text)
    return text


def view_name(text: str) -> str:
    """The template that a view's name or a fragment expression means."""
    return text.partition("::")[0].strip().lstrip("/").removesuffix(".html")


def _canonical(name: str) -> str:
    """Spring takes `a.maxSize`, `a.max_size` and `a.max-size` for one setting."""
    return _HUMP.sub("-", name).replace("_", "-").lower()


def reads_setting(source: End, name: str, at: At) -> Iterator[Finding]:
    """Spring also looks in the environment, which is what a name in capitals means."""
    if name.isupper():
        return reads_variable(source, name, at)
    return reads_variable(source, _canonical(name), at, "setting")


def reads_placeholders(source: End, text: str, at: At) -> Iterator[Finding]:
    for name in _NAMED.findall(text):
        yield from reads_setting(source, name, at)


def sets_setting(source: End, name: str, at: At) -> Iterator[Finding]:
    return sets_variable(source, name if name.isupper() else _canonical(name), at, "setting")
