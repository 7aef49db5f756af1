"""`insight ask`, against the loopback model server."""

import json
import os
import subprocess
import threading

import pytest

from support.building import INSIGHT, OUTPUT
from support.conversations import ANSWER, good_assistant, job_of, run_json, section
from support.model_server import Failure, Reply
from support.repos import git

HOLDING = {
    "See shop/cart.py:7.": ("shop/cart.py", 7, 7),
    "See `shop/cart.py:4-11`, then": ("shop/cart.py", 4, 11),
    "(./shop/cart.py#L7-L8)": ("shop/cart.py", 7, 8),
    r"shop\cart.py:7:5": ("shop/cart.py", 7, 7),
    "Only one tax.py:2": ("shop/tax.py", 2, 2),
    "見るshop/tax.py:1。": ("shop/tax.py", 1, 1),
    "In my notes/(draft)/café.py:2": ("my notes/(draft)/café.py", 2, 2),
    "`Cart.net()` (shop/cart.py:11)": ("shop/cart.py", 11, 11),
    "`rate` (shop/cart.py:8)": ("shop/cart.py", 8, 8),
}
FAILING = {
    "shop/ghost.py:3": "no such file in the project",
    "../shop/shop/tax.py:1": "no such file in the project",
    "shop/tax.py:3": "the file ends at line 2",
    "shop/tax.py:1,9": "the file ends at line 2",
    "`shop/tax.py:2-1`": "not a range of lines",
    "shop/tax.py:0": "not a range of lines",
    "shop/cart.py:3": "nothing is on that line",
    "cart.py:1": "2 files have that name",
    ".env:1": "a file that is never read",
    "`checkout` (shop/cart.py:7": "checkout is not there",
    "web/view.ts:2": "the file has changed since the build",
}
NOT_CITATIONS = "At 10:30, http://a.example/x.py:80, localhost:8000, db.example.com:5432, x[a:2]."


def records(root):
    return [(e["role"], e["content"]) for e in run_json(root, "chat", "show")["records"]]


def test_without_a_model_it_gives_the_explore_answer_and_says_so(run, root, server):
    printed = run("ask", "cart", "total").out
    assert printed.startswith(run("explore", "cart total").out.strip())
    assert "No model is on" in printed
    assert run_json(root, "ask", "cart")["model"] is None
    assert server.requests == []
    assert not (root / OUTPUT / "chat").exists()


def test_the_model_looks_things_up_and_the_turn_is_kept_out_of_git(run, root, server):
    (root / OUTPUT / ".gitignore").write_text("")
    printed = run("ask", "Where is the total?", "--llm")
    assert printed.out == f"{ANSWER}\n"
    assert "2 citations checked, none failed" in printed.err and "4 requests" in printed.err
    assert [job_of(e.text) for e in server.requests] == ["answer", "answer", "summary", "profile"]
    [result] = server.requests[1].body["messages"][2]["content"]
    assert result["content"].startswith("<data-") and "self.net() * rate()" in result["content"]
    assert records(root) == [("user", "Where is the total?"), ("assistant", ANSWER)]
    assert "chat" not in git(root, "status", "--porcelain", "--untracked-files=all")


def test_once_stores_nothing_and_offers_only_the_query_tools(root, server):
    reply = run_json(root, "ask", "Where?", "--llm", "--once")
    assert (reply["answer"], reply["conversation"]) == (ANSWER, None)
    assert reply["usage"]["requests"] == 2
    assert "archive" not in [tool["name"] for tool in server.requests[0].body["tools"]]
    assert not (root / OUTPUT / "chat").exists()


def test_citations_that_hold_are_left_as_they_are(root, server):
    server.script(answer := "\n".join([*HOLDING, NOT_CITATIONS]))
    reply = run_json(root, "ask", "Where?", "--llm", "--once")
    assert reply["answer"] == answer
    assert {(e["filePath"], *e["lineRange"]) for e in reply["citations"]} == set(HOLDING.values())


