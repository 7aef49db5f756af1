"""Context, what follows a turn, switching and spawning."""

from contextlib import suppress
from pathlib import Path

import pytest

from insight import InsightError
from insight.knowledge.conversations import Context, Conversations, FileStore, TurnResult
from support.conversations import note_for, section


@pytest.fixture
def summarised(talk, ids):
    for label, id in vars(ids).items():
        talk.memory.write_memory(id, label.upper())


@pytest.mark.usefixtures("summarised")
def test_assemble_and_bootstrap(talk, ids):
    talk.memory.write_scope(ids.deep, "Only this.")
    context = Context(talk.profile.read_core(), ["A"], "DEEP", "Only this.")
    assert talk.assemble(ids.deep) == talk.bootstrap(ids.deep).context == context
    assert talk.bootstrap(ids.deep).conversation == talk.tree.get(ids.deep)


@pytest.mark.usefixtures("summarised")
@pytest.mark.parametrize(
    ("policy", "name", "expected"),
    [
        ("minimal", "deep", []),
        ("summary", "deep", ["A"]),
        ("summary", "b", ["TOP"]),
        ("full", "deep", ["TOP", "A"]),
        ("scoped", "b", ["TOP", "A"]),
        ("scoped", "c", ["TOP"]),
        ("scoped", "top", []),
        ("full", "top", []),
    ],
)
def test_inheritance(talk, reopen, ids, policy, name, expected):
    for scope in (None, "other"):
        talk.memory.write_memory(talk.tree.create_child(ids.top, "d", scope=scope).id, "D")
    assert reopen(policy=policy).assemble(getattr(ids, name)).memories == expected


def test_empty_summaries_are_skipped(talk, ids):
    talk.memory.write_memory(ids.top, "TOP")
    talk.memory.write_memory(ids.a, " \n")
    assert talk.assemble(ids.deep, "full").memories == ["TOP"]
    assert talk.assemble(ids.deep).memories == []
    with pytest.raises(InsightError, match="no policy"):
        talk.assemble(ids.deep, "everything")


def test_a_turn_runs_its_four_steps(talk, model, ids, heard):
    talk.profile.write_core("name", "Ada")
    talk.memory.write_memory(ids.a, "Before.")
    model.replies["summary"] = "\n# Tax is flat\n\nMore."
    model.replies["profile"] = '```json\n{"updates": [{"path": "goals", "value": ["ship"]}]}\n```'
    assert talk.after_turn(ids.a, "Why?", "Because.") == TurnResult(True, True, True)

    records = talk.memory.read_records(ids.a)
    assert [(e.role, e.content) for e in records] == [("user", "Why?"), ("assistant", "Because.")]
    meta = talk.tree.get(ids.a)
    assert meta.turn_count == 1
    assert meta.last_active_at >= records[1].timestamp > meta.created_at
    assert model.jobs == ["summary", "profile"]
    for prompt in model.prompts:
        assert (section(prompt, "User"), section(prompt, "Assistant")) == ("Why?", "Because.")
    assert section(model.prompts[0], "Summary") == "Before."
    assert '"name": "Ada"' in section(model.prompts[1], "Profile")
    assert talk.memory.read_memory(ids.a) == model.replies["summary"]
    assert talk.memory.read_index(ids.top) == "- a: Tax is flat\n- b\n- c\n"
    assert talk.profile.read_core("goals") == []
    talk.flush_bubbles()
    assert (talk.profile.read_core("goals"), heard.error) == (["ship"], [])


def test_a_turn_at_the_root_that_changes_no_profile(talk, ids, heard):
    assert talk.after_turn(ids.top, "q", "a") == TurnResult(True, True, False)
    assert heard.error == []


@pytest.mark.parametrize("step", ["l3", "l2", "l1", "index"])
def test_a_step_that_fails_does_not_stop_the_others(talk, model, base, ids, heard, step):
    model.replies["profile"] = '{"updates": [{"path": "name", "value": "Ada"}]}'
    if file := {"l3": f"{ids.a}/records.jsonl", "index": f"{ids.top}/index.md"}.get(step):
        (base / "conversations" / file).unlink()
        (base / "conversations" / file).mkdir()
    else:
        model.replies[{"l2": "summary", "l1": "profile"}[step]] = RuntimeError("down")
    assert talk.after_turn(ids.a, "q", "a") == TurnResult(step != "l3", step != "l2", step != "l1")
    [failure] = heard.error
    assert failure.source == f"afterTurn.{step}"
    assert isinstance(failure.error, InsightError if file else RuntimeError)
    assert step == "index" or talk.memory.read_index(ids.top).startswith("- a")
    assert step == "l3" or len(talk.memory.read_records(ids.a)) == 2


@pytest.mark.parametrize("reply", ["No.", "[]", '{"updates": 3}', '{"updates": [{"path": 1}]}'])
def test_updates_that_do_not_parse_are_that_steps_error(talk, model, ids, reply):
    model.replies["profile"], failures = reply, []
    talk.on_error(failures.append)
    assert talk.after_turn(ids.a, "q", "a") == TurnResult(True, True, False)
    talk.off_error(failures.append)
    talk.after_turn(ids.a, "q", "a")
    assert [each.source for each in failures] == ["afterTurn.l1"]


