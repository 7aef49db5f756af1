"""`insight ask`."""

from typing import Annotated

from cyclopts import Parameter

from ....knowledge.queries import Codebase
from ....schemas._errors import InsightError
from .._chat_options import ASKING, AskingOptions, note

_NO_MODEL = "No model is on, so this is the `explore` answer. Add --llm for a written one."


def ask(
    question: str,
    /,
    *more: str,
    conversation: Annotated[str | None, Parameter(name="--in")] = None,
    branch: str | None = None,
    once: bool = False,
    options: AskingOptions = ASKING,
) -> None:
    """Ask about the code. With --llm a model answers, and its citations are checked.

    Parameters
    ----------
    question
        What you want to know.
    more
        Further words, so that quotes are optional.
    conversation
        Ask in this conversation, and not in the current one. Give its label or id.
    branch
        Make it a side question, in a new branch with this label that inherits what was learned.
    once
        Ask outside any conversation, and store nothing.
    """
    question = " ".join([question, *more])
    chooses = conversation is not None or branch is not None
    if chooses and once:
        raise InsightError("--once asks outside any conversation. Leave out --in and --branch.")
    if not options.llm:
        answer = Codebase.open(options.root).explore(question)
        answer.notices.append(_NO_MODEL + " No conversation was changed." * chooses)
        options.show(answer.to_json() | {"model": None}, answer.to_text())
        return

    from ....knowledge._conversations.chat import valid_question
    from .._chat_text import named
    from .._chat_turn import note_spending, take_turn

    question = valid_question(question)
    with options.opened() as chat:
        where = None if once else chat.begin(conversation)
        if where and branch is not None:
            where = chat.branch(where, branch, None, options.inherit)
        if where:
            note(f"In {named(where)}")
        try:
            options.show(take_turn(chat, where, question, "insight chat "), "")
        finally:
            note_spending(chat)