def test_citations_that_fail_are_marked_on_screen_and_in_the_record(run, root, server):
    (root / "web/view.ts").write_text("// Moved.\n// Down.\nexport function show() {}\n")
    server.script("".join(f"See {each}).\n" for each in FAILING))
    printed = run("ask", "Where?", "--llm")
    marked = "".join(f"See {each} [unverified: {why}]).\n" for each, why in FAILING.items())
    assert printed.out == marked
    assert f"{len(FAILING)} failed" in printed.err
    assert records(root)[1] == ("assistant", marked.strip())


def test_where_the_stream_is_cut_makes_no_difference(run, server):
    text = 'See `rate` (shop/tax.py:19), password = "two words" end'
    expected = run_once(run, server, text)
    assert expected.count("unverified") == expected.count("[REDACTED]") == 1
    for cut in range(2, len(text) - 1, 3):
        # The server sends each reply in two halves.
        padded = "x" * (len(text) - 2 * cut) + f" {text} " + "x" * (2 * cut - len(text))
        assert run_once(run, server, padded).strip("x \n") == expected.strip()


def run_once(run, server, answer):
    server.script(answer)
    return run("ask", "Where?", "--llm", "--once").out


def test_words_are_shown_before_the_reply_ends_and_a_retry_starts_afresh(run, root, server):
    server.script(Reply("one two three four five six seven", broken="reset"), "Whole.")
    printed = run("ask", "Where?", "--llm")
    assert printed.out == "one two three \nWhole.\n"
    assert "starts again" in printed.err
    assert records(root)[1] == ("assistant", "Whole.")


@pytest.mark.parametrize(
    ("question", "skill", "material"),
    [
        ("How does the cart total work?", "explain", "self.net() * rate()"),
        ("Explain what breaks if I change rate", "assess", "shop/tax.py:1"),
        ("I am NEW TO this project", "onboard", "Sells fruit"),
        ("Thanks", None, ""),
        ("Cart.total是怎么工作的？", "explain", "self.net() * rate()"),
        ("請解釋Cart.total的邏輯", "explain", "self.net() * rate()"),
        ("如果我修改rate会有什么影响？", "assess", "shop/tax.py:1"),
        ("我是新人，应该怎么看这个项目？", "onboard", "Sells fruit"),
        ("谢谢", None, ""),
        ("rateを変更したら何が壊れますか", "assess", "shop/tax.py:1"),
        ("Cart.totalの仕組みを教えて", "explain", "self.net() * rate()"),
        ("Cart.total은 어떻게 동작하나요?", "explain", "self.net() * rate()"),
        ("Cart.totalทำงานอย่างไร", "explain", "self.net() * rate()"),
        ("ＥＸＰＬＡＩＮ　Ｃａｒｔ．ｔｏｔａｌ", "explain", "self.net() * rate()"),
    ],
)
def test_built_in_skills_bring_their_material(root, server, question, skill, material):
    assert run_json(root, "ask", question, "--llm", "--once")["skill"] == skill
    brought = section(server.requests[0].text, "Material")
    assert material in brought and bool(brought) == bool(skill)


def test_a_bad_tool_call_is_explained_to_the_model(root, server):
    calls = [
        ("fly", {}),
        ("explain", {}),
        ("explain", {"node": "Nobody"}),
        ("archive", {"id": "x"}),
    ]
    server.script(Reply(tools=[*calls, ("diff", {}), *[("overview", {})] * 4]), "Done.")
    run_json(root, "ask", "Where?", "--llm")
    results = server.requests[1].body["messages"][2]["content"]
    assert [each["is_error"] for each in results] == [True] * 4 + [False] * 4 + [True]
    messages = ["no tool", "Bad arguments", "Nothing in the graph", "not a UUID"]
    assert all(text in each["content"] for text, each in zip(messages, results, strict=False))


