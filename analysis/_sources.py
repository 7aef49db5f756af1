"""The text of a project's files, for whatever reads them outside extraction."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from .._system.files import read_source
from ._text import decode_text


class Sources:
    """Reads only files of the inventory, and notices one that no longer has its digest."""

    def __init__(self, root: Path, digests: Mapping[str, str], unsettled: set[str]) -> None:
        self.root = root
        self.digests = digests
        self.unsettled = unsettled
        """Files that were edited after the inventory was taken."""

    def read(self, path: str) -> str | None:
        if path not in self.digests:
            return None
        try:
            data = read_source(self.root, path)
        except OSError:
            data = b""
        if hashlib.sha256(data).hexdigest() != self.digests[path]:
            self.unsettled.add(path)
        return decode_text(data)
