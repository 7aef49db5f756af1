"""What the benchmarks share: pinned projects, scratch copies, and timing a command."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

HERE = Path(__file__).resolve().parent
ACCURACY = HERE / "accuracy"
OUTPUT = ".agentteam-insight"
CODEGRAPH = "@colbymchenry/codegraph@1.6.1"
_MEMORY_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mib: float = 0
    """The most that the command and all its children held at once."""
    output: str = ""
    largest_mib: float = 0
    """The most that any one of them held."""
    cpu: float = 0
    own_cpu: float = 0
    """The processor time of the command's own process, which more cores cannot share."""


@dataclass(frozen=True)
class Bench:
    scratch: Path
    cache: Path
    insight: str

    @property
    def environment(self) -> dict[str, str]:
        foreign = ("ANTHROPIC_", "PREFECT_", "PYTHONDONTWRITEBYTECODE")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        switches = ("NO_UPDATE_CHECK", "NO_DOWNLOAD", "NO_DAEMON", "NO_INSTALL_REFRESH")
        return inherited | {
            "HOME": str(self.scratch),
            "INSIGHT_HOME": str(self.scratch / "insight-home"),
            "DO_NOT_TRACK": "1",
            "CODEGRAPH_TELEMETRY": "0",
            **{f"CODEGRAPH_{name}": "1" for name in switches},
        }

    def copy_of(self, project: str, name: str = "") -> Path:
        """A fresh copy of a project in accuracy/corpus.json."""
        fetch = [sys.executable, ACCURACY / "corpus.py", project, "--into", self.cache]
        source = subprocess.check_output(fetch, text=True).strip()
        target = self.scratch / (name or project)
        shutil.rmtree(target, ignore_errors=True)
        return Path(shutil.copytree(source, target, ignore=shutil.ignore_patterns(OUTPUT)))

    def codegraph(self) -> str:
        folder = self.cache / "codegraph"
        command = folder / "node_modules/.bin/codegraph"
        if not command.exists():
            install = ["npm", "install", "--ignore-scripts", "--prefix", folder, CODEGRAPH]
            subprocess.run(install, check=True, stdout=sys.stderr)
        return str(command)

    def start(self, command: Sequence[str | Path], cwd: Path) -> subprocess.Popen[str]:
        with (self.scratch / "stderr.log").open("w") as log:
            return subprocess.Popen(
                command,
                cwd=cwd,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    @contextmanager
    def running(self, command: Sequence[str], cwd: Path) -> Iterator[tuple[str, IO[str]]]:
        """The line by which a long-lived command says that it is ready, and its later output."""
        with self.start(command, cwd) as process:
            try:
                assert process.stdout
                ready = process.stdout.readline()
                assert ready, f"{command} did not start"
                yield ready, process.stdout
            finally:
                process.terminate()

    def run(self, command: Sequence[str | Path], cwd: Path) -> Measured:
        started, finished, peaks = time.perf_counter(), threading.Event(), [(0, 0)]
        process = self.start(command, cwd)
        sampler = threading.Thread(target=_sample_memory, args=(process.pid, finished, peaks))
        sampler.start()
        assert process.stdout
        output = process.stdout.read()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # Its times go when it is reaped.
        seconds, times = time.perf_counter() - started, psutil.Process(process.pid).cpu_times()
        process.communicate()
        finished.set()
        sampler.join()
        if process.returncode:
            sys.exit(f"{command} failed:\n{(self.scratch / 'stderr.log').read_text()}")
        together, largest = (max(each) / 2**20 for each in zip(*peaks, strict=True))
        own = times.user + times.system
        total = own + times.children_user + times.children_system
        return Measured(seconds, together, output, largest, total, own)

    def build(self, root: Path, *flags: str) -> Measured:
        return self.run([self.insight, "build", "--json", "--engine", "inline", *flags], root)


def _sample_memory(pid: int, finished: threading.Event, peaks: list[tuple[int, int]]) -> None:
    while not finished.wait(_MEMORY_SAMPLE_SECONDS):
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            family = [parent, *parent.children(recursive=True)]
            held = [each.memory_info().rss for each in family]
            peaks.append((sum(held), max(held)))


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    cache = Path(tempfile.gettempdir(), "insight-benchmarks")
    arguments.add_argument("--cache", type=Path, default=cache, help="where downloads are kept")
    arguments.add_argument(
        "--insight",
        default=str(Path(sys.executable).with_name("insight")),
        help="the command to measure; for timings, one installed from the wheel",
    )
    return arguments


@contextmanager
def bench_for(arguments: argparse.Namespace) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="insight-bench-") as scratch:
        yield Bench(Path(scratch), arguments.cache.resolve(), arguments.insight)


def read_graph(root: Path) -> dict:
    return json.loads((root / OUTPUT / "knowledge-graph.json").read_bytes())


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, ready for the docs."""
    print()
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
