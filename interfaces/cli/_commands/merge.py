"""`insight merge`."""

from pathlib import Path

from ....knowledge._project import find_project
from ....schemas._errors import InsightError
from ....storage._merging import merge_files, set_merge_driver
from .._output import JsonFlag, RootOption, say, say_json


def merge(
    *files: Path,
    install: bool = False,
    uninstall: bool = False,
    root: RootOption = None,
    json: JsonFlag = False,
) -> None:
    """Let git merge a committed graph, and keep the prose of both sides.

    Parameters
    ----------
    files
        The base, ours and theirs, as git gives them to a merge driver. Ours gets the result.
    install
        Make this the merge driver of the graph's files, in this clone.
    uninstall
        Remove the merge driver again.
    """
    if (len(files), install + uninstall) not in ((3, 0), (0, 1)):
        raise InsightError("Give --install, --uninstall, or three files: base, ours and theirs.")
    if files:
        merge_files(*files)
    else:
        set_merge_driver(find_project(root).root, install)
    if json:
        say_json({"merged": str(files[1])} if files else {"installed": install})
    elif install:
        say("Git now merges the graph in this clone. After a merge, run `insight build`.")
    elif uninstall:
        say("The merge driver is removed.")
