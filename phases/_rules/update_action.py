"""Sort changed files by how far they changed, and decide how much of a graph to describe anew."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from ...analysis._fingerprints import ChangeLevel, Fingerprint, change_level
from ...schemas._artifact_types import FileChanges

MAX_PARTIAL_FILES = 10
MAX_ARCHITECTURE_FILES = 30
MAX_CHANGED_SHARE = 0.5


class UpdateAction(StrEnum):
    SKIP = "SKIP"
    PARTIAL_UPDATE = "PARTIAL_UPDATE"
    ARCHITECTURE_UPDATE = "ARCHITECTURE_UPDATE"
    FULL_UPDATE = "FULL_UPDATE"


@dataclass(frozen=True, slots=True)
class UpdateDecision:
    action: UpdateAction
    reason: str
    files_to_reanalyze: list[str]
    rerun_architecture: bool
    rerun_tour: bool


def classify_changes(
    old_fingerprints: Mapping[str, Fingerprint], new_fingerprints: Mapping[str, Fingerprint]
) -> FileChanges:
    """Put each path of either mapping in one of five sorted lists."""
    kept: dict[ChangeLevel, list[str]] = {level: [] for level in ChangeLevel}
    for path in sorted(old_fingerprints.keys() & new_fingerprints.keys()):
        kept[change_level(old_fingerprints[path], new_fingerprints[path])].append(path)
    return {
        "newFiles": sorted(new_fingerprints.keys() - old_fingerprints.keys()),
        "deletedFiles": sorted(old_fingerprints.keys() - new_fingerprints.keys()),
        "structurallyChangedFiles": kept[ChangeLevel.STRUCTURAL],
        "cosmeticOnlyFiles": kept[ChangeLevel.COSMETIC],
        "unchangedFiles": kept[ChangeLevel.NONE],
    }


def decide_update(
    changes: FileChanges, total_files: int, known_files: Collection[str]
) -> UpdateDecision:
    """The action for `classify_changes`'s lists, given the graph's files before the change."""
    action, reason = _choose(changes, total_files, known_files)
    rerun = action in (UpdateAction.ARCHITECTURE_UPDATE, UpdateAction.FULL_UPDATE)
    files = [*changes["structurallyChangedFiles"], *changes["newFiles"]]
    return UpdateDecision(action, reason, files, rerun_architecture=rerun, rerun_tour=rerun)


def _choose(changes: FileChanges, total: int, known: Collection[str]) -> tuple[UpdateAction, str]:
    new, deleted = changes["newFiles"], changes["deletedFiles"]
    count = len(new) + len(deleted) + len(changes["structurallyChangedFiles"])
    if count == 0:
        cosmetic = len(changes["cosmeticOnlyFiles"])
        reason = f"{_files(cosmetic)} changed, but not in structure" if cosmetic else "No changes"
        return UpdateAction.SKIP, reason
    changed = f"{_files(count)} changed in structure"
    if count > MAX_ARCHITECTURE_FILES:
        return UpdateAction.FULL_UPDATE, f"{changed}, more than {MAX_ARCHITECTURE_FILES}"
    if total > 0 and count / total > MAX_CHANGED_SHARE:
        return UpdateAction.FULL_UPDATE, f"{changed}, over {MAX_CHANGED_SHARE:.0%} of the project"
    if count > MAX_PARTIAL_FILES:
        return UpdateAction.ARCHITECTURE_UPDATE, f"{changed}, more than {MAX_PARTIAL_FILES}"
    if folders := _changed_folders(new, deleted, known):
        reason = f"Top-level folders were added or removed: {', '.join(sorted(folders))}"
        return UpdateAction.ARCHITECTURE_UPDATE, reason
    return UpdateAction.PARTIAL_UPDATE, changed


def _changed_folders(new: list[str], deleted: list[str], known: Collection[str]) -> set[str]:
    before = _top_folders(known)
    after = _top_folders(set(known).difference(deleted)) | _top_folders(new)
    return (before ^ after) | (_top_folders(deleted) - before)


def _top_folders(paths: Iterable[str]) -> set[str]:
    return {path.partition("/")[0] for path in paths if "/" in path}


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count} files"
