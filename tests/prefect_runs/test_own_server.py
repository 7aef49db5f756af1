"""The servers that commands start for themselves, and how they end."""

import json
import os
import signal
import socket
import sqlite3
from contextlib import closing, suppress

import httpx
import psutil
from filelock import FileLock

from support.building import OUTPUT, run_cli
from support.prefect_server import Command, Serve, eventually
from support.repos import make_repo


def recorded(home, table, column="state_name"):
    with closing(sqlite3.connect(home / "prefect/server/prefect.db")) as database:
        return sorted(database.execute(f"SELECT name, {column} FROM {table}"))


def test_two_builds_on_a_fresh_home_record_every_task_and_leave_nothing(make_hostile, tmp_path):
    home, environment = tmp_path / "home", {"INSIGHT_HOME": str(tmp_path / "home")}
    roots = [make_hostile(tmp_path / name) for name in ("one", "two")]
    arguments = ("build", "--engine", "prefect", "--json")

    # Killed while it makes the database, which the next start must not trust.
    with Command(*arguments, environment=environment, cwd=roots[0]) as killed:
        killed.until((home / "prefect/server/prefect.db").exists, "the database")
        assert len(killed.started()) >= 2
        killed.signal(signal.SIGKILL)
        eventually(lambda: not killed.started(), "its processes to end")

    with (
        Command(*arguments, environment=environment, cwd=roots[0]) as one,
        Command(*arguments, environment=environment, cwd=roots[1]) as two,
    ):
        for each in (one, two):
            each.until(lambda each=each: len(each.started()) >= 2, "its server")
        for each in (one, two):
            assert each.wait() == 0, each.stderr
            report = json.loads(each.stdout)
            assert (report["engine"], report["parsed"] > 0) == ("prefect", True)
            assert each.started() == []
    assert recorded(home, "flow_run") == [(f"{r.name}: full update", "Completed") for r in roots]
    assert [state for _, state in recorded(home, "task_run")] == ["Completed"] * 18
    assert (home / "prefect").stat().st_mode & 0o077 == 0


def test_serve_leaves_nothing_running_however_it_is_stopped(shop, tmp_path):
    home, environment = tmp_path / "home", {"INSIGHT_HOME": str(tmp_path / "home")}
    options = ("--port", 0, "--cron", "0 2 29 2 *")
    gone = make_repo(tmp_path / "gone", {"a.py": ""})

    def start_a_run_that_waits(serve):
        id = serve.start_run()
        serve.until(lambda: serve.run(id)["state_type"] == "RUNNING", "the run to start")
        return id

    (shop / OUTPUT / "cache").mkdir(parents=True)
    with FileLock(shop / OUTPUT / "cache/build.lock"):
        with Serve(shop, gone, *options, environment=environment) as first:
            lost = start_a_run_that_waits(first)
            url = f"/deployments/{first.deployment()['id']}"
            first.ask(f"{url}/schedules", [{"slug": "mine", "schedule": {"cron": "0 3 29 2 *"}}])
            # Only the run's own process is left to notice.
            helpers = [each for each in first.started() if each.ppid() == first.process.pid]
            for each in helpers:
                each.suspend()
            first.signal(signal.SIGKILL)
            for each in helpers:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            eventually(lambda: not first.started(), "its processes to end")

        with Serve(shop, "--port", 0, environment=environment) as second:
            assert second.auth == first.auth
            assert second.ready["schedule"] == first.ready["schedule"]
            assert {each["slug"] for each in second.deployment()["schedules"]} == {
                "nightly",
                "mine",
            }
            assert second.deployment("build-graph/gone")["paused"]
            assert second.ready["dashboards"].items() < first.ready["dashboards"].items()
            assert second.run(lost)["state_name"] == "Crashed"
            start_a_run_that_waits(second)
            second.signal(signal.SIGINT)
            assert (second.wait(), second.started()) == (0, [])
            assert "Traceback" not in second.stderr
            assert len(second.stdout.splitlines()) == 1
    states = [state for name, state in recorded(home, "flow_run") if name == "shop: build"]
    assert states == ["Cancelled", "Crashed"]
    assert {paused for _, paused in recorded(home, "deployment", "paused")} == {True}
    done = run_cli("build", shop, "--json", env=os.environ | environment)
    assert json.loads(done.stdout)["engine"] == "inline"


def test_a_taken_port_is_a_clear_error(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run_cli("serve", shop, "--port", port, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1] == (
        f"insight: Cannot listen on port {port}: Address already in use. "
        "Stop what is using it, or choose another with --port."
    )


def test_the_server_wants_its_password_and_is_the_only_one(served):
    assert served.ready["api"] == served.ready["ui"] + "/api"
    assert served.ready["ui"].startswith("http://127.0.0.1:")
    anonymous = httpx.post(served.ready["api"] + "/flow_runs/filter", trust_env=False, timeout=None)
    assert anonymous.status_code == 401
    done = run_cli("serve", served.root, "--port", 0, env=os.environ | served.environment)
    assert done.returncode == 1
    assert f"already running at {served.ready['ui']}" in done.stderr
