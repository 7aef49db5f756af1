"""Macro invocations. The grammar leaves their arguments as tokens, so they are parsed again."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, pairwise

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, Call, Ref
from ..._facts.uses import Role
from ..._lowering.syntax import field, parser
from ..._lowering.uses import Use
from .expressions import match_arms, read_statements, text_of
from .imports import MACROS
from .paths import parts, segments_of
from .walker import RustWalker

MAX_MACRO_NESTING = 32
"""Each level parses all that is inside it again, so deeper ones are reported and not read."""

# Their arguments are text to be printed or compiled elsewhere, not code that runs here.
_QUOTING = frozenset(
    {"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"}
)
_MATCHING = frozenset({"matches", "assert_matches", "debug_assert_matches"})
# A file that redefines one of these nearly always does so only for itself.
_STANDARD = _MATCHING.union(
    ("assert", "assert_eq", "assert_ne", "debug_assert", "panic", "unreachable", "try", "vec"),
    ("format", "print", "println", "eprint", "eprintln", "write", "writeln", "dbg", "todo"),
)
# How many arguments stand before the format string.
_FORMAT_AT: dict[str, int] = {
    **dict.fromkeys(("format", "format_args", "print", "println", "eprint", "eprintln"), 0),
    **dict.fromkeys(("panic", "unreachable", "todo", "unimplemented"), 0),
    **dict.fromkeys(("write", "writeln", "assert", "debug_assert"), 1),
    **dict.fromkeys(("assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"), 2),
}
_PLACEHOLDER = re.compile(rb"\{\{|\\u\{|\{([^{}]*+)\}")
_FORMAT_PART = re.compile(r"(\{\{|\}\})|\{(\w*+)[^{}]*+\}")
# What a placeholder captures, or takes as a width. Other names than constants' are locals.
_CAPTURED = re.compile(rb"(?<=\{)[A-Z]\w*+|(?<![A-Za-z_])[A-Z]\w*+(?=\$)")
_SEPARATORS = frozenset({",", ";", "=>", ":", "="})
_ITEM_WORDS = frozenset({"fn", "mod", "use", "struct", "enum", "impl", "trait", "type", "static"})


def _reparsed(walk: RustWalker, tokens: list[Node], before: bytes, after: bytes) -> Node | None:
    """The tokens' tree between two texts, at their own positions, if that is valid Rust."""
    if not tokens or tokens[0].start_byte < len(before):
        return None
    start = tokens[0].start_byte
    tree = parser("rust").parse(before + walk.source[start : tokens[-1].end_byte] + b"\n" + after)
    root = tree.root_node_with_offset(start - len(before), (tokens[0].start_point[0], 0))
    return None if root is None or root.has_error else root


def _invoke(walk: RustWalker, node: Node) -> tuple[str, Ref, list[Node]]:
    """Record the use of a macro, and give its name, its call and the tokens that hold code."""
    written = segments_of(field(node, "macro"))
    *path, name = map(walk.word, written)
    local = [] if path else walk.macros.get(name, [])
    while local and local[-1][1] < node.start_byte:
        local.pop()
    crate = path[0] if path else walk.imported_from.get(name, "")
    if local:
        callee = local[-1][0]
    elif crate or name not in _STANDARD:
        callee = walk.out.member(walk.module_named(MACROS, crate), name)
    else:
        callee = UNKNOWN
    call = walk.call(callee, f"{name}!", node)
    walk.refer(written[-1], callee, Role.CALL)
    tokens = [] if name in _QUOTING else node.children[-1].children[1:-1]
    _read_placeholders(walk, name, tokens)
    return name, call, tokens


def _read_placeholders(walk: RustWalker, macro: str, tokens: list[Node]) -> None:
    """Record the `MAX` of `"{MAX}"`. If the macro is not known to format, the use is possible."""
    position, expected = 0, _FORMAT_AT.get(macro)
    for token in tokens:
        position += token.type == ","
        if not token.type.endswith("string_literal") or expected not in (None, position):
            continue
        for found in _PLACEHOLDER.finditer(walk.source, token.start_byte, token.end_byte):
            for name in _CAPTURED.finditer(walk.source, *found.span()):
                start, end = name.span()
                ref = UNKNOWN if expected is None else walk.look_up(name[0].decode(), VALUE, start)
                walk.log.also.append(Use(start, end, ref, walk.definition, Role.READ))


def _deeper(walk: RustWalker, read: Callable[[], list[Ref]]) -> list[Ref]:
    """Call `read` inside one more macro, unless that is too many."""
    if walk.frame.macro_depth >= MAX_MACRO_NESTING:
        walk.out.problem(f"macros nested over {MAX_MACRO_NESTING} levels deep were not read")
        return []
    with walk.nested() as frame:
        frame.macro_depth += 1
        return read()


