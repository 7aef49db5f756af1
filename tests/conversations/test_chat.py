"""`insight chat` and its subcommands, against the loopback model server."""

import json
import shutil

import pytest

from support.building import OUTPUT
from support.conversations import (
    ANSWER,
    good_assistant,
    grow_three_branches,
    job_of,
    run_json,
    section,
)
from support.model_server import Failure, Reply


def asked(server):
    """The opening prompt of each question since the last call."""
    opening = [each.text for each in server.take() if len(each.body["messages"]) == 1]
    return [text for text in opening if job_of(text) == "answer"]


def current(root):
    return run_json(root, "chat", "show")["conversation"]


def test_three_branches_from_end_to_end(run, root, server):
    ids = grow_three_branches(root)
    *_, in_tax, _, in_web, in_rounding = asked(server)
    assert "Where is the total?" in section(in_tax, "Inherited summaries")
    assert section(in_tax, "Its scope") == "About Tax, not shop."
    assert "Is the rate fixed?" not in in_web
    assert "Is the rate fixed?" in section(in_rounding, "Inherited summaries")
    assert "What is a cart?" not in in_rounding

    assert run("chat", "list").out.splitlines()[::2] == [
        f"  {ids['shop'][:8]}  shop (3 turns)",
        f"  {ids['Tax'][:8]}    Tax (2 turns)",
        f"* {ids['Rounding'][:8]}      Rounding (1 turn, links to Web)",
        f"  {ids['Web'][:8]}    Web (1 turn, archived, scope front)",
    ]
    index = root / OUTPUT / "chat/conversations" / ids["shop"] / "index.md"
    assert index.read_text() == (
        "- Tax: Learned: Is the rate fixed?\n- Web: Learned: Who draws the cart?\n"
    )
    shown = run("chat", "show", "tax").out
    assert shown.count(ANSWER) == 2 and "Tidied." in shown

    resumed = run("chat", "resume", ids["Rounding"][:6], "--llm", "--inherit", "full", typed="And?")
    assert "Learned: Is it rounded?" in resumed.err
    [prompt] = asked(server)
    assert "What is a cart?" in section(prompt, "Inherited summaries")
    assert "Who draws the cart?" in section(prompt, "Summaries of linked conversations")
    assert "user: Is it rounded?" in prompt


def test_a_chat_takes_questions_and_commands(run, root, server):
    typed = (
        "\ufeff/help\r\nWhere?\r\n\r\n/branch What's next --inherit minimal\n/api/users is what?\n"
        '/rename "Next  steps"\n/resume SHOP\n/list\n/quit\nNever read'
    )
    printed = run("chat", "--llm", typed=typed).out
    assert printed.count(ANSWER) == 2
    assert "Now in What's next" in printed and "Next steps (1 turn)" in printed
    assert "/archive" in printed and "/confirm" in printed
    _, in_branch = asked(server)
    assert in_branch.endswith("/api/users is what?") and "Inherited" not in in_branch
    assert current(root)["label"] == "shop"


def test_a_line_that_fails_does_not_end_the_chat(run, server):
    server.script(Failure(401))
    typed = 'One?\n/fly\n/switch\n/switch "open\n/list --llm\n/list --json\n/link shop\nTwo?'
    outcome = json.loads(run("chat", "--llm", "--json", typed=typed, code=1).out)
    *failed, answered = outcome["results"]
    assert outcome["failures"] == len([each["error"] for each in failed]) == 7
    assert answered["answer"] == ANSWER


