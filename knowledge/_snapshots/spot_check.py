"""The spot check: a few reused files are parsed again, and must match their stored records.

JSON keys and error codes call it the `oracle`.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from .claims import CamelStruct
from .records import FileRecord
from .snapshot import Snapshot

SAMPLE_PERCENT, MIN_SAMPLE, MAX_SAMPLE = 5, 3, 20


class SpotCheck(CamelStruct, kw_only=True):
    status: Literal["pass", "fail"]
    checked: int
    mismatched: list[str]
    missing: list[str]


def sample_of(reused: Mapping[str, str]) -> list[str]:
    """Choose the files to check. `reused` gives the digest of each candidate."""
    size = min(max(-(-len(reused) * SAMPLE_PERCENT // 100), MIN_SAMPLE), MAX_SAMPLE)
    return sorted(reused, key=lambda path: (reused[path], path))[:size]


def compare_samples(
    paths: list[str], snapshot: Snapshot | None, *samples: Iterable[FileRecord]
) -> SpotCheck:
    """Compare records with the snapshot. Each of `samples` must have one for every path."""
    stored = [each for each in (snapshot.records if snapshot else ()) if each.path in paths]
    sides = [{each.path: each for each in records} for records in (stored, *samples)]
    missing = [path for path in paths if any(path not in side for side in sides)]
    mismatched = [
        path for path in paths if path not in missing and not _agree([side[path] for side in sides])
    ]
    status = "fail" if missing or mismatched else "pass"
    return SpotCheck(status=status, checked=len(paths), mismatched=mismatched, missing=missing)


def _agree(records: list[FileRecord]) -> bool:
    said = {(r.content_identity, d) for r in records for d in (r.observation_digest, r.observed())}
    return len(said) == 1
