"""`insight validate`."""

from pathlib import Path

from ....storage._graph_file import read_json
from .._output import JsonFlag, counted, first_lines, say, say_json

_ISSUES_SHOWN = 50


def validate(file: Path, /, *, json: JsonFlag = False) -> int:
    """Check a graph file, and list what a reader would repair or drop. The file is not changed.

    Parameters
    ----------
    file
        A knowledge-graph.json or domain-graph.json.
    """
    from ....schemas.validation import validate_graph

    result = validate_graph(read_json(file))
    if json:
        say_json(result.to_json())
        return int(not result.success)
    issues = [f"{issue.level}: {issue.message}" for issue in result.issues]
    for line in first_lines(issues, _ISSUES_SHOWN, indent=""):
        say(line)
    if result.data is None:
        say(f"{file} cannot be loaded. {result.fatal_message}")
        return 1
    graph = result.data
    parts = {"node": graph["nodes"], "edge": graph["edges"], "layer": graph["layers"]}
    sizes = (counted(len(entries), noun) for noun, entries in parts.items())
    say(f"{file} is valid: {', '.join(sizes)}, {counted(len(result.issues), 'issue')}.")
    return 0
