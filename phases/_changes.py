"""How the files differ from the ones that the saved graph was made from."""

from typing import cast

import msgspec

from ..analysis._fingerprints import Fingerprint
from ..schemas._artifact_types import FileChanges
from ._rules.update_action import classify_changes, decide_update
from ._run import Run


def changes_since_save(run: Run) -> FileChanges:
    """The five lists of `classify_changes`, for the files whose fingerprints differ at all."""
    old = run.saved.fingerprints or {}
    new = {path: extract.fingerprint for path, extract in run.analysis.extracts.items()}
    differing = {p for p in old.keys() | new.keys() if bytes(old.get(p, b"")) != new.get(p)}
    return classify_changes(
        {
            path: cast(Fingerprint, msgspec.json.decode(old[path]) or {})
            for path in differing
            if path in old
        },
        {path: msgspec.json.decode(new[path]) for path in differing if path in new},
    )


def report_changes(run: Run) -> None:
    """Give the report its action and reason, unless preflight already called for a full build."""
    if not run.report.reason:
        known = run.saved.fingerprints or {}
        decision = decide_update(changes_since_save(run), len(known), known.keys())
        run.report.action, run.report.reason = decision.action.value, decision.reason
