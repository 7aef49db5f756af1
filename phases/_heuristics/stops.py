"""Choose the source files that a tour stops at, and the order to see them in."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import attrgetter

from ...analysis._describe.purpose import FRONT_STEMS
from ...analysis._describe.wording import stem_of
from ...knowledge._index.tally import PROGRAM_STEMS
from ...schemas._graph_types import LayerDict
from .parts import FOUNDATION, TESTING, theme_of
from .survey import Survey

_MAX_ENTRY_FILES = 5
_MAX_COMPANIONS = 2
_MIN_ENTRY_DEFINITIONS = 10
# Each stop in a layer, and again in its folder, makes the next one there count this much.
_REPEAT_DISCOUNT = 0.87
_AID_DISCOUNT = 0.4
# A file that is worth less than this beside the best is no stop, unless the tour would be short.
_MIN_RELATIVE_WORTH = 0.1
_MIN_WORTH_AFTER_STORY = 0.4
_CANDIDATES_PER_LAYER = 12


@dataclass
class Stop:
    """A central file, and the closest of the lesser files that it uses."""

    path: str
    layer: str
    depth: int
    worth: float
    companions: list[str]

    @property
    def place(self) -> tuple[int, str]:
        return self.depth, self.path.rpartition("/")[0]


def entry_files(survey: Survey, layers: Sequence[LayerDict], named: Sequence[str]) -> list[str]:
    """What the manifests name, else the outermost programs and front files."""
    found = [path for path in dict.fromkeys(named) if path in survey.uses]
    # An empty package file leads nowhere.
    found = [path for path in found if survey.uses[path] or survey.tallies[path].members > 1]
    if len(found) > _MAX_ENTRY_FILES:
        found.sort(key=lambda path: (path.count("/"), -len(survey.uses[path])))
    if found:
        depths = {id: at for at, layer in enumerate(layers) for id in layer["nodeIds"]}
        found.sort(key=lambda path: (path.count("/"), depths.get(survey.files[path]["id"], 0)))
        return found[:_MAX_ENTRY_FILES]
    top = min((path.count("/") for path in survey.source), default=0)
    for path in survey.source:
        stem, depth = stem_of(path).lower(), path.count("/")
        is_program = survey.is_program(path) or (stem in PROGRAM_STEMS and not survey.users[path])
        leads_on = survey.uses[path] or (survey.is_program(path) and stem in PROGRAM_STEMS)
        if leads_on and (is_program or (depth == top and stem in FRONT_STEMS)):
            found.append(path)
    # Beside a main program, the other scripts are chores.
    found = [path for path in found if survey.is_own(path)]
    if any(stem_of(path).lower() in PROGRAM_STEMS for path in found):
        found = [path for path in found if stem_of(path).lower() in {*PROGRAM_STEMS, *FRONT_STEMS}]
    found.sort(key=lambda path: (path.count("/"), -len(survey.uses[path])))
    return found[:3]


def choose_stops(
    survey: Survey,
    layers: Sequence[LayerDict],
    entries: Sequence[str],
    told: Collection[str],
    least: int,
    most: int,
) -> list[Stop]:
    """From `least` to `most` stops, if there are the files, spread over the layers.

    `told` are the files that earlier steps have shown.
    """
    # An entry point with much code of its own, such as a command line, still deserves a stop.
    taken = {path for path in entries if survey.definition_count(path) < _MIN_ENTRY_DEFINITIONS}
    taken.update(told)
    candidates: list[Stop] = []
    entered = set(entries).union(
        used for path in entries for used, use in survey.uses[path].items() if use.has_call
    )
    entry_depths = set()
    for depth, layer in enumerate(layers):
        held = {path for id in layer["nodeIds"] if (path := survey.source_paths.get(id))}
        if not held.isdisjoint(entered):
            entry_depths.add(depth)
        ranked = survey.most_central(sorted(held - taken))[:_CANDIDATES_PER_LAYER]
        candidates += [
            Stop(path, layer["name"], depth, _worth(survey, path), []) for path in ranked
        ]
        taken.update(ranked)
    candidates.sort(key=attrgetter("worth"), reverse=True)
    if told:  # The services of one system often have copies of a file.
        copies = {
            (stem_of(s.path), survey.tallies[s.path].last_line): s for s in reversed(candidates)
        }
        candidates = list(copies.values())
        candidates.sort(key=lambda stop: (-stop.worth, stop.path))
    floor = (_MIN_WORTH_AFTER_STORY if told else _MIN_RELATIVE_WORTH) * max(
        (stop.worth for stop in candidates), default=0.0
    )
    worthy = [stop for at, stop in enumerate(candidates) if stop.worth >= floor or at < least]
    visits: Counter[int | tuple[int, str]] = Counter()

    def appeal(stop: Stop) -> tuple[bool, float]:
        """Every layer is seen once before any is seen twice."""
        repeats = visits[stop.depth] + visits[stop.place]
        return not repeats, stop.worth * _REPEAT_DISCOUNT**repeats

    stops: list[Stop] = []
    while worthy and len(stops) < most:
        stops.append(max(worthy, key=appeal))
        worthy.remove(stops[-1])
        visits.update((stops[-1].depth, stops[-1].place))
    ordered = [
        stop
        for depth in _layer_order(stops, entry_depths)
        for stop in _by_use(survey, [each for each in stops if each.depth == depth])
    ]
    _add_companions(survey, ordered, [each for each in candidates if each not in stops])
    return ordered


def _worth(survey: Survey, path: str) -> float:
    """Helpers are used everywhere, and test tools by every test, but neither explains much."""
    names = [*path.split("/")[-2:-1], stem_of(path)]
    is_aid = any(theme_of(name) in (FOUNDATION, TESTING) for name in names)
    is_aid = is_aid or path.endswith((".rake", ".sh"))
    return survey.centrality[path] * (_AID_DISCOUNT if is_aid else 1)


def _layer_order(stops: list[Stop], entry_depths: set[int]) -> list[int]:
    """Inward from where control enters, or from the heart; then what is built on top of that.

    The innermost layer comes last, since all the others give reasons for it.
    """
    depths = sorted({stop.depth for stop in stops})
    if not depths:
        return []
    heart = max(stops, key=attrgetter("worth")).depth
    start = depths.index(min({heart} | entry_depths.intersection(depths)))
    inward, outward = depths[start:], depths[:start][::-1]
    return inward[:-1] + outward + inward[-1:] if len(inward) > 1 else inward + outward


def _by_use(survey: Survey, stops: list[Stop]) -> list[Stop]:
    """The most central file, then each time the one that the files seen so far lean on most."""
    strengths = survey.strengths
    ordered = [max(stops, key=attrgetter("worth"))]
    left = [stop for stop in stops if stop is not ordered[0]]
    while left:
        ordered.append(
            max(left, key=lambda s: sum(strengths[seen.path].get(s.path, 0.0) for seen in ordered))
        )
        left.remove(ordered[-1])
    return ordered


def _add_companions(survey: Survey, stops: list[Stop], others: list[Stop]) -> None:
    for other in others:
        hosts = [
            stop
            for stop in stops
            if stop.depth == other.depth
            and survey.is_own(other.path)
            and other.path in survey.uses[stop.path]
            and len(stop.companions) < _MAX_COMPANIONS
        ]
        if hosts:
            closest = max(hosts, key=lambda stop: survey.strengths[stop.path][other.path])
            closest.companions.append(other.path)
