"""Ruby's strings, symbols, heredocs, arrays and hashes."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, Ref, Tuple
from ..._lowering.syntax import child_of, first_operand
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.walker import ITEMS_TYPED
from .calls import hash_of
from .walker import RubyWalker

_MAX_HEREDOCS_ON_A_LINE = 8

on_string = on_bare_string = RubyWalker.visit_string


def on_interpolation(walk: RubyWalker, node: Node) -> Ref:
    return walk.visit_sequence(node)


def on_chained_string(walk: RubyWalker, node: Node) -> Ref:
    return walk.out.sum(UNKNOWN, walk.visit_operands(node))


def on_true(walk: RubyWalker, node: Node) -> Ref:
    return walk.symbol("" if node.type == "nil" else node.type)


on_false = on_nil = on_true


def on_simple_symbol(walk: RubyWalker, node: Node) -> Ref:
    """Any symbol may name a method or a constant."""
    walk.use(node, UNKNOWN)
    return walk.symbol(walk.text(node).removeprefix(":"))


on_hash_key_symbol = on_simple_symbol


def on_delimited_symbol(walk: RubyWalker, node: Node) -> Ref:
    if [each.type for each in operands(node)] != ["string_content"]:
        return walk.out.holding(UNKNOWN, walk.visit_string(node))
    walk.use(content := first_operand(node), UNKNOWN)
    return walk.symbol(walk.text(content))


on_bare_symbol = on_delimited_symbol


def on_heredoc_beginning(walk: RubyWalker, node: Node) -> Ref:
    """Its body follows this line, and the bodies of any heredocs that start earlier on it."""
    tag, at = walk.text(node).lstrip("<~-").strip("\"'`"), walk.source.find(b"\n", node.end_byte)
    for _ in range(_MAX_HEREDOCS_ON_A_LINE if at >= 0 and walk.root else 0):
        body = walk.root and walk.root.descendant_for_byte_range(at, at + 1)
        body = body if body is None or body.type == "heredoc_body" else body.parent
        if body is None or body.type != "heredoc_body":
            break
        is_free = body.start_byte not in walk.heredocs
        if is_free and walk.text(child_of(body, "heredoc_end")).strip() == tag:
            return _heredoc(walk, body)
        at = body.end_byte
    return UNKNOWN


def on_heredoc_body(walk: RubyWalker, node: Node) -> None:
    if node.start_byte not in walk.heredocs:
        _heredoc(walk, node)


def _heredoc(walk: RubyWalker, body: Node) -> Ref:
    walk.heredocs.add(body.start_byte)
    return walk.visit_string(body)


def on_array(walk: RubyWalker, node: Node) -> Ref:
    out, parts = walk.out, operands(node)
    items = walk.visit_each(parts)
    array = walk.collection("Array", items)
    if child_of(node, "splat_argument"):
        terms = (
            item if part.type == "splat_argument" else out.collection(UNKNOWN, [item])
            for part, item in zip(parts, items, strict=True)
        )
        return out.sum(out.type_of(array), list(terms))
    if any(map(out.type_of, items)) and len(items) < ITEMS_TYPED:
        return out.add(Tuple(tuple(items), array))
    return array


on_right_assignment_list = on_array


def on_string_array(walk: RubyWalker, node: Node) -> Ref:
    return walk.collection("Array", walk.visit_operands(node))


on_symbol_array = on_string_array


def on_splat_argument(walk: RubyWalker, node: Node) -> Ref:
    return walk.out.holding(UNKNOWN, walk.visit(first_operand(node)))


def on_hash(walk: RubyWalker, node: Node) -> Ref:
    return hash_of(walk, operands(node))
