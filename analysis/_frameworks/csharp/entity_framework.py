"""Entity Framework: the tables of entities, and the code that reads and writes them."""

from pathlib import Path

from msgspec.structs import replace

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.findings import HOLE, At, Provision, Relation, Unread, key
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass, Supplies
from ..._describe.wording import word_set
from ..._facts.builder import FactsBuilder
from ..._linker.ends import End
from ..keys import maps_table, model_key, uses_model
from .generics import generic_calls, supply_result
from .names import NOT_OURS, OUTSIDE, class_of, has_modifier, instances, with_async

_CONTEXTS = ("*DbContext", "*DbContext`*")
_CONTEXT_OBJECTS = tuple(f"{each}()" for each in _CONTEXTS)
_SETS = instances("DbSet", "DbSet`1")
_QUERY = "IQueryable()"
_WRITES = with_async("Add", "AddRange", "Update", "UpdateRange", "Remove", "RemoveRange")
_BULK_WRITES = with_async("ExecuteDelete", "ExecuteUpdate")
_READS = with_async(*sorted(word_set(
    "All Any AsAsyncEnumerable AsEnumerable AsNoTracking AsNoTrackingWithIdentityResolution "
    "AsQueryable AsSingleQuery AsSplitQuery AsTracking Average Contains Count DefaultIfEmpty "
    "Distinct Find First FirstOrDefault ForEach FromSql FromSqlInterpolated FromSqlRaw GroupBy "
    "GroupJoin IgnoreQueryFilters Include Join Last LastOrDefault Load LongCount Max Min OfType "
    "OrderBy OrderByDescending ProjectTo Select SelectMany Single SingleOrDefault Skip Sum TagWith "
    "Take ToArray ToDictionary ToHashSet ToList Union Where"
)))  # fmt: skip
_BUILDERS = (*instances("EntityTypeBuilder`1"), "*.Entity()")
_NESTED_BUILDERS = ("OwnsOne", "OwnsMany", "UsingEntity")

# What names a table, from the first choice to the last.
_NAMINGS = _TO_TABLE, _ATTRIBUTE, _SET, _CLASS = range(4)


def _naming(entity: Definition, naming: int) -> End:
    """The key that is provided if an entity's table is named in this way, or in a better one."""
    return key(f"naming {naming}", model_key(entity.end).key)


def _names_table(entity: Definition, name: str, naming: int, at: At) -> Findings:
    """Give an entity its table, unless some file does so in a better way."""
    for each in _NAMINGS[naming:]:
        yield Provision(_naming(entity, each), entity.end, at)
    if not name or HOLE in name:
        yield Unread(f"the name of the table of {entity.name} is not known", at)
    unless = _naming(entity, naming - 1) if naming else None
    for each in maps_table(entity.end, name, at):
        if isinstance(each, Provision):
            yield replace(each, unless=unless)
    yield Relation("defines_schema", entity.end, model_key(entity.end), at)


def _entity(typed: Value) -> Definition | None:
    """The entity of a set or of a builder."""
    return next(filter(None, map(class_of, typed.type_arguments[:1])), None)


def _context(cls: Definition) -> Findings:
    members = {name: cls.member(name) for name in cls.member_names}
    sets = {_entity(each): name for name, each in members.items() if each.is_a(*_SETS)}
    for entity in filter(None, sets):
        # A hierarchy of entities shares the table of its root.
        root = next(each for each in reversed(entity.lineage) if each in sets)
        if root == entity:
            yield from _names_table(entity, sets[entity], _SET, cls.at)
        else:
            unless = _naming(entity, _ATTRIBUTE)
            yield Provision(_naming(entity, _SET), entity.end, cls.at)
            yield Provision(model_key(entity.end), model_key(root.end), cls.at, unless=unless)
            yield Relation("defines_schema", entity.end, model_key(entity.end), cls.at)


