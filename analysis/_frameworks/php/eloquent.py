"""Eloquent's models and queries, Laravel's query builder and its migrations."""

from ..._application.code import Call, Definition, Value
from ..._application.findings import HOLE, Relation, Unread
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..inflection import plural, snake_case
from ..keys import (
    IN_MIGRATION,
    handles,
    maps_table,
    publishes,
    table,
    table_key,
    uses_model,
    uses_table,
)
from ..sql import sql_uses
from . import laravel_prelude as words
from .laravel_types import MODEL_MEMBERS, MODELS
from .names import ANYTHING, facade, listed, lower

_READS = words.FINDERS + words.LOADERS + words.OTHER_READS
_WRITES = words.CREATORS + words.OTHER_WRITES
_PIVOT_WRITES = lower(
    "attach detach sync syncWithoutDetaching syncWithPivotValues toggle updateExistingPivot"
)
_CONNECTIONS = (
    *facade("DB"),
    *(f"{each}.connection()" for each in facade("DB")),
    "Illuminate.Database.Capsule.Manager",
    "Illuminate.Database.Connection*()",
    "Illuminate.Database.DatabaseManager()",
)
_TABLE_QUERIES = tuple(f"{each}.table()*" for each in _CONNECTIONS)
_SCHEMAS = (
    *facade("Schema"),
    *(f"{each}.connection()" for each in facade("Schema")),
    "Illuminate.Database.Schema.Builder()",
    "Illuminate.Database.Capsule.Manager.schema()",
)
_RAW = lower(
    "affectingStatement cursor delete insert scalar select selectOne statement unprepared update"
)
_SAVED = ("saving", "saved")
_CREATED, _UPDATED = ("creating", "created", *_SAVED), ("updating", "updated", *_SAVED)
# The events of a model that each of its writing methods may fire.
_EVENTS = {
    **dict.fromkeys(lower("create createOrFirst firstOrCreate forceCreate"), _CREATED),
    **dict.fromkeys(lower("save saveOrFail update updateOrFail"), _UPDATED),
    "updateorcreate": _CREATED + _UPDATED,
    **dict.fromkeys(lower("delete destroy forceDelete"), ("deleting", "deleted")),
    "restore": ("restoring", "restored"),
}


def _model(cls: Definition) -> Findings:
    if "abstract" in cls.fact.header.split():
        return
    marked = (each for c in cls.lineage for each in c.annotated("Illuminate.*.Attributes", "Table"))
    ways = [cls.member("gettable").result, cls.member("$table")]
    ways += [each.argument(0, "name") for each in marked]
    word = snake_case(cls.name)
    by_default = word if cls.extends("Illuminate.*Pivot") else plural(word)
    name = next((each.text for each in ways if each), by_default)
    if HOLE in name:
        yield Unread("a model's table is named at run time", cls.at)
    yield from maps_table(cls.end, name, cls.at)


def _as_model(value: Value) -> Definition | None:
    """The model that a value is, or is an instance of."""
    cls = next((each.definition for each in value.types), None)
    return cls if cls and cls.extends(*MODELS) else None


def _queried(value: Value) -> Definition | None:
    """The model that a value is a query or a relation for."""
    queries = (each for each in value.types if each.is_a("EloquentQuery()"))
    models = (given.definition for each in queries for given in each.type_arguments)
    return next(filter(None, models), None)


def _query(call: Call) -> Findings:
    """A use is seen where a query starts or ends, since its type may be lost on the way."""
    name, own = call.name.lower(), _as_model(call.receiver)
    model = own or (_queried(call.receiver) if name in _READS or name in _WRITES else None)
    if model is None or (call.targets and name in _READS):
        return
    names = [name, *(each.name.lower() for each in call.after)]
    last = next((each for each in names if each in _READS or each in _WRITES), "")
    yield uses_model(call.source, model.end, call.at, writes=last in _WRITES)
    # A query's `update` and `delete` load no model, and so fire nothing.
    events = _EVENTS.get(name, ()) if own or name in words.CREATORS else ()
    for event in _CREATED if events and name.startswith("save") and _is_new(call) else events:
        yield publishes(call.source, "event", _model_event(model, event), call.at)


def _is_new(save: Call) -> bool:
    """Whether the model that is saved has just been made."""
    model, made = _as_model(save.receiver), (each.call for each in save.receiver.chain)
    return any(
        each.name in ("make", "replicate") or each.callee.definition == model
        for each in made
        if each
    )


