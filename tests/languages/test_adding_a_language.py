"""The language that docs/adding-a-language.md builds works as that page says."""

from insight.analysis import _languages
from support.building import build_repo
from support.manual import files_in


def test_the_example_links_its_two_files(tmp_path, monkeypatch):
    package = tmp_path / "languages" / "lua"
    package.mkdir(parents=True)
    for name, code in files_in("adding-a-language", "python").items():
        (package / name).write_text(code, "utf-8")
    monkeypatch.setattr(_languages, "__path__", [*_languages.__path__, str(package.parent)])
    monkeypatch.setitem(_languages._PACKAGES, "lua", "lua")

    graph = build_repo(tmp_path / "repo", files_in("adding-a-language", "lua"))

    assert graph.edges("imports") == {("main.lua", "shapes.lua")}
    assert graph.edges("calls") == {
        ("main.lua", "main.lua:report"),
        ("main.lua:report", "shapes.lua:area"),
    }
