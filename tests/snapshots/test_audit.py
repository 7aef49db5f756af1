"""`insight audit`, against a loopback model."""

import json
import re
from pathlib import Path

from support.building import OUTPUT
from support.model_server import Failure, Reply
from support.prose import edit
from support.repos import write
from support.snapshots import PROJECT, finds_eval

QUESTION = ("audit", "Where do we trust user input?", "--engine", "inline")


def states(report):
    backlog = report["backlog"]
    found = [*backlog["findings"], *backlog["gone"]]
    return sorted((each["path"], each["lineRange"][0], each["state"]) for each in found)


def sent(model):
    return sorted(path for request in model.take() for path in request.paths)


def test_findings_are_new_then_kept_or_gone(new, model):
    first = new.audit("--matrix")
    assert sent(model) == sorted(set(PROJECT) - {"app/__init__.py"})
    assert states(first) == [("app/db.py", 4, "new"), ("app/money.py", 4, "new")]
    assert first["backlog"]["status"] == "final"
    markdown, sarif = (Path(each).read_text() for each in first["reports"])
    for words in ("| Code injection | 1 | 0 | 1 |", "## High (1)", "eval(clean(sql))", "| x |"):
        assert words in markdown
    result = json.loads(sarif)["runs"][0]["results"][0]
    where = result["locations"][0]["physicalLocation"]
    assert (where["artifactLocation"]["uri"], where["region"]["startLine"]) == ("app/db.py", 4)
    assert (result["level"], result["baselineState"]) == ("error", "new")
    [rule] = json.loads(sarif)["runs"][0]["tool"]["driver"]["rules"]
    assert result["ruleId"] == rule["id"] and "injection" not in rule["id"]
    assert result["properties"]["theme"] == "Code injection"

    assert states(new.audit()) == [("app/db.py", 4, "kept"), ("app/money.py", 4, "kept")]
    assert sent(model) == []

    edit(new.root, "app/db.py", "def run", "eval('1')\ndef run")
    edit(new.root, "app/money.py", "eval", "float")
    third = new.audit()
    assert "app/urls.py" in third["readPaths"]
    [app] = [each for each in model.requests if "app/views.py" in each.paths]
    assert "app/db.py, which has changed:\ndef run(sql):" in app.text
    assert sent(model) == ["app/db.py", "app/money.py", "app/views.py", "tests/test_db.py"]
    assert states(third) == [
        ("app/db.py", 3, "new"),
        ("app/db.py", 5, "kept"),
        ("app/money.py", 4, "gone"),
    ]
    assert (
        third["backlog"]["findings"][0]["findingId"] == first["backlog"]["findings"][0]["findingId"]
    )
    assert "0 new, 2 kept, 0 stale, 0 gone" in new.text(*QUESTION, "--llm")


def test_a_finding_follows_a_rename_and_goes_with_its_file(new, model):
    new.audit()
    (new.root / "app/money.py").rename(new.root / "app/cash.py")
    assert ("app/cash.py", 4, "kept") in states(new.audit())
    write(new.root, {"app/cash.py": None})
    new("bootstrap")
    assert states(new.audit()) == [("app/cash.py", 4, "gone"), ("app/db.py", 4, "kept")]


def test_questions_do_not_disturb_each_other(new, model):
    new.audit()
    model.take()
    assert new.audit("--only", "tests", question="Is it tested?")["backlog"]["status"] == "final"
    assert sent(model) == ["tests/test_db.py"]
    assert len(new.audit()["backlog"]["findings"]) == 2
    assert len(new.audit("--full")["readPaths"]) == len(PROJECT)
    assert sent(model) == []
    new.audit("--no-cache")
    assert len(sent(model)) == len(PROJECT) - 1


def test_only_quotes_that_are_there_are_kept(new, model):
    def respond(request):
        if "app/db.py" not in request.paths:
            return {"findings": []}
        real = finds_eval(request)["findings"][0]
        faults = [{"quote": "os.system(sql)"}, {"path": "../x"}, {"quote": " "}, {"priority": 3}]
        twice = {"quote": "clean", "startLine": 2}
        miscounted = {"startLine": 40, "quote": "def run(sql):\n\n  return eval(clean(sql))"}
        return {"findings": [real | each for each in (*faults, twice, miscounted)]}

    model.respond = respond
    report = new.audit()
    assert [each["lineRange"] for each in report["backlog"]["findings"]] == [[3, 4]]
    assert len(report["rejected"]) == 5


def test_nothing_is_sent_without_consent(new, model):
    before = new.everything()
    assert "--llm" in new.refusal(*QUESTION)["nextStep"]
    assert new.refusal("audit", " ", "--llm")["code"] == "invalid-lens"
    estimate = new.data(*QUESTION, "--dry-run")["estimate"]
    assert "4|    return eval(clean(sql))" in new.text(*QUESTION, "--show-prompts")
    assert (model.requests, new.everything()) == ([], before)
    assert new.audit()["modelCalls"] == estimate["requests"]


