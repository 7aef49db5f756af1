"""After any edits, an update gives the routes, tables and other joined links of a fresh build."""

import random
from importlib import import_module
from pkgutil import iter_modules

import pytest

from support import applications
from support.building import OUTPUT, build_repo, rebuild, saved_bytes
from support.repos import write

STEPS = 12


@pytest.mark.parametrize("name", [each.name for each in iter_modules(applications.__path__)])
def test_an_update_equals_a_rebuild(tmp_path, name):
    versions = import_module(f"{applications.__name__}.{name}").VERSIONS
    chance, graphs = random.Random(name), set()
    files = {path: each[0] for path, each in versions.items() if each[0] is not None}
    root = build_repo(tmp_path / "updated/project", files | {".gitignore": OUTPUT}).root
    changes = [(path, text) for path, texts in versions.items() for text in texts]
    for step in range(STEPS):
        path, text = chance.choice([each for each in changes if files.get(each[0]) != each[1]])
        write(root, {path: text})
        files = {p: t for p, t in (files | {path: text}).items() if t is not None}
        updated = rebuild(root)
        fresh = build_repo(tmp_path / f"fresh{step}/project", files | {".gitignore": OUTPUT})
        assert saved_bytes(root) == saved_bytes(fresh.root), f"step {step}: {path}"
        graphs.add(str(updated.json["edges"]))
    assert len(graphs) > 1
