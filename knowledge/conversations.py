"""Branching conversations with three levels of memory, for any model and any store.

    from insight.knowledge.conversations import Conversations, Field, FileStore

    schema = {"goals": Field("array", default=[], bubbleable=True)}
    with Conversations(FileStore("notes"), model, schema=schema) as talk:
        root = talk.tree.create_root("Billing")
        talk.after_turn(root.id, "Where is tax added?", "In Cart.total.")
        branch = talk.prepare_child_spawn(root.id, "Rounding")
        print(talk.assemble(branch.id).memories)

`model` is a function from a prompt to text. Failures that a user can act on are InsightError.
"""

from ._conversations.engine import Conversations
from ._conversations.store import FileStore, Store
from ._conversations.tools import run_tool, tool_definitions
from ._conversations.values import (
    Bootstrap,
    Change,
    Context,
    Conversation,
    Field,
    Policy,
    Record,
    Skill,
    SplitCheck,
    SplitProposal,
    StepError,
    TurnResult,
    UpdateProposal,
)

__all__ = [
    "Bootstrap",
    "Change",
    "Context",
    "Conversation",
    "Conversations",
    "Field",
    "FileStore",
    "Policy",
    "Record",
    "Skill",
    "SplitCheck",
    "SplitProposal",
    "StepError",
    "Store",
    "TurnResult",
    "UpdateProposal",
    "run_tool",
    "tool_definitions",
]
