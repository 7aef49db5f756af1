"""Ruby's calls, and the blocks that they are given."""

import re

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    UNKNOWN,
    VALUE,
    Call,
    Expected,
    Receiver,
    Ref,
    Super,
    TypeOf,
)
from ..._facts.model import LOCAL, MENTIONS, Parameter
from ..._facts.uses import Role
from ..._lowering.syntax import field, first_line, first_operand
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.uses import Use
from ..._lowering.walker import ITEMS_TYPED
from .declarations import keyword_key
from .walker import ON_CLASS, RubyWalker

BLOCK = "&block"
"""A block is passed as a keyword argument of this name."""

_SPREADS = ("splat_argument", "hash_splat_argument", "forward_argument")
_PAIRS = ("pair", "hash_splat_argument")
_PSEUDO_VARIABLES = frozenset({"__dir__", "__FILE__", "__LINE__", "__method__", "block_given?"})
_GIVE_RECEIVER = frozenset({"clone", "dup", "freeze", "itself", "presence", "tap"})
_YIELD_RECEIVER = frozenset({"tap", "then", "yield_self"})
_SENDERS = frozenset({"__send__", "public_send", "send", "try"})
_CHANGE_SELF = frozenset({"class_eval", "class_exec", "instance_eval", "instance_exec"})
_QUOTED_NAME = re.compile(r"(?:::)?[A-Za-z_]\w*+(?:(?:::|#)\w++)*+[?!]?")
_SEGMENT = re.compile(rb"[\w\x80-\xff]++[?!]?")


def call(walk: RubyWalker, node: Node) -> Ref:
    """Read a call, or a bare name or `super` that is one."""
    out, receiver, block = walk.out, field(node, "receiver"), field(node, "block")
    at = field(node, "method") if node.type == "call" else node
    name = walk.text(at) or ("call" if node.type == "call" else "")  # As in `handler.(event)`.
    nodes = operands(field(node, "arguments"))
    value = walk.visit(receiver) if receiver else walk.frame.this
    if name == "class" and receiver:
        return value and out.add(TypeOf(value))
    if name in _SENDERS and nodes and walk.literal(nodes[0]):
        name = walk.literal(sent := nodes.pop(0))
        walk.method_of(receiver, value, name, written=sent)
        walk.mark(sent, Role.CALL)
    callee, listed_as = _callee(walk, at or node, receiver, value, name, nodes)
    if at is not None and at.type != "super":
        walk.use(at, UNKNOWN)
        if at.end_byte == node.end_byte:
            walk.mark(at, Role.SEND)
    for each in nodes:
        note_quoted_name(walk, each)
    if nodes and nodes[-1].type == "block_argument":
        block = nodes.pop()
    pairs = [each for each in nodes if each.type in _PAIRS]
    place, sites = UNKNOWN, len(walk.facts.sites)
    lowered = Call(callee, tuple(walk.visit(each) for each in nodes if each.type not in _PAIRS))
    _pass_pairs(walk, lowered, pairs)
    lowered.spread = any(each.type in _SPREADS for each in nodes)
    if block is not None:
        place = callee and out.reserve()
        expected = place and out.add(Expected(place, len(lowered.arguments)))
        if name in _YIELD_RECEIVER:
            expected = out.function([Parameter("", value)], UNKNOWN)
        with walk.nested() as frame:
            if name in _CHANGE_SELF:
                frame.this, frame.self_space = value, ON_CLASS if "class" in name else METHOD
            lowered.arguments += (walk.descend(_block, walk, block, expected),)
        lowered.keywords += (BLOCK,)
    at, inner = at or node, len(walk.facts.sites) - sites
    result = out.call(lowered, listed_as, walk.definition, first_line(at), place, inner)
    walk.log.calls[at.end_byte] = result
    return out.first_of(result, value) if name in _GIVE_RECEIVER else result


on_super = call


def on_identifier(walk: RubyWalker, node: Node) -> Ref:
    name = walk.text(node)
    if name in walk.frame.variables:
        walk.no_use(node)
        return walk.look_up(name, VALUE, node.start_byte)
    return UNKNOWN if name in _PSEUDO_VARIABLES else call(walk, node)


def _pass_pairs(walk: RubyWalker, lowered: Call, pairs: list[Node]) -> None:
    """Pairs with a symbol for a key are keywords. The others, and any `**`, make one hash."""
    keywords = [_keyword(walk, each) for each in pairs]
    if others := [each for each, name in zip(pairs, keywords, strict=True) if not name]:
        lowered.arguments += (hash_of(walk, others),)
    named = (each for each, name in zip(pairs, keywords, strict=True) if name)
    lowered.arguments += tuple(_pair(walk, each)[1] for each in named)
    lowered.keywords = tuple(filter(None, keywords))


def _keyword(walk: RubyWalker, pair: Node) -> str:
    key = field(pair, "key")
    is_symbol = key is not None and key.type in ("hash_key_symbol", "simple_symbol")
    return walk.text(key).removeprefix(":") if is_symbol else ""


def hash_of(walk: RubyWalker, parts: list[Node]) -> Ref:
    """The hash that some pairs and `**` make."""
    out = walk.out
    spread = [walk.visit_sequence(each) for each in parts if each.type != "pair"]
    pairs = [_pair(walk, each) for each in parts if each.type == "pair"]
    keys, values = [key for key, _ in pairs], [value for _, value in pairs]
    type_ = out.builtin("Hash", out.either(map(out.type_of, values[:ITEMS_TYPED])))
    written = out.collection(type_, values, keys)
    return out.sum(type_, [*spread, written]) if spread else written


