"""Group a project's files into batches that make sense when read together."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...schemas._artifact_types import BatchDict, BatchNeighbor, ScannedFile
from .communities import communities_of

MAX_COMMUNITY_FILES = 35
MAX_DIRECTORY_FILES = 20
MIN_BATCH_FILES = 3
POOLED_BATCH_FILES = 25
UNCLUSTERED_BATCH_FILES = 12
MAX_NEIGHBORS = 50

_ImportMap = Mapping[str, Sequence[str]]


def make_batches(
    files: list[ScannedFile], import_map: _ImportMap, exports: Mapping[str, list[str]]
) -> list[BatchDict]:
    """The entries of `batches.json` for the scan's files. The order of the input has no effect."""
    entries = {entry["path"]: entry for entry in files}
    code = sorted(path for path, entry in entries.items() if entry["fileCategory"] == "code")
    units, by_directory = _group_other_files(sorted(entries.keys() - code))
    communities = _group_code(code, import_map)
    pool = sorted(
        path
        for group in communities + by_directory
        if len(group) < MIN_BATCH_FILES
        for path in group
    )
    groups = [
        *(group for group in communities if len(group) >= MIN_BATCH_FILES),
        *units,
        *(group for group in by_directory if len(group) >= MIN_BATCH_FILES),
        *_runs(pool, POOLED_BATCH_FILES),
    ]
    batch_of = {path: index for index, group in enumerate(groups, 1) for path in group}
    neighbors = _neighbors_in_other_batches(batch_of, import_map)
    as_neighbor: dict[str, BatchNeighbor] = {
        path: {"path": path, "batchIndex": batch_of[path], "symbols": exports.get(path, [])}
        for path in neighbors
    }
    return [
        {
            "batchIndex": index,
            "batchFiles": [entries[path] for path in group],
            "batchImportData": {path: list(import_map.get(path, ())) for path in group},
            "neighborMap": {
                path: [as_neighbor[other] for other in neighbors[path]]
                for path in group
                if path in neighbors
            },
        }
        for index, group in enumerate(groups, 1)
    ]


def _group_code(paths: list[str], import_map: _ImportMap) -> list[list[str]]:
    # Numbers hash alike in every process, where strings would let set order vary the result.
    number = {path: at for at, path in enumerate(paths)}
    links = sorted(
        {
            (min(at, number[other]), max(at, number[other]))
            for at, path in enumerate(paths)
            for other in import_map.get(path, ())
            if other in number and other != path
        }
    )
    communities = communities_of(links)
    if communities is None:
        return _runs(paths, UNCLUSTERED_BATCH_FILES)
    communities += [{at} for at in set(range(len(paths))).difference(*communities)]
    groups = [run for members in communities for run in _even_runs(sorted(members))]
    groups.sort(key=lambda group: (-len(group), group[0]))
    return [[paths[at] for at in group] for group in groups]


def _even_runs(members: list[int]) -> Iterator[list[int]]:
    count = math.ceil(len(members) / MAX_COMMUNITY_FILES)
    size, longer = divmod(len(members), count)
    for run in range(count):
        start = run * size + min(run, longer)
        yield members[start : start + size + (run < longer)]


def _runs(paths: list[str], size: int) -> list[list[str]]:
    return [paths[start : start + size] for start in range(0, len(paths), size)]


def _group_other_files(paths: list[str]) -> tuple[list[list[str]], list[list[str]]]:
    """The groups that belong together however small, and the rest by directory."""
    docker_directories = {
        directory for directory, name in map(posixpath.split, paths) if name == "Dockerfile"
    }
    units, directories = defaultdict(list), defaultdict(list)
    for path in paths:
        if unit := _unit_of(path, docker_directories):
            units[unit].append(path)
        else:
            directories[posixpath.dirname(path)].append(path)
    return [units[unit] for unit in sorted(units)], [
        run for name in sorted(directories) for run in _runs(directories[name], MAX_DIRECTORY_FILES)
    ]


def _unit_of(path: str, docker_directories: set[str]) -> tuple[int, str] | None:
    """The rank and the name of the group that the file always stays with, if it has one."""
    directory, name = posixpath.split(path)
    if directory in docker_directories and (
        name in ("Dockerfile", ".dockerignore") or name.startswith("docker-compose.")
    ):
        return 0, directory
    if path.startswith(".github/workflows/") and name.endswith((".yml", ".yaml")):
        return 1, "GitHub workflows"
    if path == ".gitlab-ci.yml" or path.startswith(".circleci/"):
        return 2, "other pipelines"
    if name.endswith(".sql") and posixpath.basename(directory) in ("migration", "migrations"):
        return 3, directory
    return None


def _neighbors_in_other_batches(
    batch_of: dict[str, int], import_map: _ImportMap
) -> dict[str, list[str]]:
    neighbors: dict[str, set[str]] = defaultdict(set)
    link_count: Counter[str] = Counter()
    for path, batch in batch_of.items():
        for other in set(import_map.get(path, ())):
            if other in batch_of and other != path:
                link_count[path] += 1
                link_count[other] += 1
                if batch_of[other] != batch:
                    neighbors[path].add(other)
                    neighbors[other].add(path)
    return {
        path: sorted(sorted(others, key=lambda other: (-link_count[other], other))[:MAX_NEIGHBORS])
        for path, others in neighbors.items()
    }
