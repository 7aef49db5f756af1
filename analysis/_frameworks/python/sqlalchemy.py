"""SQLAlchemy, SQLModel, Flask-SQLAlchemy and Alembic, and SQL in strings."""

import re

from ..._application.code import Call, Definition, Value
from ..._application.findings import HOLE, Provision, Relation, Unread
from ..._application.origins import UNTYPED
from ..._application.rules import Findings, Framework, OnCall, OnSubclass
from ..._describe.wording import word_set
from ..inflection import snake_case
from ..keys import (
    IN_MIGRATION,
    IN_MODEL,
    maps_table,
    model_key,
    table,
    table_key,
    uses_model,
    uses_table,
)
from ..sql import driver_uses, sql_uses
from .values import is_true, is_untyped

_PACKAGES = ("sqlalchemy*", "sqlmodel*", "flask_sqlalchemy*")
_BASES = (
    "sqlalchemy*.DeclarativeBase*", "sqlalchemy*.declarative_base", "sqlalchemy*.generate_base",
    "sqlmodel*.SQLModel", "flask_sqlalchemy*.Model",
)  # fmt: skip
_READS = word_set("get get_one get_or_404 join outerjoin query refresh select select_from")
_WRITES = word_set(
    "add add_all bulk_insert_mappings bulk_save_objects bulk_update_mappings delete insert merge "
    "update"
)
# The start of a query on `Model.query`.
_QUERY_READS = word_set("all count filter filter_by first first_or_404 one order_by paginate")
_GIVING_ROWS = word_set(
    "aliased exec execute first_or_404 get get_one get_or_404 one_or_404 query scalar scalars "
    "select"
)
_ON_RECEIVER = ("delete", "insert", "select", "update")  # As in `query(User).delete()`.
_SESSION = re.compile(r"(?:^|_)(?:db|sess|session)$")
_TAKING_SQL = (
    "exec_driver_sql", "execute", "executemany", "executescript", "fetch", "fetch_all", "fetch_one",
    "fetchrow", "fetchval", "raw", "read_sql", "read_sql_query", "RunSQL",
)  # fmt: skip
_DRIVERS = (
    "aiomysql*", "aiosqlite*", "asyncpg*", "django.db.connection*", "mysql.connector*", "MySQLdb*",
    "psycopg*", "pymysql*", "pyodbc*", "sqlite3*",
)  # fmt: skip
_MIGRATING = ("create_table", "drop_table", "add_column", "drop_column", "alter_column")
_MAX_NESTING = 4


def _own_table(model: Definition) -> str:
    """The name of a class's own table, if it has one."""
    own = model.member_names
    if "__abstract__" in own and is_true(model.member("__abstract__")):
        return ""
    if "__tablename__" in own and not model.method("__tablename__"):
        return model.member("__tablename__").text
    if "__table__" in own:
        return made[0].text if (made := model.member("__table__").call) else HOLE
    if model.extends("sqlmodel*"):
        return model.name.lower() if re.search(r"\btable ?= ?True", model.fact.header) else ""
    if naming := model.method("__tablename__"):
        return "" if "__tablename__" in own else _derived_name(model, naming)
    is_derived = model.extends("flask_sqlalchemy*") and _has_own_key(model)
    return snake_case(model.name) if is_derived else ""


def _derived_name(model: Definition, naming: Definition) -> str:
    """What a base class's `__tablename__` gives, if it is just `cls.__name__.lower()`."""
    made = naming.value.result.written_call
    is_lowered = made and made.callee.written == "lower" and made.receiver.written == "__name__"
    return model.name.lower() if is_lowered else HOLE


def _has_own_key(model: Definition) -> bool:
    """Whether Flask-SQLAlchemy gives it a table, rather than have it share its parent's."""
    parents = (each for each in model.lineage[1:] if each.extends("flask_sqlalchemy*"))
    if all("__abstract__" in each.member_names for each in parents):
        return True
    columns = (model.member(name).call for name in model.member_names)
    return any(each and is_true(each["primary_key"]) for each in columns)


def _model(model: Definition) -> Findings:
    name = _own_table(model)
    if HOLE in name:
        yield Unread("a model whose table's name is computed", model.at)
    elif name:
        yield from maps_table(model.end, name, model.at)
    elif not model.extends("sqlmodel*"):
        for parent in [each for each in model.lineage[1:] if each.extends(*_BASES)][:1]:
            yield Provision(model_key(model.end), model_key(parent.end), model.at)


def _table(call: Call) -> Findings:
    return table(call.argument(0, "name").text, call.at, IN_MODEL)


def _stored(value: Value, depth: int = 0) -> Definition | str:
    """The model or the table that a class, a row or a query is of, or else the empty string."""
    for each in value.chain if depth < _MAX_NESTING else ():
        if (found := each.definition) and found.extends(*_BASES):
            return found
        if (call := each.call) is None:
            if not each.is_a("*.query", "*.c"):  # A row's member may be a row of another table.
                break
        elif call.is_to(_PACKAGES, "Table"):
            return call[0].text
        elif call.name in _GIVING_ROWS and (inner := _stored(call[0], depth + 1)):
            return inner
    return ""


def _query(call: Call) -> Findings:
    receiver, name = call.receiver, call.name
    if is_untyped(receiver) and not any(_SESSION.search(e.written) for e in receiver.chain):
        return
    given = call.arguments if name in ("select", "query") else call[0].items
    writes = name in _WRITES
    found = list(
        filter(None, (_stored(each if writes else _unless_column(each)) for each in given))
    )
    if not found and (name in _ON_RECEIVER or receiver.is_a("*.query")):
        found = [_stored(receiver)]
    for each in found:
        if isinstance(each, str):
            yield from uses_table(call.source, each, call.at, writes=writes)
        else:
            yield uses_model(call.source, each.end, call.at, writes=writes)


def _unless_column(value: Value) -> Value:
    """To read a column, as `User.name`, is to read its model."""
    return value.written_owner if value.written_owner.is_a(*_BASES, "*.c") else value


def _statement(call: Call) -> Findings:
    query = call.argument(0, "sql", "text", "query", "statement")
    if call.is_to(_DRIVERS, ("execute", "executemany", "executescript")):
        return driver_uses(call, query)
    return (each for text in query.texts for each in sql_uses(call.source, text, call.at))


def _migration(call: Call) -> Findings:
    if name := call.argument(0, "table_name").literal:
        yield from table(name, call.at, IN_MIGRATION) if call.name == "create_table" else ()
        yield Relation("migrates", call.source, table_key(name), call.at)


FRAMEWORKS = (
    Framework(
        "SQLAlchemy, SQLModel, Flask-SQLAlchemy, Alembic",
        "tables",
        (
            OnSubclass(_BASES, _model),
            OnCall(_PACKAGES, "Table", _table),
            OnCall((*_PACKAGES, f"{UNTYPED}*"), tuple(sorted(_READS | _WRITES)), _query),
            OnCall("flask_sqlalchemy*.query", tuple(sorted(_QUERY_READS)), _query),
            OnCall(_PACKAGES, "text", _statement, through_wrappers=True),
            OnCall("alembic.op", _MIGRATING, _migration),
        ),
        packages=("sqlalchemy", "sqlmodel"),
    ),
    Framework(
        "SQL in strings",
        "tables",
        (OnCall(("*", f"{UNTYPED}*"), _TAKING_SQL, _statement, through_wrappers=True),),
    ),
)
