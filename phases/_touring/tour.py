"""Write the tour's steps. Each reason given is an edge or a count from the graph."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...analysis._describe.project import find_readme
from ...analysis._describe.prose import opening
from ...analysis._describe.purpose import FRONT_STEMS, Purpose, is_test_name
from ...analysis._describe.wording import counted, listing, stem_of, words
from ...schemas._json import Json
from .._layering.survey import Survey
from .stops import Stop, choose_stops, entry_files

MIN_STEPS, MAX_STEPS = 5, 15
_MAX_TESTS = 3
_MAX_KEY_DEFINITIONS = 2

# In the order in which an edge is preferred as the reason for a stop.
_VERBS = {
    "inherits": "extends",
    "implements": "implements",
    "routes": "routes to",
    "calls": "calls",
}


class _Step(NamedTuple):
    title: str
    description: str
    node_ids: list[str]


def centrality(nodes: Sequence[Json], edges: Sequence[Json]) -> dict[str, float]:
    """Each file's importance to a reader, by path: up to 1 for source, and 0 for other files."""
    survey = Survey(nodes, edges)
    return dict.fromkeys(survey.purposes, 0.0) | survey.centrality


def derive_tour(
    nodes: Sequence[Json],
    edges: Sequence[Json],
    layers: Sequence[Json],
    entry_points: Sequence[str],
) -> list[Json]:
    """Five to fifteen steps, or fewer if the project has too few files."""
    survey = Survey(nodes, edges)
    entries = entry_files(survey, entry_points)
    steps = [*_readme_step(survey, layers), *_entry_step(survey, entries)]
    has_tests = Purpose.TEST in survey.purposes.values()
    fixed = len(steps) + has_tests
    # An entry point with code of its own, such as an application object, still deserves a stop.
    thin = [path for path in entries if survey.files[path].get("complexity") != "complex"]
    stops = choose_stops(survey, layers, thin, MIN_STEPS - fixed, MAX_STEPS - fixed)
    seen = list(entries)
    for position, stop in enumerate(stops):
        is_new_layer = not position or stops[position - 1].depth != stop.depth
        steps.append(_source_step(survey, stop, seen, is_new_layer))
        seen.append(stop.path)
    ending = _test_step(survey, edges, seen) if has_tests else []
    steps += _remaining_steps(survey, steps + ending) + ending
    return [
        {"order": order, "title": title, "description": description, "nodeIds": node_ids}
        for order, (title, description, node_ids) in enumerate(steps, 1)
    ]


def _readme_step(survey: Survey, layers: Sequence[Json]) -> list[_Step]:
    readme = find_readme(survey.files)
    if readme is None:
        return []
    node = survey.files[readme]
    said = f"Start with {readme}, where the project introduces itself. {node['summary']}"
    route = [each["name"] for each in layers if any(id in survey.nodes for id in each["nodeIds"])]
    if len(route) > 1:
        said += f" The tour then goes inward, from “{route[0]}” to “{route[-1]}”."
    return [_Step("What the project is", said, [node["id"]])]


def _entry_step(survey: Survey, entries: list[str]) -> list[_Step]:
    if not entries:
        return []
    first = entries[0]
    said = f"Users and programs come in through {listing(entries)}, so the code is read from there."
    said += f" {first}: " if len(entries) > 1 else " "
    said += survey.files[first]["summary"]
    reached = {used for path in entries for used in survey.uses[path]}.difference(entries)
    if reached:
        names = [_short(path) for path in survey.most_central(sorted(reached))]
        said += f" From here the code leads to {listing(names, 3)}."
    return [_Step("Entry points", said, [survey.files[path]["id"] for path in entries])]


def _source_step(survey: Survey, stop: Stop, seen: list[str], is_new_layer: bool) -> _Step:
    path = stop.path
    key = _key_definitions(survey, path)
    sentences = [_reason(survey, path, seen)]
    if is_new_layer:
        sentences.append(f"It opens the layer “{stop.layer}”.")
    summary = survey.files[path]["summary"]
    sentences.append(summary)
    for node in key[:1]:
        detail = opening(node["summary"], 1)
        if node.get("summarySource") != "derived" and detail not in summary:
            sentences.append(detail if node["name"] in detail else f"{node['name']}: {detail}")
    if (users := len(survey.users[path])) > 1:
        sentences.append(f"{counted(users, 'source file')} depend on it.")
    if stop.companions:
        sentences.append(f"Read it with {listing([*map(_short, stop.companions)])}, which it uses.")
    title = _short(path)
    if key:
        title = f"{listing([node['name'] for node in key])} ({title})"
    ids = [survey.files[each]["id"] for each in (path, *stop.companions)]
    return _Step(title, " ".join(sentences), ids + [node["id"] for node in key])


