"""SQL that is handed to JDBC, to Spring's templates and clients, or to Jdbi."""

from ..._application.code import Annotation, Call
from ..._application.findings import HOLE, Unread
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from ..keys import uses_table
from ..sql import sql_uses
from .classes import given

_TEMPLATES = tuple(
    f"org.springframework.jdbc.*{name}()" for name in ("JdbcTemplate", "JdbcOperations")
)
_TEMPLATE_METHODS = (
    "query", "queryForObject", "queryForList", "queryForMap", "queryForRowSet", "queryForStream",
    "update", "batchUpdate", "execute",
)  # fmt: skip
_CLIENTS = ("org.springframework.jdbc.*.JdbcClient*", "org.springframework.*.DatabaseClient*")
_JDBC = (
    "java*.sql.*Connection()",
    "java*.sql.*Statement()",
)
_JDBC_METHODS = ("prepareStatement", "execute", "executeQuery", "executeUpdate", "addBatch")


def _runs(call: Call) -> Findings:
    sql = call[0]
    if sql.is_function or sql.definition:  # A callback, which makes its own statement.
        return
    for text in sql.texts:
        if text.strip(HOLE):
            yield from sql_uses(call.source, text, call.at)
        elif not sql.depends_on_caller:
            yield Unread("an SQL statement is put together as the program runs", call.at)


def _inserts(call: Call) -> Findings:
    return uses_table(call.source, call[0].text, call.at, writes=True)


def _declared(annotation: Annotation) -> Findings:
    return sql_uses(annotation.source, given(annotation).text, annotation.at)


FRAMEWORKS = (
    Framework(
        "JDBC, JdbcTemplate, Jdbi",
        "tables",
        (
            OnCall(_TEMPLATES, _TEMPLATE_METHODS, _runs, through_wrappers=True),
            OnCall(_CLIENTS, "sql", _runs, through_wrappers=True),
            OnCall(_JDBC, _JDBC_METHODS, _runs, through_wrappers=True),
            OnCall("org.jdbi.*", ("createQuery", "createUpdate"), _runs, through_wrappers=True),
            OnCall("org.springframework.jdbc.*", "withTableName", _inserts),
            OnAnnotation("org.jdbi.*", ("SqlQuery", "SqlUpdate", "SqlBatch"), _declared),
        ),
    ),
)
