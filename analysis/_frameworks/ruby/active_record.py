"""Active Record: models' tables, the schema and its migrations, reads and writes, and SQL."""

import re

from ..._application.code import Call, Definition, File
from ..._application.findings import HOLE, At, Provision, Relation, Unread
from ..._application.rules import Findings, Framework, OnCall, OnFile, OnSubclass
from ..._describe.wording import word_set
from ..inflection import plural, singular, snake_case
from ..keys import IN_MIGRATION, IN_SCHEMA, maps_table, table, table_key, uses_model
from ..sql import driver_uses, sql_uses
from .conventions import MODELS, beside, constant, isolated_namespace
from .members import ASSOCIATION, FINDERS, FINDERS_OR_BUILDERS, RELATION_METHODS, SCOPE
from .statements import statements

_RECORDS = tuple(f"{each}()" for each in MODELS)
_JOINS = word_set("eager_load includes joins left_joins left_outer_joins preload")
_READS = (RELATION_METHODS - {"none"}) | FINDERS | FINDERS_OR_BUILDERS | word_set(
    "any? average calculate count empty? exists? find_each find_in_batches ids in_batches many? "
    "maximum minimum none? pick pluck sum"
)  # fmt: skip
_WRITES = word_set(
    "create create! create_or_find_by create_or_find_by! decrement_counter delete delete_all "
    "delete_by destroy destroy_all destroy_by find_or_create_by find_or_create_by! first_or_create "
    "first_or_create! increment_counter insert insert! insert_all insert_all! touch_all update "
    "update! update_all update_counters upsert upsert_all"
)
_RECORD_WRITES = word_set(
    "decrement! delete destroy destroy! increment! save save! toggle! touch update update! "
    "update_attribute update_attributes update_attributes! update_column update_columns"
)
_QUERIES = _READS | _WRITES | _RECORD_WRITES
_RUN_SQL = (
    "delete", "exec_delete", "exec_insert", "exec_query", "exec_update", "execute",
    "insert", "query", "select_all", "select_one", "select_rows", "select_value",
    "select_values", "update",
)  # fmt: skip
_ALTERS = re.compile(r"(?:add|change|drop|remove|rename)_\w+")
_MAX_NESTING = 8


def _setting(cls: Definition, name: str) -> str | None:
    """What a class's body assigns to `self.name`, or what its class method of that name returns."""
    if assigned := [each for each in cls.calls if each.callee.written == f"{name}="]:
        return assigned[-1][0].text
    method = next((each for each in cls.children if each.name == name), None)
    return (method.value.result.text or HOLE) if method else None


def _is_abstract(cls: Definition) -> bool:
    is_primary = any(each.callee.written == "primary_abstract_class" for each in cls.calls)
    return (
        is_primary or cls.name == "ApplicationRecord" or _setting(cls, "abstract_class") == "true"
    )


def _table_name(model: Definition, depth: int = 0) -> str:
    """Its own, or that of the class whose table it shares by inheritance."""
    classes = [each for each in model.lineage if each.role == "class"]
    for cls in classes:
        if (name := _setting(cls, "table_name")) is not None:
            return name
    base = [each for each in classes if not _is_abstract(each)][-1]
    *around, name = base.key.partition("~")[0].split(".")
    outer = [
        constant(base.file, "::".join(around[:n])).definition for n in range(len(around), 0, -1)
    ]
    prefixes = (_setting(each, "table_name_prefix") for each in (*classes, *outer) if each)
    prefix = next((each for each in prefixes if each is not None), None)
    if prefix is None:
        prefix = _engine_prefix(base.file, around)
    parent = outer[0] if outer and depth < _MAX_NESTING else None
    if parent and parent.extends(*MODELS) and not _is_abstract(parent):
        prefix += f"{singular(_table_name(parent, depth + 1))}_"
    return prefix + plural(snake_case(name))


def _engine_prefix(file: File, modules: list[str]) -> str:
    """An engine that isolates its namespace puts that before its tables' names."""
    for count in range(len(modules), 0, -1):
        engine = constant(file, "::".join([*modules[:count], "Engine"])).definition
        if names := isolated_namespace(engine):
            return "".join(f"{snake_case(each)}_" for each in names)
    return ""


def _model(model: Definition) -> Findings:
    if model.role != "class" or model.fact.hidden or _is_abstract(model):
        return
    if HOLE in (name := _table_name(model)):
        yield Unread("a model's table has a computed name", model.at)
    yield from maps_table(model.end, name, model.at)


