"""SQL in strings: database/sql, sqlx and pgx, and the tables that Squirrel's builders name."""

import re

from ..._application.code import Call, Value
from ..._application.findings import HOLE, Unread
from ..._application.rules import Findings, Framework, OnCall
from ..keys import uses_table
from ..sql import sql_uses

_SQLX = "github.com/jmoiron/sqlx"
_PGX = "github.com/jackc/pgx*"
_SCANY = "github.com/georgysavva/scany*"
_DRIVERS = ("database/sql", _SQLX, _PGX)
_PLAIN = (
    *("Exec", "Query", "QueryRow", "Prepare", "Get", "Select", "MustExec", "Queryx", "QueryRowx"),
    *("Preparex", "NamedExec", "NamedQuery", "PrepareNamed"),
)
_RUNNING = (*_PLAIN, *(f"{each}Context" for each in _PLAIN), "Queue")
_PREPARED = re.compile(r"\.(?:Prepare\w*|\w*Stmt\w*)\(\)$")
_BUILDERS = ("strings.Builder()", "bytes.Buffer()", "bytes.NewBuffer*()")
_SQUIRREL = "github.com/Masterminds/squirrel*"
_SQUIRREL_WRITES = ("Insert", "Into", "Replace", "Update", "Delete")
_SQUIRREL_READS = ("From", "Join", "LeftJoin", "RightJoin", "InnerJoin", "CrossJoin")


def statement(call: Call, query: Value) -> Findings:
    """What a call does with tables, given its argument that holds the SQL."""
    texts, is_passed = _texts(query), query.depends_on_caller
    found = [each for text in texts for each in sql_uses(call.source, text, call.at)]
    # Of the texts that `query += …` may give, some are never run and need not be SQL.
    read = [each for each in found if not isinstance(each, Unread)]
    yield from read if is_passed or (read and len(texts) > 1) else found
    is_built = query.is_a(_SQUIRREL)
    if texts and not (is_passed or is_built or any(each.strip(f"{HOLE} \n\t") for each in texts)):
        yield Unread("an SQL statement is not a constant", call.at)


def _texts(query: Value) -> list[str]:
    if (made := query.call) is None:
        return query.texts
    if made.is_to(f"{_SQLX}*", ("Rebind", "In", "Named", "BindNamed")):
        return (
            made[0].call[0] if made[0].is_a(f"{_SQLX}.In()") and made[0].call else made[0]
        ).texts
    if made.is_to(_BUILDERS, "String") and made.definition:
        return ["".join(_written_to(made.receiver, each) for each in made.definition.calls)]
    return query.texts


def _written_to(builder: Value, call: Call) -> str:
    """The text that a call adds to a `strings.Builder`, if any."""
    if call.callee.written == "WriteString" and call.receiver.identity == builder.identity:
        return call[0].text
    if call.callee.written == "Fprintf" and call[0].identity == builder.identity:
        return re.sub(r"%[sdvq]", HOLE, call[1].text)
    return ""


def _run(call: Call) -> Findings:
    """Before the SQL there may be a context, a connection and a place for the result."""
    if any(map(_PREPARED.search, call.receiver.names)):
        return
    name, is_pgx = call.name, call.receiver.is_a(_PGX, _SCANY)
    if method := call.callee.definition:  # Of an interface that stands for a connection.
        is_abstract = method.parent and method.parent.role == "interface"
        takes_text = re.search(r"string, (?:\w+ )?\.\.\.|\bstring\) \(\*sql", method.fact.header)
        if not (is_abstract and takes_text and method.file.imports(*_DRIVERS)):
            return
        is_pgx = "Context" in method.fact.header
    has_context = name.endswith("Context") or (is_pgx and name != "Queue")
    is_named = is_pgx and name == "Prepare"
    is_function = call.receiver.is_a(_SQLX) or call.receiver.is_a(_SCANY)
    position = has_context + is_named + is_function + name.startswith(("Get", "Select"))
    yield from statement(call, call[position])


def _squirrel(call: Call) -> Findings:
    is_deleting = any(each.name == "Delete" for each in call.before)
    for text in call[0].texts:
        name = text.strip().partition(" ")[0].strip('"`')
        writes = call.name in _SQUIRREL_WRITES or is_deleting
        yield from uses_table(call.source, name, call.at, writes=writes)


FRAMEWORKS = (
    Framework(
        "database/sql, sqlx, pgx, Squirrel",
        "tables",
        (
            OnCall(
                ("database/sql.*", f"{_SQLX}*", _PGX, _SCANY, "<project>.*"),
                _RUNNING,
                _run,
                through_wrappers=True,
            ),
            OnCall(_SQUIRREL, (*_SQUIRREL_READS, *_SQUIRREL_WRITES), _squirrel),
        ),
    ),
)
