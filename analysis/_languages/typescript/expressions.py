"""Expressions: names, calls, literals, operators and JSX."""

from itertools import islice

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, VALUE, Record, Ref, Text, Tuple, TypeOf
from ..._facts.model import NONE
from ..._facts.uses import Role
from ..._lowering.syntax import (
    child_of,
    field,
    fields,
    first_operand,
    last_operand,
    left_chain,
    operands,
)
from ..._lowering.visitor import literal
from ..._lowering.walker import ITEMS_TYPED, Named, positional
from . import jsdoc
from .annotations import annotation, documented_type, subscript, type_arguments
from .bundled import is_lazy, lazily_loaded, note_modules
from .commonjs import EXPORTS, declaring_call
from .declarations import declare, is_defined
from .functions import method
from .narrowing import narrow
from .syntax import FUNCTIONS, is_function, unwrapped
from .walker import ELEMENT, Hint, ScriptWalker, This

# How far back to look for the comment of a cast, as in `/** @type {A} */ (value)`.
_CAST_LENGTH = 160
_NO_RECEIVER = frozenset({"this", "null", "undefined"})

on_template_string = ScriptWalker.visit_string
on_number = literal("Number")
on_sequence_expression = on_template_substitution = ScriptWalker.visit_sequence
on_jsx_text = on_regex = ScriptWalker.skip


def on_string(walk: ScriptWalker, node: Node) -> Ref:
    if "\\" in (text := walk.text(node)):
        return walk.visit_string(node)
    return walk.out.text(walk.out.builtin("String"), (text[1:-1],))


def on_true(walk: ScriptWalker, node: Node) -> Ref:
    return walk.out.text(walk.out.builtin("Boolean"), (node.type,))


on_false = on_true


def on_meta_property(walk: ScriptWalker, node: Node) -> Ref:
    """`import.meta` is read as a member of a global."""
    keyword, _, name = walk.text(node).partition(".")
    return walk.out.member(walk.look_up(keyword, VALUE), name, VALUE)


def on_identifier(walk: ScriptWalker, node: Node) -> Ref:
    return walk.name(node, VALUE)


on_shorthand_property_identifier = on_identifier


def on_this(walk: ScriptWalker, node: Node) -> Ref:
    return walk.as_narrowed(node, walk.frame.receiver.value)


def on_super(walk: ScriptWalker, node: Node) -> Ref:
    return walk.frame.receiver.parent


def on_member_expression(walk: ScriptWalker, node: Node) -> Ref:
    # In `typeof a.b.c` as a type, asking for a field by name gives that of `a.b`.
    name = walk.text(named := last_operand(node))
    if name == "exports" and walk.path(node) in EXPORTS:
        return walk.required(walk.module.value)
    owner = walk.visit(first_operand(node))
    if name == "prototype":
        return walk.out.instance(owner)
    if name == "constructor":
        return owner and walk.out.add(TypeOf(owner))
    return walk.as_narrowed(node, walk.member(owner, named, VALUE, name))


def on_subscript_expression(walk: ScriptWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "object"))
    walk.visit(index := field(node, "index"))
    return subscript(walk, value, index)


def on_call_expression(walk: ScriptWalker, node: Node) -> Ref:
    function = field(node, "function")
    # The grammar reads `await f<T>()` as a call of `await f`, and `!f<T>()` likewise.
    awaits = function is not None and function.type == "await_expression"
    while function is not None and function.type in ("await_expression", "unary_expression"):
        function = first_operand(function)
    value = walk.results_of_calls[node.id] = _call(walk, node, function) if function else UNKNOWN
    return walk.out.holding(walk.awaited(value), value) if awaits else value


def on_new_expression(walk: ScriptWalker, node: Node) -> Ref:
    function = field(node, "constructor")
    return _call(walk, node, function) if function else UNKNOWN


