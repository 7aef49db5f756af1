"""The cost of a snapshot of Django, and the share of files that a one-file edit has reread.

Each edit appends a blank line to one file, and is undone before the next. Twenty files are drawn
from the whole inventory, and twenty from its Python source, where a change reaches furthest.
"""

import json
import random
import shutil
import statistics
from collections import Counter
from pathlib import Path

from harness import OUTPUT, Bench, bench_for, parser, print_table

EDITS = 20
SEED = 0


def bootstrap(bench: Bench, root: Path, start: str) -> list[object]:
    shutil.rmtree(root / OUTPUT / ".runtime-state", ignore_errors=True)
    run = bench.run([bench.insight, "snapshot", "bootstrap", "--json"], root)
    receipt = json.loads(run.output)["data"]
    size = f"{stored(root).stat().st_size / 2**20:.1f}"
    counts = (f"{len(receipt['filesRead']):,}", f"{receipt['claims']:,}")
    return [start, f"{run.seconds:.1f}", f"{run.peak_mib:.0f}", *counts, size]


def stored(root: Path) -> Path:
    return next((root / OUTPUT).glob(".runtime-state/*/v2/*/snapshot.json"))


def plan_after_edit(bench: Bench, root: Path, path: str) -> tuple[dict, float]:
    before = (root / path).read_bytes()
    (root / path).write_bytes(before + b"\n")
    run = bench.run([bench.insight, "snapshot", "plan", "--json"], root)
    (root / path).write_bytes(before)
    return json.loads(run.output)["data"], run.seconds


def edits(bench: Bench, root: Path, paths: list[str], users: Counter[str]) -> None:
    rows, shares, seconds = [], [], []
    for path in sorted(random.Random(SEED).sample(paths, EDITS)):
        plan, took = plan_after_edit(bench, root, path)
        read, reasons = len(plan["readPaths"]), ", ".join(plan["fullReasons"])
        shares.append(read / plan["fileTotal"])
        seconds.append(took)
        rows.append([f"`{path}`", f"{read:,}", f"{shares[-1]:.1%}", users[path], reasons])
    print_table(["Edited file", "Reread", "Share", "Direct users", "Full because"], rows)
    print(
        f"\nMedian {statistics.median(shares):.1%}, mean {statistics.mean(shares):.1%}; "
        f"a plan took {statistics.median(seconds):.1f} s."
    )


def main() -> None:
    with bench_for(parser(__doc__).parse_args()) as bench:
        root = bench.copy_of("django")
        rows = [bootstrap(bench, root, start) for start in ("No cache", "The fact cache")]
        print_table(["From", "Seconds", "Peak MiB", "Files", "Claims", "Snapshot, MiB"], rows)
        snapshot = json.loads(stored(root).read_bytes())
        graph, records = snapshot["impactGraph"], snapshot["records"]
        print(f"\nUnknown consumers: {len(graph['stats']['unknownConsumerPaths'])}.")
        users = Counter(edge["from"] for edge in graph["edges"])
        source = [r for r in records if (r["kind"], r["language"]) == ("source", "python")]
        for drawn_from in (records, source):
            edits(bench, root, [each["path"] for each in drawn_from], users)


if __name__ == "__main__":
    main()
