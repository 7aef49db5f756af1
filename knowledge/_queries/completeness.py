"""What an answer about the whole project must say of the graph that it rests on."""

from ...analysis._inventory.scan import take_inventory
from ...schemas._errors import InsightError
from .context import Context

_FILES_NAMED = 3


def require_analysis(context: Context) -> None:
    """Refuse a graph file that came alone. It lacks most uses, so their absence proves nothing."""
    if not context.index.origin.analysis:
        raise InsightError(
            "This question needs the analysis of the project's code, and only a graph file is "
            "here. Run `insight build` first."
        )


def note_gaps(context: Context) -> None:
    """Name the files that the graph does not describe in full, since any may change the answer."""
    index = context.index
    now = {each.path: each.digest for each in take_inventory(context.project.checkout).files}
    if changed := sorted(p for p in {*now, *index.purposes} if now.get(p, "") != index.digest(p)):
        context.notices.append(
            f"The graph is out of date, so this may be wrong. Changed: {some_of(changed)}. "
            "Run `insight build`."
        )
    if partial := [path for path in index.partly_read if index.purposes.get(path) == "source"]:
        context.notices.append(f"Read only in part: {some_of(partial)}. `insight build` says why.")


def some_of(paths: list[str]) -> str:
    more = len(paths) - _FILES_NAMED
    return ", ".join(paths[:_FILES_NAMED]) + (f" and {more:,} more" if more > 0 else "")
