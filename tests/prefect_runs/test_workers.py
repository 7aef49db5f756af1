"""A work pool with two of Prefect's own workers, each with a home of its own as on two machines.

With TEST_PREFECT_DATABASE set to a database's URL, they get a Prefect server on that database.
"""

import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.building import Graph, run_cli
from support.git_server import serving_git
from support.prefect_server import PATIENCE_SECONDS, Command, Serve, eventually
from support.projects import SHOP
from support.repos import commit, git, make_repo, write

PREFECT = str(Path(sys.executable).with_name("prefect"))
PACKAGES = {
    f"p{package}/m{module}.py": f"from . import m0\n\ndef work_{package}_{module}():\n    pass\n"
    for package in range(7)
    for module in range(20)
}


@contextmanager
def server_on(database, folder):
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    named = {
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_API_AUTH_STRING": "test:test",
        "NO_PROXY": "127.0.0.1",
    }
    settings = named | {
        "PREFECT_HOME": str(folder / "server"),
        "PREFECT_SERVER_API_AUTH_STRING": "test:test",
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": database,
    }
    arguments = ("server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui")
    with Command(*arguments, program=PREFECT, environment=settings, cwd=folder) as server:

        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        server.until(is_listening, "the server")
        root = make_repo(folder / "shop", SHOP)
        with Serve(root, environment=named | {"INSIGHT_HOME": str(folder / "home")}) as client:
            yield client


@pytest.fixture(scope="module")
def team(served, endpoint, make_hostile, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team").resolve()
    origin = make_hostile(folder / "origin")
    git(origin, "switch", "-qc", "stable")
    head = commit(write(origin, {"b.py": "def there():\n    pass\n"}))
    git(origin, "switch", "-q", "main")
    with ExitStack() as stack:
        server = served
        if database := os.environ.get("TEST_PREFECT_DATABASE"):
            server = stack.enter_context(server_on(database, folder))
        url = f"{stack.enter_context(serving_git(folder)).url}/origin"
        options = ("--ref", "stable", "--cron", "0 2 29 2 *", "--store", folder / "store")
        environment = os.environ | server.as_named_server
        done = run_cli("serve", url, "--pool", "graphs", *options, env=environment)
        assert "prefect worker start --pool graphs" in done.stdout, done.stderr
        workers = {}
        for name in ("one", "two"):
            (home := folder / name).mkdir()
            environment = endpoint.environment(home) | server.as_named_server
            environment |= {
                "PREFECT_HOME": str(home / "worker"),
                "PREFECT_WORKER_QUERY_SECONDS": "1",
            }
            arguments = ("worker", "start", "--pool", "graphs", "--name", name, "--limit", 1)
            worker = Command(*arguments, program=PREFECT, environment=environment, cwd=home)
            workers[name] = stack.enter_context(worker)

        def start(**parameters):
            return server.start_run("build-graph/origin@stable", llm=True, **parameters)

        yield SimpleNamespace(
            server=server, start=start, workers=workers, folder=folder, url=url, head=head
        )


def test_runs_of_one_project_take_turns_and_the_second_worker_pays_nothing(team, model):
    server, go_on = team.server, threading.Event()
    model.respond = lambda request: go_on.wait(PATIENCE_SECONDS) and None
    first = team.start()
    eventually(lambda: model.requests, "the first run's request")
    second = team.start()
    waiting = "waiting for another run of this project"
    eventually(lambda: waiting in server.logs(second), "the second run to wait")
    assert len(model.requests) == 1
    go_on.set()

    for id in (first, second):
        run = server.ended(id)
        assert (run["name"], run["state_name"]) == ("origin: full update", "Completed")
        assert f"Git URL: {team.url}\nRef: stable\nCommit: {team.head}" in server.report(id)
        assert str(team.folder / "store") in server.report(id)
    assert "clone" in server.tasks(first, last="save")
    assert f"| {len(model.requests)} |\n" in server.report(first), "it sent every request"
    clones = [Graph(clone) for clone in team.folder.glob("*/clones/*/origin")]
    assert [graph.nodes["b.py:there"]["summary"][:6] for graph in clones] == ["Model:"] * 2
    assert server.slots_taken() == {}

    mine = team.folder / "mine"
    git(team.folder, "-c", "http.proxy=", "clone", "-qb", "stable", team.url, mine)
    done = run_cli("pull", "--store", team.folder / "store", cwd=mine)
    assert done.returncode == 0, done.stderr
    assert Graph(mine).nodes["b.py:there"]["summary"].startswith("Model:")


def test_five_requests_are_in_flight_across_both_workers(team, model, tmp_path):
    roots = [
        make_repo(tmp_path.resolve() / name, {f"{name}/{p}": text for p, text in PACKAGES.items()})
        for name in ("north", "south")
    ]
    both_asking = threading.Barrier(2)

    def respond(request):
        if request.subagent == "scanner":
            both_asking.wait(PATIENCE_SECONDS)
        elif request.subagent == "files":
            eventually(lambda: model.peak >= 5, "five requests at once")

    model.respond, model.delay = respond, 0.5
    ids = [team.start(path=str(root)) for root in roots]
    assert [team.server.ended(id)["state_name"] for id in ids] == ["Completed"] * 2
    assert model.peak == 5


def test_a_dead_workers_run_ends_and_the_other_worker_takes_over(team, stalled):
    server = team.server
    lost = team.start(no_cache=True)
    eventually(lambda: stalled.requests, "a request")
    assert sorted(server.slots_taken().values()) == [1, 1]
    [marker] = team.folder.glob(f"*/prefect/runs-*/{lost}.*")
    dead = team.workers[marker.relative_to(team.folder).parts[0]]
    for process in (*dead.started(), dead.process):  # All at once, as when the power fails.
        process.send_signal(signal.SIGSTOP)
    for process in (dead.process, *dead.started()):
        process.kill()

    stalled.respond = lambda request: None
    assert server.ended(team.start())["state_name"] == "Completed"
    run = server.ended(lost)
    assert run["state_name"] == "Crashed"
    assert "Its machine stopped answering" in run["state"]["message"]
    assert server.slots_taken() == {}
