"""The rules that docs/adding-a-framework.md writes work as that page says."""

import sys

import pytest

import insight
from insight.analysis._frameworks import python, rule_book
from support.building import Graph, build_repo
from support.manual import files_in
from support.repos import make_repo

RULES = files_in("adding-a-framework", "python")["bottle.py"]
CODE = files_in("adding-a-framework", "py")


@pytest.fixture
def rules(tmp_path, monkeypatch):
    """The file of a framework's rules, for a test to write."""
    monkeypatch.setattr(python, "__path__", [*python.__path__, str(tmp_path)])
    rule_book.cache_clear()
    yield tmp_path / "bottle.py"
    sys.modules.pop(f"{python.__name__}.bottle", None)
    rule_book.cache_clear()


def test_the_example_finds_its_route(tmp_path, rules):
    rules.write_text(RULES)

    assert build_repo(tmp_path / "repo", CODE).routes == {"GET /staff/orders/<id>": "order"}


def test_a_rule_that_raises_costs_only_the_findings_of_that_file(tmp_path, rules):
    rules.write_text(RULES.replace("call[1].identity", "call.arguments[9]"))
    sound = "import bottle\napp = bottle.Bottle()\n@app.get('/up')\ndef up(): ...\n"
    files = CODE | {"health.py": sound, "tests/test_shop.py": CODE["shop.py"]}
    root = make_repo(tmp_path / "repo", files)

    report = insight.build(root, insight.BuildOptions(engine="inline"))

    assert Graph(root).routes == {"GET /up": "up"}
    assert "shop.py:order" in Graph(root).nodes
    assert [each.path for each in report.application.unread] == ["shop.py", "tests/test_shop.py"]
    assert "(IndexError: list index out of range)" in report.application.unread[0].reason
