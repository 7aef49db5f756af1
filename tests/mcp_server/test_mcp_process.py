"""How the server starts, what it prints, and how it ends."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest

from insight.interfaces.cli import main
from insight.knowledge._code_tools import CODE_TOOLS
from insight.storage._output import OutputFolder
from support.building import INSIGHT, OUTPUT
from support.mcp_client import agent_in
from support.repos import make_repo, write

FILES = {"core.py": "def work(): ...\n"}
CODE_NAMES = [tool.name for tool in CODE_TOOLS]


@contextmanager
def build_held_up(root):
    output = OutputFolder(root / OUTPUT)
    output.prepare()
    with output.locked(on_wait=pytest.fail):
        yield


def test_a_long_first_build_holds_up_neither_the_handshake_nor_the_libraries(tmp_path):
    root, kbs = make_repo(tmp_path / "project", FILES), tmp_path / "kbs"
    options = ("--root", root, "--wait", 0.2, "--tools", "kg,code", "--kbs-dir", kbs)
    with build_held_up(root), agent_in(tmp_path, *options) as agent:
        assert agent.json("kg_add_node", lib="notes", id="a", type="t") == {"ok": True}
        assert "Call again in a moment" in agent.ask("search", text="work", fails=True)
        code, notes = agent.json("kg_libs")["libs"]
        assert "still being built" in code["error"] and notes["nodes"] == 1
    assert (kbs / "notes/graph.json").is_file()


def test_the_default_is_the_code_set_and_the_home_folder_is_not_analysed(tmp_path):
    write(tmp_path, FILES)
    with agent_in(tmp_path, mode="legacy", HOME=str(tmp_path)) as agent:
        assert list(agent.tools()) == CODE_NAMES
        assert "--root" in agent.ask("search", text="work", fails=True)
    assert not (tmp_path / OUTPUT).exists()


def test_libraries_that_are_turned_off_are_not_offered(tmp_path):
    root = make_repo(tmp_path, FILES)
    with agent_in(root, "--tools", "code,kg", INSIGHT_KG_ENABLED="false") as agent:
        assert list(agent.tools()) == CODE_NAMES


def test_an_unknown_set_is_bad_usage(capsys):
    assert main(["mcp", "--tools", "code,graphs"]) == 2
    out, err = capsys.readouterr()
    assert out == "" and "'graphs'" in err and "code, kg" in err


def replies_to(root, *lines, count, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([INSIGHT, "mcp"], cwd=root, env=os.environ | environment, **pipes) as mcp:
        print(*lines, sep="\n", file=mcp.stdin, flush=True)
        return [json.loads(mcp.stdout.readline()) for _ in range(count)]


def hello(version):
    client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = {"jsonrpc": "2.0", "id": 0, "method": "initialize"}
    return json.dumps(request | {"params": {"protocolVersion": version} | client})


def test_the_handshake_needs_no_sdk_and_says_what_the_sdk_would(tmp_path):
    root = make_repo(tmp_path / "project", FILES)
    (negotiated,) = replies_to(root, hello("1999-01-01"), count=1)
    write(tmp_path / "shadow", {"mcp.py": "raise SystemExit"})
    path = os.pathsep.join([str(tmp_path / "shadow"), os.environ.get("PYTHONPATH", "")])
    offer = hello(negotiated["result"]["protocolVersion"])
    assert replies_to(root, offer, count=1, PYTHONPATH=path) == [negotiated]


def test_a_malformed_request_gets_a_protocol_error_and_the_server_goes_on(tmp_path):
    lines = [
        *("{not json", "", "[]", '{"jsonrpc": "2.0", "id": 1}', '{"id": 2, "method": "ping"}'),
        '{"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": 5}}',
        '{"jsonrpc": "2.0", "id": 4, "method": "ping"}',
    ]
    replies = replies_to(make_repo(tmp_path, FILES), hello("2025-06-18"), *lines, count=7)
    assert {(each["id"], each.get("error", {}).get("code")) for each in replies} == {
        *((0, None), (None, -32700), (None, -32600)),
        *((1, -32600), (2, -32600), (3, -32602), (4, None)),
    }


@pytest.mark.parametrize("while_building", [False, True])
def test_only_protocol_is_printed_and_the_process_ends_with_its_input(tmp_path, while_building):
    root = make_repo(tmp_path / "project", FILES)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        build_held_up(root if while_building else tmp_path),
        subprocess.Popen([INSIGHT, "mcp"], cwd=root, **pipes) as server,
    ):

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        hello = send(id=1, method="initialize", params={"protocolVersion": "2025-06-18"} | client)
        assert hello["serverInfo"]["name"] == "insight"
        send(method="notifications/initialized")
        call = {"method": "tools/call", "params": {"name": "search", "arguments": {"text": "work"}}}
        if while_building:
            print(json.dumps({"jsonrpc": "2.0", "id": 2} | call), file=server.stdin, flush=True)
            assert send(id=3, method="ping") == {}
        else:
            assert "core.py:1" in send(id=2, **call)["content"][0]["text"]
        try:
            rest = server.communicate(timeout=30)[0]
        finally:
            server.kill()
    assert server.returncode == 0
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in rest.splitlines())
