"""The violations that a project has accepted. Entries have no line, so they outlast edits."""

import json
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..._system.files import read_source
from ...analysis._text import decode_text
from ...schemas._errors import InsightError
from ...storage._atomic import write_atomic, write_failure

BASELINE_NAME = "insight-baseline.json"

_Stored = dict[str, dict[str, list[str]]]
"""By rule and then by file, what the file is allowed to depend on or to request."""


class Entry(NamedTuple):
    rule: str
    path: str
    target: str


def read_baseline(root: Path) -> set[Entry]:
    try:
        stored = msgspec.json.decode(decode_text(read_source(root, BASELINE_NAME)), type=_Stored)
    except FileNotFoundError:
        return set()
    except (OSError, msgspec.DecodeError) as error:
        raise InsightError(
            f"{root / BASELINE_NAME} cannot be read: {error}. "
            "Restore it, or make it again with `insight check --write-baseline`."
        ) from None
    return {
        Entry(rule, path, target)
        for rule, files in stored.items()
        for path, targets in files.items()
        for target in targets
    }


def write_baseline(root: Path, entries: set[Entry]) -> None:
    stored: _Stored = {}
    for rule, path, target in sorted(entries):
        stored.setdefault(rule, {}).setdefault(path, []).append(target)
    text = json.dumps(stored, indent=2, ensure_ascii=False) + "\n"
    try:
        write_atomic(root / BASELINE_NAME, text.encode())
    except OSError as error:
        raise write_failure(root / BASELINE_NAME, error) from None
