"""The docs say what the product does."""

import re
import runpy
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def test_the_command_reference_is_what_help_prints():
    generator = runpy.run_path(CHECKOUT / "docs/make_cli_reference.py")
    assert generator["PAGE"].read_text("utf-8") == generator["reference"](), "run `make docs`"


def test_links_lead_somewhere_and_every_page_is_linked():
    linked = set()
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
        linked |= {(page.parent / target).resolve() for target in targets}
    assert [path for path in linked if not path.exists()] == []
    assert set(PAGES[1:]) <= linked
