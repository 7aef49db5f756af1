import random
import re

import pytest

from insight.analysis._inventory import locate
from insight.analysis._inventory.ignore_file import ensure_ignore_file
from insight.analysis._inventory.scan import take_inventory
from support.building import build_repo
from support.repos import git, make_repo, write

RULES = ".agentteam-insightignore"
INNER_RULES = f".agentteam-insight/{RULES}"


@pytest.fixture(params=[make_repo, write], ids=["git", "plain"])
def make(request):
    return request.param


def inventory(root):
    return take_inventory(locate(root))


def paths(root):
    return [file.path for file in inventory(root).files if file.path != RULES]


def empty(names):
    return dict.fromkeys(names.split(), "")


def test_later_rules_win_in_any_case_and_encoding(tmp_path, make):
    make(tmp_path, empty("a.py A.LOG b.log docs/a.md Docs/b.md É.txt x.PNG"))
    inner = "\ufeffDOCS/\r\n!*.log\r\né.txt  \r\n*.png\r\n".encode()
    write(tmp_path, {INNER_RULES: inner, RULES: "b.log\n!docs/b.md".encode("utf-16")})
    assert paths(tmp_path) == ["A.LOG", "Docs/b.md", "a.py"]
    counts = inventory(tmp_path)
    assert (counts.filtered_by_ignore, counts.ignored_by_default) == (2, 2)


def test_only_a_rule_that_names_an_ignored_folder_reaches_inside(tmp_path, make):
    make(tmp_path, empty("vendor/ours/a.js vendor/ours/a.png vendor/b.js node_modules/c.js"))
    write(tmp_path, {RULES: "!*.js\n!vendor/ours/\n"})
    assert paths(tmp_path) == ["vendor/ours/a.js"]


def test_nothing_brings_back_secrets_or_output(tmp_path, make):
    make(tmp_path, empty("a.py .env .agentteam-insight/meta.json pkg/.agentteam-insight/meta.json"))
    write(tmp_path, {RULES: "!*\n!.env\n!.git/\n!.agentteam-insight/**\n"})
    assert paths(tmp_path) == ["a.py"]


def test_hidden_source_is_reported_with_a_line_that_works(tmp_path):
    source = empty("src/build/a.py src/build/b.py [id]/Out/c.ts vendor/x/dist/d.js e.generated.ts")
    source |= {"odd \n/target/f.rs": ""}
    make_repo(tmp_path, source | empty("dist/notes.txt src/build/logo.png"))
    write(tmp_path, empty("obj/untracked.cs"))
    reasons = {skipped.path: skipped.reason for skipped in inventory(tmp_path).skipped}
    assert len(reasons) == 5
    assert reasons["src/build/"] == (
        "2 source files hidden by the default rule build/; "
        "to include, add `!/src/build/` to .agentteam-insightignore"
    )
    write(tmp_path, {RULES: "\n".join(re.findall("`(.*)`", "\n".join(reasons.values())))})
    assert paths(tmp_path) == sorted(source)
    assert inventory(tmp_path).skipped == []


def test_outside_git_a_possible_package_is_reported_until_the_user_decides(tmp_path):
    write(tmp_path, empty("src/build/a.py node_modules/b.js"))
    assert [skipped.path for skipped in inventory(tmp_path).skipped] == ["src/build/"]
    write(tmp_path, {RULES: "build/"})
    assert inventory(tmp_path).skipped == []


def test_bad_patterns_are_reported_and_the_rest_apply(tmp_path):
    rules = ["!", "a\\", "[z-a]", "**/a/" * 9, "*a" * 40 + "*b", "b.py"]
    write(tmp_path, {RULES: "\n".join(rules), "a" * 200: "", "b.py": ""})
    assert paths(tmp_path) == ["a" * 200]
    assert [skipped.reason[:6] for skipped in inventory(tmp_path).skipped] == [
        f"line {number}" for number in (1, 2, 3, 4)
    ]


def test_a_linked_ignore_file_is_not_followed(tmp_path):
    write(tmp_path, {"rules": "*", "root/a.py": ""})
    (tmp_path / "root" / RULES).symlink_to("../rules")
    assert paths(tmp_path / "root") == ["a.py"]


def test_the_walk_agrees_with_git(tmp_path):
    rng = random.Random(1)
    folders = ["", "a/", "ab/", "a/b/", "a/b/a/", "b/a/"]
    files = empty(" ".join(f + name for f in folders for name in ("x.py", "ab.c.py", "B", "aba")))
    plain, repo = write(tmp_path / "plain", files), write(tmp_path / "repo", files)
    git(repo, "init", "-q")
    words = ["a", "b", "*", "**", "*.py", "*.c.py", "a*", "*a*b*", "?b", "[ab]", "[!a]*", "x.py"]

    def pattern():
        body = "/".join(rng.choices(words, k=rng.randint(1, 3)))
        return rng.choice(["", "", "/", "!", "!/"]) + body + rng.choice(["", "", "/"])

    for _ in range(150):
        rules = {f"{f}.gitignore": "\n".join(pattern() for _ in range(3)) for f in ("", "a/")}
        assert paths(write(plain, rules)) == paths(write(repo, rules)), rules


def test_the_starter_file_only_suggests_and_is_made_once(tmp_path):
    make_repo(tmp_path, empty("Tests/a.py b.py") | {".gitignore": "/dist\r\n*.bak\r\n# note\r\n"})
    assert ensure_ignore_file(locate(tmp_path))
    lines = (tmp_path / INNER_RULES).read_text().splitlines()
    assert all(line.startswith("#") for line in lines if line)
    assert {"# *.bak", "# /Tests/", "# test_*.py"} <= set(lines)
    assert "# /dist" not in lines
    write(tmp_path, {INNER_RULES: "b.py"})
    assert not ensure_ignore_file(locate(tmp_path))
    assert paths(tmp_path) == ["Tests/a.py"]


def test_default_rules_spare_folders_that_they_are_not_meant_for(tmp_path):
    kept = ["app/License/a.py", "Shop.Pdf/A.cs", "Geo.Map/B.cs", "src/main/java/port/out/C.java"]
    hidden = ["LICENSE", "app/License/b.pdf", "out/src/main/java/D.java", "src/build/e.py"]
    graph = build_repo(tmp_path, dict.fromkeys(kept + hidden, "\n"))
    assert sorted(graph.nodes) == sorted(kept)
