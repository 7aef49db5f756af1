"""Raw facts of a Python project from pyright and ast: python python_facts.py ROOT.

Needs pyright on PATH, and the project's dependencies installed for this interpreter.
"""

import ast
import json
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from finish import reach
from lsp import Server

ROOT = Path(sys.argv[1]).resolve()
FILES = sorted(p.relative_to(ROOT).as_posix() for p in ROOT.rglob("*.py"))
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
facts: dict[str, Any] = {k: [] for k in ("defs", "calls", "inherits", "imports", "overrides")}
server = Server(
    ["pyright-langserver", "--stdio"],
    ROOT,
    {"python": {"pythonPath": sys.executable, "analysis": {"typeCheckingMode": "off"}}},
    capabilities={"workspace": {"configuration": True}},
)


@cache
def lines(file: str) -> list[str]:
    return (ROOT / file).read_text().split("\n")


def ask(what: str, file: str, node: Any, name: str) -> list[tuple[str, int, int]]:
    before = lines(file)[node.end_lineno - 1].encode()[: node.end_col_offset].decode()
    return server.locate(
        what, file, node.end_lineno, len(before.encode("utf-16-le")) // 2 - len(name)
    )


def declared(places: list[tuple[str, int, int]]) -> list[str]:
    """Ids of those places that are `def` or `class` statements."""
    return [
        f"{f}:{n}" for f, n, c in places if re.search(r"\b(def|class)\s+$", lines(f)[n - 1][:c])
    ]


def site(file: str, node: ast.expr, caller: str | None, optional: bool = False) -> dict[str, Any]:
    node = node.value if isinstance(node, ast.Subscript) else node
    name = getattr(node, "attr", None) or getattr(node, "id", "")
    out = {"file": file, "line": node.end_lineno, "caller": caller, "name": name, "targets": []}
    if not name:
        return out | {"unresolved": True}
    places = ask("definition", file, node, name)
    targets = declared(places)
    out |= {"targets": targets, "optional": optional}
    if not places or any(f in FILES and f"{f}:{n}" not in targets for f, n, _ in places):
        out |= {"unresolved": True, "maybe": declared(ask("typeDefinition", file, node, name))}
    return out


def module_file(parts: list[str]) -> list[str]:
    stem = "/".join(parts)
    return [f for f in (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py") if f in FILES][:1]


def add_import(file: str, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        parts, maybe = alias.name.split("."), []
        if isinstance(node, ast.ImportFrom):
            base = file.split("/")[: -node.level] if node.level else []
            base += node.module.split(".") if node.module else []
            parts = base + parts if module_file(base + parts) else base
            maybe = [f for f, _, _ in ask("definition", file, alias, alias.asname or alias.name)]
        maybe += [f for n in range(1, len(parts)) for f in module_file(parts[:n])]
        item = {"file": file, "line": node.lineno, "targets": module_file(parts), "maybe": maybe}
        facts["imports"].append(item)


def visit(file: str, node: ast.AST, scope: str | None) -> None:
    if isinstance(node, Definition):
        key, is_class = f"{file}:{node.lineno}", isinstance(node, ast.ClassDef)
        facts["defs"].append(
            {"id": key, "file": file, "name": node.name, "parent": scope, "line": node.lineno}
            | {"start": min(n.lineno for n in [node, *node.decorator_list]), "end": node.end_lineno}
            | {"kind": "class" if is_class else "function"}
            | {"constructor": node.name in ("__init__", "__new__")}
        )
        bare = [d for d in node.decorator_list if not isinstance(d, ast.Call)]
        facts["calls"] += [site(file, d, scope, optional=True) for d in bare]
        facts["inherits"] += [site(file, base, key) for base in getattr(node, "bases", [])]
        for child in ast.iter_child_nodes(node):
            outside = child in node.decorator_list
            visit(file, child, scope if outside else key)
        return
    if isinstance(node, ast.Call):
        facts["calls"].append(site(file, node.func, scope))
    elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Name | ast.Attribute):
        facts["calls"].append(site(file, node.exc, scope, optional=True))
    elif isinstance(node, ast.Attribute) and node.attr in PROPERTIES:
        read = site(file, node, scope, optional=True)
        facts["calls"].append(read | {"maybe": [], "unresolved": False, "read": True})
    elif isinstance(node, ast.Import | ast.ImportFrom):
        add_import(file, node)
    elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda | ast.Call):
        maker = ast.unparse(getattr(node.value, "func", node.value))
        if re.match(r"lambda|(\w+\.)?(namedtuple|NamedTuple|NewType|TypedDict)$", maker):
            facts["defs"].append(
                {"id": f"{file}:{node.lineno}=", "file": file, "parent": scope, "optional": True}
                | {"name": ast.unparse(node.targets[0]).split(".")[-1], "kind": "function"}
                | {"start": node.lineno, "line": node.lineno, "end": node.end_lineno}
            )
    for child in ast.iter_child_nodes(node):
        visit(file, child, scope)


@cache
def methods(file: str) -> dict[str, dict[str, list[str]]]:
    """Class id -> method name -> ids, for a file inside or outside the project."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for node in ast.walk(ast.parse("\n".join(lines(file)))):
        if isinstance(node, ast.ClassDef):
            for member in ast.walk(node):
                if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                    found[f"{file}:{node.lineno}"][member.name].append(f"{file}:{member.lineno}")
    return found


def add_overrides() -> None:
    """A method overrides its namesakes in its class's bases and in every protocol."""
    bases = defaultdict(set)
    for item in facts["inherits"]:
        bases[item["caller"]] |= set(item["targets"])
    protocols = {item["caller"] for item in facts["inherits"] if item["name"] == "Protocol"}
    classes = {d["id"] for d in facts["defs"] if d["kind"] == "class"}
    for d in facts["defs"]:
        if d["parent"] in classes and not d.get("constructor"):
            for base in reach(bases, d["parent"]) | protocols:
                namesakes = methods(base.rpartition(":")[0])[base][d["name"]]
                facts["overrides"] += [[d["id"], other] for other in namesakes]


TREES = {file: ast.parse("\n".join(lines(file))) for file in FILES}
PROPERTIES = {
    node.name
    for tree in TREES.values()
    for node in ast.walk(tree)
    if isinstance(node, Definition)
    and any("property" in ast.unparse(d) for d in node.decorator_list)
}
for path, tree in TREES.items():
    document = {"uri": (ROOT / path).as_uri(), "languageId": "python", "version": 1}
    document["text"] = "\n".join(lines(path))
    server.send(method="textDocument/didOpen", params={"textDocument": document})
    visit(path, tree, None)
    print(path, file=sys.stderr)
server.close()
add_overrides()
tool = subprocess.check_output(["pyright", "--version"], text=True).strip()
json.dump(facts | {"language": "python", "tool": tool, "files": FILES}, sys.stdout)
