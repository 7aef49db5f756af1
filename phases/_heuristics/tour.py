"""Write the tour's steps. Each reason given is an edge or a count from the graph."""

from collections import Counter
from collections.abc import Sequence

from ...analysis._describe.project import find_readme
from ...analysis._describe.prose import opening
from ...analysis._describe.purpose import Purpose
from ...analysis._describe.wording import counted, listing, words
from ...analysis._test_files import is_test_name
from ...schemas._graph_types import EdgeDict, LayerDict, NodeDict, TourStepDict
from .application import Application
from .stops import Stop, choose_stops, entry_files
from .story import Step, story_steps
from .survey import Survey, dotted_name, is_public

MIN_STEPS, MAX_STEPS = 5, 15
_MAX_TESTS = 3
_MAX_STOPS_AFTER_STORY = 4
_MAX_KEY_DEFINITIONS = 2

# In the order in which an edge is preferred as the reason for a stop.
_VERBS = {
    "inherits": "extends",
    "implements": "implements",
    "routes": "routes to",
    "calls": "calls",
}


def centrality(nodes: Sequence[NodeDict], edges: Sequence[EdgeDict]) -> dict[str, float]:
    """Each file's importance to a reader, by path: up to 1 for source, and 0 for other files."""
    survey = Survey.of(nodes, edges)
    return dict.fromkeys(survey.purposes, 0.0) | survey.centrality


def derive_tour(
    survey: Survey, layers: Sequence[LayerDict], entry_points: Sequence[str]
) -> list[TourStepDict]:
    """Five to fifteen steps, or fewer if the project has too few files."""
    entries = entry_files(survey, layers, entry_points)
    steps = [*_readme_step(survey, layers), *_entry_step(survey, entries)]
    story = story_steps(Application(survey))[: MAX_STEPS - len(steps) - 1]
    steps += story
    told = list(dict.fromkeys(survey.path_of(step.node_ids[0]) for step in story))
    has_tests = Purpose.TEST in survey.purposes.values()
    fixed = len(steps) + has_tests
    most = min(MAX_STEPS - fixed, _MAX_STOPS_AFTER_STORY if story else MAX_STEPS)
    stops = choose_stops(survey, layers, entries, told, MIN_STEPS - fixed, most)
    seen = entries + [path for path in told if path in survey.uses]
    for position, stop in enumerate(stops):
        is_new_layer = not position or stops[position - 1].depth != stop.depth
        latest: set[str] = set(layers[stops[position - 1].depth]["nodeIds"] if position else ())
        reason = _reason(survey, stop.path, seen) or _looser_reason(
            survey, stop.path, latest, [each.path for each in stops[position + 1 :]]
        )
        steps.append(_source_step(survey, stop, reason, is_new_layer))
        seen.append(stop.path)
    ending = _test_step(survey, seen) if has_tests else []
    steps += _remaining_steps(survey, steps + ending) + ending
    return [
        {"order": order, "title": title, "description": description, "nodeIds": node_ids}
        for order, (title, description, node_ids) in enumerate(steps, 1)
    ]


def _readme_step(survey: Survey, layers: Sequence[LayerDict]) -> list[Step]:
    readme = find_readme(survey.files)
    if readme is None:
        return []
    node = survey.files[readme]
    said = f"Start with {readme}, where the project introduces itself."
    if not node["summary"].startswith("Document titled"):
        said += f" {node['summary']}"
    route = [each["name"] for each in layers if survey.source_paths.keys() & each["nodeIds"]]
    if len(route) > 1:
        said += f" Its source lies in {len(route)} layers, from “{route[0]}” in to “{route[-1]}”."
    return [Step("What the project is", said, [node["id"]])]


def _entry_step(survey: Survey, entries: list[str]) -> list[Step]:
    if not entries:
        return []
    first = entries[0]
    said = f"Users and programs come in through {listing(entries)}, so the code is read from there."
    said += f" {survey.short_name(first)}: {survey.files[first]['summary']}"
    reached = {
        used for path in entries for used in survey.uses[path] if survey.is_own(used)
    }.difference(entries)
    if reached:
        names = [survey.short_name(path) for path in survey.most_central(sorted(reached))]
        said += f" From here the code leads to {listing(names, 3)}."
    return [Step("Entry points", said, [survey.files[path]["id"] for path in entries])]


def _source_step(survey: Survey, stop: Stop, reason: str, is_new_layer: bool) -> Step:
    path = stop.path
    key = survey.key_definitions(path)[:_MAX_KEY_DEFINITIONS]
    summary = survey.files[path]["summary"]
    sentences = [f"{path}{f', in the layer “{stop.layer}”' if is_new_layer else ''}: {summary}"]
    for node in key[:1]:
        detail = opening(node["summary"], 1)
        if node.get("summarySource") != "derived" and detail not in summary:
            sentences.append(detail if node["name"] in detail else f"{node['name']}: {detail}")
    sentences.append(reason)
    if (users := len(survey.users[path])) > 1:
        sentences.append(f"In all, {counted(users, 'source file')} depend on it.")
    if stop.companions:
        sentences.append(
            f"Read it with {listing([*map(survey.short_name, stop.companions)])}, which it uses."
        )
    title = survey.short_name(path)
    if key:
        title = f"{listing([node['name'] for node in key])} ({title})"
    ids = [survey.files[each]["id"] for each in (path, *stop.companions)]
    return Step(title, " ".join(sentences), ids + [node["id"] for node in key])


