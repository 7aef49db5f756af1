"""Finds the calls that had a target before a change, and have none after it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ._facts.model import CALLS, NONE
from ._incremental import Analysis
from ._linker.ends import End


class Orphan(NamedTuple):
    path: str
    line: int
    caller: str
    """The key of the calling definition, or empty at the top level."""
    lost: End


def find_orphans(before: Analysis, after: Analysis, relinked: Iterable[str]) -> Iterator[Orphan]:
    for path in relinked:
        if path in before.linked and not after.has_links_of(before, path):
            yield from _in_file(before, after, path)


def _in_file(before: Analysis, after: Analysis, path: str) -> Iterator[Orphan]:
    now = after.links(path)
    kept = {(each.source, each.target) for each in now.links if each.kind == CALLS}
    lost = [
        e for e in before.links(path).links if e.kind == CALLS and (e.source, e.target) not in kept
    ]
    if not lost:
        return
    definitions = after.facts(path).definitions
    was_unresolved = {(site.name, site.line) for site in before.links(path).unresolved}
    by_name = {(e.source.key, e.target.key.rpartition(".")[2]): e.target for e in lost}
    # Where the file itself is as it was, lines identify calls that go by another name.
    unedited = before.extracts[path].digest == after.extracts[path].digest
    by_line = {line: each.target for each in lost for line in each.lines} if unedited else {}
    for site in now.unresolved:
        caller = "" if site.source == NONE else definitions[site.source].key
        target = by_name.get((caller, site.name)) or by_line.get(site.line)
        if target and (site.name, site.line) not in was_unresolved:
            yield Orphan(path, site.line, caller, target)
