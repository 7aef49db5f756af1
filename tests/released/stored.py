"""Saves what a release stored as a fixture, and restores it as that release would have left it.

Hooks, snapshots and caches are bound to their folder. A fixture has placeholders there, which are
filled by the released formulas. Those are written out here, so that today's code has no say.
"""

import hashlib
import json
import os
import shlex
import sys
from pathlib import Path

import msgspec
import pytest

from support.building import OUTPUT
from support.repos import make_repo, write

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/surface.json"))

_HOOKS = ".git/hooks"
# Under its own name, this file would keep the caches and conversations out of the repository.
_GITIGNORE, _GITIGNORE_SAVED = ".gitignore", "dot-gitignore"
# Made again when needed, or written and never read.
_LEFT_OUT = ("intermediate", "artifacts", "reports", "tmp", ".trash-")


def read_json(path):
    return json.loads(path.read_bytes())


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def make_project(root, sources):
    """A repository whose commit has the same id wherever and whenever it is made."""
    with pytest.MonkeyPatch.context() as patch:
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
            patch.setenv(f"GIT_{role}_DATE", "2020-01-01T00:00:00Z")
        return make_repo(root, sources)


def save(root, sources, fixture):
    """Copy the project's sources, output folder and hooks to `fixture`."""
    write_json(fixture / "sources.json", sources)
    output = root / OUTPUT
    files = {
        f"output/{name}": path
        for path in output.rglob("*")
        if path.is_file() and _is_kept(name := path.relative_to(output).as_posix(), path)
    }
    files |= {f"hooks/{p.name}": p for p in (root / _HOOKS).iterdir() if p.suffix != ".sample"}
    for name, path in files.items():
        name, data = name.encode(), path.read_bytes()
        for placeholder, value in _bindings(root).items():
            name, data = name.replace(value, placeholder), data.replace(value, placeholder)
        write(fixture, {name.decode().replace(_GITIGNORE, _GITIGNORE_SAVED): data})


def restore(fixture, root):
    """Make the project at `root`, with its output folder and without its hooks."""
    make_project(root, read_json(fixture / "sources.json"))
    (root / OUTPUT / "cache").mkdir(parents=True)
    _copy(fixture / "output", root / OUTPUT, root)
    for snapshot in (root / OUTPUT).rglob("snapshot.json"):
        _sign(snapshot)
    return root


def restore_hooks(fixture, root):
    hooks = _copy(fixture / "hooks", root / _HOOKS, root)
    for hook in hooks:
        hook.chmod(0o755)
    return hooks


def _is_kept(name, path):
    if name.startswith("cache/"):
        # Only a model's replies have a format that outlives the code which wrote them.
        return path.suffix == ".msgpack" and path.read_bytes().startswith(b"1 ")
    return not name.startswith(_LEFT_OUT) and path.suffix != ".lock"


def _copy(source, target, root):
    files = {}
    for path in filter(Path.is_file, source.rglob("*")):
        name, data = path.relative_to(source).as_posix().encode(), path.read_bytes()
        for placeholder, value in _bindings(root).items():
            name, data = name.replace(placeholder, value), data.replace(placeholder, value)
        files[name.decode().replace(_GITIGNORE_SAVED, _GITIGNORE)] = data
    write(target, files)
    return [target / name for name in files]


def _bindings(root):
    """What each placeholder stands for in this project."""
    output = os.fsencode(root / OUTPUT)
    values = {
        "PYTHON": shlex.quote(sys.executable),
        "ROOT": str(root),
        "REPO_ID": hashlib.sha256(os.fsencode(root)).hexdigest()[:24],
        "OUTPUT_HEX": output.hex(),
        "HOOK_MARK": _digest(output)[:12],
        "CACHE_OWNER": _digest(output, (root / OUTPUT / "cache").stat().st_ino)[:32],
    }
    return {f"@{name}@".encode(): value.encode() for name, value in values.items()}


def _digest(*values):
    return hashlib.sha256(msgspec.msgpack.encode(values)).hexdigest()


def _sign(path):
    """Give a snapshot the digest that goes with its new root, and keep its layout."""
    snapshot = read_json(path)
    old = snapshot.pop("digest")
    new = hashlib.sha256(msgspec.json.encode(snapshot, order="sorted")).hexdigest()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
