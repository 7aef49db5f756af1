"""Reads and writes the snapshot and its evidence. A writer holds the output folder's lock."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..._system.files import is_link
from ..._system.git import run_git
from ...analysis._inventory import Checkout
from ...schemas._errors import InsightError
from ...storage._atomic import TEMP_SUFFIX, write_atomic
from ...storage._output import OutputFolder
from .claims import CamelStruct
from .errors import SnapshotError
from .identity import identity_without
from .location import snapshot_path
from .snapshot import SCHEMA, Snapshot

# Each holds a copy of the snapshot. Folders that the user has named are never removed.
MAX_EVIDENCE_FOLDERS = 3
MISSING, V1 = "snapshot-missing", "compatibility-v1"
OTHER_SCHEMA = "snapshot-schema-mismatch"

_PLAN_ID = re.compile(r"plan-[0-9a-f]{24}")
_RUN_ID = re.compile(r"\w[\w.-]{0,99}")


class Loaded(NamedTuple):
    snapshot: Snapshot | None
    fault: str = ""
    """Why there is none."""


class _Versioned(CamelStruct, kw_only=True):
    schema_version: object = None


class Store:
    def __init__(self, checkout: Checkout, task_root: Path | None = None, run_id: str = "") -> None:
        if run_id and not _RUN_ID.fullmatch(run_id):
            raise SnapshotError(
                "invalid-path",
                f"{run_id!r} cannot name a folder.",
                "Give a run id of letters, digits, dots and hyphens.",
            )
        self._checkout, self._run_id = checkout, run_id
        self.output = OutputFolder(checkout.output)
        self.path = snapshot_path(checkout)
        self._task_root = task_root.resolve() if task_root else self.output.path
        self._failure_mark = self.path.with_name("oracle-failed")

    def load(self) -> Loaded:
        data = self.output.read(self.path)
        if data is None:
            if os.path.lexists(self.path):
                return Loaded(None, "snapshot-corrupt")
            has_v1 = os.path.lexists(snapshot_path(self._checkout, "v1"))
            return Loaded(None, V1 if has_v1 else MISSING)
        try:
            if msgspec.json.decode(data, type=_Versioned).schema_version != SCHEMA:
                return Loaded(None, OTHER_SCHEMA)
            snapshot = msgspec.json.decode(data, type=Snapshot)
        except (ValueError, RecursionError):
            return Loaded(None, "snapshot-corrupt")
        if snapshot.digest != identity_without(snapshot, "digest"):
            return Loaded(None, "snapshot-digest-mismatch")
        # Anyone can compute a digest, so a repository could ship a clean bill of health.
        if run_git(self.path.parent, "ls-files", "--error-unmatch", self.path.name).returncode == 0:
            return Loaded(None, "snapshot-tracked-by-git")
        return Loaded(snapshot)

    def has_failed_check(self, snapshot: Snapshot) -> bool:
        return self.output.read(self._failure_mark) == snapshot.digest.encode()

    def mark_failed_check(self, snapshot: Snapshot) -> None:
        """Record the failure in a file beside the snapshot, which stays as it is."""
        self._write(self._failure_mark, snapshot.digest.encode(), self.output.path, "snapshot")

    def evidence_folder(self, plan_id: str) -> Path:
        return self._task_root / "artifacts" / "knowledge-snapshot" / (self._run_id or plan_id)

    def save(self, snapshot: Snapshot, plan: CamelStruct, receipt: CamelStruct) -> None:
        """Write the evidence and then the snapshot, so that a failure leaves the old snapshot."""
        snapshot.digest = identity_without(snapshot, "digest")
        # A line for each record and claim, for `lookup`. In a string the quotes would be escaped.
        data = msgspec.json.encode(snapshot).replace(b'{"path":', b'\n{"path":') + b"\n"
        folder = self.evidence_folder(snapshot.plan_progress.plan_id)
        evidence = {"plan": _indented(plan), "snapshot": data, "receipt": _indented(receipt)}
        for name, content in evidence.items():
            self._write(folder / f"{name}.json", content, self._task_root, "evidence")
        try:
            self._write(self.path, data, self.output.path, "snapshot")
        except SnapshotError:
            with suppress(OSError):
                (folder / "receipt.json").unlink()  # It says that the batch was accepted.
            raise
        with suppress(OSError):
            self._failure_mark.unlink(missing_ok=True)
            self._prune(folder)

    def write_report(self, path: Path, text: str) -> None:
        self._write(path, text.encode(), self.output.path, "report")

    def _write(self, path: Path, data: bytes, root: Path, what: str) -> None:
        try:
            for parent in path.parents:
                if parent.is_relative_to(root) and is_link(parent):
                    raise InsightError(f"{parent} is a symbolic link. Remove it and run again.")
            # One name, so that what a killed writer left is replaced and does not pile up.
            temp_name = f".{path.name}{TEMP_SUFFIX}"
            write_atomic(path, data, durable=what == "snapshot", temp_name=temp_name)
        except (InsightError, OSError) as error:
            cause, _, next_step = str(error).rpartition(". ")
            raise SnapshotError(
                f"{what}-write-failed", f"The {what} was not saved. {cause}.", next_step
            ) from error

    def _prune(self, newest: Path) -> None:
        if self._task_root == self.output.path:
            ours = [each for each in newest.parent.iterdir() if _PLAN_ID.fullmatch(each.name)]
            ours.sort(key=lambda each: (each == newest, each.lstat().st_mtime_ns))
            for folder in ours[:-MAX_EVIDENCE_FOLDERS]:
                shutil.rmtree(folder)


def _indented(value: CamelStruct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