def test_a_cap_holds_and_the_next_run_goes_on(new, model):
    body = "".join(f"value_{n} = {n}\n" for n in range(150))
    write(new.root, {f"part{n}/a.py": f"{body}eval('{n}')\n" for n in range(12)})
    asked, runs = [], []
    while not runs or runs[-1]["backlog"]["status"] != "final":
        runs.append(new.audit("--max-tokens", 9000))
        assert 0 < sum(each.tokens for each in model.requests) <= 9000
        asked += sent(model)
    assert len(runs) > 1
    assert runs[1]["resumed"]
    assert ("cap of 9,000 tokens" in runs[0]["stopped"], runs[-1]["stopped"]) == (True, None)
    assert sum(each["described"] for each in runs) == len(asked)
    assert len(asked) == len(set(asked))
    assert runs[-1]["backlog"]["counts"]["new"] == 14


def test_findings_are_stale_while_the_endpoint_is_down(new, model):
    new.audit()
    new.append("app/db.py")
    model.respond = lambda request: Failure(401)
    assert "resumes" in new.refusal(*QUESTION, "--llm")["nextStep"]
    [report] = (new.root / OUTPUT / "reports").rglob("*.md")
    assert re.search(r"stopped early.*refused the API key.*took \d request", report.read_text())
    assert "0 new, 1 kept, 1 stale, 0 gone. The backlog is **provisional**" in report.read_text()
    model.respond = finds_eval
    assert [state for *_, state in states(new.audit())] == ["kept", "kept"]


def test_findings_are_stale_though_no_batch_could_be_accepted(new, model):
    new.audit()
    new.append("app/money.py")
    report = new.audit("--max-tokens", 10)
    assert states(report) == [("app/db.py", 4, "kept"), ("app/money.py", 4, "stale")]
    assert report["backlog"]["status"] == "provisional"
    write(new.root, {"app/money.py": None, "app/db.py": "x = 1\n"})
    assert "higher --max-tokens" in new.text(*QUESTION, "--llm", "--max-tokens", 10)


def test_a_file_without_a_reply_does_not_hold_up_the_rest(new, model):
    model.respond = lambda r: (
        Reply("", "refusal") if "tests/test_db.py" in r.paths else finds_eval(r)
    )
    report = new.audit()
    assert report["missing"] == [{"path": "tests/test_db.py", "reason": "the model refused"}]
    assert (report["backlog"]["status"], report["batchesAccepted"]) == ("provisional", 4)
    model.take()
    model.respond = finds_eval
    assert new.audit()["backlog"]["status"] == "final"
    assert sent(model) == ["tests/test_db.py"]


def test_an_audit_that_gains_nothing_fails_with_its_cause_and_cost(new, model):
    model.respond = lambda request: "No JSON here."
    refusal = json.dumps(new.refusal(*QUESTION, "--llm"))
    assert re.search(rf"nothing usable.*took {len(model.requests)} requests", refusal)


def test_a_small_context_gets_a_long_file_in_small_parts(new, model, monkeypatch):
    monkeypatch.setenv("INSIGHT_REQUEST_TOKENS", "4096")
    lines = (f"x{n} = {'list' if n % 100 else 'eval'}('{n}')\n" for n in range(1, 1001))
    write(new.root, {"long.py": "".join(lines)})
    found = states(new.audit("--only", "long.py"))
    assert [line for _, line, _ in found] == list(range(100, 1001, 100))
    assert max(len(each.system + each.text) for each in model.requests) < 2.5 * 4096


def test_a_long_file_is_read_to_its_end_in_requests_that_fit(new, model):
    write(
        new.root,
        {
            "long.py": "".join(
                f"x{n} = {'list' if n % 40 else 'eval'}('{n}')\n" for n in range(1, 4001)
            )
        },
    )
    model.respond = lambda request: (
        Failure(413) if len(request.text) > 40_000 else finds_eval(request)
    )
    found = states(new.audit("--only", "long.py"))
    assert [line for _, line, _ in found] == list(range(40, 4001, 40))


def test_secrets_reach_no_prompt_snapshot_or_report(new, model):
    key = "AKIA" + "ABCDEFGHIJKLMNOP"
    write(new.root, {".env": f"KEY={key}\n", "keys.py": f"eval('{key}')  # ``` <b>\n"})
    report = new.audit()
    assert ("keys.py", 1, "new") in states(report)
    assert [each["path"] for each in report["withheld"]] == [".env", "keys.py"]
    written = [Path(each).read_text() for each in (new.path, *report["reports"])]
    assert not any(key in text for text in [*written, *(each.text for each in model.requests)])
    assert "````\neval('[REDACTED]')  # ``` <b>\n````" in written[1]


def test_a_failed_spot_check_makes_the_same_run_full(new, model):
    new.audit()
    new.forge(lambda stored: [r.update(observationDigest="0") for r in stored["records"]])
    report = new.audit()
    assert (report["fullReasons"], report["modelCalls"]) == (["oracle-failed"], 0)
    assert report["backlog"]["status"] == "final"
