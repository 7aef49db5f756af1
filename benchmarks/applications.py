"""Count the routes, requests and tables of applications, and draw joined edges to be read.

Each folder is built where it is. The sample is spread evenly over the folders, and within each over
the kinds of edge.
"""

import argparse
import random
from collections import defaultdict
from contextlib import closing
from itertools import chain, islice, zip_longest
from pathlib import Path

from harness import print_table

import insight
from insight.analysis._analysis import Analysis
from insight.analysis._application.joined import Joined
from insight.analysis._inventory import locate
from insight.analysis._linker.ends import End
from insight.storage._output import OutputFolder
from insight.storage._store import Draft

_COLUMNS = ("Routes", "Requests matched", "Unmatched", "RPC links", "Tables", "Jobs and events")


def _joined(root: Path) -> dict[str, Joined]:
    insight.build(root, insight.BuildOptions(engine="inline"))
    output = OutputFolder(locate(root).output)
    with closing(Draft(output, afresh=False, private=True)) as draft:
        return dict(Analysis(draft).all_joined())


def _counts(files: dict[str, Joined]) -> list[int]:
    links = [link for each in files.values() for link in each.links]
    parts = [part.definition.kind for each in files.values() for part in each.parts]
    tables = {link.target for link in links if link.target.kind == "table"}
    return [
        parts.count("endpoint"),
        sum(link.kind == "calls" and link.how in ("http", "route") for link in links),
        sum(left.kind == "http" for each in files.values() for left in each.unmatched),
        sum(link.how == "rpc" and link.kind != "depends_on" for link in links),
        len(tables),
        sum(link.kind == "publishes" for link in links),
        sum(len(each.unread) for each in files.values()),
    ]


def _sample(root: Path, files: dict[str, Joined], count: int, seed: int) -> list[str]:
    by_kind = defaultdict(list)
    for path, each in files.items():
        for link in each.links:
            if link.kind != "contains":
                by_kind[link.kind, link.how == "service"].append((path, link))
    chance = random.Random(seed)
    drawn = [chance.sample(each, len(each)) for _, each in sorted(by_kind.items())]
    chance.shuffle(drawn)
    shown = []
    for path, link in islice(filter(None, chain.from_iterable(zip_longest(*drawn))), count):
        line = (root / path).read_text("utf-8", "replace").split("\n")[link.lines[0] - 1].strip()
        edge = f"{_name(link.source)} -{link.kind}-> {_name(link.target)}"
        shown.append(f"{root.name}: {edge}\n    {path}:{link.lines[0]}  {line[:160]}")
    return shown


def _name(end: End) -> str:
    return f"{end.path}:{end.key}" if end.key else end.path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=0, help="edges to draw from each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    joined = {root: _joined(root) for root in options.roots}
    rows = [[root.name, *(f"{n:,}" for n in _counts(files))] for root, files in joined.items()]
    print_table(["Application", *_COLUMNS, "Not read"], rows)
    for root, files in joined.items():
        for each in _sample(root, files, options.sample, options.seed):
            print(each)


if __name__ == "__main__":
    main()
