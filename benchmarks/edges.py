"""Score Insight's definitions, imports, calls and inheritance against compilers."""

import json
import sys

from harness import ACCURACY, OUTPUT, bench_for, parser, print_table


def main() -> None:
    known = sorted(path.name.removesuffix(".json.gz") for path in (ACCURACY / "truth").iterdir())
    options = parser(__doc__)
    options.add_argument("projects", nargs="*", default=known, help=", ".join(known))
    arguments = options.parse_args()
    corpus = json.loads((ACCURACY / "corpus.json").read_text())
    rows = []
    with bench_for(arguments) as bench:
        for name in sorted(arguments.projects, key=lambda name: corpus[name]["language"]):
            root = bench.copy_of(name)
            bench.build(root)
            files = (root / OUTPUT / "knowledge-graph.json", ACCURACY / f"truth/{name}.json.gz")
            scored = bench.run([sys.executable, ACCURACY / "score.py", *files, "--json"], root)
            scores = json.loads(scored.output)
            calls = scores["calls"]
            shares = [calls["precision"], calls["recall"]]
            shares += [scores[kind]["f1"] for kind in ("definitions", "imports", "inherits")]
            counts = [f"{calls[key]:,}" for key in ("expected", "unjudged", "neutral")]
            figures = ["-" if share is None else f"{share:.3f}" for share in shares]
            rows.append([name, corpus[name]["language"], *figures, *counts])
    header = ["Project", "Language", "Call precision", "Call recall", "Definitions F1"]
    header += ["Imports F1", "Inheritance F1", "True calls", "Unjudged", "Neutral"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
