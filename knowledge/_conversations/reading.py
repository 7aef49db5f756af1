"""Conversations as they are shown. Nothing here writes, or needs a model."""

from ...schemas._json import Json
from ...storage._output import OutputFolder
from .._project import Project
from .._queries.context import clipped
from .memory import Memory
from .state import read_state
from .store import ProjectStore, Store
from .tree import Tree
from .values import shown

EXCERPT_CHARACTERS = 200


def store_of(project: Project) -> Store:
    """A repository's worktrees share the conversations of its main checkout."""
    return ProjectStore(OutputFolder(project.checkout.output))


def listing(store: Store) -> Json:
    """Every conversation's metadata with the start of its summary, and which is current."""
    tree = Tree(store)
    memory = Memory(store, tree)

    def excerpt(id: str) -> str:
        return clipped(" ".join(shown(memory.read_memory(id)).split()), EXCERPT_CHARACTERS)

    entries = [shown(each) | {"excerpt": excerpt(each.id)} for each in tree.list_all()]
    ids, current = [each["id"] for each in entries], read_state(store).current
    return {
        "current": current if current in ids else next(iter(ids), None),
        "conversations": entries,
    }


def transcript(store: Store, id: str) -> Json:
    """One conversation's metadata, summary, scope and records."""
    tree = Tree(store)
    memory = Memory(store, tree)
    records, damaged_lines = memory.read_log(id)
    return shown(
        {
            "conversation": tree.require(id),
            "summary": memory.read_memory(id),
            "scope": memory.read_scope(id),
            "records": records,
            "damagedLines": damaged_lines,
        }
    )
