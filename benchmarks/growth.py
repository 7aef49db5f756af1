"""How the cost of linking grows in the shapes of project that are hardest for it.

Each shape is linked at three sizes, each twice the last. An exponent of 1 is linear and 2 is
quadratic. Memory is the most that linking had allocated at once, with the questions it records.
"""

import argparse
import gc
import math
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from harness import HERE, print_table

from insight._system.interpreter import BUILD, tune_collector

sys.path.insert(0, str(HERE.parent / "tests"))

from support.linking import link, prepare
from support.shapes import SHAPES


def measure(shape: str, size: int) -> tuple[float, float]:
    """Seconds of processor time, the best of three, and MiB."""
    with tempfile.TemporaryDirectory(prefix="insight-growth-") as folder:
        root = Path(folder)
        inputs = prepare(root, SHAPES[shape](size))
        times = []
        for _ in range(3):
            gc.collect()
            started = time.process_time()
            link(root, inputs)
            times.append(time.process_time() - started)
        tracemalloc.start()
        link(root, inputs)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return min(times), peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--size", type=int, default=500, help="the smallest number of parts")
    arguments = parser.parse_args()
    if unknown := set(arguments.shapes) - SHAPES.keys():
        parser.error(f"no such shape: {', '.join(sorted(unknown))}")
    tune_collector(BUILD)
    sizes = [arguments.size * factor for factor in (1, 2, 4)]
    rows = []
    for shape in arguments.shapes or SHAPES:
        row = [f"`{shape}`"]
        costs = zip(*(measure(shape, size) for size in sizes), strict=True)
        for figures, digits in zip(costs, (2, 1), strict=True):
            exponent = math.log(figures[-1] / figures[0], sizes[-1] / sizes[0])
            row += [", ".join(f"{each:.{digits}f}" for each in figures), f"{exponent:.1f}"]
        rows.append(row)
    at = ", ".join(map(str, sizes))
    print_table(["Shape", f"Seconds at {at}", "Exponent", "MiB", "Exponent"], rows)


if __name__ == "__main__":
    main()