def test_an_empty_reply_does_not_erase_the_summary(talk, model, ids):
    talk.memory.write_memory(ids.a, "Kept.")
    model.replies["summary"] = " \n"
    assert not talk.after_turn(ids.a, "q", "a").memory_updated
    assert talk.memory.read_memory(ids.a) == "Kept."


@pytest.mark.parametrize("failure", [RuntimeError("down"), KeyboardInterrupt()])
def test_a_summary_catches_up_once_after_failed_requests(talk, reopen, model, ids, failure):
    def fail(_):
        raise failure

    model.replies["summary"] = fail
    for turn in ("1", "2"):
        with suppress(KeyboardInterrupt):
            talk.after_turn(ids.a, f"q{turn}", f"a{turn}")
    del model.replies["summary"]
    model.prompts.clear()
    for turn in ("3", "4"):
        reopen().after_turn(ids.a, f"q{turn}", f"a{turn}")
    missed = [section(each, "Earlier messages") for each in model.prompts[::2]]
    assert missed == ["user: q1\n\nassistant: a1\n\nuser: q2\n\nassistant: a2", ""]


def test_a_summary_catches_up_when_it_is_left(talk, model, ids):
    model.replies["summary"] = RuntimeError("down")
    talk.after_turn(ids.a, "q", "a")
    model.replies.clear()
    model.prompts.clear()
    assert talk.switch(ids.a, ids.deep).context.memories == ["Learned: q\nTidied."]
    talk.switch(ids.a, ids.b)
    assert model.jobs == ["summary", "tidy"]
    assert talk.memory.read_index(ids.top).startswith("- a: Learned: q")


def test_a_turn_that_the_model_always_refuses_does_not_stop_the_summary_for_good(talk, model, ids):
    model.replies["summary"] = lambda prompt: "" if "poison" in prompt else note_for(prompt)
    for question in ("poison", *(f"q{n}" for n in range(11))):
        talk.after_turn(ids.a, question, "a")
    assert talk.memory.read_memory(ids.a).count("Learned") == 11


def test_an_edit_made_while_the_model_writes_is_not_lost(talk, model, ids):
    def edited_meanwhile(_):
        del model.replies["summary"]
        talk.memory.write_memory(ids.a, "By hand.")
        return "Out of date."

    model.replies["summary"] = edited_meanwhile
    talk.after_turn(ids.a, "q", "a")
    assert talk.memory.read_memory(ids.a) == "Learned: q\nBy hand."


def test_prompts_hold_no_secrets(talk, model, ids):
    talk.profile.write_core("name", 'password = "hunter2"')
    talk.after_turn(ids.a, "My key is sk-" + "A1" * 15, "a")
    assert [each for each in model.prompts if "hunter2" in each or "A1A1" in each] == []


@pytest.mark.usefixtures("summarised")
def test_switching_tidies_what_is_left_once(talk, model, ids):
    arrived = talk.switch(ids.a, ids.deep)
    assert (arrived.conversation.id, arrived.context.memories) == (ids.deep, ["A\nTidied."])
    talk.switch(ids.a, ids.b)
    assert model.jobs == ["tidy"]


@pytest.mark.usefixtures("summarised")
def test_a_switch_goes_on_when_the_model_fails(talk, model, ids, heard):
    model.replies["tidy"] = RuntimeError("down")
    assert talk.switch(ids.a, ids.b).context.current_memory == "B"
    assert ([e.source for e in heard.error], talk.memory.read_memory(ids.a)) == (
        ["switch.tidy"],
        "A",
    )


@pytest.mark.parametrize("fails", [False, True])
def test_a_spawned_child_is_indexed_and_has_a_scope_unless_the_model_fails(
    talk, model, ids, heard, fails
):
    if fails:
        model.replies["scope"] = RuntimeError("down")
    child = talk.prepare_child_spawn(ids.b, "Tax", scope="s", tags=["t"], metadata={"k": 1})
    assert talk.tree.get(child.id) == child
    assert (child.scope, child.tags, child.metadata) == ("s", ["t"], {"k": 1})
    assert talk.memory.read_index(ids.b) == "- Tax\n"
    assert talk.memory.read_scope(child.id) == ("" if fails else "About Tax, not b.")
    assert [each.source for each in heard.error] == ["spawn.scope"] * fails


def test_without_a_model_its_steps_are_left_out(base, ids):
    assert Conversations(FileStore(base)).after_turn(ids.a, "q", "a") == TurnResult(
        True, False, False
    )


def test_the_example_in_the_manual_runs(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/conversations.md").read_text("utf-8")
    exec(page.split("```python")[1].split("```")[0], names := {"model": model})
    assert names["inherited"] == ["Learned: Where is tax added?"]
    assert len(names["listed"]["data"]) == 2
