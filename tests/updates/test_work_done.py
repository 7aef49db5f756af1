"""What an update does not do again, what it reports, and how it recovers."""

import shutil

import pytest

import insight
from insight.knowledge.queries import Codebase
from support.building import OUTPUT, build_repo, rebuild, saved_bytes
from support.repos import git, write
from support.variants import FIRST, VERSIONS


@pytest.fixture
def root(tmp_path):
    return build_repo(tmp_path / "project", FIRST).root


@pytest.mark.parametrize(
    ("path", "version", "parsed", "relinked", "action"),
    [
        ("tests/test_app.py", 1, 1, 1, "PARTIAL_UPDATE"),
        ("pkg/base.py", 1, 1, 1, "SKIP"),  # Its users cannot tell that lines have moved.
        ("pkg/base.py", 2, 1, 3, "PARTIAL_UPDATE"),  # Itself, make.py and app.py.
        ("web/tsconfig.json", 1, 1, 2, "PARTIAL_UPDATE"),  # Itself and main.ts.
        ("lib2/extra.py", 1, 0, 0, "ARCHITECTURE_UPDATE"),  # Nothing could import it.
        ("j/a/Tool.java", 1, 1, 2, "PARTIAL_UPDATE"),
    ],
)
def test_only_what_could_differ_is_done_again(root, path, version, parsed, relinked, action):
    write(root, {path: VERSIONS[path][version]})
    report = rebuild(root).report
    assert (report.parsed, report.relinked, report.action) == (parsed, relinked, action)
    assert report.saved
    assert not list((root / OUTPUT).glob(".trash-*"))[1:]


LIBRARY = """from other import *
class A:
    def go(self): ...
class B:
    def go(self): ...
def make():
    x = A()
    y = B()
    return x
"""
USER = {
    "user.py": "import lib\nlib.make().go()\nlib.late()\nlib.shared()\n",
    "other.py": "def shared(): ...\n",
}


@pytest.mark.parametrize(
    ("old", "new", "user_can_tell"),
    [
        ("    y = B()", "    y = A()\n    y.go()", False),
        ("def make", "def unasked(): make()\ndef make", False),
        ("    y = B()", "    x = B()", True),
        ("    y = B()", "    if A: x = B()", True),
        ("def make", "A = B\ndef make", True),
        ("def make", "def late(): ...\ndef make", True),
        ("def make", "def shared(): ...\ndef make", True),
        ("from other import *", "", True),
    ],
)
def test_a_user_is_relinked_only_if_it_could_tell(tmp_path, old, new, user_can_tell):
    root = build_repo(tmp_path / "a/project", USER | {"lib.py": LIBRARY}).root
    edited = {"lib.py": LIBRARY.replace(old, new)}
    write(root, edited)
    assert rebuild(root).report.relinked == 1 + user_can_tell
    assert saved_bytes(root) == saved_bytes(build_repo(tmp_path / "b/project", USER | edited).root)


def test_a_name_that_comes_and_goes_is_linked_whenever_it_is_there(tmp_path):
    root = build_repo(tmp_path / "project", USER | {"lib.py": LIBRARY}).root
    for is_there in (True, False, True, False, True):
        write(root, {"lib.py": LIBRARY + "def late(): ...\n" * is_there})
        rebuild(root)
        callees = Codebase.open(root).callees("user.py").to_json()["results"]
        assert ("function:lib.py:late" in [each["id"] for each in callees]) == is_there


def test_a_user_of_a_large_barrel_depends_only_on_the_files_that_have_its_names(tmp_path):
    files = {
        "index.ts": "".join(f'export * from "./part{n}";\n' for n in range(20)),
        "user.ts": 'import { wanted } from "./index";\nwanted();\n',
        "inner.ts": 'export * from "./part3";\n',
        **{f"part{n}.ts": f"export function own{n}() {{}}\n" for n in range(20)},
        "part3.ts": 'export * from "./inner";\n',
    }
    root, wanted = build_repo(tmp_path / "project", files).root, "export function wanted() {}\n"
    for edit, reached, relinked in [
        ({"part9.ts": files["part9.ts"] + wanted}, ["part9.ts"], 2),
        ({"part1.ts": "export class Other {}\n"}, ["part9.ts"], 1),
        ({"inner.ts": files["inner.ts"] + wanted}, ["inner.ts"], 2),
        ({"inner.ts": None}, ["part9.ts"], 2),
        ({"part9.ts": files["part9.ts"]}, [], 2),
    ]:
        write(root, edit)
        assert rebuild(root).report.relinked == relinked
        callees = Codebase.open(root).callees("user.ts").to_json()["results"]
        assert [each["filePath"] for each in callees if each["name"] == "wanted"] == reached


