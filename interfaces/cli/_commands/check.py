"""`insight check`."""

from ....knowledge._project import find_project
from ....knowledge._queries.baseline import BASELINE_NAME
from ....knowledge._queries.settings import read_rules
from ....knowledge.queries import Codebase
from .._alerts import SarifFlag, show_alerts
from .._output import JsonFlag, RootOption, progress_display, say, say_json
from .._questions import LimitOption


def check(
    *,
    write_baseline: bool = False,
    no_baseline: bool = False,
    sarif: SarifFlag = False,
    limit: LimitOption = None,
    root: RootOption = None,
    json: JsonFlag = False,
) -> int:
    """Update the graph, then check the rules in insight.toml. A violation gives exit code 1.

    Parameters
    ----------
    write_baseline
        Accept today's violations in insight-baseline.json, so that only new ones fail.
    no_baseline
        Report the violations that the baseline accepts too.
    """
    from ....flows._updates import Updater

    project = find_project(root)
    read_rules(project.root)  # A mistake in them should not wait for a build.
    with progress_display() as progress:
        Updater(project.checkout).update(progress)
    code = Codebase.open(project.root)
    if write_baseline:
        total = code.write_baseline()
        if json:
            say_json({"ok": True, "violations": [], "baselineTotal": total})
        else:
            say(f"Violations accepted in {BASELINE_NAME}: {total:,}. Commit that file.")
        return 0
    answer = show_alerts(
        code, lambda most: code.check(baseline=not no_baseline, limit=most), limit, sarif, json
    )
    return int(not answer.ok)
