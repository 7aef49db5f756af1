"""`insight build` and `insight validate`, as a user meets them."""

import hashlib
import json
import os
import resource
import shutil

import pytest

import insight
from support.building import OUTPUT, Graph, build_repo, rebuild, run_cli, saved_bytes
from support.projects import SHOP
from support.repos import commit, git, make_repo, write


def stamps(root):
    return {path: path.stat().st_mtime_ns for path in (root / OUTPUT).rglob("*")}


def test_a_first_build(tmp_path):
    root = make_repo(tmp_path, SHOP)
    done = run_cli("build", "--json", "--review", cwd=root)
    report, graph = json.loads(done.stdout), Graph(root)
    assert done.returncode == 0
    assert "analyze" in done.stderr
    assert report | {"action": "FULL_UPDATE", "engine": "inline", "modelCalls": 0} == report
    assert (report["files"], report["nodes"]) == (len(SHOP), len(graph.nodes))
    assert (report["skipped"], report["issues"], report["resolvedImports"]) == ([], [], 4)
    assert graph.targets("shop/cart.py:Cart.total") == {"shop/cart.py:Cart.net", "shop/tax.py:rate"}
    assert graph.edges("tested_by") == {("shop/cart.py", "tests/test_cart.py")}
    assert graph.json["project"]["gitCommitHash"] == git(root, "rev-parse", "HEAD")
    checked = json.loads(run_cli("validate", report["graph"], "--json").stdout)
    assert (checked["success"], checked["issues"], checked["data"]) == (True, [], graph.json)
    assert set(git(root, "ls-files", "-o", "--exclude-standard", OUTPUT).split()) == {
        f"{OUTPUT}/{name}"
        for name in (*saved_bytes(root), ".gitignore", ".agentteam-insightignore")
    }


def test_fingerprints_outline_each_file(tmp_path):
    root = build_repo(tmp_path, SHOP).root
    files = json.loads((root / OUTPUT / "fingerprints.json").read_bytes())["files"]
    assert files.keys() == SHOP.keys()
    assert files["README.md"]["hasStructuralAnalysis"] is False
    assert files["shop/tax.py"] == {
        "filePath": "shop/tax.py",
        "contentHash": hashlib.sha256((root / "shop/tax.py").read_bytes()).hexdigest(),
        "totalLines": 3,
        "hasStructuralAnalysis": True,
        "functions": [{"name": "rate", "params": [], "exported": True, "lineCount": 2}],
        "classes": [],
        "imports": [],
        "exports": ["rate"],
    }


def test_nothing_to_do_writes_nothing_even_after_committing_the_graph(tmp_path):
    root = build_repo(tmp_path / "one", SHOP).root
    commit(root)
    before = stamps(root)
    report = rebuild(root).report
    assert (report.action, report.saved, stamps(root)) == ("SKIP", False, before)
    git(tmp_path, "clone", "-q", "one", "two")
    assert not rebuild(tmp_path / "two").report.saved
    assert git(tmp_path / "two", "status", "--porcelain") == ""


def test_two_clones_give_the_same_bytes(tmp_path):
    first = make_repo(tmp_path / "one", SHOP)
    git(tmp_path, "clone", "-q", "one", "another place é")
    for seed, root in enumerate((first, tmp_path / "another place é")):
        assert (
            run_cli("build", root, env=os.environ | {"PYTHONHASHSEED": str(seed)}).returncode == 0
        )
    assert saved_bytes(first) == saved_bytes(tmp_path / "another place é")


def test_worker_processes_give_what_one_process_does(tmp_path, monkeypatch):
    alone = saved_bytes(build_repo(tmp_path / "one", SHOP).root)
    monkeypatch.setattr("insight.analysis._incremental.SOURCE_PER_WORKER", 1)
    monkeypatch.setattr("insight.analysis._incremental.FACTS_PER_WORKER", 1)
    monkeypatch.setattr("insight.knowledge._index.updating.FACTS_PER_WORKER", 1)
    planted = {f"{name}.py": "raise SystemExit(9)" for name in ("msgspec", "insight")}
    monkeypatch.chdir(write(tmp_path / "elsewhere", planted))
    assert saved_bytes(build_repo(tmp_path / "two", SHOP).root) == alone


@pytest.mark.parametrize(
    "save_as",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["bom", "crlf", "utf-16"],
)
def test_files_as_users_save_them_give_the_same_graph(tmp_path, save_as):
    clean = build_repo(tmp_path / "clean", SHOP).root
    saved = {name: save_as((clean / name).read_text()) for name in SHOP}
    other = build_repo(tmp_path / "other", saved)
    name = "knowledge-graph.json"
    assert other.skipped == {}
    assert saved_bytes(other.root)[name] == saved_bytes(clean)[name]


def test_bad_files_are_listed_and_stop_nothing(tmp_path):
    bad = {
        "broken.py": "def good(): ...\ndef bad(:\n",
        "deep.py": "def shallow(): ...\nx = " + "(" * 5000 + ")" * 5000,
        "deep.ts": "export function shallow() {}\nconst x = " + "[" * 5000 + "]" * 5000,
        "legacy.py": "def menu():\n    'Café.'\n".encode("cp1252"),
        "bundle.js": "function a(){}" * 1000,
        "huge.py": "x = 1\n" * 800_000,
        "image.dat": b"\0\1\2",
        ".env": "TOKEN=abc",
    }
    cookie = "# coding: cp1252\ndef café(): ...\n".encode("cp1252")
    graph = build_repo(tmp_path, SHOP | bad | {"cookie.py": cookie})
    causes = ["read around", "nested", "nested", "UTF-8", "minified", "4 MiB", "binary", "secret"]
    assert graph.skipped.keys() == bad.keys()
    assert all(cause in graph.skipped[name] for name, cause in zip(bad, causes, strict=True))
    kept = {"broken.py:good", "deep.py:shallow", "deep.ts:shallow", "legacy.py:menu", "huge.py"}
    assert kept | {"cookie.py:café"} <= graph.nodes.keys()
    assert rebuild(tmp_path).skipped == graph.skipped


