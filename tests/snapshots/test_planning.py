"""What a plan rereads, and each reason for a full one."""

import json
import os
import random

import pytest

from support.building import OUTPUT, rebuild
from support.repos import commit, git, write
from support.snapshots import PROJECT, Project, digest_without


def test_looking_writes_nothing(new):
    def look():
        before = new.everything()
        for action in ("status", "plan", "observe"):
            new(action)
            assert new.text("snapshot", action)
        assert new.everything() == before

    look()
    assert not (new.root / OUTPUT).exists()
    new("bootstrap")
    look()
    new.append("app/db.py")
    look()


def test_a_bootstrap_is_fresh_and_a_second_writes_nothing(shop):
    status = shop("status")
    assert (status["state"], status["recordCount"]) == ("fresh", len(PROJECT))
    assert (status["reuseAllowed"], status["migrationRequired"]) == (True, False)
    stored = shop.stored
    assert stored["digest"] == digest_without(stored, "digest")
    [evidence] = (shop.root / OUTPUT / "artifacts/knowledge-snapshot").iterdir()
    assert (evidence / "snapshot.json").read_bytes() == shop.path.read_bytes()
    assert json.loads((evidence / "plan.json").read_bytes())["planId"] == evidence.name
    rebuild(shop.root)
    commit(shop.root)
    before = shop.path.stat()
    assert shop("bootstrap")["status"] == "unchanged"
    assert shop.path.stat().st_mtime_ns == before.st_mtime_ns


def test_structural_claims(new):
    many = "".join(f"def f{n}(): pass\n" for n in range(250))
    write(new.root, {"many.py": many, "long.py": f"def {'x' * 900}(): pass\n"})
    seen = new("observe")
    assert seen == new("observe")
    records = {each["path"]: each for each in seen["candidateRecords"]}

    def said(path):
        claims = records[path]["claims"]
        return [(c["type"], c["statement"], *c["sourceRange"].values()) for c in claims]

    assert said("app/db.py") == [
        ("symbol", "Defines the function `run`.", 3, 4),
        ("import", "Imports `app.text`.", 1, 1),
    ]
    assert said("README.md") == [
        ("structure", "Has the heading `Shop`.", 1, 1),
        ("structure", "Has the heading `Use`.", 5, 5),
    ]
    assert said("tests/test_db.py")[0][0] == "test"
    assert records["pyproject.toml"]["configAnchors"] == ["project", "name"]
    assert records["app/__init__.py"]["evidenceStrength"] == "inventory-only"
    assert (len(said("many.py")), records["many.py"]["omittedClaims"]) == (200, 50)
    assert len(said("long.py")[0][1]) <= 500
    assert {each["coverageLevel"] for each in records.values()} == {"inventory", "light"}


def test_users_are_followed_all_the_way_and_dependencies_one_step(shop):
    shop.append("app/db.py")
    plan = shop("plan")
    assert (plan["state"], plan["changed"]) == ("stale", ["app/db.py"])
    # app/money.py only shares a dependency.
    users = ["README.md", "app/text.py", "app/urls.py", "app/views.py", "tests/test_db.py"]
    assert plan["affected"] == users
    assert [each["paths"] for each in plan["batches"]] == [
        ["README.md"],
        ["app/db.py", *users[1:4]],
        ["tests/test_db.py"],
    ]
    assert len(plan["samplePaths"]) == 3
    assert set(plan["samplePaths"]) < set(plan["reusedPaths"])


def test_an_edit_that_keeps_size_and_time_is_seen(shop):
    rebuild(shop.root)
    path = shop.root / "tools/tool1.py"
    before = path.stat()
    path.write_text(path.read_text().replace("return 1", "return 7"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert shop("plan")["readPaths"] == ["tools/tool1.py"]


def test_deletions_and_renames_leave_tombstones(shop):
    (shop.root / "app/views.py").rename(shop.root / "app/pages.py")
    write(shop.root, {"tools/tool0.py": None, "app/urls.py": "ROUTES = []\n"})
    plan = shop("plan")
    assert plan["delta"]["renames"] == [{"from": "app/views.py", "to": "app/pages.py"}]
    assert "README.md" in plan["affected"], "it linked to the old name"
    shop("bootstrap")
    write(shop.root, {"tools/tool1.py": None})
    assert shop("bootstrap")["filesRead"] == []
    assert {each["path"]: each["renamedTo"] for each in shop.stored["tombstones"]} == {
        "app/views.py": "app/pages.py",
        "tools/tool0.py": None,
        "tools/tool1.py": None,
    }
    assert shop("status")["state"] == "fresh"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("load.py", "import importlib\nimportlib.import_module(name)\n"),
        ("load.js", "require(name)\n"),
        ("load.ts", "import(`./${name}`)\n"),
        ("load.rb", "require name\n"),
        ("load.php", "<?php include $name;\n"),
    ],
)
def test_an_unknown_consumer_is_reread_after_any_change(new, path, text):
    write(new.root, {path: text, "plain.js": "require('fs'); import('fs')\n"})
    new("bootstrap")
    new.append("tools/tool1.py")
    assert new("plan")["readPaths"] == [path, "tools/tool1.py"]
    new.append(path, "\n")
    assert new("plan")["fullReasons"] == ["unknown-consumer-changed"]


