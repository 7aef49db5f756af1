"""The code cells of Jupyter notebooks."""

import json

import pytest

from support.building import build_repo, run_cli


def notebook(*cells, language="python", indent=1):
    listed = [
        {
            "cell_type": "markdown" if each.startswith("# ") else "code",
            "outputs": [{"data": {"source": ["def shown(): ..."]}}],
            "source": each.splitlines(keepends=True),
        }
        for each in cells
    ]
    return json.dumps(
        {"cells": listed, "metadata": {"kernelspec": {"language": language}}}, indent=indent
    )


STUDY = notebook(
    "%matplotlib inline\n!pip install \\\n  tides\nfrom tides import smooth\nsmooth?",
    "# Notes\ndef prose(): ...",
    "%%bash\nfor a in *; do echo; done",
    'def prepare(rows):\n    files = !ls\n    return "é", smooth(rows)',
    "%%time\n%time prepare([])",
)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {
        "lab/tides.py": "def smooth(rows): ...\n",
        "lab/study.ipynb": STUDY,
        "dense.ipynb": notebook("def a(): ...", "def b():\n    a()", indent=None),
        "other.ipynb": notebook("f <- function() 1", language="R"),
        "broken.ipynb": '{"cells": [1]',
    }
    return build_repo(tmp_path_factory.mktemp("notebooks"), files)


def test_code_cells_are_one_module(graph):
    assert graph.targets("lab/study.ipynb", "imports") == {"lab/tides.py"}
    assert graph.targets("lab/study.ipynb", "contains") == {"lab/study.ipynb:prepare"}
    assert graph.links("calls") == {
        ("lab/study.ipynb", "prepare"),
        ("prepare", "smooth"),
        ("b", "a"),
    }


def test_places_are_those_of_the_file(graph):
    lines = STUDY.split("\n")
    assert "def prepare" in lines[graph.nodes["lab/study.ipynb:prepare"]["lineRange"][0] - 1]
    uses = json.loads(run_cli("references", "prepare", "--json", cwd=graph.root).stdout)["results"]
    assert [lines[each["line"] - 1][each["column"] - 1 :][:9] for each in uses] == ["prepare(["]


def test_what_is_not_read_is_reported(graph):
    assert graph.skipped.keys() == {"dense.ipynb", "other.ipynb", "broken.ipynb"}
    assert "line numbers" in graph.skipped["dense.ipynb"]
