"""The tree of conversations."""

import json
import uuid

import pytest

from insight import InsightError
from insight.knowledge.conversations import Record

UNKNOWN = str(uuid.UUID(int=7))


def labels(conversations):
    return [each.label for each in conversations]


def test_the_root_creates_the_profile_if_it_is_absent(talk, base):
    root = talk.tree.create_root()
    assert (root.label, root.parent_id, root.depth) == ("Root", None, 0)
    assert talk.tree.get_root() == root
    assert json.loads((base / "core.json").read_text()) == {}
    with pytest.raises(InsightError, match="root already"):
        talk.tree.create_root()


def test_the_root_keeps_a_profile_that_exists(talk):
    talk.profile.write_core("name", "Ada")
    talk.tree.create_root()
    assert talk.profile.read_core("name") == "Ada"


def test_a_child_joins_its_parent(talk, ids):
    child = talk.tree.create_child(ids.top, "d", scope="s", tags=["t"], metadata={"k": 1})
    assert (child.parent_id, child.depth, child.index) == (ids.top, 1, 3)
    assert (child.scope, child.tags, child.metadata) == ("s", ["t"], {"k": 1})
    assert talk.tree.get(ids.top).children == [ids.a, ids.b, ids.c, child.id]


def test_only_get_accepts_an_unknown_id(talk, ids):
    tree, memory = talk.tree, talk.memory
    assert tree.get(UNKNOWN) is None
    for operation in (
        *(tree.get_ancestors, tree.get_siblings, tree.archive, tree.update_meta),
        *(memory.read_memory, memory.read_records, talk.assemble, talk.bootstrap),
        lambda id: tree.create_child(id, "x"),
        lambda id: tree.add_ref(id, ids.a),
        lambda id: tree.add_ref(ids.a, id),
        lambda id: memory.write_scope(id, "x"),
        lambda id: memory.append_record(id, Record("user", "x", "")),
        lambda id: talk.after_turn(id, "q", "a"),
        lambda id: talk.switch(id, ids.a),
        lambda id: talk.switch(ids.a, id),
        lambda id: talk.guard.record_split(id, 1),
    ):
        with pytest.raises(InsightError, match="no conversation"):
            operation(UNKNOWN)
    assert len(tree.list_all()) == 5


def test_there_is_no_root_at_first(talk):
    assert talk.tree.list_all() == []
    with pytest.raises(InsightError, match="no conversation yet"):
        talk.tree.get_root()


def test_ancestors_and_siblings(talk, ids):
    assert labels(talk.tree.get_ancestors(ids.deep)) == ["a", "top"]
    assert labels(talk.tree.get_siblings(ids.b)) == ["a", "c"]
    assert talk.tree.get_ancestors(ids.top) == talk.tree.get_siblings(ids.top) == []


def test_archiving_marks_one_for_good_and_it_is_still_listed(talk, ids):
    talk.tree.archive(ids.a)
    with pytest.raises(TypeError):
        talk.tree.update_meta(ids.a, status="active")
    assert labels(e for e in talk.tree.list_all() if e.status == "archived") == ["a"]
    assert labels(talk.tree.list_all()) == ["top", "a", "b", "c", "deep"]


def test_a_link_crosses_branches_and_a_repeat_does_nothing(talk, ids):
    linked = talk.tree.add_ref(ids.deep, ids.b)
    assert talk.tree.add_ref(ids.deep, ids.b) == linked == talk.tree.get(ids.deep)
    assert (linked.refs, talk.tree.get(ids.b).refs) == ([ids.b], [])


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [("a", "a", "itself"), ("deep", "top", "an ancestor"), ("top", "deep", "a descendant")],
)
def test_a_link_within_a_line_of_descent_is_refused(talk, ids, source, target, message):
    with pytest.raises(InsightError, match=message):
        talk.tree.add_ref(getattr(ids, source), getattr(ids, target))


def test_updating_changes_only_what_is_given_and_saves_it(talk, reopen, ids):
    assert talk.tree.update_meta(ids.a, label="new").scope == "x"
    got = talk.tree.update_meta(ids.a, scope=None, tags=["t"], metadata={"k": 1}, turn_count=9)
    assert (got.id, got.label, got.scope, got.tags) == (ids.a, "new", None, ["t"])
    assert (got.metadata, got.turn_count) == ({"k": 1}, 9)
    assert reopen().tree.get(ids.a) == got


@pytest.mark.parametrize("change", [{"label": " "}, {"label": "x" * 201}, {"turn_count": -1}])
def test_a_bad_update_changes_nothing(talk, ids, change):
    before = talk.tree.get(ids.a)
    with pytest.raises(InsightError):
        talk.tree.update_meta(ids.a, **change)
    assert talk.tree.get(ids.a) == before


def test_every_change_sets_the_time_and_keeps_keys_added_by_hand(talk, base, ids):
    file, old = base / "conversations" / ids.a / "meta.json", "2001-01-01T00:00:00.000Z"
    for change in (
        lambda: talk.tree.update_meta(ids.a, tags=[]),
        lambda: talk.tree.add_ref(ids.a, ids.b),
        lambda: talk.tree.create_child(ids.a, "x"),
        lambda: talk.tree.archive(ids.a),
    ):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"updatedAt": old, "mine": 1}))
        change()
        assert talk.tree.get(ids.a).updated_at > old
        assert json.loads(file.read_text())["mine"] == 1


def test_a_loop_of_parents_is_reported(talk, base, ids):
    file = base / "conversations" / ids.top / "meta.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"parentId": ids.deep}))
    with pytest.raises(InsightError, match="descends from itself"):
        talk.assemble(ids.a)
