"""The examples in the manual."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def files_in(page, language):
    """A page's code blocks, by the file name in their first line."""
    text = (DOCS / f"{page}.md").read_text("utf-8")
    blocks = re.findall(rf"```{language}\n\S+ (\S+)\n(.*?)```", text, re.DOTALL)
    return {Path(path).name: code for path, code in blocks}
