"""One long conversation through the installed command, with every reply of the model scripted."""

import json

from support.building import run_cli
from support.conversations import job_of, note_for, run_json, section
from support.model_server import Failure, Reply

TOTAL = "`Cart.total` (shop/cart.py:7) adds the tax."
RATE = "税率在 `rate` (shop/tax.py:1)。"
ROUNDING = "Nothing rounds it (shop/rounding.py:3)."


def note(request):
    return note_for(request.text)


def propose_rounding(request):
    here = json.loads(section(request.text, "This conversation"))["id"]
    proposal = {"parentId": here, "label": "Rounding", "reason": "A side question."}
    return Reply(tools=[("propose_branch", proposal)])


# Each line that the user types, with the job and the reply of each request that it causes.
SCRIPT = {
    "I review this. How does Cart.total work?": [
        ("answer", Reply(tools=[("explain", {"node": "Cart.total"}), ("callers", {"node": "x"})])),
        ("answer", Failure(529)),
        ("answer", Reply("It is some other thing", broken="reset")),
        ("answer", TOTAL),
        ("summary", note),
        ("profile", {"updates": [{"path": "role", "value": "reviewer"}]}),
    ],
    "/confirm": [],
    "如果我修改rate会有什么影响？": [
        ("answer", Reply(tools=[("impact", {"node": "rate"})])),
        ("answer", RATE),
        ("summary", Failure(400)),
        ("profile", note),
    ],
    "Who draws the cart?": [("answer", Reply("It is drawn", stop_reason="max_tokens"))],
    "Go on": [("answer", "In web/view.ts:1."), ("summary", note), ("profile", note)],
    "By the way, is it rounded?": [
        ("answer", propose_rounding),
        ("answer", "That deserves a branch."),
        ("summary", Failure(400)),
        ("profile", note),
    ],
    "/confirm ": [("scope", note), ("summary", note), ("tidy", note)],
    "Where?": [("answer", ROUNDING), ("summary", note), ("profile", Failure(400))],
    "/switch shop": [("tidy", Failure(400))],
    "Thanks": [("answer", "You are welcome."), ("summary", note), ("profile", note)],
}


def test_tool_calls_branches_and_failures_in_one_chat(root, server):
    jobs, replies = zip(*(each for line in SCRIPT.values() for each in line), strict=True)
    server.script(*replies)
    done = run_cli("chat", "--llm", "--json", cwd=root, input="\n".join(SCRIPT), timeout=120)
    outcome = json.loads(done.stdout)
    assert [job_of(each.text) for each in server.requests] == list(jobs)
    assert (done.returncode, outcome["failures"]) == (1, 1)
    total, _, rate, cut_off, _, aside, _, rounding, _, thanks = outcome["results"]

    # The model is given each tool's result, and a broken reply leaves no trace.
    explained, refused = server.requests[1].body["messages"][-1]["content"]
    assert "self.net() * rate()" in explained["content"] and refused["is_error"]
    assert [each["failed"] for each in total["toolCalls"]] == [False, True]
    assert (total["answer"], total["skill"], total["warnings"]) == (TOTAL, "explain", [])
    assert (rate["answer"], rate["skill"], len(rate["warnings"])) == (RATE, "assess", 1)
    assert "cut off" in cut_off["error"]
    assert [each["suggestedLabel"] for each in aside["proposals"]] == ["Rounding"]
    assert "[unverified: no such file in the project]" in rounding["answer"]
    assert (thanks["conversation"]["label"], thanks["conversation"]["turnCount"]) == ("shop", 5)

    # The summary has every question once, whatever failed, and the branch started from all of them.
    questions = [line for line in SCRIPT if not line.startswith("/") and line != "Where?"]
    learned = [f"Learned: {each}" for each in questions[::-1]]
    shop, branch = (run_json(root, "chat", "show", name) for name in ("shop", "Rounding"))
    assert shop["summary"].splitlines() == [*learned, "Tidied."]
    [in_branch] = [each.text for each in server.requests if each.text.endswith("says:\nWhere?")]
    assert section(in_branch, "Inherited summaries").splitlines() == [*learned[1:], "Tidied."]
    assert '"role": "reviewer"' in section(in_branch, "Profile")
    assert (branch["summary"], branch["scope"]) == ("Learned: Where?", "About Rounding, not shop.")
    assert [each["content"] for each in shop["records"] if each["role"] == "user"] == questions
    assert [each["role"] for each in shop["records"][4:7]] == ["user", "assistant", "system"]
