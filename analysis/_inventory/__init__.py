"""Which files a project has: finding the checkout, listing, ignoring, classifying and hashing."""

from .categories import FileKind, classify
from .checkout import NO_COMMIT, Checkout, locate
from .git import run_git
from .ignore_file import ensure_ignore_file
from .reading import MAX_FILE_BYTES, read_source
from .records import Inventory, InventoryFile, Skipped
from .scan import take_inventory

__all__ = [
    "MAX_FILE_BYTES",
    "NO_COMMIT",
    "Checkout",
    "FileKind",
    "Inventory",
    "InventoryFile",
    "Skipped",
    "classify",
    "ensure_ignore_file",
    "locate",
    "read_source",
    "run_git",
    "take_inventory",
]
