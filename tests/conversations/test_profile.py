"""The shared profile, and how values bubble up to it."""

import json
import queue
from functools import reduce

import pytest

from insight import InsightError
from insight.knowledge.conversations import Change, Conversations, FileStore

DEFAULTS = {"name": "", "done": False, "goals": [], "role": "guest"}


@pytest.mark.parametrize("root_first", [False, True])
def test_init_creates_the_profile_from_the_defaults(talk, base, root_first):
    if root_first:
        talk.tree.create_root()
    assert talk.profile.init() == json.loads((base / "core.json").read_text()) == DEFAULTS


def test_init_loads_what_is_there(talk, reopen):
    talk.profile.write_core("name", "Ada")
    assert reopen().profile.init() == DEFAULTS | {"name": "Ada"}


def test_a_damaged_profile_is_named_and_left_alone(talk, base):
    talk.profile.init()
    (base / "core.json").write_text('{"name": "Ada"')
    with pytest.raises(InsightError, match=r"core\.json is damaged"):
        talk.profile.init()
    assert (base / "core.json").read_text() == '{"name": "Ada"'


def test_reading_by_dotted_path(talk):
    talk.profile.write_core("profile", {"gpa": 3.5})
    talk.profile.read_core("goals").append("not stored")
    assert talk.profile.read_core() == DEFAULTS | {"profile": {"gpa": 3.5}}
    assert talk.profile.read_core("profile.gpa") == 3.5
    for absent in ("age", "nothing", "profile.x.y", "profile.gpa.x"):
        assert talk.profile.read_core(absent) is None


@pytest.mark.parametrize("path", ["nothing", "nothing.deeper", ""])
def test_a_field_outside_the_schema_is_refused(talk, path):
    with pytest.raises(InsightError, match="no field"):
        talk.profile.write_core(path, 1)


@pytest.mark.parametrize("field", ["name", "age", "done", "goals", "profile"])
def test_a_top_level_write_must_match_the_type(talk, field):
    values = [("name", "x"), ("age", 1), ("age", 1.5), ("done", True), ("goals", [])]
    for fits, value in [*values, ("profile", {}), (None, None)]:
        if fits == field:
            assert talk.profile.write_core(field, value).new_value == value
        else:
            with pytest.raises(InsightError, match="is of type"):
                talk.profile.write_core(field, value)


def test_a_nested_write_creates_objects_and_checks_no_type(talk):
    talk.profile.write_core("profile.school.year", 2)
    talk.profile.write_core("age.exact", "unknown")
    assert talk.profile.read_core("profile") == {"school": {"year": 2}}
    assert talk.profile.read_core("age") == {"exact": "unknown"}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("goals.0", "would replace the list"),
        ("profile..x", 1),
        ("profile" + ".x" * 50, 1),
        ("age", float("nan")),
        ("profile.x", object()),
        ("name", "x" * 10_001),
        ("goals", reduce(lambda inner, _: [inner], range(30), [])),
    ],
    ids=range(7),
)
def test_a_write_that_cannot_be_held_loses_nothing(talk, path, value):
    talk.profile.write_core("goals", ["ship"])
    with pytest.raises(InsightError):
        talk.profile.write_core(path, value)
    assert talk.profile.read_core() == DEFAULTS | {"goals": ["ship"]}


def test_listeners_hear_changes_until_they_are_removed(talk, heard):
    talk.profile.write_core("name", "Ada")
    talk.off("change", heard.change.append)
    talk.profile.write_core("name", "Eve")
    assert heard.change == [Change("name", "", "Ada")]
    with pytest.raises(InsightError, match="no event"):
        talk.on("changed", print)


def test_a_field_that_needs_confirmation_is_only_proposed(talk, heard):
    talk.profile.write_core("role", "admin")
    [proposal] = heard.updateProposal
    assert (proposal.path, proposal.old_value, proposal.new_value) == ("role", "guest", "admin")
    assert proposal.id and "confirmation" in proposal.reason
    assert (talk.profile.read_core("role"), heard.change) == ("guest", [])
    talk.profile.confirm_write("role", "admin")
    assert (talk.profile.read_core("role"), len(heard.updateProposal)) == ("admin", 1)
    assert heard.change == [Change("role", "guest", "admin")]


def test_only_bubbleable_fields_reach_the_profile(talk, heard):
    for path, value in {"name": "Ada", "age": 3, "nothing": 1, "profile.gpa": 4}.items():
        talk.bubbles.offer(path, value)
    assert talk.profile.read_core() == DEFAULTS
    talk.flush_bubbles()
    assert talk.profile.read_core() == DEFAULTS | {"name": "Ada", "profile": {"gpa": 4}}
    assert heard.error == []


def test_a_value_is_written_once_its_wait_is_over(reopen):
    talk, changes = reopen(bubble_seconds=0.01), queue.Queue()
    talk.on("change", changes.put)
    talk.bubbles.offer("name", "Ada")
    assert changes.get(timeout=60) == Change("name", "", "Ada")


def test_a_newer_value_restarts_only_its_own_wait_of_half_a_second(talk, base, monkeypatch):
    timers, changes = [], []
    monkeypatch.setattr("threading.Timer.start", lambda timer: timers.append(timer))
    usual = Conversations(FileStore(base), schema=talk.profile.schema)
    usual.on("change", changes.append)
    for path, value in (("name", "Ada"), ("goals", ["ship"]), ("name", "Eve")):
        usual.bubbles.offer(path, value)
    assert [each.interval for each in timers] == [0.5] * 3
    assert [each.finished.is_set() for each in timers] == [True, False, False]
    timers[0].function()
    assert changes == []
    timers[2].function()
    assert changes == [Change("name", "", "Eve")]


def test_the_last_branch_to_speak_wins(talk, model, ids, heard):
    for id, name in ((ids.a, "Ada"), (ids.b, "Eve")):
        model.replies["profile"] = json.dumps({"updates": [{"path": "name", "value": name}]})
        talk.after_turn(id, "q", "a")
    talk.bubbles.flush()
    assert (heard.change, heard.error) == ([Change("name", "", "Eve")], [])


def test_types_and_confirmation_apply_to_what_bubbles(talk, heard):
    for path, value in {"name": 5, "role": "admin", "goals": ["ship"]}.items():
        talk.bubbles.offer(path, value)
    talk.bubbles.flush()
    assert talk.profile.read_core() == DEFAULTS | {"goals": ["ship"]}
    assert [each.source for each in heard.error] == ["bubble"]
    assert [each.new_value for each in heard.updateProposal] == ["admin"]


def test_what_the_profile_has_already_is_not_proposed(talk):
    talk.bubbles.offer("role", "guest")
    talk.bubbles.flush()
    assert talk.proposals() == []


def test_dispose_cancels_and_the_end_of_a_block_flushes(reopen):
    with reopen() as talk:
        talk.bubbles.offer("name", "Ada")
        talk.bubbles.dispose()
        talk.bubbles.offer("goals", ["ship"])
    assert reopen().profile.read_core() == DEFAULTS | {"goals": ["ship"]}
