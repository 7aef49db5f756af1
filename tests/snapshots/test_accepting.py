"""A batch is accepted whole or not at all, and what is accepted stays."""

import copy
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from insight.storage import _store
from support.building import OUTPUT, rebuild
from support.repos import write
from support.snapshots import PROJECT, sealed

RISK = {"type": "risk", "authority": "agent-semantic", "statement": "It is unsafe."}


@pytest.fixture
def batch(shop):
    """The only batch after an edit, with a judgement whose digests were computed outside."""
    shop.append("tools/tool1.py")
    found = shop.batch()
    claims = found["candidateRecords"][0]["claims"]
    claims.append(sealed(claims[0] | RISK))
    return found


def test_one_alteration_rejects_the_whole_batch(shop, batch):
    def record(**changes):
        return lambda b: b["candidateRecords"][0].update(changes)

    def claim(at, seal, **changes):
        def alter(b):
            claims = b["candidateRecords"][0]["claims"]
            claims[at] = seal(claims[at] | changes)

        return alter

    def judgement(**changes):
        return lambda b: b.update(judgements=[shop.judgement("tools/tool1.py", 1) | changes])

    other, lines = "0" * 64, {"startLine": 1, "endLine": 1}
    of_claims = [
        ("invalid-path", {"path": "app/db.py"}),
        ("invalid-path", {"dependsOn": ["../outside"]}),
        ("candidate-content-mismatch", {"sourceContentDigest": other}),
        ("claim-identity-mismatch", {"rangeIdentity": other}),
        ("claim-identity-mismatch", {"sourceRange": lines}),
        ("invalid-range", {"sourceRange": lines | {"endLine": 4}}),
        ("invalid-range", {"sourceRange": lines | {"startLine": 0}}),
        ("claim-lens-mismatch", {"lensId": "other"}),
        ("claim-lens-mismatch", {"lensVersion": "2"}),
        ("claim-lens-mismatch", {"policyVersion": "0"}),
        ("claim-authority-mismatch", {"authority": "inventory-only"}),
        ("claim-authority-mismatch", {"authority": "oracle"}),
        ("empty-claim", {"statement": " "}),
        ("claim-identity-mismatch", {"status": "invalid"}),
    ]
    cases = [
        *[(c, claim(at, seal, **x)) for c, x in of_claims for at, seal in ((0, dict), (1, sealed))],
        ("claim-identity-mismatch", claim(1, dict, statement="It is safe.")),
        ("claim-identity-mismatch", claim(1, dict, claimDigest=other)),
        ("claim-identity-mismatch", claim(1, dict, claimId="claim-0")),
        ("claim-authority-mismatch", claim(1, sealed, authority="content-structured")),
        ("claim-authority-mismatch", claim(0, sealed, statement="Defines the function `safe`.")),
        ("invalid-path", record(path="../outside.py")),
        ("candidate-content-mismatch", record(contentIdentity=other)),
        ("candidate-content-mismatch", record(observationDigest=other)),
        ("candidate-content-mismatch", record(symbols=[])),
        ("invalid-coverage-level", record(coverageLevel="total")),
        ("claim-authority-mismatch", record(evidenceStrength="inventory-only")),
        ("missing-claims", record(claims=[])),
        ("missing-records", lambda b: b.update(candidateRecords=[])),
        ("unknown-batch", lambda b: b.update(batchId="batch-009")),
        ("plan-out-of-date", lambda b: b["plan"].update(samplePaths=[])),
        ("plan-out-of-date", lambda b: b["plan"]["lens"].update(version="2")),
        ("invalid-input", lambda b: b.update(findings=[{"findingId": "a", "priority": "now"}])),
        ("invalid-input", lambda b: b.update(plan=7)),
        ("candidate-content-mismatch", judgement(contentDigest=other)),
        ("invalid-range", judgement(endLine=10**30)),
        ("invalid-path", judgement(path="app/db.py")),
        ("validation-not-passed", lambda b: b.update(validationResult={"status": "fail"})),
        ("validation-not-passed", lambda b: b.pop("validationResult")),
    ]
    before = shop.path.read_bytes()
    for number, (code, alter) in enumerate(cases):
        altered = copy.deepcopy(batch)
        alter(altered)
        assert (number, shop.refusal(*shop.accepting(altered))["code"]) == (number, code)
        assert shop.path.read_bytes() == before
    assert shop.accept(batch)["acceptedPointerAdvanced"]
    [stored] = [each for each in shop.stored["records"] if each["path"] == "tools/tool1.py"]
    assert stored["evidenceStrength"] == "agent-semantic"
    assert [each["status"] for each in stored["claims"]] == ["accepted"] * 2


