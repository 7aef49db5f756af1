"""File names that could mislead whoever reads an answer."""

from support.building import build_repo, run_cli


def test_a_name_can_neither_start_a_line_nor_reverse_one(tmp_path):
    caller = "from hub import hub\ndef f(): hub()\n"
    build_repo(tmp_path, {"hub.py": "def hub(): ...\n", "a\nb.py": caller, "c\u202ed.py": caller})
    for question in ("callers", "references", "impact"):
        shown = run_cli(question, "hub.py:hub", cwd=tmp_path).stdout
        assert r"a\nb.py" in shown and r"c\u202ed.py" in shown
        assert "a\nb.py" not in shown and "\u202e" not in shown
