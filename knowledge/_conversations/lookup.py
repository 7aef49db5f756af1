"""Finds the conversation or proposal that a user means."""

from collections.abc import Sequence

from ...schemas._errors import InsightError
from .tree import UnknownConversationError
from .values import Conversation, SplitProposal, UpdateProposal, folded

SHORT_ID = 8
# Fewer characters are more likely the start of a word than of an id.
_SHORTEST_ID = 4


def conversation_named(conversations: Sequence[Conversation], name: str) -> Conversation:
    """Find a conversation by its label, the start of its id, or a part of its label."""
    text = folded(" ".join(name.split()))
    found = (
        [each for each in conversations if folded(each.label) == text]
        or [each for each in conversations if _starts(each.id, text)]
        or [each for each in conversations if text and text in folded(each.label)]
    )
    if not found:
        raise UnknownConversationError(name)
    if len(found) > 1:
        candidates = "".join(f"\n  {each.id[:SHORT_ID]}  {each.label}" for each in found)
        raise InsightError(f"{name!r} fits {len(found)} conversations. Give an id:{candidates}")
    return found[0]


def proposal_named(
    proposals: Sequence[SplitProposal | UpdateProposal], name: str | None
) -> SplitProposal | UpdateProposal:
    """Find a proposal by the start of its id. No name is needed if only one is open."""
    found = [each for each in proposals if name is None or _starts(each.id, name.lower())]
    if len(found) == 1:
        return found[0]
    problem = f"{len(found)} proposals are open, so give an id" if found else "No proposal is open"
    if name is not None and not found:
        problem += f" with the id {name!r}"
    raise InsightError(f"{problem}. `insight chat proposals` shows them.")


def _starts(id: str, text: str) -> bool:
    return len(text) >= _SHORTEST_ID and id.startswith(text)
