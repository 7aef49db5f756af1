"""The docs say what the product does."""

import ast
import re
import runpy
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
API_PAGE = CHECKOUT / "docs/api.md"
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def test_the_command_reference_is_what_help_prints():
    generator = runpy.run_path(CHECKOUT / "docs/make_cli_reference.py")
    assert generator["PAGE"].read_text("utf-8") == generator["reference"](), "run `make docs`"


def test_the_table_of_frameworks_is_what_the_rules_say():
    generator = runpy.run_path(CHECKOUT / "docs/make_frameworks_table.py")
    assert generator["PAGE"].read_text("utf-8") == generator["table"](), "run `make docs`"


def test_the_table_of_languages_is_what_is_read_and_scored():
    generator = runpy.run_path(CHECKOUT / "docs/make_languages_table.py")
    assert generator["PAGE"].read_text("utf-8") == generator["table"](), "run `make docs`"


def test_links_lead_somewhere_and_every_page_is_linked():
    linked = set()
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
        linked |= {(page.parent / target).resolve() for target in targets}
    assert [path for path in linked if not path.exists()] == []
    assert set(PAGES[1:]) <= linked


def test_the_api_page_lists_exactly_the_public_names():
    rows = re.findall(r"(?m)^\| `(insight[\w.]*)` \|(.*?)\|", API_PAGE.read_text("utf-8"))
    listed = {module: set(re.findall(r"`(\w+)`", names)) for module, names in rows}
    packages = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["setuptools"]
    public = {}
    for package in (each for each in packages["packages"] if "._" not in each):
        for path in CHECKOUT.joinpath(*package.split(".")[1:]).glob("*.py"):
            module = f"{package}.{path.stem}".removesuffix(".__init__")
            names = re.search(r"(?s)__all__ = (\[.*?\])", path.read_text("utf-8"))
            if "._" not in module and (names or module != package):
                public[module] = names and set(ast.literal_eval(names[1]))
    assert listed == public
