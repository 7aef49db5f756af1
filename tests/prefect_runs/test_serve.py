"""Deployments and their schedules."""

import json
import os
import signal
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from support.building import Graph, run_cli
from support.commands import wiki
from support.prefect_server import Serve
from support.projects import SHOP
from support.repos import make_repo, write
from support.samples import TEA_WIKI

NEVER = "0 2 29 2 *"


def test_a_project_gets_a_form_and_a_nightly_full_rebuild(served):
    deployment = served.deployment("build-graph/shop")
    assert deployment["parameters"] == {"project": {"path": str(served.root)}}
    for name, field in deployment["parameter_openapi_schema"]["properties"].items():
        assert field["title"] != name
        assert field["description"].endswith(".")
    [nightly] = deployment["schedules"]
    assert nightly["parameters"] == {"full": True}
    assert nightly["schedule"].items() >= {"cron": NEVER, "timezone": "Asia/Tokyo"}.items()


def test_a_schedule_fires_on_a_server_that_the_environment_names(served, model, tmp_path):
    root = make_repo(tmp_path.resolve() / "shop", SHOP)
    environment = served.as_named_server | model.environment(tmp_path / "home")
    options = ("--cron", "* * * * * */5", "--llm", "--depth", "light", "--max-tokens", 90_000)
    with Serve(root, *options, environment=environment) as guest:
        assert (guest.ready["api"], guest.ready["auth"]) == (served.ready["api"], None)
        name = guest.ready["deployments"][0]
        assert name.startswith("build-graph/shop-"), "the other shop keeps its name"

        def completed():
            return [run for run in served.runs_of(root) if run["state_name"] == "Completed"]

        run = guest.until(completed, "the schedule")[0]
        guest.signal(signal.SIGTERM)
        assert (guest.wait(), guest.started()) == (0, [])
    assert (run["name"], run["auto_scheduled"]) == ("shop: full rebuild", True)
    assert run["parameters"] == {
        "project": {"path": str(root)},
        "full": True,
        "depth": "light",
        "llm": True,
        "max_tokens": 90_000,
    }
    assert Graph(root).nodes["shop/cart.py"]["summary"].startswith("Model:")
    assert served.deployment(name)["paused"]
    assert not (tmp_path / "home/prefect/server").exists()


def test_a_wiki_is_rebuilt_each_night_as_a_wiki(served, tmp_path):
    wiki(root := write(tmp_path.resolve() / "tea", TEA_WIKI))
    options = ("--pool", "wikis", "--cron", NEVER, "--json")
    done = run_cli("serve", root, *options, env=os.environ | served.as_named_server)
    assert json.loads(done.stdout)["deployments"] == ["wiki-graph/tea"], done.stderr
    [nightly] = served.deployment("wiki-graph/tea")["schedules"]
    assert nightly["parameters"] == {"full": True}


def register(served, *arguments):
    """What `insight serve --pool` prints. On another's server it only registers."""
    done = run_cli("serve", *arguments, env=os.environ | served.as_named_server, timeout=400)
    assert done.returncode == 0, done.stderr
    return done.stdout


def schedules(deployment):
    return {
        each["slug"]: (each["schedule"].get("cron"), each["schedule"]["timezone"], each["active"])
        for each in deployment["schedules"]
    }


def test_a_flag_changes_only_what_it_names(served, tmp_path):
    root = make_repo(tmp_path.resolve() / "kept", SHOP)
    options = ("--cron", NEVER, "--timezone", "Asia/Tokyo", "--llm", "--max-tokens", 500)
    register(served, root, "--pool", "keeping", *options)
    before = served.deployment("build-graph/kept")
    url = f"/deployments/{before['id']}"
    extra = {"slug": "extra", "active": False, "schedule": {"interval": 3600, "timezone": "UTC"}}
    served.ask(f"{url}/schedules", [extra])
    edits = {
        "parameters": before["parameters"] | {"review": True, "project": {"path": "/moved"}},
        "job_variables": {"env": {"MINE": "1"}, "stream_output": False},
        "tags": ["mine"],
        "description": "Mine.",
        "paused": True,
    }
    served.ask(url, edits, "PATCH")

    printed = register(served, root, "--cron", "30 4 29 2 *", "--no-llm", "--depth", "deep")
    after = served.deployment("build-graph/kept")
    assert schedules(after) == {
        "nightly": ("30 4 29 2 *", "Asia/Tokyo", True),
        "extra": (None, "UTC", False),
    }
    assert after["parameters"] == edits["parameters"] | {"llm": False, "depth": "deep"}
    assert after["job_variables"]["env"].items() >= {"MINE": "1", "DO_NOT_TRACK": "1"}.items()
    assert after["job_variables"]["stream_output"] is False
    kept = ("id", "work_pool_name", "tags", "description", "paused")
    assert [after[key] for key in kept] == [(before | edits)[key] for key in kept]
    for line in (
        "build-graph/kept (paused in the UI)",
        "nightly: 30 4 29 2 * (Asia/Tokyo), full=true",
        "extra: every 1:00:00, off",
        "max_tokens=500",
    ):
        assert line in printed

    served.ask(f"{url}/schedules/{after['schedules'][0]['id']}", method="DELETE")
    served.ask(f"{url}/schedules/{after['schedules'][1]['id']}", method="DELETE")
    assert json.loads(register(served, root, "--json"))["schedule"] == ""
    assert served.deployment("build-graph/kept")["schedules"] == []


