"""Archives versions of a model's description, layers and tour, and picks the one that fits.

An edition is one reply. A graph shows only what fits its own files, while the edition stays whole.
"""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ...schemas._artifact_types import FileChanges
from ...schemas._json import Json
from ...storage._archive import Archive
from ...storage._saved import Mark
from .._rules.update_action import decide_update
from .annotations import tidy
from .fitting import with_new_ids
from .project_parts import Part

MAX_SETTLED = 256
MAX_GROUPS = 500
_WORDS = ("id", "name", "title", "description", "whyItMatters", "languageLesson")


class Tree(NamedTuple):
    """A project's files."""

    basis: str
    """A digest of them all."""
    files: dict[str, str]
    """A digest of each."""


class _Group(Struct):
    """A layer, a step of the tour, or the description."""

    words: dict[str, str]
    ids: list[str]

    @property
    def label(self) -> str:
        words = self.words
        return (words.get("name") or words.get("title") or words.get("description", "")).strip()


class _Edition(Struct):
    of: str
    by: str
    groups: list[_Group]
    files: dict[str, str] = {}
    """The last tree that it served without being due for renewal."""
    settled: list[str] = []
    """The bases of the latest such trees."""


class Editions:
    def __init__(self, archive: Archive, tree: Tree) -> None:
        self._archive, self._tree = archive, tree

    def keep(
        self, part: Part, mark: Mark, groups: object, tree: Tree | None, *, carried: bool = False
    ) -> None:
        """Keep a part as the graph of `tree` has it."""
        edition = _Edition(mark.of, mark.by, _groups(groups))
        if tree and not mark.due:
            edition.files, edition.settled = tree.files, [tree.basis]
        self._archive.keep(part.label, mark.of, mark.by, edition, _combined, carried=carried)

    def choose(
        self, part: Part, saved: Mark | None, recipe: str | None
    ) -> tuple[Mark, list[Json]] | None:
        """The best edition for today's files. `saved` is the saved graph's, judged against them."""
        editions = list(self._archive.ranked(part.label, _Edition))
        if not editions:
            return None

        def judged(edition: _Edition) -> tuple[tuple[int, ...], Mark, _Edition]:
            basis, changes = self._tree.basis, _changes(edition.files, self._tree.files)
            action = decide_update(changes, len(edition.files), edition.files).action
            is_due = not edition.files or action in part.renewed_by
            if saved and (saved.of, saved.by) == (edition.of, edition.by):
                is_due &= saved.due  # Its fingerprints tell a cosmetic edit from others.
            is_due &= basis != edition.of and basis not in edition.settled
            rank = (
                edition.by == recipe and not is_due,
                edition.by == editions[0].by,
                not is_due,
                edition.of == basis,
                len(changes["unchangedFiles"]) - len(changes["deletedFiles"]),
            )
            return rank, Mark(edition.by, edition.of, is_due), edition

        _, mark, best = max(map(judged, editions), key=lambda each: each[0])
        return mark, [
            {key: tidy(text) for key, text in group.words.items() if key in _WORDS}
            | {"nodeIds": group.ids}
            for group in best.groups[:MAX_GROUPS]
        ]


def _groups(written: object) -> list[_Group]:
    groups = with_new_ids(written, {})
    if all(isinstance(each.get("order"), int | float) for each in groups):
        groups.sort(key=lambda each: each["order"])
    return [
        _Group(
            {key: each[key] for key in _WORDS if isinstance(each.get(key), str)}, each["nodeIds"]
        )
        for each in groups
    ]


def _combined(old: _Edition, new: _Edition) -> _Edition:
    """The old groups, with the files that have joined them since."""
    if not {each.label for each in new.groups} <= {each.label for each in old.groups}:
        return new
    listed = {id for group in old.groups for id in group.ids}
    joined = {group.label: group for group in new.groups}
    groups = []
    for group in old.groups:
        now = joined.pop(group.label, group)
        groups.append(_Group(now.words, [*group.ids, *(i for i in now.ids if i not in listed)]))
    settled = [*(each for each in old.settled if each not in new.settled), *new.settled]
    return replace(new, groups=groups, files=new.files or old.files, settled=settled[-MAX_SETTLED:])


def _changes(old: Mapping[str, str], new: Mapping[str, str]) -> FileChanges:
    """With only digests to go by, every edit counts as one of structure."""
    both = old.keys() & new.keys()
    return {
        "newFiles": list(new.keys() - both),
        "deletedFiles": list(old.keys() - both),
        "structurallyChangedFiles": [path for path in both if old[path] != new[path]],
        "cosmeticOnlyFiles": [],
        "unchangedFiles": [path for path in both if old[path] == new[path]],
    }
