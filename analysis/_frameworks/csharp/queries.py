"""SQL in strings: ADO.NET, Dapper, and Entity Framework's raw queries."""

from ..._application.code import Call
from ..._application.findings import HOLE, Unread
from ..._application.rules import Findings, Framework, OnCall
from ..keys import uses_table
from ..sql import sql_uses
from .names import NOT_OURS, instances, with_async

_PROVIDERS = ("Sql", "Npgsql", "MySql", "Sqlite", "SQLite", "Oracle", "OleDb", "Odbc", "Spanner")
_ONLY_SQL = (
    *(f"{provider}{kind}" for provider in _PROVIDERS for kind in ("Command", "DataAdapter")),
    *with_async("ExecuteSql", "ExecuteSqlRaw", "ExecuteSqlInterpolated", "ExecuteSqlCommand"),
    "FromSql", "FromSqlRaw", "FromSqlInterpolated", "SqlQuery", "SqlQueryRaw", "set_CommandText",
    "CommandDefinition", "CreateSelectCommand", "CreateDmlCommand",
)  # fmt: skip
# Other libraries have these names too, and so the text must show that it is SQL.
_MAYBE_SQL = (
    *with_async(
        "Query", "QueryFirst", "QueryFirstOrDefault", "QuerySingle", "QuerySingleOrDefault",
        "QueryMultiple", "Execute", "ExecuteScalar", "ExecuteReader",
    ),
    "CreateCommand", "Sql",
)  # fmt: skip
_MUTATIONS = tuple(
    f"Create{each}Command" for each in ("Insert", "InsertOrUpdate", "Update", "Delete")
)


def _statement(call: Call) -> Findings:
    given = call.argument("sql", "commandText", "cmdText", 0)
    if call.name in _ONLY_SQL and given.texts == [HOLE] and not given.depends_on_caller:
        yield Unread("the text of an SQL statement is not known", call.at)
    for text in given.texts:
        yield from sql_uses(call.source, text, call.at)


def _mutation(call: Call) -> Findings:
    return uses_table(call.source, call[0].text, call.at, writes=True)


FRAMEWORKS = (
    Framework(
        "ADO.NET, Dapper",
        "tables",
        (
            OnCall(NOT_OURS, (*_ONLY_SQL, *_MAYBE_SQL), _statement, through_wrappers=True),
            OnCall(instances("SpannerConnection"), _MUTATIONS, _mutation),
        ),
    ),
)
