"""The keys by which findings in different files, and different languages, meet."""

import re
from collections.abc import Iterator

from .._application.findings import HOLE, At, Choice, Finding, Provision, Relation, Unread, key
from .._facts.model import CALLS
from .._linker.ends import End
from .._secrets import redact

# Where a table's node is: a schema that creates it, else a model, else the first query to name it.
IN_SCHEMA, IN_MIGRATION, IN_MODEL, IN_QUERY = range(4)
_SET, _READ = range(2)
_VARIABLE_NAME = re.compile(r"[A-Za-z_][\w.:-]{0,120}")
_TABLE_NAME = re.compile(r"[\w$#@][\w$#@ -]{0,127}")
_FIELD_NAME = re.compile(r"\w{1,120}")


def _is_name(shape: re.Pattern[str], text: str) -> bool:
    """Whether a text from the source is fit for a node's id, which is never redacted."""
    return shape.fullmatch(text) is not None and not redact(text)[1]


def _bare(name: str) -> str:
    return name.rpartition(".")[2].strip('"`[]')


def table_key(name: str) -> End:
    """A table is known by its bare name, in any case."""
    return key("table", _bare(name).lower())


def table(name: str, at: At, rank: int) -> Iterator[Finding]:
    """A table exists, and has its node here unless a better place has it."""
    if _is_name(_TABLE_NAME, bare := _bare(name)):
        end = End(at.path, "table", bare)
        yield Provision(table_key(name), end, at, Choice.NEAREST, rank, "table")
    elif name and HOLE not in name:
        yield Unread("a text that is no table's name stands for one", at)


def model_key(model: End) -> End:
    """Stands for a model's table, so that a query need not work out its name."""
    return key("model", f"{model.path}:{model.key}")


def maps_table(model: End, name: str, at: At) -> Iterator[Finding]:
    """A model is stored in a table."""
    if name and HOLE not in name:
        yield from table(name, at, IN_MODEL)
        yield Relation("defines_schema", model, table_key(name), at)
        yield Provision(model_key(model), table_key(name), at)


def uses_model(source: End, model: End, at: At, *, writes: bool) -> Relation:
    return Relation("writes_to" if writes else "reads_from", source, model_key(model), at)


def uses_table(source: End, name: str, at: At, *, writes: bool) -> Iterator[Finding]:
    if name and HOLE not in name:
        yield from table(name, at, IN_QUERY)
        yield Relation("writes_to" if writes else "reads_from", source, table_key(name), at)


def _variable(name: str, at: At, rank: int, role: str) -> Provision:
    return Provision(key("env", name), End(at.path, "config", name), at, Choice.EVERY, rank, role)


def reads_variable(
    source: End, name: str, at: At, role: str = "environment variable"
) -> Iterator[Finding]:
    """Code reads an environment variable or, in another `role`, a setting."""
    if _is_name(_VARIABLE_NAME, name):
        yield _variable(name, at, _READ, role)
        yield Relation("depends_on", source, key("env", name), at)


def sets_variable(
    source: End, name: str, at: At, role: str = "environment variable"
) -> Iterator[Finding]:
    """A manifest or a file of settings gives a variable its value, which is never kept."""
    if _is_name(_VARIABLE_NAME, name):
        yield _variable(name, at, _SET, role)
        yield Relation("configures", source, key("env", name), at)


def rpc_key(service: str, method: str) -> End:
    """Each language spells an RPC's name in its own case."""
    return key("rpc", f"{service}.{method}".replace("_", "").lower())


def calls_rpc(source: End, service: str, method: str, at: At) -> Relation:
    return Relation(CALLS, source, rpc_key(service, method), at)


def serves_rpc(handler: End, service: str, method: str, at: At) -> Relation:
    return Relation("routes", rpc_key(service, method), handler, at)


def field_key(type_: str, name: str) -> End:
    return key("graphql", f"{type_}.{name}")


def resolves_field(root: str, name: str, resolver: End | None, at: At) -> Iterator[Finding]:
    """A GraphQL field has its node beside its resolver, unless a schema file declares it."""
    if not (root and _is_name(_FIELD_NAME, name)):
        return
    field = field_key(root, name)
    node = End(at.path, "endpoint", field.key)
    yield Provision(field, node, at, rank=1, role=f"GraphQL {root.lower()}")
    if resolver:
        yield Relation("routes", field, resolver, at)


def publishes(source: End, kind: str, name: str, at: At) -> Relation:
    """Code queues a `job`, or emits an `event` or a `topic`, by name."""
    return Relation("publishes", source, key(kind, name), at)


def handles(handler: End, kind: str, name: str, at: At) -> Provision:
    return Provision(key(kind, name), handler, at, Choice.EVERY)


def template(name: str, file: End, at: At) -> Provision:
    """A file is the template of some name. It may have several."""
    return Provision(key("template", name), file, at)


def renders(source: End, name: str, at: At) -> Iterator[Finding]:
    """Code renders a template, or a template includes or extends one."""
    if name and HOLE not in name:
        yield Relation("depends_on", source, key("template", name), at, is_expected=True)


def links_to_route(source: End, name: str, at: At) -> Relation:
    """A page or a test makes the URL of a route from its name."""
    return Relation(CALLS, source, key("route", name), at)
