"""`insight check`, its baseline and its SARIF, and `insight status --check`."""

import json

import pytest

from insight import InsightError
from insight.interfaces.cli import main
from insight.knowledge.queries import Codebase
from support.building import build_repo
from support.commands import command
from support.repos import make_repo, write

FILES = {
    "shop/__init__.py": "",
    "shop/core/price.py": "from shop.util import link\n",
    "shop/core/tax.py": "RATE = 1\n\nfrom shop.web.views import items\n",
    "shop/core/clean.py": "from shop.core.tax import RATE\n",
    "shop/util.py": "from shop.web.views import items\n\ndef link():\n    return items\n",
    "shop/db.py": "def rows(): ...\n",
    "shop/web/views.py": """
        from flask import Flask, render_template
        from shop.db import rows

        app = Flask(__name__)

        @app.get("/items")
        def items():
            return render_template("items.html", rows=rows())
    """,
    "shop/web/templates/items.html": '<a href="/items">Again</a>\n',
    "ui/cart/a.ts": 'import "../search/b"\nfetch("/items")\nfetch("/gone")\n',
    "ui/search/b.ts": 'import "../help/c"\n',
    "ui/help/c.ts": "export {}\n",
    "ui/help/d.ts": 'import "../search/b"\n',
    "pkg/one.go": "package pkg\n\nvar first Second\n\nconst Size = 1\n",
    "pkg/two.go": "package pkg\n\ntype Second struct{}\n\nvar n = Size\n",
}
PURE = 'from = ["shop/core/**"]\nforbid = ["shop/web/**"]\n'


def rule(body, name="the rule"):
    return f'[[rules]]\nname = "{name}"\n{body}\n'


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("rules"), FILES).root


def checked(root, text):
    write(root, {"insight.toml": text})
    with Codebase.open(root) as code:
        return code.check()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (PURE, ["shop/core/price.py:1 shop/web/views.py", "shop/core/tax.py:3 shop/web/views.py"]),
        (PURE + "indirect = false", ["shop/core/tax.py:3 shop/web/views.py"]),
        ('from = ["core", "!price.py", "!tax.py"]\nforbid = "views.py"\nindirect = false', []),
        ('from = "shop/util.py"\nforbid = "shop/**"', ["shop/util.py:1 shop/web/views.py"]),
        ('from = "ui/**"\nforbid = "shop/web/**"', ["ui/cart/a.ts:2 shop/web/views.py"]),
        ('from = "ui/**"\nforbid = "shop/db.py"', []),
        ('from = "views.py"\nforbid = "*.html"',
         ["shop/web/views.py:8 shop/web/templates/items.html"]),
        ('layers = ["shop/core/**", "shop/web/**", "shop/db.py"]', []),
        ('layers = ["shop/db.py", ["shop/web/**", "ui/**"]]', ["shop/web/views.py:2 shop/db.py"]),
        ('independent = ["ui/cart/**", "ui/help/**"]', ["ui/cart/a.ts:1 ui/help/c.ts"]),
        ('independent = ["ui/*/", "!ui/help/"]', ["ui/cart/a.ts:1 ui/search/b.ts"]),
        ('no_cycles = ["ui/**", "shop/**"]', []),
        ('no_cycles = "ui/**"\nbetween = "folders"', ["ui/help/d.ts:1 ui/search/b.ts"]),
        ('no_cycles = "pkg/**"', ["pkg/one.go:3 pkg/two.go"]),
        ('no_unmatched_requests = "ui/**"', ["ui/cart/a.ts:3 GET /gone"]),
    ],
)  # fmt: skip
def test_each_kind_of_rule(root, body, expected):
    answer = checked(root, rule(body))
    assert [f"{v.file_path}:{v.line} {v.target}" for v in answer.violations] == expected
    assert answer.ok == (not expected)


def test_a_file_as_windows_saves_it_gives_the_chain_and_says_that_the_graph_is_old(root):
    answer = checked(root, b"\xef\xbb\xbf" + rule(PURE, "größe").replace("\n", "\r\n").encode())
    assert answer.to_text().splitlines()[:3] == [
        "shop/core/price.py:1: größe: It depends on shop/web/views.py through shop/util.py.",
        "  shop/core/price.py imports shop/util.py  shop/core/price.py:1",
        "  shop/util.py imports shop/web/views.py  shop/util.py:1",
    ]
    assert "out of date" in answer.notices[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rule('from = "shop/**"\nforbid = ["ui/**", "nope/**"]'), '"the rule".*no file.*"nope/'),
        (rule('from = "shop/**"\nforbids = "ui/**"'), '"the rule".*unknown field `forbids`'),
        (rule('forbid = "ui/**"'), '"the rule".*go together'),
        (rule(PURE + 'no_cycles = "ui"'), '"the rule".*exactly one'),
        (rule('layers = ["ui/**"]'), '"the rule".*two layers'),
        (rule('independent = "ui/**"'), '"the rule".*one module'),
        (rule('from = "ui"\nforbid = "ui/**"'), '"the rule".*same files'),
        (rule("no_cycles = 3"), '"the rule".*no_cycles'),
        (rule(PURE) * 2, '"the rule".*Another rule'),
        ("[[rules]]\n" + PURE, "number 1.*`name`"),
        ("llm = true\n" + rule(PURE), "unknown field `llm`"),
        ("[[rules]", "cannot be read.*line 1|cannot be read.*end of document"),
        ("", "no rules"),
    ],
)
def test_a_bad_rule_is_an_error_that_names_it(root, text, words):
    with pytest.raises(InsightError, match=words):
        checked(root, text)


def test_a_baseline_fails_only_new_violations_and_sarif_starts_at_the_repository(tmp_path, capsys):
    files = {
        "insight.toml": rule('no_cycles = "*.py"', "No cycles"),
        "a.py": "import b\n",
        "b.py": "import c\n",
        "c.py": "import a\n",
    }
    root = make_repo(tmp_path, {f"my app/{k}": v for k, v in files.items()}) / "my app"

    def run(*arguments):
        status = main([*arguments, "--root", str(root)])
        return status, capsys.readouterr().out

    assert (run("status")[0], run("status", "--check")[0]) == (0, 1)
    status, out = run("check", "--json")
    assert (status, json.loads(out)["ok"], json.loads(out)["total"]) == (1, False, 1)
    assert run("status", "--check")[0] == 0
    assert run("check", "--write-baseline")[0] == 0
    write(root, {"a.py": "# Moved down.\nimport b\n"})
    assert run("status", "--check", "--json")[0] == 1
    assert run("check") == (0, "Rules kept: 1 of 1. Violations: 0. In the baseline: 3.\n")
    assert run("check", "--no-baseline")[0] == 1

    write(root, {"b.py": "import c\nimport a\n"})
    status, out = run("check", "--sarif")
    [log] = json.loads(out)["runs"]
    [described], [result] = log["tool"]["driver"]["rules"], log["results"]
    assert (status, described["id"], result["ruleId"]) == (1, "check/no-cycles", "check/no-cycles")
    assert all(described[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    where = result["locations"][0]["physicalLocation"]
    assert (where["artifactLocation"]["uri"], where["region"]["startLine"]) == ("my%20app/b.py", 2)

    write(root, {"b.py": ""})
    assert "no longer occur: 3" in run("check")[1]
    write(root, {"insight-baseline.json": "<<<<<<<"})
    assert "--write-baseline" in command("check", "--root", root, status=1)
