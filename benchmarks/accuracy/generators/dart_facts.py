"""Raw facts for a Dart project, from the SDK's analysis server: python dart_facts.py DIR.

The server gives each file's outline, and the declaration that each name in it resolves to. A name
is a call if an opening bracket follows it. `DIR/.dart_tool/package_config.json` must exist.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SERVICES = ("OUTLINE", "NAVIGATION", "OVERRIDES")
CLASSES = {"CLASS", "CLASS_TYPE_ALIAS", "ENUM", "EXTENSION", "EXTENSION_TYPE", "MIXIN"}
FUNCTIONS = {"CONSTRUCTOR", "FUNCTION", "GETTER", "METHOD", "SETTER"}
NOT_CODE = re.compile(r"//[^\n]*|/\*.*?\*/|'(?:\\.|[^'\n])*'|\"(?:\\.|[^\"\n])*\"", re.DOTALL)
CALL = re.compile(r"([A-Za-z_$][\w$]*)(?:<[\w\s,.?<>]*>)?!?\(")
SUPERTYPES = re.compile(r"\b(?:extends|with|implements|on)\b[^{;]*")


def analyse(root: Path, files: list[str]) -> dict[tuple[str, str], Json]:
    """The server's last notification of each service, for each file."""
    command = ["dart", "--suppress-analytics", "language-server", "--protocol=analyzer"]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert server.stdin and server.stdout
    for method, params in (
        ("analysis.setAnalysisRoots", {"included": [str(root)], "excluded": []}),
        ("analysis.setSubscriptions", {"subscriptions": dict.fromkeys(SERVICES, files)}),
    ):
        request = {"id": method, "method": method, "params": params}
        print(json.dumps(request), file=server.stdin, flush=True)
    found: dict[tuple[str, str], Json] = {}
    while len(found) < len(files) * len(SERVICES):
        message = json.loads(server.stdout.readline())
        if (service := message.get("event", "").removeprefix("analysis.").upper()) in SERVICES:
            found[service, message["params"]["file"]] = message["params"]
    server.terminate()
    server.wait()
    return found


class File:
    def __init__(self, root: Path, path: str, outline: Json) -> None:
        self.path, self.name = path, str(Path(path).relative_to(root))
        # The server counts in UTF-16, where some characters are two.
        self.text = re.sub("[\U00010000-\U0010ffff]", "??", Path(path).read_bytes().decode())
        self.defs = list(self._definitions(outline, None))

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def _definitions(self, outline: Json, parent: Json | None) -> Iterator[Json]:
        for child in outline.get("children", []):
            element, start = child["element"], child["codeOffset"]
            if element["kind"] not in CLASSES | FUNCTIONS:
                yield from self._definitions(child, parent)
                continue
            at, end = element["location"]["offset"], start + child["codeLength"]
            found = {
                "id": f"{self.path}:{at}",
                "file": self.name,
                "name": element["name"].rpartition(".")[2],
                "kind": "class" if element["kind"] in CLASSES else "function",
                "parent": parent and parent["id"],
                "constructor": element["kind"] == "CONSTRUCTOR" and "." not in element["name"],
                "start": self.line(child["offset"]),
                "line": self.line(at),
                "end": self.line(end),
                "offsets": (start, at, end),
            }
            if not re.match(r"[\w$]", found["name"]):
                found |= {"name": "operator", "scope": found["name"]}
            yield found
            yield from self._definitions(child, found)

    def site(self, offset: int, name: str, targets: list[str]) -> Json:
        around = [d for d in self.defs if d["offsets"][0] <= offset < d["offsets"][2]]
        place = {"file": self.name, "line": self.line(offset), "name": name}
        return place | {"caller": around[-1]["id"] if around else None, "targets": targets}


def read(file: File, navigation: Json, raw: Json, root: Path) -> None:
    targets = [t | {"file": navigation["files"][t["fileIndex"]]} for t in navigation["targets"]]
    by_end = {
        region["offset"] + region["length"]: [targets[n] for n in region["targets"]]
        for region in navigation["regions"]
    }

    def ids(end: int) -> list[str]:
        return [f"{each['file']}:{each['offset']}" for each in by_end.get(end, ())]

    def blank(found: re.Match[str]) -> str:
        return found[0] if "${" in found[0] and found[0][0] != "/" else " " * len(found[0])

    code = NOT_CODE.sub(blank, file.text)
    for call in CALL.finditer(code):
        found, site = (
            by_end.get(call.end(1), []),
            file.site(call.start(), call[1], ids(call.end(1))),
        )
        is_declaration = any(d["offsets"][1] == call.start() for d in file.defs)
        if is_declaration or re.search(
            r"@[\w.]*\Z", code[max(0, call.start() - 80) : call.start()]
        ):
            continue
        is_known = any(each["kind"] in CLASSES | FUNCTIONS - {"GETTER"} for each in found)
        raw["calls"].append(site if is_known else site | {"targets": [], "unresolved": True})
    for each in (d for d in file.defs if d["kind"] == "class"):
        at = each["offsets"][1]
        header = re.match(r"[^{;]*", code[at:])[0]
        while (plain := re.sub(r"<[^<>]*>", lambda m: " " * len(m[0]), header)) != header:
            header = plain
        clause = SUPERTYPES.search(header)
        if clause and not code[each["offsets"][0] : at].rstrip().endswith("extension"):
            for word in re.finditer(r"\w+", clause[0]):
                end = at + clause.start() + word.end()
                raw["inherits"].append(file.site(end, word[0], ids(end)))
    for end, found in by_end.items():
        if file.text[end - 1] in "'\"":
            paths = [each["file"].removeprefix(f"{root}/") for each in found]
            raw["imports"].append({"file": file.name, "line": file.line(end), "targets": paths})


def main(root: Path) -> None:
    paths = sorted(map(str, root.rglob("*.dart")))
    found = analyse(root, paths)
    files = [File(root, path, found["OUTLINE", path]["outline"]) for path in paths]
    version = subprocess.check_output(["dart", "--version"], text=True).split()[3]
    raw: Json = {"language": "dart", "tool": f"Dart analyser {version}"}
    raw |= {"files": [each.name for each in files], "defs": [d for f in files for d in f.defs]}
    raw |= {"calls": [], "inherits": [], "imports": [], "overrides": []}
    for file in files:
        read(file, found["NAVIGATION", file.path], raw, root)
        for each in found["OVERRIDES", file.path]["overrides"]:
            for member in filter(
                None, [each.get("superclassMember"), *each.get("interfaceMembers", [])]
            ):
                if place := member["element"].get("location"):
                    pair = [f"{file.path}:{each['offset']}", f"{place['file']}:{place['offset']}"]
                    raw["overrides"].append(pair)
    json.dump(raw, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
