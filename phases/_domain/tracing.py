"""Follows each entry's calls, and keeps the few that say the most about it as its steps."""

import heapq
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from ...analysis._describe.wording import word_set, words
from ...analysis._facts.model import CALLS, MENTIONS
from ...analysis._linker.links import CONSTRUCTS
from .code import Symbol
from .entries import Entry

MAX_STEPS = 8
MAX_GUARDS = 4
"""Those that the fewest flows have. They do not count as any of the `MAX_STEPS`."""
MAX_DEPTH = 4
# A function that this share of the flows reach, and at least this many, is plumbing.
_COMMON_SHARE, _COMMON_FLOWS = 0.3, 8
_SHORT_LINES = 3

_RUNNING = (CALLS, CONSTRUCTS, "triggers", "publishes", "reads_from", "writes_to", "depends_on")
# The words of which the names of a handler class's main methods are made.
_ACTIONS = word_set(
    "get post put patch delete do dispatch handle execute invoke perform run call list create "
    "retrieve update destroy"
)
_PLUMBING = re.compile(r"(?:^|[/_.])(?:utils?|helpers?|log(?:ger|ging)?|compat)(?:[/_.]|$)", re.I)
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
        self._common = {
            symbol for symbol, flows in users.items() if flows >= most and symbol.type != "table"
        }
        self._guarded = Counter(guard for entry in entries for guard in _all_guards(entry))

    def steps(self, entry: Entry) -> list[Symbol]:
        """In running order: guards, the handler, and each call before those that it makes."""
        handler, route = entry.handler, next(iter(entry.routes), None)
        lead = [route] if route and (route is handler or _lies_apart(route, handler)) else []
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

        return [*dict.fromkeys([*lead, *self._guards(entry), *in_order(handler)])]

    def _guards(self, entry: Entry) -> list[Symbol]:
        guards = _all_guards(entry)
        rarest = sorted(guards, key=lambda each: -self._guarded[each])[-MAX_GUARDS:]
        return [each for each in guards if each in rarest]

    def entities(self, entry: Entry) -> list[str]:
        """The data classes that it works with, the most used first."""
        uses: Counter[str] = Counter()
        for symbol, depth in self.reach[entry.handler].items():
            if symbol not in self._common:
                models = symbol.heirs if symbol.type == "table" else ()
                for each in (symbol.owner, *symbol.targets(CALLS, MENTIONS), *models):
                    if each and _is_entity(each):
                        uses[each.name] += MAX_DEPTH + 1 - depth
        return [name for name, _ in uses.most_common()]


def _all_guards(entry: Entry) -> list[Symbol]:
    """In order. A class is left out if its methods are there."""
    users = (*entry.routes[:1], entry.handler)
    guards = dict.fromkeys(guard for each in users for guard in each.targets("middleware"))
    return [each for each in guards if guards.keys().isdisjoint(each.members)]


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
                if each.type == "function" and (cls is symbol or _is_action(each)):
                    methods.setdefault(each.name, each)
        actions = [each for each in methods.values() if _is_action(each)]
        helped = {each for method in methods.values() for each in method.targets(CALLS)}
        hooks = [
            each
            for name, each in methods.items()
            if not _is_action(each) and not name.startswith("_") and each not in helped
            if each.targets(CALLS) or not actions
        ]
        return sorted(hooks + actions, key=lambda each: each.name != "dispatch")
    if symbol.type == "table":
        return []
    kinds = ("routes", *_RUNNING) if symbol.type == "endpoint" else _RUNNING
    # A page only links to the URLs in it, and each database's schema may have the same table.
    types = ("function", "file", "table", "endpoint" if symbol.key else "")
    found = (each for each in map(_implementation, symbol.targets(*kinds)) if each.type in types)
    distinct: dict[object, Symbol] = {}
    for each in found:
        distinct.setdefault(each.name.lower() if each.type == "table" else each, each)
    return list(distinct.values())


def _is_action(method: Symbol) -> bool:
    """`get` and `perform_create` are, and `get_queryset` is a hook."""
    return bool(said := words(method.name)) and _ACTIONS.issuperset(said)


def _implementation(function: Symbol) -> Symbol:
    """An abstract method's only implementation, or else the function itself."""
    is_abstract = "abstractmethod" in function.marks or (
        function.owner is not None and function.owner.role in ("interface", "protocol", "trait")
    )
    return function.heirs[0] if is_abstract and len(function.heirs) == 1 else function


def _cost(caller: Symbol, symbol: Symbol) -> float:
    """How far from the point of a flow one more call leads."""
    if caller.type == "class":
        return 0.5 if _is_action(symbol) and symbol.owner is caller else 1.75
    if caller.type == "endpoint" and symbol in caller.targets("routes"):
        return 0
    if symbol.type in ("table", "endpoint"):
        return 0.75
    first, last = symbol.node.get("lineRange", (0, _SHORT_LINES))
    is_slight = last - first < _SHORT_LINES and not symbol.targets(CALLS)
    return 1 + is_slight + 2 * bool(_PLUMBING.search(symbol.path))


def _lies_apart(route: Symbol, handler: Symbol) -> bool:
    """Whether a route is declared away from its handler, and not as its decorator."""
    first, last = handler.node.get("lineRange", (1, 1))
    return route.path != handler.path or not first - 3 <= route.node["lineRange"][1] <= last


def _is_entity(symbol: Symbol) -> bool:
    """A class that is stored in a table, or else one that is kept where models are."""
    if symbol.type != "class":
        return False
    if symbol.targets("defines_schema"):
        return True
    if _NOT_ENTITIES.search(symbol.name):
        return False
    is_kind = any(name.endswith(("Enum", "Choices")) for name in symbol.ancestry())
    return not (is_kind or symbol.role == "enum" or _ENTITY_PLACES.isdisjoint(words(symbol.path)))
