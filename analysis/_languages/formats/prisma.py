"""Prisma schemas: models, views, composite types and enums, and which of them refer to which."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._facts.expressions import UNKNOWN, Call
from ..._facts.model import NONE
from ..._lowering.syntax import comment_text
from .outline import Outline, listed

MAP = "map"
"""The annotation that holds the name of a model's table, where `@@map` gives one."""

_NAMESPACE = "prisma"
_OPENING = re.compile(r"(model|view|type|enum)\s+(\w+)\s*\{")
_FIELD = re.compile(r"(\w+)(?:\s+(\w+))?")
_MAPPING = re.compile(r'@@map\(\s*(?:name:\s*)?"([^"]+)"')


@dataclass
class _Block:
    role: str
    name: str
    first: int
    doc: str
    body: list[str] = field(default_factory=list)


def read(outline: Outline, text: str) -> None:
    for block in _blocks(text):
        lines = list(enumerate(block.body, block.first + 1))
        fields = [(number, found) for number, line in lines if (found := _FIELD.match(line))]
        header = f"{block.role} {block.name} {{{listed([each[1] for _, each in fields])}}}"
        span = (block.first, block.first + len(block.body) + 1)
        part = outline.part(block.name, "schema", block.role, span, header, block.doc)
        outline.share(_NAMESPACE, block.name, outline.value_of(part))
        outline.link("defines_schema", NONE, outline.value_of(part), block.first)
        for number, each in fields:
            outline.link("depends_on", part, outline.shared(_NAMESPACE, each[2] or ""), number)
        for mapping in filter(None, map(_MAPPING.match, block.body)):
            name = outline.text(UNKNOWN, (mapping[1],))
            outline.annotate(outline.add(Call(UNKNOWN, (name,), (MAP,))), span, part)


def _blocks(text: str) -> Iterator[_Block]:
    block, comments = None, list[str]()
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if block and line.startswith("}"):
            yield block
            block = None
        elif block:
            block.body.append(line)
        elif opening := _OPENING.match(line):
            block = _Block(opening[1], opening[2], number, comment_text("\n".join(comments)))
        if line.startswith("//"):
            comments.append(line)
        else:
            comments.clear()