def _key_definitions(survey: Survey, path: str) -> list[Json]:
    """The file's outermost definitions that matter most, by their size and their use elsewhere."""
    uses: Counter[str] = Counter()
    for user in survey.users[path]:
        uses.update({_outermost(edge["target"], path) for edge in survey.uses[user][path]})
    name = words(stem_of(path))

    def weight(node: Json) -> float:
        first, last = node["lineRange"]
        return (
            (last - first + 1)
            * (1 + uses[node["name"]])
            * (4 if words(node["name"]) == name else 1)
        )

    top = [
        node
        for node in survey.members[path]
        if "lineRange" in node and node["id"] == f"{node['type']}:{path}:{node['name']}"
    ]
    top = [node for node in top if not node["name"].startswith("_")] or top
    top.sort(key=weight, reverse=True)
    return [node for node in top[:_MAX_KEY_DEFINITIONS] if 4 * weight(node) >= weight(top[0])]


def _outermost(id: str, path: str) -> str:
    return id.partition(f":{path}:")[2].partition(".")[0]


def _reason(survey: Survey, path: str, seen: list[str]) -> str:
    """Why the file comes now: its tie to the latest stop that has one."""
    for earlier in reversed(seen):
        if edges := survey.uses[earlier].get(path):
            return f"{path} comes next because {_tie(survey, edges, f' in {_short(earlier)}', ' here')}."
    for earlier in reversed(seen):
        if edges := survey.uses[path].get(earlier):
            tie = _tie(survey, edges, " here", f" in {_short(earlier)}")
            return f"{path} builds on what came before: {tie}."
    for earlier in reversed(seen):
        for between in survey.users[path]:
            if between in survey.uses[earlier]:
                return f"{path} is reached from {_short(earlier)} by way of {_short(between)}."
    return f"{path} starts a new thread, as the most central file in this part of the project."


def _tie(survey: Survey, edges: list[Json], source_place: str, target_place: str) -> str:
    """One edge in words: of the most telling type, and to the target that most of them share."""
    for type_, verb in _VERBS.items():
        if typed := [edge for edge in edges if edge["type"] == type_]:
            shared = Counter(edge["target"] for edge in typed)
            edge = max(
                typed,
                key=lambda e: (":_" not in e["source"].replace("._", ":_"), shared[e["target"]]),
            )
            source, target = (survey.nodes[edge[end]] for end in ("source", "target"))
            return f"{_mention(source, source_place)} {verb} {_mention(target, target_place)}"
    user, used = (_short(survey.nodes[edges[0][end]]["filePath"]) for end in ("source", "target"))
    return f"{user} imports it" if target_place == " here" else f"it imports {used}"


def _mention(node: Json, place: str) -> str:
    return (node["id"].partition(f":{node['filePath']}:")[2] or "top-level code") + place


def _test_step(survey: Survey, edges: Sequence[Json], seen: list[str]) -> list[_Step]:
    tests = {
        survey.files[path]["id"]: path
        for path, purpose in survey.purposes.items()
        if purpose is Purpose.TEST
    }
    visited = {survey.files[path]["id"]: path for path in survey.most_central(seen)}
    paired: dict[str, list[str]] = {id: [] for id in visited}
    importing: dict[str, list[str]] = {id: [] for id in visited}
    for edge in [e for e in edges if e["type"] in ("imports", "tested_by")]:
        source, target = edge["source"], edge["target"]
        if source in visited and target in tests and edge["type"] == "tested_by":
            paired[source].append(tests[target])
        elif target in visited and source in tests:
            importing[target].append(tests[source])
    chosen: dict[str, str] = {}
    for id, path in visited.items():
        name = set(words(stem_of(path)))
        candidates = [test for test in paired[id] or importing[id] if test not in chosen]
        if candidates := list(filter(is_test_name, candidates)) or candidates:
            best = min(candidates, key=lambda test: (name.isdisjoint(words(test)), len(test), test))
            chosen[best] = f"{best} {'tests' if paired[id] else 'imports'} {_short(path)}"
    said = "End with the tests, which show how the code just read is meant to behave"
    shown = list(chosen)[:_MAX_TESTS]
    if shown:
        said += f": {listing([chosen[test] for test in shown])}."
    else:
        shown = sorted(tests.values(), key=lambda test: not is_test_name(test))[:_MAX_TESTS]
        said += f", such as {listing(shown)}."
    return [_Step("How it is tested", said, [survey.files[path]["id"] for path in shown])]


def _remaining_steps(survey: Survey, steps: list[_Step]) -> list[_Step]:
    """A project with little source fills its tour with its other files."""
    if len(steps) >= MIN_STEPS:
        return []
    shown = {id for step in steps for id in step.node_ids}
    left = [path for path in survey.purposes if survey.files[path]["id"] not in shown]
    left.sort(key=lambda path: path.count("/"))
    return [
        _Step(
            _short(path),
            f"With the source seen, {path} is one of the files around it. {node['summary']}",
            [node["id"]],
        )
        for path in left[: MIN_STEPS - len(steps)]
        for node in [survey.files[path]]
    ]


def _short(path: str) -> str:
    """A file's name, with its folder if the name alone says little."""
    parts = path.split("/")
    is_vague = stem_of(path) in FRONT_STEMS or stem_of(path) in ("base", "main", "utils", "models")
    return "/".join(parts[-2:]) if is_vague else parts[-1]
