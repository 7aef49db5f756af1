"""Dockerfiles: named stages, what they build on, and the files they copy in and run.

A Dockerfile is a list of lines, and is read as Docker reads it. The tree-sitter grammar loses the
rest of a file at forms as common as `ENV NAME two words`.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._facts.expressions import UNKNOWN, Ref
from ..._facts.model import NONE
from .images import recipe_of
from .imports import Find
from .outline import SETS, Outline

_ESCAPE_DIRECTIVE = re.compile(r"(?:#[^\n]*\n)?#\s*escape\s*=\s*`", re.IGNORECASE)
_HEREDOC = re.compile(r"""(?<!\S)<<-?["']?([A-Za-z_]\w*)""")
_FLAG = re.compile(r"--(\S+)\s*")
_SOURCE_STAGE = re.compile(r"(?:^|[=,])from=([^,]+)")
_PYTHON_MODULE = re.compile(r"([A-Za-z_][\w.]*)(?::[\w()]+)?")
# A command's file is looked for among the latest copies, and among its first words.
_COPIES_SEARCHED, _WORDS_SEARCHED = 50, 20
_MAX_PATH_LENGTH = 1000


class _Instruction(NamedTuple):
    keyword: str
    flags: list[str]
    words: list[str]
    first: int
    last: int


@dataclass
class _Stage:
    part: int = NONE
    folder: str = "/"
    copies: list[tuple[str, str]] = field(default_factory=list)
    """Each source in the context, with its destination in the image."""


def read(outline: Outline, text: str) -> None:
    stages: dict[str, _Stage] = {}
    stage, count = _Stage(), 0
    for step in _instructions(text):
        if step.keyword == "FROM" and step.words:
            base = stages.get(step.words[0].lower(), _Stage())
            stage = _Stage(_define(outline, step), base.folder, base.copies[-_COPIES_SEARCHED:])
            _depend(outline, stages, stage, step.words[0], step.first)
            stages[str(count)] = stages[step.words[-1].lower() if stage.part != NONE else ""] = (
                stage
            )
            count += 1
        elif stage.part != NONE:
            spans = outline.facts.definitions[stage.part].spans
            spans[0] = (spans[0][0], step.last)
        origins = [found[1] for flag in step.flags if (found := _SOURCE_STAGE.search(flag))]
        for origin in origins:
            _depend(outline, stages, stage, origin, step.first)
        if step.keyword == "WORKDIR" and step.words:
            stage.folder = _inside(stage, step.words[0])
        elif step.keyword in ("COPY", "ADD") and not origins:
            for source in step.words[:-1]:
                stage.copies.append((source, _inside(stage, step.words[-1])))
                outline.link("deploys", stage.part, outline.find(Find.CONTEXT, source), step.first)
        elif step.keyword == "ENV":
            for name in _variables(step.words):
                outline.note(SETS, stage.part, step.first, name)
        elif step.keyword in ("CMD", "ENTRYPOINT"):
            for path in _programs(step.words[:_WORDS_SEARCHED]):
                outline.link("deploys", stage.part, _copied(outline, stage, path), step.first)


def _define(outline: Outline, step: _Instruction) -> int:
    if len(step.words) != 3 or step.words[1].upper() != "AS":
        return NONE
    part = outline.part(step.words[2], "service", "build stage", (step.first, step.last))
    outline.share("", step.words[2].lower(), outline.value_of(part))
    return part


def _variables(words: list[str]) -> list[str]:
    """The names in `ENV A=1 B=2`, or in the older `ENV A 1`."""
    if not words or "=" not in words[0]:
        return words[:1]
    return [name for word in words if "=" in word and (name := word.partition("=")[0]).isupper()]


def _depend(
    outline: Outline, stages: dict[str, _Stage], stage: _Stage, origin: str, line: int
) -> None:
    earlier = stages.get(origin.lower())
    if earlier is None:
        outline.link("depends_on", stage.part, recipe_of(outline, origin), line)
    elif earlier.part != NONE:
        outline.link("depends_on", stage.part, outline.value_of(earlier.part), line)


def _inside(stage: _Stage, path: str) -> str:
    return posixpath.normpath(posixpath.join(stage.folder, path))[:_MAX_PATH_LENGTH]


def _programs(words: list[str]) -> Iterator[str]:
    """Paths in a command, with Python's `-m app.main` and `app.main:server` as paths too."""
    for before, word in zip(["", *words], words, strict=False):
        module = _PYTHON_MODULE.fullmatch(word)
        if module and (before == "-m" or ":" in word):
            stem = module[1].replace(".", "/")
            yield from (f"{stem}.py", f"{stem}/__main__.py")
        elif "." in word or "/" in word:
            yield word


def _copied(outline: Outline, stage: _Stage, path: str) -> Ref:
    """The file of the context that a copied folder put at a path of the image."""
    path = _inside(stage, path)
    options = [UNKNOWN]
    for source, destination in reversed(stage.copies[-_COPIES_SEARCHED:]):
        if path.startswith(prefix := destination.rstrip("/") + "/"):
            options.append(outline.find(Find.CONTEXT, f"{source}/{path.removeprefix(prefix)}"))
    return outline.first_of(*options)


def _instructions(text: str) -> Iterator[_Instruction]:
    escape = "`" if _ESCAPE_DIRECTIVE.match(text) else "\\"
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    pieces: list[str] = []
    first = 1
    for number, line in lines:
        if not line or line.startswith("#"):
            continue
        first = first if pieces else number
        pieces.append(line.removesuffix(escape))
        if line.endswith(escape):
            continue
        keyword, *rest = " ".join(pieces).split(None, 1)
        pieces, arguments, flags, at = [], "".join(rest), [], 0
        while flag := _FLAG.match(arguments, at):
            flags.append(flag[1])
            at = flag.end()
        for end in _HEREDOC.findall(arguments) if keyword.upper() in ("RUN", "COPY") else ():
            number = next((n for n, body in lines if body == end), number)
        yield _Instruction(keyword.upper(), flags, _words(arguments[at:]), first, number)


def _words(arguments: str) -> list[str]:
    if arguments.startswith("[") and arguments.count("[") == 1:
        try:
            return [each for each in json.loads(arguments) if isinstance(each, str)]
        except ValueError:
            pass  # Docker, too, takes what is not JSON as the shell form.
    return [word.strip("\"'") for word in arguments.split()]
