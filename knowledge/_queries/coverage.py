"""Reads which tests ran which lines from a coverage.py database."""

import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

from ...schemas._errors import InsightError
from ...storage._store import connect, database_uri
from .._index.rows import Node
from .context import Context

_HOW_TO_RECORD = (
    "Record it with `pytest --cov --cov-context=test`, or with coverage.py's "
    "`dynamic_context = test_function`."
)


def covering_tests(context: Context, database: Path, nodes: list[Node]) -> dict[int, Node]:
    """The tests that ran any line of these nodes."""
    lines: dict[str, set[int]] = defaultdict(set)
    for node in nodes:
        for first, last in context.index.details(node).spans or [(node.first, node.last)]:
            # A definition's first line runs on import, in whichever test comes first.
            lines[node.path].update(range(min(first + 1, last), last + 1))
    if not database.is_file():
        raise InsightError(f"There is no coverage database at {database}. {_HOW_TO_RECORD}")
    try:
        with closing(connect(f"{database_uri(database.resolve())}?immutable=1")) as data:
            labels = dict(data.execute("SELECT id, context FROM context WHERE context != ''"))
            if not labels:
                raise InsightError(f"{database} does not say which test ran what. {_HOW_TO_RECORD}")
            ran = {
                each for path in sorted(lines) for each in _ran(context, data, path, lines[path])
            }
    except (sqlite3.Error, TypeError) as error:
        raise InsightError(
            f"{database} is not a coverage.py database ({error}). {_HOW_TO_RECORD}"
        ) from None
    with suppress(OSError):
        recorded = database.stat().st_mtime
        if any((context.project.root / path).stat().st_mtime > recorded for path in lines):
            context.notices.append("The code is newer than the coverage data. Record it again.")
    found = {
        str(labels[each]): _tests_called(context, str(labels[each])) for each in ran & labels.keys()
    }
    if unknown := sum(not tests for tests in found.values()):
        context.notices.append(f"{unknown:,} of the covering tests are not in the graph.")
    return {test.key: test for tests in found.values() for test in tests}


def _ran(context: Context, data: sqlite3.Connection, path: str, lines: set[int]) -> set[int]:
    """The contexts that ran these lines. The data may be from another folder or machine."""
    fitting = [
        (len(recorded), key)
        for key, recorded in data.execute("SELECT id, replace(path, '\\', '/') FROM file")
        if f"/{recorded}".endswith((f"/{path}", f"/site-packages/{path.removeprefix('src/')}"))
    ]
    if not fitting:
        context.notices.append(f"The coverage data has nothing on {path}.")
        return set()
    file = (min(fitting)[1],)
    # coverage.py keeps a set of lines as the bits of a little-endian number.
    wanted = sum(1 << line for line in lines)
    bits = data.execute("SELECT context_id, numbits FROM line_bits WHERE file_id = ?", file)
    ran = {label for label, held in bits if int.from_bytes(held, "little") & wanted}
    arcs = data.execute("SELECT context_id, tono FROM arc WHERE file_id = ?", file)
    return ran | {label for label, line in arcs if line in lines}


def _tests_called(context: Context, label: str) -> list[Node]:
    """The tests that a context of the coverage database names.

    `label` is `path::Class::test[case]|run` from pytest-cov, or else `module.Class.test`.
    """
    where, _, name = label.partition("[")[0].partition("|")[0].replace("::", ".").rpartition(".")
    named = [node for node in context.index.named(name) if node.is_test]
    dotted = f".{where.replace('.py.', '.').removesuffix('.py').replace('/', '.')}.{name}"

    def is_meant(node: Node) -> bool:
        module = node.path.removesuffix(".py").replace("/", ".")
        return f".{module}.{node.qualified}".endswith(dotted)

    # An inherited test is recorded under the subclass that ran it.
    return list(filter(is_meant, named)) or [node for node in named if "." in node.qualified]
