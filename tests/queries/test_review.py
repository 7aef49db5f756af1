"""`diff --markdown`, and a project that is several repositories."""

from insight.knowledge.queries import Codebase
from support.building import rebuild
from support.prose import edit
from support.repos import commit, git, make_repo, write

RULE = '[[rules]]\nname = "tax <b>"\nfrom = ["shop/tax.py"]\nforbid = ["shop/hen.py"]\n'
API = {
    "pyproject.toml": '[project]\nname = "api"\n',
    ".gitignore": "scratch.py\n",
    "app.py": """
        from flask import Flask
        from money import rate

        app = Flask(__name__)

        @app.get("/api/prices")
        def prices():
            return rate()
    """,
}
LIBRARY = {
    "pyproject.toml": '[project]\nname = "money"\n',
    "money/__init__.py": "def rate():\n    return 1\n",
}
WEB = {
    "package.json": '{"name": "web"}',
    "scratch.py": "x = 1\n",
    "load.js": 'export function load() {\n  return fetch("/api/prices")\n}\n',
}


def test_a_review_starts_with_what_is_risky(own_shop, run):
    edit(own_shop, "shop/tax.py", "def rate():", "from . import hen\n\ndef rate(land):")
    edit(own_shop, "shop/web.py", "fruit.price", "fruit.cost")
    edit(own_shop, "shop/cart.py", "def wrapping():\n    return 2", "")
    write(own_shop, {"insight.toml": RULE})
    with Codebase.open(own_shop) as code:
        unbuilt = code.diff(review=True).review
    assert "calls the removed wrapping" in [each.reason for each in unbuilt.broken]

    rebuild(own_shop)
    text = run(own_shop, "diff", "--markdown")
    parts = {each.partition(" ")[0]: each for each in text.split("\n### ")}
    assert parts["Riskiest"].split("\n")[2] == (
        "- modified `rate` (`shop/tax.py:5`). New signature. Dependants: 3, of which routes: 1."
    )
    assert "`Cart.total` (`shop/cart.py:8`) calls rate, whose signature" in parts["Callers"]
    assert "`GiftCart.net` (`shop/cart.py:15`) may use the removed wrapping" in parts["Callers"]
    assert r"`shop/tax.py:3` tax \<b\>: It depends on shop/hen.py." in parts["Violations"]
    assert "no test is known to reach (1)\n\n- `byPriceTag`" in text
    assert "- Routes (1): `GET /checkout`" in parts["What"]
    assert '```mermaid\nflowchart LR\n  n0["rate"]' in text
    assert "```sh\npytest tests/" in parts["Commands"]

    write(own_shop, {"insight.toml": "["})
    assert "The rules were not checked" in run(own_shop, "diff", "--markdown")


def test_a_folder_of_clones_is_one_system(tmp_path, run):
    for name, files in {"api": API, "lib": LIBRARY, "web": WEB}.items():
        make_repo(tmp_path / name, files)
    git(tmp_path / "lib", "branch", "release")
    edit(tmp_path, "lib/money/__init__.py", "1", "2")
    commit(tmp_path / "lib")
    graph = rebuild(write(tmp_path, {"api/scratch.py": "x = 1\n", "notes.md": "# Notes\n"}))
    assert {"api/scratch.py", "web/scratch.py"} & graph.nodes.keys() == {"web/scratch.py"}

    assert run(tmp_path, "diff", "--json")["files"] == []
    answer = run(tmp_path, "diff", "release", "--json")
    assert answer["files"] == ["lib/money/__init__.py"]
    affected = [each["name"] for each in answer["affected"]]
    assert affected == ["prices", "GET /api/prices", "load", "api", "web"]
    assert answer["notices"] == [
        "api/ was not compared, since it has no release.",
        "web/ was not compared, since it has no release.",
        "Files in no repository were not compared: 1, such as notes.md.",
    ]
    assert "is not a commit" in run(tmp_path, "diff", "nowhere", status=1)
    hotspots = run(tmp_path, "hotspots", "--json")
    assert hotspots["commitTotal"] == 4
    assert hotspots["results"][0]["filePath"] == "lib/money/__init__.py"


def test_a_submodule_is_compared_with_the_commit_that_its_parent_recorded(tmp_path, run):
    make_repo(tmp_path / "lib", LIBRARY)
    rebuild(make_repo(tmp_path, API))
    assert run(tmp_path, "diff", "--json")["files"] == []
    edit(tmp_path, "lib/money/__init__.py", "1", "2")
    commit(tmp_path / "lib")
    assert [each["name"] for each in run(tmp_path, "diff", "--json")["changed"]] == ["rate"]
