"""Time Insight and codegraph in turn on the same work, and print medians and ratios."""

import json
import re
import shutil
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

import anyio
from harness import OUTPUT, Bench, Measured, bench_for, parser, print_table
from mcp import Client, StdioServerParameters

EDITED = "django/utils/text.py"
ROUTED = "django/contrib/admin/sites.py"
ADDED = "django/utils/added.py"
SOUGHT = "get_object_or_404"
COPIES = 10
# Files must be older than the last scan before either tool may skip hashing them.
SETTLE_SECONDS = 3


def append_function(root: Path, name: str) -> None:
    with (root / EDITED).open("a") as file:
        file.write(f"\n\ndef {name}(text):\n    return capfirst(text)\n")


def prepend_function(root: Path, name: str) -> None:
    """This moves the file's routes to other lines, so the application is joined again."""
    path = root / ROUTED
    path.write_text(f"def {name}(text):\n    return capfirst(text)\n\n\n{path.read_text()}")


def compare(bench: Bench, runs: int) -> None:
    codegraph = bench.codegraph()
    results: dict[str, list[tuple[Measured, Measured]]] = defaultdict(list)
    for _ in range(runs):
        for project, label in (("httpx", "httpx"), ("django", "Django")):
            ours, theirs = bench.copy_of(project, "ours"), bench.copy_of(project, "theirs")
            time.sleep(SETTLE_SECONDS)
            full = (bench.build(ours), bench.run([codegraph, "init", "-y", "."], theirs))
            results[f"{label}, full"].append(full)
        ours, theirs, sync = (
            bench.scratch / "ours",
            bench.scratch / "theirs",
            [codegraph, "sync", "."],
        )
        results["Django, nothing changed"].append((bench.build(ours), bench.run(sync, theirs)))
        for root in (ours, theirs):
            append_function(root, "added")
        edited = (bench.build(ours), bench.run(sync, theirs))
        assert json.loads(edited[0].output)["parsed"] == 1
        results["Django, one file edited"].append(edited)
        for root in (ours, theirs):
            (root / ADDED).write_text("from .text import capfirst\n\nTITLE = capfirst('a')\n")
        added = (bench.build(ours), bench.run(sync, theirs))
        assert json.loads(added[0].output)["changes"]["newFiles"] == [ADDED]
        results["Django, one file added"].append(added)
        results[f"Django, callers of `{SOUGHT}`"].append(
            (
                bench.run([bench.insight, "callers", SOUGHT], ours),
                bench.run([codegraph, "callers", SOUGHT], theirs),
            )
        )
        results["Django, one file edited, under `watch`"].append((watched(bench, ours), edited[1]))
        answered = anyio.run(answered_after_saving, bench, ours, append_function)
        results["Django, from a save to a current MCP answer"].append((answered, edited[1]))
        answered = anyio.run(answered_after_saving, bench, ours, prepend_function)
        prepend_function(theirs, "asked")
        results["The same, for an edit above routes"].append((answered, bench.run(sync, theirs)))
    rows = []
    for work, pairs in results.items():
        we, they = (median(pair[side].seconds for pair in pairs) for side in (0, 1))
        peaks = [max(pair[side].peak_mib for pair in pairs) for side in (0, 1)]
        memory = "{:.0f} / {:.0f}".format(*peaks) if "Django, full" in work else ""
        rows.append([work, f"{we:.2f}", f"{they:.2f}", f"{they / we:.1f}×", memory])
    print_table(["Work", "Insight, s", "codegraph, s", "Ratio", "Peak MiB"], rows)
    builds = [pair[0] for pair in results["Django, full"]]
    print_table(
        ["Django, full", "Largest process, MiB", "Processor seconds", "Share in the main process"],
        [
            [
                "Insight",
                f"{max(each.largest_mib for each in builds):.0f}",
                f"{median(each.cpu for each in builds):.1f}",
                f"{median(each.own_cpu / each.cpu for each in builds):.0%}",
            ]
        ],
    )
    by_phase = {
        work: [json.loads(pair[0].output)["seconds"] for pair in results[work]]
        for work in ("Django, full", "Django, one file edited", "Django, one file added")
    }
    phases = list(by_phase["Django, full"][0])
    print_table(
        ["Seconds by phase", *phases],
        [
            [work, *(f"{median(each[phase] for each in seen):.2f}" for phase in phases)]
            for work, seen in by_phase.items()
        ],
    )


