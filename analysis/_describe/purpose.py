"""What a file is for, from its path alone. Summaries, layers and the tour all go by this."""

import re
from enum import StrEnum
from functools import lru_cache

from .._inventory.categories import classify, is_source
from .._test_files import is_in_nested_suite, is_test_folder, is_test_name
from .wording import by_word, stem_of, word_set


class Purpose(StrEnum):
    SOURCE = "source"
    ASSET = "asset"
    """A template, style sheet, schema or data file that the source uses."""
    TRANSLATION = "translation"
    TEST = "test"
    EXAMPLE = "example"
    DOCUMENTATION = "documentation"
    TOOLING = "tooling"
    VENDORED = "vendored"


CONTAINER_FOLDERS = word_set(
    "app apps classes com crates include internal java js kotlin lib libs main modules net org "
    "packages pkg php private public python scala source sources src ts commonmain jvmmain"
)
"""Folders that hold code without saying what it is about."""

FRONT_STEMS = word_set("__init__ index lib mod package-info doc")
"""Files that speak for their folder."""

# Below one of these, `example` or `docs` is the name of a package like any other.
_SOURCE_ROOTS = word_set("app include internal java kotlin lib pkg scala sources src")
_FOLDERS_ANYWHERE = by_word({
    Purpose.VENDORED: "3rdparty _vendor third-party third_party thirdparty vendor vendored",
})  # fmt: skip
_FOLDERS_OUTSIDE_SOURCE = by_word({
    Purpose.DOCUMENTATION: "doc docs documentation",
    Purpose.EXAMPLE: "_examples demo demos docs_src example examples playground samples",
})  # fmt: skip
_TOP_FOLDERS = by_word({
    Purpose.DOCUMENTATION: "guides man website",
    Purpose.TOOLING: "build-logic buildsrc charts ci cmake debian deploy docker extras gradle hack "
    "helm m4 packaging requirements script scripts tools",
    Purpose.VENDORED: "deps extern external",
})  # fmt: skip
_TOOLING_NAME = re.compile(
    r"\..*|.*\.(?:config|conf)\.[cm]?[jt]s|[jt]sconfig.*\.json|(?:requirements|constraints).*\.(?:txt|in)"
    r"|.*\.(?:cmake|csproj|gemspec|gradle|gradle\.kts|gyp|mk|podspec|props|sln|targets)"
    r"|(?:grunt|gulp)file\.\w+|(?:nox|fab|conan)file\.py|setup\.(?:py|cfg)|pyproject\.toml"
    r"|(?:package|composer)\.json|package\.swift|go\.(?:mod|sum|work)|cargo\.toml|pom\.xml"
    r"|cmakelists\.txt|meson\.build|(?:gem|rake|pip)file|manifest\.in|pkg-info|tox\.ini|build\.rs"
    r"|(?:licen[sc]e|copying|notice)(?:[.-](?:md|rst|txt|mit|apache))?"
)
_LOCALE_FOLDERS = word_set("i18n l10n lang langs locale locales translations")
_LOCALE = re.compile(r"[a-z]{2}(?:[_-][A-Za-z0-9]{2,4}){0,2}")
_TRANSLATION_ENDINGS = (".po", ".pot", ".xlf", ".xliff", ".arb", ".ftl", ".strings")
_TEXT_ASSET_FOLDERS = word_set("assets data jinja2 public resources static templates views")


@lru_cache(maxsize=1 << 16)
def purpose_of(path: str) -> Purpose:
    folder, _, name = path.rpartition("/")
    if found := _folder_purpose(folder):
        return found
    lower = name.lower()
    if lower.endswith(_TRANSLATION_ENDINGS):
        return Purpose.TRANSLATION
    if is_test_name(name) or is_in_nested_suite(path):
        return Purpose.TEST
    folders = folder.lower().split("/")
    if not _LOCALE_FOLDERS.isdisjoint(folders) and locale_of(path):
        return Purpose.TRANSLATION
    category = classify(path).category
    if category == "infra" or _TOOLING_NAME.fullmatch(lower):
        return Purpose.TOOLING
    if category == "docs":
        is_asset = lower.endswith(".txt") and not _TEXT_ASSET_FOLDERS.isdisjoint(folders)
        return Purpose.ASSET if is_asset else Purpose.DOCUMENTATION
    if is_source(path):
        return Purpose.TOOLING if category == "script" and not folder else Purpose.SOURCE
    is_used = category in ("markup", "data") or lower.startswith(("openapi.", "swagger."))
    return Purpose.ASSET if folder or is_used else Purpose.TOOLING


def locale_of(path: str) -> str:
    """The language code in the path of a translation, or nothing."""
    parts = [*path.split("/")[:-1], stem_of(path)]
    for at, part in enumerate(parts[:-1]):
        if part == "LC_MESSAGES":
            return parts[at - 1] if at else ""
        if part.lower() in _LOCALE_FOLDERS and _LOCALE.fullmatch(parts[at + 1]):
            return parts[at + 1]
    return parts[-1] if path.endswith(_TRANSLATION_ENDINGS) and _LOCALE.fullmatch(parts[-1]) else ""


@lru_cache(maxsize=1 << 14)
def _folder_purpose(folder: str) -> Purpose | None:
    """What everything in the folder is for, if it settles that."""
    in_source, previous = False, None
    for depth, name in enumerate(folder.split("/")):
        lower = name.lower()
        found = _FOLDERS_ANYWHERE.get(lower)
        if not in_source:
            found = found or _FOLDERS_OUTSIDE_SOURCE.get(lower)
        if depth == 0:
            found = found or _TOP_FOLDERS.get(lower)
        if is_test_folder(name, previous, in_source):
            found = Purpose.TEST
        if name.startswith(".") or lower.endswith((".egg-info", ".xcodeproj")):
            found = Purpose.TOOLING
        if found:
            return Purpose(found)
        in_source, previous = in_source or lower in _SOURCE_ROOTS, lower
    return None
