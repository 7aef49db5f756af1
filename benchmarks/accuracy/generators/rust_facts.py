"""Raw facts of a Rust crate from rust-analyzer: python rust_facts.py ROOT [FEATURE...].

The crate is loaded through rust-project.json with the standard library alone, from a copy.
"""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from lsp import Server

Json = dict[str, Any]
scratch = tempfile.TemporaryDirectory()
ROOT = Path(
    shutil.copytree(Path(sys.argv[1], "src"), Path(scratch.name, "crate", "src"))
).parent.resolve()
FILES = sorted(p.relative_to(ROOT).as_posix() for p in ROOT.rglob("*.rs"))
sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
crate = {"root_module": "src/lib.rs", "edition": "2018", "deps": [], "is_workspace_member": True}
crate["cfg"] = ["test", *(f'feature="{name}"' for name in sys.argv[2:])]
library = Path(scratch.name, "library")  # no Cargo.toml, so no dependency of std is fetched
for part in ("core", "alloc", "std"):
    shutil.copytree(f"{sysroot}/lib/rustlib/src/rust/library/{part}/src", library / part / "src")
project = {"sysroot": sysroot, "sysroot_src": str(library)}
(ROOT / "rust-project.json").write_text(json.dumps(project | {"crates": [crate]}))
os.environ["CARGO_NET_OFFLINE"] = "true"
server = Server(
    ["rust-analyzer"],
    ROOT,
    {},
    capabilities={
        "experimental": {"serverStatusNotification": True},
        "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
    },
    initializationOptions={"checkOnSave": False, "cachePriming": {"enable": False}},
)
while not server.receive().get("params", {}).get("quiescent"):
    pass
facts: Json = {k: [] for k in ("defs", "calls", "inherits", "imports", "overrides")}
FUNCTIONS, TYPES, MODULE, IMPL, VARIANT = {6, 12}, {10, 11, 23, 26}, 2, 19, 22
LITERAL = (
    r'//.*|/\*[\s\S]*?\*/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|\'(?:\\.[^\']*|[^\'\\])\''
)
CALL = r"\b([A-Za-z_]\w*)\s*(?:::<[^(){};]*>)?\s*\(|\b([A-Z]\w*(?=\s*\{)|\w+(?=!\s*[(\[{]))"
TRAIT_IMPL = r"impl (?:[\w:]*::)?(\w+)(<.*>)? for &?(?:'\w+ )?(?:mut )?(?:[\w:]*::)?(\w+)"
KEYWORDS = {"if", "match", "while", "for", "in", "return", "let", "pub", "fn", "mut", "as", "else"}
KEYWORDS |= {"cfg", "derive", "allow", "Ok", "Err", "Some"}
variants: dict[str, str] = {}
variant_names: list[str] = []
impls: list[tuple[str, Json]] = []


@cache
def code(file: str) -> str:
    """The file's text with comments and literals blanked."""
    return re.sub(LITERAL, lambda m: re.sub(r"[^\n]", " ", m[0]), (ROOT / file).read_text())


def place(file: str, offset: int) -> tuple[int, int]:
    text = code(file)
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset) - 1


def resolve(file: str, line: int, column: int, what: str = "definition") -> list[str]:
    return [f"{f}:{n}:{c}" for f, n, c in server.locate(what, file, line, column)]


def collect(file: str, symbols: list[Json], parent: str | None, scope: str | None) -> None:
    for s in symbols:
        line, column = (
            s["selectionRange"]["start"]["line"] + 1,
            s["selectionRange"]["start"]["character"],
        )
        key, inner = f"{file}:{line}:{column}", parent
        if s["kind"] in FUNCTIONS | TYPES:
            is_macro = "macro_rules" in code(file).split("\n")[line - 1]
            inner, kind = key, "function" if s["kind"] in FUNCTIONS else "class"
            facts["defs"].append(
                {"id": key, "file": file, "name": s["name"], "kind": kind, "parent": parent}
                | {"scope": scope, "line": line, "optional": is_macro or s["kind"] == 26}
                | {"start": s["range"]["start"]["line"] + 1, "end": s["range"]["end"]["line"] + 1}
            )
            if kind == "function" and scope:
                facts["overrides"] += [[key, b] for b in resolve(file, line, column, "declaration")]
        elif s["kind"] == VARIANT and parent:
            variants[key] = parent
            variant_names.append(s["name"])
        elif s["kind"] == IMPL:
            impls.append((file, s))
        collect(file, s.get("children") or [], inner, key if s["kind"] in (MODULE, IMPL) else None)


