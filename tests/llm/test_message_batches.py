"""`--batch`: half the price, and no batch submitted twice however a run ends."""

import signal
import subprocess
import threading

import pytest

import insight
from insight.schemas.build import UnfinishedBuildError
from support.building import INSIGHT
from support.model_server import Batch, Failure, Reply, good_reply
from support.prefect_server import eventually
from support.prose import PROJECT, ask, by_model, content, edit, many_batches
from support.repos import make_repo, write

PATIENCE = 120


def asked(server):
    return [id for request in server.requests for id in request.ids]


def assert_each_was_asked_for_once(server, graph):
    assert graph.report.missing == []
    assert len(asked(server)) == len(set(asked(server))) == len(by_model(graph))


def start(root):
    command = [INSIGHT, "build", str(root), "--llm", "--batch", "--engine", "inline"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def hold_the_files_batch(server):
    """The description's batch is the first, and ends. The second stays in progress."""
    server.on_batch = lambda _: server.batches_end.clear() if len(server.batches) == 2 else None


def release(server):
    server.on_batch = lambda _: None
    server.batches_end.set()


def test_batches_give_the_same_graph_at_half_the_price(server, tmp_path):
    prices = 'model = "m"\n[prices.m]\ninput = 2e6\noutput = 4e6\n'
    write(tmp_path, {"insight-home/settings.toml": prices})
    files = many_batches(7)
    direct = ask(make_repo(tmp_path / "direct" / "many", files))
    server.take()
    root = make_repo(tmp_path / "many", files)
    whole, half = (
        insight.build(root, insight.BuildOptions(dry_run=True, batch=each, engine="inline"))
        for each in (False, True)
    )
    assert (half.estimate.cost, server.batches) == (whole.estimate.cost / 2, [])
    graph = ask(root, batch=True)
    assert content(graph) == content(direct)
    assert all(request.batched for request in server.requests)
    assert [len(batch.results) for batch in server.batches] == [1, 7, 1, 1, 1]
    assert graph.report.usage.cost == direct.report.usage.cost / 2
    assert graph.report.described == direct.report.described


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT], ids=["kill -9", "ctrl-c"])
def test_a_run_stopped_while_it_waits_picks_up_its_batch(server, root, blow):
    hold_the_files_batch(server)
    with start(root) as run:
        try:
            eventually(lambda: server.batches[1:] and server.batches[1].polls, "a poll")
            run.send_signal(blow)
            run.wait(PATIENCE)
        finally:
            run.kill()
    release(server)
    # The requests would now be worded differently, and are not even to be batched.
    write(root, {"shop/tax.py": "def tax():\n    return 1\n"})
    graph = ask(root)
    assert_each_was_asked_for_once(server, graph)
    assert len(server.batches) == 2


def test_a_run_killed_before_it_hears_of_its_batch_finds_it_among_others(server, root):
    accepted, killed = threading.Event(), threading.Event()

    def stall(batch):
        if len(server.batches) == 2:
            accepted.set()
            killed.wait(PATIENCE)

    server.on_batch = stall
    with start(root) as run:
        assert accepted.wait(PATIENCE)
        run.kill()
    killed.set()
    anothers = [each | {"custom_id": "anothers"} for each in server.batches[0].results]
    server.batches.append(Batch("msgbatch_anothers", anothers))
    graph = ask(root, batch=True)
    assert_each_was_asked_for_once(server, graph)
    assert graph.report.usage.requests == 4


def test_a_batch_that_never_arrived_is_submitted_again(server, root):
    def lose(batch):
        server.batches.remove(batch)
        return Failure(500)

    server.on_batch = lose
    with pytest.raises(UnfinishedBuildError) as raised:
        ask(root, batch=True)
    assert raised.value.retryable
    release(server)
    assert ask(root, batch=True).report.missing == []


def test_a_batch_that_was_accepted_with_an_error_is_not_submitted_again(server, root):
    server.on_batch = lambda batch: Failure(502)
    assert_each_was_asked_for_once(server, ask(root, batch=True))
    assert len(server.batches) == 5


@pytest.mark.parametrize(
    "fault",
    [
        Reply(broken="expired"),
        Failure(529),
        Failure(400, "prompt is too long"),
        Reply("", "refusal"),
        Reply("{", "max_tokens"),
        lambda request: {"nodes": good_reply(request)["nodes"][:1]},
    ],
    ids=["expired", "overloaded", "too long", "refused", "cut off", "partial"],
)
def test_what_a_batch_leaves_goes_into_the_next(server, root, tmp_path, fault):
    whole = ask(make_repo(tmp_path / "whole" / "shop", PROJECT))
    server.script(None, fault)
    assert content(ask(root, batch=True)) == content(whole)
    assert len(server.batches) == 6


@pytest.mark.parametrize(
    ("fault", "advice"), [(Failure(402), "credit"), (Reply(broken="canceled"), "cancelled")]
)
def test_a_cancelled_or_unpaid_batch_fails_the_run(server, root, fault, advice):
    server.script(None, fault)
    with pytest.raises(UnfinishedBuildError, match=advice):
        ask(root, batch=True)
    assert len(server.batches) == 2
    assert ask(root, batch=True).report.missing == []


def test_a_server_without_batches_is_named_and_works_without_the_flag(server, root):
    server.on_batch = lambda batch: Failure(404)
    with pytest.raises(UnfinishedBuildError, match="Leave out --batch"):
        ask(root, batch=True)
    assert ask(root).report.missing == []


def test_a_cap_holds_across_batches(server, tmp_path):
    root, cap = make_repo(tmp_path / "many", many_batches(12)), 9000
    assert ask(root, batch=True, max_tokens=cap).report.missing
    assert 0 < sum(request.tokens for request in server.requests) <= cap
    edit(root, "part0/a.py", "return 0", "return 1")
    assert ask(root, batch=True).report.missing == []
