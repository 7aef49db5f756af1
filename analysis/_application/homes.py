"""Which deployable unit a file is part of, going by the nearest manifest above it."""

import re
from collections.abc import Iterable

from .._paths import folders_above

_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.py|requirements\.(?:txt|in)|go\.mod|Cargo\.toml|pom\.xml"
    r"|build\.gradle(?:\.kts)?|Gemfile|composer\.json|Dockerfile|.*\.csproj"
)


class Homes:
    def __init__(self, paths: Iterable[str]) -> None:
        split = (path.rpartition("/") for path in paths)
        self.folders = dict.fromkeys(f for f, _, name in split if _MANIFEST.fullmatch(name))

    def of(self, path: str) -> str:
        return next((each for each in folders_above(path) if each in self.folders), "")
