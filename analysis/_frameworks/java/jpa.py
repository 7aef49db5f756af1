"""JPA, Hibernate and Spring Data: which code reads and writes each entity's table."""

import re

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..inflection import snake_case
from ..keys import maps_table
from ..sql import sql_uses
from .classes import class_in, given, methods_of
from .entities import JPA, entity, jpql_uses, side_table, uses_entity

_MANAGERS = (
    "*.persistence.EntityManager()",
    "*.persistence.*.createEntityManager()",
    "org.hibernate.*Session()",
)
_STORES = ("persist", "merge", "remove", "save", "saveOrUpdate", "update", "delete")
_LOADS = ("find", "get", "load", "getReference")
_JPQL = ("createQuery", "createSelectionQuery", "createMutationQuery")
_NATIVE = ("createNativeQuery", "createNativeMutationQuery", "createSQLQuery")

_DATA = "org.springframework.data.*"
_REPOSITORIES = (f"{_DATA}Repository", f"{_DATA}Executor")
_INHERITED = (
    "count", "exists", "existsById", "findAll", "findAllById", "findBy", "findById",
    "findByIdOrNull", "findOne", "getById", "getOne", "getReferenceById", "insert", "save",
    "saveAll", "saveAllAndFlush", "saveAndFlush", "delete", "deleteAll", "deleteAllById",
    "deleteAllByIdInBatch", "deleteAllInBatch", "deleteById", "deleteInBatch",
)  # fmt: skip
_READING = re.compile(r"find|read|get|query|search|stream|count|exists")
_WRITING = re.compile(r"save|insert|delete|remove")


def _stores(call: Call) -> Findings:
    return uses_entity(call.source, call[-1].definition, call.at, writes=True)


def _loads(call: Call) -> Findings:
    return uses_entity(call.source, class_in(call[0]), call.at, writes=False)


def _queries(call: Call) -> Findings:
    read = sql_uses if call.name in _NATIVE else jpql_uses
    for text in call[0].texts:
        yield from read(call.source, text, call.at)


def stored_by(repository: Value) -> Definition | None:
    """The entity of a repository or a mapper: the first type argument that is a project's class."""
    cls = repository.definition
    types = [repository, *(base for each in (cls.lineage if cls else ()) for base in each.bases)]
    named = (each.definition for type_ in types for each in type_.type_arguments)
    return next((each for each in named if each and each.role in ("class", "record")), None)


def _repository(cls: Definition) -> Findings:
    """What the methods that Spring Data implements do, going by their queries or their names."""
    stored = stored_by(cls.instance)
    for method in methods_of(cls) if cls.role == "interface" else ():
        queries = method.annotated(_DATA, ("Query", "NativeQuery"))
        for each in queries:
            yield from _query(each, stored)
        if not queries and not method.calls:
            yield from _by_name(method, method.name, stored)


def _query(query: Annotation, stored: Definition | None) -> Findings:
    text = given(query).text.replace("#{#entityName}", stored.name if stored else "")
    if query.is_to(f"{_DATA}mongodb*", "Query"):
        return uses_entity(query.source, stored, query.at, writes=False)
    is_jpql = query.is_to(f"{_DATA}jpa*", "Query") and query["nativeQuery"].text != "true"
    return (jpql_uses if is_jpql else sql_uses)(query.source, text, query.at)


def _by_name(user: Definition | Call, name: str, stored: Definition | None) -> Findings:
    source = user.source if isinstance(user, Call) else user.end
    if (writes := _WRITING.match(name)) or _READING.match(name):
        yield from uses_entity(source, stored, user.at, writes=bool(writes))


def _inherited(call: Call) -> Findings:
    # A method that the project declares again has links of its own.
    return () if call.targets else _by_name(call, call.name, stored_by(call.receiver))


def _mapped(annotation: Annotation) -> Findings:
    """A class that Spring Data JDBC, R2DBC or MongoDB stores."""
    if cls := annotation.definition:
        is_table = annotation.name == "Table"
        default = snake_case(cls.name) if is_table else cls.name[:1].lower() + cls.name[1:]
        name = given(annotation, "name", "collection").text or default
        yield from maps_table(cls.end, name, annotation.at)


FRAMEWORKS = (
    Framework(
        "JPA, Hibernate",
        "tables",
        (
            OnAnnotation(JPA, "Entity", entity),
            OnAnnotation(JPA, ("JoinTable", "CollectionTable", "SecondaryTable"), side_table),
            OnCall(_MANAGERS, _STORES, _stores, through_wrappers=True),
            OnCall(_MANAGERS, _LOADS, _loads),
            OnCall("*.persistence.*", "from", _loads),
            OnCall(_MANAGERS, _JPQL + _NATIVE, _queries, through_wrappers=True),
        ),
    ),
    Framework(
        "Spring Data",
        "tables",
        (
            OnSubclass(_REPOSITORIES, _repository),
            OnCall(tuple(f"{each}()" for each in _REPOSITORIES), _INHERITED, _inherited),
            OnAnnotation(f"{_DATA}.core.mapping", ("Table", "Document"), _mapped),
        ),
    ),
)
