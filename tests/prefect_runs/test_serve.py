"""Deployments and their schedules."""

import json
import os
import signal

import pytest

from support.building import Graph, run_cli
from support.commands import wiki
from support.prefect_server import Serve
from support.projects import SHOP
from support.repos import make_repo, write
from support.samples import TEA_WIKI


def test_a_project_gets_a_form_and_a_nightly_full_rebuild(served):
    deployment = served.deployment("build-graph/shop")
    assert deployment["parameters"] == {"path": str(served.root), "depth": "standard"}
    for name, field in deployment["parameter_openapi_schema"]["properties"].items():
        assert field["title"] != name
        assert field["description"].endswith(".")
    [nightly] = deployment["schedules"]
    assert nightly["parameters"] == {"full": True}
    assert nightly["schedule"].items() >= {"cron": "0 2 29 2 *", "timezone": "Asia/Tokyo"}.items()


def test_a_schedule_fires_on_a_server_that_the_environment_names(served, model, tmp_path):
    root = make_repo(tmp_path.resolve() / "shop", SHOP)
    environment = served.as_named_server | model.environment(tmp_path / "home")
    options = ("--cron", "* * * * * */5", "--llm", "--depth", "light", "--max-tokens", 90_000)
    with Serve(root, *options, environment=environment) as guest:
        assert (guest.ready["api"], guest.ready["auth"]) == (served.ready["api"], None)
        name = guest.ready["deployments"][0]
        assert name.startswith("build-graph/shop-"), "the other shop keeps its name"
        run = served.ended(guest.until(lambda: served.runs_of(root), "the schedule")[0]["id"])
        guest.signal(signal.SIGTERM)
        assert (guest.wait(), guest.started()) == (0, [])
    assert (run["name"], run["state_name"]) == ("shop: full rebuild", "Completed")
    assert run["auto_scheduled"]
    assert run["parameters"] == {
        "path": str(root),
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
    options = ("--pool", "wikis", "--cron", "0 2 29 2 *", "--json")
    done = run_cli("serve", root, *options, env=os.environ | served.as_named_server)
    assert json.loads(done.stdout)["deployments"] == ["wiki-graph/tea"], done.stderr
    [nightly] = served.deployment("wiki-graph/tea")["schedules"]
    assert nightly["parameters"] == {"full": True}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--cron", "nightly"], "'nightly' is not a cron schedule"),
        (["--timezone", "Mars/Olympus"], "'Mars/Olympus' is not a time zone"),
        (["--port", "0"], "PREFECT_API_URL names a server"),
        (["--llm"], "There is no API key"),
        (["--ref", "main"], "--ref needs a git URL"),
        (["no-such-folder"], "no-such-folder does not exist"),
    ],
)
def test_bad_arguments_are_named(served, shop, arguments, complaint):
    done = run_cli("serve", shop, *arguments, env=os.environ | served.as_named_server, timeout=400)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].startswith(f"insight: {complaint}")
