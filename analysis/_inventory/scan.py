"""Take the inventory: look at each selected path, and hash the ones that are text."""

import codecs
import errno
import hashlib
import os
import stat
import time
from bisect import bisect_left
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from ..._system.files import (
    MAX_FILE_BYTES,
    MAY_TRACE_LINKS,
    NOT_REGULAR,
    TOO_LARGE,
    change_time_ns,
    inode,
    is_allowed,
    is_link,
    literal,
    on_disk,
    path_bytes,
    path_text,
    read_source,
)
from ...storage._output import IGNORE_NAME
from .._secrets import is_secret_file
from .._text import decode_text
from .categories import classify
from .checkout import Checkout
from .ignore import load_rules
from .letter_case import merged_paths
from .listing import list_paths
from .records import Inventory, InventoryFile, Signature, Skipped
from .selection import select

# As in git: a NUL byte this near the start means binary.
BINARY_SNIFF_BYTES = 8000
# File times come from a coarser clock than ours, so an edit just after a scan can be stamped just
# before it. File systems that keep whole seconds can be two seconds out.
CLOCK_SLACK_NS = 20_000_000
COARSE_CLOCK_SLACK_NS = 2_000_000_000

_SECOND_NS = 1_000_000_000
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DECIDING = (".gitignore", ".gitmodules", IGNORE_NAME)
_DELETED = "tracked, but missing from the work tree"


def take_inventory(checkout: Checkout, previous: Inventory | None = None) -> Inventory:
    """List and hash the project's text files, writing nothing.

    With `previous`, a file is not read again if its size, mtime, ctime and inode are unchanged and
    it was last touched before that inventory was taken.
    """
    taken_ns = time.time_ns()
    rules, skipped = load_rules(checkout)
    examiner = _Examiner(checkout.root)
    # Git lists the files in another process, so those of last time are looked at meanwhile.
    with ThreadPoolExecutor(1) as thread:
        looking = thread.submit(lambda: dict(examiner.untouched(previous)) if previous else {})
        listing = list_paths(checkout, rules)
    untouched, has_same_rules = looking.result(), previous and previous.ignore_rules == rules.lines
    selection = select(listing, rules, untouched if has_same_rules else (), in_git=checkout.in_git)
    skipped += listing.skipped + selection.skipped
    files, binaries = [], {}
    merged = merged_paths(checkout.root, selection.paths)
    for path in selection.paths:
        if path in merged:
            skipped.append(Skipped(path, f"this disk takes it for {merged[path]}"))
        elif isinstance(found := untouched.get(path) or examiner.examine(path), InventoryFile):
            files.append(found)
        elif isinstance(found, str):
            skipped.append(Skipped(path, found))
        else:
            binaries[path] = found
            skipped.append(Skipped(path, "binary"))
    return Inventory(
        files=files,
        skipped=sorted({Skipped(_printable(s.path), _printable(s.reason)) for s in skipped}),
        filtered_by_ignore=selection.filtered_by_ignore,
        ignored_by_default=selection.ignored_by_default,
        taken_ns=taken_ns,
        binaries=binaries,
        ignore_rules=rules.lines,
    )


def revise(checkout: Checkout, previous: Inventory, edited: Collection[str]) -> Inventory | None:
    """The inventory, given that only these paths have changed. None if files may have come or gone.

    This looks at no other file, and asks git nothing.
    """
    examiner, files = _Examiner(checkout.root), list(previous.files)
    left_out = [*previous.binaries, *(each.path for each in previous.skipped)]
    for path in edited:
        if path.endswith(_DECIDING):
            return None
        at = bisect_left(files, path, key=attrgetter("path"))
        if at < len(files) and files[at].path == path:
            if not isinstance(now := examiner.examine(path), InventoryFile):
                return None
            files[at] = now
        # An editor's temporary file has come and gone, but what has gone may have been a folder.
        elif os.path.lexists(on_disk(checkout.root, path)) or any(
            f"{each}/".startswith(f"{path}/") for each in (*left_out, *(f.path for f in files))
        ):
            return None
    return replace(previous, files=files)


