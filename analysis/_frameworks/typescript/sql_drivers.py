"""SQL that is handed to a database driver as a string or a tagged template."""

import re

from ..._application.code import Call
from ..._application.rules import Findings, Framework, OnCall
from ..sql import driver_uses, sql_uses
from .values import UNTYPED, first_entry

_DRIVERS = (
    *("@libsql/*", "@neondatabase/*", "@planetscale/*", "@vercel/postgres*", "*PrismaClient()*"),
    *("*.TransactionClient()", "better-sqlite3*", "bun:sqlite*", "D1Database()", "drizzle-orm*"),
    *("knex*", "kysely*", "mariadb*", "mssql*", "mysql*", "oracledb*", "pg", "pg.*", "pg-*"),
    *("postgres*", "sequelize*", "slonik*", "sqlite*", "typeorm*"),
)
_RUNNERS = (
    *("$executeRaw", "$executeRawUnsafe", "$queryRaw", "$queryRawUnsafe", "all", "any", "each"),
    *("exec", "execute", "get", "many", "none", "one", "oneOrNone", "prepare", "query", "raw"),
    *("run", "sql", "unsafe"),
)
_CLAUSE = re.compile(r"\s(?:from|into|set|table)\s", re.IGNORECASE)


def _statement(call: Call) -> Findings:
    given = first_entry(call[0], "text", "sql") if call[0].entries else call[0]
    if call.is_to(_DRIVERS, ("prepare", "query")):
        return driver_uses(call, given)
    texts = filter(_CLAUSE.search, given.texts)
    return (each for text in texts for each in sql_uses(call.source, text, call.at))


FRAMEWORKS = (
    Framework(
        "SQL in strings (pg, mysql, SQLite, Knex and others)",
        "reads and writes",
        (
            OnCall(_DRIVERS, _RUNNERS, _statement, through_wrappers=True),
            OnCall(("", "@neondatabase/serverless"), ("postgres()", "neon()"), _statement),
            # A connection is often handed over untyped, and the text itself shows what it is.
            OnCall(UNTYPED, ("execute", "prepare", "query"), _statement, through_wrappers=True),
        ),
    ),
)
