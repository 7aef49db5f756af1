"""The tables of SQL in strings."""

import pytest

from support.building import build_repo

# A query, the tables that it reads, and those that it writes.
QUERIES = {
    "join": ("select * from a join b on a.id = b.id where a.x = %s", "a b", ""),
    "filled": ("INSERT INTO a (x) SELECT y FROM b", "b", "a"),
    "common_table": (
        "with c as (select * from a) delete from b where x in (select x from c)",
        "a",
        "b",
    ),
    "holes": ("select {x} from a {x} order by {x}", "a", ""),
    "modifier": ("UPDATE LOW_PRIORITY a SET x = 1", "", "a"),
    "replace": ("replace into `b` values (?)", "", "b"),
    "extract": ("select extract(year from born) from a", "a", ""),
    "catalogue": ("select * from information_schema.tables", "", ""),
    "alias_deleted": ("delete x from a x join b y on x.id = y.id", "b", "a"),
    "common_table_of_its_name": ("with a as (select * from a) select * from a", "a", ""),
    "recursion": (
        "with recursive c as (select x from a union select x from c) select * from c",
        "a",
        "",
    ),
    "escapes": (r"select \'x\'\nfrom a", "a", ""),
    "dual": ("select 1 from dual", "", ""),
    "sentence": ("delete everything", "", ""),
    "unknown_table": ("select * from {x}", "", ""),
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    bodies = (f"def {name}(x): db.execute(f'{sql}')\n" for name, (sql, _, _) in QUERIES.items())
    source = "import sqlite3\ndb = sqlite3.connect('x')\n" + "".join(bodies)
    return build_repo(tmp_path_factory.mktemp("sql"), {"q.py": source})


@pytest.mark.parametrize("name", QUERIES)
def test_a_query_reads_and_writes_its_tables(graph, name):
    found = [{t for s, t in graph.links(kind) if s == name} for kind in ("reads_from", "writes_to")]
    assert found == [set(each.split()) for each in QUERIES[name][1:]]
