"""The tables that an SQL text in the source reads, writes or creates."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from .._application.code import Call, Value
from .._application.findings import HOLE, At, Finding, Relation, Unread
from .._linker.ends import End
from .keys import IN_MIGRATION, table, table_key, uses_table

if TYPE_CHECKING:
    from sqlglot import exp

_STATEMENT = re.compile(
    r"(?:\s|\(|--[^\n]*\n|/\*.*?\*/)*+(?:select|with|insert|update|merge|replace|truncate"
    r"|delete(?=.*?\b(?:from|where)\b)|(?:create|alter|drop)\s+table)\b",
    re.IGNORECASE | re.DOTALL,
)
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|[$?]\d+|\$\0|[#$]\{[^{}]*\}|(?<![\w'])\{\d+\}")
# Two of MySQL's forms, which the parser does not know.
_REPLACE = re.compile(r"(?<!OR )\bREPLACE\s+INTO", re.IGNORECASE)
_MODIFIER = re.compile(r"(?<=update|insert|delete)(?:\s+(?:\w+_priority|ignore|quick))+\b", re.I)
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql")
_STAND_IN = "insight_unknown"
# What is not known may be a name or a value, a clause that can be left out, or a condition.
_FILLERS = (_STAND_IN, "", f" WHERE {_STAND_IN} ")
_CATALOGUES = ("information_schema", "pg_", "sqlite_", "sys.")
_NO_TABLES = ("dual", "the")  # The sentence "Select one from the list" parses as SQL.
_READS, _WRITES, _CREATES, _ALTERS = range(4)

Use = tuple[str, int]


def sql_uses(source: End, text: str, at: At) -> Iterator[Finding]:
    """What a statement or a script does with tables. A text that is no SQL gives nothing."""
    if not _STATEMENT.match(text):
        return
    plain = _REPLACE.sub("INSERT INTO", _MODIFIER.sub("", _PLACEHOLDER.sub("?", text)))
    if (uses := _uses_in(plain)) is None:
        yield Unread("an SQL statement could not be parsed", at)
    for name, use in uses or ():
        if _STAND_IN in name:
            yield Unread("an SQL statement takes its table's name from elsewhere", at)
            continue
        if use == _CREATES:
            yield from table(name, at, IN_MIGRATION)
        if use in (_CREATES, _ALTERS):
            yield Relation("migrates", source, table_key(name), at)
        else:
            yield from uses_table(source, name, at, writes=use == _WRITES)


def driver_uses(call: Call, query: Value) -> Iterator[Finding]:
    """What a call that takes nothing but SQL does with tables. It says if the text is not known."""
    texts = query.texts
    if texts == [HOLE] and not query.depends_on_caller:
        yield Unread("the text of an SQL statement is not known", call.at)
    for text in texts:
        yield from sql_uses(call.source, text, call.at)


@lru_cache(maxsize=256)
def _uses_in(text: str) -> list[Use] | None:
    # Most projects have no SQL, and the parser takes a tenth of a second to import.
    from sqlglot import ErrorLevel, exp, parse
    from sqlglot.errors import SqlglotError

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    spellings = dict.fromkeys(text.replace(HOLE, each) for each in _FILLERS)
    tries = [(sql, dialect, ErrorLevel.IMMEDIATE) for sql in spellings for dialect in _DIALECTS]
    if HOLE in text:  # As a last resort, what comes before the part that cannot be parsed.
        tries.append((next(iter(spellings)), _DIALECTS[0], ErrorLevel.IGNORE))
    for sql, dialect, level in tries:
        try:
            statements = [each for each in parse(sql, dialect, error_level=level) if each]
        except (SqlglotError, RecursionError):
            continue
        if not all(isinstance(each, exp.Command) for each in statements):
            return list(dict.fromkeys(use for each in statements for use in _uses_of(each)))
    return None


def _uses_of(statement: "exp.Expr") -> Iterator[Use]:
    from sqlglot import exp

    tables = list(statement.find_all(exp.Table))
    aliased = {each.alias.lower(): each.name for each in tables if each.alias}
    temporary = {each.alias.lower(): each for each in statement.find_all(exp.CTE)}
    for each in tables:
        name, qualified = each.name, f"{each.db}.{each.name}".lstrip(".").lower()
        if not re.fullmatch(r"\w+", name) or qualified.startswith(_CATALOGUES):
            continue
        if qualified in _NO_TABLES or _is_temporary(each, temporary.get(qualified)):
            continue
        holder = each.parent.parent if isinstance(each.parent, exp.Schema) else each.parent
        is_subject = each.arg_key in ("this", "tables", "expressions")
        if isinstance(holder, exp.Create | exp.Drop | exp.Alter):
            if holder.args.get("kind") == "TABLE":
                yield name, _CREATES if isinstance(holder, exp.Create) else _ALTERS
        elif isinstance(
            holder, exp.Insert | exp.Update | exp.Delete | exp.Merge | exp.TruncateTable
        ):
            # MySQL and SQL Server name the table that they change by its alias.
            name = name if each.alias else aliased.get(qualified, name)
            yield name, _WRITES if is_subject else _READS
        elif isinstance(holder, exp.From | exp.Join):
            yield name, _READS


def _is_temporary(named: "exp.Table", common: "exp.CTE | None") -> bool:
    """Whether a name is that of a `WITH`. In its own query it is the table's, unless in a union."""
    from sqlglot import exp

    if common is None:
        return False
    return named.find_ancestor(exp.CTE) is not common or isinstance(common.this, exp.Union)
