"""Raw facts of a C project from libclang: python c_facts.py ROOT [compiler flags]."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from ctypes import POINTER, Structure, c_uint
from importlib.metadata import version
from pathlib import Path
from typing import Any

from clang import cindex
from clang.cindex import CursorKind as Kind

ROOT = Path(sys.argv[1]).resolve()
FILES = {str(p): p.relative_to(ROOT).as_posix() for p in sorted(ROOT.rglob("*.[ch]"))}
LINES = {name: Path(p).read_text(errors="replace").split("\n") for p, name in FILES.items()}
RECORDS = (Kind.STRUCT_DECL, Kind.UNION_DECL, Kind.ENUM_DECL, Kind.TYPEDEF_DECL)
defs: dict[str, dict[str, Any]] = {}
symbols: dict[str, set[str]] = defaultdict(set)
calls: list[dict[str, Any]] = []
imports: dict[tuple[str, int], str] = {}
skipped: dict[str, list[list[int]]] = defaultdict(list)


class Ranges(Structure):
    _fields_ = [("count", c_uint), ("ranges", POINTER(cindex.SourceRange))]


def file_of(file: Any) -> str | None:
    return FILES.get(str(Path(file.name).resolve())) if file else None


def written(name: str, file: str, line: int) -> bool:
    """False for a name that a macro's expansion brought here."""
    return bool(re.search(rf"\b{re.escape(name)}\b", LINES[file][line - 1]))


def symbol(cursor: Any) -> str:
    local = cursor.linkage == cindex.LinkageKind.INTERNAL
    return f"{file_of(cursor.canonical.location.file) if local else ''}:{cursor.spelling}"


def define(cursor: Any, file: str, kind: str, optional: bool) -> str:
    name, line = cursor.spelling, cursor.location.line
    key = f"{file}:{line}:{name}"
    defs[key] = {"id": key, "file": file, "name": name, "kind": kind, "line": line}
    defs[key] |= {"start": cursor.extent.start.line, "end": cursor.extent.end.line}
    defs[key]["optional"] = optional or not written(name, file, line)
    return key


def call(file: str, line: int, caller: str | None, name: str, **more: Any) -> None:
    calls.append({"file": file, "line": line, "caller": caller, "name": name, "targets": []} | more)


def visit(cursor: Any, file: str) -> None:
    if cursor.kind == Kind.FUNCTION_DECL:
        key = define(cursor, file, "function", not cursor.is_definition())
        symbols[symbol(cursor)].add(key)
        for node in cursor.walk_preorder():
            if node.kind == Kind.CALL_EXPR:
                line, name, goal = node.location.line, node.spelling, node.referenced
                if goal is None:  # a name in parentheses
                    goal = next(node.get_children())
                    while goal.kind in (Kind.PAREN_EXPR, Kind.UNEXPOSED_EXPR) and list(
                        goal.get_children()
                    ):
                        goal = next(goal.get_children())
                    name, goal = goal.spelling, goal.referenced
                if goal is not None and goal.kind == Kind.FUNCTION_DECL:
                    hidden = not written(name, file, line)
                    call(file, line, key, name, symbol=symbol(goal), optional=hidden)
                else:
                    call(file, line, key, name, unresolved=True)
    elif cursor.kind == Kind.MACRO_DEFINITION:
        define(cursor, file, "function", True)
    elif cursor.kind == Kind.INCLUSION_DIRECTIVE:
        imports[file, cursor.location.line] = file_of(cursor.get_included_file()) or ""
    elif cursor.kind in RECORDS:
        for node in cursor.walk_preorder():
            if (
                node.kind in RECORDS
                and node.spelling.isidentifier()
                and file_of(node.location.file) == file
            ):
                plain = node.kind == Kind.STRUCT_DECL and written(
                    "struct", file, node.extent.start.line
                )
                define(node, file, "class", not (plain and node.is_definition()))


builtin = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
get_skipped = cindex.conf.lib.clang_getSkippedRanges
get_skipped.argtypes, get_skipped.restype = [cindex.TranslationUnit, cindex.File], POINTER(Ranges)
seen: set[str] = set()
for path in FILES:
    if FILES[path] in seen or path.endswith(".h"):
        continue
    unit = cindex.Index.create().parse(path, ["-isystem", builtin, *sys.argv[2:]], options=1)
    for problem in unit.diagnostics:
        if problem.severity >= cindex.Diagnostic.Error:
            print(problem, file=sys.stderr)
    loaded = [unit.get_file(path), *(i.include for i in unit.get_includes())]
    new = {f.name: (name, f) for f in loaded if (name := file_of(f)) and name not in seen}
    for child in unit.cursor.get_children():
        if child.location.file and child.location.file.name in new:
            visit(child, new[child.location.file.name][0])
    for name, handle in new.values():
        seen.add(name)
        found = get_skipped(unit, handle).contents
        skipped[name] = [[r.start.line, r.end.line] for r in found.ranges[: found.count]]
        live = [d["line"] for d in defs.values() if d["file"] == name]
        skipped[name] = [[a, b] for a, b in skipped[name] if not any(a < n < b for n in live)]

for site in calls:
    site["targets"] = sorted(symbols.get(site.pop("symbol", ""), []))
functions = {d["name"] for d in defs.values()}
compiled = {(site["caller"], site["name"]) for site in calls}
for d in defs.values():  # macro uses, macro bodies and code left out cannot be judged
    for line in range(d["start"], d["end"] + 1) if d["kind"] == "function" else []:
        for name in re.findall(r"(\w+)\s*\(", LINES[d["file"]][line - 1]):
            if name in functions and name != d["name"] and (d["id"], name) not in compiled:
                call(d["file"], line, d["id"], name, unresolved=True)
includes = [{"file": f, "line": n, "targets": [goal]} for (f, n), goal in imports.items()]
for file, spans in skipped.items():
    for line in (n for a, b in spans for n in range(a, b)):
        for header in re.findall(r'#\s*include\s*["<](?:.*/)?(.+)[">]', LINES[file][line - 1]):
            maybe = [f for f in seen if Path(f).name == header]
            includes.append({"file": file, "line": line, "maybe": maybe})
facts = {"defs": list(defs.values()), "calls": calls, "imports": includes, "inherits": []}
about = {"language": "c", "tool": f"libclang {version('libclang')}", "files": sorted(seen)}
json.dump(facts | about | {"skipped": skipped}, sys.stdout)
