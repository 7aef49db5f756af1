import hashlib
import json
import os
import shutil
import subprocess
import sys

import msgspec
import pytest

from insight._system.files import MAX_FILE_BYTES, read_source
from insight.analysis._inventory import Inventory, classify, locate, scan
from insight.analysis._inventory.scan import take_inventory
from support.repos import commit, git, make_repo, write
from support.unprivileged import run_unprivileged

PRINT_PATHS = """
import json, pathlib, sys
from insight._system.files import read_source
from insight.analysis._inventory import locate
from insight.analysis._inventory.scan import take_inventory
checkout = locate(pathlib.Path(sys.argv[1]))
files = take_inventory(checkout).files
print(json.dumps({file.path: read_source(checkout.root, file.path).decode() for file in files}))
"""


@pytest.fixture(params=[make_repo, write], ids=["git", "plain"])
def make(request):
    return request.param


def survey(root):
    inventory = take_inventory(locate(root))
    return [file.path for file in inventory.files], {s.path: s.reason for s in inventory.skipped}


def test_what_is_recorded(tmp_path, make):
    make(tmp_path, {"b.py": b"a\r\nb\nc", "A.md": "\u010a\n".encode("utf-16"), "empty": b""})
    notes, code, empty = take_inventory(locate(tmp_path)).files
    assert (notes.path, notes.size_lines, notes.node_type) == ("A.md", 1, "document")
    assert (code.size, code.size_lines, code.language, code.category) == (6, 2, "python", "code")
    assert code.digest == hashlib.sha256(b"a\r\nb\nc").hexdigest()
    assert (empty.size, empty.language) == (0, "unknown")


def test_each_file_left_out_has_a_reason(tmp_path, make):
    root = write(tmp_path / "root", {"src/a.py": "", "b.bin": b"a\0", ".env": ""})
    (root / os.fsdecode(b"caf\xe9.py")).touch()
    links = {"copy": "src/a.py", "loop": "loop", "src/up": "..", "away": "..", "broken": "gone"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    make(root, {"pipe": "", "huge.txt": ""})
    os.truncate(root / "huge.txt", MAX_FILE_BYTES + 1)
    (root / "pipe").unlink()
    os.mkfifo(root / "pipe")
    assert survey(root) == (
        ["src/a.py"],
        {
            ".env": "may hold secrets",
            "away": "symbolic link that leaves the project",
            "b.bin": "binary",
            "broken": "symbolic link to nothing",
            "caf\\xe9.py": "name is not UTF-8",
            "copy": "symbolic link that duplicates src/a.py",
            "huge.txt": "larger than 32 MiB",
            "loop": "symbolic link that loops",
            "pipe": "not a regular file",
            "src/up": "symbolic link that loops",
        },
    )
    for path in ("pipe", "copy", "src/up/b.bin", "../root/b.bin", "/b.bin", "huge.txt", "src"):
        with pytest.raises(OSError):
            read_source(root, path)


def test_tracked_files_that_are_gone_or_behind_a_link(tmp_path):
    root = make_repo(tmp_path / "root", {"a.py": "", "gone.py": "", "lib/b.py": ""})
    (root / "gone.py").unlink()
    (root / "lib").rename(tmp_path / "outside")
    (root / "lib").symlink_to(tmp_path / "outside")
    paths, skipped = survey(root)
    assert paths == ["a.py"]
    assert "missing" in skipped["gone.py"]
    assert "symbolic link" in skipped["lib/b.py"]


def test_unreadable_files_and_folders(make):
    def check(root):
        make(root, {"a.py": "", "private.py": ""})
        write(root, {"closed/b.py": ""})
        (root / "private.py").chmod(0)
        (root / "closed").chmod(0)
        denied = "unreadable: Permission denied"
        assert survey(root) == (["a.py"], {"closed/": denied, "private.py": denied})

    run_unprivileged(check)


def test_odd_names_in_an_ascii_locale(tmp_path, make):
    files = {"données/模块.py": "1", "a b/new\nline\t.py": "2", '-"q".py': "3"}
    root = make(tmp_path / "dépôt", files)
    make_repo(root / "imbriqué", {"é.py": "4"})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output(
        [sys.executable, "-c", PRINT_PATHS, root], env=os.environ | locale
    )
    assert json.loads(output) == files | {"imbriqué/é.py": "4"}


def test_folders_deeper_than_the_stack_or_the_longest_path(tmp_path, make):
    make(tmp_path, {"a.py": ""})
    folder = os.open(tmp_path, os.O_RDONLY)
    for depth in range(1, 2201):
        os.mkdir("d", dir_fd=folder)
        parent, folder = folder, os.open("d", os.O_RDONLY, dir_fd=folder)
        os.close(parent)
        if depth in (1100, 2200):
            os.close(os.open("x.py", os.O_CREAT, dir_fd=folder))
    os.close(folder)
    try:
        paths, skipped = survey(tmp_path)
    finally:
        subprocess.run(["rm", "-rf", tmp_path / "d"], check=True)
    assert paths == ["a.py", "d/" * 1100 + "x.py"]
    assert list(skipped.values()) == ["unreadable: File name too long"]


def test_submodules_and_nested_repositories(tmp_path):
    library = make_repo(tmp_path / "library", {"lib.py": ""})
    root = make_repo(tmp_path / "root", {"a.py": "", ".gitignore": "*.tmp"})
    for name in ("sub", "absent", "vendor/sub"):
        git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), name)
    commit(root)
    git(root, "submodule", "deinit", "-q", "absent")
    git(root, "worktree", "add", "-q", "trees/side")
    make_repo(root / "nested", {"n.py": "", "own.tmp": "", ".gitignore": "no.py", "no.py": ""})
    paths, skipped = survey(root)
    assert paths == [".gitmodules", "a.py", "nested/n.py", "nested/own.tmp", "sub/lib.py"]
    assert list(skipped) == ["absent/", "trees/side/", "vendor/"]

    shutil.rmtree(root / ".git")
    assert {"nested/n.py", "sub/lib.py"} <= set(survey(root)[0])


