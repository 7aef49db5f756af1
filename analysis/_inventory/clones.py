"""The git repositories in a project: its own, and any clones and submodules inside it."""

import os
from collections.abc import Iterable

from ..._system.files import on_disk
from .._paths import folders_above
from .checkout import Checkout, locate


class Clones:
    def __init__(self, checkout: Checkout, paths: Iterable[str]) -> None:
        """`paths` are the project's files, so a repository that is ignored does not count."""
        self.by_prefix = {"": checkout} if checkout.in_git else {}
        """Outermost first. A prefix is a folder with a last slash, or empty for the root."""
        for folder in sorted({each for path in paths for each in folders_above(path)} - {""}):
            place = on_disk(checkout.root, folder)
            if os.path.lexists(place / ".git") and (clone := locate(place, redirect=False)).in_git:
                self.by_prefix[f"{folder}/"] = clone

    def prefix_of(self, path: str) -> str | None:
        """That of the innermost repository around a path, or None if there is none."""
        return max(filter(path.startswith, self.by_prefix), key=len, default=None)
