"""What schemas declare for code to serve or use: RPCs, GraphQL fields, operations and tables."""

import re

from ..._application.code import Annotation, File
from ..._application.findings import HOLE, Choice, Provision, Relation, Request, key
from ..._application.rules import Findings, Framework, OnAnnotation, OnFile
from ..._languages.formats.outline import FILLS
from ..keys import IN_SCHEMA, field_key, rpc_key, table_key


def _rpcs(file: File) -> Findings:
    """Services often each keep a copy of one file. The one nearest the root stands for them all."""
    package, depth = file.variable("package").literal, file.path.count("/")
    for each in file.definitions:
        if each.kind == "endpoint" and (service := each.parent):
            whole = key("rpc", f"{package}/{each.key}")
            yield Provision(whole, each.end, each.at, Choice.FIRST, depth)
            yield Provision(rpc_key(service.name, each.name), whole, each.at)
            yield Relation("depends_on", whole, each.end, each.at)


def _graphql_fields(file: File) -> Findings:
    for each in file.definitions:
        if each.kind == "endpoint":
            root = each.role.removeprefix("GraphQL ").capitalize()
            yield Provision(field_key(root, each.name), each.end, each.at)


def _operations(file: File) -> Findings:
    """An operation is a request for its route, under whatever base the description is served at."""
    for each in file.definitions:
        if each.role == "API operation":
            method, _, path = each.name.partition(" ")
            yield Request(each.end, method, HOLE + re.sub(r"\{[^{}]*\}", HOLE, path), each.at)


def _tables(file: File) -> Findings:
    for each in file.definitions:
        if each.kind == "table":
            yield Provision(table_key(each.name), each.end, each.at, Choice.NEAREST, IN_SCHEMA)


def _lineage(fills: Annotation) -> Findings:
    yield Relation("reads_from", table_key(fills[0].text), table_key(fills[1].text), fills.at)


FRAMEWORKS = (
    Framework("Protocol Buffers", "RPCs", (OnFile(r"(?i)\.proto$", _rpcs),)),
    Framework("GraphQL schemas", "fields", (OnFile(r"(?i)\.(?:gql|graphqls?)$", _graphql_fields),)),
    Framework("OpenAPI", "operations", (OnFile(r"(?i)\.(?:json|ya?ml)$", _operations),)),
    Framework(
        "SQL scripts",
        "tables, lineage",
        (OnFile(r"(?i)\.sql$", _tables), OnAnnotation("", FILLS, _lineage)),
    ),
)