def _queries(file: File) -> Findings:
    for call in file.calls:
        name, roles = call.callee.written, {each.role for each in call.targets}
        is_query = name in _QUERIES or ASSOCIATION in roles or SCOPE in roles
        # In a class's body, `where` is part of an association's declaration.
        if is_query and call.source.kind != "class":
            yield from _query(call, name, roles)


def _query(call: Call, name: str, roles: set[str]) -> Findings:
    if ASSOCIATION in roles:
        for model in call.result.definitions if not name.startswith("build_") else ():
            yield uses_model(call.source, model.end, call.at, writes=name.startswith("create_"))
        return
    receiver = call.receiver
    is_relation, is_record = receiver.is_a(*MODELS), receiver.is_a(*_RECORDS)
    for model in receiver.definitions if is_relation or is_record else ():
        if (is_relation and name in _WRITES) or (is_record and name in _RECORD_WRITES):
            yield uses_model(call.source, model.end, call.at, writes=True)
        if is_relation and (name in _READS or SCOPE in roles):
            yield uses_model(call.source, model.end, call.at, writes=False)
            yield from _also_read(call, name, model)


def _also_read(call: Call, name: str, model: Definition) -> Findings:
    """The other tables that a query joins, or names in a piece of SQL."""
    given = [item.text for each in call.arguments for item in each.items]
    if name in _JOINS:
        for association in filter(str.isidentifier, (*given, *call.keywords)):
            for other in model.instance.member(association).result.definitions:
                yield uses_model(call.source, other.end, call.at, writes=False)
    for text in given if name in _JOINS else given[:1]:
        if name in _JOINS and re.search(r"(?i)\bjoin\s", text):
            yield from _in_fragment(call, f"SELECT 1 FROM (SELECT 1) own {text}")
        elif name in ("where", "not", "having") and re.search(r"(?i)\bselect\s", text):
            yield from _in_fragment(call, f"SELECT 1 WHERE {text}")


def _in_fragment(call: Call, statement: str) -> Findings:
    """A name in a piece of SQL may be an alias from another piece, so it makes no table."""
    found = sql_uses(call.source, statement, call.at)
    return (each for each in found if not isinstance(each, Provision))


def _sql(call: Call) -> Findings:
    statement = call[0]
    if (inner := statement.call) and inner.callee.written.startswith("sanitize_sql"):
        statement = inner[0]
    for first in statement.items[:1]:
        yield from driver_uses(call, first)


def _schema(file: File) -> Findings:
    """A schema's tables, or a migration's changes."""
    is_schema = file.path.endswith("schema.rb")
    # A schema says which of the tables that migrations once made are still there.
    makes_tables = is_schema or beside(file, "../schema") is None
    for each in statements(file.facts):
        if not (each.is_bare and each.arguments):
            continue
        at, name = each.at(file), file.value(each.arguments[0]).text
        if each.name == "execute":
            yield from sql_uses(file.end, name, at)
            continue
        if each.name == "create_join_table":
            name = each.option("table_name") or "_".join(sorted(each.words))
        elif each.name == "rename_table":
            name = "".join(each.words[1:])
        if creates := each.name.endswith("_table") and each.name.startswith(("create", "rename")):
            last = max([each.line, *(file.facts.sites[n].line for n in each.inner_sites)])
            whole = At(at.path, at.line, last + bool(each.block))
            rank = IN_SCHEMA if is_schema else IN_MIGRATION
            yield from table(name, whole, rank) if makes_tables else ()
        if not is_schema and (creates or _ALTERS.fullmatch(each.name)):
            yield Relation("migrates", file.end, table_key(name), at)


FRAMEWORKS = (
    Framework(
        "Active Record",
        "tables, migrations, reads and writes, SQL",
        (
            OnSubclass(MODELS, _model),
            OnFile("", _queries),
            OnFile(r"(?:^|/)db/(?:\w*schema|\w*migrate/[^/]+)\.rb$", _schema),
            OnCall(MODELS, ("count_by_sql", "find_by_sql"), _sql, through_wrappers=True),
            OnCall(
                tuple(f"{each}*connection()" for each in MODELS),
                _RUN_SQL,
                _sql,
                through_wrappers=True,
            ),
        ),
        packages=("ActiveRecord",),
    ),
)
