"""Finds the calls that had a target before a change, and have none after it."""

from collections.abc import Iterator
from typing import NamedTuple

from ._analysis import Analysis, decode_links
from ._facts.model import CALLS, NONE
from ._linker.ends import End


class Orphan(NamedTuple):
    path: str
    line: int
    caller: str
    """The key of the calling definition, or empty at the top level."""
    lost: End


def find_orphans(
    analysis: Analysis, path: str, old_links: memoryview, *, is_edited: bool
) -> Iterator[Orphan]:
    """The orphans in a file that has just been relinked."""
    if (
        not old_links
        or (new_links := analysis.encoded_links(path)).tobytes() == old_links.tobytes()
    ):
        return
    before, now = decode_links(old_links), decode_links(new_links)
    kept = {(each.source, each.target) for each in now.links if each.kind == CALLS}
    lost = [e for e in before.links if e.kind == CALLS and (e.source, e.target) not in kept]
    if not lost:
        return
    definitions = analysis.facts(path).definitions
    was_unresolved = {(site.name, site.line) for site in before.unresolved}
    by_name = {(e.source.key, e.target.key.rpartition(".")[2]): e.target for e in lost}
    # Where the file itself is as it was, lines identify calls that go by another name.
    by_line = {} if is_edited else {line: each.target for each in lost for line in each.lines}
    for site in now.unresolved:
        caller = "" if site.source == NONE else definitions[site.source].key
        target = by_name.get((caller, site.name)) or by_line.get(site.line)
        if target and (site.name, site.line) not in was_unresolved:
            yield Orphan(path, site.line, caller, target)
