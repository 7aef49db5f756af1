"""Draws call edges of a built project at random, to be read against its source."""

import argparse
import random
from pathlib import Path

from harness import read_graph

from insight.knowledge.queries import Codebase

_EVERYTHING = 10**6


def line_at(root: Path, place: str) -> str:
    path, _, number = place.rpartition(":")
    lines = (root / path).read_text("utf-8", "replace").split("\n")
    return f"{place}  {lines[int(number) - 1].strip()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("suffix", help="of the callers' files, such as .kt")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=30)
    options = parser.parse_args()
    graph = read_graph(options.root)
    paths = {node["id"]: node.get("filePath", "") for node in graph["nodes"]}
    calls = [
        (edge["source"], edge["target"])
        for edge in graph["edges"]
        if edge["type"] == "calls" and paths[edge["source"]].endswith(options.suffix)
    ]
    drawn = random.Random(options.seed).sample(calls, min(options.count, len(calls)))
    with Codebase.open(options.root) as code:
        for number, (source, target) in enumerate(drawn, 1):
            answer = code.callers(target, limit=_EVERYTHING)
            caller = next(each for each in answer.results if each.id == source)
            print(f"{number}. {caller.name} calls {target}")
            print(f"   {line_at(options.root, caller.at[0])}")


if __name__ == "__main__":
    main()
