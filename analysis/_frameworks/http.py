"""What the rules for HTTP have in common, whatever their language."""

import re

from .._application.findings import HOLE
from .._application.routes import joined

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")

_ABSOLUTE = re.compile(r"[\w+\0]+://")


def under(base: str, url: str) -> str:
    """A URL as a client with a base URL sends it."""
    has_own_base = _ABSOLUTE.match(url) or (base == HOLE and url.startswith(HOLE))
    return url if has_own_base else joined(base, url)
