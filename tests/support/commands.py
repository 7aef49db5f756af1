"""Run a command in this process, and read the graph that it saved."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

from insight.interfaces.cli import main
from insight.schemas.validation import validate_graph
from support.building import OUTPUT


def command(*arguments, status=0):
    """Its standard output if it succeeds, and the last line of its standard error if not."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        assert main(list(map(str, arguments))) == status, err.getvalue()
    return err.getvalue().splitlines()[-1] if status else out.getvalue()


class SavedGraph:
    """A graph that validates with no repair, with its nodes by id."""

    def __init__(self, root, name, report=None):
        self.report = report
        self.json = json.loads((root / OUTPUT / name).read_bytes())
        result = validate_graph(self.json)
        assert (result.success, result.issues) == (True, [])
        self.nodes = {node["id"]: node for node in self.json["nodes"]}
        assert len(self.nodes) == len(self.json["nodes"])
        assert report is None or report["issues"] == []

    @property
    def content(self):
        return [self.json[key] for key in ("nodes", "edges", "layers", "tour")]

    def ids(self, type):
        return [id for id, node in self.nodes.items() if node["type"] == type]

    def edges(self, type):
        return {(e["source"], e["target"]): e for e in self.json["edges"] if e["type"] == type}

    def targets(self, source, type):
        return [target for each, target in self.edges(type) if each == source]


def wiki(root, *options):
    report = json.loads(command("wiki", root, "--json", "--engine", "inline", *options))
    return SavedGraph(root, "knowledge-graph.json", report)


def domain(root, *options):
    report = json.loads(command("domain", "--root", root, "--json", "--engine", "inline", *options))
    return SavedGraph(root, "domain-graph.json", report)
