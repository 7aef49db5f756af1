"""What a build says of the application: its routes and tables, and what rules could not read."""

from collections.abc import Sequence

from msgspec import Struct

from ...analysis._analysis import Analysis
from ...analysis._application.findings import FAILED
from ...analysis._application.join import HTTP
from ...analysis._describe.purpose import Purpose, purpose_of
from ...analysis._frameworks.uncovered import lacking_rules
from ...schemas.build import Application, Note


class _Kept(Struct):
    """The last summary, with what it was made from."""

    joined: str = ""
    frameworks: list[str] = []
    summary: Application | None = None


def summarize(analysis: Analysis, frameworks: Sequence[str]) -> Application:
    """It is kept in the store, since most updates change nothing that the join is given."""
    kept = analysis.draft.about("application", _Kept, _Kept())
    if kept.summary and (kept.joined, kept.frameworks) == (analysis.state.joined, frameworks):
        return kept.summary
    summary, tables = Application(unread_frameworks=lacking_rules(frameworks)), set()
    for path, joined in analysis.all_joined():
        summary.unmatched_requests += sum(each.kind == HTTP for each in joined.unmatched)
        is_test = purpose_of(path) is Purpose.TEST
        summary.unread += [
            Note(path, f"line {n}: {why}")
            for n, why in sorted({*joined.unread})
            if not is_test or why.startswith(FAILED)
        ]
        if not is_test:
            summary.routes += sum(each.definition.role == "route" for each in joined.parts)
            made = [(each.definition.kind, each.definition.key) for each in joined.parts]
            ends = made + [(each.target.kind, each.target.key) for each in joined.links]
            tables |= {name.lower() for kind, name in ends if kind == "table"}
    summary.tables = len(tables)
    analysis.draft.set_about(application=_Kept(analysis.state.joined, [*frameworks], summary))
    return summary