def test_a_setting_affects_its_scope(new):
    files = ("web/package.json", "web/a.js", ".github/workflows/ci.yml", "config/app.json")
    write(new.root, dict.fromkeys(files, "{}\n"))
    new("bootstrap")
    new.append(files[0], "\n")
    new.append(files[2], "\n")
    assert new("plan")["readPaths"] == sorted(files[:3])
    new.append(files[3], "\n")
    assert new("plan")["fullReasons"] == ["reread-share-high"]


def test_a_new_lens_reads_only_its_gap(shop):
    lens = ("--lens", "money", "--depends-on", "app/money.py")
    plan = shop("plan", *lens)
    assert (plan["state"], plan["readPaths"]) == ("coverage-gap", ["app/money.py"])
    shop("bootstrap", *lens)
    assert shop("plan", *lens, "tests/")["lensGap"] == ["tests/test_db.py"]
    assert shop("plan", *lens, "--lens-version", "2")["lensGap"] == ["app/money.py"]
    assert shop("plan", *lens, "--question", "Why?")["lensGap"] == ["app/money.py"]
    assert shop("plan", "--lens", "all")["lensGap"] == sorted(PROJECT)
    assert shop("plan")["state"] == "fresh"
    # An edit that one lens has caught up with is still owed to the other.
    shop.append("app/money.py")
    shop("bootstrap")
    assert shop("plan", *lens)["readPaths"] == ["app/money.py"]
    assert shop.refusal("snapshot", "plan", "--depends-on", "../x")["code"] == "invalid-path"


def _bind(key):
    return lambda shop: shop.forge(lambda stored: stored["binding"].update({key: "other"}))


def _configure(text):
    return lambda shop: write(shop.root, {f"{OUTPUT}/config.json": text})


def _replace(old, new):
    return lambda shop: shop.path.write_text(shop.path.read_text().replace(old, new))


def _spoil_pending_plan(shop):
    shop.append("app/db.py")
    shop.accept(shop.batch())
    shop.forge(lambda stored: stored["pendingPlan"]["batches"].pop())


FULL = [
    ("snapshot-missing", lambda shop: shop.path.unlink()),
    ("snapshot-corrupt", lambda shop: shop.path.write_bytes(shop.path.read_bytes()[:999])),
    ("snapshot-corrupt", lambda shop: shop.path.write_text("[" * 100_000)),
    ("snapshot-schema-mismatch", _replace("SnapshotV2", "SnapshotV3")),
    ("snapshot-digest-mismatch", _replace("function `run`", "function `ran`")),
    ("snapshot-tracked-by-git", lambda shop: git(shop.root, "add", "-f", shop.path)),
    ("pending-plan-digest-mismatch", _spoil_pending_plan),
    ("reuse-disabled", _configure('{"executionOptimizationMode": "full-only"}')),
    ("reuse-disabled", _configure("{")),
    ("reuse-disabled", _configure('{"features": []}')),
    *[
        ("reuse-disabled", _configure(json.dumps({"features": {"project-knowledge-reuse": state}})))
        for state in ("off", "shadow", "rolled-back", "sunset", "unheard-of")
    ],
    ("repo-mismatch", _bind("repoId")),
    ("root-mismatch", _bind("root")),
    ("parser-mismatch", _bind("parserIdentity")),
    ("policy-mismatch", _bind("policyVersion")),
    ("config-mismatch", lambda shop: write(shop.root, {f"{OUTPUT}/{OUTPUT}ignore": "*.tmp\n"})),
    ("test-route-mismatch", ["--test-route", "tox"]),
    ("profile-mismatch", ["--profile", "strict"]),
    ("high-risk-change", ["--high-risk"]),
    ("base-unreachable", lambda shop: git(shop.root, "commit", "--amend", "-m", "Other")),
    (
        "graph-builder-mismatch",
        lambda shop: shop.forge(lambda stored: stored["impactGraph"].update(builderVersion="0")),
    ),
    ("graph-coverage-low", lambda shop: write(shop.root, {"a.js": "import './b'\nimport './c'\n"})),
    ("reread-share-high", lambda shop: shop.append("pyproject.toml")),
]


