"""Flows and their steps as plain values, named and described from the code alone."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ...analysis._describe.wording import capitalized, listing, stem_of, word_set, words
from ...analysis._inventory import InventoryFile
from ...schemas._vocabulary import kebab
from .code import Symbol
from .entries import CLI, CRON, EVENT, HTTP, Entry
from .tracing import Tracer

MAX_ENTITIES = 8
DIGEST_LENGTH = 12

_SUFFIXES = word_set("view views handler controller api endpoint resource command cmd set")
# These say nothing without their class or file.
_BARE_NAMES = word_set(
    "get post put patch delete head handle handler main run command execute perform index show "
    "list create new edit update destroy store dispatch find all one view invoke process call"
)
_OCCASIONS = {HTTP: "Answers", CLI: "Runs the command", CRON: "Runs on a schedule:"}


class Step(Struct):
    id: str
    name: str
    summary: str
    source: str
    """Where the summary came from."""
    path: str
    lines: tuple[int, int]
    code: str
    """The id of its node in the knowledge graph."""
    complexity: str
    file_digest: str


class Flow(Struct):
    id: str
    name: str
    summary: str
    source: str
    entry_type: str
    entry_point: str
    handler: str
    """The id of its handler's node in the knowledge graph. The path and lines are the handler's."""
    path: str
    lines: tuple[int, int]
    steps: list[Step]
    further: int
    """How many more functions it reaches, which are not steps."""
    entities: list[str]
    rules: list[str] = []


def derive_flows(entries: Sequence[Entry], files: Mapping[str, InventoryFile]) -> list[Flow]:
    tracer, flows = Tracer(entries), []
    for entry, name, slug in zip(entries, *_names(entries), strict=True):
        traced = tracer.steps(entry)
        slugs = _distinct([kebab(" ".join(words(each.key))) or "start" for each in traced])
        steps = [
            _step(f"step:{slug}:{symbol.path}:{each}", symbol, files[symbol.path])
            for symbol, each in zip(traced, slugs, strict=True)
        ]
        own = steps[traced.index(entry.handler)]
        is_written = own.source != "derived"
        flows.append(
            Flow(
                f"flow:{slug}",
                name,
                own.summary if is_written else _summary(entry, traced),
                "doc" if is_written else "derived",
                entry.type,
                entry.point,
                own.code,
                own.path,
                own.lines,
                steps,
                len(tracer.reach[entry.handler].keys() - set(traced)),
                tracer.entities(entry)[:MAX_ENTITIES],
            )
        )
    return flows


def _step(id: str, symbol: Symbol, file: InventoryFile) -> Step:
    node = symbol.node
    lines = node.get("lineRange") or (1, max(1, file.size_lines))
    return Step(
        id,
        _title(symbol),
        node["summary"],
        node["summarySource"],
        symbol.path,
        (lines[0], lines[1]),
        node["id"],
        node["complexity"],
        file.digest[:DIGEST_LENGTH],
    )


def _title(symbol: Symbol) -> str:
    if symbol.type == "endpoint":
        return f"Receive {symbol.name.removeprefix('ANY ')}"
    if not symbol.key:
        return f"Run {symbol.name}"
    said = list(words(symbol.name))
    if symbol.owner and (len(said) < 2 or _BARE_NAMES.issuperset(said)):
        return capitalized(f"{' '.join(_trimmed(symbol.owner.name))}: {' '.join(said)}")
    return capitalized(" ".join(said)) or symbol.name


def _trimmed(name: str) -> list[str]:
    said = list(words(name))
    while len(said) > 1 and said[-1] in _SUFFIXES and (said[-1] != "set" or said[-2] == "view"):
        said.pop()
    return said


def _names(entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
    """Names and slugs. Namesakes are told apart by their files, and then by their folders."""
    names = [_name(entry) for entry in entries]
    for part in (stem_of, posixpath.dirname):
        taken = Counter(map(kebab, names))
        places = Counter(
            (kebab(n), part(e.handler.path)) for n, e in zip(names, entries, strict=True)
        )
        names = [
            f"{name} ({place})"
            if place and places[kebab(name), place] < taken[kebab(name)]
            else name
            for name, entry in zip(names, entries, strict=True)
            for place in [part(entry.handler.path)]
        ]
    return names, _distinct([kebab(name) or "flow" for name in names])


def _name(entry: Entry) -> str:
    handler = entry.handler
    if handler.type == "endpoint":
        return entry.point
    said = _trimmed(handler.name) if handler.key else []
    if _BARE_NAMES.issuperset(said):
        folders = handler.path.split("/")[-2::-1]
        places = (handler.owner.name if handler.owner else "", stem_of(handler.path), *folders)
        subjects = (each for each in map(_trimmed, places) if not _BARE_NAMES.issuperset(each))
        subject = next(subjects, [])
        is_program = entry.type != HTTP and subject
        said = subject if is_program else [*subject, *said]
    return capitalized(" ".join(said)) or handler.name


def _summary(entry: Entry, traced: Sequence[Symbol]) -> str:
    start = "Runs in the background or on an event:" if entry.type == EVENT else ""
    is_url = re.search(r"(?:^| )[/*]", entry.point)
    start = start or ("Answers requests to" if entry.type == HTTP and not is_url else "")
    said = f"{start or _OCCASIONS[entry.type]} {entry.point}."
    handler = entry.handler
    called = [
        each.name
        for each in traced
        if each is not handler and each.type != "endpoint" and each.owner not in handler.lineage()
    ]
    return f"{said} It goes through {listing([*dict.fromkeys(called)], 3)}." if called else said


def _distinct(slugs: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    taken, result = set(slugs), []
    for slug in slugs:
        seen[slug] += 1
        while seen[slug] > 1 and f"{slug}-{seen[slug]}" in taken:
            seen[slug] += 1
        result.append(slug if seen[slug] == 1 else f"{slug}-{seen[slug]}")
    return result
