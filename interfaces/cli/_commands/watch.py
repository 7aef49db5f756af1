"""`insight watch`."""

import json as jsonlib
import sys
from contextlib import suppress

from ...._system.processes import interrupt_on_termination
from ....flows._updates import Updater
from ....knowledge._project import find_project
from .._build_report import change_lines
from .._output import JsonFlag, RootOption, say


def watch(*, root: RootOption = None, json: JsonFlag = False) -> None:
    """Update the graph whenever a file is saved, until Ctrl-C. With --json, one report a line."""
    project = find_project(root)
    interrupt_on_termination()
    say(f"Watching {project.checkout.printable_root}. Ctrl-C stops.", sys.stderr)
    with suppress(KeyboardInterrupt):
        for report in Updater(project.checkout).watch(lambda e: say(f"insight: {e}", sys.stderr)):
            say(jsonlib.dumps(report.to_json()) if json else "\n".join(change_lines(report)))
