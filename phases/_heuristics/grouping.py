"""Join the parts of the source into a few groups, and order them from the outside in."""

import heapq
import math
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...analysis._describe.purpose import CONTAINER_FOLDERS
from ...analysis._describe.wording import words
from .parts import ASSETS, DATA, ENTRY, FOUNDATION, MAX_SHARE, WEB, Part
from .survey import Survey

MIN_GROUPS = 3
# A lighter group joins another even if there is room for it, unless it is a sizeable folder.
_MIN_SHARE = 0.05
_MIN_PACKAGE_FILES = 5
# Only this many of the heaviest groups take others in, which keeps the work linear.
_MAX_HOSTS = 40
_MIN_SHARED_PREFIX = 5
# Groups whose outwardness differs by more than this push each other away.
_OPPOSITE_ENDS = 0.7
# Parts of these themes form one group wherever they lie. With so many files it stands alone.
_GATHERED = {ENTRY: 2, FOUNDATION: 2, ASSETS: 10}
# Where dependencies run both ways, convention decides what is nearer the outside.
_CUSTOMARY_OUTWARDNESS = {ENTRY: 2.0, WEB: 0.3, DATA: -0.1, FOUNDATION: -2.0, ASSETS: -3.0}

# What each likeness adds to the pull between two groups. Dependencies add at most 1.
_SAME_NAME, _SAME_THEME, _SAME_PREFIX, _SAME_FOLDER = 1.0, 0.8, 0.5, 0.3
# What it takes away that only one of them is for the browser.
_OTHER_SIDE = 0.8


@dataclass(eq=False)
class Group:
    """`parts` has the heaviest first. `uses` and `used_by` hold strengths of dependency."""

    parts: list[Part]
    weight: float
    file_share: float
    uses: dict["Group", float] = field(default_factory=dict)
    used_by: dict["Group", float] = field(default_factory=dict)
    total_uses: float = 0.0
    total_used: float = 0.0

    @property
    def lead(self) -> Part:
        return self.parts[0]

    @property
    def paths(self) -> list[str]:
        return sorted(path for part in self.parts for path in part.paths)

    @property
    def outwardness(self) -> float:
        """From 0, when it is only used, to 1, when it only uses."""
        return (self.total_uses + 0.5) / (self.total_uses + self.total_used + 1)

    def absorb(self, other: "Group") -> None:
        self.parts += other.parts
        self.weight += other.weight
        self.file_share += other.file_share
        for used, strength in other.uses.items():
            used.total_used -= used.used_by.pop(other)
            self.depend(used, strength)
        for user, strength in other.used_by.items():
            user.total_uses -= user.uses.pop(other)
            user.depend(self, strength)

    def depend(self, used: "Group", strength: float) -> None:
        if used is not self:
            self.uses[used] = used.used_by[self] = self.uses.get(used, 0.0) + strength
            self.total_uses += strength
            used.total_used += strength


def group_parts(survey: Survey, parts: list[Part], limit: int) -> list[Group]:
    """At most `limit` groups, outermost first."""
    parts = sorted(parts, key=lambda part: (-part.weight, part.place))
    groups = [Group([part], part.weight, part.file_share) for part in parts]
    _tie(survey, groups)
    groups = _join_lightest(_gather(groups), limit)
    for group in groups:
        group.parts[1:] = sorted(group.parts[1:], key=lambda part: (-part.weight, part.place))
    return _outside_in(groups)


def order_apart(
    survey: Survey, units: list[list[Group]], requests: Sequence[tuple[str, str]]
) -> list[Group]:
    """Put in order groups that were made apart. Those of one unit stay together as they are."""
    wholes = {Group([p for group in each for p in group.parts], 1.0, 1.0): each for each in units}
    _tie(survey, list(wholes), requests)
    ordered = _outside_in(list(wholes), by_custom=False)
    ordered.sort(key=lambda whole: not (whole.uses or whole.used_by))
    groups = [group for whole in ordered for group in wholes[whole]]
    _tie(survey, groups, requests)
    return groups


def _tie(survey: Survey, groups: list[Group], requests: Sequence[tuple[str, str]] = ()) -> None:
    """Work out afresh how these groups depend on each other, also by requests between files."""
    holder = {path: group for group in groups for part in group.parts for path in part.paths}
    for group in groups:
        group.uses, group.used_by, group.total_uses, group.total_used = {}, {}, 0.0, 0.0
    for user, targets in survey.strengths.items():
        for used, strength in targets.items() if user in holder else ():
            if used in holder:
                holder[user].depend(holder[used], strength)
    for user, used in requests:
        if user in holder and used in holder:
            holder[user].depend(holder[used], 1.0)


def _gather(groups: list[Group]) -> list[Group]:
    kept, first = [], {}
    for group in groups:
        theme = group.lead.theme
        host = first.setdefault(theme, group) if theme in _GATHERED else group
        if host is group or _overflow(host, group):
            kept.append(group)
        else:
            host.absorb(group)
    return kept


