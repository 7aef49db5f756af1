"""MyBatis and MyBatis-Plus: mapper interfaces. The rules for their XML are among the formats'."""

import re

from ..._application.code import Annotation, Call, File
from ..._application.findings import Choice, Provision, key
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnFile
from ..._languages.formats.mybatis import script_sql
from ..inflection import snake_case
from ..keys import maps_table, uses_model
from ..spring import with_defaults
from ..sql import sql_uses
from .classes import SOURCE_FILES, classes_in, given, methods_of
from .jpa import stored_by

_ANNOTATIONS = "org.apache.ibatis.annotations"
# Only its XML says that an interface is a mapper, and few that are have another name.
_MAPPER_NAME = re.compile(r"Mapper|Dao|DAO|Repository")
_SESSIONS = ("org.apache.ibatis.session.*Session()", "org.mybatis.spring.*Session*()")
_SESSION_METHODS = ("selectOne", "selectList", "selectMap", "insert", "update", "delete")

_PLUS = "com.baomidou.mybatisplus.*"
_PLUS_TYPES = tuple(f"{_PLUS}.{name}()" for name in ("BaseMapper", "IService", "ServiceImpl"))
_BASE_MAPPERS = (f"{_PLUS}.ServiceImpl().baseMapper", f"{_PLUS}.ServiceImpl().getBaseMapper()")
_PLUS_READS = (
    "selectById", "selectBatchIds", "selectByIds", "selectByMap", "selectOne", "selectCount",
    "selectList", "selectMaps", "selectObjs", "selectPage", "exists", "getById", "getOne", "list",
    "listByIds", "page", "count", "lambdaQuery",
)  # fmt: skip
_PLUS_WRITES = (
    "insert", "insertOrUpdate", "update", "updateById", "updateBatchById", "delete", "deleteById",
    "deleteBatchIds", "deleteByIds", "deleteByMap", "save", "saveBatch", "saveOrUpdate", "remove",
    "removeById", "removeByIds", "lambdaUpdate",
)  # fmt: skip


def _mappers(file: File) -> Findings:
    package = next((each for each in file.facts.namespaces if not each.startswith("<")), "")
    for cls in (each for each in classes_in(file) if each.role == "interface"):
        if _MAPPER_NAME.search(cls.name) or cls.annotated(_ANNOTATIONS, "Mapper"):
            namespace = f"{package}.{cls.key}".lstrip(".")
            yield Provision(key("mapper", namespace), file.end, cls.at)
            for each in (method for holder in cls.lineage for method in methods_of(holder)):
                yield Provision(key("statement", f"{namespace}.{each.name}"), each.end, cls.at)


def _runs_statement(call: Call) -> Findings:
    if name := call[0].literal:
        yield Provision(key("statement", name), call.source, call.at, Choice.EVERY)


def _statement(annotation: Annotation) -> Findings:
    written = annotation.arguments or [annotation["value"]]
    text = " ".join(item.text for each in written for item in each.items)
    return sql_uses(annotation.source, with_defaults(script_sql(text)), annotation.at)


def _table_name(annotation: Annotation) -> Findings:
    if cls := annotation.definition:
        name = given(annotation).text.strip("`") or snake_case(cls.name)
        yield from maps_table(cls.end, name, annotation.at)


def _inherited(call: Call) -> Findings:
    # A service's `baseMapper` has the type arguments that the service gave.
    holders = (stored_by(each) for each in call.receiver.chain[:3])
    if stored := next(filter(None, holders), None):
        yield uses_model(call.source, stored.end, call.at, writes=call.name in _PLUS_WRITES)


FRAMEWORKS = (
    Framework(
        "MyBatis, MyBatis-Plus",
        "tables",
        (
            OnFile(SOURCE_FILES, _mappers),
            OnAnnotation(_ANNOTATIONS, ("Select", "Insert", "Update", "Delete"), _statement),
            OnCall(_SESSIONS, _SESSION_METHODS, _runs_statement),
            OnAnnotation(_PLUS, "TableName", _table_name),
            OnCall(_PLUS_TYPES + _BASE_MAPPERS, _PLUS_READS + _PLUS_WRITES, _inherited),
        ),
    ),
)
