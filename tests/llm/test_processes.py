"""The `insight` command with a model, in processes of its own."""

import json
import subprocess
import sys
import threading

from support.building import INSIGHT, Graph, run_cli
from support.model_server import Failure, Reply, good_reply
from support.prose import ask, content, edit, many_batches
from support.repos import make_repo

PATIENCE = 120
WITH_A_MODEL = ("build", "--llm", "--engine", "inline")


def start(root):
    command = [INSIGHT, *WITH_A_MODEL, str(root)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def test_two_runs_at_once_share_five_slots_and_fill_them(server, tmp_path):
    both_started, five = threading.Barrier(2, timeout=PATIENCE), threading.Event()

    def respond(request):
        if request.subagent == "scanner":
            both_started.wait()
        if request.subagent == "files":
            if server.peak >= 5:
                five.set()
            five.wait(PATIENCE)
            return Reply(json.dumps(good_reply(request)), delay=0.5)
        return None

    server.respond = respond
    runs = [start(make_repo(tmp_path / name, many_batches(10))) for name in ("one", "two")]
    assert [run.wait(PATIENCE) for run in runs] == [0, 0]
    assert server.peak == 5


def test_after_kill_9_no_finished_batch_is_asked_again(server, tmp_path):
    files = many_batches(12)
    whole = ask(make_repo(tmp_path / "whole" / "many", files))
    root = make_repo(tmp_path / "many", files)
    answered, places = set(), threading.Semaphore(6)
    stuck, killed = threading.Barrier(6, timeout=PATIENCE), threading.Event()

    def respond(request):
        if request.ids and not places.acquire(blocking=False):
            stuck.wait()
            killed.wait(PATIENCE)
            return Failure(500)
        return answered.update(request.ids)

    server.respond = respond
    run = start(root)
    try:
        stuck.wait()
    finally:
        run.kill()
        run.wait()
        killed.set()
    server.respond = lambda request: None
    server.take()
    assert content(ask(root)) == content(whole)
    assert answered.isdisjoint(id for request in server.requests for id in request.ids)
    assert [r.subagent for r in server.requests] == ["files"] * 6 + ["assemble", "layers", "tour"]


def test_a_failing_endpoint_exits_1_with_the_report_and_a_next_step(server, root):
    server.respond = lambda request: Failure(402)
    done = run_cli(*WITH_A_MODEL, root, "--json")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "Add credit" in done.stderr
    report = json.loads(done.stdout)
    assert {"path": "shop/cart.py", "reason": "the endpoint failed"} in report["missing"]
    assert report["nodes"] == len(Graph(root).nodes)


def test_a_dry_run_prints_its_estimate_and_prompts(server, root):
    done = run_cli("build", root, "--show-prompts")
    assert "would take about" in done.stdout
    assert "def negate(a):" in done.stdout
    assert (done.returncode, server.requests) == (0, [])


def test_a_plain_build_loads_no_model_code(server, root):
    script = (
        "import sys, insight; insight.build(sys.argv[1], insight.BuildOptions(engine='inline'));"
        "slow = {'anthropic', 'pydantic', 'insight.phases._prose.prose'};"
        "print(*sorted(slow & sys.modules.keys()))"
    )

    def loaded():
        return subprocess.check_output([sys.executable, "-c", script, root], text=True).split()

    assert loaded() == []
    ask(root)
    edit(root, "shop/money.py", "a + b", "b + a")
    assert loaded() == ["insight.phases._prose.prose"]
