"""`--store` and `insight pull`, with a folder and with an FTP server on loopback."""

import hashlib
import json
import shutil
import socket
import subprocess
import sys
import time

import msgspec
import pytest

import insight
from insight.analysis._inventory import locate
from insight.phases._remote import files
from insight.phases._remote.address import check_store
from insight.phases._remote.identity import identify
from insight.schemas._errors import TemporaryError
from insight.tasks._clone import update_clone
from support.building import OUTPUT, Graph, rebuild
from support.commands import command
from support.ftp_server import PASSWORD, ftp_store
from support.prose import ask, by_model, content, edit, stale, structure, with_relations
from support.repos import commit, git, write


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture(params=["folder", "ftp"])
def store(request, folder):
    if request.param == "folder":
        yield str(folder)
    else:
        with ftp_store(folder) as url:
            yield url


@pytest.fixture
def clone(root, tmp_path, monkeypatch):
    """Makes another machine's clone, and moves to that machine's home."""

    def make(machine):
        monkeypatch.setenv("INSIGHT_HOME", str(tmp_path / machine / "home"))
        git(tmp_path, "clone", "-q", str(root), str(tmp_path / machine / root.name))
        return tmp_path / machine / root.name

    return make


@pytest.fixture
def night(server, root, folder):
    write(root, {".git/info/exclude": f"{OUTPUT}/\n"})
    server.respond = with_relations
    graph = ask(root, store=str(folder))
    server.take()
    return graph


def pull(root, store, *options):
    return Graph(root, json.loads(command("pull", root, "--store", store, "--json", *options)))


def put(folder, data):
    name = f"{time.time_ns()}-{len(data)}-{hashlib.sha256(data).hexdigest()[:32]}.msgpack"
    write(folder, {name: data})
    return folder / name


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_another_worker_and_a_developer_pay_for_nothing(server, root, store, folder, clone):
    server.respond = with_relations
    paid = ask(root, store=store)
    [graph] = folder.glob("shop/local/build/graphs/main/*")
    assert graph.read_bytes() == (root / OUTPUT / "knowledge-graph.json").read_bytes()
    assert paid.report.stored.endswith(graph.relative_to(folder).as_posix())
    server.take()
    assert content(ask(clone("worker"), store=store)) == content(paid)
    before = sorted(folder.rglob("*"))
    assert content(pull(clone("developer"), store)) == content(paid)
    assert (server.requests, sorted(folder.rglob("*"))) == ([], before)
    written = b"".join(p.read_bytes() for p in folder.parent.rglob("*") if p.is_file())
    assert PASSWORD[-6:].encode() not in written + paid.report.stored.encode()


def test_a_killed_workers_replies_are_in_the_store(server, root, store, clone):
    def until_the_tour(step, done, total):
        if step == "tour":
            raise KeyboardInterrupt

    options = insight.BuildOptions(llm=True, engine="inline", store=store)
    with pytest.raises(KeyboardInterrupt):
        insight.build(root, options, progress=until_the_tour)
    server.take()
    ask(clone("other"), store=store)
    assert [request.subagent for request in server.requests] == ["tour"]


def test_workers_that_take_turns_pay_once_for_each_change(server, root, folder, night, clone):
    other = clone("other")
    write(root, {f"web/page{n}.py": f"def page{n}(): ...\n" for n in range(3)})
    commit(root)
    ask(root, store=str(folder))
    edit(root, "shop/cart.py", "add(1, 2)", "add(1, 3)")
    commit(root)
    latest = ask(root, store=str(folder))
    server.take()
    git(other, "pull", "-q")
    assert content(ask(other, store=str(folder))) == content(latest)
    assert server.requests == []
    sizes = [len(list(folder.glob(f"*/*/build/{each}/*"))) for each in ("prose", "replies", "*/*")]
    assert sizes == [1, 1, 3]


def test_a_pull_fits_the_working_tree_and_needs_no_key(server, folder, night, clone, monkeypatch):
    mine = clone("developer")
    edit(mine, "shop/cart.py", "add(1, 2)", "add(1, 3)")
    write(mine, {"shop/tax.py": "def rate(): ...\n", "shop/cli.py": None})
    plain = rebuild(mine)
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name)
    pulled = pull(mine, folder)
    assert structure(pulled) == structure(plain)
    assert by_model(pulled) == {name for name in by_model(night) if "cli.py" not in name}
    assert stale(pulled) == {"shop/cart.py", "shop/cart.py:Cart", "shop/cart.py:Cart.total"}
    assert all(step["title"].startswith("Model") for step in pulled.json["tour"])
    assert content(rebuild(mine, full=True)) == content(pulled)


