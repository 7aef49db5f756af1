"""The code cells of a Jupyter notebook as one module, each line where the file has it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..._facts.uses import Positions

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# Other strings are matched so that nothing inside one is taken for a key.
_SOURCE = re.compile(rf'"source"\s*+:\s*+({_STRING}|\[(?:\s*+{_STRING}\s*+,?)*+\s*+\])|{_STRING}')
_PIECE = re.compile(_STRING)
_CELL_OF_PYTHON = ("%%time", "%%capture", "%%prun")
_TIMED = re.compile(r"(\s*)%time(?:it)? (?=[A-Za-z_])")
_COMMAND = re.compile(r"(\s*(?:[\w, ]+= *)?)(?:!(?!=)|%[A-Za-z%])|(\s*)(?:\?+[\w.]+|[\w.]+\?+)$")


class Notebook(NamedTuple):
    code: str
    margins: dict[int, int]
    """For each line of code, how many characters of JSON stand before it."""
    problems: list[str]


class NotebookPositions(Positions):
    """Columns as the notebook's file has them."""

    def __init__(self, notebook: Notebook) -> None:
        self._source, self._margins = notebook.code.encode(), notebook.margins
        super().__init__(self._source)

    def of(self, offset: int) -> tuple[int, int]:
        line, _ = super().of(offset)
        before = self._source[self._starts[line - 1] : offset].decode(errors="ignore")
        return line, self._margins.get(line, 0) + len(json.dumps(before, ensure_ascii=False))

    def of_each(self, offsets: Sequence[int]) -> tuple[list[int], list[int]]:
        places = [self.of(each) for each in offsets]
        return [line for line, _ in places], [column for _, column in places]


def read_notebook(text: str) -> Notebook:
    try:
        notebook = json.loads(text)
        cells, language = list(notebook["cells"]), _language(notebook.get("metadata") or {})
        sources = [(c["source"], c["cell_type"] == "code") for c in cells if "source" in c]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Notebook("", {}, ["not a notebook of version 4, so its cells were not read"])
    if language != "python":
        return Notebook("", {}, [f"its cells are in {language[:40]}, and only Python's are read"])
    lines: list[str] = []
    margins: dict[int, int] = {}
    has_moved = False
    for pieces in _code_cells(text, sources):
        for line, margin, code in _as_python(pieces):
            has_moved |= line <= len(lines)
            lines += [""] * (line - 1 - len(lines)) + [code]
            margins[len(lines)] = margin
    moved = "its cells are not saved a line at a time, so line numbers are not the file's"
    return Notebook("\n".join(lines) + "\n", margins, [moved] if has_moved else [])


def _language(metadata: dict[str, Any]) -> str:
    named = metadata.get("kernelspec", {}).get("language")
    return (named or metadata.get("language_info", {}).get("name") or "python").lower()


def _code_cells(text: str, sources: list[tuple[Any, bool]]) -> Iterator[list[tuple[int, int, str]]]:
    """The strings of each code cell, with the line and the margin at which each is written."""
    waiting, line, counted = sources[::-1], 1, 0
    for found in _SOURCE.finditer(text):
        # Outputs and metadata may have a key of that name too.
        if not (waiting and found[1] and json.loads(found[1]) == waiting[-1][0]):
            continue
        if waiting.pop()[1]:
            pieces = []
            for piece in _PIECE.finditer(text, *found.span(1)):
                line, counted = line + text.count("\n", counted, piece.start()), piece.start()
                margin = counted - text.rfind("\n", max(counted - 200, 0), counted) - 1
                pieces.append((line, margin, json.loads(piece[0])))
            yield pieces


def _as_python(pieces: list[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    """A cell's lines without IPython's magics and shell commands."""
    first = pieces[0][2].lstrip() if pieces else ""
    if first.startswith("%%") and not first.startswith(_CELL_OF_PYTHON):
        return
    is_continued = False
    for line, margin, piece in pieces:
        for code in piece.encode(errors="replace").decode().removesuffix("\n").split("\n"):
            code = code.removesuffix("\r")
            if is_continued:
                is_continued, code = code.endswith("\\"), ""
            elif timed := _TIMED.match(code):
                code = f"{timed[1]}0;".ljust(timed.end()) + code[timed.end() :]
            elif command := _COMMAND.match(code):
                is_continued, code = code.endswith("\\"), f"{command[1] or command[2] or ''}None"
            yield line, margin, code
