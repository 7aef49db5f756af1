"""The starter ignore file: suggestions that change nothing until the user uncomments them."""

import os
from contextlib import suppress
from pathlib import Path

from ..._system.files import is_real_folder, read_source
from ...storage._atomic import write_atomic
from ...storage._output import OutputFolder
from .._text import decode_text
from .checkout import Checkout
from .ignore import DEFAULT_RULES

_HEADER = """\
# Files for Insight to leave out, in gitignore syntax and any letter case.
# Later lines win, and `!` brings back what a default rule hides, as in `!/src/build/`.
# Everything below is a suggestion: remove the `# ` to use it.
"""
_OPTIONAL_FOLDERS = frozenset({
    "__tests__", "doc", "docs", "example", "examples", "fixtures", "migrations", "script",
    "scripts", "spec", "test", "testdata", "tests",
})  # fmt: skip
_TEST_FILES = ("*.test.*", "*.spec.*", "test_*.py", "*_test.py", "*_test.go", "*.snap")


def ensure_ignore_file(checkout: Checkout) -> bool:
    """Create the output folder's ignore file if it is missing, and say whether it was."""
    output = OutputFolder(checkout.output)
    if os.path.lexists(output.ignore_file):
        return False
    sections = {
        "From .gitignore": _gitignore_lines(checkout.root),
        "Folders": _optional_folders(checkout.root),
        "Test files": _TEST_FILES,
    }
    text = _HEADER + "".join(
        f"\n## {title}\n" + "".join(f"# {line}\n" for line in lines)
        for title, lines in sections.items()
        if lines
    )
    output.prepare()
    write_atomic(output.ignore_file, text.encode())
    return True


def _gitignore_lines(root: Path) -> list[str]:
    try:
        text = decode_text(read_source(root, ".gitignore"))
    except OSError:
        return []
    defaults = {rule.strip("/").lower() for rule in DEFAULT_RULES}
    lines = dict.fromkeys(line.strip() for line in text.splitlines())
    return [
        line
        for line in lines
        if line and line[0] != "#" and line.strip("/").lower() not in defaults
    ]


def _optional_folders(root: Path) -> list[str]:
    with suppress(OSError), os.scandir(root) as entries:
        return sorted(
            f"/{entry.name}/"
            for entry in entries
            if entry.name.lower() in _OPTIONAL_FOLDERS and is_real_folder(entry)
        )
    return []
