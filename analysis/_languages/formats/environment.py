"""The names of the environment variables that a manifest sets. Their values are never read."""

from .documents import Item
from .outline import SETS, Outline


def note_variables(outline: Outline, part: int, setting: Item) -> None:
    """A mapping's keys, or a list of `NAME=value` or of `name: NAME`."""
    for name, value in setting.entries.items():
        outline.note(SETS, part, value.first, name)
    for each in setting.items:
        outline.note(SETS, part, each.first, each["name"].text or each.text.partition("=")[0])
