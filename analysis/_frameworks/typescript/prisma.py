"""Prisma Client: the tables that a query reads or writes."""

from ..._application.code import Call
from ..._application.findings import Relation
from ..._application.rules import Findings, Framework, OnCall
from ..formats.prisma import delegate_key
from .values import UNTYPED

_CLIENTS = ("*PrismaClient()*", "*.TransactionClient()*", "<project>.PrismaClient*")
_READS = (
    *("aggregate", "count", "findFirst", "findFirstOrThrow", "findMany", "findUnique"),
    *("findUniqueOrThrow", "groupBy"),
)
_WRITES = (
    *("create", "createMany", "createManyAndReturn", "delete", "deleteMany", "update"),
    *("updateMany", "updateManyAndReturn", "upsert"),
)


def _query(call: Call) -> Findings:
    models = {name.rpartition(".")[2] for name in call.receiver.names} or {call.receiver.written}
    for model in sorted(models):
        kind = "writes_to" if call.name in _WRITES else "reads_from"
        yield Relation(kind, call.source, delegate_key(model), call.at)


def _in_transaction(call: Call) -> Findings:
    """The client that `$transaction` hands to its callback has no written type."""
    is_passed = any(each.passed for each in call.receiver.origins)
    if is_passed and any(each.is_to(_CLIENTS, "$transaction") for each in call.around):
        yield from _query(call)


FRAMEWORKS = (
    Framework(
        "Prisma Client",
        "reads and writes",
        (
            OnCall(_CLIENTS, (*_READS, *_WRITES), _query),
            OnCall(UNTYPED, (*_READS, *_WRITES), _in_transaction),
        ),
    ),
)