def _pair(walk: RubyWalker, node: Node) -> tuple[Ref, Ref]:
    key, value = field(node, "key"), field(node, "value")
    if value is None and key is not None and key.type == "hash_key_symbol":
        # `{name:}` is short for `{name: name}`.
        return walk.symbol(walk.text(key)), on_identifier(walk, key)
    note_quoted_name(walk, value)
    return walk.visit(key), walk.visit(value)


def on_pair(walk: RubyWalker, node: Node) -> Ref:
    return _pair(walk, node)[1]


def _callee(
    walk: RubyWalker, at: Node, receiver: Node | None, value: Ref, name: str, nodes: list[Node]
) -> tuple[Ref, str]:
    """What is called, and the name to list it under if that cannot be found."""
    out, frame = walk.out, walk.frame
    if at.type == "super":
        if frame.opening is None or not frame.method:
            return UNKNOWN, name
        above = out.add(Super(out.add(Receiver(frame.opening.whole))))
        return out.member(above, frame.method, frame.self_space), frame.method
    if name == "new" and (receiver or frame.self_space == ON_CLASS):
        _note_construction(walk, at, receiver, value, nodes)
        return value, walk.constant_path(receiver).rpartition("::")[2] or name
    if name == "method" and nodes and (named := walk.literal(nodes[0])):
        found = walk.method_of(receiver, value, named, written=nodes[0])
        out.relate(MENTIONS, walk.definition, found, first_line(at))
    if name in ("raise", "fail") and nodes and not receiver and walk.constant_path(nodes[0]):
        walk.mark(nodes[0], Role.CALL)
        return walk.constant(nodes[0]), walk.text(nodes[0]).rpartition("::")[2]
    return walk.method_of(receiver, value, name, at if walk.text(at) == name else None), name


def _note_construction(
    walk: RubyWalker, new: Node, receiver: Node | None, cls: Ref, arguments: list[Node]
) -> None:
    """`A.new` calls `A`. Its `new` is the project's only if the class defines one for itself."""
    if walk.constant_path(receiver) and walk.text(new) == "new":
        walk.mark(receiver, Role.CALL)
        walk.use(new, walk.or_outside(walk.out.member(cls, "new", ON_CLASS)))
    for key in (field(each, "key") for each in arguments if field(each, "value")):
        if key is not None and key.type == "hash_key_symbol":
            walk.member(cls, key, METHOD, keyword_key(walk.text(key)))
            walk.mark(key, Role.WRITE)


def note_quoted_name(walk: RubyWalker, node: Node | None) -> None:
    """A string that is passed may name a constant or a method, as `class_name: "User"` does."""
    if node is not None and node.type == "string" and _QUOTED_NAME.fullmatch(walk.literal(node)):
        for found in _SEGMENT.finditer(walk.source, *node.byte_range):
            if node.end_byte not in walk.log.noted:
                walk.log.also.append(Use(*found.span(), UNKNOWN, walk.definition, Role.READ))


def on_lambda(walk: RubyWalker, node: Node) -> Ref:
    return _block(walk, node, UNKNOWN)


def _block(walk: RubyWalker, node: Node, expected: Ref) -> Ref:
    """A block or a lambda. `expected` is the function type that the callee yields to."""
    out, listed, body = walk.out, field(node, "parameters"), field(node, "body")
    if node.type == "block_argument":
        if not (name := walk.literal(passed := first_operand(node))):
            return walk.visit(passed)
        method = walk.member(out.parameter_of(expected, 0), passed, METHOD, name)
        walk.mark(passed, Role.SEND)
        return out.function([], walk.call(method, name, node))
    with walk.block() as frame:
        walk.branch_end, frame.variables = node.end_byte, frame.variables.new_child()
        for name in ("_1", "it") if expected and not listed and node.type == "block" else ():
            if name not in frame.variables:
                walk.bind_variable(name, out.parameter_of(expected, 0), 0)
        parameters = [
            parameter(walk, each, out.parameter_of(expected, position))
            for position, each in enumerate(operands(listed))
        ]
        scope = walk.scope
        result = walk.visit(body and field(body, "body") if node.type == "lambda" else body)
    return out.function(parameters, result, scope)


def parameter(walk: RubyWalker, node: Node, value: Ref) -> Parameter:
    """Bind a parameter, which shadows any variable outside. Its default may give its type."""
    if node.type == "destructured_parameter":
        for each in operands(node):
            walk.descend(lambda part: parameter(walk, part, UNKNOWN).type, each)
        return Parameter(walk.text(node))
    name, default = node if node.type == "identifier" else field(node, "name"), field(node, "value")
    variadic = node.type in ("splat_parameter", "hash_splat_parameter", "forward_parameter")
    value = walk.out.first_of(UNKNOWN if variadic else value, walk.visit(default))
    walk.frame.variables[walk.text(name)] = walk.scope
    walk.bind_in(walk.scope, name, value, spaces=VALUE, declaration=LOCAL)
    walk.no_use(name)
    return Parameter(walk.text(name or node), value, default is not None, variadic)


def on_yield(walk: RubyWalker, node: Node) -> Ref:
    values = walk.visit_each(each for listed in operands(node) for each in operands(listed))
    walk.frame.yielded.append(values[:ITEMS_TYPED])
    return walk.frame.block_result
