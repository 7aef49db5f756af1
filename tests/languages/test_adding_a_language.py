"""The language that docs/adding-a-language.md builds works as that page says."""

import re
from pathlib import Path

from insight.analysis import _languages
from support.building import build_repo

PAGE = Path(__file__).parents[2] / "docs" / "adding-a-language.md"


def files_in(language):
    """The page's code blocks, by the file name in their first line."""
    blocks = re.findall(rf"```{language}\n\S+ (\S+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    return {Path(path).name: code for path, code in blocks}


def test_the_example_links_its_two_files(tmp_path, monkeypatch):
    package = tmp_path / "languages" / "lua"
    package.mkdir(parents=True)
    for name, code in files_in("python").items():
        (package / name).write_text(code, "utf-8")
    monkeypatch.setattr(_languages, "__path__", [*_languages.__path__, str(package.parent)])
    monkeypatch.setitem(_languages._PACKAGES, "lua", "lua")

    graph = build_repo(tmp_path / "repo", files_in("lua"))

    assert graph.edges("imports") == {("main.lua", "shapes.lua")}
    assert graph.edges("calls") == {
        ("main.lua", "main.lua:report"),
        ("main.lua:report", "shapes.lua:area"),
    }
