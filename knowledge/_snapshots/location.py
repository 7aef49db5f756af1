"""Where a project's snapshot is kept."""

from pathlib import Path

from ...analysis._inventory import Checkout
from .identity import repo_id_of


def snapshot_path(checkout: Checkout, version: str = "v2") -> Path:
    folder = checkout.output / ".runtime-state" / "project-knowledge" / version
    return folder / repo_id_of(checkout.root) / "snapshot.json"