def _call(walk: ScriptWalker, node: Node, function: Node) -> Ref:
    out, listed, named = walk.out, field(node, "arguments"), unwrapped(function)
    nodes = operands(listed) if listed is None or listed.type == "arguments" else [listed]
    token = field(named, "property") or named
    name = walk.text(token) if token.type.endswith(("identifier", "import")) else ""
    if (declared := declaring_call(walk, node, function, name)) is not None:
        return declared
    note_modules(walk, node, function, name)
    bound = UNKNOWN
    if function.type == "super":
        callee, name = walk.frame.receiver.base_class, "super"
    elif name in ("call", "apply", "bind") and function.type == "member_expression":
        # These are every function's methods, unless the receiver has its own.
        target = walk.visit(field(function, "object"))
        callee = walk.member(target, token, VALUE)
        if name == "bind":
            bound = walk.mention(target, token)
        else:
            callee = out.first_of(callee, target)
            nodes = nodes[1:] if nodes and nodes[0].type in _NO_RECEIVER else nodes
    else:
        callee, name = walk.visit(function), "" if function.type == "import" else name
    spread = any(each.type == "spread_element" for each in nodes)
    result = walk.call(callee, name, token, positional(nodes), type_arguments(walk, node), spread)
    if nodes and is_lazy(walk, node):
        return out.first_of(lazily_loaded(walk, result), result)
    return out.first_of(result, bound) if bound else result


def on_spread_element(walk: ScriptWalker, node: Node) -> Ref:
    value = walk.visit(first_operand(node))
    return walk.out.holding(walk.out.member(value, ELEMENT), value)


def on_await_expression(walk: ScriptWalker, node: Node) -> Ref:
    """The tracer takes a promise for what it gives."""
    value = walk.visit(first_operand(node))
    return walk.out.holding(walk.awaited(value), value)


def on_non_null_expression(walk: ScriptWalker, node: Node) -> Ref:
    return walk.visit_with(first_operand(node), walk.hint(node))


on_jsx_expression = on_non_null_expression


def on_parenthesized_expression(walk: ScriptWalker, node: Node) -> Ref:
    value = walk.visit_with(first_operand(node), walk.hint(node))
    if walk.typed:
        return value
    before = walk.source[max(0, node.start_byte - _CAST_LENGTH) : node.start_byte].rstrip()
    if not before.endswith(b"*/"):
        return value
    walk.documented_at = node.start_byte
    tags = jsdoc.types_in(before.rpartition(b"/**")[2].decode(errors="ignore"))
    return walk.out.first_of(documented_type(walk, tags.get("@type")), value)


def on_as_expression(walk: ScriptWalker, node: Node) -> Ref:
    parts, hint = operands(node), walk.hint(node)
    if len(parts) < 2:
        return walk.visit_with(first_operand(node), hint)
    subject, written = parts[:2] if node.type != "type_assertion" else parts[1::-1]
    type_ = annotation(walk, written)
    value = walk.visit_with(subject, replace(hint, expected=type_ or hint.expected))
    defines = hint.name and is_function(subject)
    keeps = defines or node.type == "satisfies_expression" or walk.text(written) == "any"
    return value if keeps else walk.out.holding(type_, value)


def on_instantiation_expression(walk: ScriptWalker, node: Node) -> Ref:
    type_arguments(walk, node)
    return on_non_null_expression(walk, node)


on_satisfies_expression = on_type_assertion = on_as_expression


def on_array(walk: ScriptWalker, node: Node) -> Ref:
    expected = walk.out.member(walk.expected_of(node), ELEMENT)
    out, nodes = walk.out, operands(node)
    values = [walk.visit_as(each, expected) for each in nodes]
    items = tuple([walk.stored(each, node) for each in values])
    array = walk.collection("Array", items)
    if child_of(node, "spread_element"):
        terms = [
            item if each.type == "spread_element" else out.collection(UNKNOWN, (item,))
            for each, item in zip(nodes, items, strict=True)
        ]
        return out.sum(out.type_of(array), terms)
    return out.add(Tuple(items, array)) if 1 < len(items) <= ITEMS_TYPED else array


def on_object(walk: ScriptWalker, node: Node) -> Ref:
    hint, members = walk.hint(node), walk.out.scope(NONE)
    record = walk.out.add(Record(members))
    this = hint.this if hint.owner and hint.this else This(record, members)
    of = Hint(hint.expected, "", None, hint.qualifier, "method", this, hint.owner, this.members)
    is_named = hint.qualifier and not hint.expected and walk.frame.block == walk.frame.top_level
    for part in operands(node):
        if part.type == "method_definition":
            method(walk, part, of)
        elif part.type == "spread_element":
            if spread := walk.visit(first_operand(part)):
                walk.facts.scopes[this.members].opens.insert(0, spread)
                _override_texts(walk, members, spread)
        else:
            name, value = _property(walk, part, of)
            # Only a literal that a file names, and that has no type to go by, declares its keys.
            declares = is_named and part.type == "pair" and not is_defined(walk, value)
            meaning = declare(walk, part, name, "field", hint.qualifier) if declares else NONE
            walk.bind_in(
                this.members, name, walk.stored(value, part), 0, 0, ANY, walk.typed, meaning
            )
    return record


