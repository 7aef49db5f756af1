"""`insight build` under Prefect, against a server that is already running."""

import json
import os
import socket
import subprocess
import sys
from itertools import pairwise

import pytest

import insight
from support.building import OUTPUT, rebuild, run_cli, saved_bytes
from support.commands import SavedGraph, domain, wiki
from support.projects import SHOP
from support.repos import make_repo, write
from support.samples import STORE, TEA_WIKI

PHASES = "preflight scan batch analyze assemble architecture tour review save".split()  # noqa: SIM905


def build(served, *arguments, cwd=None, **variables):
    return run_cli("build", *arguments, env=os.environ | served.environment | variables, cwd=cwd)


def test_both_engines_give_the_same_bytes_even_from_inside_a_hostile_repository(
    served, make_hostile, tmp_path
):
    root, twin = (make_hostile(tmp_path.resolve() / each / "shop") for each in "ab")
    done = build(served, "--json", cwd=root)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["engine"] == "prefect"
    rebuild(twin)
    assert saved_bytes(root) == saved_bytes(twin)

    [run] = served.runs_of(root)
    assert (run["name"], run["state_name"]) == ("shop: full update", "Completed")
    tasks = served.tasks(run["id"], last="save")
    names = {task["id"]: name for name, task in tasks.items()}
    links = {
        (names[source["id"]], name)
        for name, task in tasks.items()
        for sources in task["task_inputs"].values()
        for source in sources
    }
    assert links == set(pairwise(PHASES))
    assert {task["state_name"] for task in tasks.values()} == {"Completed"}
    bars = {bar["description"]: bar["data"] for bar in served.artifacts(run["id"], "progress")}
    assert [share for words, share in bars.items() if words.startswith("analyze")] == [100]

    for each in (root, twin):
        write(each, {"shop/tax.py": "def rate():\n    return 1\n\ndef duty():\n    return 2\n"})
    assert build(served, root).returncode == 0
    rebuild(twin)
    assert saved_bytes(root) == saved_bytes(twin)
    update = served.runs_of(root)[-1]
    assert update["name"] == "shop: partial update"
    [report] = served.artifacts(update["id"], "markdown")
    assert "Changed in structure (1):\n\n```\nshop/tax.py\n```" in report["data"]
    assert served.auth.partition(":")[2] not in report["data"]


def test_a_failure_is_one_line_and_the_rerun_is_cached(served, shop, failing_save):
    with failing_save(shop):
        done = build(served, shop, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].startswith(f"insight: Cannot write {shop / OUTPUT}")
    assert "Traceback" not in done.stderr

    assert json.loads(build(served, shop, "--json").stdout)["cached"] == PHASES[:-1]
    failed, resumed = served.runs_of(shop)
    assert (failed["state_name"], resumed["state_name"]) == ("Failed", "Completed")
    assert "Retry" not in served.report(failed["id"]), "Prefect offers it only for a deployment"
    assert served.tasks(failed["id"], last="save")["save"]["state_name"] == "Failed"
    states = {name: t["state_name"] for name, t in served.tasks(resumed["id"], "save").items()}
    assert states == dict.fromkeys(PHASES, "Cached") | {"save": "Completed"}


def test_domain_and_wiki_graphs_are_the_same_under_prefect(served, model, tmp_path):
    store, twin = (make_repo(tmp_path.resolve() / each / "store", STORE) for each in "ab")
    id = served.start_run("domain-graph/shop", path=str(store))
    tea = write(tmp_path.resolve() / "tea", TEA_WIKI)
    done = run_cli("wiki", tea, "--llm", env=os.environ | served.environment)
    assert done.returncode == 0, done.stderr

    [run] = served.runs_of(tea)
    phases = {"scan", "link", "read", "assemble", "review", "save"}
    assert served.tasks(run["id"], last="save").keys() == phases | {"article-analyser: batch 1"}
    assert "line 8: [[Oolong]]" in served.artifacts(run["id"], "markdown")[0]["data"]
    inline = wiki(tea)
    assert (inline.report["saved"], "entity:model-entity" in inline.nodes) == (False, True)

    run = served.ended(id)
    assert (run["name"], run["state_name"]) == ("store: domains", "Completed")
    inline = domain(twin)
    assert SavedGraph(store, "domain-graph.json").content == inline.content
    named = [node["name"] for node in inline.nodes.values() if node["type"] in ("domain", "flow")]
    assert named
    assert [name for name in named if name not in served.report(id)] == []


def test_a_run_that_cannot_start_says_why_and_advises_no_retry(served, tmp_path):
    id = served.start_run(project={"path": str(tmp_path / "nowhere")})
    assert served.ended(id)["state_name"] == "Failed"
    assert "nowhere does not exist" in served.report(id)
    assert "Retry" not in served.report(id)


def test_a_program_that_builds_is_left_as_it_was(served, tmp_path, monkeypatch):
    root = make_repo(tmp_path.resolve() / "{shop} 100% é", SHOP)
    for name, value in served.as_named_server.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(root)
    before, steps = dict(os.environ), []
    report = insight.build(progress=lambda step, done, total: steps.append(step))
    assert (report.engine, report.saved, steps[-1]) == ("prefect", True, "save")
    assert (dict(os.environ), os.getcwd()) == (before, str(root))  # noqa: PTH109
    assert [run["name"] for run in served.runs_of(root)] == ["{shop} 100% é: full update"]


def test_the_public_flow_runs_in_a_program_of_ones_own(served, shop, tmp_path):
    program = (
        "import sys; from insight.flows.build import build_graph"
        "; report = build_graph(sys.argv[1], full=True); print(report.engine, report.saved)"
    )
    command = [sys.executable, "-c", program, shop]
    environment = os.environ | served.as_named_server
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "prefect True\n", done.stderr
    assert [run["name"] for run in served.runs_of(shop)] == ["shop: full rebuild"]


def test_a_wrong_password_is_named(served, shop):
    done = build(served, shop, **served.as_named_server | {"PREFECT_API_AUTH_STRING": "a:b"})
    assert done.returncode == 1
    assert "refused the credentials. Set PREFECT_API_AUTH_STRING" in done.stderr.splitlines()[-1]


@pytest.fixture
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/api"


def test_a_server_that_is_not_there_is_named(shop, dead_url):
    variables = {"PREFECT_API_URL": dead_url, "NO_PROXY": "127.0.0.1"}
    done = run_cli("build", shop, env=os.environ | variables)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(f"insight: Cannot reach Prefect at {dead_url}")


@pytest.mark.parametrize(
    ("options", "names_a_server"),
    [("", False), ("engine='inline'", True), ("engine='prefect', llm=True, dry_run=True", True)],
)
def test_inline_builds_never_import_prefect(shop, tmp_path, dead_url, options, names_a_server):
    program = (
        f"import insight, sys; report = insight.build(sys.argv[1], insight.BuildOptions({options}))"
        "; print(report.engine, 'prefect' in sys.modules)"
    )
    variables = {
        "INSIGHT_HOME": str(tmp_path / "home"),
        "PREFECT_API_URL": dead_url * names_a_server,
    }
    command = [sys.executable, "-P", "-c", program, shop]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.stdout == "inline False\n", done.stderr
    assert not (tmp_path / "home" / "prefect").exists()
