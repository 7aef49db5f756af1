"""What a handler or a job may do beyond its own code: use a table, queue a job, send a request."""

from collections import defaultdict
from collections.abc import Iterable

from .._index.rows import Link
from .application import REMOTE, only_names
from .context import Context
from .path import running_moves

_EFFECTS = frozenset({"reads_from", "writes_to", "publishes"})


class Effects:
    """Follows the links that `path` does from some nodes, and stops at each effect."""

    def __init__(self, context: Context, starts: Iterable[int]) -> None:
        self._onward: dict[int, list[int]] = defaultdict(list)
        self._own: dict[int, list[Link]] = defaultdict(list)
        level = context.index.nodes(starts)
        seen = set(level)
        while level:
            moves = running_moves(context, level)
            ends = context.index.nodes(there for _, there, _ in moves)
            for here, there, link in moves:
                if link.kind == "middleware" or only_names(context, link):
                    continue
                if link.kind in _EFFECTS or (link.kind == "calls" and link.how in REMOTE):
                    self._own[here].append(link)
                elif ends[there].type not in ("endpoint", "table"):
                    self._onward[here].append(there)
            fresh = {there for here in level for there in self._onward[here]} - seen
            seen |= fresh
            level = {key: ends[key] for key in fresh}

    def of(self, *starts: int) -> list[Link]:
        """The effects of some of the starts, or of what they lead to. Guards are not followed."""
        reached, seen = list(dict.fromkeys(starts)), set(starts)
        for key in reached:
            fresh = set(self._onward.get(key, ())) - seen
            seen |= fresh
            reached += fresh
        return [link for key in reached for link in self._own.get(key, ())]
