"""The tools through which a model manages conversations. Docstrings are written for the model."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from ...schemas._errors import InsightError
from ...schemas._json import Json
from .._tools import Tool
from .engine import Conversations
from .values import UpdateProposal, redacted

Id = Annotated[str, Meta(description="A conversation's id.")]
Label = Annotated[str, Meta(description="A title of a few words.")]
Scope = Annotated[
    str | None, Meta(description="A one-word tag. Siblings that share it can share summaries.")
]
Path = Annotated[str, Meta(description="A field of the profile, with dots for nested ones.")]


def read_core(talk: Conversations, path: Path = "") -> object:
    """Read the user's profile, which all conversations share, or one value of it."""
    return talk.profile.read_core(path)


def update_core(talk: Conversations, path: Path, value: Any) -> object:
    """Write a value of the user's profile. Some fields are only proposed, for them to confirm."""
    result = talk.profile.write_core(path, value)
    return {"proposal" if isinstance(result, UpdateProposal) else "change": result}


def create_conversation(
    talk: Conversations, parent_id: Id, label: Label, scope: Scope = None
) -> object:
    """Create a branch that inherits from its parent. It is refused if the parent has had too few
    turns, in all or since its last split."""
    talk.guard.require(parent_id)
    child = talk.prepare_child_spawn(parent_id, label, scope=scope)
    talk.guard.record_split(parent_id, talk.tree.require(parent_id).turn_count)
    return child


def list_conversations(talk: Conversations) -> object:
    """List every conversation with its id, label, parent, links and status."""
    return talk.tree.list_all()


def read_summary(talk: Conversations, id: Id) -> object:
    """Read what a conversation has established."""
    return talk.memory.read_memory(id)


def add_ref(talk: Conversations, from_id: Id, to_id: Id) -> object:
    """Link a conversation to one in another branch, which is not its ancestor or descendant."""
    return talk.tree.add_ref(from_id, to_id)


def archive(talk: Conversations, id: Id) -> object:
    """Mark a conversation as finished. Its children stay active. It cannot be undone."""
    return talk.tree.archive(id)


def update_meta(
    talk: Conversations,
    id: Id,
    label: Label | UnsetType = UNSET,
    scope: str | UnsetType | None = UNSET,
    tags: list[str] | UnsetType = UNSET,
) -> object:
    """Change a conversation's label, scope tag or tags. What is left out stays as it is."""
    changed = talk.tree.update_meta(id, label=label, scope=scope, tags=tags)
    talk.memory.refresh_parent_index(id)
    return changed


_READING = (read_core, list_conversations, read_summary)
_WRITING = (update_core, create_conversation, add_ref, archive, update_meta)
TOOLS: dict[str, Tool[Conversations, object]] = {
    function.__name__: Tool(function, writes=function in _WRITING)
    for function in (*_READING, *_WRITING)
}


def tool_definitions() -> list[Json]:
    """The `name`, `description` and `input_schema` of each of the eight tools."""
    return [msgspec.to_builtins(tool.definition) for tool in TOOLS.values()]


def run_tool(conversations: Conversations, name: str, arguments: Json | None = None) -> Json:
    """Run a tool. Returns `{success: true, data?}` or `{success: false, error}`, never raises."""
    try:
        if name not in TOOLS:
            raise InsightError(f"There is no tool {name!r}. Use one of: {', '.join(TOOLS)}.")
        data = redacted(TOOLS[name].bind({} if arguments is None else arguments)(conversations))
    except Exception as error:  # An injected store may raise anything.
        return {"success": False, "error": redacted(str(error) or type(error).__name__)}
    return {"success": True} if data is None else {"success": True, "data": data}
