"""Many processes writing to one library at once."""

import json
import subprocess
import sys

from insight.knowledge._libraries.store import Store
from insight.knowledge._libraries.tools import Libraries, kg_schema

WRITERS, ROUNDS = 20, 5
WRITER = f"""
import sys
from pathlib import Path
from insight.knowledge._libraries.store import Store
from insight.knowledge._libraries.tools import Libraries, kg_add_edge, kg_add_node

libraries, me = Libraries(Store(Path(sys.argv[1]))), sys.argv[2]
print(flush=True)
sys.stdin.read()
for round in range({ROUNDS}):
    answers = [
        kg_add_node(libraries, "shared", "hub", "hub", dict(by=me)),
        kg_add_node(libraries, "shared", f"{{me}}/{{round}}", "note"),
        kg_add_edge(libraries, "shared", "hub", f"{{me}}/{{round}}", "has"),
    ]
    assert answers == [dict(ok=True)] * 3, answers
"""


def test_twenty_writers_lose_nothing_and_a_reader_never_sees_half_a_file(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-P", "-c", WRITER, tmp_path]
    writers = [subprocess.Popen([*command, str(n)], **pipes) for n in range(WRITERS)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    file, sizes = tmp_path / "shared/graph.json", []
    while any(writer.poll() is None for writer in writers):
        if file.exists():
            schema = kg_schema(Libraries(Store(tmp_path)), "shared")
            assert "error" not in schema
            sizes.append(schema["totalNodes"])
    assert [writer.wait() for writer in writers] == [0] * WRITERS
    assert sizes and sizes == sorted(sizes)
    saved = json.loads(file.read_bytes())
    notes = sorted(f"{n}/{round}" for n in range(WRITERS) for round in range(ROUNDS))
    assert sorted(node["id"] for node in saved["nodes"]) == [*notes, "hub"]
    assert sorted(edge["to"] for edge in saved["edges"]) == notes
    assert list(file.parent.iterdir()) == [file]