def test_an_interruption_keeps_the_question_and_what_had_arrived(run, root, server, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    server.script(Reply("Let me look.", tools=[("search", {"text": "cart"})]))
    monkeypatch.setattr("insight.knowledge.queries.Codebase.search", interrupt)
    run("chat", "--llm", typed="Where?", code=130)
    kept = [each["content"] for each in run_json(root, "chat", "show")["records"]]
    assert kept == ["Where?", "Let me look.", "Interrupted."]
    assert "incomplete" in run("chat", "show").out


def test_a_chat_needs_consent_and_its_subcommands_need_no_model(run, root, server):
    assert "--llm" in run("chat", typed="Why?", code=1).err
    assert "no conversation yet" in run("chat", "list").out
    assert not (root / OUTPUT / "chat").exists()
    for words in (["branch", "Tax"], ["switch", "shop"], ["branch", "Web"], ["link", "tax", "web"]):
        run("chat", *words)
    assert "Tax (0 turns, links to Web)" in run("chat", "list").out
    assert server.requests == []


def test_the_profile_learns_and_a_role_waits_for_confirmation(run, root, server):
    updates = [{"path": "role", "value": "reviewer"}, {"path": "depth", "value": "brief"}]
    server.script(ANSWER, "Summary.", {"updates": updates})
    said = run("ask", "I review this; be brief", "--llm").err
    assert 'depth is now "brief"' in said and "insight chat confirm" in said
    assert run_json(root, "chat", "profile") == {"role": "", "goals": [], "depth": "brief"}
    assert '"" to "reviewer"' in run("chat", "proposals").out
    run("chat", "confirm")
    run("chat", "profile", "goals", "ship it", "learn")
    server.take()
    run("ask", "And?", "--llm", "--branch", "Side")
    profile = json.loads(section(asked(server)[0], "Profile"))
    assert profile == {"role": "reviewer", "goals": ["ship it", "learn"], "depth": "brief"}
    assert "no field" in run("chat", "profile", "height", "2", code=1).err
    assert "No proposal is open" in run("chat", "confirm", code=1).err


def test_the_model_proposes_branches_once_the_guard_allows(run, root, server):
    def proposing(request):
        if job_of(request.text) != "answer" or len(request.body["messages"]) > 1:
            return good_assistant(request)
        here = {"parentId": json.loads(section(request.text, "This conversation"))["id"]}
        calls = [here | {"label": label, "reason": "A side question."} for label in ("Tax", "Web")]
        return Reply(tools=[("propose_branch", each) for each in calls])

    server.respond = proposing
    turns = [run_json(root, "ask", "And tax?", "--llm") for _ in range(4)]
    assert [len(each["proposals"]) for each in turns] == [0, 0, 0, 2]
    tax, web = turns[-1]["proposals"]
    assert "give an id" in run("chat", "confirm", code=1).err
    run("chat", "dismiss", web["id"])
    run("chat", "confirm", tax["id"][:8], "--llm")
    assert current(root)["label"] == "Tax"
    assert len(run_json(root, "chat", "list")["conversations"]) == 2
    assert run_json(root, "chat", "proposals") == {"proposals": []}


def test_the_model_can_use_the_conversation_tools(run, root, server):
    run("chat", "branch", "Old")
    server.script(Reply(tools=[("update_meta", {"id": current(root)["id"], "label": "New"})]))
    assert run_json(root, "ask", "Call this New", "--llm")["conversation"]["label"] == "New"


def test_an_archived_conversation_is_left_and_can_only_be_branched_from(run, root):
    run("chat", "branch", "Tax")
    assert "You are in shop" in run("chat", "archive", "Tax").out
    for words in (["chat", "switch", "Tax"], ["ask", "Why?", "--in", "Tax", "--llm"]):
        assert "is archived" in run(*words, code=1).err
    run("chat", "branch", "More", "--from", "Tax")
    assert current(root)["depth"] == 2


def test_an_ambiguous_name_lists_its_candidates(run):
    for label in ("Tax rates", "Tax forms"):
        run("chat", "branch", label)
    said = run("chat", "switch", "tax", code=1).err
    assert "Tax rates" in said and "Tax forms" in said
    run("chat", "switch", "tax", "RATES")


def test_a_half_written_line_and_a_deleted_folder_lose_nothing_else(run, root):
    run("ask", "First?", "--llm", "--branch", "Tax")
    folders, here = root / OUTPUT / "chat/conversations", current(root)
    with (folders / here["id"] / "records.jsonl").open("a") as log:
        log.write('{"role": "user", "cont')
    shutil.rmtree(folders / here["parentId"])
    (folders.parent / "state.json").unlink()
    run("ask", "Second?", "--llm")
    shown = run("chat", "show").out
    assert shown.count(ANSWER) == 2 and "1 damaged line" in shown
    assert "Tax (2 turns)" in run("chat", "list").out


@pytest.mark.parametrize("words", [["list"], ["branch", "Tax"]])
def test_a_linked_folder_is_not_followed(run, root, tmp_path, words):
    (outside := tmp_path / "outside").mkdir()
    (root / OUTPUT / "chat").symlink_to(outside)
    assert "symbolic link" in run("chat", *words, code=1).err
    assert list(outside.iterdir()) == []