def test_only_files_that_may_have_changed_are_read_again(tmp_path, make, monkeypatch):
    checkout = locate(make(tmp_path, {"a.py": "old", "b.py": "", "c.bin": b"\0"}))
    first = take_inventory(checkout)
    first = msgspec.msgpack.decode(msgspec.msgpack.encode(first), type=Inventory)
    read = []
    monkeypatch.setattr(scan, "read_source", lambda r, p: read.append(p) or read_source(r, p))

    same_instant = msgspec.structs.replace(first, taken_ns=first.files[0].signature[2])
    take_inventory(checkout, same_instant)
    assert read == ["a.py", "b.py", "c.bin"]

    read.clear()
    before = (tmp_path / "a.py").stat()
    while (tmp_path / "a.py").stat().st_ctime_ns == before.st_ctime_ns:
        write(tmp_path, {"a.py": "new"})
        os.utime(tmp_path / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    later = msgspec.structs.replace(first, taken_ns=first.taken_ns + 10**10)
    second = take_inventory(checkout, later)
    assert read == ["a.py"]
    assert second.files[0].digest == hashlib.sha256(b"new").hexdigest()
    assert (second.skipped, second.binaries) == (first.skipped, first.binaries)


@pytest.mark.parametrize(
    "row",
    [
        "a/B.PY python code file",
        "a.pyi python code file",
        "a.d.mts typescript code file",
        "a.cjs javascript code file",
        "a.hpp cpp code file",
        "a.h c code file",
        "build.gradle.kts kotlin code file",
        "a.nim nim code file",
        "dockerfile.py python code file",
        "Dockerfile.dev dockerfile infra service",
        "docker-compose.test.yml yaml infra service",
        "ops/k8s/README.md markdown infra service",
        ".github/workflows/ci.yml yaml infra pipeline",
        "a/.github/workflows/ci.yml yaml config config",
        "GNUmakefile makefile infra pipeline",
        "main.tf terraform infra resource",
        "README unknown docs document",
        "a.rst markdown docs document",
        ".env.example example config config",
        "a.sql sql data table",
        "a.proto protobuf data schema",
        "a.zsh shell script file",
        "a.scss css markup file",
    ],
)
def test_categories(row):
    path, *kind = row.split()
    assert list(classify(path)) == kind
