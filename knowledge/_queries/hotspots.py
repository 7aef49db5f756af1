"""Ranks source files by how often they change, how tangled they are and how much rests on them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from .._answers.team import Coupling, Hotspot, Hotspots
from .completeness import note_gaps, require_analysis
from .context import MAX_NAME_CHARACTERS, Context, clipped, require_positive, symbol
from .dependencies import file_dependencies
from .history import Commit, read_history
from .owners import CodeOwners
from .settings import select_files
from .source_text import without_comments

DEFAULT_COMMITS = 2000
_FEW_COMMITS = 10
# A commit of more files is a move, a reformatting or an import, and ties none of them together.
_MAX_FILES_IN_A_CHANGE = 30
_MIN_SHARED_COMMITS, _MIN_SHARE = 3, 0.5
_BRANCH = re.compile(
    r"(?<![.$])\b(?:if|elif|elsif|elseif|unless|for|foreach|while|until|case|when|guard|catch"
    r"|except|rescue|and|or)\b|&&|\|\||\s\?\s"
)


def hotspots(
    context: Context, patterns: Sequence[str], commit_limit: int | None, limit: int | None
) -> Hotspots:
    require_analysis(context)
    index, checkout = context.index, context.project.checkout
    wanted = DEFAULT_COMMITS if commit_limit is None else require_positive("commits", commit_limit)
    commits, shallow = read_history(checkout, index.purposes, wanted)
    files = {p: n for p, n in index.file_nodes.items() if n.purpose == "source" and n.is_own}
    chosen = select_files(list(patterns), index.purposes, "The filter") if patterns else files
    authors: dict[str, list[str]] = defaultdict(list)
    for commit in commits:
        for path in commit.paths & files.keys():
            authors[path].append(commit.author)
    changes = {path: len(each) for path, each in authors.items()}
    links = {(each.source, each.target) for each in file_dependencies(context)}
    dependants = Counter(target for source, target in links if source in files)
    complexity = {path: 1 + sum(_branches(context, path)) for path in changes}
    # Change counts in full. The others are damped, or a large file that is at rest would win.
    heat = {
        path: changes[path] * math.sqrt(complexity[path]) * math.log2(2 + dependants[path])
        for path in changes
    }
    ranked = sorted((path for path in heat if path in chosen), key=lambda p: (-heat[p], p))
    couplings = [
        each
        for each in _unlinked(context, _couplings(commits, changes), links)
        if each.file_path in chosen or each.other_path in chosen
    ]
    owners, highest = CodeOwners(checkout), max(heat.values(), default=1)

    def shown(path: str) -> Hotspot:
        return symbol(
            files[path],
            Hotspot,
            brief=True,
            score=round(100 * heat[path] / highest, 1),
            commits=changes[path],
            authors=len(set(authors[path])),
            complexity=complexity[path],
            dependants=dependants[path],
            owners=owners.of(path),
            most_complex=_most_complex(context, path),
        )

    if shallow:
        context.notices.append(
            "The history is shallow, so changes are undercounted. Run `git fetch --unshallow`."
        )
    elif len(commits) == wanted:
        context.notices.append("Older commits were not read. `--commits` reads more.")
    elif len(commits) < _FEW_COMMITS:
        context.notices.append("The history is too short to say much about change.")
    note_gaps(context)
    return context.bounded(
        lambda most: Hotspots(
            commit_total=len(commits),
            is_shallow=shallow,
            total=len(ranked),
            results=[shown(path) for path in ranked[:most]],
            coupling_total=len(couplings),
            couplings=couplings[: limit or most // 2 + 1],
        ),
        limit,
        usual=20,
    )


def _branches(context: Context, path: str) -> list[int]:
    """How many branches each line of a file has."""
    code = without_comments(path, context.text(path), keep_strings=False)
    return [len(_BRANCH.findall(line)) for line in code.split("\n")]


def _most_complex(context: Context, path: str) -> str:
    branches = _branches(context, path)
    functions = (each for each in context.index.in_files([path]) if each.type == "function")
    counts = ((sum(branches[each.first - 1 : each.last]), each.qualified) for each in functions)
    count, name = max(counts, default=(0, ""))
    return clipped(name, MAX_NAME_CHARACTERS) if count else ""


def _couplings(commits: list[Commit], changes: dict[str, int]) -> list[Coupling]:
    together = Counter(
        pair
        for commit in commits
        if len(commit.paths) <= _MAX_FILES_IN_A_CHANGE
        for pair in combinations(sorted(commit.paths & changes.keys()), 2)
    )
    found = [
        Coupling(file_path=one, other_path=other, commits=count, share=round(share, 2))
        for (one, other), count in sorted(together.items())
        if count >= _MIN_SHARED_COMMITS
        and (share := count / (changes[one] + changes[other] - count)) >= _MIN_SHARE
    ]
    return sorted(found, key=lambda each: -each.commits * each.share)


def _unlinked(
    context: Context, couplings: list[Coupling], dependencies: set[tuple[str, str]]
) -> list[Coupling]:
    """Those whose files have no dependency, and no other link such as an event's."""
    index = context.index
    paths = {path for each in couplings for path in (each.file_path, each.other_path)}
    homes = {each.key: each.path for each in index.in_files(paths)}
    links = {
        (homes[e.source], homes[e.target]) for e in index.links_from(homes) if e.target in homes
    }
    links |= dependencies
    return [
        each
        for each in couplings
        if links.isdisjoint([(each.file_path, each.other_path), (each.other_path, each.file_path)])
    ]
