"""Writes the prompts' text for the subagents that look at the whole project.

A brief is titled lists, each with its most important lines first, so that it can be cut short.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ...analysis._describe.project import README_LENGTH, find_readme
from ...analysis._secrets import redact, redact_file
from ...analysis._sources import Sources
from ...schemas._artifact_types import AssembleReview, ReviewResult, ScanResult, derived_description
from ...schemas._graph_types import EdgeDict, GraphDict, LayerDict, NodeDict, Subgraph, TourStepDict
from .._heuristics.tour import centrality
from .annotations import tidy
from .source_file import SourceFile

Brief = dict[str, list[str]]

MAX_LAYER_UNITS = 150
MAX_LINES = 40
MAX_SAMPLES = 8
MAX_SAMPLE_CHARACTERS = 900
_SUMMARY_CHARACTERS = 200


def project_brief(sources: Sources, scan: ScanResult) -> Brief:
    paths = list(sources.digests)
    readme = find_readme(paths)
    opening = redact(sources.read(readme) or "")[0][:README_LENGTH] if readme else ""
    tops = Counter(_unit(path, 1) for path in paths)
    known = derived_description(scan)
    return {
        "Project": [
            f"Name: {scan['projectName']}",
            *stack_lines(scan),
            *([f"Known so far: {known}"] if known else []),
        ],
        "Top level": [f"{top} ({n})" for top, n in tops.most_common(MAX_LINES)],
        "README": opening.splitlines(),
    }


def stack_lines(scan: ScanResult) -> list[str]:
    """The project's languages and frameworks."""
    stack = {"Languages": scan["languages"], "Frameworks": scan["frameworks"]}
    return [f"{title}: {', '.join(names)}" for title, names in stack.items() if names]


