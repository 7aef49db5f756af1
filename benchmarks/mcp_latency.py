"""Time `insight mcp` on Django, as an agent sees it: over stdio, with the SDK's client.

Each look-up is about a different function, drawn with a fixed seed. The exit code is 1 if a
look-up's 95th percentile is 50 ms or more.
"""

import math
import random
import sys
import time
from collections import Counter
from pathlib import Path

import anyio
from harness import Bench, bench_for, parser, print_table, read_graph
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

TARGET_MILLISECONDS = 50
LOOK_UPS = ("search", "explain", "callers", "callees", "kg_lookup")
WARM_UP = 5
EDITS = 10
EDITED = "django/shortcuts.py"

Timing = tuple[float, str]
"""A call's milliseconds and its answer."""


def arguments_for(tool: str, node: dict) -> dict[str, str]:
    if tool == "kg_lookup":
        return {"lib": "code", "id": node["id"]}
    return {"text": node["name"]} if tool == "search" else {"node": node["id"]}


async def timed(client: Client, tool: str, arguments: dict[str, str]) -> Timing:
    started = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    milliseconds = 1000 * (time.perf_counter() - started)
    text = "".join(each.text for each in result.content if isinstance(each, TextContent))
    if result.is_error:
        sys.exit(f"{tool} {arguments} failed: {text}")
    return milliseconds, text


async def measure(bench: Bench, root: Path, calls: int) -> dict[str, list[Timing]]:
    graph = read_graph(root)
    functions = [
        node
        for node in graph["nodes"]
        if node["type"] == "function" and node["filePath"].startswith("django/")
    ]
    hub = Counter(e["target"] for e in graph["edges"] if e["type"] == "calls").most_common(1)[0][0]
    del graph
    chosen, timings = random.Random(1), {}
    command = ["mcp", "--tools", "code,kg"]
    server = StdioServerParameters(
        command=bench.insight, args=command, cwd=root, env=bench.environment
    )
    started = time.perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        timings["start to tool list"] = [(1000 * (time.perf_counter() - started), "")]
        timings["first call"] = [await timed(client, "callers", {"node": "get_object_or_404"})]
        for tool in (*LOOK_UPS, "impact"):
            nodes = chosen.sample(functions, WARM_UP + calls)
            timings[tool] = [await timed(client, tool, arguments_for(tool, n)) for n in nodes]
            del timings[tool][:WARM_UP]
        timings["callers of the largest hub"] = [
            await timed(client, "callers", {"node": hub}) for _ in range(WARM_UP)
        ]
        edits = timings["callers, just after each of a run of edits"] = []
        for n in range(EDITS):
            with (root / EDITED).open("a") as file:
                file.write(f"\n\ndef added_{n}():\n    get_list_or_404(None)\n")
            edits.append(await timed(client, "callers", {"node": "get_list_or_404"}))
            if f"added_{n}" not in edits[-1][1]:
                sys.exit(f"The edit is not in the answer:\n{edits[-1][1]}")
    return timings


def percentile(timings: list[Timing], share: float) -> float:
    return sorted(timings)[math.ceil(share * len(timings)) - 1][0]


def main() -> int:
    options = parser(__doc__)
    options.add_argument("--calls", type=int, default=200, help="how many of each look-up")
    arguments = options.parse_args()
    with bench_for(arguments) as bench:
        root = bench.copy_of("django")
        bench.build(root)
        timings = anyio.run(measure, bench, root, arguments.calls)
    print_table(
        ["Call", "Times", "p50 ms", "p95 ms", "Longest answer, characters"],
        [
            [
                name,
                len(each),
                *(f"{percentile(each, share):.1f}" for share in (0.5, 0.95)),
                f"{max(len(text) for _, text in each):,}",
            ]
            for name, each in timings.items()
        ],
    )
    return int(any(percentile(timings[tool], 0.95) >= TARGET_MILLISECONDS for tool in LOOK_UPS))


if __name__ == "__main__":
    sys.exit(main())
