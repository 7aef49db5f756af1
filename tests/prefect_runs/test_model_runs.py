"""Runs with a model: its subagents as tasks, a failing endpoint, and runs killed halfway."""

import json
import os
import signal
import sys
import time
from collections import Counter

import pytest

from support.building import OUTPUT, Graph, rebuild, run_cli, saved_bytes
from support.model_server import Failure
from support.prefect_server import Command, eventually
from support.repos import make_repo

# Packages that do not import each other, so each is a batch.
PACKAGES = {
    f"p{package}/m{module}.py": (
        f"from . import m0\n\n\ndef work_{package}_{module}(items):\n"
        f"    total = {package * 100 + module}\n"
        + "    for item in items:\n        total += item\n" * 8
        + "    return total\n"
    )
    for package in range(8)
    for module in range(20)
}
SUBAGENTS = {
    "project-scanner",
    "file-analyser",
    "assemble-reviewer",
    "architecture-analyser",
    "tour-builder",
    "graph-reviewer",
}


@pytest.fixture
def project(tmp_path):
    return make_repo(tmp_path.resolve() / "big", PACKAGES)


def asked_about(requests):
    return [id for request in requests if request.subagent == "files" for id in request.ids]


def test_each_job_is_a_task_and_five_are_in_flight(served, model, project, tmp_path, monkeypatch):
    def wait_for_five(request):
        if request.subagent == "files":
            eventually(lambda: model.peak >= 5, "five requests at once")

    model.respond = wait_for_five
    done = run_cli(
        "build", project, "--llm", "--review", "--json", env=os.environ | served.environment
    )
    assert done.returncode == 0, done.stderr
    requests = model.take()
    assert (model.peak, json.loads(done.stdout)["modelCalls"]) == (5, len(requests))

    [run] = served.runs_of(project)
    tasks = served.tasks(run["id"], last="save")
    jobs = Counter(task["task_key"] for task in tasks.values() if task["task_key"] in SUBAGENTS)
    assert (jobs.keys(), jobs.total()) == (SUBAGENTS, len(requests))
    [report] = served.artifacts(run["id"], "markdown")
    assert "Output tokens" in report["data"]
    assert "Model: a finding." in report["data"]

    model.use(monkeypatch, tmp_path)
    twin = rebuild(make_repo(tmp_path / "twin/big", PACKAGES), llm=True, review=True)
    assert saved_bytes(project) == saved_bytes(twin.root)


def test_a_failing_endpoint_fails_the_run_and_its_retry_asks_for_the_rest(served, model, project):
    answered = []

    def fail_after_three(request):
        if request.subagent == "scanner":
            return None
        if request.subagent != "files" or len(answered) >= 3:
            return Failure(500)
        return answered.append(request)

    model.respond = fail_after_three
    id = served.start_run(path=str(project), llm=True, full=True)
    assert served.ended(id)["state_name"] == "Failed"
    assert (project / OUTPUT / "intermediate/batches.json").exists()
    assert "p0/m0.py:work_0_0" in Graph(project).nodes
    [report] = served.artifacts(id, "markdown")
    assert "## Failed" in report["data"]
    assert "Still without a reply" in report["data"]
    tasks = served.tasks(id, last="save")
    assert tasks["analyze"]["state_name"] == "Completed"
    jobs = [t for t in tasks.values() if t["task_key"] == "file-analyser"]
    states = Counter(task["state_name"] for task in jobs)
    assert states == {"Completed": len(answered), "Failed": len(jobs) - len(answered)}
    [bar] = [a for a in served.artifacts(id, "progress") if "ask the model" in a["description"]]
    assert f"{len(asked_about(answered))} of {2 * len(PACKAGES)}" in bar["description"]

    model.take()
    model.respond = lambda request: None
    retry = {"state": {"type": "SCHEDULED", "name": "AwaitingRetry"}, "force": True}
    served.ask(f"/flow_runs/{id}/set_state", retry)
    assert served.ended(id, attempts=2)["state_name"] == "Completed"
    again = model.take()
    assert "scanner" not in {request.subagent for request in again}
    assert asked_about(again)
    assert set(asked_about(again)).isdisjoint(asked_about(answered))
    assert all(Graph(project).nodes[path]["summary"].startswith("Model:") for path in PACKAGES)
    tasks = served.tasks(id, last="save", attempt=2)
    assert {tasks[name]["state_name"] for name in ("preflight", "scan", "batch")} == {"Cached"}


def assert_crashed(served, shop):
    [run] = served.runs_of(shop)
    assert served.ended(run["id"])["state_name"] == "Crashed"
    assert served.tasks(run["id"], last="scan")["scan"]["state_name"] == "Crashed"
    assert served.slots_taken() == {}


def wait_for_the_scan(served, shop):
    def running():
        ids = [run["id"] for run in served.runs_of(shop)]
        wanted = {"flow_runs": {"id": {"any_": ids}}, "task_runs": {"name": {"any_": ["scan"]}}}
        return ids and served.ask("/task_runs/filter", wanted)

    eventually(running, "the scan")


