"""PHP's strings and arrays, with what is written in them."""

import re

from tree_sitter import Node

from ..._facts.expressions import METHOD, UNKNOWN, Ref, Tuple
from ..._lowering.syntax import field
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.walker import ITEMS_TYPED
from .quoted_names import note_string
from .walker import ARRAY, PhpWalker

_QUOTED_ESCAPE = re.compile(r"\\([\\'])")
_ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}


def on_boolean(walk: PhpWalker, node: Node) -> Ref:
    return walk.out.text(UNKNOWN, (walk.text(node).lower(),))


def on_string(walk: PhpWalker, node: Node) -> Ref:
    note_string(walk, node)
    text = walk.text(node).lstrip("bB")[1:-1]
    return walk.out.text(UNKNOWN, (_QUOTED_ESCAPE.sub(r"\1", text) if "\\" in text else text,))


def on_encapsed_string(walk: PhpWalker, node: Node) -> Ref:
    note_string(walk, node)
    return _interpolated(walk, node)


def on_heredoc(walk: PhpWalker, node: Node) -> Ref:
    return _interpolated(walk, field(node, "value"))


def on_nowdoc(walk: PhpWalker, node: Node) -> Ref:
    return walk.out.text(UNKNOWN, (walk.field_text(node, "value").lstrip(),))


def _interpolated(walk: PhpWalker, node: Node | None) -> Ref:
    pieces: list[list[str]] = [[]]
    parts: list[Ref] = []
    children = operands(node)
    for before, child in zip([None, *children], children, strict=False):
        if before and before.end_point[0] < child.start_point[0]:
            pieces[-1].append("\n")  # No node holds a heredoc's line breaks.
        if child.type == "string_content":
            pieces[-1].append(walk.text(child))
        elif child.type == "escape_sequence":
            pieces[-1].append(_ESCAPED.get(written := walk.text(child), written[1:]))
        else:
            parts.append(walk.visit(child))
            pieces.append([])
    return walk.out.text(UNKNOWN, ["".join(each) for each in pieces], parts)


def on_array_creation_expression(walk: PhpWalker, node: Node) -> Ref:
    out, elements = walk.out, [operands(each) or [each] for each in operands(node)]
    values = [walk.visit_each(each) for each in elements]
    items, keys = (
        [each[-1] for each in values],
        [each[0] if each[1:] else UNKNOWN for each in values],
    )
    if len(items) == 2 and not keys[1] and (name := walk.literal(elements[1][0])).isidentifier():
        # `[$object, 'method']` is how a method is passed.
        walk.mention(walk.member(items[0], elements[1][0], METHOD, name.lower()), node)
    spread = [each[0].type == "variadic_unpacking" for each in elements]
    type_ = _array_type(walk, [out.type_of(each) for each in items[:ITEMS_TYPED]])
    if not any(spread):
        return out.collection(type_, items, keys if any(keys) else ())
    terms = [
        item if is_spread else out.collection(UNKNOWN, (item,), (key,) if key else ())
        for key, item, is_spread in zip(keys, items, spread, strict=True)
    ]
    return out.sum(type_, terms)


def _array_type(walk: PhpWalker, items: list[Ref]) -> Ref:
    if not any(items):
        return UNKNOWN
    array = walk.out.builtin(ARRAY, walk.out.either(items))
    return walk.out.add(Tuple(tuple(items), array)) if len(items) < ITEMS_TYPED else array


def on_variadic_unpacking(walk: PhpWalker, node: Node) -> Ref:
    return walk.out.holding(UNKNOWN, walk.visit_sequence(node))
