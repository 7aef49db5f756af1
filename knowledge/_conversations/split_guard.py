"""Keeps a model from splitting a conversation too early or too often."""

from ...schemas._errors import InsightError
from .state import changing_state, read_state
from .store import Store
from .tree import Tree
from .values import SplitCheck


class SplitGuard:
    def __init__(self, store: Store, tree: Tree, min_turns: int, cooldown_turns: int) -> None:
        self._store, self._tree = store, tree
        self._min_turns, self._cooldown_turns = min_turns, cooldown_turns

    def check_can_split(self, id: str) -> SplitCheck:
        try:
            turns = self._tree.require(id).turn_count
        except InsightError as error:
            return SplitCheck(False, str(error))
        if turns < self._min_turns:
            reason = f"A split needs {self._min_turns} turns, and this conversation has {turns}."
            return SplitCheck(False, reason)
        last = read_state(self._store).last_splits.get(id)
        if last is not None and turns - last < self._cooldown_turns:
            reason = (
                f"A split needs {self._cooldown_turns} turns since the last one, "
                f"and there have been {turns - last}."
            )
            return SplitCheck(False, reason)
        return SplitCheck(True)

    def require(self, id: str) -> None:
        """Raise the reason for a refusal."""
        if reason := self.check_can_split(id).reason:
            raise InsightError(reason)

    def record_split(self, id: str, turn_count: int) -> None:
        """Start this conversation's cooldown."""
        self._tree.require(id)
        with changing_state(self._store) as state:
            state.last_splits[id] = turn_count
