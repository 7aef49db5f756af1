"""Spring Boot's `application.yml`. Of its values, only the base path is kept."""

import re
from collections.abc import Iterator

from ..._facts.model import NONE
from .documents import Item, read_documents
from .outline import Outline

SETTING = "<setting>"
"""A note of a setting's name, then of the names that its value refers to."""
BASE_PATH = "<base path>"
"""A note of what goes before the path of every route, unless a profile says otherwise."""

_REFERENCE = re.compile(r"\$\{([\w.-]+)")
_PROFILES = ("spring.config.activate.onprofile", "spring.profiles")
_BASE_PATHS = (
    "server.contextpath",
    "server.servlet.contextpath",
    "spring.mvc.servlet.path",
    "spring.webflux.basepath",
)

Setting = tuple[str, str, int]
"""A name, a value and a line."""


def read(outline: Outline, text: str) -> None:
    for document in read_documents(outline, text):
        note_settings(outline, list(_flattened(document)))


def note_settings(outline: Outline, settings: list[Setting]) -> None:
    """Note the settings of one document."""
    for name, value, line in settings:
        outline.note(SETTING, NONE, line, name, *_REFERENCE.findall(value))
    values = {re.sub("[-_]", "", name).lower(): value for name, value, _ in settings}
    paths = [values[each] for each in _BASE_PATHS if each in values]
    if paths and not any(each in values for each in _PROFILES):
        outline.note(BASE_PATH, NONE, 1, *paths)


def _flattened(document: Item) -> Iterator[Setting]:
    pending = list(reversed(document.entries.items()))
    while pending:
        name, item = pending.pop()
        pending += [(f"{name}.{key}", each) for key, each in reversed(item.entries.items())]
        if not item.entries:
            yield name, " ".join(each.text for _, each in item.walk()), item.first
