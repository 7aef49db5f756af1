"""Compares a commit with the files as they are now, definition by definition.

Git only hands over stored objects. Its own comparison would run the repository's filters.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..._system.files import MAX_FILE_BYTES, on_disk, read_source
from ..._system.git import complaint, run_git
from ..._system.interpreter import allow_deep_recursion
from ...analysis._inventory import Checkout
from ...analysis._inventory.clones import Clones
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


def changes_since(
    checkout: Checkout, revision: str, notices: list[str]
) -> tuple[str, dict[str, list[Change]]]:
    """The root's base commit, and what differs in each file other than its line endings.

    A submodule is compared with the commit that its parent recorded, and any other repository
    inside the project with its own `revision`.
    """
    paths = [file.path for file in take_inventory(checkout).files]
    clones = Clones(checkout, paths)
    if not clones.by_prefix:
        why = checkout.git_problem or f"{checkout.printable_root} is not in a git repository."
        raise InsightError(f"{why} Use `insight impact NODE` instead.")
    held: dict[str | None, list[str]] = defaultdict(list)
    for path in paths:
        held[clones.prefix_of(path)].append(path)
    bases: dict[str, str] = {}
    recorded: dict[str, str] = {}
    changes: dict[str, list[Change]] = {}
    allow_deep_recursion()
    for prefix, clone in clones.by_prefix.items():
        base = _commit(clone, recorded[prefix]) if prefix in recorded else _base(clone, revision)
        if not base:
            wanted = recorded.get(prefix, revision)
            notices.append(f"{prefix or 'The root'} was not compared, since it has no {wanted}.")
            continue
        bases[prefix] = base
        blobs, submodules = _tree(clone, base)
        recorded |= {f"{prefix}{path}/": commit for path, commit in submodules.items()}
        own = [path.removeprefix(prefix) for path in held[prefix]]
        for path, old, new in _differing(clone, blobs, own):
            changes[prefix + path] = compare(prefix + path, old, new)
    if not bases:
        raise InsightError(
            f'"{revision}" is not a commit in this repository. Give one branch, tag or commit '
            "to compare the present files with, such as main or HEAD~1."
        )
    if loose := held[None]:
        notices.append(
            f"Files in no repository were not compared: {len(loose):,}, such as {loose[0]}."
        )
    return bases.get("", ""), dict(sorted(changes.items()))


def _base(checkout: Checkout, revision: str) -> str | None:
    """Where the present branch left `revision`, which is what a pull request is compared with."""
    if commit := _commit(checkout, _UP_TO_NOW.sub("", revision)):
        fork = run_git(checkout.root, "merge-base", commit, "HEAD")
        return fork.stdout.decode().strip() or commit
    return None


def _commit(checkout: Checkout, name: str) -> str | None:
    if name and not name.startswith("-") and name.isprintable():
        arguments = ("--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        found = run_git(checkout.root, "rev-parse", *arguments)
        if found.returncode == 0 and (commit := found.stdout.decode().strip()).isalnum():
            return commit
    return None


def _differing(
    checkout: Checkout, blobs: dict[str, _Blob], paths: list[str]
) -> Iterator[tuple[str, str | None, str | None]]:
    """Each file of one repository that differs, with its old and its new text."""
    root = checkout.root
    now: dict[str, bytes | None] = {}
    for path in paths:
        with suppress(OSError):
            data = read_source(root, path)
            if path not in blobs or not _is_blob(data, blobs[path].id):
                now[path] = data
    now |= {path: None for path in blobs if not os.path.lexists(on_disk(root, path))}
    then = dict(_contents(checkout, {path: blobs[path] for path in now if path in blobs}))
    for path, data in now.items():
        old, new = (None if each is None else decode_text(each) for each in (then.get(path), data))
        if old != new:
            yield path, old, new


def _tree(checkout: Checkout, commit: str) -> tuple[dict[str, _Blob], dict[str, str]]:
    """A commit's files, and the commit of each of its submodules."""
    listed = run_git(checkout.root, "ls-tree", "-r", "-l", "-z", commit)
    if listed.returncode:
        raise InsightError(f"Git cannot list {commit[:12]} ({complaint(listed)}). Fetch it first.")
    blobs, submodules = {}, {}
    for entry in listed.stdout.split(b"\0")[:-1]:
        head, _, name = entry.partition(b"\t")
        mode, kind, id, size = head.decode().split()
        with suppress(ValueError):  # A name that is not UTF-8 has no node either.
            if mode.startswith("100") and OUTPUT_NAME not in name.decode().split("/"):
                blobs[name.decode()] = _Blob(id, int(size))
            elif kind == "commit":
                submodules[name.decode()] = id
    return blobs, submodules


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
