"""Where a page's links lead. Letter case and the form of accented letters never matter."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ...schemas._vocabulary import kebab
from .._paths import folders_above, join
from .layout import PAGE_ENDINGS, Layout, is_page, without_ending
from .pages import Link, Page

_FOLDER_PAGES = ("readme.md", "index.md", "index.mdx", "_index.md")

ELSEWHERE = ""
"""The end of a link that is not broken, yet leads to no file that is known."""


class Linker:
    def __init__(self, layout: Layout, pages: Mapping[str, Page]) -> None:
        self._layout = layout
        self._files: dict[str, list[str]] = defaultdict(list)
        # By how well they name a file: its name, an alias, then the words of its name.
        self._names: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(3)]
        self._nearest = lru_cache(maxsize=None)(self._find_nearest)
        sources = set(layout.sources)
        for path in layout.listed:
            self._files[_key(path)].append(path)
            name = _key(posixpath.basename(path))
            self._names[0][name].append(path)
            if is_page(path) or path in sources:
                self._names[0][without_ending(name)].append(path)
                self._names[2][kebab(without_ending(name))].append(path)
        for path, page in pages.items():
            for alias in page.aliases:
                self._names[1][_key(alias)].append(path)
        self._names[2].pop("", None)
        self._has_wikilinks = any(link.is_wikilink for p in pages.values() for link in p.links)
        self._folders = {folder for key in self._files for folder in folders_above(key)}

    def follow(self, page: str, link: Link) -> str | None:
        """The file that a link leads to, `ELSEWHERE`, or None if it is broken."""
        if not link.is_wikilink:
            return self._ordinary(page, link.target)
        # A `#` starts a heading, unless it is part of a name, as in `[[C#]]`.
        for target in dict.fromkeys((link.target, link.target.partition("#")[0].strip())):
            if not target:
                return ELSEWHERE
            if found := self._wikilink(posixpath.dirname(page), target):
                return found
        return None

    def _wikilink(self, folder: str, target: str) -> str | None:
        path = target.lstrip("/")
        for base in (self._layout.home, folder, ""):
            if found := self._file(join(base, path)):
                return found
        return self._nearest(folder, _key(path))

    def _find_nearest(self, folder: str, target: str) -> str | None:
        name = posixpath.basename(target)
        keys = (name, target, "" if "#" in name else kebab(name))
        namesakes = (names.get(key) for names, key in zip(self._names, keys, strict=True))
        above = [f"{each}/" for each in folders_above(f"{folder}/") if each]

        def distance(path: str) -> tuple[bool, bool, int, int]:
            has_the_folders = f"/{_key(without_ending(path))}".endswith(f"/{target}")
            apart = sum(not path.startswith(each) for each in above)
            return path not in self._layout.pages, not has_the_folders, apart, path.count("/")

        return min(next(filter(None, namesakes), ()), key=distance, default=None)

    def _ordinary(self, page: str, target: str) -> str | None:
        places = list(self._places(page, target))
        for place in places:
            inside = (join(place, name) for name in _FOLDER_PAGES)
            for path in (place, place.removesuffix(".html"), *inside):
                if found := self._file(path):
                    return found
        unknown = ("../", *self._layout.unlisted)
        if f"{places[0]}/".startswith(unknown) or _key(places[0]) in self._folders:
            return ELSEWHERE
        # The editors that have wikilinks also find an ordinary link's file by its name alone.
        is_name = self._has_wikilinks and "/" not in target
        return self._nearest(posixpath.dirname(page), _key(target)) if is_name else None

    def _places(self, page: str, target: str) -> Iterator[str]:
        if target.startswith("/"):  # From the folder's top, or from that of a site within it.
            yield from (join(base, target.lstrip("/")) for base in [*folders_above(page)][::-1])
            return
        yield join(posixpath.dirname(page), target)
        if not posixpath.splitext(target)[1]:  # A site may serve `a/b.md` as the folder `a/b/`.
            yield join(without_ending(page), target)

    def _file(self, path: str) -> str | None:
        for written in (path, *(path + ending for ending in PAGE_ENDINGS)):
            if found := self._files.get(_key(written)):
                return written if written in found else found[0]
        return None


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
