"""What holds for every question: its command, its size, its freshness and its index."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from insight.knowledge.queries import Codebase
from support.building import OUTPUT, build_repo, rebuild
from support.repos import git, write

LISTS = [
    ("search", "rate"),
    ("locate", "rate"),
    ("routes", "checkout"),
    *((name, "Cart.total") for name in ("callers", "callees", "references", "impact", "tests")),
]
QUESTIONS = [
    *LISTS,
    ("explain", "Cart.total"),
    ("explore", "prices"),
    ("definition", "shop/cart.py:8:1"),
    ("path", "checkout", "rate"),
    ("overview",),
    ("onboard",),
    ("export",),
]


def answers(run, root):
    return [run(root, *question, "--json") for question in QUESTIONS]


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda each: each[0])
def test_the_command_prints_what_the_api_returns(shop, code, run, question):
    answer = getattr(code, question[0])(*question[1:])
    assert run(shop, *question) == f"{answer.to_text()}\n"
    assert run(shop, *question, "--json") == answer.to_json()


@pytest.mark.parametrize("question", LISTS, ids=lambda each: each[0])
def test_a_list_is_cut_at_its_limit_and_keeps_its_total(shop, run, question):
    whole, cut = run(shop, *question, "--json"), run(shop, *question, "--json", "--limit", 1)
    assert cut["results"] == whole["results"][:1]
    assert cut["total"] == len(whole["results"])
    assert {"id", "filePath"} <= cut["results"][0].keys()
    assert "--limit" in run(shop, *question, "--limit", 0, status=2)


def test_with_no_graph_every_command_says_what_to_run(tmp_path, run):
    for question in [*QUESTIONS, ("diff",)]:
        assert "Run `insight build`" in run(tmp_path, *question, status=1)
    assert list(tmp_path.iterdir()) == []


def test_no_default_answer_about_a_hub_passes_4000_tokens(tmp_path, run):
    long = "with_a_name_that_goes_on_and_on_" * 3
    files = {"hub.py": "def hub():\n" + "    line = 'some source to show'\n" * 500}
    for n in range(120):
        user = f'from hub import hub\n\ndef test_{long}{n}(x):\n    """{"Uses it. " * 40}"""\n'
        files[f"{('tests', long)[n % 2]}/test_{long}{n}.py"] = f"{user}    hub()\n    x.hub()\n"
        files[f"{long}/{long}{n}.py"] = user.replace("test_", "") + "    hub()\n"
    root = build_repo(tmp_path, files).root
    write(root, {path: text.replace("hub()\n", "hub( )\n") for path, text in files.items()})
    rebuild(root)
    asked = [
        (name, "hub")
        for name in ("search", "explore", "explain", "callers", "references", "impact", "tests")
    ]
    for question in [*asked, ("export", "--node", "hub"), ("overview",), ("onboard",), ("diff",)]:
        assert len(json.dumps(run(root, *question, "--json"), indent=2)) <= 4000 * 3.5, question
    assert " of 240):" in run(root, "callers", "hub")


def test_a_changed_file_is_named_and_its_source_is_not_shown(own_shop, run):
    write(own_shop, {"shop/cart.py": "# moved\n" * 30, "shop/web.py": None})
    for question in [("explain", "Cart.total"), ("explore", "adds up the prices")]:
        text = run(own_shop, *question)
        assert "Changed since the build" in text
        assert "# moved" not in text and "self.net()" not in text
    assert run(own_shop, "callers", "Cart.total", "--json")["staleFiles"] == [
        "shop/cart.py",
        "shop/web.py",
    ]
    assert run(own_shop, "search", "duty", "--json")["staleFiles"] == []


def test_an_answer_says_when_the_graph_is_of_another_branch(own_shop, run):
    git(own_shop, "checkout", "-q", "-b", "other")
    assert "built on the branch main" in run(own_shop, "callers", "rate")


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 999])
def test_a_lost_or_damaged_store_is_made_again(own_shop, run, content):
    before = answers(run, own_shop)
    write(own_shop / OUTPUT, {"cache/store.sqlite": content})
    assert all("graph file alone" in each["notices"][-1] for each in answers(run, own_shop))
    rebuild(own_shop)
    assert answers(run, own_shop) == before


def test_the_graph_file_alone_is_enough(own_shop, run, tmp_path):
    graph = f"{OUTPUT}/knowledge-graph.json"
    root = write(tmp_path / "bare", {graph: (own_shop / graph).read_bytes()})
    assert all("graph file alone" in each["notices"][-1] for each in answers(run, root))
    found = run(root, "callers", "Cart.total", "--json")["results"]
    assert [each["name"] for each in found] == ["checkout", "test_total"]

    write(root, {graph: "{"})
    assert "cannot be used" in run(root, "search", "rate", status=1)


def test_an_updated_index_answers_as_a_fresh_one_does(own_shop, run):
    tax = "def rate():\n    return base()\n\ndef base(): ...\n"
    with Codebase.open(own_shop) as code:
        assert code.callees("rate").total == 0
        rebuild(write(own_shop, {"shop/tax.py": tax, "shop/egg.py": None}))
        assert code.callees("rate").total == 1
    updated = answers(run, own_shop)
    shutil.rmtree(own_shop / OUTPUT)
    rebuild(own_shop)
    assert answers(run, own_shop) == updated


def test_threads_can_share_a_codebase(code):
    expected = code.impact("rate")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(code.impact, ["rate"] * 20)) == [expected] * 20


def test_a_look_up_imports_nothing_slow(shop):
    script = (
        "import sys; from insight.interfaces.cli import main; main(['references', 'rate']);"
        "main(['callers', 'rate']);"
        "print({'pydantic', 'prefect', 'anthropic', 'networkx', 'tree_sitter'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=shop, text=True)
    assert printed.endswith("Cart.total  shop/cart.py:8\nset()\n")
