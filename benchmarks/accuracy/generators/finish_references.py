"""Turn the `names` among a generator's raw facts into truth for references.

Usage: GENERATOR ... | python finish_references.py OUT.json.gz
"""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path


def symbols_in(names: list[dict]) -> list[dict]:
    """Each symbol that the project declares, at its first declaration, with the lines using it."""
    declarations, uses = defaultdict(list), defaultdict(set)
    for name in sorted(names, key=lambda each: (each["file"], each["line"], each["column"])):
        if not name["declares"]:
            uses[name["id"]].add((name["file"], name["line"]))
        elif name["name"] != "_":
            declarations[name["id"]].append(name)
    return [
        {key: declared[0][key] for key in ("kind", "file", "line", "column", "name")}
        | {"declarations": [(each["file"], each["line"]) for each in declared]}
        | {"uses": sorted(uses[symbol])}
        for symbol, declared in declarations.items()
    ]


if __name__ == "__main__":
    truth = symbols_in(json.load(sys.stdin)["names"])
    Path(sys.argv[1]).write_bytes(gzip.compress(json.dumps(truth).encode(), mtime=0))
    print(f"{len(truth)} symbols, {sum(len(each['uses']) for each in truth)} uses")