def _attribute(table: Annotation) -> Findings:
    if entity := table.definition:
        yield from _names_table(entity, table.argument(0, "name").text, _ATTRIBUTE, table.at)


def _configured(call: Call) -> Definition | None:
    """The entity that a call of a builder is about, unless it is about a type nested in that."""
    for link in call.receiver.chain:
        if link.call and link.call.name in _NESTED_BUILDERS:
            return None
        if link.is_a(*_BUILDERS):
            return _entity(link)
    around = next(iter(call.around), None)
    return _entity(around.result) if around and around.name == "Entity" else None


def _to_table(call: Call) -> Findings:
    name = call.argument("name", 0)
    if name and not name.is_function and (entity := _configured(call)):
        yield from _names_table(entity, name.text, _TO_TABLE, call.at)


def _listed(call: Call) -> Findings:
    """An entity that only `Entity<T>()` brings in has a table of its own name."""
    entity = _entity(call.result)
    if entity and all(
        each.role == "interface" or has_modifier(each, "abstract") for each in entity.lineage[1:]
    ):
        yield from _names_table(entity, entity.name, _CLASS, call.at)


def _use(call: Call, entity: Definition | None, *, writes: bool) -> Findings:
    if entity:
        yield uses_model(call.source, entity.end, call.at, writes=writes)
    else:
        yield Unread(f"the entity of a call of {call.name} is not known", call.at)


def _on_set(call: Call) -> Findings:
    """A call on a set, or on a query that a variable or a repository gives in its place."""
    receiver = call.receiver
    if receiver.is_a(*_SETS):
        yield from _use(call, _entity(receiver), writes=call.name in _WRITES)
    elif call.name in _READS and receiver.is_a(_QUERY) and (entity := _entity(receiver)):
        yield from _use(call, entity, writes=False)


def _join(call: Call) -> Findings:
    return _use(call, _entity(call[0]), writes=False) if call[0].is_a(*_SETS) else ()


def _bulk_write(call: Call) -> Findings:
    found = next((each for each in call.receiver.chain if each.is_a(*_SETS, _QUERY)), None)
    return _use(call, _entity(found), writes=True) if found else ()


def _on_context(call: Call) -> Findings:
    given = next(iter(call.type_arguments), call[0])
    entity = class_of(given) or _entity(given)
    return _use(call, entity, writes=not call.name.startswith("Find"))


def _state(setter: Call) -> Findings:
    """`context.Entry(order).State = EntityState.Modified`."""
    entry = setter.receiver.call
    if entry and setter[0].written in ("Added", "Modified", "Deleted"):
        yield from _use(entry, class_of(entry[0]), writes=True)


def _type_sets(out: FactsBuilder, text: str, path: str) -> None:
    for call in generic_calls(out, "Set"):
        if not call.arguments:
            supply_result(out, call, out.builtin("DbSet`1", *call.type_arguments))


FRAMEWORKS = (
    Framework(
        "Entity Framework",
        "tables",
        (
            OnSubclass(_CONTEXTS, _context),
            OnAnnotation(OUTSIDE, "TableAttribute", _attribute),
            OnCall(NOT_OURS, ("ToTable", "ToView"), _to_table),
            OnCall(instances("ModelBuilder"), "Entity", _listed),
            OnCall(OUTSIDE, (*_READS, *_WRITES), _on_set),
            OnCall(OUTSIDE, ("Join", "GroupJoin"), _join),
            OnCall(OUTSIDE, _BULK_WRITES, _bulk_write),
            OnCall(_CONTEXT_OBJECTS, (*_WRITES, *with_async("Find")), _on_context),
            OnCall(tuple(f"{each}.Entry()" for each in _CONTEXT_OBJECTS), "set_State", _state),
            Supplies((".Set<", " Set<"), _type_sets),
        ),
        prelude=Path(__file__).with_suffix(".txt").read_text("utf-8"),
    ),
)
