"""`insight domain --llm`, with the real SDK against a loopback server."""

import json
import re
import shutil

import pytest

from support.building import OUTPUT, Graph, rebuild
from support.commands import SavedGraph, command, domain
from support.model_server import Failure
from support.repos import git, make_repo
from support.samples import STORE


def reply(request):
    if request.subagent == "DomainsReply":
        flows = dict(re.findall(r"^(\d+)\. (.*)", request.text, re.MULTILINE))
        sales = [int(number) for number, line in flows.items() if "| http" in line]
        return {
            "domains": [
                {"name": "Sales", "summary": "Sells.", "flows": [*sales, 99]},
                {"name": "Invented", "summary": "Has no flows.", "flows": [0]},
            ]
        }
    steps = [{"number": n, "name": f"Step {n}", "summary": "Does its part."} for n in (1, 2, 77)]
    told = {"summary": "Told.", "steps": steps, "entities": ["Tea"]}
    return {
        "entries": [
            told | {"id": id, "name": f"Model {id}", "businessRules": [f"Rule of {id}."]}
            for id in request.subjects
        ]
    }


@pytest.fixture
def server(model_server):
    model_server.respond = reply
    return model_server


@pytest.fixture
def root(tmp_path):
    return make_repo(tmp_path / "store", STORE)


def edit(root, path, old, new):
    (root / path).write_text((root / path).read_text().replace(old, new))


def asked(server):
    return [request.subjects or request.subagent for request in server.take()]


def test_a_model_names_domains_entities_and_rules_but_changes_no_step(server, root):
    plain = domain(root)
    assert server.requests == []
    graph = domain(root, "--llm")
    assert [request.subagent for request in server.requests] == ["FlowsReply", "DomainsReply"]
    assert "def count_shelf():\n    return 3" in server.requests[0].text
    assert graph.report["described"] == len(graph.ids("flow")) + 1
    assert graph.ids("domain") == ["domain:sales", "domain:commands"]
    assert graph.nodes["domain:sales"]["domainMeta"] == {
        "entities": ["Tea"],
        "businessRules": [f"Rule of flow:{n}." for n in ("place-order", "refund", "show-order")],
        "crossDomainInteractions": [],
    }
    assert graph.edges("flow_step") == plain.edges("flow_step")
    for id in plain.ids("step"):
        assert graph.nodes[id]["lineRange"] == plain.nodes[id]["lineRange"]
    names = [graph.nodes[id]["name"] for id in graph.targets("flow:place-order", "flow_step")]
    assert names[:3] == ["Step 1", "Step 2", "Count shelf"]
    assert "model" not in {node["summarySource"] for node in Graph(root).json["nodes"]}


def test_nothing_is_paid_for_twice_and_nothing_paid_for_is_lost(server, root):
    paid = domain(root, "--llm").content
    server.take()
    for folder in ("cache", "intermediate"):
        shutil.rmtree(root / OUTPUT / folder)
    assert domain(root).content == domain(root, "--llm", "--full").content == paid
    edit(root, "store/orders.py", "from flask", "# Moved.\nfrom flask")
    assert (domain(root, "--llm").report["stale"], asked(server)) == (0, [])

    edit(root, "store/orders.py", "return Order()", "return [Order()]")
    kept = domain(root).nodes["flow:show-order"]
    assert (kept["name"], kept["stale"]) == ("Model flow:show-order", True)
    assert (domain(root, "--llm").report["stale"], asked(server)) == (0, [["flow:show-order"]])

    edit(
        root,
        "store/orders.py",
        "def check_stock",
        "@orders.get('/x')\ndef peek(): ...\ndef check_stock",
    )
    assert "flow:peek" in domain(root).targets("domain:sales", "contains_flow")
    domain(root, "--llm")
    assert asked(server) == [["flow:peek"], "DomainsReply"]
    assert "domain:orders" in domain(root, "--no-cache").nodes