class GraphBriefs:
    def __init__(self, graph: Subgraph, files: Mapping[str, SourceFile]) -> None:
        self._nodes: dict[str, NodeDict] = {node["id"]: node for node in graph["nodes"]}
        self._edges: list[EdgeDict] = graph["edges"]
        self._files = files

    @cached_property
    def _scores(self) -> dict[str, float]:
        return centrality(list(self._nodes.values()), self._edges)

    @cached_property
    def _ranked(self) -> list[str]:
        return sorted(self._files, key=lambda path: (-self._scores.get(path, 0), path))

    def assembly(self, merge: AssembleReview) -> Brief:
        linked = {path for pair in self._links() for path in pair}
        alone = [path for path in self._ranked if self._scores.get(path) and path not in linked]
        corrected = [f"{key}: {value}" for key, value in merge.items() if type(value) is int]
        return {
            "Counts": self._counts(),
            "The merge": [*corrected, *merge["notes"][:MAX_LINES]],
            f"Unconnected source files ({len(alone)})": self._file_lines(alone[:MAX_LINES]),
        }

    def architecture(self, present: Sequence[LayerDict], stack: list[str]) -> Brief:
        unit_of = _units(self._ranked)
        members = defaultdict(list)
        for path in self._ranked:
            members[unit_of[path]].append(path)
        uses = Counter((unit_of[a], unit_of[b]) for a, b in self._links())
        between = [(a, b, n) for (a, b), n in uses.most_common() if a != b]
        lines = [
            _path_line(unit, self._summary(paths[0]))
            if unit == paths[0]
            else _path_line(unit, f"{len(paths)} files. {paths[0]}: {self._summary(paths[0])}")
            for unit, paths in members.items()
        ]
        return {
            "Project": stack,
            "Files and folders": lines[: 2 * MAX_LAYER_UNITS],
            "Dependencies": [f"{a} uses {b} ({n})" for a, b, n in between[:MAX_LAYER_UNITS]],
            "Present layers": _layer_lines(present),
        }

    def tour(
        self, layers: Sequence[LayerDict], draft: Sequence[TourStepDict], *, samples: bool
    ) -> Brief:
        visited = (self._nodes[id].get("filePath") for step in draft for id in step["nodeIds"])
        paths = dict.fromkeys([*filter(None, visited), *self._ranked[:MAX_LINES]])
        return {
            "Layers": _layer_lines(layers),
            "Draft": _step_lines(draft),
            "Files": self._file_lines(path for path in paths if path in self._files),
            "Samples": self._samples() if samples else [],
        }

    def review(self, graph: GraphDict, found: ReviewResult) -> Brief:
        layer_of = {id: layer["name"] for layer in graph["layers"] for id in layer["nodeIds"]}
        return {
            "Project": [graph["project"]["description"], *self._counts()],
            "Layers": _layer_lines(graph["layers"]),
            "Tour": _step_lines(graph["tour"]),
            "Files": [
                _path_line(
                    path, f"({layer_of.get(self._files[path].own_id)}) {self._summary(path)}"
                )
                for path in self._ranked[:MAX_LINES]
            ],
            "Automatic checks": [*found["issues"], *found["warnings"]][:MAX_LINES],
        }

    def _links(self) -> list[tuple[str, str]]:
        """The pairs of different files that some edge joins."""
        path = {id: node.get("filePath", "") for id, node in self._nodes.items()}
        pairs = {(path[e["source"]], path[e["target"]]) for e in self._edges if _is_use(e)}
        return sorted((a, b) for a, b in pairs if a != b and a in self._files and b in self._files)

    def _counts(self) -> list[str]:
        return [
            f"{name}: {dict(Counter(each['type'] for each in entries).most_common())}"
            for name, entries in (("Nodes", self._nodes.values()), ("Edges", self._edges))
        ]

    def _summary(self, path: str) -> str:
        return tidy(self._nodes[self._files[path].own_id]["summary"], _SUMMARY_CHARACTERS)

    def _file_lines(self, paths: Iterable[str]) -> list[str]:
        return [_path_line(path, self._summary(path)) for path in paths]

    def _samples(self) -> list[str]:
        """From each central file, the longest definition that is short enough to show whole."""
        samples = []
        for path in self._ranked[:MAX_SAMPLES]:
            file = self._files[path]
            lines = redact_file(file.text, path)[0].split("\n") if self._scores.get(path) else []
            bodies = [
                f"{id}\n" + "\n".join(lines[n] for n in file.line_numbers(id) if n < len(lines))
                for id in (file.definitions if lines else ())
            ]
            if short := [body for body in bodies if len(body) <= MAX_SAMPLE_CHARACTERS]:
                samples.append(max(short, key=len))
        return samples


def _is_use(edge: EdgeDict) -> bool:
    return edge["type"] in ("imports", "calls", "inherits", "implements")


def _units(paths: Sequence[str]) -> dict[str, str]:
    """Each file itself, or the folder that stands for it when files are too many."""
    units = {path: _unit(path, 1) for path in paths}
    for depth in range(2, max(path.count("/") for path in paths) + 2):
        deeper = {path: _unit(path, depth) for path in paths}
        # Folders are opened one by one, most central first, while there is room.
        groups = defaultdict(list)
        for path in paths:
            groups[units[path]].append(path)
        room = MAX_LAYER_UNITS - len(groups)
        for unit, members in groups.items():
            more = len({deeper[path] for path in members}) - 1
            if unit.count("/") == depth - 1 and more <= room:
                room -= more
                units |= {path: deeper[path] for path in members}
    return units


def _unit(path: str, depth: int) -> str:
    parts = path.split("/")
    return path if len(parts) <= depth else "/".join(parts[:depth]) + "/"


def _path_line(path: str, about: str) -> str:
    return f"Path: {json.dumps(path, ensure_ascii=False)} {about}"


def _layer_lines(layers: Sequence[LayerDict]) -> list[str]:
    return [f"{each['id']}, {each['name']}: {tidy(each['description'])}" for each in layers]


def _step_lines(steps: Sequence[TourStepDict]) -> list[str]:
    return [f"{step['order']}. {step['title']}: {', '.join(step['nodeIds'])}" for step in steps]
