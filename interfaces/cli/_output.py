"""How commands print: results on standard output, and progress on standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

from cyclopts import Parameter

from ..._system.streams import writing_to_pipe

JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON value.")]
RootOption = Annotated[
    Path | None,
    Parameter(name="--root", help="The project. By default it is found from here upward."),
]

# File names and source text must not be able to drive the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def say(text: str, stream: TextIO | None = None, end: str = "\n") -> None:
    text = _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
    encoding = (stream or sys.stdout).encoding or "utf-8"
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    with writing_to_pipe():
        print(text, end=end, file=stream, flush=True)


def say_json(value: object) -> None:
    with writing_to_pipe():
        print(json.dumps(value, indent=2), flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_lines(lines: Sequence[str], most: int, indent: str = "  ") -> Iterator[str]:
    """Yield at most this many lines, then a count of the rest."""
    yield from (indent + line for line in lines[:most])
    if len(lines) > most:
        yield f"{indent}and {len(lines) - most:,} more; --json lists them all"


@contextmanager
def progress_display() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal, and otherwise a line for each step."""
    if not sys.stderr.isatty():
        seen: set[str] = set()

        def announce(step: str, done: int, total: int) -> None:
            if step not in seen:
                seen.add(step)
                say(f"{step} ({total:,})" if total else step, sys.stderr)

        yield announce
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    name, bar, share, _ = Progress.get_default_columns()
    columns = (SpinnerColumn(), name, bar, share, TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("starting")
        yield lambda step, done, total: display.update(
            task, description=step, completed=done, total=total or 1
        )
