"""Follows each entry's calls, and keeps the few that say the most about it as its steps."""

import heapq
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from ...analysis._describe.wording import word_set, words
from ...analysis._facts.model import CALLS, MENTIONS
from .code import Symbol
from .entries import VERBS, Entry

MAX_STEPS = 8
MAX_DEPTH = 4
# A function that this share of the flows reach, and at least this many, is plumbing.
_COMMON_SHARE, _COMMON_FLOWS = 0.3, 8
_SHORT_LINES = 3

_ACTIONS = VERBS | word_set(
    "dispatch form_valid handle execute perform run list create retrieve update partial_update "
    "destroy perform_create perform_update perform_destroy doGet doPost doPut doDelete"
)
_PLUMBING = re.compile(r"(?:^|[/_.])(?:utils?|helpers?|log(?:ger|ging)?|compat)(?:[/_.]|$)", re.I)
_ENTITY_BASES = word_set(
    "Model SQLModel Document DeclarativeBase ApplicationRecord AbstractUser AbstractBaseUser"
)
_ENTITY_MARKS = word_set("Entity Table Document")
_ENTITY_PLACES = word_set("model models entity entities domain schema schemas")
_NOT_ENTITIES = re.compile(
    r"(?:Error|Exception|Mixin|Manager|Query|QuerySet|Repository|Service|Request|Response|Create"
    r"|Update)$|Base|Config|Choices|Filter|^_"
)


class Tracer:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.reach = {entry.handler: _reach(entry.handler) for entry in entries}
        """For each handler, everything within `MAX_DEPTH` calls of it."""
        users = Counter(symbol for each in self.reach.values() for symbol in each)
        most = max(_COMMON_FLOWS, _COMMON_SHARE * len(entries))
        self._common = {symbol for symbol, flows in users.items() if flows >= most}

    def steps(self, entry: Entry) -> list[Symbol]:
        """In the order of the calls, each before those that it makes in turn."""
        handler, route = entry.handler, next(iter(entry.routes), None)
        lead = [route] if route and _lies_apart(route, handler) else []
        callers: dict[Symbol, Symbol | None] = {}
        ticket = count()
        frontier: list[tuple[float, int, int, Symbol, Symbol | None]] = [(0, 0, 0, handler, None)]
        while frontier and len(lead) + len(callers) < MAX_STEPS:
            cost, _, depth, symbol, caller = heapq.heappop(frontier)
            if symbol in callers:
                continue
            callers[symbol] = caller
            for each in _next(symbol, symbol is handler) if depth < MAX_DEPTH else ():
                if each not in self._common or symbol is handler is each.owner:
                    entry_cost = cost + _cost(symbol, each)
                    heapq.heappush(frontier, (entry_cost, next(ticket), depth + 1, each, symbol))

        def in_order(symbol: Symbol) -> list[Symbol]:
            own = (each for each in _next(symbol, symbol is handler) if callers.get(each) is symbol)
            return [symbol, *(step for each in own for step in in_order(each))]

        return lead + in_order(handler)

    def entities(self, entry: Entry) -> list[str]:
        """The data classes that it works with, the most used first."""
        uses: Counter[str] = Counter()
        for symbol, depth in self.reach[entry.handler].items():
            if symbol not in self._common:
                for each in (symbol.owner, *symbol.targets(CALLS, MENTIONS)):
                    if each and _is_entity(each):
                        uses[each.name] += MAX_DEPTH + 1 - depth
        return [name for name, _ in uses.most_common()]


def _reach(handler: Symbol) -> Mapping[Symbol, int]:
    depths, pending = {handler: 0}, [handler]
    for symbol in pending:
        for each in _next(symbol, symbol is handler) if depths[symbol] < MAX_DEPTH else ():
            if each not in depths:
                depths[each] = depths[symbol] + 1
                pending.append(each)
    return depths


def _next(symbol: Symbol, is_handler: bool) -> list[Symbol]:
    """What runs beneath it. A framework calls the hooks of a handler class, then its actions."""
    if symbol.type == "class" and is_handler:
        methods: dict[str, Symbol] = {}
        for cls in symbol.lineage():
            for each in cls.members:
                if each.type == "function" and (cls is symbol or each.name in _ACTIONS):
                    methods.setdefault(each.name, each)
        actions = [each for name, each in methods.items() if name in _ACTIONS]
        helped = {each for method in methods.values() for each in method.targets(CALLS)}
        hooks = [
            each
            for name, each in methods.items()
            if name not in _ACTIONS and not name.startswith("_") and each not in helped
            if each.targets(CALLS) or not actions
        ]
        return sorted(hooks + actions, key=lambda each: each.name != "dispatch")
    called = (_implementation(each) for each in symbol.targets(CALLS, "triggers"))
    return list(dict.fromkeys(each for each in called if each.type in ("function", "file")))


def _implementation(function: Symbol) -> Symbol:
    """An abstract method's only implementation, or else the function itself."""
    is_abstract = "abstractmethod" in function.marks or (
        function.owner is not None and function.owner.role in ("interface", "protocol", "trait")
    )
    return function.heirs[0] if is_abstract and len(function.heirs) == 1 else function


def _cost(caller: Symbol, symbol: Symbol) -> float:
    """How far from the point of a flow one more call leads."""
    if caller.type == "class":
        return 0.5 if symbol.name in _ACTIONS and symbol.owner is caller else 1.75
    first, last = symbol.node.get("lineRange", (0, _SHORT_LINES))
    is_slight = last - first < _SHORT_LINES and not symbol.targets(CALLS)
    return 1 + is_slight + 2 * bool(_PLUMBING.search(symbol.path))


def _lies_apart(route: Symbol, handler: Symbol) -> bool:
    """Whether a route is declared away from its handler, and not as its decorator."""
    first, last = handler.node["lineRange"]
    return route.path != handler.path or not first - 3 <= route.node["lineRange"][1] <= last


def _is_entity(symbol: Symbol) -> bool:
    if symbol.type != "class" or _NOT_ENTITIES.search(symbol.name):
        return False
    if _ENTITY_MARKS.intersection(symbol.marks) or _ENTITY_BASES & symbol.ancestry():
        return True
    is_kind = any(name.endswith(("Enum", "Choices")) for name in symbol.ancestry())
    return not (is_kind or symbol.role == "enum" or _ENTITY_PLACES.isdisjoint(words(symbol.path)))
