"""Real `insight` processes that use Prefect, and a patient client for the server they start."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress

import httpx
import psutil

from support.building import INSIGHT

PATIENCE_SECONDS = 400
FINAL = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")


def eventually(probe, what):
    """The first true answer of `probe`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.25)
    return answer


class Command:
    """A program in the background. Leaving the block ends it and whatever it started."""

    def __init__(self, *arguments, environment, program=INSIGHT, cwd=None):
        self._streams = [tempfile.TemporaryFile() for _ in range(2)]  # noqa: SIM115
        self._started = set()
        self.process = subprocess.Popen(
            [program, *map(str, arguments)],
            env=os.environ | environment,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=self._streams[0],
            stderr=self._streams[1],
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        started = self.started()
        self.process.kill()
        self.process.wait()
        for each in started:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        for stream in self._streams:
            stream.close()

    @property
    def stdout(self):
        return os.pread(self._streams[0].fileno(), 1 << 24, 0).decode()

    @property
    def stderr(self):
        return os.pread(self._streams[1].fileno(), 1 << 24, 0).decode()

    def started(self):
        """The living processes among all that this one has been seen to start."""
        if self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                self._started.update(psutil.Process(self.process.pid).children(recursive=True))
        return [each for each in self._started if _is_alive(each)]

    def signal(self, number):
        """Signal the whole process group, as a terminal does."""
        self.started()
        os.killpg(self.process.pid, number)

    def wait(self):
        eventually(lambda: (self.started(), self.process.poll())[1] is not None, "the command")
        return self.process.returncode

    def until(self, probe, what):
        """Like `eventually`, but gives up if this command ends."""

        def while_alive():
            ended = self.process.poll() is not None
            answer = probe()
            assert answer or not ended, f"It ended before {what}: {self.stderr}"
            return answer

        return eventually(while_alive, what)


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _folder_of(parameters):
    return parameters.get("path") or parameters.get("project", {}).get("path")


class Serve(Command):
    """`insight serve`, once it has registered its deployments."""

    def __init__(self, *arguments, environment, cwd=None):
        super().__init__("serve", *arguments, "--json", environment=environment, cwd=cwd)
        self.environment = environment

    def __enter__(self):
        try:
            self.until(lambda: self.stdout.endswith("\n"), "its deployments were registered")
        except BaseException:
            self.__exit__()
            raise
        self.ready = json.loads(self.stdout)
        self.auth = self.ready["auth"] or self.environment["PREFECT_API_AUTH_STRING"]
        self.as_named_server = {
            "PREFECT_API_URL": self.ready["api"],
            "PREFECT_API_AUTH_STRING": self.auth,
            "NO_PROXY": "127.0.0.1",
        }
        return self

    def ask(self, path, body=None, method=None):
        """By default GET, or POST if there is a body. A busy SQLite server answers 503."""

        def answered():
            response = httpx.request(
                method or ("GET" if body is None else "POST"),
                self.ready["api"] + path,
                json=body,
                auth=tuple(self.auth.split(":")),
                timeout=PATIENCE_SECONDS,
                trust_env=False,
            )
            return response.status_code != 503 and response

        response = eventually(answered, path).raise_for_status()
        return response.json() if response.content else None

    def deployment(self, name=None):
        return self.ask(f"/deployments/name/{name or self.ready['deployments'][0]}")

    def start_run(self, deployment=None, **parameters):
        id = self.deployment(deployment)["id"]
        return self.ask(f"/deployments/{id}/create_flow_run", {"parameters": parameters})["id"]

    def run(self, id):
        return self.ask(f"/flow_runs/{id}")

    def runs_of(self, root):
        """The runs of a folder that have started, oldest first."""
        started = {"flow_runs": {"start_time": {"is_null_": False}}, "sort": "START_TIME_ASC"}
        runs = self.ask("/flow_runs/filter", started)
        return [run for run in runs if str(root) == _folder_of(run["parameters"])]

    def ended(self, id, attempts=1):
        def probe():
            run = self.run(id)
            return run["state_type"] in FINAL and run["run_count"] >= attempts and run

        return eventually(probe, "the run to end")

    def tasks(self, id, last, attempt=1):
        """An attempt's tasks by name, once the one called `last` and all others have ended."""

        def probe():
            found = self.ask("/task_runs/filter", {"flow_runs": {"id": {"any_": [id]}}})
            tasks = {t["name"]: t for t in found if t["flow_run_run_count"] == attempt}
            return last in tasks and all(t["state_type"] in FINAL for t in found) and tasks

        return eventually(probe, f"the task {last}")

    def report(self, id):
        """The run's one report."""
        [report] = self.artifacts(id, "markdown")
        return report["data"]

    def logs(self, id):
        found = self.ask("/logs/filter", {"logs": {"flow_run_id": {"any_": [id]}}})
        return [each["message"] for each in found]

    def slots_taken(self):
        limits = self.ask("/v2/concurrency_limits/filter", {})
        return {each["name"]: each["active_slots"] for each in limits if each["active_slots"]}

    def artifacts(self, id, kind):
        wanted = {"flow_run_id": {"any_": [id]}, "type": {"any_": [kind]}}
        return self.ask("/artifacts/filter", {"artifacts": wanted, "sort": "CREATED_DESC"})
