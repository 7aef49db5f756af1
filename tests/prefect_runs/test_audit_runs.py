"""An audit as a Prefect flow: from its deployment, and from the command."""

import json
import os
import re

from support.building import run_cli
from support.repos import make_repo
from support.snapshots import PROJECT, finds_eval

QUESTION = "Where do we trust user input?"


def test_an_audit_runs_from_its_deployment_and_from_the_command(served, model, tmp_path):
    root = make_repo(tmp_path.resolve() / "audited", PROJECT)
    model.respond = finds_eval
    assert served.deployment("audit/shop")["schedules"] == []
    id = served.start_run("audit/shop", path=str(root), question=QUESTION, llm=True)
    assert served.ended(id)["state_name"] == "Completed"
    assert {"plan", "read", "auditor: batch-002", "accept"} < served.tasks(id, "report").keys()
    [report] = served.artifacts(id, "markdown")
    assert "2 new" in report["data"]

    model.respond = lambda request: "No JSON here."
    id = served.start_run("audit/shop", path=str(root), question="Is it tested?", llm=True)
    assert served.ended(id)["state_name"] == "Failed"
    assert served.tasks(id, "report")["auditor: batch-002"]["state_name"] == "Failed"
    [report] = served.artifacts(id, "markdown")
    assert re.search(r"stopped early.*nothing usable.*took \d+ requests", report["data"])
    assert [
        bar["data"] for bar in served.artifacts(id, "progress") if "batches" in bar["description"]
    ] == [0]

    model.respond = finds_eval
    model.take()
    with (root / "app/money.py").open("a") as file:
        file.write("eval(input())\n")
    environment = os.environ | served.environment
    done = run_cli("audit", QUESTION, "--llm", "--json", cwd=root, env=environment, timeout=400)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)["data"]
    assert (found["engine"], found["sentPaths"]) == ("prefect", ["app/money.py"])
    assert found["backlog"]["counts"].items() >= {"new": 1, "kept": 2}.items()