def test_a_project_that_is_no_longer_served_is_paused_until_it_is_again(served, tmp_path):
    one, two, other = (make_repo(tmp_path.resolve() / name, SHOP) for name in ("p1", "p2", "p3"))
    register(served, other, "--pool", "elsewhere", "--cron", NEVER)
    register(served, one, two, "--pool", "pausing", "--cron", NEVER)
    printed = json.loads(register(served, one, "--pool", "pausing", "--json"))
    assert sorted(printed["noLongerServed"]) == ["audit/p2", "build-graph/p2", "domain-graph/p2"]

    def paused():
        names = ("shop", "p1", "p2", "p3")
        return [name for name in names if served.deployment(f"build-graph/{name}")["paused"]]

    assert paused() == ["p2"]
    register(served, two, "--pool", "pausing")
    assert paused() == ["p1"]
    assert served.deployment("build-graph/p2")["tags"] == []


def test_a_project_is_not_served_twice_from_one_home(served):
    environment = os.environ | served.environment | served.as_named_server
    done = run_cli("serve", served.root, "--cron", "0 3 29 2 *", env=environment, timeout=400)
    assert done.returncode == 1
    assert "Another `insight serve` is serving shop" in done.stderr
    assert schedules(served.deployment())["nightly"][0] == NEVER


def test_the_first_releases_deployments_keep_their_names_and_settings(served, tmp_path):
    root = make_repo(tmp_path.resolve() / "store", SHOP)
    stored = Path(__file__).parents[1] / "released/7ca5617/deployments.json"
    old = json.loads(stored.read_text().replace("@PROJECTS@", str(root.parent)))[0]
    old["schedules"][0]["schedule"]["cron"] = NEVER
    definition = {key: old[key] for key in ("entrypoint", "parameters", "schedules")} | {
        "flow_id": served.deployment()["flow_id"],
        "name": "store",
        "parameter_openapi_schema": old["form"],
        "paused": True,
    }
    id = served.ask("/deployments/", definition)["id"]
    register(served, root, "--pool", "upgraded")
    now = served.deployment("build-graph/store")
    assert (now["id"], now["paused"]) == (id, False)
    assert schedules(now) == {"nightly": (NEVER, "UTC", True)}
    assert (
        now["parameters"]
        == {"project": {"path": old["parameters"].pop("path")}} | old["parameters"]
    )


def test_missed_nights_are_made_up_for_by_one_run(served, tmp_path):
    root = make_repo(tmp_path.resolve() / "missed", SHOP)
    register(served, root, "--pool", "without-workers", "--cron", NEVER)
    url = f"/deployments/{served.deployment('build-graph/missed')['id']}"
    nights = {"schedule": {"interval": 86_400}, "parameters": {"full": True}}
    [schedule] = served.ask(f"{url}/schedules", [nights])
    ago = [(datetime.now(UTC) - timedelta(days=days)).isoformat() for days in (3, 0.5)]
    served.ask(f"{url}/schedule", {"start_time": ago[0], "end_time": ago[1], "min_runs": 3})
    late = {"expected_start_time": {"before_": ago[1]}, "deployment_id": {"any_": [url[-36:]]}}
    ids = [run["id"] for run in served.ask("/flow_runs/filter", {"flow_runs": late})]
    assert len(ids) >= 2

    environment = served.as_named_server | {"INSIGHT_HOME": str(tmp_path / "home")}
    with Serve(root, "--pool", "", environment=environment):
        states = sorted(served.ended(id)["state_name"] for id in ids)
    assert states == ["Completed"] + ["Skipped"] * (len(ids) - 1)
    served.ask(f"{url}/schedules/{schedule['id']}", method="DELETE")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--cron", "nightly"], "'nightly' is not a cron schedule"),
        (["--timezone", "Mars/Olympus"], "'Mars/Olympus' is not a time zone"),
        (["--port", "0"], "PREFECT_API_URL names a server"),
        (["--llm"], "There is no API key"),
        (["--ref", "main"], "--ref needs a git URL"),
        (["--store", "nowhere://x"], "nowhere:// is no kind of store"),
        (["--pool", "p", "--store", "ftp://me:hunter2@127.0.0.1/x"], "The store ftp://127.0.0.1/x"),
        (["no-such-folder"], "no-such-folder does not exist"),
    ],
)
def test_bad_arguments_are_named(served, shop, arguments, complaint):
    done = run_cli("serve", shop, *arguments, env=os.environ | served.as_named_server, timeout=400)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].startswith(f"insight: {complaint}")