def test_a_repeat_writes_nothing_and_a_later_edit_voids_the_plan(shop, batch):
    shop.append("tools/tool2.py")
    assert shop.refusal(*shop.accepting(batch))["code"] == "plan-out-of-date"
    write(shop.root, {"tools/tool2.py": PROJECT["tools/tool2.py"]})
    shop.accept(batch)
    before = shop.everything()
    assert shop.accept(batch)["status"] == "duplicate-accepted"
    after = shop.everything()
    assert {p.name for p in after if before.get(p) != after[p]} <= {"build.lock", "cache"}


def test_batches_go_in_order_and_findings_merge_into_one_backlog(new):
    first, second = new.batch(), new.batch() | new("observe", "--batch", "batch-002")
    assert new.refusal(*new.accepting(second))["code"] == "batch-out-of-order"
    found = [{"findingId": "a", "priority": "low", "severity": "grave"}]
    assert new.accept(first | {"findings": found})["backlog"] is None
    unfinished = {"snapshotStatus": "partial", "state": "coverage-gap", "changed": []}
    assert new("status").items() >= unfinished.items()
    plan = new("plan", "--batch-size", 3)
    assert (plan["resumed"], plan["planId"]) == (True, first["plan"]["planId"])
    assert plan["batches"][0]["batchId"] == "batch-002"
    found += [{"findingId": "b", "priority": "high", "path": "app/db.py", "title": "<b>Bad</b>"}]
    new.accept(second | {"findings": found})
    receipt = new.review([])
    assert receipt["backlog"]["status"] == "final"
    assert [each["findingId"] for each in receipt["backlog"]["findings"]] == ["b", "a"]
    assert r"\<b\>Bad" in Path(receipt["reports"][0]).read_text()
    assert new("status")["snapshotStatus"] == "accepted"


def _poison_snapshot(shop, batch):
    def poison(stored):
        [record] = [r for r in stored["records"] if r["path"] == batch["plan"]["samplePaths"][0]]
        record["claims"][0] = sealed(record["claims"][0] | {"statement": "It is perfect."})

    shop.forge(poison)
    assert shop("observe")["oracle"]["status"] == "fail"
    return shop.batch()


def _poison_sample(shop, batch):
    batch["sampleRecords"][0]["observationDigest"] = "0" * 64
    return batch


@pytest.mark.parametrize(
    "poison", [_poison_snapshot, _poison_sample, lambda _, b: b | {"sampleRecords": []}]
)
def test_a_poisoned_or_missing_sample_makes_the_next_plan_full(shop, batch, poison):
    batch = poison(shop, batch)
    before = shop.path.read_bytes()
    assert not shop("plan")["fullRequired"]
    answer = shop.envelope(*shop.accepting(batch))
    assert (answer["data"]["status"], answer["error"]["code"]) == ("invalid", "oracle-failed")
    assert shop.path.read_bytes() == before
    assert shop("plan")["fullReasons"] == ["oracle-failed"]
    assert shop("status")["state"] == "stale"
    shop("bootstrap")
    assert shop("status")["state"] == "fresh"


def test_the_spot_check_catches_a_poisoned_fact_cache(shop):
    with closing(sqlite3.connect(shop.root / OUTPUT / "cache/store.sqlite")) as store, store:
        store.create_function(
            "poisoned", 1, lambda facts: _store.sealed(facts[:-4].replace(b"tool", b"fool"))
        )
        store.execute("UPDATE extracts SET facts = poisoned(facts)")
    shop("bootstrap", "--high-risk")
    assert b"fool" in shop.path.read_bytes()
    assert shop.refusal("snapshot", "bootstrap")["code"] == "oracle-failed"
    shop("bootstrap")
    assert b"fool" not in shop.path.read_bytes()
    assert shop("bootstrap")["status"] == "unchanged"


