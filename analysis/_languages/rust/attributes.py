"""Attributes, whose arguments the grammar leaves as tokens."""

from collections import defaultdict
from functools import reduce

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Call, Ref
from ..._lowering.syntax import field, first_operand
from .expressions import on_string_literal
from .paths import path_start, segments_of
from .walker import RustWalker


def attribute_call(walk: RustWalker, attribute: Node) -> Ref:
    """`#[a::b("x", key = "y")]` as a call, with only its strings. A key has a list of them."""
    out, listed = walk.out, field(attribute, "arguments")
    first, *rest = map(walk.word, segments_of(first_operand(attribute)))
    start = path_start(walk, first) if rest else walk.look_up(first)
    texts: dict[str, list[Ref]] = defaultdict(list)
    tokens = listed.children if listed else []
    for position, token in enumerate(tokens):
        if token.type.endswith("string_literal"):
            key = walk.text(tokens[position - 2]) if tokens[position - 1].type == "=" else ""
            texts[key].append(on_string_literal(walk, token))
    unnamed = texts.pop("", [])
    named = [out.collection(UNKNOWN, each) for each in texts.values()]
    return out.add(Call(reduce(out.member, rest, start), (*unnamed, *named), tuple(texts)))