def test_a_model_that_never_stops_calling_tools_is_stopped(run, server):
    server.respond = lambda _: Reply(tools=[("search", {"text": "cart"})])
    assert "still calling tools" in run("ask", "Where?", "--llm", code=1).err
    choices = [each.body.get("tool_choice") for each in server.requests]
    assert choices == [None] * 11 + [{"type": "none"}]


def test_secrets_reach_no_request_and_no_answer(run, root, server):
    key = "sk-" + "A1" * 15
    server.script(Reply(tools=[("explain", {"node": "connect"})]), f"It is {key} \x1b[2J.")
    printed = run("ask", f"Is {key} the key?", "--llm").out + run("ask", "And?", "--llm").out
    printed += run("chat", "show").out
    everything = printed + json.dumps([each.body for each in server.requests])
    assert "return password" in everything
    assert [each for each in (key, "hunter2", "\x1b") if each in everything] == []


@pytest.mark.parametrize(
    ("failure", "message", "kept"),
    [
        (Failure(529), "failed 6 times", []),
        (Failure(401), "refused the API key", []),
        (Reply(""), "empty", []),
        (Reply(stop_reason="refusal"), "refused", []),
        (Reply("Half of it", stop_reason="max_tokens"), "cut off", [("assistant", "Half of it")]),
    ],
)
def test_a_failed_call_keeps_the_question_for_the_next_turn(
    run, root, server, failure, message, kept
):
    server.respond = lambda _: failure
    assert message in run("ask", "Where is tax?", "--llm", code=1).err
    *said, (role, why) = records(root)
    assert said == [("user", "Where is tax?"), *kept]
    assert role == "system" and message in why
    server.respond = good_assistant
    server.take()
    assert run_json(root, "ask", "Try again", "--llm")["conversation"]["turnCount"] == 1
    assert "user: Where is tax?" in server.requests[0].text


def test_a_killed_command_keeps_the_question(root, server):
    asked, released = threading.Event(), threading.Event()
    server.respond = lambda _: (asked.set(), released.wait(), "Too late.")[-1]
    with subprocess.Popen([INSIGHT, "ask", "Where?", "--llm"], cwd=root, env=os.environ) as child:
        was_asked = asked.wait(120)
        child.kill()
    released.set()
    assert was_asked and records(root) == [("user", "Where?")]


def test_an_answer_is_kept_when_the_notes_fail(run, root, server):
    server.script(ANSWER)
    server.respond = lambda _: Failure(400)
    printed = run("ask", "Where?", "--llm", "--json")
    first, _ = json.loads(printed.out)["warnings"]
    assert "summary was not updated" in first and first in printed.err
    assert records(root) == [("user", "Where?"), ("assistant", ANSWER)]


def test_the_cap_on_tokens_holds(run, server):
    server.respond = lambda _: Reply(tools=[("explore", {"question": "cart"})] * 8)
    assert "--max-tokens" in run("ask", "Where?", "--llm", "--max-tokens", "20000", code=1).err
    assert 0 < sum(each.tokens for each in server.requests) <= 20_000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([" "], "Give a question"),
        (["x" * 50_001], "Give a question"),
        (["Why?", "--in", "nowhere"], "no conversation 'nowhere'"),
        (["Why?", "--branch", " "], "Give a label"),
        (["Why?", "--once", "--branch", "b"], "Leave out"),
    ],
    ids=range(5),
)
def test_bad_input_sends_nothing(run, server, words, message):
    assert message in run("ask", *words, "--llm", code=1).err
    assert server.requests == []


def test_arguments_that_are_not_valid_text_do_no_harm(run, root):
    run("chat", "branch", "caf\udce9", "--scope", "caf\udce9", "--llm")
    run("chat", "profile", "role", "caf\udce9")
    run("ask", "Explain the caf\udce9 cart", "--llm")
    assert records(root)[0] == ("user", "Explain the caf? cart")


def test_without_a_graph_nothing_is_written(run, root):
    (root / OUTPUT / "knowledge-graph.json").unlink()
    assert "insight build" in run("ask", "Why?", "--llm", code=1).err
    assert not (root / OUTPUT / "chat").exists()
