"""Summaries, tags and complexity, as a build with no model writes them."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insight.analysis._describe.nodes import describe_file
from insight.analysis._describe.prose import MAX_LENGTH, doc_summary
from insight.analysis._inventory import InventoryFile, classify
from support.building import build_repo

KEY = "AKIA" + "ABCDEFGHIJKLMNOP"
FILES = {
    "shop/__init__.py": "from .cart import Cart\n__all__ = ['Cart']\n",
    "shop/empty/__init__.py": "",
    "shop/cart.py": '''
        # Copyright 2020 Someone. Licensed under the MIT licence.

        import functools

        class Cart(dict):
            """Holds :class:`~shop.items.Item` objects, e.g. books.

            :param owner: who buys
            """

            def __init__(self, owner, currency): ...

            @property
            def total_price(self) -> int: ...

            async def fetch_prices(self, source) -> list:
                """fetch prices"""

        class CartError(ValueError):
            pass

        @functools.cache
        def vat(country): ...
        ''',
    "shop/long.py": "def long():\n" + "    x = 1\n\n" * 60,
    "shop/web.py": """
        from flask import Flask
        app = Flask(__name__)

        @app.get("/cart")
        def show(): ...
        """,
    "tests/test_cart.py": "class TestCart:\n    def test_empty_cart_is_free(self): ...\n",
    "web/map.ts": """
        /**
         * Applies {@link project} to each `value`.
         * @param project the function
         */
        export function map(project: Function) {}
        """,
    "README.md": f"# Shop\n\n[![ci](a.svg)](b)\n\nSells **books** to key {KEY} holders.\n",
    "docs/use.rst": ".. _use:\n\n=====\nUsage\n=====\n\n.. note:: Skip\n\nCall ``buy`` to pay.\n",
    "shop/settings.yaml": "# host is db.internal\nhost: db.internal\n",
    "shop/locale/pt_BR/LC_MESSAGES/app.po": 'msgid ""\nmsgstr ""\n\nmsgid "a"\nmsgstr "b"\n',
    "shop/templates/cart.html": '{% extends "base.html" %}{% block body %}{% endblock %}',
    ".github/workflows/release.yml": "on: push\n",
    "compose.yaml": "services:\n  web:\n    environment: {HOST: db.internal}\n",
}


@pytest.fixture
def graph(tmp_path):
    return build_repo(tmp_path, FILES)


def test_doc_comments_are_quoted_without_markup(graph):
    quoted = {id: n["summary"] for id, n in graph.nodes.items() if n["summarySource"] == "doc"}
    assert quoted == {
        "shop/cart.py:Cart": "Holds Item objects, e.g. books.",
        "web/map.ts:map": "Applies project to each value.",
        "README.md": "Shop: Sells books to key [REDACTED] holders.",
        "docs/use.rst": "Usage: Call buy to pay.",
    }


def test_the_rest_is_derived_from_role_and_signature(graph):
    expected = {
        "shop/cart.py:Cart.__init__": "Constructor of Cart that takes owner and currency.",
        "shop/cart.py:Cart.total_price": "Property of Cart that gives its total price, as int.",
        "shop/cart.py:Cart.fetch_prices": "Async method of Cart that fetches the prices. "
        "Takes source and returns list.",
        "shop/cart.py:CartError": "Error type derived from ValueError.",
        "shop/web.py:GET /cart": "HTTP route GET /cart, handled by show.",
        "shop/__init__.py": "Entry to the shop package, which re-exports Cart.",
        "compose.yaml": "Containers that Compose runs together. It declares web.",
        "shop/empty/__init__.py": "Empty file that marks the empty package.",
        "tests/test_cart.py": "Tests for cart, with 1 test case.",
        "tests/test_cart.py:TestCart.test_empty_cart_is_free": "Test case in TestCart: "
        "empty cart is free.",
        "web/map.ts": "Defines the function map. Applies project to each value.",
        "shop/locale/pt_BR/LC_MESSAGES/app.po": "Translations of 1 message for the pt_BR locale.",
        "shop/templates/cart.html": "Template for cart. "
        "It extends base.html and has the block body.",
    }
    assert {id: graph.nodes[id]["summary"] for id in expected} == expected
    assert graph.nodes["shop/cart.py:vat"]["summary"].startswith("Function (marked @cache) that")
    assert graph.nodes["shop/cart.py"]["summary"].startswith("Defines Cart, ")


def test_no_setting_or_secret_is_quoted(graph):
    saved = json.dumps(graph.json)
    assert "db.internal" not in saved
    assert KEY not in saved


def test_tags_and_complexity(graph):
    for node in graph.nodes.values():
        assert 3 <= len(set(node["tags"]) - {"tested"}) <= 5
        assert all(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", tag) for tag in node["tags"])
    assert {"method", "async", "cart"} <= set(graph.nodes["shop/cart.py:Cart.fetch_prices"]["tags"])
    assert graph.nodes["shop/long.py:long"]["complexity"] == "moderate"
    assert graph.nodes["shop/cart.py:Cart"]["complexity"] == "simple"


@pytest.mark.parametrize(
    ("doc", "summary"),
    [
        ("Adds one. Then two. Then three.", "Adds one. Then two."),
        ("Send it\nover two lines\n\nMore.", "Send it over two lines."),
        ("Read it.\nArgs:\n  x: thing", "Read it."),
        ("Parameters\n----------\nx : int", ""),
        ("pkg.mod\n~~~~~~~\n\nThe real words.", "The real words."),
        ("Returns a {@code List<T>} of <b>all</b>.\n<p>More", "Returns a List<T> of all."),
        ('<summary>Opens <see cref="T:File"/>.</summary><param name="a">A</param>', "Opens File."),
        ("@file a.c\n@brief Ring buffer", "Ring buffer."),
        ("@internal\nHidden helper.", "Hidden helper."),
        ("@param a thing\n\nMore about a.", ""),
        ("See [`Vec`] and [the book](http://x/y_(z)).", "See Vec and the book."),
        ("Takes *args and **kwargs, as in a_b c_d.", "Takes *args and **kwargs, as in a_b c_d."),
        ("Use it thus::\n\n    go()", "Use it thus."),
        ("Copyright (c) 2020 X\n\nTHE SOFTWARE IS PROVIDED AS IS.", ""),
        ("eslint-disable-next-line no-shadow", ""),
        ("TODO: remove", ""),
        ("x = compute(1)", ""),
        ("读取文件。返回内容。第三句。", "读取文件。返回内容。"),
        ("读取文件", "读取文件。"),
        ("Compare, i.e. Order. Version 1.2 only. No.", "Compare, i.e. Order. Version 1.2 only."),
    ],
)
def test_doc_styles(doc, summary):
    assert doc_summary(doc) == summary


PIECES = [*"`*_[](){}<>#-=:.|@\\ \n\t。é", "word ", "\n\n", "---", "<!--", "```", "<b>", "&#0;"]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
PATHS = ["a.md", "d/b.rst", "README", "-", ".x", "名前.txt", "templates/a.html", "x.po", "a.go"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(MARKUP, st.sampled_from(PATHS))
def test_any_text_gives_one_line_and_enough_tags(text, path):
    assert len(doc_summary(text * 20)) <= MAX_LENGTH + 1
    file = InventoryFile(path, "", len(text), 1, *classify(path), (0, 0, 0, 0))
    [node] = describe_file(file, text, None)
    assert node["summary"].strip(" .") not in ("", node["name"])
    assert "\n" not in node["summary"]
    assert 3 <= len(node["tags"]) <= 5


@pytest.mark.parametrize(
    ("doc", "summary"),
    [
        ("Replace each <br> with a newline.", "Replace each <br> with a newline."),
        ("Marks the <b>bold</b> words.<br>", "Marks the bold words."),
        ("Return m[i][j] of the [grid][1].", "Return m[i][j] of the grid."),
        ("Wraps it in {@code <div>} or ``<p>`` tags.", "Wraps it in <div> or <p> tags."),
        ("Reads `the guide <https://x.io>`_ first.", "Reads the guide first."),
        ("noinspection JSUnusedGlobalSymbols\nThis file was automatically generated by X.", ""),
        ("Code generated by protoc-gen-go. DO NOT EDIT.", ""),
    ],
)
def test_code_in_a_doc_comment_is_kept_and_banners_are_not(doc, summary):
    assert doc_summary(doc) == summary