def _override_texts(walk: ScriptWalker, members: int, spread: Ref) -> None:
    """In `{ method: "GET", ...options }`, the text is only a default."""
    out = walk.out
    for name, bindings in islice(walk.scopes[members].names.items(), ITEMS_TYPED):
        if type(walk.facts.expressions[text := bindings[-1].value]) is Text:
            given = out.first_of(out.member(spread, name, VALUE), text)
            bindings[-1].value = out.holding(out.type_of(text), given)


def _property(walk: ScriptWalker, node: Node, of: Hint) -> tuple[Named, Ref]:
    """The name and the value of a property. `of` describes the literal that it is in."""
    value = field(node, "value")
    if value is None:
        walk.use_property(node, of.expected, node, Role.WRITE)
        return node, walk.visit(node)
    name, kind = walk.key(key := field(node, "key")), unwrapped(value).type
    by_name = walk.use_property(key, of.expected, name, Role.WRITE)
    if kind not in walk.target_typed:
        return name, walk.visit(value)
    expected = walk.out.first_of(by_name, subscript(walk, of.expected, None))
    if kind in FUNCTIONS:
        this = None if kind == "arrow_function" else of.this
        hint = replace(of, expected=expected, name=name, whole=node, this=this)
    else:
        qualifier = f"{of.qualifier}.{walk.word(name)}" if of.qualifier and name else ""
        hint = Hint(expected, qualifier=qualifier)
    return name, walk.visit_with(value, hint)


def on_binary_expression(walk: ScriptWalker, node: Node) -> Ref:
    (term, chain), scope, expected = left_chain(node), walk.scope, walk.expected_of(node)
    value, previous = walk.visit(term), ""
    terms: list[Ref] = []
    for link in chain:
        operator = walk.field_text(link, "operator")
        if operator != previous:
            walk.scope = scope
        if operator in ("&&", "||"):
            # What stands further left in a run of one operator has been narrowed by already.
            narrow(walk, term if operator == previous else field(link, "left"), operator == "&&")
        term, previous = field(link, "right"), operator
        right = walk.visit_as(term, expected)
        if operator == "+":
            terms = terms or [value]
            terms.append(right)
            continue
        if terms:
            value, terms = walk.out.sum(UNKNOWN, terms), []
        if operator in ("||", "??"):
            value = walk.out.either((value, right))
        else:
            value = right if operator == "&&" else UNKNOWN
    walk.scope = scope
    return walk.out.sum(UNKNOWN, terms) if terms else value


def on_ternary_expression(walk: ScriptWalker, node: Node) -> Ref:
    walk.visit(condition := field(node, "condition"))
    values: list[Ref] = []
    for branch, holds in (("consequence", True), ("alternative", False)):
        with walk.nested():
            narrow(walk, condition, holds)
            values.append(walk.visit_as(field(node, branch), walk.expected_of(node)))
    return walk.out.either(values)


def on_jsx_opening_element(walk: ScriptWalker, node: Node) -> None:
    """An element is a call of its component, whose first parameter takes the attributes."""
    name = walk.text(tag := field(node, "name"))
    component = _component(walk, tag)
    type_arguments(walk, node)
    properties = walk.out.parameter_of(component, 0)
    for attribute in fields(node, "attribute"):
        if attribute.type != "jsx_attribute":
            walk.visit(attribute)
        elif parts := operands(attribute):
            expected = component and walk.use_property(parts[0], properties, parts[0], Role.WRITE)
            if len(parts) > 1:
                walk.stored(walk.visit_as(parts[-1], expected), attribute)
    if tag and component:
        walk.call(component, name.rpartition(".")[2], tag, spread=True)


def on_jsx_closing_element(walk: ScriptWalker, node: Node) -> None:
    _component(walk, field(node, "name"))


def _component(walk: ScriptWalker, tag: Node | None) -> Ref:
    """What a tag names. One in lower case is the browser's."""
    name = walk.text(tag)
    return walk.visit(tag) if "." in name or not name[:1].islower() else UNKNOWN


on_jsx_self_closing_element = on_jsx_opening_element