@pytest.mark.parametrize("renewal", [{"no_cache": True}, {"model": "better"}], ids=str)
def test_a_pull_brings_prose_that_was_written_anew(server, root, folder, night, clone, renewal):
    def reworded(request):
        reply = json.dumps(with_relations(request))
        return json.loads(reply.replace('"summary": "', '"summary": "New. ').replace("Model", "M."))

    mine = clone("developer")
    pull(mine, folder)
    server.respond = reworded
    renewed = ask(root, store=str(folder), **renewal)
    assert content(pull(mine, folder)) == content(renewed) != content(night)


def test_a_sparse_build_with_no_model_takes_nothing_from_the_store(folder, night, clone):
    sparse = clone("sparse")
    git(sparse, "sparse-checkout", "set", "tests")
    assert "README.md" in by_model(rebuild(sparse, store=str(folder)))
    assert content(pull(clone("developer"), folder)) == content(night)


def test_a_graph_that_is_up_to_date_still_reaches_a_new_store(root, night, tmp_path, clone):
    reports = [rebuild(root, store=str(tmp_path / "new")).report for _ in range(2)]
    assert [each.saved for each in reports] == [False, False]
    assert reports[0].stored == reports[1].stored
    assert content(pull(clone("developer"), tmp_path / "new")) == content(night)


def test_a_dry_run_counts_on_the_store_and_writes_nothing(folder, night, clone):
    other, before = clone("other"), sorted(folder.rglob("*"))
    report = insight.build(other, insight.BuildOptions(dry_run=True, store=str(folder)))
    assert (report.estimate.requests, report.stored) == (0, None)
    assert (sorted(folder.rglob("*")), (other / OUTPUT).exists()) == (before, False)


def test_half_written_damaged_and_oversized_files_are_not_used(folder, night, clone, monkeypatch):
    prose = folder / "shop/local/build/prose"
    [whole] = prose.iterdir()
    altered = whole.read_bytes().replace(b"Model", b"Wrong")
    put(prose, altered).write_bytes(altered[:100])
    put(prose, altered).write_bytes(altered[:-1] + b"?")
    put(prose, b"\x80\x04cos\nsystem\n.")
    put(prose, altered * 2)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", len(altered))
    pulled = pull(clone("developer"), folder)
    assert content(pulled) == content(night)
    reasons = [each.split(": ")[1] for each in pulled.report["notices"] if "not used" in each]
    assert [reason.split()[-1] for reason in reasons] == ["damaged.", "reads.", "size."]


def test_a_reader_follows_files_that_are_merged_while_it_reads(store):
    writer = files.RemoteFolder(store, "log")
    writer.add(b"one")
    writer.add(b"two")
    reading = files.RemoteFolder(store, "log").read()
    assert next(reading)[1] == b"one"
    files.RemoteFolder(store, "log").add(b"another's")
    writer.replace(b"one two")
    assert [data for _, data in reading] == [b"another's", b"one two"]


def test_what_is_pulled_can_add_prose_but_no_structure(folder, night, clone):
    [file] = folder.glob("*/*/build/prose/*")
    archive = msgspec.msgpack.decode(file.read_bytes())

    def alter(key, change):
        value = msgspec.msgpack.decode(archive[key][-1][2])
        change(value)
        archive[key][-1][2] = msgspec.msgpack.encode(value)

    concept = {"name": "Ghost", "summary": "Not there."}
    relations = [
        {"type": "calls", "target": "function:shop/money.py:add"},
        {"type": "related", "target": "file:../../ghost.py", "concept": concept},
    ]
    alter("file:shop/cli.py", lambda value: value.update(relations=relations, tags=["tested"]))
    alter("file:shop/cart.py", lambda value: value.update(summary="long " * 10_000))
    alter("(tour)", lambda value: value["groups"][0]["ids"].append("file:../ghost.py"))
    archive["file:../ghost.py"] = archive["file:shop/money.py"]
    archive["(layers)"][-1][2] = b"\xc1"
    archive["empty"] = []
    file.unlink()
    put(file.parent, msgspec.msgpack.encode(archive))
    mine = clone("developer")
    plain, pulled = rebuild(mine), pull(mine, folder)
    assert (structure(pulled), pulled.report["issues"]) == (structure(plain), [])
    assert by_model(night) - by_model(pulled) == {"shop/cart.py"}
    assert "ghost" not in json.dumps(pulled.json).lower()
    assert pulled.edges("calls") == plain.edges("calls")


def test_an_unreachable_store_costs_nothing_and_the_graph_is_saved(server, root):
    url = f"ftp://worker:s3cret@127.0.0.1:{closed_port()}/graphs?token=t0ken"
    with pytest.raises(TemporaryError, match=r"Cannot read the store ftp://127.0.0.1") as raised:
        ask(root, store=url)
    said = f"{raised.value} {raised.value.report} {insight.BuildOptions(store=url)}"
    assert not any(secret in said for secret in ("worker:", "s3cret", "t0ken"))
    assert (server.requests, "shop/cart.py" in Graph(root).nodes) == ([], True)
    assert "Cannot read the store" in command("pull", root, "--store", url, status=1)