@pytest.mark.parametrize("blow", ["ctrl-c", "kill the command", "kill its job"])
def test_a_stopped_build_does_not_stay_running(served, stalled, shop, blow):
    with Command("build", shop, "--llm", environment=served.environment) as build:
        build.until(lambda: stalled.requests, "a request")
        wait_for_the_scan(served, shop)
        [job] = build.started()
        if blow == "kill its job":
            job.kill()
        else:
            build.signal(signal.SIGINT if blow == "ctrl-c" else signal.SIGKILL)
        status, said = build.wait(), build.stderr
        eventually(lambda: not build.started(), "its job to end")
    if blow == "ctrl-c":
        assert (status, "Traceback" in said) == (130, False)
    if blow == "kill its job":
        assert (status, "its process was killed" in said.splitlines()[-1]) == (1, True)
    assert_crashed(served, shop)


def test_a_killed_served_run_does_not_stay_running(served, stalled, shop):
    before = served.started()
    served.start_run(path=str(shop), llm=True)
    served.until(lambda: stalled.requests, "a request")
    wait_for_the_scan(served, shop)
    for process in served.started():
        if process not in before and "spawn_main" in " ".join(process.cmdline()):
            process.kill()
    assert_crashed(served, shop)


def test_a_run_that_paid_for_prose_is_not_called_up_to_date(served, model, shop):
    rebuild(shop)
    paid = served.ended(served.start_run(path=str(shop), llm=True))
    assert paid["name"] == "shop: new prose"
    assert "Described by the model in this run" in served.report(paid["id"])
    assert "SKIP" not in served.report(paid["id"])
    assert served.ended(served.start_run(path=str(shop), llm=True))["name"] == "shop: up to date"


def test_cancelling_a_commands_run_stops_it(served, stalled, shop):
    with Command("build", shop, "--llm", environment=served.environment) as build:
        build.until(lambda: stalled.requests, "a request")
        wait_for_the_scan(served, shop)
        [run] = served.runs_of(shop)
        served.ask(f"/flow_runs/{run['id']}/set_state", {"state": {"type": "CANCELLING"}})
        assert (build.wait(), build.started()) == (1, [])
        assert build.stderr.splitlines()[-1].startswith("insight: The run was cancelled")
    assert served.ended(run["id"])["state_name"] == "Cancelled"
    assert served.tasks(run["id"], last="scan")["scan"]["state_name"] == "Cancelled"
    assert (len(stalled.requests), served.slots_taken()) == (1, {})


def test_cancelling_stops_a_flow_in_a_program_of_ones_own(served, model, project, tmp_path):
    def cancel_at_the_first_request(request):
        if request.subagent == "scanner":
            id = served.runs_of(project)[0]["id"]
            served.ask(f"/flow_runs/{id}/set_state", {"state": {"type": "CANCELLING"}})
            time.sleep(6)  # A run asks for its state every two seconds.

    model.respond = cancel_at_the_first_request
    program = "import sys; from insight.flows.build import *; build_graph(sys.argv[1], llm=True)"
    environment = served.environment | served.as_named_server
    with Command(
        "-c", program, project, program=sys.executable, environment=environment, cwd=tmp_path
    ) as own:
        assert own.wait() == 1
        assert "The run was cancelled" in own.stderr
    assert served.runs_of(project)[0]["state_name"] == "Cancelled"
    assert [request.subagent for request in model.take()] == ["scanner"]


def test_a_retried_run_picks_up_its_batch(served, model, shop):
    rebuild(shop)
    before, earlier = served.started(), len(model.batches)
    model.batches_end.clear()
    try:
        id = served.start_run(path=str(shop), llm=True, batch=True)
        served.until(lambda: model.batches[earlier:], "a batch")
        for process in served.started():
            if process not in before and "spawn_main" in " ".join(process.cmdline()):
                process.kill()
        assert served.ended(id)["state_name"] == "Crashed"
    finally:
        model.batches_end.set()
    retry = {"state": {"type": "SCHEDULED", "name": "AwaitingRetry"}, "force": True}
    served.ask(f"/flow_runs/{id}/set_state", retry)
    assert served.ended(id, attempts=2)["state_name"] == "Completed"
    requests = model.take()
    assert all(request.batched for request in requests)
    assert [request.subagent for request in requests].count("scanner") == 1
    assert Graph(shop).nodes["shop/cart.py"]["summary"].startswith("Model:")


def test_slots_that_the_server_has_lost_track_of_are_freed(served, model, shop, tmp_path):
    """A restart leaves them counted, with no lease to run out."""
    served.ended(served.start_run(path=str(shop), llm=True))
    limit = "/v2/concurrency_limits/insight-model-requests"
    served.ask(limit, {"active_slots": 5}, "PATCH")
    program = (
        "import sys; from insight.flows import _slots, build; _slots.LEAK_CHECK_SECONDS = 1"
        "; build.build_graph(sys.argv[1], llm=True, no_cache=True)"
    )
    where = {"environment": served.environment | served.as_named_server, "cwd": tmp_path}
    with Command("-c", program, shop, program=sys.executable, **where) as own:
        assert own.wait() == 0, own.stderr
    assert served.slots_taken() == {}
