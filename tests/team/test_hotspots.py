"""`insight hotspots`."""

import json

import insight
from support.commands import command
from support.repos import commit, git, make_repo, write

BUSY = '''
def plain():
    """Says if and or for, which are no branches here."""

def tangled(a, b):
    if a and b:  # or if
        return [x for x in a]
'''


def hotspots(root, *arguments):
    insight.build(root, insight.BuildOptions(engine="inline"))
    return json.loads(command("hotspots", *arguments, "--root", root, "--json"))


def test_ranking_owners_coupling_and_a_shallow_clone(tmp_path):
    owners = "* @all\r\n/app/* @top # Not below.\r\n*.ts @web @ui\r\n/app/calm.py\r\n"
    texts = {"old.py": BUSY, "sub/user.py": "import größe\n", "form.ts": "let a\n"}
    files = {f"app/{name}": text for name, text in texts.items()}
    top = make_repo(tmp_path / "top", files | {".github/CODEOWNERS": owners, "app/calm.py": ""})
    root = top / "app"
    for number in range(3):
        write(root, {name: text + "\n" * (number + 1) for name, text in texts.items()})
        commit(top)
    git(root, "mv", "old.py", "größe.py")
    commit(top)

    answer = hotspots(root)
    keys = ("name", "commits", "complexity", "dependants", "owners", "mostComplex")
    assert [[each[key] for key in keys] for each in answer["results"]] == [
        ["größe.py", 5, 4, 1, ["@top"], "tangled"],
        ["form.ts", 4, 1, 0, ["@web", "@ui"], ""],
        ["sub/user.py", 4, 1, 0, ["@all"], ""],
        ["calm.py", 1, 1, 0, [], ""],
    ]
    assert (answer["results"][0]["score"], answer["isShallow"]) == (100, False)
    assert [list(each.values()) for each in answer["couplings"]] == [
        ["form.ts", "sub/user.py", 4, 1.0],
        ["form.ts", "größe.py", 4, 0.8],
    ]
    recent = hotspots(root, "sub", "--commits", 2)
    assert [(each["name"], each["commits"]) for each in recent["results"]] == [("sub/user.py", 1)]
    assert "Older commits" in recent["notices"][0]

    git(tmp_path, "clone", "-q", "--depth", "1", top.as_uri(), "shallow")
    shallow = hotspots(tmp_path / "shallow")
    assert shallow["isShallow"] and "--unshallow" in shallow["notices"][0]


def test_a_folder_with_no_history_is_an_error(tmp_path):
    insight.build(write(tmp_path, {"a.py": ""}), insight.BuildOptions(engine="inline"))
    assert "no git history" in command("hotspots", "--root", tmp_path, status=1)
