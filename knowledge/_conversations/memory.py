"""What each conversation remembers: its summary, scope, index of children and raw turns."""

import json
from contextlib import suppress

import msgspec

from .store import Store
from .tree import Tree, path_of
from .values import Policy, Record

_RECORDS = "records.jsonl"


def first_line(summary: str) -> str:
    return summary.strip().partition("\n")[0].lstrip("#").strip()


class Memory:
    def __init__(self, store: Store, tree: Tree) -> None:
        self._store, self._tree = store, tree

    def read_memory(self, id: str) -> str:
        return self._read(id, "memory.md")

    def write_memory(self, id: str, text: str) -> None:
        self._store.write_text(self._path(id, "memory.md"), text)

    def read_scope(self, id: str) -> str:
        return self._read(id, "scope.md")

    def write_scope(self, id: str, text: str) -> None:
        self._store.write_text(self._path(id, "scope.md"), text)

    def read_index(self, id: str) -> str:
        return self._read(id, "index.md")

    def write_index(self, id: str, text: str) -> None:
        self._store.write_text(self._path(id, "index.md"), text)

    def append_record(self, id: str, record: Record) -> None:
        line = json.dumps(msgspec.to_builtins(record), ensure_ascii=False)
        self._store.append_line(self._path(id, _RECORDS), line)

    def read_records(self, id: str) -> list[Record]:
        """Read the records in order, skipping any line that is not one."""
        return self.read_log(id)[0]

    def read_log(self, id: str) -> tuple[list[Record], int]:
        """The records, and how many lines are not records. A crash can leave half of one."""
        lines, records = self._store.read_lines(self._path(id, _RECORDS)), []
        for line in lines:
            with suppress(msgspec.DecodeError, RecursionError):
                records.append(msgspec.json.decode(line, type=Record))
        return records, len(lines) - len(records)

    def inherited(self, id: str, policy: Policy) -> list[str]:
        """The summaries that a conversation starts from, leaving out empty ones."""
        ancestors, tag = self._tree.get_ancestors(id), self._tree.require(id).scope
        sources = {"minimal": [], "full": ancestors[::-1]}.get(policy, ancestors[:1])
        if policy == "scoped" and tag is not None:
            sources += [each for each in self._tree.get_siblings(id) if each.scope == tag]
        return [text for each in sources if (text := self.read_memory(each.id)).strip()]

    def refresh_parent_index(self, id: str) -> None:
        with self._store.locked():
            parent_id = self._tree.require(id).parent_id
            if not (parent := parent_id and self._tree.get(parent_id)):
                return
            bullets = []
            for child in self._tree.get_each(parent.children):
                opening = first_line(self.read_memory(child.id))
                bullets.append(f"- {child.label}: {opening}\n" if opening else f"- {child.label}\n")
            self.write_index(parent.id, "".join(bullets))

    def _read(self, id: str, name: str) -> str:
        return self._store.read_text(self._path(id, name)) or ""

    def _path(self, id: str, name: str) -> str:
        return path_of(self._tree.require(id).id, name)
