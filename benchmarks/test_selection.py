"""Compares `insight tests`, with no coverage data, with the tests that really run a function.

This installs flask's test requirements in a virtual environment, and runs its suite.
"""

import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from harness import Bench, bench_for, parser, print_table, read_graph

from insight.knowledge.queries import Codebase

SAMPLE, SEED = 20, 0
REQUIREMENTS = (
    "flask==3.1.2", "werkzeug==3.1.3", "click==8.2.1", "pytest<9", "pytest-cov", "asgiref",
    "python-dotenv",
)  # fmt: skip
_EVERYTHING = 10**6


def record_coverage(bench: Bench, root: Path) -> dict:
    """coverage.py's own report, which has each function's lines and each line's tests."""
    python = bench.cache / "flask-tests/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    install = [python, "-m", "pip", "install", "--quiet", *REQUIREMENTS]
    subprocess.run(install, check=True, stdout=sys.stderr)
    environment = bench.environment | {"PYTHONPATH": str(root / "src")}
    report = bench.scratch / "coverage.json"
    for arguments in (
        ["pytest", "-q", "--cov=src/flask", "--cov-context=test", "--cov-report="],
        ["coverage", "json", "--show-contexts", "-o", report],
    ):
        subprocess.run([python, "-m", *arguments], cwd=root, env=environment, stdout=sys.stderr)
    return json.loads(report.read_bytes())


def real_tests(report: dict) -> dict[str, set[str]]:
    """For each function's id, the ids of the tests that ran it, fixtures included."""
    ran: dict[str, set[str]] = defaultdict(set)
    for path, file in report["files"].items():
        for name, function in file["functions"].items():
            for line in function["executed_lines"]:
                for label in filter(None, file["contexts"].get(str(line), ())):
                    test = label.partition("[")[0].partition("|")[0]
                    test = test.replace("::", ":", 1).replace("::", ".")
                    ran[f"function:{path}:{name}"].add(f"function:{test}")
    return ran


def compare(code: Codebase, id: str, real: set[str], suite: set[str]) -> tuple[int, ...]:
    """How many tests run it, and how many are found, found by resolved links, and selected."""
    results = code.tests(id, limit=_EVERYTHING).results
    files = {each.file_path for each in results if each.type == "file"}
    selected = {each.id for each in results} | {t for t in suite if t.split(":")[1] in files}
    resolved = {each.id for each in results if each.basis == "resolved"}
    return len(real), len(real & selected), len(real & resolved), len(selected & suite)


def summary(name: str, rows: list[tuple[int, ...]], suite: int) -> tuple[object, ...]:
    real, found, resolved, selected = map(sum, zip(*rows, strict=True))
    mean = sum(row[1] / row[0] for row in rows) / len(rows)
    shares = (
        found / real,
        mean,
        resolved / real,
        *(n / len(rows) / suite for n in (selected, real)),
    )
    return name, *(f"{share:.1%}" for share in shares)


def main() -> None:
    with bench_for(parser(__doc__).parse_args()) as bench:
        os.environ["INSIGHT_HOME"] = bench.environment["INSIGHT_HOME"]
        root = bench.copy_of("flask")
        bench.build(root)
        nodes = read_graph(root)["nodes"]
        ran = real_tests(record_coverage(bench, root))
        functions = sorted(ran.keys() & {node["id"] for node in nodes})
        cases = (node["id"] for node in nodes if "test-case" in node["tags"])
        suite = {id for id in cases if id.startswith("function:tests/")}
        with Codebase.open(root) as code:
            rows = {id: compare(code, id, ran[id], suite) for id in functions}
    sample = sorted(random.Random(SEED).sample(functions, SAMPLE))
    print_table(
        (
            "Function",
            "Tests that run it",
            "Reported",
            "By resolved links",
            f"Selected of {len(suite)}",
        ),
        [(id.rpartition(":")[2], *rows[id]) for id in sample],
    )
    print_table(
        ("Functions", "Reported", "Mean by function", "By resolved links", "Selected", "Needed"),
        [
            summary(f"{SAMPLE} at random", [rows[id] for id in sample], len(suite)),
            summary(f"All {len(rows)} that a test runs", list(rows.values()), len(suite)),
        ],
    )


if __name__ == "__main__":
    main()
