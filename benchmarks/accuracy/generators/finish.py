"""Turn a generator's raw facts (standard input) into a truth file: python finish.py NAME OUT.

Raw facts: language, tool, files, skipped {file: [[first, last]]},
defs [{id, file, name, kind, start, line, end, parent, scope?, optional?, constructor?}],
calls and inherits [{file, line, caller, name, targets, maybe?, optional?, unresolved?, read?}],
imports [{file, line, targets, maybe?}], overrides [[id, overridden id]].
An id that no definition has is external.
"""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def reach(edges: dict[Any, set[Any]], start: Any) -> set[Any]:
    seen: set[Any] = set()
    todo = [start]
    while todo:
        new = edges.get(todo.pop(), set()) - seen
        seen |= new
        todo += new
    return seen


def finish(name: str, raw: Json) -> Json:
    defs: list[Json] = []
    index: dict[str, int] = {}
    merged: dict[tuple[Any, ...], int] = {}
    for d in raw["defs"]:  # parents come first; overloads merge
        parent = index.get(d.get("parent"))
        key = (d["file"], parent, d.get("scope"), d["name"], d["kind"])
        local = parent is not None and (defs[parent]["kind"] == "function" or defs[parent]["local"])
        optional = bool(d.get("optional") or local)
        if key not in merged:
            merged[key] = len(defs)
            defs.append({k: d[k] for k in ("file", "name", "kind")} | {"parent": parent})
            defs[-1] |= {"spans": [], "local": local, "optional": True}
            if d.get("constructor") and parent is not None:
                defs[-1]["constructor"] = True
        index[d["id"]] = merged[key]
        defs[merged[key]]["spans"].append([d["start"], d["line"], d["end"]])
        defs[merged[key]]["optional"] &= optional
    overriders, bases = defaultdict(set), defaultdict(set)
    for method, base in raw.get("overrides", []):
        overriders[index.get(base, base)].add(index.get(method, method))
    for site in raw["inherits"]:
        bases[index.get(site["caller"])] |= {index[t] for t in site["targets"] if t in index}
    constructed = {d["parent"] for d in defs if d.get("constructor")}

    def one(i: int) -> int:
        return int(defs[i]["parent"]) if defs[i].get("constructor") else i

    def convert(site: Json, is_call: bool) -> Json:
        caller = index.get(site.get("caller"))
        hits = {one(index[t]) for t in site["targets"] if t in index}
        maybe = {one(index[t]) for t in site.get("maybe", []) if t in index}
        if is_call:
            for t in site["targets"] + site.get("maybe", []):
                if not (t in index and defs[index[t]].get("constructor")):
                    maybe |= {i for i in reach(overriders, index.get(t, t)) if isinstance(i, int)}
            for hit in hits - constructed:  # an inherited constructor
                maybe |= reach(bases, hit) & constructed
        own = set() if caller is None else {caller, one(caller)}
        needed = {i for i in hits - own if not defs[i]["optional"] and not site.get("optional")}
        if is_call:  # of a union's targets, an override of another is not required
            needed -= {i for hit in hits for i in reach(overriders, hit) - {hit}}
        if not is_call and (caller is None or defs[caller]["optional"]):
            needed = set()
        out = {"file": site["file"], "line": site["line"], "caller": caller, "name": site["name"]}
        extra = {"targets": sorted(needed), "maybe": sorted((maybe | hits) - needed)}
        flags = {flag: site.get(flag) for flag in ("unresolved", "read")}
        return out | {k: v for k, v in (extra | flags).items() if v}

    files = set(raw["files"])
    imports = [
        {"file": i["file"], "line": i["line"]}
        | {k: sorted((set(i.get(k, [])) & files) - {i["file"]}) for k in ("targets", "maybe")}
        for i in raw["imports"]
    ]
    return {
        "project": name,
        "language": raw["language"],
        "tool": raw["tool"],
        "files": sorted(files),
        "skipped": raw.get("skipped", {}),
        "imports": [i for i in imports if i["targets"] or i["maybe"]],
        "calls": [convert(s, True) for s in raw["calls"]],
        "inherits": [convert(s, False) for s in raw["inherits"]],
        "definitions": [
            {k: v for k, v in d.items() if k != "local" and v is not False} for d in defs
        ],
    }


if __name__ == "__main__":
    text = json.dumps(finish(sys.argv[1], json.load(sys.stdin)), separators=(",", ":"))
    Path(sys.argv[2]).write_bytes(gzip.compress(text.encode(), mtime=0))
