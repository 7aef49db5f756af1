"""Raw facts of a C project from libclang: python c_facts.py ROOT [compiler flags]."""

from collections import defaultdict
from typing import Any

from clang import cindex
from clang.cindex import CursorKind as Kind
from clang_project import Project, callee_of

RECORDS = (Kind.STRUCT_DECL, Kind.UNION_DECL, Kind.ENUM_DECL, Kind.TYPEDEF_DECL)
project = Project(".c")
symbols: dict[str, set[str]] = defaultdict(set)


def symbol(cursor: Any) -> str:
    local = cursor.linkage == cindex.LinkageKind.INTERNAL
    return f"{project.file_of(cursor.canonical.location.file) if local else ''}:{cursor.spelling}"


def read_function(cursor: Any, file: str) -> None:
    key = project.define(cursor, file, "function", not cursor.is_definition())
    symbols[symbol(cursor)].add(key)
    for node in cursor.walk_preorder():
        if node.kind == Kind.CALL_EXPR:
            named = callee_of(node) if node.referenced is None else node
            line, name, goal = node.location.line, named.spelling, named.referenced
            if goal is not None and goal.kind == Kind.FUNCTION_DECL:
                hidden = not project.written(name, file, line)
                project.call(file, line, key, name, symbol=symbol(goal), optional=hidden)
            else:
                project.call(file, line, key, name, unresolved=True)


def read_record(cursor: Any, file: str) -> None:
    for node in cursor.walk_preorder():
        is_named = node.kind in RECORDS and node.spelling.isidentifier()
        if is_named and project.file_of(node.location.file) == file:
            start = node.extent.start.line
            plain = node.kind == Kind.STRUCT_DECL and project.written("struct", file, start)
            project.define(node, file, "class", not (plain and node.is_definition()))


for declaration, path in project.declarations():
    if declaration.kind == Kind.FUNCTION_DECL:
        read_function(declaration, path)
    elif declaration.kind in RECORDS:
        read_record(declaration, path)
for site in project.calls:
    site["targets"] = sorted(symbols.get(site.pop("symbol", ""), []))
project.write("c")
