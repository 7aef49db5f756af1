"""The tree of conversations. It lives in each one's `meta.json`; their folders lie side by side."""

import re
import uuid
from collections.abc import Sequence

import msgspec
from msgspec import UNSET, UnsetType

from ...schemas._errors import InsightError
from ...schemas._json import Json
from .store import Store, checked, damaged
from .values import Conversation, now, redacted

CORE = "core.json"
FOLDER = "conversations"
MAX_LABEL_CHARACTERS = 200

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class UnknownConversationError(InsightError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no conversation {name!r}. `insight chat list` shows them.")


def path_of(id: str, name: str) -> str:
    if not _UUID.fullmatch(id):
        raise InsightError(f"{id!r} is not a UUID. Give a conversation's id.")
    return f"{FOLDER}/{id}/{name}"


def valid_label(label: str) -> str:
    label = " ".join(redacted(label).split())
    if not 0 < len(label) <= MAX_LABEL_CHARACTERS:
        raise InsightError(f"Give a label of 1 to {MAX_LABEL_CHARACTERS} characters.")
    return label


class Tree:
    def __init__(self, store: Store) -> None:
        self._store = store

    def create_root(self, label: str = "Root") -> Conversation:
        with self._store.locked():
            if any(each.parent_id is None for each in self.list_all()):
                raise InsightError("There is a root already. Create a child of it.")
            root = self._create(None, label, None, (), None)
            if not self._store.exists(CORE):
                self._store.write_json(CORE, {})
            return root

    def create_child(
        self,
        parent_id: str,
        label: str,
        *,
        scope: str | None = None,
        tags: Sequence[str] = (),
        metadata: Json | None = None,
    ) -> Conversation:
        with self._store.locked():
            parent = self.require(parent_id)
            child = self._create(parent, label, scope, tags, metadata)
            self._change(parent_id, children=[*parent.children, child.id])
            return child

    def get(self, id: str) -> Conversation | None:
        path = path_of(id, "meta.json")
        if (stored := self._store.read_json(path)) is None:
            return None
        found = checked(self._store, path, stored, Conversation)
        if found.id != id:
            raise damaged(self._store, path, "its id is not the name of its folder")
        return found

    def require(self, id: str) -> Conversation:
        if found := self.get(id):
            return found
        raise UnknownConversationError(id)

    def get_root(self) -> Conversation:
        for each in self.list_all():
            if each.parent_id is None:
                return each
        raise InsightError("There is no conversation yet. Start one with `insight chat --llm`.")

    def list_all(self) -> list[Conversation]:
        """List all conversations, archived ones too, by depth and then by place among siblings."""
        ids = [name for name in self._store.list_directories(FOLDER) if _UUID.fullmatch(name)]
        return sorted(
            self.get_each(ids), key=lambda each: (each.depth, each.index, each.created_at)
        )

    def get_each(self, ids: Sequence[str]) -> list[Conversation]:
        """Get those of these conversations that exist. A user may have deleted a folder."""
        return [found for id in ids if (found := self.get(id))]

    def get_ancestors(self, id: str) -> list[Conversation]:
        """List its ancestors, from the parent to the root."""
        line = {id: (last := self.require(id))}
        while last.parent_id and (last := self.get(last.parent_id)):
            if last.id in line:
                raise damaged(self._store, path_of(last.id, "meta.json"), "it descends from itself")
            line[last.id] = last
        return list(line.values())[1:]

    def get_siblings(self, id: str) -> list[Conversation]:
        parent_id = self.require(id).parent_id
        parent = self.get(parent_id) if parent_id else None
        return self.get_each([each for each in parent.children if each != id]) if parent else []

    def archive(self, id: str) -> Conversation:
        """Archive a conversation for good, but not its children."""
        return self._change(id, status="archived")

    def add_ref(self, from_id: str, to_id: str) -> Conversation:
        """Link across branches."""
        with self._store.locked():
            source, target = self.require(from_id), self.require(to_id)
            advice = "Link to another branch."
            if from_id == to_id:
                raise InsightError(f"{source.label} cannot link to itself. {advice}")
            if target in self.get_ancestors(from_id):
                raise InsightError(f"{target.label} is an ancestor of {source.label}. {advice}")
            if source in self.get_ancestors(to_id):
                raise InsightError(f"{target.label} is a descendant of {source.label}. {advice}")
            if to_id in source.refs:
                return source
            return self._change(from_id, refs=[*source.refs, to_id])

    def update_meta(
        self,
        id: str,
        *,
        label: str | UnsetType = UNSET,
        scope: str | UnsetType | None = UNSET,
        tags: Sequence[str] | UnsetType = UNSET,
        metadata: Json | UnsetType = UNSET,
        turn_count: int | UnsetType = UNSET,
    ) -> Conversation:
        """Change what is given. A `scope` of None removes the tag."""
        label = label if label is UNSET else valid_label(label)
        given = dict(label=label, scope=scope, tags=tags, metadata=metadata, turnCount=turn_count)  # noqa: C408
        return self._change(id, **{key: each for key, each in given.items() if each is not UNSET})

    def count_turn(self, id: str) -> Conversation:
        with self._store.locked():
            return self._change(id, turnCount=self.require(id).turn_count + 1, lastActiveAt=now())

    def _create(
        self,
        parent: Conversation | None,
        label: str,
        scope: str | None,
        tags: Sequence[str],
        metadata: Json | None,
    ) -> Conversation:
        time = now()
        made = Conversation(
            id=str(uuid.uuid4()),
            parent_id=parent.id if parent else None,
            label=valid_label(label),
            index=len(parent.children) if parent else 0,
            scope=scope,
            depth=parent.depth + 1 if parent else 0,
            metadata=metadata or {},
            tags=list(tags),
            created_at=time,
            updated_at=time,
            last_active_at=time,
        )
        for name in ("memory.md", "scope.md", "index.md", "records.jsonl"):
            self._store.write_text(path_of(made.id, name), "")
        # Last, so that a folder which a crash left unfinished is not a conversation.
        return self._save(made.id, msgspec.to_builtins(made))

    def _change(self, id: str, **changes: object) -> Conversation:
        """Update keys of `meta.json`, keeping any that were added by hand."""
        with self._store.locked():
            self.require(id)
            stored = self._store.read_json(path_of(id, "meta.json"))
            return self._save(id, stored | changes | {"updatedAt": now()})

    def _save(self, id: str, stored: Json) -> Conversation:
        try:
            saved = msgspec.convert(stored, Conversation)
        except msgspec.ValidationError as error:
            raise InsightError(f"A conversation cannot hold that: {error}. Correct it.") from None
        self._store.write_json(path_of(id, "meta.json"), stored)
        return saved
