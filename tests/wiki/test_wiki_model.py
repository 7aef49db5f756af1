"""`insight wiki --llm`, with the real SDK against a loopback server."""

import json
import shutil

import pytest

from support.building import OUTPUT
from support.commands import SavedGraph, command, wiki
from support.model_server import Failure, Reply
from support.repos import write
from support.samples import TEA_WIKI

GREEN, BLACK, BREWING = "article:kinds/green", "article:kinds/black", "article:brewing"
CLAIM = "claim:brewing:cool-water"
FINDINGS = {
    BLACK: {
        "entities": [{"name": "Lu Yu", "summary": "A writer on tea."}],
        "relations": [
            {"type": "authored_by", "target": "lu yu"},
            {"type": "builds_on", "target": "article:invented"},
            {"type": "calls", "target": GREEN},
        ],
    },
    BREWING: {
        "entities": [{"name": "LU YU", "summary": "He liked spring water."}, {"name": ""}],
        "claims": [{"name": "Cool water", "summary": "Not boiling.", "quote": "never use boiling"}],
        "relations": [
            {"claim": "Cool water", "type": "contradicts", "target": BLACK, "description": "Heat."}
        ],
    },
}


def reply(request):
    return {"entries": [{"id": id} | FINDINGS.get(id, {}) for id in request.subjects]}


@pytest.fixture
def server(model_server):
    model_server.respond = reply
    return model_server


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "tea", TEA_WIKI)


def asked(server):
    return sorted(id for request in server.take() for id in request.subjects)


def test_a_model_adds_entities_claims_and_relations_between_what_exists(server, root):
    plain = wiki(root)
    assert server.requests == []
    graph = wiki(root, "--llm", "--language", "ja")
    assert (graph.report["modelCalls"], "`ja`" in server.requests[0].system) == (1, True)
    assert set(graph.nodes) - set(plain.nodes) == {"entity:lu-yu", CLAIM}
    assert graph.nodes["entity:lu-yu"]["knowledgeMeta"]["backlinks"] == [BREWING, BLACK]
    assert graph.nodes[CLAIM]["lineRange"] == [3, 3]
    added = [edge for edge in graph.json["edges"] if edge not in plain.json["edges"]]
    assert {(e["source"], e["type"], e["target"], e["weight"]) for e in added} == {
        (BLACK, "related", "entity:lu-yu", 0.5),
        (BLACK, "authored_by", "entity:lu-yu", 0.6),
        (BREWING, "related", "entity:lu-yu", 0.5),
        (BREWING, "contains", CLAIM, 1.0),
        (CLAIM, "contradicts", BLACK, 0.9),
    }
    assert CLAIM in graph.json["layers"][1]["nodeIds"]


def test_nothing_is_paid_for_twice_and_nothing_paid_for_is_lost(server, root):
    paid = wiki(root, "--llm").content
    server.take()
    for folder in ("cache", "intermediate"):
        shutil.rmtree(root / OUTPUT / folder)
    assert wiki(root).content == wiki(root, "--llm", "--full").content == paid

    (root / "wiki/brewing.md").rename(root / "wiki/kinds/steeping.md")
    assert "claim:steeping:cool-water" in wiki(root, "--llm").nodes
    assert asked(server) == []

    write(root, {"wiki/kinds/steeping.md": "Use water that has just boiled, and wait a while.\n"})
    assert wiki(root).nodes["claim:steeping:cool-water"]["stale"]
    assert wiki(root, "--llm").ids("claim") == []
    assert asked(server) == ["article:kinds/steeping"]
    assert wiki(root, "--no-cache").ids("entity") == []


def test_articles_that_a_reply_leaves_out_are_asked_for_in_the_same_run(server, root):
    server.script({"entries": [{"id": BREWING} | FINDINGS[BREWING], {"id": "article:other"}]})
    graph = wiki(root, "--llm")
    assert (graph.report["missing"], graph.report["described"]) == ([], 4)
    assert CLAIM in graph.nodes
    assert asked(server).count(BREWING) == 1


def test_a_refused_article_costs_only_itself_and_the_next_run_asks_for_it(server, root):
    server.respond = lambda r: Reply("", "refusal") if GREEN in r.subjects else reply(r)
    assert wiki(root, "--llm").report["missing"] == [{"path": GREEN, "reason": "the model refused"}]
    server.take()
    server.respond = reply
    assert wiki(root, "--llm").report["missing"] == []
    assert asked(server) == [GREEN]


def test_a_failing_endpoint_still_saves_the_structure(server, root):
    server.respond = lambda request: Failure(401)
    said = command("wiki", root, "--llm", "--engine", "inline", status=1)
    assert "saved without 4 of the model's replies" in said
    assert GREEN in SavedGraph(root, "knowledge-graph.json").nodes


def test_a_long_article_is_read_whole_and_a_reply_cut_off_splits_the_request(server, root):
    write(root, {"wiki/long.md": "".join(f"Sentence number {n}.\n" for n in range(2000))})
    server.respond = lambda r: Reply("{", "max_tokens") if len(r.subjects) > 2 else reply(r)
    assert wiki(root, "--llm").report["missing"] == []
    sent = "".join(request.text for request in server.requests)
    assert all(f"Sentence number {n}.\n" in sent for n in range(2000))


def test_a_dry_run_and_a_cap_spend_no_more_than_they_say(server, root):
    key = "ghp_" + "a1B2c3D4e5" * 4
    write(root, {"wiki/stray.md": f"The shop's deployment key, for the record, is {key}.\n"})
    report = json.loads(command("wiki", root, "--show-prompts", "--json"))
    assert (report["estimate"]["requests"], server.requests) == (1, [])
    assert key not in json.dumps(report)
    assert [each["path"] for each in report["withheld"]] == ["wiki/stray.md"]
    assert not (root / OUTPUT).exists()

    capped = wiki(root, "--llm", "--max-tokens", 4500).report
    assert 0 < sum(request.tokens for request in server.requests) <= 4500
    assert {each["reason"] for each in capped["missing"]} == {"over the --max-tokens cap"}


@pytest.mark.parametrize("between", [(), ("--llm",)], ids=str)
def test_readings_come_back_with_their_pages_though_there_was_no_cache(server, root, between):
    paid = wiki(root, "--llm")
    shutil.rmtree(root / OUTPUT / "cache")
    black, green = (paid.nodes[id]["filePath"] for id in (BLACK, GREEN))
    write(
        root, {black: None, green: "# Green\n\nThis page has been written again, in other words.\n"}
    )
    assert wiki(root, *between).edges("contradicts") == {}
    write(root, TEA_WIKI)
    server.take()
    assert wiki(root).content == wiki(root, "--llm").content == paid.content
    assert server.requests == []


def test_a_store_gives_the_readings_to_another_worker_and_to_a_pull(server, root, tmp_path):
    store = ("--store", tmp_path / "shared")
    paid = wiki(root, "--llm", *store).content
    server.take()
    worker, mine = (write(tmp_path / each / root.name, TEA_WIKI) for each in ("worker", "mine"))
    assert wiki(worker, "--llm", *store).content == paid
    command("pull", mine, *store)
    assert (SavedGraph(mine, "knowledge-graph.json").content, server.requests) == (paid, [])
