"""Write docs/cli.md from the commands' own --help: python docs/make_cli_reference.py."""

import io
from collections.abc import Iterator
from pathlib import Path

from cyclopts import App
from rich.console import Console

from insight.interfaces.cli._app import make_app

PAGE = Path(__file__).with_name("cli.md")
_INTRODUCTION = """\
# Commands

This page is generated from `--help` by `make docs`.

Commands other than `build` find the project from the working directory upward, or take `--root`.
With `--json` a command prints one JSON value on standard output; progress goes to standard error.
The exit code is 0 for success, 1 for a failure or refusal, and 2 for bad usage.
"""


def reference() -> str:
    app = make_app()
    return "\n".join([_INTRODUCTION, *(_section(app, words) for words in _commands(app, []))])


def _commands(app: App, words: list[str]) -> Iterator[list[str]]:
    yield words
    for name in sorted(name for name in app if not name.startswith("-")):
        yield from _commands(app[name], [*words, name])


def _section(app: App, words: list[str]) -> str:
    text = io.StringIO()
    app.help_print(words, console=Console(file=text, width=100, color_system=None))
    lines = "\n".join(line.rstrip() for line in text.getvalue().strip().splitlines())
    return f"## {' '.join(['insight', *words])}\n\n```text\n{lines}\n```\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
