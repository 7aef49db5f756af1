"""Runs conversations: their context, what follows a turn, switching and splitting.

The store is never locked while the model is asked, and the model's failure loses nothing.
"""

import uuid
from collections.abc import Mapping, Sequence
from typing import Self, TypeVar, get_args

from ...schemas._errors import InsightError
from ...schemas._json import Json
from .events import Event, Events, Listener
from .memory import Memory
from .notes import Complete, Notes
from .profile import Profile
from .profile_updates import DelayedUpdates
from .skills import Skills
from .split_guard import SplitGuard
from .state import changing_state, read_state
from .store import Store
from .summaries import Summaries
from .tree import Tree, valid_label
from .values import (
    Bootstrap,
    Change,
    Context,
    Conversation,
    Field,
    Policy,
    Record,
    SplitProposal,
    TurnResult,
    UpdateProposal,
    now,
)

_Proposal = TypeVar("_Proposal", SplitProposal, UpdateProposal)


class Conversations:
    """A tree of conversations in one store. Making it writes nothing.

    Without a `model`, the steps that need one are left out. As a context manager it writes what
    is still waiting to go into the profile when the block ends.
    """

    def __init__(
        self,
        store: Store,
        model: Complete | None = None,
        *,
        schema: Mapping[str, Field] | None = None,
        policy: Policy = "summary",
        min_turns: int = 3,
        cooldown_turns: int = 5,
        bubble_seconds: float = 0.5,
    ) -> None:
        self._store, self._events = store, Events()
        self._policy: Policy = _valid_policy(policy)
        self._notes = None if model is None else Notes(model)
        self.tree = Tree(store)
        self.memory = Memory(store, self.tree)
        self._summaries = self._notes and Summaries(store, self.memory, self._notes)
        self.profile = Profile(store, schema or {}, self._events)
        self.bubbles = DelayedUpdates(self.profile, self._events, bubble_seconds)
        self.guard = SplitGuard(store, self.tree, min_turns, cooldown_turns)
        self.skills = Skills()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush_bubbles()

    def on(self, event: Event, listener: Listener) -> None:
        """Call `listener` with each Change, UpdateProposal, SplitProposal or StepError."""
        self._events.on(event, listener)

    def off(self, event: Event, listener: Listener) -> None:
        self._events.off(event, listener)

    def on_error(self, listener: Listener) -> None:
        self.on("error", listener)

    def off_error(self, listener: Listener) -> None:
        self.off("error", listener)

    def flush_bubbles(self) -> None:
        self.bubbles.flush()

    def assemble(self, id: str, policy: Policy | None = None) -> Context:
        """What a model should know in this conversation."""
        return Context(
            core=self.profile.read_core(),
            memories=self.memory.inherited(id, _valid_policy(policy or self._policy)),
            current_memory=self.memory.read_memory(id),
            scope=self.memory.read_scope(id),
        )

    def bootstrap(self, id: str) -> Bootstrap:
        return Bootstrap(self.assemble(id), self.tree.require(id))

    def after_turn(
        self,
        id: str,
        user: str,
        assistant: str,
        *,
        metadata: Json | None = None,
        user_is_recorded: bool = False,
    ) -> TurnResult:
        """Record a turn, and update the summary, the profile and the parent's index from it.

        A step that fails emits `error`, and the others still run. `metadata` goes with the answer.
        """
        self.tree.require(id)
        appended = summarised = bubbled = False
        records: list[Record] = []
        with self._events.step("afterTurn.l3"), self._store.locked():
            if not user_is_recorded:
                self.memory.append_record(id, Record("user", user, now()))
            self.memory.append_record(id, Record("assistant", assistant, now(), metadata))
            self.tree.count_turn(id)
            appended, records = True, self.memory.read_records(id)
        if (notes := self._notes) and self._summaries:
            with self._events.step("afterTurn.l2"):
                self._summaries.add_turn(id, user, assistant, records)
                summarised = True
            with self._events.step("afterTurn.l1"):
                core = self.profile.read_core()
                for update in notes.updates(self.profile.schema, core, user, assistant):
                    self.bubbles.offer(update.path, update.value)
                    bubbled = True
        with self._events.step("afterTurn.index"):
            self.memory.refresh_parent_index(id)
        return TurnResult(appended, summarised, bubbled)

    def switch(self, from_id: str, to_id: str) -> Bootstrap:
        """Bring the summary that is being left up to date and tidy it. Bootstrap the target."""
        self.tree.require(from_id)
        self.tree.require(to_id)
        if self._summaries:
            with self._events.step("switch.tidy"):
                for rewrite in (self._summaries.catch_up, self._summaries.tidy):
                    if rewrite(from_id):
                        self.memory.refresh_parent_index(from_id)
        return self.bootstrap(to_id)

    def prepare_child_spawn(
        self,
        parent_id: str,
        label: str,
        *,
        scope: str | None = None,
        tags: Sequence[str] = (),
        metadata: Json | None = None,
    ) -> Conversation:
        """Create a child, list it in its parent's index, and have the model write its scope."""
        child = self.tree.create_child(parent_id, label, scope=scope, tags=tags, metadata=metadata)
        with self._events.step("spawn.index"):
            self.memory.refresh_parent_index(child.id)
        if self._notes:
            with self._events.step("spawn.scope"):
                text = self._notes.scope(self.tree.require(parent_id).label, child.label)
                self.memory.write_scope(child.id, text)
        return child

    def propose_split(
        self, parent_id: str, label: str, reason: str, scope: str | None = None
    ) -> SplitProposal:
        """Save a proposal and emit it. Raises the guard's refusal."""
        self.guard.require(parent_id)
        proposal = SplitProposal(str(uuid.uuid4()), parent_id, valid_label(label), reason, scope)
        same = parent_id, proposal.suggested_label
        with changing_state(self._store) as state:
            others = [e for e in state.splits if (e.parent_id, e.suggested_label) != same]
            state.splits = [*others, proposal]
        self._events.emit("splitProposal", proposal)
        return proposal

    def proposals(self) -> list[SplitProposal | UpdateProposal]:
        """List the proposals that are neither confirmed nor dismissed."""
        state = read_state(self._store)
        return [*state.splits, *state.updates]

    def confirm_split(self, proposal_id: str) -> Conversation:
        """Spawn the child, and start its parent's cooldown."""
        with changing_state(self._store) as state:
            proposal = _pop_proposal(state.splits, proposal_id)
            parent = self.tree.require(proposal.parent_id)
            label = valid_label(proposal.suggested_label)
        self.guard.record_split(parent.id, parent.turn_count)
        return self.prepare_child_spawn(parent.id, label, scope=proposal.suggested_scope)

    def confirm_update(self, proposal_id: str) -> Change:
        with self._store.locked():
            proposal = _pop_proposal(read_state(self._store).updates, proposal_id)
            change = self.profile.confirm_write(proposal.path, proposal.new_value)
            self.dismiss_update(proposal_id)
            return change

    def dismiss_split(self, proposal_id: str) -> None:
        with changing_state(self._store) as state:
            _pop_proposal(state.splits, proposal_id)

    def dismiss_update(self, proposal_id: str) -> None:
        with changing_state(self._store) as state:
            _pop_proposal(state.updates, proposal_id)


def _valid_policy(policy: Policy) -> Policy:
    if policy not in get_args(Policy):
        raise InsightError(f"There is no policy {policy!r}. Use {', '.join(get_args(Policy))}.")
    return policy


def _pop_proposal(proposals: list[_Proposal], id: str) -> _Proposal:
    for position, proposal in enumerate(proposals):
        if proposal.id == id:
            return proposals.pop(position)
    raise InsightError(f"There is no open proposal {id!r}. `insight chat proposals` shows them.")
