"""Conversations as text for a terminal."""

import json
from collections.abc import Iterator

from ...knowledge._conversations.lookup import SHORT_ID
from ...knowledge._conversations.transcripts import Listing, Transcript
from ...knowledge._conversations.values import (
    Change,
    Conversation,
    SplitProposal,
    StepError,
    UpdateProposal,
    redacted,
)
from ...knowledge._queries.context import clipped
from ._output import counted

_EXCERPT_CHARACTERS = 80
_DEEPEST_INDENT = 20
_LEFT_UNDONE = {
    "afterTurn.l3": "The answer was not stored",
    "afterTurn.l2": "The turn is stored, but the summary was not updated yet",
    "afterTurn.l1": "The profile was not updated",
    "afterTurn.index": "The parent's index was not updated",
    "spawn.index": "The parent's index was not updated",
    "spawn.scope": "The branch has no scope text",
    "switch.tidy": "The summary was not updated or tidied",
    "bubble": "The profile was not updated",
}


def step_failure(failure: StepError) -> str:
    return f"{_LEFT_UNDONE[failure.source]}: {str(failure.error).removesuffix('.')}."


def named(conversation: Conversation) -> str:
    return f"{conversation.label} ({conversation.id[:SHORT_ID]})"


def value_text(value: object) -> str:
    return json.dumps(redacted(value), ensure_ascii=False)


def change_line(change: Change) -> str:
    return f"Profile: {change.path} is now {value_text(change.new_value)}."


def proposal_line(proposal: SplitProposal | UpdateProposal) -> str:
    if isinstance(proposal, SplitProposal):
        what = f"branch off {value_text(proposal.suggested_label)}. {redacted(proposal.reason)}"
    else:
        old, new = value_text(proposal.old_value), value_text(proposal.new_value)
        what = f"change {proposal.path} in your profile from {old} to {new}."
    return f"Proposal {proposal.id[:SHORT_ID]}: {what}"


def tree_lines(listing: Listing) -> Iterator[str]:
    """Each conversation under its parent, with a star at the current one."""
    by_id = {each.id: each for each in listing.conversations}
    left = dict(by_id)
    # Starting from each in turn also reaches those whose parent's folder was deleted.
    waiting = list(reversed(by_id))
    while waiting:
        if (each := left.pop(waiting.pop(), None)) is None:
            continue
        waiting += reversed(each.children)
        facts = [counted(each.turn_count, "turn")]
        facts += ["archived"] * (each.status == "archived")
        facts += [f"scope {each.scope}"] * bool(each.scope)
        facts += [f"links to {by_id[id].label}" for id in each.refs if id in by_id]
        star = "*" if each.id == listing.current else " "
        indent = "  " * min(each.depth, _DEEPEST_INDENT)
        yield f"{star} {each.id[:SHORT_ID]}  {indent}{each.label} ({', '.join(facts)})"
        if each.excerpt:
            yield f"{'':{SHORT_ID + 4}}{indent}{clipped(each.excerpt, _EXCERPT_CHARACTERS)}"


def transcript_lines(transcript: Transcript) -> Iterator[str]:
    meta = transcript.conversation
    yield f"{meta.label} ({meta.id}), {meta.status}, {counted(meta.turn_count, 'turn')}"
    for title, text in (("scope", transcript.scope), ("summary", transcript.summary)):
        if text.strip():
            yield f"\n--- {title}\n{text.strip()}"
    for record in transcript.records:
        cut = ", incomplete" if (record.metadata or {}).get("incomplete") else ""
        yield f"\n--- {record.role}, {record.timestamp}{cut}\n{record.content}"
    if damaged := transcript.damaged_lines:
        yield f"\nNot shown: {counted(damaged, 'damaged line')} of records.jsonl."
