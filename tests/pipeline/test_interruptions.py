"""A build that fails or is killed at any point leaves whole files, and the next one finishes."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import support
from support.building import INSIGHT, OUTPUT, build_repo, rebuild, saved_bytes
from support.projects import SHOP
from support.repos import make_repo, write

# Each phase's last write, in order.
PHASES = {
    "preflight": "fingerprint-input.json",
    "scan": "scan-result.json",
    "batch": "batches.json",
    "analyze": "batch-1.json",
    "assemble": "assembled-graph.json",
    "architecture": "layers.json",
    "tour": "tour.json",
    "review": "review.json",
}
FINAL = ["knowledge-graph.json", "fingerprints.json", "meta.json"]
EDIT = {"shop/tax.py": "def rate():\n    return base()\n\ndef base(): ...\n"}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return saved_bytes(build_repo(tmp_path_factory.mktemp("clean"), SHOP | EDIT).root)


def interrupt(root, name, when, how):
    script = Path(support.__file__).with_name("interrupted_build.py")
    command = [sys.executable, "-P", script, root, name, when, how]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if how == "kill":
        assert done.returncode == -signal.SIGKILL, done.stderr
    else:
        assert done.returncode == 1
        assert "Free some disk space" in done.stderr
        assert "Traceback" not in done.stderr
    for path in (root / OUTPUT).rglob("*.json"):
        json.loads(path.read_bytes())


@pytest.mark.parametrize("how", ["kill", "fail"])
@pytest.mark.parametrize("phase", PHASES)
def test_a_rerun_resumes_at_the_phase_that_was_interrupted(tmp_path, expected, phase, how):
    root = make_repo(tmp_path, SHOP | EDIT)
    interrupt(root, PHASES[phase], "before", how)
    assert not any((root / OUTPUT / name).exists() for name in FINAL)
    report = rebuild(root).report
    assert report.cached == list(PHASES)[: list(PHASES).index(phase)]
    assert saved_bytes(root) == expected
    assert [path.name for path in (root / OUTPUT / "intermediate").iterdir()] == [PHASES["scan"]]
    assert not list(root.rglob("*.insight-tmp"))


@pytest.mark.parametrize("how", ["kill", "fail"])
@pytest.mark.parametrize("name", FINAL)
def test_the_final_files_are_written_in_order(tmp_path, expected, name, how):
    root = build_repo(tmp_path, SHOP).root
    old = saved_bytes(root)
    write(root, EDIT)
    interrupt(root, name, "before", how)
    written = FINAL[: FINAL.index(name)]
    assert saved_bytes(root) == old | {each: expected[each] for each in written}
    rebuild(root)
    assert saved_bytes(root) == expected


@pytest.mark.parametrize("name", ["scan-result.json", *FINAL])
def test_an_edit_undone_after_a_kill_gives_the_old_graph_back(tmp_path, name):
    root = build_repo(tmp_path, SHOP).root
    old = saved_bytes(root)
    write(root, EDIT)
    interrupt(root, name, "after", "kill")
    write(root, SHOP)
    rebuild(root)
    assert saved_bytes(root) == old


def test_artifacts_of_other_content_or_altered_by_hand_are_not_resumed(tmp_path, expected):
    root = make_repo(tmp_path, SHOP)
    interrupt(root, "knowledge-graph.json", "before", "kill")
    write(root, EDIT)
    interrupt(root, "knowledge-graph.json", "before", "kill")
    layers = root / OUTPUT / "intermediate/layers.json"
    layers.write_text(layers.read_text().replace("Tests", "Toasts"))
    assert "architecture" not in rebuild(root).report.cached
    assert saved_bytes(root) == expected


def test_builds_at_once_take_turns(tmp_path, expected):
    root = make_repo(tmp_path, SHOP | EDIT)
    command = [INSIGHT, "build", root, "--engine", "inline", "--json"]
    builds = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    reports = [json.loads(build.communicate()[0]) for build in builds]
    assert sorted(report["action"] for report in reports) == ["FULL_UPDATE", "SKIP", "SKIP"]
    assert saved_bytes(root) == expected
