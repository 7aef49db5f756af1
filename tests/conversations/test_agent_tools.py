"""Skills, and the eight tools through which a model manages conversations."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from insight.knowledge.conversations import Skill, run_tool, tool_definitions

ARGUMENTS = {
    "read_core": ([], ["path"]),
    "update_core": (["path", "value"], []),
    "create_conversation": (["parentId", "label"], ["scope"]),
    "list_conversations": ([], []),
    "read_summary": (["id"], []),
    "add_ref": (["fromId", "toId"], []),
    "archive": (["id"], []),
    "update_meta": (["id"], ["label", "scope", "tags"]),
}


def test_the_first_skill_with_a_keyword_matches_whatever_the_case(talk):
    def register(name, *keywords):
        talk.skills.register(skill := Skill(name, "", keywords, "", str.upper))
        return skill

    first, second = register("first", "Tax", "CAFÉ"), register("second", "rate", "")
    assert talk.skills.match("the RATE of syntax") == talk.skills.match("cafe\u0301") == first
    assert talk.skills.match("rates") == second
    assert talk.skills.match("nothing") is None
    replacement = register("first", "levy")
    assert talk.skills.get_all() == [replacement, second]
    assert talk.skills.match("tax") is None


def test_spaces_do_not_count_in_a_language_that_needs_none(talk):
    talk.skills.register(skill := Skill("tax", "", ("税率", "ภาษีขาย", "a rate"), "", str.upper))
    for message in ("这个税率是多少", "税\u3000率", "ภาษี\u200bขาย", "什么是A RATE呢"):
        assert talk.skills.match(message) == skill
    assert talk.skills.match("separate") is None


def test_each_tool_has_a_definition():
    found = {each["name"]: each for each in tool_definitions()}
    assert found.keys() == ARGUMENTS.keys()
    for name, (required, optional) in ARGUMENTS.items():
        schema = found[name]["input_schema"]
        assert (schema["type"], schema["required"]) == ("object", required)
        assert list(schema["properties"]) == required + optional
        assert found[name]["description"]


def test_the_profile_tools(talk):
    assert run_tool(talk, "update_core", {"path": "name", "value": "Ada"})["success"]
    assert run_tool(talk, "read_core", {"path": "name"}) == {"success": True, "data": "Ada"}
    assert run_tool(talk, "read_core", {"path": "age"}) == {"success": True}
    assert "proposal" in run_tool(talk, "update_core", {"path": "role", "value": "admin"})["data"]
    assert run_tool(talk, "read_core")["data"]["role"] == "guest"
    assert "of type" in run_tool(talk, "update_core", {"path": "age", "value": True})["error"]


def test_creating_a_conversation_passes_the_guard_and_starts_the_cooldown(talk, ids):
    def create():
        return run_tool(
            talk, "create_conversation", {"parentId": ids.b, "label": "T", "scope": "s"}
        )

    assert create() == {"success": False, "error": talk.guard.check_can_split(ids.b).reason}
    talk.tree.update_meta(ids.b, turn_count=3)
    child = create()["data"]
    assert (child["parentId"], child["label"], child["scope"]) == (ids.b, "T", "s")
    assert talk.memory.read_scope(child["id"]) == "About T, not b."
    assert "since the last" in create()["error"]
    assert talk.tree.get(ids.b).children == [child["id"]]


def test_the_tree_tools(talk, ids):
    talk.memory.write_memory(ids.a, "Known.")
    assert run_tool(talk, "read_summary", {"id": ids.a})["data"] == "Known."
    run_tool(talk, "add_ref", {"fromId": ids.a, "toId": ids.b})
    run_tool(talk, "archive", {"id": ids.a})
    run_tool(talk, "update_meta", {"id": ids.a, "label": "new", "tags": ["t"]})
    listed = run_tool(talk, "list_conversations", {})["data"]
    assert [each["label"] for each in listed] == ["top", "new", "b", "c", "deep"]
    changed = [listed[1][key] for key in ("refs", "status", "tags", "scope")]
    assert changed == [[ids.b], "archived", ["t"], "x"]
    assert talk.memory.read_index(ids.top).startswith("- new: Known.")
    assert run_tool(talk, "update_meta", {"id": ids.a, "scope": None})["data"]["scope"] is None


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("fly", {}, "no tool 'fly'"),
        ("archive", {}, "missing required field `id`"),
        ("archive", {"id": "../x"}, "not a UUID"),
        ("read_core", [1], "Bad arguments"),
    ],
)
def test_a_failure_is_returned(talk, name, arguments, message):
    result = run_tool(talk, name, arguments)
    assert result.keys() == {"success", "error"}
    assert not result["success"] and message in result["error"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_no_call_raises_or_damages_the_tree(talk, ids, data):
    name = data.draw(st.sampled_from(sorted(ARGUMENTS)))
    values = st.sampled_from([ids.a, ids.b, "name", "profile.x", None, 1, ["t"]]) | st.text()
    arguments = {key: data.draw(values) for keys in ARGUMENTS[name] for key in keys}
    result = run_tool(talk, name, arguments)
    assert result["success"] == ("error" not in result)
    assert len(talk.tree.list_all()) == 5
