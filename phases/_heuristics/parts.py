"""Cut the source tree into parts: folders where they say something, files where it is flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...analysis._describe.purpose import CONTAINER_FOLDERS, FRONT_STEMS
from ...analysis._describe.wording import by_word, stem_of, words
from .survey import Survey

MAX_SHARE = 0.5
"""No layer should hold more of the source than this, by files or by weight."""
# A folder of so few files is not cut into them merely because they are long.
_MAX_SMALL_FOLDER = 20

BROWSER_CODE = (".js", ".jsx", ".mjs", ".ts", ".tsx", ".vue", ".svelte")
BROWSER_ASSETS = (".css", ".scss", ".sass", ".less", ".pcss", ".html", ".svg")

ENTRY, FOUNDATION, ASSETS = "entry", "foundation", "assets"
WEB, DATA, TESTING = "web", "data", "testing"
_THEMES = by_word({
    ENTRY: "bin cli cmd exe main",
    FOUNDATION: "common compat const constants consts error errors exceptions helper helpers icons "
    "misc shared support symbol symbols types typing util utilities utils version",
    "settings": "apps conf config configs configuration env options settings",
    WEB: "api controller controllers endpoints handler handlers http middleware middlewares "
    "request response router routers routes routing url urls view views web",
    "presentation": "assets component components css form forms layout layouts pages public render "
    "screens static styles template templates templatetags templating theme themes ui widgets",
    DATA: "dao database db entities entity migrate migrations model models orm persistence "
    "repositories repository schema schemas sql storage",
    "jobs": "cron jobs queue tasks worker workers",
    TESTING: "mock mocks test testing",
})  # fmt: skip
_ENTRY_STEMS = FRONT_STEMS | {"__main__", "_api", "api", "manage", "program", "shortcuts"}


@dataclass
class Part:
    """`place` is a folder ending in `/`, or a file. `name` is empty if no folder names it."""

    place: str
    name: str
    theme: str
    paths: list[str]
    weight: float
    file_share: float

    @property
    def is_folder(self) -> bool:
        return self.place.endswith("/")

    @cached_property
    def is_for_browser(self) -> bool:
        held = sum(path.endswith(BROWSER_CODE + BROWSER_ASSETS) for path in self.paths)
        return 2 * held > len(self.paths)

    @cached_property
    def initial(self) -> str:
        return "".join(words(self.name))[:1]

    @cached_property
    def parent(self) -> str:
        return self.place.rstrip("/").rpartition("/")[0]


def theme_of(name: str) -> str:
    """The customary meaning of a folder's or a file's name, which its last word gives."""
    return _THEMES.get("".join(words(name)[-1:]), "")


def cut_into_parts(
    survey: Survey, paths: Sequence[str], max_share: float = MAX_SHARE
) -> list[Part]:
    """Parts whose weights add up to 1, and which hold each of the paths once."""
    return list(_Cutter(survey, paths, max_share).parts())


class _Cutter:
    def __init__(self, survey: Survey, paths: Sequence[str], max_share: float) -> None:
        self._survey, self._max_share = survey, max_share
        self._paths = list(paths)
        self._weights = {path: survey.weight(path) for path in paths}
        self._total = sum(self._weights.values())
        self._source_total = sum(path in survey.uses for path in paths) or 1

    def parts(self) -> Iterator[Part]:
        pending = [("", "", self._paths)] if self._paths else []
        while pending:
            folder, name, paths = pending.pop()
            loose, below = [], defaultdict(list)
            for path in paths:
                child, slash, _ = path[len(folder) :].partition("/")
                (below[child] if slash else loose).append(path)
            yield from self._loose_parts(folder, name, loose)
            for child, held in below.items():
                is_container = child.lower() in CONTAINER_FOLDERS
                part = self._part(f"{folder}{child}/", child, held)
                if self._is_too_big(part) or (is_container and self._is_wide(part)):
                    # The folder that holds nearly everything is the project, not a part of it.
                    is_whole = part.file_share > 1 - MAX_SHARE / 4
                    pending.append((part.place, name if is_container or is_whole else child, held))
                else:
                    yield part

    def _loose_parts(self, folder: str, name: str, paths: list[str]) -> Iterator[Part]:
        if not paths:
            return
        whole = self._part(folder, name, paths)
        is_small = name and len(paths) <= _MAX_SMALL_FOLDER and whole.file_share <= MAX_SHARE
        if is_small or not self._is_too_big(whole):
            fronts = [path for path in paths if _is_entry(path)] if not name else []
            if rest := sorted(set(paths).difference(fronts)):
                yield self._part(folder, name, rest)
            yield from (self._part(path, stem_of(path), [path]) for path in fronts)
            return
        # A header goes with its implementation, and a component with its styles.
        by_stem = defaultdict(list)
        for path in paths:
            by_stem[stem_of(path)].append(path)
        yield from (self._part(held[0], stem, held) for stem, held in by_stem.items())

    def _part(self, place: str, name: str, paths: list[str]) -> Part:
        source = [path for path in paths if path in self._survey.uses]
        theme = theme_of(name)
        # A folder with one index file is a way in only if that file just passes names on.
        survey = self._survey
        only_exports = all(survey.tallies[p].members == 1 and survey.uses[p] for p in source)
        if source and all(map(_is_entry, source)) and (only_exports or not place.endswith("/")):
            theme = ENTRY
        elif not source and theme != DATA:
            theme = ASSETS
        weight = sum(self._weights[path] for path in paths) / self._total
        return Part(place, name, theme, paths, weight, len(source) / self._source_total)

    def _is_too_big(self, part: Part) -> bool:
        return max(part.weight, part.file_share) > self._max_share

    def _is_wide(self, part: Part) -> bool:
        """Whether a folder has source in folders of its own, which name things better."""
        return any("/" in p[len(part.place) :] for p in part.paths if p in self._survey.uses)


def _is_entry(path: str) -> bool:
    stem = stem_of(path).lower()
    return stem in _ENTRY_STEMS or _THEMES.get(stem.strip("_")) == ENTRY