def test_a_type_with_methods_in_many_files_is_read_only_where_they_are_wanted(tmp_path):
    def method(name, body=""):
        return f"package api\nfunc (c *Client) {name}() {{ {body} }}\n"

    files = {f"op{n}.go": method(f"Op{n}") for n in range(20)}
    files |= {
        "client.go": "package api\ntype Client struct{}\n",
        "use.go": method("Use", "c.Late()"),
    }
    root = build_repo(tmp_path / "project", files).root
    # Each count includes the type's own file, as its methods decide which interfaces it implements.
    for edit, reached, relinked in [
        ({"op3.go": method("Late")}, ["op3.go"], 3),
        ({"op4.go": method("Other")}, ["op3.go"], 2),
        ({"op3.go": method("Op3"), "op5.go": method("Late")}, ["op5.go"], 4),
    ]:
        write(root, edit)
        assert rebuild(root).report.relinked == relinked
        callees = Codebase.open(root).callees("Client.Use").to_json()["results"]
        assert [each["filePath"] for each in callees] == reached


def test_callers_left_pointing_at_nothing_are_reported(root):
    write(root, {"pkg/base.py": VERSIONS["pkg/base.py"][2]})
    (orphan,) = rebuild(root).report.orphaned_calls
    assert (orphan.path, orphan.reason) == ("app.py", "line 4: main called Base.run (pkg/base.py)")
    write(root, {"pkg/base.py": VERSIONS["pkg/base.py"][0]})
    assert rebuild(root).report.orphaned_calls == []


@pytest.mark.parametrize("damage", ["missing", "truncated", "foreign"])
@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("cache/store.sqlite", "cache"),
        ("fingerprints.json", "fingerprints.json"),
        ("meta.json", "meta.json"),
        ("knowledge-graph.json", "graph"),
    ],
)
def test_recovery_says_why(root, tmp_path, name, word, damage):
    right, path = saved_bytes(root), root / OUTPUT / name
    if damage == "missing":
        path.unlink()
    elif damage == "truncated":
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    else:
        shutil.copy(build_repo(tmp_path / "other", {"x.py": ""}).root / OUTPUT / name, path)
    report = rebuild(root).report
    assert word in " ".join([report.reason, *report.notices])
    assert saved_bytes(root) == right
    assert rebuild(root).report.notices == []


def test_a_graph_checked_out_with_crlf_is_still_current(root, tmp_path):
    for path in (root / OUTPUT).glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert rebuild(root).report.reason == "no file has changed"
    edit = {"app.py": "def other(): ..."}
    write(root, edit)
    rebuild(root)
    assert saved_bytes(root) == saved_bytes(build_repo(tmp_path / "b/project", FIRST | edit).root)


def test_an_answer_says_when_entries_of_the_graph_were_invalid(root):
    path = root / OUTPUT / "knowledge-graph.json"
    path.write_text(path.read_text().replace('"forward"', '"sideways"', 2))
    assert any("left out (2)" in each for each in Codebase.open(root).search("run").notices)


def test_a_damaged_config_is_reported(root):
    write(root, {f"{OUTPUT}/config.json": '{"outputLanguage": "ja",}'})
    assert "config.json is not a valid JSON object" in rebuild(root).report.notices[0]


def test_a_new_extractor_reads_everything_again(root, monkeypatch):
    monkeypatch.setattr("insight.storage._versions.code_version", lambda *_: "next")
    report = rebuild(root).report
    assert report.parsed == len(FIRST)
    assert "another version" in report.notices[0]


def test_history_is_never_needed(root):
    shutil.rmtree(root / ".git")
    git(root, "init", "-q")
    write(root, {"tests/test_app.py": VERSIONS["tests/test_app.py"][1]})
    assert rebuild(root).report.parsed == 1


@pytest.mark.parametrize("moment", ["scan", "link", "save"])
@pytest.mark.parametrize("path", ["pkg/base.py", "web/tsconfig.json"])
@pytest.mark.parametrize("undone", [False, True])
def test_a_file_edited_during_a_build_is_seen_by_the_next(root, tmp_path, moment, path, undone):
    def edit(step, *_):
        if step == moment:
            write(root, {path: VERSIONS[path][2]})

    insight.build(root, insight.BuildOptions(full=True, engine="inline"), progress=edit)
    final = {path: VERSIONS[path][0 if undone else 2]}
    if undone:
        write(root, final)
    rebuild(root)
    assert saved_bytes(root) == saved_bytes(build_repo(tmp_path / "b/project", FIRST | final).root)


def test_a_new_wrapper_relinks_only_those_who_call_it(tmp_path):
    client = "import requests\ndef fetch(url):\n    {}\ndef other(url): ...\n".format
    users = {
        f"uses_{name}.py": f"import client\nclient.{name}('/items')\n"
        for name in ("fetch", "other")
    }
    root = build_repo(tmp_path / "project", users | {"client.py": client("print(url)")}).root
    write(root, edited := {"client.py": client("requests.get(url)")})
    report = rebuild(root).report
    assert (report.relinked, report.application.unmatched_requests) == (2, 1)
    assert saved_bytes(root) == saved_bytes(build_repo(tmp_path / "b/project", users | edited).root)
