"""Doctrine's entities and repositories, and SQL that is run through its connections or PDO."""

import re

from ..._application.code import Annotation, Call, Definition, File
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnFile
from ..inflection import snake_case
from ..keys import maps_table, uses_model
from ..sql import sql_uses
from .names import lower

_MAPPING = "Doctrine.ORM.Mapping"
_MANAGERS = ("Doctrine.*Manager()", "Doctrine.*ManagerInterface()", "*.getmanager()")
_READS = lower("count createQueryBuilder find findAll findBy findOneBy matching")
_CONNECTIONS = (
    "PDO()",
    "mysqli()",
    "Doctrine.DBAL.Connection()",
    "Doctrine.*.getconnection()",
    "Doctrine.Migrations.AbstractMigration()",
    "Illuminate.*.getpdo()",
)
_STATEMENTS = lower(
    "addSql exec executeQuery executeStatement executeUpdate fetchAllAssociative fetchAssociative"
    " fetchFirstColumn fetchOne prepare query"
)
_TABLE_IN_COMMENT = re.compile(r'@ORM\\Table\(\s*(?:name\s*=\s*)?"([^"]+)"')


def _stored(entity: Definition, name: str) -> Findings:
    return maps_table(entity.end, name.strip("`") or snake_case(entity.name), entity.at)


def _entity(attribute: Annotation) -> Findings:
    if entity := attribute.definition:
        # The classes of a single-table hierarchy share their root's table.
        root = next((each for each in entity.lineage if _has_single_table(each)), entity)
        names = (each.argument(0, "name").text for each in root.annotated(_MAPPING, "Table"))
        yield from _stored(entity, next(names, "") or snake_case(root.name))


def _has_single_table(entity: Definition) -> bool:
    kinds = entity.annotated(_MAPPING, "InheritanceType")
    return any(each.argument(0, "value").literal == "SINGLE_TABLE" for each in kinds)


def _entities_in_comments(file: File) -> Findings:
    for each in file.definitions:
        if each.kind == "class" and "@ORM\\Entity" in (doc := each.fact.doc):
            yield from _stored(each, "".join(_TABLE_IN_COMMENT.findall(doc)[:1]))


def _use(call: Call, entity: Definition | None, *, writes: bool = False) -> Findings:
    if entity:
        yield uses_model(call.source, entity.end, call.at, writes=writes)


def _managed(call: Call) -> Findings:
    return _use(call, call[0].definition, writes=call.name in ("persist", "remove"))


def _from_repository(call: Call) -> Findings:
    """A project's repository names its entity when it calls its parent's constructor."""
    repository = call.receiver.definition
    constructor = repository and repository.method("__construct")
    for each in constructor.calls if constructor else ():
        if each.callee.written == "__construct":
            yield from _use(call, each[1].definition)


def _statement(call: Call) -> Findings:
    for text in call[0].texts:
        yield from sql_uses(call.source, text, call.at)


FRAMEWORKS = (
    Framework(
        "Doctrine, PDO",
        "tables, reads and writes, SQL in strings",
        (
            OnAnnotation(_MAPPING, "Entity", _entity),
            OnFile(r"(^|/)Entit(y|ies)/", _entities_in_comments),
            OnCall(_MANAGERS, lower("find getRepository persist remove"), _managed),
            OnCall("Doctrine.*.ManagerRegistry()", lower("getRepository"), _managed),
            OnCall("Doctrine.*.ServiceEntityRepository()", _READS, _from_repository),
            OnCall(_CONNECTIONS, _STATEMENTS, _statement, through_wrappers=True),
        ),
    ),
)