def test_text_that_cannot_be_decoded_or_encoded_stops_nothing(tmp_path):
    files = {
        "odd.py": "# coding: idna\ndef f(): ...\n",
        "package.json": '{"name": "shop", "description": "Cut in an emoji \\ud83d"}',
    }
    write(tmp_path, files)
    report = insight.build(tmp_path, insight.BuildOptions(engine="inline"))
    assert report.nodes == 2
    assert [(note.path, "no symbols" in note.reason) for note in report.skipped] == [
        ("odd.py", True)
    ]
    saved = (tmp_path / OUTPUT / "knowledge-graph.json").read_text("utf-8")
    assert "Cut in an emoji \ufffd" in saved


def test_secrets_in_source_stay_out_of_the_output(tmp_path):
    key = "sk-ant-" + "api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm"
    source = f'"""Use {key}."""\ndef call(key="{key}"): ...\ndb_password = "plum-tree-7"\n'
    build_repo(tmp_path, {"a.py": source})
    files = [path for path in (tmp_path / OUTPUT).rglob("*") if path.is_file()]
    for secret in (key.encode(), b"plum-tree-7"):
        assert [path for path in files if secret in path.read_bytes()] == []


def test_odd_names_outside_git_under_a_locale_without_utf8(tmp_path):
    root = write(tmp_path / "прое кт", {"日本 語/données.py": "def été(): ...", "é.bin": b"\0"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run_cli("build", root, env=os.environ | ascii_only)
    assert done.returncode == 0, done.stderr
    assert "日本 語/données.py:été" in Graph(root).nodes
    assert Graph(root).json["project"]["gitCommitHash"] == "0" * 40


def test_a_worktree_is_analysed_and_its_output_goes_to_the_main_checkout(tmp_path):
    main = make_repo(tmp_path / "main", SHOP)
    git(main, "worktree", "add", "-q", "-b", "side", "../side")
    side = write(tmp_path / "side", {"only_here.py": "def f(): ..."})
    insight.build(side)
    assert "only_here.py:f" in Graph(main).nodes
    assert json.loads((main / OUTPUT / "meta.json").read_bytes())["branch"] == "side"
    assert not (side / OUTPUT).exists()
    assert "only_here.py:f" in rebuild(side, redirect=False).nodes
    assert "only_here.py:f" not in rebuild(main).nodes


def test_options_and_the_theme_are_remembered(tmp_path):
    root = build_repo(tmp_path, SHOP, language="Chinese").root
    meta, theme = root / OUTPUT / "meta.json", {"presetId": "dark-gold", "accentId": "teal"}
    meta.write_text(json.dumps(json.loads(meta.read_text()) | {"theme": theme}))
    rebuild(root, full=True)
    assert json.loads(meta.read_text())["theme"] == theme
    config = json.loads((root / OUTPUT / "config.json").read_text())
    assert config == {"autoUpdate": False, "outputLanguage": "zh"}


def test_a_wiki_graph_is_replaced_only_with_full(tmp_path):
    root = make_repo(tmp_path, SHOP | {f"{OUTPUT}/knowledge-graph.json": '{"kind": "knowledge"}'})
    with pytest.raises(insight.InsightError, match="--full"):
        insight.build(root)
    assert rebuild(root, full=True).json["kind"] == "codebase"


def test_a_missing_path_and_an_empty_folder_are_errors(tmp_path):
    root = build_repo(tmp_path / "one", SHOP).root
    old = saved_bytes(root)
    for name in ("shop", "tests", "web"):
        shutil.rmtree(root / name)
    write(root, {"README.md": None, "pyproject.toml": None})
    commit(root)
    (tmp_path / "empty").mkdir()
    for path, cause in (("one", "no files"), ("empty", "no files"), ("gone", "does not exist")):
        done = run_cli("build", tmp_path / path)
        assert (done.returncode, done.stdout) == (1, "")
        assert cause in done.stderr
    assert saved_bytes(root) == old
    assert list((tmp_path / "empty").iterdir()) == []


def test_a_full_disk_leaves_the_old_graph(tmp_path):
    root = build_repo(tmp_path, SHOP).root
    old = saved_bytes(root)
    write(root, {"new.py": "def f(): ..."})
    done = run_cli(
        "build", root, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
    )
    assert done.returncode == 1
    assert "Free some disk space" in done.stderr
    assert saved_bytes(root) == old


def test_exit_codes(tmp_path):
    write(tmp_path, {"bad.json": "{", "list.json": "[]"})
    assert run_cli("build", "--engine", "steam").returncode == 2
    assert run_cli("frobnicate").returncode == 2
    unreadable = run_cli("validate", tmp_path / "bad.json")
    assert (unreadable.returncode, "line 1" in unreadable.stderr) == (1, True)
    fatal = run_cli("validate", tmp_path / "list.json", "--json")
    assert (fatal.returncode, json.loads(fatal.stdout)["fatal"]) == (1, "invalid_project")


def test_an_inline_build_imports_no_heavy_library(tmp_path):
    root = make_repo(tmp_path, SHOP)
    done = run_cli("build", root, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "msgspec" in imported
    assert imported.isdisjoint({"prefect", "anthropic", "pydantic"})
