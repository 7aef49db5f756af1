"""The rules that docs/adding-a-framework.md writes work as that page says."""

import sys

from insight.analysis._frameworks import python, rule_book
from support.building import build_repo
from support.manual import files_in


def test_the_example_finds_its_route(tmp_path, monkeypatch, request):
    (tmp_path / "bottle.py").write_text(files_in("adding-a-framework", "python")["bottle.py"])
    monkeypatch.setattr(python, "__path__", [*python.__path__, str(tmp_path)])
    monkeypatch.delitem(sys.modules, f"{python.__name__}.bottle", raising=False)
    rule_book.cache_clear()
    request.addfinalizer(rule_book.cache_clear)

    graph = build_repo(tmp_path / "repo", files_in("adding-a-framework", "py"))

    assert graph.routes == {"GET /staff/orders/<id>": "order"}