def test_a_store_that_fails_midway_gets_everything_from_the_next_run(server, root, folder, clone):
    def break_the_store(step, done, total):
        if step == "scan":
            folder.write_text("in the way")

    options = insight.BuildOptions(llm=True, engine="inline", store=str(folder))
    with pytest.raises(insight.InsightError, match="saved here, but not in"):
        insight.build(root, options, progress=break_the_store)
    paid = Graph(root)
    assert by_model(paid) and server.take()
    folder.unlink()
    ask(root, store=str(folder))
    assert content(ask(clone("other"), store=str(folder))) == content(paid)
    assert server.requests == []


def test_a_wrong_password_is_no_cause_for_a_retry(root, folder):
    with ftp_store(folder) as url, pytest.raises(insight.InsightError, match="credentials") as bad:
        rebuild(root, store=url.replace("@127", "wrong@127"))
    assert not bad.value.retryable


def test_the_url_comes_from_the_flag_the_variable_or_the_settings(
    server, root, tmp_path, monkeypatch
):
    def used(**options):
        stored = ask(root, **options).report.stored
        return stored and stored.removeprefix(f"{tmp_path}/").split("/")[0]

    theirs = f'store = "{tmp_path}/theirs"\n'
    config = json.dumps({"store": f"{tmp_path}/theirs"})
    write(root, {"settings.toml": theirs, f"{OUTPUT}/config.json": config})
    assert used() is None
    write(tmp_path, {"insight-home/settings.toml": theirs.replace("theirs", "settings")})
    assert used() == "settings"
    monkeypatch.setenv("INSIGHT_STORE", f"file://{tmp_path}/variable")
    monkeypatch.chdir(tmp_path)
    assert (used(), used(store="flag"), used(store="")) == ("variable", "flag", None)
    monkeypatch.setenv("INSIGHT_STORE", "nearby")
    assert "INSIGHT_STORE is a relative path" in command("build", root, status=1)
    assert "inside the project" in command("build", root, "--store", root / "out", status=1)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("nosuch://me:s3cret@127.0.0.1/a", "no kind of store"),
        ("ftp://me:s3cret/x@127.0.0.1/a", "%2F"),
        ("me:s3cret@127.0.0.1/a", "scheme://"),
        ("simplecache::ftp://me:s3cret@127.0.0.1/a", "chain"),
        ("ftp://me:s3cret@127.0.0.1/a\nb", "stray"),
        (__file__, "not a folder"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(url, cause):
    with pytest.raises(insight.InsightError, match=cause) as raised:
        check_store(url)
    assert "s3cret" not in str(raised.value)


def test_every_way_to_clone_a_project_gives_one_name(root, tmp_path):
    worker = tmp_path / "clones" / "any"
    worker.mkdir(parents=True)
    git(root, "branch", "release/1")
    update_clone(worker, f"file://{root}", "release/1")
    assert identify(locate(worker)).project == identify(locate(root)).project == "shop/local"
    assert identify(locate(worker)).ref == "release+1"
    record = worker / ".git/FETCH_HEAD"
    record.write_text(record.read_text().replace(f"file://{root}", "https://git.test/acme/shop"))
    assert identify(locate(worker)).project == "shop/git.test+acme"
    for url in (
        "git@git.test:acme/shop.git",
        "ssh://git@git.test:2222/acme/shop",
        "https://me:s3cret@Git.Test/Acme/Shop.git/",
    ):
        git(root, "config", "remote.origin.url", url)
        assert identify(locate(root)).project == "shop/git.test+acme"
    assert identify(locate(root / "tests")).project == "shop+tests/git.test+acme"
    git(root, "config", "remote.origin.url", "https://../../..")
    assert not {"", ".", ".."} & set(identify(locate(root)).project.split("/"))


def test_a_plain_folder_meets_the_only_project_of_its_name(server, root, folder, tmp_path):
    plain = shutil.copytree(root, tmp_path / "unzipped/shop", ignore=shutil.ignore_patterns(".git"))
    assert "has nothing for shop/local" in command("pull", plain, "--store", folder, status=1)
    assert "no store to pull from" in command("pull", plain, status=1)
    git(root, "remote", "add", "origin", "git@git.test:acme/shop.git")
    paid = ask(root, store=str(folder))
    assert content(pull(plain, folder)) == content(paid)
    git(root, "remote", "set-url", "origin", "git@git.test:rival/shop.git")
    assert "among shop/git.test+acme" in command("pull", root, "--store", folder, status=1)
    assert by_model(pull(root, folder, "--project", "shop/git.test+acme"))
    assert "nothing for" in command("pull", root, "--store", folder, "--project", "../x", status=1)


def test_a_build_with_no_store_imports_no_fsspec(root):
    script = "import insight, sys; insight.build(sys.argv[1]); print('fsspec' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, root], capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr
