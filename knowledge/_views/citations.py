"""The citations of a conversation that can be opened."""

from ...schemas._json import Json
from .._conversations.citations import checked_line
from .._conversations.transcripts import store_of, transcript
from .._queries.context import Context


def citations_in(context: Context, conversation: str) -> list[Json]:
    """List those that still hold. One whose file has changed would lead to other code."""
    records = transcript(store_of(context.project), conversation).records
    lines = {line for r in records if r.role == "assistant" for line in r.content.splitlines()}
    cited = {each for line in lines for each in checked_line(context, line)[1] if not each.problem}
    return [
        {"path": path, "lines": span}
        for path, span in sorted((each.file_path, each.line_range) for each in cited)
    ]
