"""A git merge driver for the committed files of an output folder.

It keeps the nodes of both sides, and so their prose. The next build sees that the three files are
no longer one save, and makes everything else again from the merged source.
"""

import os
import shlex
from collections.abc import Callable, Hashable
from pathlib import Path

from .._system.git import complaint, run_git
from .._system.processes import python_for_shell
from ..schemas._errors import InsightError
from ..schemas._json import Json
from ._atomic import write_atomic, write_failure
from ._graph_file import encode_graph, read_json
from ._output import OUTPUT_NAME

_DRIVER = "agentteam-insight"
_FILES = ("knowledge-graph", "domain-graph", "fingerprints", "meta", "diff-overlay")
_ATTRIBUTES = [f"**/{OUTPUT_NAME}/{name}.json merge={_DRIVER}\n".encode() for name in _FILES]


def set_merge_driver(root: Path, wanted: bool) -> None:
    """Add the driver to this clone's own settings, or remove it. No tracked file changes."""
    found = run_git(root, "rev-parse", "--git-path", "info/attributes")
    if found.returncode:
        raise InsightError(f"A merge driver needs a git repository ({complaint(found)}).")
    if wanted:
        module = f"{__name__.partition('.')[0]}.interfaces._console"
        program = f"from {module} import run; raise SystemExit(run())"
        # Git expands each percent sign in the line.
        words = shlex.join([python_for_shell(), "-P", "-c", program, "merge"]).replace("%", "%%")
        done = run_git(root, "config", "--local", f"merge.{_DRIVER}.driver", f"{words} %O %A %B")
        if done.returncode:
            raise InsightError(f"Git cannot change its settings ({complaint(done)}).")
    else:
        run_git(root, "config", "--local", "--remove-section", f"merge.{_DRIVER}")
    path = root / os.fsdecode(found.stdout.removesuffix(b"\n"))
    try:
        lines = path.read_bytes().splitlines() if path.exists() else []
        others = [each + b"\n" for each in lines if each + b"\n" not in _ATTRIBUTES]
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise write_failure(path, error) from error
    write_atomic(path, b"".join(others + _ATTRIBUTES * wanted))


def merge_files(base: Path, ours: Path, theirs: Path) -> None:
    """Merge three versions of one saved file into `ours`."""
    mine, other = _read(ours), _read(theirs)
    if "nodes" not in mine:
        # Meta says which layers and tour are a model's, so it comes from the side that they do.
        if _has_prose(other) and not _has_prose(mine):
            write_atomic(ours, theirs.read_bytes())
        return
    try:
        # Git gives an empty base for a file that both sides added.
        merged = _merge_graphs(_read(base) if base.stat().st_size else {}, mine, other)
    except (OSError, LookupError, TypeError, AttributeError) as error:
        raise InsightError(
            f"These are not three versions of a graph ({error!r}). "
            "Keep one side, and run `insight build`."
        ) from None
    write_atomic(ours, encode_graph(merged))


def _read(path: Path) -> Json:
    if not isinstance(value := read_json(path), dict):
        raise InsightError(f"{path} is not a JSON object. Keep one side, and run `insight build`.")
    return value


def _has_prose(saved: Json) -> bool:
    """Whether a graph has a model's summaries, or a meta file says that its graph has."""
    if "nodes" in saved:
        return any(map(_is_by_model, saved["nodes"]))
    receipt = saved.get("insight")
    prose = receipt.get("prose") if isinstance(receipt, dict) else None
    return isinstance(prose, dict) and bool(prose.get("summaries"))


def _is_by_model(node: Json) -> bool:
    return node.get("summarySource") == "model"


def _merge_graphs(base: Json, ours: Json, theirs: Json) -> Json:
    sides = (base, ours, theirs)
    nodes = _merge_lists([each.get("nodes", []) for each in sides], lambda node: node["id"])
    ids = {node["id"] for node in nodes}
    edges = _merge_lists(
        [each.get("edges", []) for each in sides],
        lambda edge: (edge["source"], edge["target"], edge["type"]),
    )
    merged = (theirs if _has_prose(theirs) and not _has_prose(ours) else ours) | {
        "nodes": nodes,
        "edges": [each for each in edges if each["source"] in ids and each["target"] in ids],
    }
    for group in [*merged.get("layers", []), *merged.get("tour", [])]:
        group["nodeIds"] = [id for id in group["nodeIds"] if id in ids]
    return merged


def _merge_lists(sides: list[list[Json]], key: Callable[[Json], Hashable]) -> list[Json]:
    """An entry is as the side that changed it has it. If both did, the newer prose decides."""
    base, ours, theirs = ({key(each): each for each in side} for side in sides)
    merged = []
    for id in ours | theirs:
        old, versions = base.get(id), [ours.get(id), theirs.get(id)]
        changed = [each for each in versions if each != old] or versions
        if kept := [each for each in changed if each]:
            merged.append(max(kept, key=lambda each, old=old: _worth(each, old or {})))
    return merged


def _worth(entry: Json, old: Json) -> tuple[bool, ...]:
    is_rewritten = any(entry.get(key) != old.get(key) for key in ("summary", "summaryOf"))
    return _is_by_model(entry), is_rewritten, not entry.get("stale")