def test_garbage_costs_prose_only_and_the_next_run_asks_for_what_is_missing(server, root):
    server.script(reply, "No JSON here.")
    graph = domain(root, "--llm")
    assert [each["path"] for each in graph.report["missing"]] == ["(domains)"]
    assert "domain:orders" in graph.nodes
    server.take()
    assert ("domain:sales" in domain(root, "--llm").nodes, asked(server)) == (
        True,
        ["DomainsReply"],
    )


def test_flows_that_a_reply_leaves_out_are_asked_for_in_the_same_run(server, root):
    server.respond = lambda request: {key: each[:1] for key, each in reply(request).items()}
    graph = domain(root, "--llm")
    assert graph.report["missing"] == []
    assert all(graph.nodes[id]["name"] == f"Model {id}" for id in graph.ids("flow"))


def test_a_run_that_gains_nothing_fails(server, root):
    server.respond = lambda request: "No JSON here."
    assert "nothing usable" in command(
        "domain", "--root", root, "--llm", "--engine", "inline", status=1
    )


def test_a_failing_endpoint_still_saves_the_structure(server, root):
    server.respond = lambda request: Failure(500)
    said = command("domain", "--root", root, "--llm", "--engine", "inline", status=1)
    assert "saved without 5 of the model's replies" in said
    assert "flow:refund" in SavedGraph(root, "domain-graph.json").nodes


def test_a_dry_run_shows_prompts_without_secrets_and_writes_nothing(server, root):
    key = "ghp_" + "a1B2c3D4e5" * 4
    edit(root, "store/billing.py", "return Invoice()", f"return Invoice('{key}')")
    report = json.loads(command("domain", "--root", root, "--show-prompts", "--json"))
    assert (report["estimate"]["requests"], server.requests) == (2, [])
    assert "Invoice('[REDACTED]')" in report["estimate"]["prompts"][0]["text"]
    assert [each["path"] for each in report["withheld"]] == ["store/billing.py"]
    assert not (root / OUTPUT).exists()


@pytest.mark.parametrize("between", [(), ("--llm",)], ids=str)
def test_prose_comes_back_with_its_files_though_there_was_no_cache(server, root, between):
    paid = domain(root, "--llm").content
    shutil.rmtree(root / OUTPUT / "cache")
    (root / "store/billing.py").unlink()
    edit(root, "store/orders.py", "return Order()", "return [Order()]")
    assert "flow:refund" not in domain(root, *between).nodes
    git(root, "checkout", "-q", ".")
    server.take()
    assert domain(root).content == domain(root, "--llm").content == paid
    assert server.requests == []


def test_a_store_gives_the_prose_to_another_worker_and_to_a_pull(server, root, tmp_path):
    store = ("--store", tmp_path / "shared")
    paid = domain(root, "--llm", *store)
    assert "/domain/graphs/main/" in paid.report["stored"]
    server.take()
    worker, mine = (make_repo(tmp_path / each / root.name, STORE) for each in ("worker", "mine"))
    assert domain(worker, "--llm", *store).content == paid.content
    assert json.loads(command("pull", mine, "--json", *store))["domain"]["saved"]
    assert (SavedGraph(mine, "domain-graph.json").content, server.requests) == (paid.content, [])
    for path in ("orders", "billing", "cli"):
        (mine / f"store/{path}.py").write_text("")
    assert "The domain graph was not pulled: No endpoint" in command("pull", mine, *store)


def test_a_build_keeps_the_models_words_in_the_domain_graph_and_asks_nothing(server, root):
    domain(root, "--llm")
    server.take()
    edit(root, "store/billing.py", "charge(None)", "charge(0)")
    rebuild(root)
    saved = json.loads((root / OUTPUT / "domain-graph.json").read_text())
    nodes = {node["id"]: node for node in saved["nodes"]}
    assert nodes["flow:refund"]["name"] == "Model flow:refund"
    assert nodes["flow:refund"]["stale"]
    assert "domain:sales" in nodes
    assert server.requests == []
