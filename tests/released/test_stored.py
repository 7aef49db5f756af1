"""Today's Insight opens, whole, everything that each release stored."""

import json
import time

import pytest

from insight.llm._settings import load_settings
from insight.schemas.validation import validate_graph
from released.sample_model import respond
from released.stored import read_json, restore_hooks
from released.surface import use
from support.building import OUTPUT, Graph
from support.dashboard import viewing
from support.repos import commit, write

PATIENCE_SECONDS = 120
GRAPHS = ("knowledge-graph.json", "domain-graph.json")


def prose_in(root):
    """Every text that the sample model wrote into the project's graphs."""

    def texts(value):
        if isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from texts(each)
        elif isinstance(value, str) and value.startswith("Model"):
            yield value

    paths = [path for name in GRAPHS if (path := root / OUTPUT / name).exists()]
    return {(path.name, text) for path in paths for text in texts(read_json(path))}


def restricted_to(today, released):
    """Today's JSON value without the keys that have been added since."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: restricted_to(today[key], released[key]) for key in released if key in today}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return [*map(restricted_to, today, released)]
    return today


def test_graphs_are_valid_and_are_served_whole(store, wiki):
    for root, names in ((store, GRAPHS), (wiki, GRAPHS[:1])):
        stored = {name: read_json(root / OUTPUT / name) for name in names}
        with viewing(root) as dashboard:
            for name, graph in stored.items():
                assert validate_graph(graph).issues == []
                status, served = dashboard.get(f"/{name}")
                assert (status, restricted_to(served, graph)) == (200, graph)


def test_questions_are_answered_without_a_new_build(store, wiki):
    for root in (store, wiki):
        found = use(root, "status")
        assert found["state"] in ("fresh", "stale")
        assert found["changed"] == []
    callers = use(store, "callers", "charge")["results"]
    assert "function:tests/test_billing.py:test_charge" in {each["id"] for each in callers}
    assert "Model: function:store/billing.py:charge." in json.dumps(use(store, "explain", "charge"))


def test_fingerprints_and_config_guide_the_next_build(store, wiki):
    write(store, {"store/prices.py": "def parse(text):\n    return int(text)\n"})
    found = use(store, "status")
    assert (found["changed"], found["autoUpdate"]) == (["store/prices.py"], True)
    use(wiki, "wiki", "--engine", "inline")
    assert read_json(wiki / OUTPUT / "config.json")["outputLanguage"] == "zh"


def test_libraries_and_conversations_show_what_they_did(release, store):
    for each in read_json(release / "answers.json"):
        assert restricted_to(use(store, *each["command"]), each["answer"]) == each["answer"]


def test_a_conversation_goes_on_and_its_proposals_can_be_confirmed(store, model_server):
    model_server.respond = respond
    before = use(store, "chat", "show", "store")
    use(store, "ask", "And then?", "--in", "store", "--llm")
    after = use(store, "chat", "show", "store")
    assert after["records"][:-2] == before["records"]
    assert after["summary"] == f"Learned: And then?\n{before['summary']}"
    for each in use(store, "chat", "proposals")["proposals"]:
        use(store, "chat", "confirm", each["id"])
    assert "Taxes" in {each["label"] for each in use(store, "chat", "list")["conversations"]}
    assert read_json(store / OUTPUT / "chat/core.json")["role"] == "reviewer"


def test_the_snapshot_keeps_its_records_claims_and_findings(store):
    [stored] = map(read_json, (store / OUTPUT / ".runtime-state").rglob("snapshot.json"))
    found = use(store, "snapshot", "status")["data"]
    assert (found["snapshotStatus"], found["changed"]) == ("accepted", [])
    assert found["recordCount"] == len(stored["records"])
    assert sorted(each["findings"] for each in found["lenses"]) == [0, 1]
    [judged] = [c for r in stored["records"] for c in r["claims"] if c["type"] == "risk"]
    assert judged["claimId"] in json.dumps(use(store, "explain", "parse"))


@pytest.mark.parametrize("more", [[], ["--full"]], ids=["update", "full"])
def test_nothing_is_paid_for_again(release, store, wiki, model_server, more):
    model_server.respond = respond
    paid = {root: prose_in(root) for root in (store, wiki)}
    for project, *words in read_json(release / "paid.json"):
        answer = use(store.with_name(project), *words, *more)
        assert [request.subagent for request in model_server.take()] == [], words
        if words[0] == "audit":
            assert [each["state"] for each in answer["data"]["backlog"]["findings"]] == ["kept"]
    for root, prose in paid.items():
        assert prose and prose <= prose_in(root)


def test_a_build_without_a_model_keeps_the_prose(store):
    paid = prose_in(store)
    use(store, "build", "--full", "--engine", "inline")
    assert paid <= prose_in(store)


def test_settings_choose_the_model_and_its_prices(release, store, model_server, monkeypatch):
    home = store.with_name("home")
    settings = (release / "settings.toml").read_text().replace("@MODEL_URL@", model_server.url)
    write(home, {"settings.toml": settings})
    monkeypatch.setenv("INSIGHT_HOME", str(home))
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    # Checked before anything is sent, since the hosted model is the default.
    assert load_settings().base_url == model_server.url
    answer = use(store, "ask", "Hello?", "--once", "--llm")
    assert [request.body["model"] for request in model_server.requests] == ["my-model"]
    assert answer["usage"]["cost"] > 0


def test_installed_hooks_update_the_graph_and_can_be_removed(release, store):
    hooks = restore_hooks(release / "store", store)
    commit(write(store, {".gitignore": OUTPUT, "added.py": "def f(): ..."}))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := use(store, "status"))["state"] != "fresh":
        assert time.monotonic() < deadline, found
        time.sleep(0.2)
    assert "added.py:f" in Graph(store).nodes
    use(store, "build", "--no-auto-update", "--engine", "inline")
    assert [hook for hook in hooks if hook.exists()] == []


def test_registered_deployments_find_their_flows_and_pass_their_parameters(release):
    from prefect.flows import load_flow_from_entrypoint  # Slow, and only this test needs it.

    for each in read_json(release / "deployments.json"):
        flow = load_flow_from_entrypoint(each["entrypoint"])
        assert flow.name == each["name"].partition("/")[0]
        from_form = {name: field["default"] for name, field in each["form"]["properties"].items()}
        nightly = [schedule["parameters"] for schedule in each["schedules"]]
        for extra in ({}, from_form, *nightly):
            given = extra | each["parameters"]
            assert flow.validate_parameters(given).items() >= given.items()
