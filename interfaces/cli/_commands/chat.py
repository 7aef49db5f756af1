"""`insight chat`. Inside a chat, each subcommand is a /command."""

import sys
from contextlib import suppress
from typing import Annotated

from cyclopts import App, Parameter
from msgspec import to_builtins

from ....knowledge._conversations.lookup import proposal_named
from ....knowledge._conversations.transcripts import listing, transcript
from ....knowledge._conversations.values import SplitProposal, redacted
from ....schemas._errors import InsightError
from ....storage._graph_file import decode_json
from .._chat_options import (
    ASKING,
    PLAIN,
    WITH_MODEL,
    AskingOptions,
    InheritOption,
    ModelOptions,
    Options,
    note,
)
from .._chat_text import (
    change_line,
    named,
    proposal_line,
    transcript_lines,
    tree_lines,
    value_text,
)

chat = App(name="chat", help="Talk about the code in branching conversations. It needs --llm.")

Name = Annotated[str, Parameter(help="A conversation's label, a part of it, or its id.")]
NameOrCurrent = Annotated[
    str, Parameter(help="A conversation's label, a part of it, or its id. By default the current.")
]
Label = Annotated[str, Parameter(help="A title of a few words.", required=True)]
ProposalId = Annotated[
    str | None, Parameter(help="The start of its id. It is not needed if only one is open.")
]


@chat.default
def start(*, options: AskingOptions = ASKING) -> int:
    return resume(options=options)


@chat.command
def resume(*name: NameOrCurrent, options: AskingOptions = ASKING) -> int:
    """Take up a conversation, reading questions and /commands until the input ends."""
    from .._chat_loop import converse
    from .._chat_turn import note_spending

    if not options.llm:
        raise InsightError(
            "A chat sends your questions and source to a model. Add --llm to allow that, "
            "or use `insight ask` without one."
        )
    with options.opened() as opened:
        here = opened.switch(opened.begin(_joined(name)))
        note(f"In {named(here)}. /help lists the commands, and /quit leaves.")
        if summary := redacted(opened.talk.memory.read_memory(here.id)).strip():
            note(f"\n{summary}")
        for proposal in opened.talk.proposals():
            note(proposal_line(proposal))
        try:
            outcome = converse(chat, opened, json=options.json)
        finally:
            note_spending(opened)
    options.show(outcome, "")
    # At a terminal the user has seen each failure and gone on. A script has not.
    return int(outcome["failures"] > 0 and not sys.stdin.isatty())


@chat.command(name="list")
def list_(*, options: Options = PLAIN) -> None:
    """Show the tree of conversations, with a star at the current one."""
    with options.opened() as opened:
        found = listing(opened.store)
    empty = "There is no conversation yet. Start one with `insight chat --llm`."
    options.show(to_builtins(found), "\n".join(tree_lines(found)) or empty)


@chat.command
def show(*name: NameOrCurrent, options: Options = PLAIN) -> None:
    """Print a conversation's scope, summary and turns."""
    with options.opened() as opened:
        found = transcript(opened.store, opened.find(_joined(name)).id)
    options.show(to_builtins(found), "\n".join(transcript_lines(found)))


@chat.command
def branch(
    *label: Label,
    parent: Annotated[str | None, Parameter(name="--from")] = None,
    scope: str | None = None,
    inherit: InheritOption = None,
    options: ModelOptions = WITH_MODEL,
) -> None:
    """Start a branch that inherits what was learned, and go there.

    Parameters
    ----------
    parent
        The conversation to branch from. By default the current.
    scope
        A tag. Under --inherit scoped, siblings with the same tag share their summaries.
    """
    with options.opened() as opened:
        source = opened.begin(parent)
        child = opened.branch(source, " ".join(label), scope, inherit)
    options.show(redacted(child), f"Now in {named(child)}, a branch of {source.label}.")


@chat.command
def switch(name: Name, /, *more: Name, options: ModelOptions = WITH_MODEL) -> None:
    """Go to another conversation. A model tidies the summary of the one you leave."""
    with options.opened() as opened:
        target = opened.switch(opened.find(_joined((name, *more))))
    options.show(redacted(target), f"Now in {named(target)}.")


