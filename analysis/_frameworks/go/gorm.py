"""GORM: models, and the tables that chains of calls read and write.

A struct is a model once it is migrated or queried. Embedding `gorm.Model` does not make it one,
since it may only lend its fields to others.
"""

import re

from ..._application.code import Call, Definition, Value
from ..._application.findings import Unread
from ..._application.rules import Findings, Framework, OnCall
from ..inflection import plural, snake_case
from ..keys import maps_table, uses_table
from .databases import statement

_GORM = ("gorm.io/gorm.*", "github.com/jinzhu/gorm.*")
_READING = ("Find", "FindInBatches", "First", "Last", "Take", "FirstOrInit")
_WRITING = ("Create", "CreateInBatches", "Save", "Delete", "Updates", "FirstOrCreate")
# These name no model themselves.
_READING_CHOSEN = ("Count", "Pluck", "Scan", "Row", "Rows")
_WRITING_CHOSEN = ("Update", "UpdateColumn", "UpdateColumns")
_JOINED = re.compile(r"\bjoin\s+[\"`]?([\w.]+)", re.IGNORECASE)


def _model_of(value: Value) -> Definition | None:
    """The struct that a value is, or is a slice of."""
    for each in (value, *value.type_arguments, *(v for t in value.types for v in t.type_arguments)):
        if each.definition and each.definition.role == "struct":
            return each.definition
    return None


def _table_of(model: Definition) -> str:
    named = model.method("TableName")
    return named.value.result.literal if named else plural(snake_case(model.name))


def _model(model: Definition) -> Findings:
    return maps_table(model.end, _table_of(model), model.at)


def _migrate(call: Call) -> Findings:
    listed = (each for given in call.arguments for each in (given, *given.items))
    for model in filter(None, map(_model_of, listed)):
        yield from _model(model)


def _query(call: Call) -> Findings:
    steps = {each.name: each for each in reversed(call.before)}
    if "Raw" in steps or (call.name == "Scan" and steps.keys() & {"Row", "Rows"}):
        return
    writes = call.name in (*_WRITING, *_WRITING_CHOSEN) and "Association" not in steps
    subjects = [each for step in steps.values() for each in step.type_arguments]
    subjects += [steps["Model"][0]] if "Model" in steps else []
    subjects += [call[0]] if call.name in (*_READING, *_WRITING) else []
    model = next(filter(None, map(_model_of, subjects)), None)
    if "Table" in steps:
        names = [each.partition(" ")[0] for each in steps["Table"][0].texts]
    elif model:
        names = [_table_of(model)]
        yield from _model(model)
    else:
        names = []
        if not any(each.depends_on_caller for each in (*subjects, call.receiver)):
            yield Unread("a GORM query's model is not known", call.at)
    for name in names:
        yield from uses_table(call.source, name, call.at, writes=writes)
    for step in call.before:
        if step.name in ("Preload", "Joins", "InnerJoins", "Association"):
            yield from _related(call, model, step[0].text)


def _related(call: Call, model: Definition | None, text: str) -> Findings:
    """What a query also reads: the tables of a `JOIN`, or the models along a path of fields."""
    names = _JOINED.findall(text)
    for field in () if names else text.split("."):
        if model := model and _model_of(model.member(field)):
            names.append(_table_of(model))
    for name in names:
        yield from uses_table(call.source, name, call.at, writes=False)


def _raw(call: Call) -> Findings:
    return statement(call, call[int(call[0].is_a("context.*"))])


FRAMEWORKS = (
    Framework(
        "GORM",
        "models, tables",
        (
            OnCall(_GORM, ("AutoMigrate", "CreateTable"), _migrate),
            OnCall(
                _GORM,
                (*_READING, *_WRITING, *_READING_CHOSEN, *_WRITING_CHOSEN),
                _query,
                through_wrappers=True,
            ),
            OnCall(_GORM, ("Raw", "Exec"), _raw, through_wrappers=True),
        ),
    ),
)
