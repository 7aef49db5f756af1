"""What the C and C++ generators share: a project's files, parsed by libclang, and their facts."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from ctypes import POINTER, Structure, c_uint
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from clang import cindex
from clang.cindex import CursorKind as Kind

HEADERS = (".h", ".hh", ".hpp")
CALLED = re.compile(r"(\w+)(?:<[^()]*>)?\s*\(")


class Ranges(Structure):
    _fields_ = [("count", c_uint), ("ranges", POINTER(cindex.SourceRange))]


class Project:
    """The project and the compiler flags that the command line names."""

    def __init__(self, *suffixes: str) -> None:
        root = Path(sys.argv[1]).resolve()
        paths = [p for p in sorted(root.rglob("*")) if p.suffix in (*suffixes, *HEADERS)]
        self.files = {str(p): p.relative_to(root).as_posix() for p in paths}
        self.sources = {name: Path(p).read_bytes() for p, name in self.files.items()}
        self.lines = {n: s.decode(errors="replace").split("\n") for n, s in self.sources.items()}
        self.defs: dict[str, dict[str, Any]] = {}
        self.calls: list[dict[str, Any]] = []
        self.macros: set[str] = set()
        self.skipped: dict[str, list[list[int]]] = defaultdict(list)
        self._imports: dict[tuple[str, int], str] = {}

    def file_of(self, file: Any) -> str | None:
        return self.files.get(_resolved(file.name)) if file else None

    def written(self, name: str, file: str, line: int) -> bool:
        """False for a name that a macro's expansion brought here."""
        return bool(re.search(rf"\b{re.escape(name)}\b", self.lines[file][line - 1]))

    def define(
        self, cursor: Any, file: str, kind: str, optional: bool, key: str = "", **more: Any
    ) -> str:
        name, line = more.get("name", cursor.spelling), cursor.location.line
        key = key or f"{file}:{line}:{name}"
        self.defs[key] = {"id": key, "file": file, "name": name, "kind": kind, "line": line} | more
        self.defs[key] |= {"start": cursor.extent.start.line, "end": cursor.extent.end.line}
        self.defs[key]["optional"] = optional or not self.written(name, file, line)
        return key

    def call(self, file: str, line: int, caller: str | None, name: str, **more: Any) -> None:
        site = {"file": file, "line": line, "caller": caller, "name": name, "targets": []}
        self.calls.append(site | more)

    def declarations(self) -> Iterator[tuple[Any, str]]:
        """Each top-level declaration with its file. A header is read where it is first included."""
        builtin = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
        get_skipped = cindex.conf.lib.clang_getSkippedRanges
        get_skipped.argtypes = [cindex.TranslationUnit, cindex.File]
        get_skipped.restype = POINTER(Ranges)
        for path, source in self.files.items():
            if source in self.skipped or path.endswith(HEADERS):
                continue
            flags = ["-idirafter", builtin, *sys.argv[2:]]
            unit = cindex.Index.create().parse(path, flags, options=1)
            for problem in unit.diagnostics:
                if problem.severity >= cindex.Diagnostic.Error:
                    print(problem, file=sys.stderr)
            loaded = [unit.get_file(path), *(i.include for i in unit.get_includes())]
            new = {n: f for f in loaded if (n := self.file_of(f)) and n not in self.skipped}
            for child in unit.cursor.get_children():
                if (file := self.file_of(child.location.file)) not in new:
                    continue
                if child.kind == Kind.MACRO_DEFINITION:
                    self.define(child, file, "function", True)
                    self.macros.add(child.spelling)
                elif child.kind == Kind.INCLUSION_DIRECTIVE:
                    included = self.file_of(child.get_included_file())
                    self._imports[file, child.location.line] = included or ""
                else:
                    yield child, file
            for name, handle in new.items():
                found = get_skipped(unit, handle).contents
                spans = [[r.start.line, r.end.line] for r in found.ranges[: found.count]]
                live = [d["line"] for d in self.defs.values() if d["file"] == name]
                self.skipped[name] = [[a, b] for a, b in spans if not any(a < n < b for n in live)]

    def write(self, language: str, **more: Any) -> None:
        """Print the facts, once every declaration has been read."""
        self._note_uncompiled_calls()
        facts = {"defs": list(self.defs.values()), "calls": self.calls, "inherits": []}
        facts |= {"imports": list(self._includes()), "files": sorted(self.skipped)}
        about = {"language": language, "tool": f"libclang {version('libclang')}"}
        json.dump(facts | about | {"skipped": self.skipped} | more, sys.stdout)

    def _note_uncompiled_calls(self) -> None:
        """Macros, calls that depend on a template's arguments and code left out are not judged."""
        functions = {d["name"] for d in self.defs.values()}
        compiled = {(site["caller"], site["name"]) for site in self.calls}
        for d in self.defs.values():
            for line in range(d["start"], d["end"] + 1) if d["kind"] == "function" else []:
                for name in CALLED.findall(self.lines[d["file"]][line - 1]):
                    if name in functions and name != d["name"] and (d["id"], name) not in compiled:
                        self.call(d["file"], line, d["id"], name, unresolved=True)

    def _includes(self) -> Iterator[dict[str, Any]]:
        for (file, line), goal in self._imports.items():
            yield {"file": file, "line": line, "targets": [goal]}
        for file, spans in self.skipped.items():
            for line in (n for a, b in spans for n in range(a, b)):
                text = self.lines[file][line - 1]
                for header in re.findall(r'#\s*include\s*["<](?:.*/)?(.+)[">]', text):
                    maybe = [f for f in self.skipped if Path(f).name == header]
                    yield {"file": file, "line": line, "maybe": maybe}


@cache
def _resolved(path: str) -> str:
    return str(Path(path).resolve())


def callee_of(call: Any) -> Any:
    """What a call names, inside any parentheses and implicit conversions."""
    node = next(call.get_children(), call)
    while node.kind in (Kind.PAREN_EXPR, Kind.UNEXPOSED_EXPR):
        if (inner := next(node.get_children(), None)) is None:
            break
        node = inner
    return node
