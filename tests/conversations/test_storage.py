"""The files of conversations, and the store that they go through."""

import json
import threading
import uuid
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight import InsightError
from insight.knowledge.conversations import Conversations, FileStore, Record, Store

TIME = "2030-01-01T00:00:00.000Z"


class DictStore(Store):
    def __init__(self):
        self.files, self.folders = {}, set()

    def read_text(self, path):
        return self.files.get(path)

    def write_text(self, path, text):
        self.files[path] = text

    def append_line(self, path, line):
        self.files[path] = self.files.get(path, "") + line + "\n"

    def make_directory(self, path):
        self.folders.add(path)

    def exists(self, path):
        return path in self.files or path in self.folders

    def list_directories(self, path):
        return sorted({each.split("/")[1] for each in self.files if each.startswith(f"{path}/")})


def test_folders_are_flat_and_start_with_empty_files(base, ids):
    assert {each.name for each in (base / "conversations").iterdir()} == set(vars(ids).values())
    files = {each.name: each.read_text() for each in (base / "conversations" / ids.deep).iterdir()}
    meta = json.loads(files.pop("meta.json"))
    assert files == dict.fromkeys(("memory.md", "scope.md", "index.md", "records.jsonl"), "")
    times = [meta.pop(key) for key in ("createdAt", "updatedAt", "lastActiveAt")]
    assert all(datetime.fromisoformat(each).tzinfo for each in times)
    assert meta == {
        **{"id": str(uuid.UUID(ids.deep)), "parentId": ids.a, "children": [], "refs": []},
        **{"label": "deep", "index": 0, "scope": None, "status": "active", "depth": 2},
        **{"turnCount": 0, "metadata": {}, "tags": []},
    }


@pytest.mark.parametrize("name", ["memory", "scope", "index"])
def test_each_markdown_file_is_read_written_and_editable_by_hand(talk, base, ids, name):
    file = base / "conversations" / ids.a / f"{name}.md"
    getattr(talk.memory, f"write_{name}")(ids.a, "# Café\n")
    assert file.read_text("utf-8") == "# Café\n"
    for data in ("\ufeff# Thé\r\n".encode(), "# Thé\r\n".encode("utf-16")):
        file.write_bytes(data)
        assert getattr(talk.memory, f"read_{name}")(ids.a) == "# Thé\n"


def test_a_record_is_one_line_of_json(talk, base, ids):
    talk.memory.append_record(ids.a, Record("user", "one\ntwo", TIME))
    talk.memory.append_record(ids.a, Record("system", "x", TIME, {"k": 1}))
    lines = (base / "conversations" / ids.a / "records.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [
        {"role": "user", "content": "one\ntwo", "timestamp": TIME},
        {"role": "system", "content": "x", "timestamp": TIME, "metadata": {"k": 1}},
    ]


@given(st.lists(st.text() | st.sampled_from(["\r\n", "\u2028", "\x85", "\ufeff"]), max_size=5))
def test_any_records_come_back_in_the_order_written(contents):
    talk = Conversations(DictStore())
    id = talk.tree.create_root().id
    for content in contents:
        talk.memory.append_record(id, Record("user", content, TIME))
    assert [each.content for each in talk.memory.read_records(id)] == contents


def test_a_last_line_cut_anywhere_loses_no_other_record(talk, base, ids):
    log = base / "conversations" / ids.a / "records.jsonl"
    for content in ("first", "déjà 見た"):
        talk.memory.append_record(ids.a, Record("user", content, TIME))
    whole = log.read_bytes()
    for end in range(whole.index(b"\n") + 2, len(whole) - 1):
        log.write_bytes(whole[:end])
        talk.memory.append_record(ids.a, Record("user", "next", TIME))
        records, damaged = talk.memory.read_log(ids.a)
        assert ([each.content for each in records], damaged) == (["first", "next"], 1)


def test_whatever_is_missing_reads_as_nothing(base):
    store = FileStore(base)
    assert (store.read_text("a"), store.read_json("a"), store.exists("a")) == (None, None, False)
    assert store.read_lines("a") == store.list_directories("a") == []
    assert not base.exists()


def test_writes_create_their_parents(base):
    store = FileStore(base)
    store.write_json("d/j/a.json", {"é": [1]})
    store.write_text("d/t/a.txt", "one\n\n  \ntwo\n")
    store.append_line("d/l/a.txt", "one")
    store.make_directory("d/m/n")
    store.write_text("d/file", "")
    assert store.read_json("d/j/a.json") == {"é": [1]}
    assert store.read_lines("d/t/a.txt") == ["one", "two"]
    assert store.read_text("d/l/a.txt") == "one\n"
    assert store.exists("d/m/n")
    assert store.list_directories("d") == ["j", "l", "m", "t"]


def test_a_write_that_fails_leaves_the_old_file(talk, ids, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    talk.memory.write_memory(ids.a, "old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InsightError, match="space"):
        talk.memory.write_memory(ids.a, "new")
    assert talk.memory.read_memory(ids.a) == "old"


@pytest.mark.parametrize("id", ["", "..", "../../etc", "abc", f"{uuid.UUID(int=1)}/.."])
def test_an_id_that_is_not_a_uuid_is_refused(talk, id):
    for operation in (talk.tree.get, talk.tree.archive, talk.memory.read_memory):
        with pytest.raises(InsightError, match="not a UUID"):
            operation(id)


def test_no_path_or_link_leads_out_of_the_store(talk, base, ids, tmp_path):
    (outside := tmp_path / "outside.md").write_text("private")
    (link := base / "conversations" / ids.a / "memory.md").unlink()
    link.symlink_to(outside)
    for operation in (talk.memory.read_memory, lambda id: talk.memory.write_memory(id, "x")):
        with pytest.raises(InsightError, match="symbolic link"):
            operation(ids.a)
    with pytest.raises(InsightError, match="outside"):
        FileStore(base).write_text("../outside.md", "x")
    assert outside.read_text() == "private"


@pytest.mark.parametrize("text", ["{", "[]", '{"id": 1}'])
def test_damaged_metadata_is_named(talk, base, ids, text):
    (base / "conversations" / ids.a / "meta.json").write_text(text)
    with pytest.raises(InsightError, match=f"{ids.a}/meta.json is damaged"):
        talk.tree.list_all()


def test_everything_goes_through_a_store_of_ones_own(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    talk = Conversations(store := DictStore(), model, min_turns=1)
    id = talk.tree.create_root().id
    assert talk.after_turn(id, "Why?", "Because.").memory_updated
    child = talk.confirm_split(talk.propose_split(id, "Side", "It is one.").id)
    assert Conversations(store).assemble(child.id).memories == ["Learned: Why?"]
    assert list(tmp_path.iterdir()) == []


def test_writers_at_once_lose_no_child_and_no_turn(reopen, talk, ids):
    def work():
        own = reopen()
        for _ in range(3):
            own.tree.create_child(ids.c, "child")
            own.after_turn(ids.c, "q", "a")

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    parent = talk.tree.get(ids.c)
    assert [talk.tree.get(each).index for each in parent.children] == list(range(12))
    assert (parent.turn_count, len(talk.memory.read_records(ids.c))) == (12, 24)
