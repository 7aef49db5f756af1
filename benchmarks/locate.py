"""Given real bug reports, how high `locate` ranks the file and the symbols that each fix changed.

The data is gzipped JSON: a list of reports, each with an `id`, its `text`, a `release` on PyPI that
has the bug, the `file` that was fixed, and the fix's `symbols`. Nothing in a release is run.
"""

import gzip
import json
import math
import os
import statistics
import subprocess
import sys
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from harness import Bench, bench_for, parser, print_table

from insight.knowledge.queries import Codebase

RESULTS = 50
COLUMNS = ("Reports", "Count", "File first", "File in five", "Symbol in ten", "Median, ms")


class Outcome(NamedTuple):
    file: float
    symbol: float
    weak: bool
    seconds: float


def unpacked(bench: Bench, release: str) -> Path:
    """The Python files of a release's wheel."""
    folder, root = bench.cache / "wheels" / release, bench.scratch / release
    if not any(folder.glob("*.whl")):
        download = ["download", "-q", "--no-deps", "--only-binary=:all:", "--python-version=3.8"]
        subprocess.run([sys.executable, "-m", "pip", *download, "-d", folder, release], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(root, [name for name in wheel.namelist() if name.endswith(".py")])
    return root


def position(wanted: set[str], ranked: Iterable[str | None]) -> float:
    return next((n for n, each in enumerate(dict.fromkeys(ranked), 1) if each in wanted), math.inf)


def outcomes(root: Path, reports: list[dict]) -> Iterator[Outcome]:
    with Codebase.open(root) as code:
        for report in reports:
            started = time.perf_counter()
            answer = code.locate(report["text"], limit=RESULTS)
            seconds = time.perf_counter() - started
            symbols = {f"{report['file']}:{name}" for name in report["symbols"]}
            file = position({report["file"]}, (each.file_path for each in answer.results))
            symbol = position(symbols, (each.id.partition(":")[2] for each in answer.results))
            print(f"{report['id']}: file {file}, symbol {symbol}", file=sys.stderr)
            yield Outcome(file, symbol, answer.weak, seconds)


def row(title: str, found: list[Outcome]) -> tuple[object, ...]:
    hits = zip(*((e.file == 1, e.file <= 5, e.symbol <= 10) for e in found), strict=True)
    shares = (f"{statistics.mean(column):.1%}" for column in hits)
    return title, len(found), *shares, round(1000 * statistics.median(e.seconds for e in found))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("reports", type=Path, help="the data")
    arguments.add_argument("--only", default="", help="the start of a release, such as name==3")
    options = arguments.parse_args()
    by_release: dict[str, list[dict]] = defaultdict(list)
    for report in json.loads(gzip.decompress(options.reports.read_bytes())):
        if report["release"].startswith(options.only):
            by_release[report["release"]].append(report)
    if not by_release:
        sys.exit(f"No release starts with {options.only}.")
    groups: dict[str, list[Outcome]] = defaultdict(list)
    with bench_for(options) as bench:
        os.environ["INSIGHT_HOME"] = bench.environment["INSIGHT_HOME"]
        for release, reports in by_release.items():
            bench.build(root := unpacked(bench, release))
            groups[release.partition("==")[0]] += outcomes(root, reports)
    every = [each for found in groups.values() for each in found]
    groups |= {"all": every, "said to be weak": [each for each in every if each.weak]}
    print_table(COLUMNS, [row(title, found) for title, found in groups.items() if found])


if __name__ == "__main__":
    main()
