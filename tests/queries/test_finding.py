"""Naming a node, `search` and `explore`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight import InsightError
from insight.knowledge.queries import Codebase, UnknownNodeError


@pytest.mark.parametrize(
    "text",
    [
        "function:shop/cart.py:Cart.total",
        "total",
        "total()",
        "Cart.total",
        "cart.TOTAL",
        "Cart::total",
        "shop.cart.Cart.total",
        "shop/cart.py:total",
        "shop\\cart.py::Cart::total",
        "cart.py:8",
    ],
)
def test_a_node_can_be_named_in_many_ways(code, text):
    assert code.resolve(text).id == "function:shop/cart.py:Cart.total"


def test_a_path_may_start_at_the_working_directory(code_of, tmp_path, monkeypatch):
    code = code_of({"a/util.py": "", "b/util.py": ""})
    monkeypatch.chdir(tmp_path / "project/b")
    assert code.resolve("util.py").id == "file:b/util.py"


def test_an_ambiguous_name_lists_its_candidates_with_the_most_used_first(code):
    with pytest.raises(UnknownNodeError, match="ambiguous") as raised:
        code.callers("net")
    assert [each.name for each in raised.value.candidates] == ["Cart.net", "GiftCart.net"]


@pytest.mark.parametrize(
    ("typed", "near"), [("wraping", "wrapping"), ("tests/", "tests/conftest.py")]
)
def test_an_unknown_name_suggests_near_ones(code, typed, near):
    with pytest.raises(UnknownNodeError, match="Did you mean") as raised:
        code.explain(typed)
    assert raised.value.candidates[0].name == near


def test_a_namesake_in_tests_gives_way_and_is_mentioned(code_of):
    code = code_of({"a.py": "def load(): ...\n", "tests/test_a.py": "def load(): ...\n"})
    answer = code.callers("load")
    assert answer.node.file_path == "a.py"
    assert "also fits 1 in tests" in answer.to_text()


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("price tag", "byPriceTag"),
        ("how are payments taken from customers", "checkout"),
        ("which duty is owed", "rate"),
        ("a baskett", "Cart"),
        ("wrap", "wrapping"),
        ("total", "Cart.total"),
        ("订单", "计算"),
        ("配送", "ship"),
    ],
)
def test_search_splits_stems_forgives_and_reads_chinese_and_japanese(code, question, first):
    assert code.search(question).results[0].name == first


def test_of_equal_matches_the_most_used_comes_first_and_tests_last(code_of):
    code = code_of({
        "a.py": "def parse(): ...\n",
        "b.py": "def parse(): ...\n",
        "c.py": "from b import parse\n\ndef go():\n    parse()\n",
        "_tests/test_a.py": "def parse(): ...\n",
    })  # fmt: skip
    found = [each.file_path for each in code.search("parse").results if each.name == "parse"]
    assert found == ["b.py", "a.py", "_tests/test_a.py"]


def test_a_search_that_is_cut_or_empty_says_so(code):
    answer = code.search("cart", limit=2)
    assert f"(2 of {answer.total})" in answer.to_text()
    assert "Nothing matches" in code.search("zzzzqq").to_text()
    with pytest.raises(InsightError, match="at most 100,000 characters"):
        code.search("a" * 100_001)


def test_any_text_is_a_search_or_a_name_and_never_syntax(shop):
    pieces = st.sampled_from([*"\"'*:^()-\\/.\0 \ud800", " NEAR ", " OR ", "cart", "é", "计", "9"])

    @given(st.lists(pieces, max_size=8).map("".join))
    def check(text):
        answer = code.search(text)
        assert answer.total == code.explore(text).total >= len(answer.results)
        assert code.locate(f"cart\n{text}").results
        try:
            assert code.resolve(text).id
        except UnknownNodeError as error:
            assert len(error.candidates) <= 15

    with Codebase.open(shop) as code:
        check()


def test_explore_gives_source_links_and_users(code):
    answer = code.explore("how are the prices added up with duty")
    found = {each.name: each for each in answer.results}
    assert found["Cart.total"].source.lines[-1].strip() == "return self.net() * rate()"
    assert "checkout" in [each.name for each in found["Cart.total"].users]
    assert "Cart.total calls rate  shop/cart.py:8" in answer.to_text()


@pytest.mark.parametrize("tokens", [500, 1500, 4000])
def test_explore_keeps_to_its_budget(code_of, tokens):
    body = "".join(
        f"    value_{n} = 'a rather long line of source, number {n}'\n" for n in range(200)
    )
    code = code_of({"a.py": "".join(f"def parse_{n}():\n{body}" for n in range(12))})
    answer = code.explore("parse", tokens=tokens)
    assert tokens / 2 < len(json.dumps(answer.to_json(), indent=2)) / 3.5 <= tokens
    assert "more of 201 lines" in answer.to_text()
