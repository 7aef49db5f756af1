"""The environment variables that a manifest sets. Of a value, only a host's name is kept."""

import re

from .documents import Item
from .outline import CONNECTS, SETS, Outline

# With neither a scheme nor a port, a word may as well be a password.
_ADDRESS = re.compile(
    r"(?:[\w+:]+://(?:[^@/]*@)?|(?=[^:]*:\d+$))([a-z][\w-]*)(?:\.[\w.-]*svc[\w.]*)?(?:[:/]|$)"
)


def note_variables(outline: Outline, part: int, setting: Item) -> None:
    """A mapping's keys, or a list of `NAME=value` or of `name: NAME`."""
    variables = [(name, value.text, value.first) for name, value in setting.entries.items()]
    for each in setting.items:
        name, _, value = each.text.partition("=")
        variables.append((each["name"].text or name, each["value"].text or value, each.first))
    for name, value, line in variables:
        outline.note(SETS, part, line, name)
        if address := _ADDRESS.match(value[:1000]):
            outline.note(CONNECTS, part, line, address[1])
