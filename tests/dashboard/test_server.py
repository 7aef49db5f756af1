"""The HTTP contract, what the server refuses, and the commands that start it."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from insight.interfaces.cli import main
from support.building import INSIGHT, OUTPUT, build_repo
from support.dashboard import Dashboard, save, viewing
from support.graphs import graph, node
from support.projects import SHOP
from support.repos import make_repo, write

SAVED = ("knowledge-graph.json", "meta.json", "config.json", "domain-graph.json")
KEY = "AKIA" + "Q7RT2MXB4KZP9WLC"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with viewing(build_repo(tmp_path_factory.mktemp("shop"), SHOP).root) as dashboard:
        yield dashboard


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    """A graph from elsewhere, which names files that must not be shown."""
    outside = write(tmp_path_factory.mktemp("outside"), {"notes.txt": "private"})
    files = {
        "a.py": f'KEY = "{KEY}"\nB = 2\n',
        "naïve.py": b"\xef\xbb\xbfA = '\xc3\xa9'\r\nB = 2\r\n",
        ".env": "A=1",
        "big.txt": b"x" * (2**20 + 1),
        "blob.bin": b"a\0b",
        "unlisted.py": "A = 1",
    }
    root = make_repo(tmp_path_factory.mktemp("foreign"), files)
    (root / "link.txt").symlink_to(outside / "notes.txt")
    (root / "linked").symlink_to(outside)
    paths = [*list(files)[:-1], "link.txt", "linked/notes.txt", ".git/config", "gone.py"]
    save(root, "knowledge-graph.json", graph(nodes=[node(f"file:{path}") for path in paths]))
    with viewing(root) as dashboard:
        yield dashboard


def test_saved_files_are_served_as_other_front_ends_expect(shop):
    for name in ("knowledge-graph.json", "meta.json"):
        assert shop.get(f"/{name}") == (200, json.loads((shop.root / OUTPUT / name).read_bytes()))
    assert shop.get("/config.json") == (200, {"autoUpdate": False, "outputLanguage": "en"})
    for name in ("domain-graph.json", "diff-overlay.json", "fingerprints.json"):
        status, body = shop.get(f"/{name}")
        assert (status, list(body)) == (404, ["error"])
    assert shop.get("/file-content.json", path="shop/tax.py")[1] == {
        "path": "shop/tax.py",
        "language": "python",
        "content": SHOP["shop/tax.py"],
        "sizeBytes": 27,
        "lineCount": 3,
    }


@pytest.mark.parametrize("token", ["", "0" * 32, "é"])
def test_project_data_needs_the_token(shop, token):
    for path in (*SAVED, "file-content.json", "api/scene", "api/conversations"):
        status, body = shop.get(f"/{path}", token=token)
        assert (status, list(body)) == (403, ["error"])
    assert shop.get("/", token=token)[0] == 200


def test_only_loopback_names_are_answered(shop):
    assert shop.url.startswith("http://127.0.0.1:")
    assert shop.get("/meta.json", headers={"Host": "localhost:9000"})[0] == 200
    for host in ("example.invalid", "127.0.0.1.example.invalid", ""):
        assert shop.get("/meta.json", headers={"Host": host})[0] == 403
        assert shop.get("/", headers={"Host": host})[0] == 403


def test_source_is_refused_with_the_status_of_the_contract(foreign):
    expected = {
        400: ["", str(foreign.root / "a.py"), "../a.py", "x/../../a.py", "..\\a.py", "a.py\0"],
        404: ["unlisted.py", "gone.py", ".env", ".git/config", "link.txt", "linked/notes.txt"],
        413: ["big.txt"],
        415: ["blob.bin"],
    }
    for status, paths in expected.items():
        for path in paths:
            found, body = foreign.get("/file-content.json", path=path)
            assert (path, found, list(body)) == (path, status, ["error"])


def test_source_loses_its_secrets_and_keeps_its_lines(foreign):
    content = foreign.get("/file-content.json", path="a.py")[1]["content"]
    assert KEY not in content
    assert content.split("\n")[1] == "B = 2"
    saved_on_windows = foreign.get("/file-content.json", path="naïve.py")[1]["content"]
    assert saved_on_windows == "A = 'é'\nB = 2\n"


def test_a_bad_question_gets_its_cause(shop):
    status, body = shop.get("/api/scene", at="file:gone.py")
    assert (status, "has no file:gone.py" in body["error"]) == (404, True)
    assert shop.get("/api/outline", limit="-1")[0] == 400
    assert shop.get("/api/relations", id="")[0] == 404
    assert shop.get("/api/conversation", id="../x")[0] == 400
    assert "insight domain" in shop.get("/api/domains")[1]["error"]


def test_a_port_in_use_is_named(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [INSIGHT, "view", "--no-open", "--port", port, "--root", shop.root]
        done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, f"port {port}" in done.stderr) == (1, True)
    assert main(["view", "--port", "65536"]) == 2


def test_build_open_hands_the_address_to_the_browser(tmp_path):
    root = make_repo(tmp_path / "shop", SHOP)
    opener = f"{sys.executable} -c 'import sys; print(sys.argv[1], file=sys.stderr)' %s"
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    with subprocess.Popen(
        [INSIGHT, "build", root, "--open", "--json"],
        env=environment | {"BROWSER": opener},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = next(line for line in process.stderr if line.startswith("http")).strip()
            assert Dashboard(root, url).ask("status")["graph"]["project"]["name"] == "shop"
        finally:
            process.terminate()
        assert json.load(process.stdout)["files"] == len(SHOP)
    assert process.returncode == 0


def test_the_lock_file_names_no_registry():
    lock = Path(__file__).resolve().parents[2] / "dashboard/package-lock.json"
    assert not any("resolved" in each for each in json.loads(lock.read_text())["packages"].values())
