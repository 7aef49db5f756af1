"""TypeORM: entities' tables, and what repositories, managers and query builders do with them."""

import re
from collections.abc import Iterator

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from ..keys import maps_table, uses_model
from .values import UNTYPED

_READS = (
    *("average", "count", "countBy", "exist", "exists", "existsBy", "find", "findAndCount"),
    *("findAndCountBy", "findBy", "findByIds", "findOne", "findOneBy", "findOneByOrFail"),
    *("findOneOrFail", "maximum", "minimum", "preload", "sum"),
)
_WRITES = (
    *("clear", "decrement", "delete", "increment", "insert", "recover", "remove", "restore"),
    *("save", "softDelete", "softRemove", "update", "upsert"),
)
_NAMING = ("from", "into", "update")
_JOINS = ("innerJoin", "innerJoinAndSelect", "leftJoin", "leftJoinAndSelect")
_QUERIES = (*_READS, *_WRITES, "createQueryBuilder")
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _entity(annotation: Annotation) -> Findings:
    if cls := annotation.definition:
        given = annotation[0]["name"] if annotation[0].entries else annotation[0]
        name = given.text or _WORD_BREAK.sub("_", cls.name).lower()
        yield from maps_table(cls.end, name, annotation.at)


def _candidates(call: Call) -> Iterator[Value]:
    """Where the entity of a query may be named, from the surest."""
    receiver = call.receiver
    for each in receiver.chain:
        if (made := each.call) and made.name in ("getRepository", "getTreeRepository"):
            yield made[0]
    yield from receiver.type_arguments[:1]
    for cls in receiver.definition.lineage if receiver.definition else ():
        yield from (each for base in cls.bases for each in base.type_arguments[:1])
    yield receiver  # An active record, or its class.
    yield from call[0].items[:1]  # What a manager is given.


def _is_entity(cls: Definition) -> bool:
    return any(each.annotated("typeorm*", ("Entity", "ViewEntity")) for each in cls.lineage)


def _entities(values: Iterator[Value]) -> Iterator[Definition]:
    return (cls for each in values for cls in each.definitions if _is_entity(cls))


def _query(call: Call) -> Findings:
    earlier = call.receiver.call
    if earlier and earlier.name in _READS and not call.receiver.definition:
        return  # A method of the rows that were found, such as an array's `find`.
    steps = call.after if call.name == "createQueryBuilder" else []
    writes = any(each.name in _WRITES for each in (call, *steps))
    named = _entities(each[0] for each in steps if each.name in _NAMING)
    if entity := next(named, None) or next(_entities(_candidates(call)), None):
        yield uses_model(call.source, entity.end, call.at, writes=writes)
    for entity in _entities(each[0] for each in steps if each.name in _JOINS):
        yield uses_model(call.source, entity.end, call.at, writes=False)


def _in_transaction(call: Call) -> Findings:
    """The manager that `transaction` hands to its callback has no written type."""
    is_passed = any(each.passed for link in call.receiver.chain for each in link.origins)
    if is_passed and any(each.is_to("typeorm*", "transaction") for each in call.around):
        yield from _query(call)


FRAMEWORKS = (
    Framework(
        "TypeORM",
        "tables, reads and writes",
        (
            OnAnnotation("typeorm*", ("Entity", "ViewEntity"), _entity),
            OnCall("typeorm*", _QUERIES, _query),
            OnCall(UNTYPED, _QUERIES, _in_transaction),
        ),
    ),
)
