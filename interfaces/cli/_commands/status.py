"""`insight status`."""

import msgspec

from ....knowledge._answers.team import Status
from ....knowledge._project import find_project
from ....knowledge._status import status_of
from .._output import JsonFlag, RootOption, first_lines, say, say_json

_FILES_SHOWN = 20


def status(*, check: bool = False, root: RootOption = None, json: JsonFlag = False) -> int:
    """Say whether the graph is fresh, by hashing every file. Nothing is written.

    Parameters
    ----------
    check
        Exit with code 1 unless it is fresh.
    """
    found = status_of(find_project(root))
    if json:
        say_json(msgspec.to_builtins(found))
    else:
        _describe(found)
    return int(check and found.state != "fresh")


def _describe(found: Status) -> None:
    say(f"{found.state}: {found.reason}")
    if found.analyzed_at:
        say(f"  Built {found.analyzed_at} at commit {(found.commit or '')[:12]}")
    marks = dict.fromkeys(found.added, "added") | dict.fromkeys(found.deleted, "deleted")
    changes = [f"{marks.get(path, 'edited'):8}{path}" for path in found.changed]
    for line in (*first_lines(changes, _FILES_SHOWN), *found.notices):
        say(line)
    if found.state != "fresh":
        say(f"Next: insight {'wiki' if found.kind == 'knowledge' else 'build'}")
