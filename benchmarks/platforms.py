"""Check that wheels exist for Windows and macOS, and use Insight on Windows's Python under Wine.

It needs `uv`, `micromamba`, `wine` and GNU `ld`. Wine has no git, so both sides build a plain
folder. The exit code is 1 if a check fails.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import anyio
from harness import HERE, OUTPUT, Bench, bench_for, parser, print_table, read_graph
from mcp import Client, StdioServerParameters

WINDOWS = "x86_64-pc-windows-msvc"
PLATFORMS = (WINDOWS, "aarch64-apple-darwin", "x86_64-apple-darwin")
PINNED = ("--python-version", "3.12", "-c", HERE.parent / "constraints.txt")
EDITED = "httpx/_api.py"
# Under Wine 8, Python does not start if its standard error is a file. A pipe will do.
WINE = ("bash", "-c", 'exec wine "$@" 2> >(cat >&2)', "wine")


@dataclass(frozen=True)
class Wine(Bench):
    """Runs Insight's own launcher, which pip made inside Wine."""

    @property
    def environment(self) -> dict[str, str]:
        quiet = {"WINEPREFIX": str(self.cache / "wine"), "WINEDEBUG": "-all"}
        return super().environment | quiet | {"INSIGHT_HOME": f"Z:{self.scratch}/windows-home"}

    def command(self, *arguments: str) -> list[str]:
        return [*WINE, self.insight, *arguments]


def has_wheels(platform: str) -> bool:
    resolve = ["uv", "pip", "compile", "-q", "--only-binary", ":all:", *PINNED]
    done = subprocess.run(
        [*resolve, "--python-platform", platform, HERE.parent / "pyproject.toml"],
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
        stdout=subprocess.DEVNULL,
        check=False,
    )
    return not done.returncode


def fill_gaps_of_wine(home: Path) -> None:
    """Work around two parts of Windows 10 that Wine 8 lacks."""
    (home / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # Python's `platform` does without it.
    # Extensions in Rust take random bytes from this library. An older one gives them too.
    (exports := home / "random.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036")
    library = home / "bcryptprimitives.dll"
    subprocess.run(["ld", "-m", "i386pep", "--shared", "-o", library, exports], check=True)


def install(bench: Bench) -> Wine:
    """Install this checkout's wheel for conda-forge's Windows Python."""
    home = bench.cache / "windows-python"
    wine = Wine(bench.scratch, bench.cache, str(home / "Scripts/insight.exe"))
    if not home.exists():
        create = ["micromamba", "create", "-qy", "-p", home, "--platform", "win-64"]
        subprocess.run([*create, "-c", "conda-forge", "python=3.12"], check=True)
    fill_gaps_of_wine(home)
    subprocess.run(["uv", "build", "-q", "-o", bench.scratch, HERE.parent], check=True)
    wheel = next(bench.scratch.glob("*.whl"))
    fetch = ["uv", "pip", "install", "-q", "--python-platform", WINDOWS, *PINNED]
    subprocess.run([*fetch, "--target", home / "Lib/site-packages", wheel, "pip"], check=True)
    again = ["-m", "pip", "install", "--force-reinstall", "--no-deps", "--no-index", wheel.name]
    wine.run([*WINE, home / "python.exe", *again], bench.scratch)
    return wine


class Trial:
    """Each public method is one check, and they run in the order written."""

    def __init__(self, linux: Bench, wine: Wine) -> None:
        self.linux, self.wine = linux, wine
        self.roots = [linux.copy_of("httpx", f"{side}/httpx") for side in ("linux", "wine")]
        self.root = self.roots[1]
        for root in self.roots:
            shutil.rmtree(root / ".git")

    def build(self) -> bool:
        return self._builds_alike()

    def update(self) -> bool:
        self._append("añadida")
        for root in self.roots:
            (root / "httpx/_main.py").unlink()
        return self._builds_alike()

    def queries(self) -> bool:
        asked = (["callers", f"{EDITED}:request"], ["explain", EDITED], ["references", "URL"])
        asked += (["impact", "Client.send"], ["explore", "how is a request sent"])
        return all(
            self.linux.run([self.linux.insight, *each], self.roots[0]).output
            == self.wine.run(self.wine.command(*each), self.root).output
            for each in asked
        )

    def watch(self) -> bool:
        with self.wine.running(self.wine.command("watch", "--json"), self.root) as (_, lines):
            time.sleep(1)
            self._append("watched")
            return json.loads(lines.readline())["parsed"] == 1

    def view(self) -> bool:
        command = self.wine.command("view", "--no-open", "--json", "--port", "0")
        with self.wine.running(command, self.root) as (ready, _):
            address, _, token = json.loads(ready)["url"].partition("/?")
            page, graph = (
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(each).read()
                for each in (f"{address}/?{token}", f"{address}/knowledge-graph.json?{token}")
            )
            # The server holds the store open, which stops Windows from replacing the file.
            self.wine.run(self.wine.command("build", "--full"), self.root)
        return b"<script" in page and b"watched" in graph

    def mcp(self) -> bool:
        return anyio.run(self._answers_after_an_edit)

    def serve_refuses(self) -> bool:
        with self.wine.start(self.wine.command("serve", "."), self.root) as process:
            process.communicate()
        said = (self.wine.scratch / "stderr.log").read_text()
        return process.returncode != 0 and "do not run on Windows" in said

    def links_are_not_followed(self) -> bool:
        outside = self.wine.scratch / "outside"
        outside.mkdir()
        (outside / "hidden.py").write_text("def hidden_outside(): pass\n")
        (self.root / "file.py").symlink_to(outside / "hidden.py")
        (self.root / "folder").symlink_to(outside)
        self.wine.run(self.wine.command("build"), self.root)
        return "hidden_outside" not in (self.root / OUTPUT / "knowledge-graph.json").read_text()

    async def _answers_after_an_edit(self) -> bool:
        program, *arguments = self.wine.command("mcp")
        server = StdioServerParameters(
            command=program, args=arguments, cwd=self.root, env=self.wine.environment
        )
        async with Client(server) as client:
            before = await client.call_tool("callers", {"node": f"{EDITED}:request"})
            self._append("asked")
            after = await client.call_tool("callers", {"node": f"{EDITED}:request"})
        return "watched" in str(before.content) and "asked" in str(after.content)

    def _append(self, name: str) -> None:
        for root in self.roots:
            with (root / EDITED).open("a", encoding="utf-8") as file:
                file.write(f"\n\ndef {name}():\n    request('GET', '')\n")

    def _builds_alike(self) -> bool:
        self.linux.build(self.roots[0])
        self.wine.run(self.wine.command("build"), self.root)
        ours, theirs = map(read_graph, self.roots)
        for graph in (ours, theirs):
            del graph["project"]["analyzedAt"]
        return bool(ours["edges"]) and ours == theirs


def main() -> int:
    arguments = parser(__doc__).parse_args()
    results = {f"wheels for {each}": has_wheels(each) for each in PLATFORMS}
    with bench_for(arguments) as bench:
        trial = Trial(bench, install(bench))
        checks: dict[str, Callable[[Trial], bool]] = dict(vars(Trial))
        for name in (each for each in checks if not each.startswith("_")):
            results[f"Wine: {name.replace('_', ' ')}"] = checks[name](trial)
    print_table(["Check", "Result"], [(k, "passed" if v else "FAILED") for k, v in results.items()])
    return int(not all(results.values()))


if __name__ == "__main__":
    sys.exit(main())
