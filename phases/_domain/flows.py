"""Flows and their steps as plain values, named and described from the code alone."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ...analysis._application.findings import COMMAND, EVENT, REQUEST, SCHEDULE
from ...analysis._describe.wording import capitalized, listing, stem_of, word_set, words
from ...analysis._inventory import InventoryFile
from ...schemas._vocabulary import kebab
from .code import Symbol
from .entries import Entry
from .tracing import Tracer

MAX_ENTITIES = 8
DIGEST_LENGTH = 12

_SUFFIXES = word_set("view views handler controller api endpoint resource command cmd set")
# These say nothing without their class or file.
_BARE_NAMES = word_set(
    "get post put patch delete head handle handler main run command execute perform index show "
    "list create new edit update destroy store dispatch view views invoke process call"
)
_WHOLE_JOB = word_set("async call execute handle invoke perform")
_OCCASIONS = {
    REQUEST: "Answers HTTP requests in {}.",
    COMMAND: "Runs the command {}.",
    SCHEDULE: "Runs on a schedule: {}.",
    EVENT: "Runs {} in the background or on an event.",
}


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
            _step(f"step:{slug}:{symbol.path}:{each}", title, symbol, files[symbol.path])
            for symbol, each, title in zip(traced, slugs, _titles(entry, traced), strict=True)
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


def _step(id: str, title: str, symbol: Symbol, file: InventoryFile) -> Step:
    node = symbol.node
    lines = node.get("lineRange") or (1, max(1, file.size_lines))
    return Step(
        id,
        title,
        node["summary"],
        node["summarySource"],
        symbol.path,
        (lines[0], lines[1]),
        node["id"],
        node["complexity"],
        file.digest[:DIGEST_LENGTH],
    )


def _titles(entry: Entry, traced: Sequence[Symbol]) -> list[str]:
    titles: list[str] = []
    written = {table for each in traced for table in each.targets("writes_to")}
    rendered = {file for each in traced for file in each.targets("depends_on") if not file.key}
    for symbol in traced:
        title = capitalized(" ".join(words(symbol.name))) or symbol.name
        if symbol.type == "endpoint":
            is_own = symbol in entry.routes
            title = f"Receive {entry.point.partition('; ')[0]}" if is_own else f"Call {symbol.key}"
        elif symbol.type == "table":
            title = f"{'Write' if symbol in written else 'Read'} {symbol.name}"
        elif symbol.is_constructor and symbol.owner:
            title = f"Create {' '.join(words(symbol.owner.name))}"
        elif symbol in rendered:
            title = f"Render {symbol.name}"
        elif not symbol.key or symbol.type not in ("function", "class"):
            title = f"Run {symbol.name}"
        elif symbol.owner and _is_whole(symbol) and symbol.owner not in traced:
            title = capitalized(" ".join(_trimmed(symbol.owner.name)))
        elif symbol.owner and (" " not in title or title in titles):
            title = capitalized(f"{' '.join(_trimmed(symbol.owner.name))}: {title.lower()}")
        elif title in titles:
            title += f" ({'/'.join(symbol.path.split('/')[-2:])})"
        titles.append(title)
    return titles


def _trimmed(name: str) -> list[str]:
    said = list(words(name))
    while len(said) > 1 and said[-1] in _SUFFIXES and (said[-1] != "set" or said[-2] == "view"):
        said.pop()
    return said


def _names(entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
    """Names and slugs. Namesakes are told apart by the first part of their paths that differs."""
    names = [_name(entry) for entry in entries]
    namesakes: dict[str, list[list[str]]] = defaultdict(list)
    parts = [posixpath.splitext(entry.handler.path)[0].split("/") for entry in entries]
    for name, own in zip(names, parts, strict=True):
        namesakes[kebab(name)].append(own)
    shared = {key: len(posixpath.commonprefix(paths)) for key, paths in namesakes.items()}
    names = [
        f"{name} ({own[at]})" if (at := shared[kebab(name)]) < len(own) else name
        for name, own in zip(names, parts, strict=True)
    ]
    return names, _distinct([kebab(name) or "flow" for name in names])


def _name(entry: Entry) -> str:
    handler = entry.handler
    if handler.type == "endpoint" or (
        not handler.owner and entry.point.startswith(handler.name + " ")
    ):
        return entry.point
    if handler.owner and _is_whole(handler):
        handler = handler.owner
    said = _trimmed(handler.name) if handler.key else []
    if handler.owner and entry.type == REQUEST and len(said) < 3:
        subject = _trimmed(handler.owner.name)
        if not any(word.startswith(subject[0][:4]) for word in said if subject):
            return capitalized(f"{' '.join(subject)}: {' '.join(said)}")
    if _is_bare(said):
        folders = handler.path.split("/")[-2::-1]
        places = (handler.owner.name if handler.owner else "", stem_of(handler.path), *folders)
        subject = next((each for each in map(_trimmed, places) if not _is_bare(each)), [])
        said = subject if subject and entry.type != REQUEST else [*subject, *said]
    return capitalized(" ".join(said)) or handler.name


def _is_whole(method: Symbol) -> bool:
    """Whether a method's name says only that it does its class's one job."""
    return _WHOLE_JOB.issuperset(words(method.name))


def _is_bare(said: Sequence[str]) -> bool:
    return len(said) < 2 and _BARE_NAMES.issuperset(said)


def _summary(entry: Entry, traced: Sequence[Symbol]) -> str:
    said = ("Answers {}." if entry.routes else _OCCASIONS[entry.type]).format(entry.point)
    own = entry.handler.lineage()
    called = [
        each.key or each.path
        for each in traced
        if each.type != "endpoint" and each not in own and each.owner not in own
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