def _reason(survey: Survey, path: str, seen: list[str]) -> str:
    """Why the file comes now: its tie to the latest stop that has one, if any does."""
    short = survey.short_name
    for earlier in reversed(seen):
        if path in survey.uses[earlier]:
            tie = _tie(survey.ties(earlier, path), f"in {short(earlier)}", "here")
            return f"It comes next because {tie or f'{short(earlier)} imports it'}."
    for earlier in reversed(seen):
        if earlier in survey.uses[path]:
            tie = _tie(survey.ties(path, earlier), "here", "there")
            return f"It comes next because it builds on {short(earlier)}{tie and f': {tie}'}."
    for earlier in reversed(seen):
        for between in survey.most_central(survey.users[path]):
            if between in survey.uses[earlier]:
                return f"It comes next because {short(earlier)} uses it through {short(between)}."
    return ""


def _looser_reason(survey: Survey, path: str, latest_layer: set[str], later: list[str]) -> str:
    """A tie from the layer of the last stop, else to the stops still to come."""
    short = survey.short_name
    for user in survey.most_central(survey.users[path]):
        if survey.files[user]["id"] in latest_layer:
            tie = _tie(survey.ties(user, path), f"in {short(user)}", "here")
            said = tie or f"{short(user)} imports it"
            return f"It comes next because the last stop's layer relies on it: {said}."
    if ahead := [short(each) for each in later if each in survey.uses[path]]:
        return f"It comes now because it puts to use what follows: {listing(ahead, 3)}."
    return "It comes next as the most central file left in this part of the project."


def _tie(ties: list[tuple[str, NodeDict, NodeDict]], source_place: str, target_place: str) -> str:
    """One edge in words: of the most telling type, and to the target that most of them share."""
    for type_, verb in _VERBS.items():
        if pairs := [(source, target) for each, source, target in ties if each == type_]:
            shared = Counter(target["id"] for _, target in pairs)
            source, target = max(pairs, key=lambda p: (*map(is_public, p), shared[p[1]["id"]]))
            if type_ == "calls" and target["type"] == "class":
                verb = "creates"
            user, used = (dotted_name(node) or "top-level code" for node in (source, target))
            return f"{user} {source_place} {verb} {used} {target_place}"
    return ""


def _test_step(survey: Survey, seen: list[str]) -> list[Step]:
    tests = [path for path, purpose in survey.purposes.items() if purpose is Purpose.TEST]
    visited = {survey.files[path]["id"]: path for path in survey.most_central(seen)}
    paired = [(id, test) for test in tests for id in survey.tallies[test].tested if id in visited]
    chosen: dict[str, str] = {}
    for id, path in visited.items():
        uses = survey.outside_uses[path] + Counter(test for each, test in paired if each == id)
        name = set(words(survey.short_name(path).rpartition(".")[0]))
        ranked = [
            (-len(name.intersection(words(test))), -count, test)
            for test, count in uses.items()
            if survey.purposes.get(test) is Purpose.TEST and is_test_name(test)
        ]
        if ranked and (best := min(ranked)[2]) not in chosen:
            chosen[best] = f"{best} exercises {survey.short_name(path)}"
        if len(chosen) == _MAX_TESTS:
            break
    said = "End with the tests, which show how the code just read is meant to behave"
    shown = list(chosen)
    if shown:
        said += f": {listing([chosen[test] for test in shown])}."
    else:
        shown = [test for test in tests if survey.files[test]["type"] == "file"] or tests
        shown = sorted(shown, key=lambda test: not is_test_name(test))[:_MAX_TESTS]
        said += f", such as {listing(shown)}."
    return [Step("How it is tested", said, [survey.files[path]["id"] for path in shown])]


def _remaining_steps(survey: Survey, steps: list[Step]) -> list[Step]:
    """A project with little source fills its tour with its other files."""
    if len(steps) >= MIN_STEPS:
        return []
    shown = {id for step in steps for id in step.node_ids}
    left = [path for path in survey.purposes if survey.files[path]["id"] not in shown]
    left.sort(key=lambda path: path.count("/"))
    return [
        Step(
            survey.short_name(path),
            f"With the source seen, {path} is one of the files around it. {node['summary']}",
            [node["id"]],
        )
        for path in left[: MIN_STEPS - len(steps)]
        for node in [survey.files[path]]
    ]
