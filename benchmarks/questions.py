"""How often `search` has the right symbol among its first five, and how quick look-ups are."""

import json
import os
import time
from pathlib import Path

from harness import HERE, bench_for, parser, print_table

from insight.knowledge.queries import Codebase

FIRST = 5


def score(root: Path, questions: list[tuple[str, list[str]]]) -> tuple[int, int, float]:
    """How many were answered first, how many among the first five, and the slowest in seconds."""
    first = found = 0
    slowest = 0.0
    with Codebase.open(root) as code:
        code.search("warm up")
        for question, right in questions:
            started = time.perf_counter()
            names = [each.name for each in code.search(question, limit=FIRST).results]
            slowest = max(slowest, time.perf_counter() - started)
            first += not set(right).isdisjoint(names[:1])
            if set(right).isdisjoint(names):
                print(f"missed: {question}\n  wanted {right}\n  got {names}")
            else:
                found += 1
    return first, found, slowest


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--questions", type=Path, default=HERE / "questions.json")
    options = arguments.parse_args()
    rows = []
    with bench_for(options) as bench:
        os.environ["INSIGHT_HOME"] = bench.environment["INSIGHT_HOME"]
        for project, questions in json.loads(options.questions.read_bytes())["questions"].items():
            root = bench.copy_of(project)
            bench.build(root)
            first, found, slowest = score(root, questions)
            rows.append((project, len(questions), first, found, round(slowest * 1000)))
    asked, first, found, slowest = list(zip(*rows, strict=True))[1:]
    rows.append(("all", sum(asked), sum(first), sum(found), max(slowest)))
    print_table(("Project", "Questions", "First", "In the first five", "Slowest, ms"), rows)


if __name__ == "__main__":
    main()