class _Examiner:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._prefix = os.fsencode(root).rstrip(os.fsencode(os.sep)) + b"/"
        self._linked_folders = {"": False}

    def untouched(self, previous: Inventory) -> Iterator[tuple[str, InventoryFile | Signature]]:
        """What `examine` gave for each file that is as it was, and was so before that inventory."""
        for file in previous.files:
            if self._has_kept(file.path, file.signature, previous.taken_ns):
                yield file.path, file
        for path, signature in previous.binaries.items():
            if self._has_kept(path, signature, previous.taken_ns):
                yield path, signature

    def _has_kept(self, path: str, signature: Signature, taken_ns: int) -> bool:
        _, modified, changed, _ = signature
        slack = CLOCK_SLACK_NS if changed % _SECOND_NS else COARSE_CLOCK_SLACK_NS
        if modified + slack >= taken_ns or changed + slack >= taken_ns:
            return False
        location = literal(self._prefix + path.encode())
        try:
            is_linked = self._is_behind_link(path.rpartition("/")[0])
            return not is_linked and _signature(location, os.lstat(location)) == signature
        except OSError:
            return False

    def examine(self, path: str) -> InventoryFile | Signature | str:
        """A text file's record, a binary one's signature, or the reason that it has neither."""
        if is_secret_file(path):
            return "may hold secrets"
        if not is_allowed(path):
            return "name that this system does not allow"
        try:
            location = literal(self._prefix + path.encode())
            if self._is_behind_link(path.rpartition("/")[0]):
                return "inside a folder that is a symbolic link"
            status = os.lstat(location)
            if stat.S_ISREG(status.st_mode):
                return self._examine_file(path, location, status)
            if is_link(location):
                return self._describe_link(path)
        except UnicodeEncodeError:
            return "name is not UTF-8"
        except (FileNotFoundError, NotADirectoryError):
            return _DELETED
        except OSError as error:
            return f"unreadable: {error.strerror}"
        return _DELETED if stat.S_ISDIR(status.st_mode) else NOT_REGULAR

    def _examine_file(
        self, path: str, location: bytes, status: os.stat_result
    ) -> InventoryFile | Signature | str:
        if status.st_size > MAX_FILE_BYTES:
            return TOO_LARGE
        # Taken before the read, so that an edit during it shows as a change next time.
        signature = _signature(location, status)
        data = read_source(self._root, path)
        if data.startswith(_UTF16_MARKS) and "\0" not in (text := decode_text(data)):
            lines = text.count("\n")
        elif b"\0" in data[:BINARY_SNIFF_BYTES]:
            return signature
        else:
            lines = data.count(b"\n")
        digest = hashlib.sha256(data).hexdigest()
        return InventoryFile(path, digest, len(data), lines, *classify(path), signature)

    def _is_behind_link(self, folder: str) -> bool:
        """Git goes on listing a tracked folder's files after a link has taken its place."""
        unchecked = []
        while folder not in self._linked_folders:
            unchecked.append(folder)
            folder = folder.rpartition("/")[0]
        linked = self._linked_folders[folder]
        for folder in reversed(unchecked):
            linked = linked or is_link(self._prefix + path_bytes(folder))
            self._linked_folders[folder] = linked
        return linked

    def _describe_link(self, path: str) -> str:
        if not MAY_TRACE_LINKS:
            return "symbolic link or junction"
        link = on_disk(self._root, path)
        try:
            link.stat()
            failure = None
        except OSError as error:
            failure = error.errno
        if failure == errno.ELOOP:
            return "symbolic link that loops"
        target = Path(os.path.realpath(link))
        if not target.is_relative_to(self._root):
            return "symbolic link that leaves the project"
        if failure:
            return "symbolic link to nothing"
        if link.is_relative_to(target):
            return "symbolic link that loops"
        name = path_text(os.fsencode(target.relative_to(self._root)))
        return f"symbolic link that duplicates {name}"


def _signature(location: bytes, status: os.stat_result) -> Signature:
    return status.st_size, status.st_mtime_ns, change_time_ns(location, status), inode(status)


def _printable(text: str) -> str:
    """Spell out bytes that are not UTF-8, and characters that would disturb a terminal."""
    if text.isprintable():
        return text
    text = path_bytes(text).decode(errors="backslashreplace")
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
