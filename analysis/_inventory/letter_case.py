"""Finds paths that git tells apart and the disk does not, as on macOS and Windows."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from ..._system.files import on_disk, path_text


def merged_paths(root: Path, paths: Collection[str]) -> dict[str, str]:
    """Each path that is only another spelling of a file here, with the spelling to keep."""
    if len(set(map(_folded, paths))) == len(paths):
        return {}
    alike: dict[str, list[str]] = defaultdict(list)
    for path in sorted(paths):
        alike[_folded(path)].append(path)
    merged = {}
    for group in (each for each in alike.values() if len(each) > 1):
        present = [path for path in group if os.path.lexists(on_disk(root, path))]
        kept = [path for path in present if _is_spelled_so(root, path)] or present[:1]
        merged |= {path: kept[0] for path in present if path not in kept}
    return merged


def _folded(path: str) -> str:
    # macOS also takes an accent that is written apart from its letter for the same name.
    return unicodedata.normalize("NFC", path).lower()


def _is_spelled_so(root: Path, path: str) -> bool:
    names = path.split("/")
    try:
        return all(
            name in map(path_text, os.listdir(os.fsencode(on_disk(root, "/".join(names[:depth])))))  # noqa: PTH208 - names as bytes
            for depth, name in enumerate(names)
        )
    except OSError:
        return True  # Reading it will say what is wrong.