@pytest.mark.parametrize(("reason", "cause"), FULL, ids=[reason for reason, _ in FULL])
def test_each_reason_for_a_full_run(shop, reason, cause):
    options = cause if isinstance(cause, list) else []
    if not options:
        cause(shop)
    plan = shop("plan", *options)
    assert plan["fullReasons"] == [reason]
    assert (plan["route"], plan["reusedPaths"]) == ("full-project-analysis", [])
    assert plan["fullRequired"]
    assert set(PROJECT) <= set(plan["readPaths"])
    assert shop("bootstrap", *options)["status"] == "accepted"


def test_every_reason_is_listed_and_a_full_plan_resumes_with_reuse_off(shop):
    _configure('{"executionOptimizationMode": "full-only"}')(shop)
    reasons = shop("plan", "--high-risk", "--profile", "x")["fullReasons"]
    assert reasons == ["reuse-disabled", "high-risk-change", "profile-mismatch"]
    assert shop.review([])["backlog"]["status"] == "final"
    assert not shop("status")["reuseAllowed"]


def test_a_plain_folder_and_a_worktree_each_have_their_own(shop, tmp_path, capsys):
    git(shop.root, "worktree", "add", "-q", tmp_path / "tree")
    before = shop.path.read_bytes(), shop.path
    for root in (write(tmp_path / "plain", PROJECT), tmp_path / "tree"):
        other = Project(root, capsys)
        assert other("bootstrap")["filesReused"] == 0
        other.append("tools/tool1.py")
        assert other("plan")["readPaths"] == ["tools/tool1.py"]
    assert before[1].read_bytes() == before[0]


def test_a_v1_snapshot_is_only_reported(new):
    old = f"{OUTPUT}/.runtime-state/project-knowledge/v1/{new('status')['repoId']}/snapshot.json"
    write(new.root, {old: "{}"})
    status = new("status")
    assert (status["state"], status["migrationRequired"]) == ("compatibility-v1", True)
    assert new("bootstrap")["filesReused"] == 0
    assert (new.root / old).read_text() == "{}"
    assert not new("status")["migrationRequired"]


@pytest.mark.parametrize("limit", ["--max-files", "--max-bytes"])
def test_over_a_limit_the_plan_is_blocked(new, limit):
    answer = new.envelope("snapshot", "plan", limit, 3)
    assert (answer["data"]["state"], answer["data"]["batches"]) == ("blocked", [])
    assert new.refusal("snapshot", "bootstrap", limit, 3)["code"] == "inventory-over-limit"
    assert "--batch-size" in new.text("snapshot", "plan", "--batch-size", 0, exits=2)


def test_after_any_edits_the_records_equal_a_fresh_bootstrap(shop):
    chance, paths = random.Random(8), [path for path in PROJECT if path.endswith(".py")]
    for step in range(12):
        path = chance.choice(paths)
        texts = (None, f"def f{step}(): pass\n", "from app.db import run\n", PROJECT[path])
        text = chance.choice(texts[not (shop.root / path).exists() :])
        write(shop.root, {path: text})
        if chance.random() < 0.5 and shop("plan")["batches"]:
            shop.accept(shop.batch())  # The next edit voids this plan.
            continue
        shop("bootstrap")
        updated = shop.stored
        shop("bootstrap", "--high-risk")
        for key in ("records", "impactGraph", "merkleRoot", "awaited"):
            assert updated[key] == shop.stored[key]
    assert len(list((shop.root / OUTPUT / "artifacts/knowledge-snapshot").iterdir())) == 3


def test_a_file_that_only_reads_a_constant_is_affected_by_it(new):
    files = {"p/a.go": "package p\n\nconst Most = 1\n", "p/b.go": "package p\n\nvar room = Most\n"}
    write(new.root, files)
    new("bootstrap")
    write(new.root, {"p/a.go": "package p\n\nconst Most = 2\n"})
    assert "p/b.go" in new("plan")["affected"]