def watched(bench: Bench, root: Path) -> Measured:
    """From saving the file to the line that reports the finished update."""
    seconds = []
    with bench.running([bench.insight, "watch", "--json"], root) as (_, lines):
        for number in range(3):
            time.sleep(1)
            started = time.perf_counter()
            append_function(root, f"watched_{number}")
            assert json.loads(lines.readline())["parsed"] == 1
            seconds.append(time.perf_counter() - started)
    return Measured(median(seconds))


async def answered_after_saving(
    bench: Bench, root: Path, edit: Callable[[Path, str], None]
) -> Measured:
    """From saving the file to an answer that names the new function, asked for at once."""
    server = StdioServerParameters(
        command=bench.insight, args=["mcp"], cwd=root, env=bench.environment
    )
    seconds = []
    async with Client(server) as client:
        await client.call_tool("callers", {"node": "capfirst"})
        for number in range(5):
            await anyio.sleep(SETTLE_SECONDS)
            started, name = time.perf_counter(), f"{edit.__name__}_{number}"
            edit(root, name)
            answer = await client.call_tool("callees", {"node": name})
            seconds.append(time.perf_counter() - started)
            assert not answer.is_error and "capfirst" in str(answer.content), answer
    return Measured(median(seconds))


def prefect(bench: Bench, runs: int) -> None:
    root = bench.copy_of("django")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    seconds: dict[str, list[float]] = {"inline": [], "prefect": []}
    with bench.running([bench.insight, "serve", str(root), "--port", port, "--json"], root):
        for _ in range(runs):
            for engine, seen in seconds.items():
                command = [bench.insight, "build", "--full", "--engine", engine]
                seen.append(bench.run(command, root).seconds)
    inline, flow = map(median, seconds.values())
    row = ["Django, full", f"{inline:.1f}", f"{flow:.1f}", f"{flow - inline:.1f}"]
    print_table(["Work", "Inline, s", "Against a running server, s", "Extra, s"], [row])


def scale(bench: Bench, runs: int) -> None:
    """Once each, whatever `runs` is: the large build takes minutes."""
    one, many = bench.copy_of("django"), bench.scratch / "many"
    for number in range(COPIES):
        name, copy = f"django{number}", many / f"copy{number}"
        shutil.copytree(one, copy, ignore=shutil.ignore_patterns(".git", OUTPUT))
        (copy / "django").rename(copy / name)
        for path in copy.rglob("*.py"):
            path.write_bytes(re.sub(rb"\bdjango\b", name.encode(), path.read_bytes()))
    small, large = bench.build(one), bench.build(many)
    rows = [
        [
            name,
            f"{json.loads(each.output)['edges']:,}",
            f"{each.seconds:.1f}",
            f"{each.peak_mib:.0f}",
            f"{each.largest_mib:.0f}",
        ]
        for name, each in (("Django", small), (f"{COPIES} renamed copies", large))
    ]
    growth = (large.seconds / small.seconds, large.peak_mib / small.peak_mib)
    rows.append(["Growth", "", *(f"{each:.1f}×" for each in growth), ""])
    print_table(["Project", "Edges", "Seconds", "Peak MiB", "Largest process"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (compare, prefect, scale)}
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    options.add_argument("--runs", type=int, default=3)
    arguments = options.parse_args()
    with bench_for(arguments) as bench:
        for name in arguments.parts:
            parts[name](bench, arguments.runs)


if __name__ == "__main__":
    main()
