"""Score `references` against compilers, by line, on a seeded sample of each kind of symbol."""

import gzip
import json
import os
import random
from collections import Counter, defaultdict
from pathlib import Path

from harness import ACCURACY, HERE, bench_for, parser, print_table

from insight.knowledge.queries import Codebase, UnknownNodeError

TRUTH = HERE / "references/truth"
_ALL_USES = 10_000

Line = tuple[str, int]


def claimed(code: Codebase, symbol: dict) -> set[Line]:
    """Only resolved uses count. The possible ones are neither right nor wrong."""
    try:
        answer = code.references("{file}:{line}:{column}".format(**symbol), limit=_ALL_USES)
    except UnknownNodeError:
        return set()
    return {(use["filePath"], use["line"]) for use in answer.to_json()["results"]}


def measure(root: Path, truth: list[dict], each: int, misses: bool) -> dict[str, Counter]:
    """A claim is wrong if the name is not on that line, or the compiler gives it to another."""
    code = Codebase.open(root)
    owned = {(s["name"], path, line) for s in truth for path, line in s["uses"]}
    by_kind, counts = defaultdict(list), defaultdict(Counter)
    for symbol in truth:
        if symbol["uses"]:
            by_kind[symbol["kind"]].append(symbol)
    for kind, symbols in sorted(by_kind.items()):
        for symbol in random.Random(kind).sample(symbols, min(each, len(symbols))):
            name, declarations = symbol["name"], set(map(tuple, symbol["declarations"]))
            true = set(map(tuple, symbol["uses"])) - declarations
            found = claimed(code, symbol) - declarations
            wrong = {
                (path, line)
                for path, line in found - true
                if (name, path, line) in owned
                or name not in (root / path).read_text().split("\n")[line - 1]
            }
            counts[kind].update(
                right=len(found & true),
                missed=len(true - found),
                wrong=len(wrong),
                unjudged=len(found - true - wrong),
            )
            if misses and (true - found or wrong):
                where = f"{kind} {name} {symbol['file']}:{symbol['line']}"
                print(where, "missed", sorted(true - found)[:3], "wrong", sorted(wrong)[:3])
    return counts


def precision(count: Counter) -> float:
    return count["right"] / max(1, count["right"] + count["wrong"])


def recall(count: Counter) -> float:
    return count["right"] / max(1, count["right"] + count["missed"])


def main() -> None:
    known = sorted(path.name.removesuffix(".json.gz") for path in TRUTH.iterdir())
    options = parser(__doc__)
    options.add_argument("projects", nargs="*", default=known, help=", ".join(known))
    options.add_argument("--each", type=int, default=100, help="symbols of each kind")
    options.add_argument("--misses", action="store_true", help="list what is missed or wrong")
    arguments = options.parse_args()
    corpus = json.loads((ACCURACY / "corpus.json").read_text())
    rows = []
    with bench_for(arguments) as bench:
        os.environ["INSIGHT_HOME"] = bench.environment["INSIGHT_HOME"]
        for name in sorted(arguments.projects, key=lambda name: corpus[name]["language"]):
            root = bench.copy_of(name)
            bench.build(root)
            truth = json.loads(gzip.decompress((TRUTH / f"{name}.json.gz").read_bytes()))
            kinds = measure(root, truth, arguments.each, arguments.misses).values()
            total, lowest = sum(kinds, Counter()), min(map(recall, kinds))
            shares = [f"{n:.3f}" for n in (precision(total), recall(total), lowest)]
            counts = [f"{n:,}" for n in (total["right"] + total["missed"], total["unjudged"])]
            rows.append([name, corpus[name]["language"], *shares, *counts])
    header = ["Project", "Language", "Precision", "Recall", "Lowest recall of a kind"]
    print_table([*header, "True uses", "Unjudged"], rows)


if __name__ == "__main__":
    main()
