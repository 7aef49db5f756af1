"""JPA's entities: their tables, the entities that go with them, and the queries that name them."""

import re
from collections.abc import Iterator

from ..._application.code import Annotation, Definition
from ..._application.findings import At, Provision, Relation, Unread, key
from ..._application.rules import Findings
from ..._linker.ends import End
from ..inflection import snake_case
from ..keys import IN_MODEL, maps_table, table, table_key, uses_model, uses_table
from .classes import constant_names, field_type

JPA = ("jakarta.persistence", "javax.persistence")

_ASSOCIATIONS = ("OneToOne", "OneToMany", "ManyToOne", "ManyToMany")
_CASCADES = frozenset({"ALL", "PERSIST", "MERGE"})
_MAX_ASSOCIATED = 30
_STRING = re.compile(r"'[^']*'")
_NAMED = re.compile(
    r"(?i:\b(update|delete\s+from|delete|insert\s+into|from|join)\s+(?:fetch\s+)?)"
    r"((?:[\w.]+(?:\s+(?i:as\s+)?\w+)?\s*,\s*)*[\w.]+)"
)
_ENTITY = re.compile(r"(?:^|,)\s*(?:\w+\.)*([A-Z]\w*)")


def _entity_name(cls: Definition) -> str:
    return next((each["name"].text for each in cls.annotated(JPA, "Entity")), "") or cls.name


def _table_name(cls: Definition) -> str:
    """A hierarchy shares its root's table, unless that says otherwise."""
    root = [each for each in cls.lineage if each.annotated(JPA, "Entity")][-1]
    strategies = [
        n for a in root.annotated(JPA, "Inheritance") for n in constant_names(a["strategy"])
    ]
    holder = cls if {"JOINED", "TABLE_PER_CLASS"}.intersection(strategies) else root
    stated = next((each["name"].text for each in holder.annotated(JPA, "Table")), "")
    return stated.strip('"`[]') or snake_case(_entity_name(holder))


def entity(annotation: Annotation) -> Findings:
    if (cls := annotation.definition) is None or annotation.field or annotation.parameter:
        return
    name, at = _table_name(cls), annotation.at
    if not (found := list(maps_table(cls.end, name, at))):
        yield Unread(f"the table of {cls.name} is not known", at)
    yield from found
    yield Provision(key("entity", _entity_name(cls)), table_key(name), at)


def side_table(annotation: Annotation) -> Findings:
    """A join table, or one that holds a collection or more columns."""
    if (holder := annotation.definition) and (name := annotation["name"].literal):
        cls = holder if holder.kind == "class" else holder.parent or holder
        yield from table(name, annotation.at, IN_MODEL)
        yield Relation("defines_schema", cls.end, table_key(name), annotation.at)


def uses_entity(source: End, cls: Definition | None, at: At, *, writes: bool) -> Findings:
    """Code stores or loads an entity, with those that it cascades to or fetches eagerly."""
    reached = [cls] if cls else []
    for each in reached:
        yield uses_model(source, each.end, at, writes=writes)
        for holder, field in _associations(each, writes):
            for mark in holder.all_annotations:
                if field in (mark.field, mark.parameter) and mark.is_to(JPA, "JoinTable"):
                    yield from uses_table(source, mark["name"].text, at, writes=writes)
            type_ = field_type(holder, field)
            other = (type_.type_arguments or [type_])[-1].definition
            if other and other not in reached and len(reached) < _MAX_ASSOCIATED:
                reached.append(other)


def _associations(cls: Definition, writes: bool) -> Iterator[tuple[Definition, str]]:
    """The fields that are stored or loaded with an entity, each with the class that declares it."""
    for holder in cls.lineage:
        for each in holder.all_annotations:
            if each.is_to(JPA, _ASSOCIATIONS):
                said = constant_names(each["cascade" if writes else "fetch"])
                if _CASCADES.intersection(said) or "EAGER" in said:
                    yield holder, each.field or each.parameter


def jpql_uses(source: End, query: str, at: At) -> Findings:
    """The entities that a query names. One that is joined by a path, as `o.lines`, is missed."""
    for keyword, listed in _NAMED.findall(_STRING.sub("", query)):
        kind = "reads_from" if keyword.lower() in ("from", "join") else "writes_to"
        for name in _ENTITY.findall(listed):
            yield Relation(kind, source, key("entity", name), at)