def add_calls(file: str, known: dict[str, str]) -> None:
    text, own = (
        code(file),
        [d for d in facts["defs"] if d["file"] == file and d["kind"] == "function"],
    )
    for m in re.finditer(CALL, text):
        name, before = m[1] or m[2], text[max(0, m.start() - 12) : m.start()]
        if name in KEYWORDS or re.search(r"\b(fn|struct|enum|trait|impl)\s+$", before):
            continue
        if m[2] and name not in NAMES:
            continue
        line, column = place(file, m.start())
        around = [d["id"] for d in own if d["line"] <= line <= d["end"]]
        targets = [variants.get(t, t) for t in resolve(file, line, column)]
        indirect = any(t.startswith("src/") and t not in known for t in targets)
        # rust-analyzer follows into() to a From impl and to_string() to a Display impl
        optional = name[0].isupper() or any(known.get(t, name) != name for t in targets)
        facts["calls"].append(
            {"file": file, "line": line, "caller": around[-1] if around else None, "name": name}
            | {"targets": targets, "optional": optional, "unresolved": indirect or not targets}
        )


def add_imports(file: str) -> None:
    """Each imported name is met by the file that defines it or by the module it is taken from."""
    for m in re.finditer(r"\b(use\s[^;]+|mod\s+\w+);", code(file)):
        stack, module, every = [], [], []
        tokens = list(re.finditer(r"\bas\s+\w+|\w+|::|[{},;*]", m[0]))[1:]
        leaves = []
        for token, after in itertools.pairwise(tokens):
            if token[0] == "{":
                stack.append(module)
            elif token[0] == "}":
                stack.pop()
            elif token[0] == ",":
                module = stack[-1]
            elif token[0] == "*":
                leaves.append(module)
            elif token[0].isidentifier():
                spot = place(file, m.start() + token.start())
                found = [f for f, _, _ in server.locate("definition", file, *spot)]
                every += found
                if after[0] == "::":
                    module = found
                elif file not in found:
                    is_module = any(
                        Path(f).stem in (token[0], "mod") and token[0] in f for f in found
                    )
                    leaves.append(
                        found if is_module or not set(found) & set(FILES) else found + module
                    )
        item = {"file": file, "line": place(file, m.start())[0], "maybe": every}
        required = leaves if m[0].startswith("use") else []
        facts["imports"] += [item, *(item | {"targets": leaf} for leaf in required)]


def add_inherits() -> None:
    for file, s in impls:
        if header := re.match(TRAIT_IMPL, s["name"]):
            line = s["selectionRange"]["start"]["line"] + 1
            text = code(file).split("\n")[line - 1]
            trait = re.search(rf"\b{header[1]}\b(?=.* for )", text)
            owner = re.search(rf" for .*?\b({header[3]})\b", text)
            if trait and owner:
                targets = resolve(file, line, trait.start())
                for caller in resolve(file, line, owner.start(1)):
                    site = {"file": file, "line": line, "caller": caller, "name": header[1]}
                    facts["inherits"].append(site | {"targets": targets, "unresolved": not targets})
    for d in facts["defs"]:
        text = code(d["file"]).split("\n")[d["line"] - 1]
        if bounds := re.search(r"\btrait \w+(?:<.*?>)?:", text):
            for m in re.compile(r"\b[A-Z]\w*").finditer(text, bounds.end()):
                site = {"file": d["file"], "line": d["line"], "caller": d["id"], "name": m[0]}
                facts["inherits"].append(
                    site | {"targets": resolve(d["file"], d["line"], m.start())}
                )


for path in FILES:
    document = {"textDocument": {"uri": (ROOT / path).as_uri()}}
    collect(path, server.request("textDocument/documentSymbol", document) or [], None, None)
NAMES = {d["name"] for d in facts["defs"]} | set(variant_names)
for path in FILES:
    add_calls(path, {d["id"]: d["name"] for d in facts["defs"]})
    add_imports(path)
    print(path, file=sys.stderr)
add_inherits()
server.close()
tool = f"rust-analyzer {server.info['version']}"
json.dump(facts | {"language": "rust", "tool": tool, "files": FILES}, sys.stdout)
