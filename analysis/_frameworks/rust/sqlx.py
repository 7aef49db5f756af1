"""sqlx: the SQL in its functions, its macros and its query builder."""

from ..._application.code import Call
from ..._application.findings import HOLE, Unread
from ..._application.rules import Findings, Framework, OnCall
from ..sql import sql_uses

_STEMS = ("query", "query_as", "query_scalar")
_QUERIES = (
    *(stem + end for stem in _STEMS for end in ("", "!", "_with", "_unchecked", "_unchecked!")),
    "raw_sql",
)


def _query(call: Call) -> Findings:
    """The macro `query_as!` takes a type first."""
    sql = call.argument(1, 0) if call.name in ("query_as", "query_as_unchecked") else call[0]
    for text in sql.texts:
        yield from sql_uses(call.source, text, call.at)
    if sql.texts == [HOLE] and not sql.depends_on_caller:
        yield Unread("an SQL statement is not a constant", call.at)


def _builder(call: Call) -> Findings:
    """Only the start of the statement is read."""
    return sql_uses(call.source, call[0].text + HOLE, call.at)


FRAMEWORKS = (
    Framework(
        "sqlx",
        "tables",
        (
            OnCall("sqlx", _QUERIES, _query, through_wrappers=True),
            OnCall("sqlx*.QueryBuilder*", "new", _builder),
        ),
    ),
)
