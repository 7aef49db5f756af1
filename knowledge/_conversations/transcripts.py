"""Reads conversations for display. Nothing here writes, or needs a model."""

from msgspec import Struct, convert

from ...storage._output import OutputFolder
from .._project import Project
from .._queries.context import clipped
from .memory import Memory
from .state import read_state
from .store import ProjectStore, Store
from .tree import Tree
from .values import Conversation, Record, redacted

EXCERPT_CHARACTERS = 200


class ListedConversation(Conversation, frozen=True, kw_only=True):
    excerpt: str
    """The start of its summary."""


class Listing(Struct):
    current: str | None
    conversations: list[ListedConversation]


class Transcript(Struct, rename="camel"):
    conversation: Conversation
    summary: str
    scope: str
    records: list[Record]
    damaged_lines: int


def store_of(project: Project) -> Store:
    """Open a project's conversations. Worktrees share those of the main checkout."""
    return ProjectStore(OutputFolder(project.checkout.output))


def listing(store: Store) -> Listing:
    """List every conversation, without secret values."""
    tree = Tree(store)
    memory = Memory(store, tree)
    entries = []
    for each in tree.list_all():
        excerpt = clipped(
            " ".join(redacted(memory.read_memory(each.id)).split()), EXCERPT_CHARACTERS
        )
        entries.append(convert(redacted(each) | {"excerpt": excerpt}, ListedConversation))
    ids, current = [each.id for each in entries], read_state(store).current
    return Listing(current if current in ids else next(iter(ids), None), entries)


def transcript(store: Store, id: str) -> Transcript:
    """Read all of one conversation, without secret values."""
    tree = Tree(store)
    memory = Memory(store, tree)
    records, damaged = memory.read_log(id)
    summary, scope = memory.read_memory(id), memory.read_scope(id)
    return convert(
        redacted(Transcript(tree.require(id), summary, scope, records, damaged)), Transcript
    )
