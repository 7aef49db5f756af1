"""Compare two fingerprints of a file, to tell an edit of its outline from one of its details."""

from enum import StrEnum
from operator import itemgetter

from ..schemas._json import Json

# A function whose length changes by more than this no longer matches its summary.
MAX_GROWTH = 1.5
MAX_SHRINKAGE = 0.5


class ChangeLevel(StrEnum):
    NONE = "NONE"
    COSMETIC = "COSMETIC"
    STRUCTURAL = "STRUCTURAL"


def change_level(old: Json | None, new: Json | None) -> ChangeLevel:
    """How far a file changed. None stands for the missing side of a new or deleted file."""
    if old is None or new is None:
        return ChangeLevel.NONE if old is new else ChangeLevel.STRUCTURAL
    try:
        if old["contentHash"] == new["contentHash"]:
            return ChangeLevel.NONE
        analysed = old["hasStructuralAnalysis"] and new["hasStructuralAnalysis"]
        if analysed and _outline(old) == _outline(new) and not _any_resized(old, new):
            return ChangeLevel.COSMETIC
    except (KeyError, TypeError, OverflowError):
        # Saved fingerprints can be edited by hand, and a damaged one vouches for nothing.
        pass
    return ChangeLevel.STRUCTURAL


def _by_name(definitions: list[Json]) -> list[Json]:
    # The sort is stable, so definitions that share a name are paired in the order of the file.
    return sorted(definitions, key=itemgetter("name"))


def _outline(fingerprint: Json) -> tuple[object, ...]:
    return (
        [
            (each["name"], each["params"], each.get("returnType"), each["exported"])
            for each in _by_name(fingerprint["functions"])
        ],
        [
            (each["name"], sorted(each["methods"]), sorted(each["properties"]), each["exported"])
            for each in _by_name(fingerprint["classes"])
        ],
        sorted((each["source"], sorted(each["specifiers"])) for each in fingerprint["imports"]),
        sorted(fingerprint["exports"]),
    )


def _any_resized(old: Json, new: Json) -> bool:
    return any(
        before["lineCount"] > 0
        and not MAX_SHRINKAGE <= after["lineCount"] / before["lineCount"] <= MAX_GROWTH
        for before, after in zip(
            _by_name(old["functions"]), _by_name(new["functions"]), strict=True
        )
    )