@chat.command
def link(name: Name, target: str | None = None, /, *, options: Options = PLAIN) -> None:
    """Link to a conversation in another branch, whose summary is then known here.

    Parameters
    ----------
    target
        With this, NAME links to TARGET. Without it, the current conversation links to NAME.
    """
    with options.opened() as opened:
        source, other = map(opened.find, (None, name) if target is None else (name, target))
        linked = opened.talk.tree.add_ref(source.id, other.id)
    options.show(redacted(linked), f"{named(linked)} links to {named(other)}.")


@chat.command
def rename(
    *label: Label,
    name: Annotated[str | None, Parameter(name="--in")] = None,
    options: Options = PLAIN,
) -> None:
    """Give a conversation another label.

    Parameters
    ----------
    name
        The conversation to rename. By default the current.
    """
    with options.opened() as opened:
        renamed = opened.talk.tree.update_meta(opened.find(name).id, label=" ".join(label))
        opened.talk.memory.refresh_parent_index(renamed.id)
    options.show(redacted(renamed), f"Renamed to {named(renamed)}.")


@chat.command
def archive(name: Name, /, *more: Name, options: Options = PLAIN) -> None:
    """Close a conversation for good. It can still be read and branched from."""
    with options.opened() as opened:
        archived = opened.archive(opened.find(_joined((name, *more))))
        here = opened.find(None)
    options.show(redacted(archived), f"Archived {named(archived)}. You are in {named(here)}.")


@chat.command
def proposals(*, options: Options = PLAIN) -> None:
    """List the branches and profile changes that wait for your word."""
    with options.opened() as opened:
        found = opened.talk.proposals()
    text = "\n".join(map(proposal_line, found)) or "No proposal is open."
    options.show({"proposals": redacted(found)}, text)


@chat.command
def confirm(id: ProposalId = None, /, *, options: ModelOptions = WITH_MODEL) -> None:
    """Accept a proposal: change the profile, or start the branch and go there."""
    with options.opened() as opened:
        proposal = proposal_named(opened.talk.proposals(), id)
        if isinstance(proposal, SplitProposal):
            child = opened.switch(opened.talk.confirm_split(proposal.id))
            options.show(redacted(child), f"Now in {named(child)}.")
        else:
            change = opened.talk.confirm_update(proposal.id)
            options.show(redacted(change), change_line(change))


@chat.command
def dismiss(id: ProposalId = None, /, *, options: Options = PLAIN) -> None:
    """Turn a proposal down."""
    with options.opened() as opened:
        talk = opened.talk
        proposal = proposal_named(talk.proposals(), id)
        is_split = isinstance(proposal, SplitProposal)
        (talk.dismiss_split if is_split else talk.dismiss_update)(proposal.id)
    options.show(redacted(proposal), "Dismissed.")


@chat.command
def profile(field: str | None = None, /, *value: str, options: Options = PLAIN) -> None:
    """Show what every conversation knows about you, or set a field of it.

    Parameters
    ----------
    field
        role, goals or depth.
    value
        The new value. For goals, give each as one quoted argument.
    """
    with options.opened() as opened:
        core = opened.talk.profile
        if field and value:
            opened.begin(None)
            is_list = field in core.schema and core.schema[field].type == "array"
            change = core.confirm_write(field, _items(value) if is_list else " ".join(value))
            options.show(redacted(change), change_line(change))
        else:
            found = {field: core.read_core(field)} if field else core.read_core()
            lines = (f"{name}: {value_text(each)}" for name, each in found.items())
            options.show(redacted(found), "\n".join(lines))


def _items(words: tuple[str, ...]) -> object:
    if words[0].startswith("["):
        with suppress(ValueError, RecursionError):
            return decode_json(" ".join(words).encode())
    return [word for word in words if word]


def _joined(words: tuple[str, ...]) -> str | None:
    return " ".join(words) if words else None
