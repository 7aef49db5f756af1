"""A file's kind, and how far a change to it reaches beyond its links. Both go by its path."""

import re
from collections.abc import Callable

from ...analysis._describe.manifests import reader_for
from ...analysis._describe.provenance import Provenance, provenance_of
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._inventory import classify

SOURCE, CONFIG, TEST, DOCS, GENERATED = "source", "config", "test", "docs", "generated"

# Tools apply these to the folder that holds them.
_FOLDER_SETTINGS = re.compile(r"[jt]sconfig.*\.json|.*\.(?:config|conf)\.[cm]?[jt]s|tox\.ini")
_DATA_FOLDERS = frozenset({"fixtures", "jinja2", "static", "templates"})
_OWN_WORLDS = (Purpose.EXAMPLE, Purpose.TRANSLATION, Purpose.VENDORED)


def kind_of(path: str) -> str:
    purpose, category = purpose_of(path), classify(path).category
    if provenance_of(path) is Provenance.GENERATED:
        return GENERATED
    if purpose is Purpose.TEST:
        return TEST
    if _sets_up_folder(path):
        return CONFIG
    if purpose is Purpose.DOCUMENTATION or category == "docs":
        return DOCS
    is_data = purpose is Purpose.TRANSLATION or not _DATA_FOLDERS.isdisjoint(path.split("/"))
    return CONFIG if category in ("config", "infra") and not is_data else SOURCE


def scope_of(path: str) -> Callable[[str], bool] | None:
    """Return a test for the files that this setting applies to, or None if it applies to none."""
    folder, _, name = path.rpartition("/")
    if name != "conftest.py":
        if kind_of(path) != CONFIG or classify(path).node_type == "pipeline":
            return None  # What a pipeline runs is among its links.
        is_local = (
            _sets_up_folder(path)
            or classify(path).category == "infra"
            or purpose_of(path) in (*_OWN_WORLDS, Purpose.TOOLING)
        )
        folder = folder if is_local else ""
    prefix = folder and f"{folder}/"
    return lambda other: (
        other.startswith(prefix) and (name != "conftest.py" or kind_of(other) == TEST)
    )


def _sets_up_folder(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return reader_for(name) is not None or _FOLDER_SETTINGS.fullmatch(name) is not None
