"""Who owns a file, by the repository's CODEOWNERS."""

import re
from contextlib import suppress

from ..._system.files import read_source
from ...analysis._inventory import Checkout
from ...analysis._inventory.patterns import Patterns
from ...analysis._text import decode_text
from .._project import path_in_repository
from .settings import parts_of

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# A line that starts with a bracket heads one of GitLab's sections.
_LINE = re.compile(r"(?m)^[ \t]*((?![#!^\[])(?:\\.|\S)+)([^#\n]*)")


class CodeOwners:
    def __init__(self, checkout: Checkout) -> None:
        self._prefix = path_in_repository(checkout)
        top = checkout.root.joinpath(*[".."] * self._prefix.count("/"))
        lines: list[tuple[str, str]] = []
        for place in _PLACES:
            with suppress(OSError):
                lines = _LINE.findall(decode_text(read_source(top, place)))
                break
        self._owners = {pattern: owners.split() for pattern, owners in lines}
        self._patterns = Patterns((pattern for pattern, _ in lines), fold_case=False)

    def of(self, path: str) -> list[str]:
        """The owners on the last line that matches."""
        path = self._prefix + path
        rules = [
            rule
            for part in parts_of(path)
            if (rule := self._patterns.last_match(part, is_folder=part != path))
            # Unlike in .gitignore, `docs/*` does not reach into the folders of docs.
            and (part == path or not rule.line.endswith("/*"))
        ]
        return self._owners[max(rules).line] if rules else []