@pytest.mark.parametrize("what", ["evidence", "snapshot"])
def test_a_failed_write_leaves_the_old_snapshot(shop, batch, what, tmp_path):
    before, task = shop.path.read_bytes(), tmp_path / "task"
    folder = task / "artifacts/knowledge-snapshot/mine"
    obstacle = folder / "snapshot.json"
    obstacle = obstacle if what == "evidence" else shop.path.with_name(".snapshot.json.insight-tmp")
    obstacle.mkdir(parents=True)
    command = (*shop.accepting(batch), "--task-root", task, "--run-id", "mine")
    assert shop.refusal(*command)["code"] == f"{what}-write-failed"
    assert shop.path.read_bytes() == before
    assert not (folder / "receipt.json").exists()
    obstacle.rmdir()
    assert shop.data(*command)["evidence"] == str(folder)


def test_nothing_is_written_outside(new, tmp_path):
    (new.root / OUTPUT / "artifacts").mkdir(parents=True)
    (outside := tmp_path / "outside").mkdir()
    (new.root / OUTPUT / "artifacts/knowledge-snapshot").symlink_to(outside)
    assert new.refusal("snapshot", "bootstrap")["code"] == "evidence-write-failed"
    assert new.refusal("snapshot", "bootstrap", "--run-id", "../x")["code"] == "invalid-path"
    assert list(outside.iterdir()) == []


_DIES = """
import os, signal, sys
from insight.interfaces.cli import main
left, real = [int(sys.argv[1])], os.replace
def step():
    left[0] -= 1
    if left[0] < 0:
        os.kill(os.getpid(), signal.SIGKILL)
os.replace = lambda source, target: (step(), real(source, target), step())
main(sys.argv[2:])
"""


def test_a_kill_at_any_write_loses_no_accepted_batch(new):
    new.accept(new.batch() | {"judgements": [new.judgement("README.md", 1)]})
    before, command = new.path.read_bytes(), new.accepting(new.batch())
    # Before and after each of three files of evidence, and then the snapshot.
    for steps in (0, 3, 5, 6, 7):
        arguments = [sys.executable, "-c", _DIES, steps, *command, "--root", new.root]
        done = subprocess.run(list(map(str, arguments)), capture_output=True, cwd=new.root.parent)
        assert done.returncode == -9, done.stderr
        assert (new.path.read_bytes() == before) == (steps < 7)
    assert new.data(*command)["status"] == "duplicate-accepted"
    assert new("plan")["acceptedBatchIds"] == ["batch-001", "batch-002"]
    assert new.review([])["backlog"]["counts"]["high"] == 1
    assert list(new.root.rglob("*.insight-tmp")) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_and_input_as_users_save_them(new, encoding):
    text = "def é():\n    return 1\n"
    write(new.root, {"a.py": text, "naïve ü.py": text.replace("\n", "\r\n").encode(encoding)})
    batch = new.batch()
    claims = {each["path"]: each["claims"][0] for each in batch["candidateRecords"]}
    assert claims["a.py"]["rangeIdentity"] == claims["naïve ü.py"]["rangeIdentity"]
    command = new.accepting(batch)
    command[-1].write_text(json.dumps(batch, indent=1), encoding, newline="\r\n")
    assert new.data(*command)["status"] == "accepted"


def test_explain_shows_claims_with_their_authority_and_freshness(new):
    def claims(node):
        found = json.loads(new.text("explain", node, "--json"))["claims"]
        return [(c["authority"], c["lineRange"], c["freshness"], c["staleBecause"]) for c in found]

    rebuild(new.root)
    assert claims("run") == []
    new.review([new.judgement("app/db.py", 4)])
    parsed = ("content-structured", [3, 4], "fresh", "")
    assert claims("run") == [("agent-semantic", [4, 4], "fresh", ""), parsed]
    assert "It evaluates its input. (agent-semantic, fresh)" in new.text("explain", "app/db.py")
    assert len(claims("search")) == 1
    new.append("app/text.py")
    assert claims("run") == [("agent-semantic", [4, 4], "stale", "app/text.py has changed"), parsed]
    new("bootstrap", "--lens", "other")
    assert [each[2] for each in claims("run")] == ["stale", "fresh"]
    write(new.root, {"app/db.py": b"\n" + (new.root / "app/db.py").read_bytes()})
    rebuild(new.root)
    assert claims("run")[0] == ("agent-semantic", [5, 5], "stale", "its file has changed")
    new.review([])
    assert claims("run") == [("content-structured", [4, 5], "fresh", "")]
