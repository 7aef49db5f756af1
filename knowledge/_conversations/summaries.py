"""Updates a conversation's summary, including with the turns that a failed request left out."""

from collections.abc import Callable

from ...schemas._errors import InsightError
from ...storage._digests import digest_of
from .memory import Memory
from .notes import Notes
from .state import changing_state, read_state
from .store import Store
from .values import Record

# How often a summary is asked for, if someone else keeps changing it while the model writes.
_REWRITES = 3


class Summaries:
    def __init__(self, store: Store, memory: Memory, notes: Notes) -> None:
        self._store, self._memory, self._notes = store, memory, notes

    def add_turn(self, id: str, user: str, assistant: str, records: list[Record]) -> None:
        """Summarise a new turn, and any earlier messages that the summary lacks.

        `records` is the log, which ends with this turn. It is empty if it could not be written.
        """
        missed = self._missed(id, records[:-2]) if records else []
        self._rewrite(id, lambda old: self._notes.summary(old, missed, user, assistant))
        if records:
            self._mark_summarised(id, records)

    def catch_up(self, id: str) -> bool:
        """Summarise any answers that the summary lacks. Returns whether there were any."""
        records = self._memory.read_records(id)
        missed = self._missed(id, records)
        if not any(each.role == "assistant" for each in missed):
            return False
        self._rewrite(id, lambda old: self._notes.summary(old, missed))
        self._mark_summarised(id, records)
        return True

    def tidy(self, id: str) -> bool:
        """Have the model tidy the summary. Returns False if it is empty or tidy already."""
        summary = self._memory.read_memory(id)
        if not summary.strip() or read_state(self._store).tidied.get(id) == digest_of(summary):
            return False
        tidied = self._rewrite(id, self._notes.tidied)
        with changing_state(self._store) as state:
            state.tidied[id] = digest_of(tidied)
        return True

    def _missed(self, id: str, records: list[Record]) -> list[Record]:
        # A conversation with no count yet is taken to be summarised up to its last whole answer.
        # That count is saved now, since the request that follows may fail or be killed.
        answered = max((n for n, each in enumerate(records, 1) if _is_answer(each)), default=0)
        with changing_state(self._store) as state:
            start = state.summarised.setdefault(id, answered)
        return [each for each in records[start:] if each.role != "system"]

    def _mark_summarised(self, id: str, records: list[Record]) -> None:
        with changing_state(self._store) as state:
            state.summarised[id] = len(records)

    def _rewrite(self, id: str, rewrite: Callable[[str], str]) -> str:
        for _ in range(_REWRITES):
            new = rewrite(old := self._memory.read_memory(id))
            with self._store.locked():
                if self._memory.read_memory(id) == old:
                    self._memory.write_memory(id, new)
                    return self._memory.read_memory(id)
        raise InsightError("The summary kept changing while the model wrote, so it was left alone.")


def _is_answer(record: Record) -> bool:
    return record.role == "assistant" and not (record.metadata or {}).get("incomplete")
