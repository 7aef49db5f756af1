"""Takes one turn for `ask` or `chat`, and reports what came of it."""

import msgspec

from ...knowledge._conversations.chat import Chat
from ...knowledge._conversations.values import Change, Conversation, StepError, redacted
from ...schemas._json import Json
from ._chat_options import note
from ._chat_text import change_line, proposal_line, step_failure
from ._output import counted


def take_turn(chat: Chat, conversation: Conversation | None, question: str, prefix: str) -> Json:
    """Ask, stream the answer, and report. `prefix` is what the user types before `confirm`."""
    assert chat.model
    changes: list[Change] = []
    failures: list[StepError] = []
    before = chat.talk.proposals()
    chat.talk.on("change", changes.append)
    chat.talk.on_error(failures.append)
    try:
        reply = chat.ask(conversation, question) if conversation else chat.ask_once(question)
    finally:
        chat.talk.off("change", changes.append)
        chat.talk.off_error(failures.append)
    proposals = [each for each in chat.talk.proposals() if each not in before]
    failed = sum(each.problem is not None for each in reply.citations)
    if reply.citations:
        note(f"\n{counted(len(reply.citations), 'citation')} checked, {failed or 'none'} failed.")
    else:
        note("\nThe answer cites no code.")
    for line in (*map(change_line, changes), *map(proposal_line, proposals)):
        note(line)
    if proposals:
        note(f"Use `{prefix}confirm ID` or `{prefix}dismiss ID`.")
    return redacted(
        msgspec.to_builtins(reply)
        | {
            "question": question,
            "conversation": conversation and chat.talk.tree.get(conversation.id),
            "changes": changes,
            "proposals": proposals,
            "warnings": list(map(step_failure, failures)),
            "model": chat.model.name,
            "usage": chat.model.budget.usage,
        }
    )


def note_spending(chat: Chat) -> None:
    if chat.model and chat.model.budget.usage.requests:
        note(f"{chat.model.name} took {chat.model.budget.usage.summary()}.")
