"""Change real projects at random, and check after each step that an update equals a rebuild."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from harness import OUTPUT, bench_for, parser, print_table, read_graph

import insight
from insight.knowledge.queries import Codebase

PROJECTS = ("httpx", "flask", "rxjs", "gin", "regex-syntax")
_STAMPS = re.compile(rb'"(analyzedAt|generatedAt|gitCommitHash)": "[^"]*"')
_INLINE = insight.BuildOptions(engine="inline")
_RESTORE_EVERY = 25  # Or the project would dwindle to nothing.


class Editor:
    """Edits that work in any language, since they go by the graph's names and lines."""

    def __init__(self, root: Path, chance: random.Random) -> None:
        self.root, self.chance = root, chance
        self.git("tag", "start")
        self.git("branch", "side")

    def git(self, *arguments: str) -> str:
        who = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")
        return subprocess.check_output(["git", *who, *arguments], cwd=self.root, text=True)

    def pick(self, *kinds: str) -> dict:
        nodes = read_graph(self.root)["nodes"]
        return self.chance.choice([node for node in nodes if node["type"] in kinds])

    def change_lines(self, node: dict, change: Callable[[list[str]], list[str]]) -> None:
        path = self.root / node["filePath"]
        lines = path.read_text().splitlines(True)
        first, last = node["lineRange"]
        lines[first - 1 : last] = change(lines[first - 1 : last])
        path.write_text("".join(lines))

    def rename_in(self, node: dict, name: str) -> None:
        word = re.compile(rf"\b{re.escape(node['name'])}\b")
        self.change_lines(node, lambda lines: [word.sub(lambda _: name, each) for each in lines])

    def edit_body(self) -> None:
        self.change_lines(self.pick("function"), lambda lines: lines[:-2] + lines[-1:])

    def shift_lines(self) -> None:
        self.change_lines(self.pick("function", "class"), lambda lines: ["\n", "\n", *lines])

    def rename_symbol(self) -> None:
        self.rename_in(node := self.pick("function", "class"), f"{node['name']}2")

    def add_symbol(self) -> None:
        node = self.pick("function")
        self.change_lines(node, lambda lines: lines * 2)
        self.rename_in(node, self.pick("function")["name"])

    def remove_symbol(self) -> None:
        self.change_lines(self.pick("function", "class"), lambda _: [])

    def swap_a_class_for_another(self) -> None:
        """Within one file, which changes bases, return types, imports and re-exports."""
        path, new = self.root / self.pick("class")["filePath"], self.pick("class")
        names = sorted(set(re.findall(r"\b[A-Z][a-z]\w+", path.read_text()))) or [new["name"]]
        path.write_text(re.sub(rf"\b{self.chance.choice(names)}\b", new["name"], path.read_text()))

    def edit_keeping_size_and_time(self) -> None:
        node = self.pick("function")
        path = self.root / node["filePath"]
        before = path.stat()
        self.rename_in(node, node["name"][:-1] + "q")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def copy_file_elsewhere(self) -> None:
        source, beside = (self.root / self.pick("file")["filePath"] for _ in range(2))
        beside.with_name(source.name).write_bytes(source.read_bytes())

    def move_file(self) -> None:
        path = self.root / self.pick("file")["filePath"]
        path.rename(path.with_stem(f"{path.stem}_moved"))

    def delete_file(self) -> None:
        (self.root / self.pick("file")["filePath"]).unlink()

    def move_folder(self) -> None:
        folder = (self.root / self.pick("file")["filePath"]).parent
        if folder != self.root and not (target := folder.with_name(f"{folder.name}2")).exists():
            folder.rename(target)

    def bring_back_deleted_files(self) -> None:
        if gone := self.git(
            "diff", "--name-only", "--no-renames", "--diff-filter=D", "start"
        ).split():
            self.git("checkout", "-q", "start", "--", self.chance.choice(gone))

    def edit_manifest(self) -> None:
        names = ("tsconfig.json", "package.json", "pyproject.toml", "go.mod", "Cargo.toml")
        for path in [each for name in names if (each := self.root / name).exists()][:1]:
            lines = path.read_text().splitlines(True)
            path.write_text("".join(each for each in lines if self.chance.random() > 0.2))

    def edit_ignore_file(self) -> None:
        (self.root / ".agentteam-insightignore").write_text(self.pick("file")["filePath"])

    def amend(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "--amend", "--allow-empty", "-m", "Amended")

    def switch_branch(self) -> None:
        self.amend()
        self.git(
            "checkout", "-q", "side" if "main" in self.git("branch", "--show-current") else "main"
        )

    def restore(self) -> None:
        self.git("reset", "-q", "--hard", "start")
        self.git("clean", "-qfd")


_TOOLS = {"git", "pick", "change_lines", "rename_in", "restore"}
STEPS = [name for name in vars(Editor) if not name.startswith("_") and name not in _TOOLS]


def outcome(root: Path, node: dict) -> list[object]:
    files = [
        (root / OUTPUT / name).read_bytes()
        for name in ("knowledge-graph.json", "fingerprints.json")
    ]
    codebase = Codebase.open(root)
    asked = [
        codebase.search(node["name"]),
        codebase.callers(node["id"]),
        codebase.impact(node["id"]),
    ]
    return [*(_STAMPS.sub(b"", each) for each in files), *(each.to_json() for each in asked)]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--steps", type=int, default=500, help="in all, shared among the projects")
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    rows, differences = [], 0
    with bench_for(arguments) as bench:
        os.environ["INSIGHT_HOME"] = bench.environment["INSIGHT_HOME"]
        for project in PROJECTS:
            root, fresh = bench.copy_of(project), bench.scratch / "fresh" / project
            (root / ".git/info/exclude").write_text(OUTPUT)
            editor, totals = Editor(root, random.Random(arguments.seed)), Counter[str]()
            insight.build(root, _INLINE)
            for step in range(1, arguments.steps // len(PROJECTS) + 1):
                name = editor.chance.choice(STEPS) if step % _RESTORE_EVERY else "restore"
                getattr(editor, name)()
                report = insight.build(root, _INLINE)
                shutil.rmtree(fresh, ignore_errors=True)
                shutil.copytree(root, fresh, ignore=shutil.ignore_patterns(OUTPUT))
                whole, node = insight.build(fresh, _INLINE), editor.pick("function")
                if differs := outcome(root, node) != outcome(fresh, node):
                    print(
                        json.dumps({"project": project, "step": step, "edit": name}),
                        file=sys.stderr,
                    )
                totals.update(
                    steps=1, differing=differs, relinked=report.relinked, linkable=whole.relinked
                )
                totals.update(parsed=report.parsed, parsable=whole.parsed)
            shares = (
                totals["parsed"] / totals["parsable"],
                totals["relinked"] / totals["linkable"],
            )
            rows.append(
                [project, totals["steps"], totals["differing"], *(f"{s:.1%}" for s in shares)]
            )
            differences += totals["differing"]
    print_table(["Project", "Steps", "Unlike a rebuild", "Parsed again", "Linked again"], rows)
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
