"""Which files a project has: finding the checkout, listing, ignoring, classifying and hashing.

`scan.take_inventory` is not imported here, since a query needs none of what it loads.
"""

from .categories import FileKind, classify
from .checkout import NO_COMMIT, Checkout, locate
from .records import Inventory, InventoryFile, Skipped

__all__ = [
    "NO_COMMIT",
    "Checkout",
    "FileKind",
    "Inventory",
    "InventoryFile",
    "Skipped",
    "classify",
    "locate",
]
