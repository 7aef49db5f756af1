"""Which of a folder's files are a wiki's pages, its index and its sources."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass

from .._inventory import Checkout, Inventory
from .._inventory.ignore import load_rules
from .._inventory.listing import list_paths
from .._secrets import is_secret_file

PAGE_ENDINGS = (".md", ".markdown", ".mdx")
_NOT_ARTICLES = frozenset({"index", "log", "claude", "agents", "soul"})


@dataclass(frozen=True)
class Layout:
    """Paths are from the folder that was given, which may hold the wiki in `wiki/`."""

    home: str
    """The wiki's own folder with its slash, or nothing."""
    index: str
    pages: dict[str, str]
    """The digest of each article, and of the index."""
    sources: list[str]
    listed: list[str]
    """Every file that a link may lead to, ignored ones included."""
    unlisted: tuple[str, ...]
    """Ignored folders that were not looked into, each with its slash."""

    @property
    def articles(self) -> list[str]:
        return [path for path in self.pages if path != self.index]

    @property
    def digests(self) -> dict[str, str]:
        """What a graph is made from. A source is not read, so it has no digest."""
        return dict(sorted((self.pages | dict.fromkeys(self.sources, "")).items()))


def is_page(path: str) -> bool:
    return path.lower().endswith(PAGE_ENDINGS)


def without_ending(path: str) -> str:
    return posixpath.splitext(path)[0]


def find_layout(checkout: Checkout, inventory: Inventory) -> Layout:
    rules = load_rules(checkout)[0]
    listing = list_paths(checkout, rules)
    listed = sorted(path for path in listing.paths if _is_utf8(path))
    written = {f.path: f.digest for f in inventory.files if is_page(f.path) and _is_shown(f.path)}
    home = _top_folder("wiki/", written)
    raw = tuple(filter(None, [_top_folder("raw/", listed), _top_folder(f"{home}raw/", listed)]))
    index, pages = "", {}
    for path, digest in written.items():
        name = without_ending(path.removeprefix(home)).lower()
        if path.startswith(home) and not path.startswith(raw):
            index = index or (path if name == "index" else "")
            if name not in _NOT_ARTICLES or path == index:
                pages[path] = digest
    sources = [
        path
        for path in listed
        if path.startswith(raw) and _is_shown(path) and not is_secret_file(path)
        # The default rules hide PDFs and images, which are what sources usually are.
        if (hidden := rules.hides_file(path)) is None or hidden.by_default
    ]
    return Layout(home, index, pages, sources, listed, tuple(f"{h.path}/" for h in listing.pruned))


def _top_folder(name: str, paths: Iterable[str]) -> str:
    """As it is spelt on disk, or nothing if no path is in it."""
    return next((p[: len(name)] for p in paths if p.lower().startswith(name.lower())), "")


def _is_shown(path: str) -> bool:
    """Editors keep their settings, templates and deleted notes in folders such as `.trash`."""
    return "/." not in f"/{path}"


def _is_utf8(path: str) -> bool:
    return path.encode(errors="replace").decode() == path