def _join_lightest(groups: list[Group], limit: int) -> list[Group]:
    hosts = sorted(groups, key=_standing, reverse=True)[:_MAX_HOSTS]
    alive = dict.fromkeys(groups)
    queue = [(_standing(group), -at, group) for at, group in enumerate(groups)]
    heapq.heapify(queue)
    while len(alive) > min(limit, MIN_GROUPS) and queue:
        standing, order, group = heapq.heappop(queue)
        if standing != _standing(group):
            heapq.heappush(queue, (_standing(group), order, group))
            continue
        is_forced = len(alive) > limit
        others = [host for host in hosts if host is not group]
        if not is_forced and (standing >= _MIN_SHARE or _is_own_package(group.lead, others)):
            continue
        if not is_forced:
            others = [host for host in others if not _overflow(host, group)]
        if others:
            best = max(others, key=lambda h: (-_overflow(h, group), _pull(group, h)))
            best.absorb(group)
            del alive[group]
            hosts = [host for host in hosts if host is not group]
    return list(alive)


def _is_own_package(part: Part, others: list[Group]) -> bool:
    is_named = part.is_folder and part.name.lower() not in CONTAINER_FOLDERS
    is_sizeable = part.file_share > 0 and len(part.paths) >= _MIN_PACKAGE_FILES
    is_distinct = not any(are_namesakes(part.name, other.lead.name) for other in others)
    return is_named and is_sizeable and is_distinct


def _standing(group: Group) -> float:
    least = _GATHERED.get(group.lead.theme)
    if least and sum(len(part.paths) for part in group.parts) >= least:
        # No dependency would tell where assets belong, so they are the last to be joined.
        return max(group.weight, _MIN_SHARE if group.file_share else 2 * _MIN_SHARE)
    return group.weight


def _overflow(host: Group, guest: Group) -> float:
    share = max(host.weight + guest.weight, host.file_share + guest.file_share)
    return max(0.0, share - MAX_SHARE) if guest.file_share else 0.0


def _pull(guest: Group, host: Group) -> float:
    """How well a group would sit in another."""
    total = max(guest.total_uses + guest.total_used, 1.0)
    # What uses a part says more about where it belongs than what it uses, which is often basic.
    tie = (2 * guest.used_by.get(host, 0.0) + guest.uses.get(host, 0.0)) / (2 * total)
    # A heavy group is tied to everything by size alone.
    pull = tie * math.sqrt(_MIN_SHARE / max(host.weight, _MIN_SHARE))
    gap = abs(guest.outwardness - host.outwardness)
    pull -= (gap + host.weight) / 4 + max(0.0, gap - _OPPOSITE_ENDS)
    one, other = guest.lead, host.lead
    if one.theme and one.theme == other.theme:
        pull += _SAME_THEME
    elif other.theme in (ENTRY, ASSETS) or (other.theme == FOUNDATION and guest.outwardness > 0.5):
        pull -= _SAME_THEME
    if one.file_share and other.file_share and one.is_for_browser != other.is_for_browser:
        pull -= _OTHER_SIDE
    if one.initial == other.initial:
        pull += _SAME_NAME * are_namesakes(one.name, other.name)
        # Flat folders spell their structure in prefixes, as in `http_parse` and `http_request`.
        pull += _SAME_PREFIX * len(posixpath.commonprefix([words(one.name), words(other.name)]))
    if one.parent == other.parent or one.place.startswith(other.place):
        pull += _SAME_FOLDER
    return pull


def are_namesakes(one: str, other: str) -> bool:
    """As `scheduler` and `scheduled` are, or `urls` and `urlparse`."""
    if len(words(one)) != 1 or len(words(other)) != 1:
        return False
    first, second = (words(name)[0].removesuffix("s") for name in (one, other))
    shared = len(posixpath.commonprefix([first, second]))
    return shared >= _MIN_SHARED_PREFIX or len("url") <= shared == min(len(first), len(second))


def _outside_in(groups: list[Group], *, by_custom: bool = True) -> list[Group]:
    """Each time, take the group that the remaining ones lean on least."""
    ordered, left = [], list(groups)

    def rank(group: Group) -> float:
        uses = sum(group.uses.get(other, 0.0) for other in left)
        used = sum(group.used_by.get(other, 0.0) for other in left)
        is_telling = by_custom and (group.lead.is_folder or group.lead.theme in _GATHERED)
        custom = _CUSTOMARY_OUTWARDNESS.get(group.lead.theme, 0.0) if is_telling else 0.0
        return custom + (uses + group.outwardness) / (uses + used + 1)

    while left:
        ordered.append(max(left, key=rank))
        left.remove(ordered[-1])
    return ordered
