"""`diff`."""

import json
import shutil

import pytest

from insight import InsightError
from support.building import OUTPUT, rebuild
from support.repos import commit, git, write


def edit(root, path, old, new):
    text = (root / path).read_text()
    assert old in text
    (root / path).write_text(text.replace(old, new))


def changes(answer):
    return {each["name"]: each["status"] for each in answer["changed"]}


def names(entries):
    return [each["name"] for each in entries]


def test_only_the_symbol_with_the_changed_line_has_changed(own_shop, run):
    edit(own_shop, "shop/tax.py", "1.2", "1.3\n\n")
    answer = run(own_shop, "diff", "--json")
    assert changes(answer) == {"rate": "modified"}
    assert names(answer["affected"]) == ["Cart.total", "checkout", "GET /checkout"]
    assert names(answer["tests"]["results"]) == ["test_total", "test_checkout"]
    assert answer["staleFiles"] == ["shop/tax.py"]
    arguments = run(own_shop, "diff", "--pytest").split()
    assert arguments == ["tests/test_cart.py::test_total", "tests/test_web.py"]

    overlay = json.loads((own_shop / OUTPUT / "diff-overlay.json").read_bytes())
    assert overlay["changedFiles"] == ["shop/tax.py"]
    assert "function:shop/tax.py:rate" in overlay["changedNodeIds"]
    assert "function:shop/cart.py:Cart.total" in overlay["affectedNodeIds"]


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_callers_of_a_removed_function_are_affected(own_shop, run, is_rebuilt):
    edit(own_shop, "shop/tax.py", "def rate(", "def duty(")
    write(own_shop, {"shop/new.py": "x = 1\n", "shop/hen.py": None})
    if is_rebuilt:
        rebuild(own_shop)
    answer = run(own_shop, "diff", "--json")
    assert changes(answer) == {
        "rate": "removed",
        "duty": "added",
        "shop/new.py": "added",
        "shop/hen.py": "removed",
    }
    assert "Cart.total" in names(answer["affected"])
    assert any("not in the graph" in each for each in answer["notices"]) != is_rebuilt


def test_a_branch_is_compared_with_where_it_began(own_shop, run):
    shutil.rmtree(own_shop / OUTPUT)
    git(own_shop, "branch", "work")
    edit(own_shop, "shop/tax.py", "1.2", "1.3")
    commit(own_shop)
    git(own_shop, "checkout", "-q", "work")
    edit(own_shop, "shop/cart.py", "return 2", "return 3")
    commit(own_shop)
    rebuild(own_shop)
    assert "No analysed file differs" in run(own_shop, "diff")
    text = run(own_shop, "diff", "main", "--markdown")
    assert "### Changed (1)\n\n- modified `wrapping` (`shop/cart.py:17`)" in text
    assert "`test_parcel`" in text.partition("### Tests to run")[2]


def test_line_endings_and_a_byte_order_mark_are_no_change(own_shop, run):
    path = own_shop / "shop/tax.py"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert run(own_shop, "diff", "--json")["changed"] == []


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", "main..other"])
def test_what_is_not_one_commit_is_refused(code, revision):
    with pytest.raises(InsightError, match="is not a commit"):
        code.diff(revision)


def test_outside_git_it_says_what_to_use(tmp_path, run):
    rebuild(write(tmp_path, {"a.py": "x = 1\n"}))
    assert "insight impact" in run(tmp_path, "diff", status=1)
