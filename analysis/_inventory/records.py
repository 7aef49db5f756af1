"""What an inventory holds. These are plain values, so one can be cached for the next run."""

from msgspec import Struct

# Size, mtime and ctime in nanoseconds, and inode.
Signature = tuple[int, int, int, int]


class InventoryFile(Struct, frozen=True, array_like=True, gc=False):
    """A text file to analyse. Its path is relative to the root and separated by `/`."""

    path: str
    digest: str
    size: int
    size_lines: int
    language: str
    category: str
    node_type: str
    signature: Signature


class Skipped(Struct, frozen=True, order=True, gc=False):
    """Something left out that the user did not ask to leave out. A folder ends with `/`."""

    path: str
    reason: str


class Inventory(Struct, frozen=True):
    """A project's files and omissions, each sorted by path."""

    files: list[InventoryFile]
    skipped: list[Skipped]
    filtered_by_ignore: int
    ignored_by_default: int
    # When the first file was looked at, in nanoseconds since the epoch.
    taken_ns: int
    # Remembered so that the next inventory need not open them again.
    binaries: dict[str, Signature] = {}
    # Insight's own, under which these files were chosen.
    ignore_rules: list[str] = []
