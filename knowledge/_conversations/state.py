"""What one command must leave for the next: where the user is, cooldowns and open proposals."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from ...schemas._errors import InsightError
from .store import Store, checked
from .values import SplitProposal, UpdateProposal

VERSION = 1
_PATH = "state.json"


class State(msgspec.Struct, rename="camel"):
    version: int = VERSION
    """Of every file in the store."""
    current: str | None = None
    last_splits: dict[str, int] = {}
    """Each conversation's turn count when it last split."""
    tidied: dict[str, str] = {}
    """The digest of each summary as it was last tidied, so that none is paid for twice."""
    summarised: dict[str, int] = {}
    """How many of each conversation's records its summary covers."""
    splits: list[SplitProposal] = []
    updates: list[UpdateProposal] = []


def read_state(store: Store) -> State:
    state = checked(store, _PATH, store.read_json(_PATH) or {}, State)
    if state.version > VERSION:
        raise InsightError(f"{store.location(_PATH)} is from a later Insight. Upgrade to use it.")
    return state


@contextmanager
def changing_state(store: Store) -> Iterator[State]:
    with store.locked():
        state = read_state(store)
        yield state
        store.write_json(_PATH, msgspec.to_builtins(state))
