"""Choose the source files that a tour stops at, and the order to see them in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis._describe.purpose import FRONT_STEMS
from ...analysis._describe.wording import stem_of
from ...schemas._json import Json
from .._layering.survey import Survey

MAX_ENTRY_FILES = 5
_MAX_COMPANIONS = 2
# Each stop in a layer, and again in a folder, makes the next one there count this much.
_REPEAT_DISCOUNT = 0.75
# A file that scores less than this beside the best is no stop, unless the tour would be short.
_MIN_CENTRALITY = 0.12
_CANDIDATES_PER_LAYER = 12
_PROGRAM_STEMS = ("__main__", "main", "program", "manage", "cli", "server", "app")


@dataclass
class Stop:
    """A central file, and the closest of the lesser files that it uses."""

    path: str
    layer: str
    depth: int
    companions: list[str]


def entry_files(survey: Survey, named: Sequence[str]) -> list[str]:
    """What the manifests name, else the outermost programs and front files."""
    found = [path for path in dict.fromkeys(named) if path in survey.uses]
    if len(found) > MAX_ENTRY_FILES:
        found.sort(key=lambda path: (path.count("/"), -len(survey.uses[path])))
    if found:
        return found[:MAX_ENTRY_FILES]
    top = min((path.count("/") for path in survey.source), default=0)
    for path in survey.source:
        stem, depth = stem_of(path).lower(), path.count("/")
        is_program = "entry-point" in survey.files[path].get("tags", ()) or (
            stem in _PROGRAM_STEMS and not survey.users[path]
        )
        if survey.uses[path] and (is_program or (depth == top and stem in FRONT_STEMS)):
            found.append(path)
    found.sort(key=lambda path: (path.count("/"), -len(survey.uses[path])))
    return found[:3]


def choose_stops(
    survey: Survey, layers: Sequence[Json], entries: Sequence[str], least: int, most: int
) -> list[Stop]:
    """From `least` to `most` stops, if there are the files, spread over layers and folders."""
    candidates: list[Stop] = []
    taken = set(entries)
    for depth, layer in enumerate(layers):
        held = {survey.nodes[id]["filePath"] for id in layer["nodeIds"] if id in survey.nodes}
        ranked = survey.most_central(sorted(held - taken))[:_CANDIDATES_PER_LAYER]
        candidates += [Stop(path, layer["name"], depth, []) for path in ranked]
        taken.update(ranked)
    visits: Counter[int | str] = Counter()

    def worth(stop: Stop) -> float:
        repeats = visits[stop.depth] + visits[stop.path.rpartition("/")[0]]
        return survey.centrality[stop.path] * _REPEAT_DISCOUNT**repeats

    stops: list[Stop] = []
    while candidates and len(stops) < most:
        # Every layer is seen once before any is seen twice.
        best = max(candidates, key=lambda stop: (not visits[stop.depth], worth(stop)))
        candidates.remove(best)
        if survey.centrality[best.path] >= _MIN_CENTRALITY or len(stops) < least:
            stops.append(best)
            visits.update((best.depth, best.path.rpartition("/")[0]))
    ordered = _users_first(survey, stops, entries)
    _add_companions(survey, ordered, candidates)
    return ordered


def _users_first(survey: Survey, stops: list[Stop], entries: Sequence[str]) -> list[Stop]:
    """Layer by layer, and within one, a file before those it uses."""
    ordered, left = [], list(stops)
    strengths = survey.strengths

    def rank(stop: Stop) -> tuple[int, float, float]:
        peers = [other.path for other in left if other.depth == stop.depth]
        owed = sum(
            max(0.0, strengths[peer].get(stop.path, 0.0) - strengths[stop.path].get(peer, 0.0))
            for peer in peers
        )
        latest = [ordered[-1].path] if ordered else entries
        return stop.depth, owed, -sum(strengths[path].get(stop.path, 0.0) for path in latest)

    while left:
        ordered.append(min(left, key=rank))
        left.remove(ordered[-1])
    return ordered


def _add_companions(survey: Survey, stops: list[Stop], others: list[Stop]) -> None:
    for other in others:
        hosts = [
            stop
            for stop in stops
            if stop.depth == other.depth
            and other.path in survey.uses[stop.path]
            and len(stop.companions) < _MAX_COMPANIONS
        ]
        if hosts:
            closest = max(hosts, key=lambda stop: survey.strengths[stop.path][other.path])
            closest.companions.append(other.path)
