"""Which files a project has: finding the checkout, listing, ignoring, classifying and hashing.

`scan.take_inventory` is not imported here, since a query needs none of what it loads.
"""

from .categories import FileKind, classify
from .checkout import NO_COMMIT, Checkout, locate
from .git import run_git
from .reading import MAX_FILE_BYTES, read_source
from .records import Inventory, InventoryFile, Skipped

__all__ = [
    "MAX_FILE_BYTES",
    "NO_COMMIT",
    "Checkout",
    "FileKind",
    "Inventory",
    "InventoryFile",
    "Skipped",
    "classify",
    "locate",
    "read_source",
    "run_git",
]
