"""Lays a list of symbols over the tree, so that each box can count those inside it."""

from collections.abc import Iterable

from .graph import LoadedGraph
from .labels import reference_to
from .responses import Row
from .tree import ROOT, TreeItem

Marks = list[tuple[TreeItem, Row]]
"""Symbols, each with the item that shows it. A field or a removed symbol has no item of its own."""


def marks_of(graph: LoadedGraph, rows: Iterable[Row]) -> Marks:
    marks: Marks = []
    for row in rows:
        if (item := graph.find(row["id"])) and item.node:
            marks.append((item, row | Row(**reference_to(item.node))))
        elif row["path"]:
            owner = f"class:{row['path']}:{row['name'].rpartition('.')[0]}"
            item = graph.find(owner) or graph.files.get(row["path"]) or graph.item(ROOT)
            marks.append((item, {**row, "id": item.id}))
    return marks


def marked_in(item: TreeItem, marks: Marks) -> list[Row]:
    inside = set(item.walk()) if marks else ()
    return [row for each, row in marks if each in inside]
