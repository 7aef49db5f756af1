"""Compares a commit with the files as they are now, definition by definition.

Git only hands over stored objects. Its own comparison would run the repository's filters.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..._system.files import MAX_FILE_BYTES, on_disk, read_source
from ..._system.git import complaint, run_git
from ..._system.interpreter import allow_deep_recursion
from ...analysis._inventory import Checkout
from ...analysis._inventory.scan import take_inventory
from ...analysis._text import decode_text
from ...schemas._errors import InsightError
from ...storage._output import OUTPUT_NAME
from .._answers.parts import Change
from .outlines import compare

_BLOBS_AT_ONCE = 100
_UP_TO_NOW = re.compile(r"\.\.\.?(HEAD)?$")


class _Blob(NamedTuple):
    id: str
    size: int


def base_commit(checkout: Checkout, revision: str) -> str:
    """Where the present branch left `revision`, which is what a pull request is compared with."""
    if not checkout.in_git:
        why = checkout.git_problem or f"{checkout.printable_root} is not in a git repository."
        raise InsightError(f"{why} Use `insight impact NODE` instead.")
    name = _UP_TO_NOW.sub("", revision)
    if name and not name.startswith("-") and name.isprintable():
        arguments = ("--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        found = run_git(checkout.root, "rev-parse", *arguments)
        if found.returncode == 0 and (commit := found.stdout.decode().strip()).isalnum():
            fork = run_git(checkout.root, "merge-base", commit, "HEAD")
            return fork.stdout.decode().strip() or commit
    raise InsightError(
        f'"{revision}" is not a commit in this repository. '
        "Give one branch, tag or commit to compare the present files with, such as main or HEAD~1."
    )


def changes_since(checkout: Checkout, commit: str) -> dict[str, list[Change]]:
    """For each file that differs other than by its line endings, what differs in it."""
    root, blobs = checkout.root, _tree(checkout, commit)
    now: dict[str, bytes | None] = {}
    for file in take_inventory(checkout).files:
        with suppress(OSError):
            data = read_source(root, file.path)
            if file.path not in blobs or not _is_blob(data, blobs[file.path].id):
                now[file.path] = data
    now |= {path: None for path in blobs if not os.path.lexists(on_disk(root, path))}
    then = dict(_contents(checkout, {path: blobs[path] for path in now if path in blobs}))
    allow_deep_recursion()
    changes = {}
    for path, data in sorted(now.items()):
        old, new = (None if each is None else decode_text(each) for each in (then.get(path), data))
        if old != new:
            changes[path] = compare(path, old, new)
    return changes


def _tree(checkout: Checkout, commit: str) -> dict[str, _Blob]:
    listed = run_git(checkout.root, "ls-tree", "-r", "-l", "-z", commit)
    if listed.returncode:
        raise InsightError(f"Git cannot list {commit[:12]} ({complaint(listed)}). Fetch it first.")
    blobs = {}
    for entry in listed.stdout.split(b"\0")[:-1]:
        head, _, name = entry.partition(b"\t")
        mode, _, id, size = head.decode().split()
        with suppress(ValueError):  # A name that is not UTF-8 has no node either.
            if mode.startswith("100") and OUTPUT_NAME not in name.decode().split("/"):
                blobs[name.decode()] = _Blob(id, int(size))
    return blobs


def _is_blob(data: bytes, id: str) -> bool:
    algorithm = "sha1" if len(id) == 2 * hashlib.sha1().digest_size else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest() == id


def _contents(checkout: Checkout, blobs: dict[str, _Blob]) -> Iterator[tuple[str, bytes]]:
    yield from ((path, b"") for path, blob in blobs.items() if blob.size > MAX_FILE_BYTES)
    wanted = sorted({blob for blob in blobs.values() if blob.size <= MAX_FILE_BYTES})
    held: dict[_Blob, bytes] = {}
    for start in range(0, len(wanted), _BLOBS_AT_ONCE):
        some, at = wanted[start : start + _BLOBS_AT_ONCE], 0
        shown = run_git(checkout.root, "show", "--no-textconv", *(blob.id for blob in some))
        if len(shown.stdout) != sum(blob.size for blob in some):
            raise InsightError(f"Git cannot read old files ({complaint(shown)}). Fetch them first.")
        for blob in some:
            held[blob], at = shown.stdout[at : at + blob.size], at + blob.size
    yield from ((path, held[blob]) for path, blob in blobs.items() if blob in held)