def _read_items(walk: RustWalker, macro: str, tokens: list[Node]) -> list[Ref]:
    """Among items, a macro such as `cfg_if!` or `lazy_static!` may hold more of them."""
    words = (walk.text(each) for each in tokens if not each.child_count)
    has_items = macro == "cfg_if" or not _ITEM_WORDS.isdisjoint(words)
    if has_items and (root := _reparsed(walk, tokens, b"", b"")):
        return [read_statements(walk, root)]
    with walk.block():
        return _read_arguments(walk, tokens)


def on_macro_invocation(walk: RustWalker, node: Node) -> Ref:
    name, ref, tokens = _invoke(walk, node)
    if walk.scope == walk.frame.module.scope or walk.holder():
        branches = [each.children[1:-1] for each in tokens if walk.starts_with(each, b"{")]
        for body in branches if name == "cfg_if" else [tokens]:
            _deeper(walk, partial(_read_items, walk, name, body))
        return UNKNOWN
    read = _matching if name in _MATCHING else _read_arguments
    values = _deeper(walk, partial(read, walk, tokens)) if tokens else []
    first = values[0] if values else UNKNOWN
    if isinstance(call := walk.facts.expressions[ref], Call):
        call.arguments = tuple(values)
    match name:
        case "vec":
            return walk.out.collection(walk.out.builtin("Vec", first), values)
        case "format":
            return _formatted(walk, tokens, values[1:])
        case "concat":
            return walk.out.sum(UNKNOWN, values)
        case "try":
            return walk.out.member(first, "_ok")
        case "ready" | "dbg" | "pin":
            return first
    return UNKNOWN


def _formatted(walk: RustWalker, tokens: list[Node], values: list[Ref]) -> Ref:
    """The text that `format!` gives. An argument that is passed by name is not followed."""
    out, type_ = walk.out, walk.out.builtin("String")
    if not tokens or not tokens[0].type.endswith("string_literal"):
        return type_
    labels = {walk.text(each) for each, after in pairwise(tokens) if after.type == "="}
    first, *rest = _FORMAT_PART.split(text_of(walk, tokens[0]))
    pieces, filling, unused = [first], list[Ref](), iter(values)
    for brace, name, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if brace:
            pieces[-1] += brace[0] + after
            continue
        pieces.append(after)
        if name.isidentifier() and name not in labels:
            filling.append(walk.look_up(name, VALUE, tokens[0].start_byte))
        elif name:
            filling.append({str(n): each for n, each in enumerate(values)}.get(name, UNKNOWN))
        else:
            filling.append(next(unused, UNKNOWN))
    return out.text(type_, pieces, filling)


def _expressions(walk: RustWalker, tokens: list[Node]) -> list[Ref] | None:
    root = _reparsed(walk, tokens, b"[", b"];")
    if root is None:
        return None
    arguments = parts(root.children[0].child(0))
    for each in arguments:  # In `name = value`, the name is most often a label.
        label = field(each, "left") if each.type == "assignment_expression" else None
        if label is not None and label.type == "identifier":
            walk.use(label, UNKNOWN)
    return walk.visit_all_stored(arguments)


def _read_arguments(walk: RustWalker, tokens: list[Node]) -> list[Ref]:
    """Read tokens as expressions, or as statements, or else in pieces that are expressions."""
    if (values := _expressions(walk, tokens)) is not None:
        return values
    root = _reparsed(walk, tokens, b"{", b"}")
    if root is not None and not any(each.type == "fn" for each in tokens):
        return [walk.visit(root.children[0])]
    for piece in _pieces(tokens):
        groups = [each for each in piece if each.type == "token_tree"]
        if groups and _expressions(walk, piece) is None:
            for group in groups:
                _deeper(walk, partial(_read_arguments, walk, group.children[1:-1]))
    return []


def _matching(walk: RustWalker, tokens: list[Node]) -> list[Ref]:
    """`matches!(value, pattern if guard)`."""
    commas = [n for n, each in enumerate(tokens) if each.type == ","] + [len(tokens)] * 2
    root = _reparsed(walk, tokens[commas[0] + 1 : commas[1]], b"match x{", b"=>0}")
    arms = root and root.children[0].child(0)
    subject = arms and _expressions(walk, tokens[: commas[0]])
    if not (arms and subject):
        return _read_arguments(walk, tokens)
    match_arms(walk, arms, subject[0])
    return _read_arguments(walk, tokens[commas[1] + 1 :])


def _pieces(tokens: list[Node]) -> Iterator[list[Node]]:
    runs = groupby(tokens, key=lambda each: each.type in _SEPARATORS)
    return (list(run) for is_separator, run in runs if not is_separator)