def _model_event(model: Definition, event: str) -> str:
    return f"{model.end.path}:{model.key}.{event}"


def _observe(model: Definition | None, call: Call) -> Findings:
    observers = (each.definition for each in listed(call))
    events = dict.fromkeys(event for each in _EVENTS.values() for event in each)
    for observer in filter(None, observers):
        for event in events:
            if model and (method := observer.method(event)):
                yield handles(method.end, "event", _model_event(model, event), call.at)


def _relation(call: Call) -> Findings:
    if (related := _queried(call.result)) is not None:
        yield uses_model(call.source, related.end, call.at, writes=False)
        yield from uses_table(call.source, _pivot(call), call.at, writes=False)


def _pivot(relation: Call) -> str:
    """The table between the two sides of a relation, if it has one."""
    owner, related = relation.receiver.definition, relation[0].definition
    if relation.name in ("morphtomany", "morphedbymany"):
        return relation.argument(2, "table").text or plural(relation[1].text)
    if relation.name != "belongstomany" or not (owner and related):
        return ""
    by_default = "_".join(sorted(snake_case(each.name) for each in (owner, related)))
    return relation.argument(1, "table").text or (by_default if owner.role == "class" else "")


def _pivot_write(call: Call) -> Findings:
    if _queried(call.receiver):
        makers = (each.written_call for each in call.receiver.chain)
        chains = (each.callee.result.chain for each in makers if each and each.targets)
        for relation in (each.call for chain in chains for each in chain if each.call):
            yield from uses_table(call.source, _pivot(relation), call.at, writes=True)


def _uses(call: Call, named: Value, *, writes: bool) -> Findings:
    for text in named.texts:
        yield from uses_table(call.source, text.strip().partition(" ")[0], call.at, writes=writes)


def _table(call: Call) -> Findings:
    names = (each.name for each in call.after if each.name in _READS or each.name in _WRITES)
    return _uses(call, call[0], writes=next(names, "") in _WRITES)


def _table_write(call: Call) -> Findings:
    """A write through a query that was kept in a variable."""
    for each in call.before:
        if each.is_to(_CONNECTIONS, "table"):
            yield from _uses(call, each[0], writes=True)


def _join(call: Call) -> Findings:
    is_query = call.is_to((*_TABLE_QUERIES, "Illuminate.Database.*"), "*")
    if is_query or _queried(call.receiver) or _as_model(call.receiver):
        yield from _uses(call, call[0], writes=False)


def _raw(call: Call) -> Findings:
    for text in call.argument(0, "query").texts:
        yield from sql_uses(call.source, text, call.at)


def _migration(call: Call) -> Findings:
    if not (name := call[int(call.name == "rename")].literal):
        yield Unread("a migration's table is named at run time", call.at)
        return
    is_undoing = call.definition is not None and call.definition.name == "down"
    if call.name in ("create", "rename") and not is_undoing:
        yield from table(name, call.at, IN_MIGRATION)
    yield Relation("migrates", call.source, table_key(name), call.at)


FRAMEWORKS = (
    Framework(
        "Eloquent",
        "tables, migrations, reads and writes, relations, scopes, observers",
        (
            MODEL_MEMBERS,
            OnSubclass(MODELS, _model),
            OnCall(ANYTHING, _READS + _WRITES + words.CLAUSES + words.GROUPINGS, _query),
            OnCall(ANYTHING, words.TO_ONE + words.TO_MANY, _relation),
            OnCall(ANYTHING, _PIVOT_WRITES, _pivot_write),
            OnCall(ANYTHING, words.JOINS, _join),
            OnCall(MODELS, "observe", lambda call: _observe(_as_model(call.receiver), call)),
            OnAnnotation(
                "Illuminate.*", "ObservedBy", lambda each: _observe(each.definition, each)
            ),
            OnCall(_CONNECTIONS, "table", _table, through_wrappers=True),
            OnCall(_TABLE_QUERIES, _WRITES, _table_write),
            OnCall(_CONNECTIONS, _RAW, _raw, through_wrappers=True),
            OnCall(_SCHEMAS, lower("create drop dropIfExists rename table"), _migration),
        ),
        prelude=words.PRELUDE,
    ),
)
