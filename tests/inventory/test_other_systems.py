"""What Windows and macOS need, as far as it runs anywhere. benchmarks/platforms.py has the rest."""

import os

import pytest

from insight._system import windows_names
from insight.analysis._inventory.letter_case import merged_paths
from support.building import build_repo
from support.repos import write


@pytest.mark.parametrize("path", ["..\\outside.py", "C:a.py", "a.py:stream", "a?.py", "a\0"])
def test_windows_refuses_names_that_lead_elsewhere(path):
    assert windows_names.is_allowed("src/añadida.py")
    assert not windows_names.is_allowed(path)


@pytest.mark.parametrize(
    ("path", "literal"),
    [("C:/a/aux.py", r"\\?\C:\a\aux.py"), (r"\\host\share\a", r"\\?\UNC\host\share\a")],
)
def test_windows_is_given_paths_that_it_takes_as_they_are(path, literal):
    assert windows_names.literal(path) == literal == windows_names.literal(literal)


def test_names_that_differ_in_case_are_two_files_where_the_disk_says_so(tmp_path):
    graph = build_repo(tmp_path, {"Cart.py": "def a(): ...\n", "cart.py": "def b(): ...\n"})
    assert {"Cart.py:a", "cart.py:b"} <= set(graph.nodes)


def test_they_are_one_file_where_the_disk_ignores_case(tmp_path, monkeypatch):
    write(tmp_path, {"src/cart.py": "", "other.py": ""})
    exists = os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: exists(str(path).lower()))
    tracked = ["Src/cart.py", "other.py", "src/Cart.py", "src/cart.py"]
    assert merged_paths(tmp_path, tracked) == {
        "Src/cart.py": "src/cart.py",
        "src/Cart.py": "src/cart.py",
    }
