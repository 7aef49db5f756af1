"""Symfony's files of routes. Each entry is a route, or imports the routes of a file or a folder."""

from ..._facts.model import NONE
from .documents import Item, read_document
from .outline import Outline

ROUTE = "<symfony route>"
"""A note of a route's name, path, controller and methods."""
IMPORT = "<symfony import>"
"""A note of a resource, with the prefixes of its routes' paths and names."""


def read(outline: Outline, text: str) -> None:
    for name, entry in read_document(outline, text).entries.items():
        for each in entry.entries.items() if name.startswith("when@") else [(name, entry)]:
            _note(outline, *each)


def _note(outline: Outline, name: str, entry: Item) -> None:
    controller = (entry["controller"] or entry["defaults"]["_controller"]).text
    if resource := entry["resource"].text or entry["resource"]["path"].text:
        for prefix in _by_locale(entry["prefix"]):
            outline.note(IMPORT, NONE, entry.first, resource, prefix, entry["name_prefix"].text)
    elif entry["path"] and controller:
        methods = " ".join(each.text for each in entry["methods"].each())
        for path in _by_locale(entry["path"]):
            outline.note(ROUTE, NONE, entry.first, name, path, controller, methods)


def _by_locale(setting: Item) -> list[str]:
    return [each.text for each in setting.entries.values()] or [setting.text]
