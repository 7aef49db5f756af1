"""Groups flows by what their files, folders and URLs are named for."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ...analysis._application.findings import COMMAND, EVENT, REQUEST, SCHEDULE
from ...analysis._describe.purpose import CONTAINER_FOLDERS
from ...analysis._describe.wording import capitalized, counted, listing, stem_of, word_set, words
from ...schemas._vocabulary import kebab
from .flows import Flow

USUAL_DOMAINS = 12
# No domain of this many flows is merged into another.
_ENOUGH = 6
# Up to this many flows, one alone may make a domain.
_FEW = 12
# A file such as `views.py` with more flows than this is about more than its folder's subject.
_CROWDED = 30

_TECHNICAL = CONTAINER_FOLDERS | word_set(
    "api base bin blueprint cli cmd command common controller core cron dao endpoint exe handler "
    "helper http impl index init listener manage mod model receiver repository resource rest route "
    "router schema server service url util view viewset web "
    "application asset component console id js page ui"
)
# Only in the singular, as `posts` and `lists` are subjects.
_FILLERS = word_set(
    "add all by create delete edit fetch for get list new of post put read remove set show to "
    "update"
)
# A file of this name says how its jobs are run, though endpoints in it would be about its subject.
_MECHANISMS = word_set("job run signal task worker")
_GENERAL = {
    REQUEST: "General",
    COMMAND: "Commands",
    SCHEDULE: "Background work",
    EVENT: "Background work",
}
_FIXED_SEGMENT = re.compile(r"(?<=/)[^\W\d][\w-]*(?=[/;]|$)")

_Groups = dict[str, list[tuple[str, Flow]]]
"""By a subject's key, its flows, each with its own spelling of the subject."""


class Domain(Struct):
    name: str
    summary: str
    flows: list[str]
    source: str = "derived"

    @property
    def id(self) -> str:
        return f"domain:{kebab(self.name)}"

    @property
    def has_subject(self) -> bool:
        return self.name not in _GENERAL.values()


def derive_domains(flows: Sequence[Flow]) -> list[Domain]:
    """A flow goes to the first of its subjects that enough flows share."""
    shared = len(posixpath.commonprefix([flow.path.split("/")[:-1] for flow in flows]))
    in_file = Counter(flow.path for flow in flows)
    subjects = {flow.id: list(_subjects(flow, shared, in_file[flow.path])) for flow in flows}
    least = 1 if len(flows) <= _FEW else 2
    catch_alls = {flow.id: _GENERAL[flow.entry_type] for flow in flows}
    groups = _grouped(flows, subjects, catch_alls, least)
    if len(groups) > USUAL_DOMAINS:
        groups = _merged(flows, subjects, groups)
        # Merging may leave a flow alone in what was its domain.
        choices = {id: [name, *subjects[id]] for id, name in _homes(groups).items()}
        groups = _grouped(flows, choices, catch_alls, least)
    domains = []
    for members in groups.values():
        name = Counter(name for name, _ in members).most_common(1)[0][0]
        own = [flow for _, flow in members]
        domains.append(Domain(capitalized(name), _summary(own), [flow.id for flow in own]))
    return sorted(domains, key=lambda domain: (-len(domain.flows), domain.id))


def _summary(flows: Sequence[Flow]) -> str:
    richest = sorted(flows, key=lambda flow: -len(flow.steps) - flow.further)
    return f"{counted(len(flows), 'flow')}: {listing([flow.name for flow in richest], 4)}."


def subject_of(path: str) -> str:
    """What a file is named for, in the same form for `orders.py` and `OrderService.kt`."""
    return _key(_subject(stem_of(path)))


def _merged(flows: Sequence[Flow], subjects: dict[str, list[str]], groups: _Groups) -> _Groups:
    """Flows of small domains move to larger ones. One that finds none stays where it is."""
    homes = _homes(groups)
    for least in range(3, _ENOUGH + 1):
        if len(groups := _grouped(flows, subjects, homes, least)) <= USUAL_DOMAINS:
            break
    return groups


def _homes(groups: _Groups) -> dict[str, str]:
    return {flow.id: name for members in groups.values() for name, flow in members}


def _grouped(
    flows: Sequence[Flow], subjects: dict[str, list[str]], homes: dict[str, str], least: int
) -> _Groups:
    """Flows in too small a group move on to their next subject, the smallest groups first.

    One that has no subject left goes to its home.
    """
    choices = {flow.id: [*subjects[flow.id], homes[flow.id]] for flow in flows}
    while True:
        groups: _Groups = defaultdict(list)
        for flow in flows:
            groups[_key(choices[flow.id][0])].append((choices[flow.id][0], flow))
        movable = [
            (len(members), flow.id)
            for members in groups.values()
            for _, flow in members
            if len(members) < least and len(choices[flow.id]) > 1
        ]
        if not movable:
            return groups
        smallest = min(movable)[0]
        for size, id in movable:
            if size == smallest:
                choices[id].pop(0)


def _subjects(flow: Flow, shared: int, in_file: int) -> Iterator[str]:
    *folders, name = flow.path.split("/")
    is_named_for_itself = flow.entry_type == COMMAND and in_file == 1
    own = "" if is_named_for_itself else _subject(stem_of(name))
    places = [
        _subject(each)
        for each in reversed(folders[shared:])
        if each != "management" and "[" not in each
    ]
    if flow.entry_type != REQUEST:
        models = map(_subject, flow.entities[:1] if flow.entry_type != COMMAND else ())
        found = (own, *own.split(), *models, *places)
        yield from (each for each in found if each and _singular(each) not in _MECHANISMS)
        return
    in_url, *later = [*filter(None, map(_subject, _FIXED_SEGMENT.findall(flow.entry_point)))] or [
        ""
    ]
    in_name = _subject(flow.handler.rpartition(":")[2].partition(".")[0]).split()[::-1]
    if own:
        found = [own, own.partition(" ")[0], *places, in_url]
    elif any(places) and in_file <= _CROWDED:
        found = [*places, in_url]
    else:
        found = [in_url, *in_name, *places]
    related = [*own.split()[1:], *later, *map(_subject, flow.entities)]
    yield from filter(None, [*found, *related])


def _subject(name: str) -> str:
    said = (w for w in words(name) if _TECHNICAL.isdisjoint((w, _singular(w))))
    return " ".join(
        word for word in said if word not in _FILLERS and not re.fullmatch(r"v?\d+", word)
    )


def _key(subject: str) -> str:
    return kebab(_singular(subject.lower()))


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")
