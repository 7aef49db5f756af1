"""Build small repositories through the public API, and read the result in short form."""

import json
import re
import subprocess
import sys
from pathlib import Path

import insight
from support.repos import make_repo

OUTPUT = ".agentteam-insight"
INSIGHT = str(Path(sys.executable).with_name("insight"))


class Graph:
    """A saved graph. Nodes are named by id without the type: `a.py`, `a.py:Class.method`."""

    def __init__(self, root, report=None):
        self.root, self.report = root, report
        self.json = json.loads((root / OUTPUT / "knowledge-graph.json").read_bytes())
        self.nodes = {_short(node["id"]): node for node in self.json["nodes"]}

    def edges(self, kind):
        return {
            (_short(edge["source"]), _short(edge["target"]))
            for edge in self.json["edges"]
            if edge["type"] == kind
        }

    def targets(self, source, kind="calls"):
        assert source in self.nodes, f"{source} is not among {sorted(self.nodes)}"
        return {target for each, target in self.edges(kind) if each == source}

    @property
    def routes(self):
        """Each endpoint's name, with the names of its handlers."""
        found = {n["name"]: set() for n in self.json["nodes"] if n["type"] == "endpoint"}
        for source, target in self.edges("routes"):
            if (name := self.nodes[source]["name"]) in found:
                found[name].add(target.partition(":")[2] or target)
        return {name: " ".join(sorted(handlers)) for name, handlers in found.items()}

    @property
    def guards(self):
        """The names of the guards of each route that has any, in the order that they run."""
        listed = json.loads(run_cli("routes", "--json", "--limit", 100, cwd=self.root).stdout)
        return {each["name"]: each["guards"] for each in listed["results"] if each["guards"]}

    def links(self, kind):
        """Like `edges`, without the paths of what is inside a file."""
        return {tuple(end.partition(":")[2] or end for end in edge) for edge in self.edges(kind)}

    @property
    def skipped(self):
        return {note.path: note.reason for note in self.report.skipped}


def _short(node_id):
    return node_id.partition(":")[2]


def rebuild(root, **options):
    report = insight.build(root, insight.BuildOptions(**{"engine": "inline"} | options))
    assert report.issues == []
    notes = [*report.skipped, *report.application.unread]
    assert [note for note in notes if "Insight failed" in note.reason] == []
    return Graph(root, report)


def build_repo(root, files, **options):
    return rebuild(make_repo(root, files), **options)


def saved_bytes(root):
    """The three final files, without their timestamps and commit."""
    stamps = rb'"(analyzedAt|generatedAt|lastAnalyzedAt|gitCommitHash|branch)": "[^"]*"'
    names = ("knowledge-graph.json", "fingerprints.json", "meta.json")
    return {name: re.sub(stamps, b"", (root / OUTPUT / name).read_bytes()) for name in names}


def run_cli(*arguments, **keywords):
    """Run the installed command in a process of its own."""
    command = [INSIGHT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **keywords)
