"""Kotlin's calls, lambdas and control flow."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from ..._facts.expressions import METHOD, TRAILING, TYPE, UNKNOWN, VALUE, Call, Qualified, Ref
from ..._facts.model import END, NONE, Parameter
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, last_operand, operands
from ..._lowering.visitor import literal
from ..._lowering.walker import Argument, Named, positional
from ..java.assignments import assign_field, assign_local
from .for_java import accessor_names
from .types import (
    RECEIVER,
    after,
    cast_to,
    class_of,
    declared_type,
    read_parameters,
    smart_cast,
    type_arguments_of,
)
from .walker import KotlinWalker, identifier_in

# The scope functions: whether the lambda has the subject as `this` rather than as `it`, and
# whether the call gives the subject back rather than the lambda's result.
_SCOPE_FUNCTIONS = {
    "let": (False, False),
    "use": (False, False),
    "also": (False, True),
    "takeIf": (False, True),
    "takeUnless": (False, True),
    "run": (True, False),
    "with": (True, False),
    "apply": (True, True),
}
_OPERATIONS = frozenset(
    f"{kind}_expression"
    for kind in (
        *("additive", "multiplicative", "range", "infix", "elvis", "prefix", "spread"),
        *("comparison", "equality", "conjunction", "disjunction", "check"),
    )
)
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_DECLARED = ("variable_declaration", "multi_variable_declaration")


def _with_extensions(walk: KotlinWalker, name: str, find: Callable[[str], Ref]) -> list[Ref]:
    """What `find` gives for a member's name, then for the full names of extensions in scope."""
    prefixes = [walk.package]
    if name in walk.private_extensions:
        prefixes.insert(0, walk.private_prefix)
    names = [name, *walk.imported.get(name, ()), *(f"{each}.{name}" for each in prefixes)]
    found = [find(each) for each in names]
    if found[0] and walk.wildcards:
        found.append(walk.out.add(Qualified(found[0], walk.wildcards)))
    return found


def _members(walk: KotlinWalker, owner: Ref, name: Named, spaces: int) -> list[Ref]:
    """What `owner.name` may be: a member, or one of the extensions in scope."""
    return _with_extensions(walk, walk.word(name), partial(walk.out.member, owner, space=spaces))


def _property(walk: KotlinWalker, owner: Ref, name: Node | None) -> Ref:
    """`owner.name`, which on a Java class may stand for a call of its getter."""
    out, word = walk.out, walk.word(name)
    found = out.first_of(*_members(walk, owner, name, VALUE | TYPE))
    if not (owner and word[:1].islower()):
        return walk.use(name, found)
    getter = out.member(owner, accessor_names(word)[0], METHOD)
    walk.use(name, out.first_of(found, getter))
    return out.first_of(found, out.add(Call(getter)))


def on_simple_identifier(walk: KotlinWalker, node: Node) -> Ref:
    name, value = walk.word(node), walk.name(node, VALUE | TYPE)
    if name[:1].isupper() and not name.isupper():
        walk.type_named(node)
    if name in walk.imported or name in walk.private_extensions:
        # It may be an extension property of an implicit receiver.
        extensions = _with_extensions(walk, name, partial(walk.name, node, VALUE))[1:]
        value = walk.out.first_of(value, *extensions)
        if not walk.is_local(name):
            walk.refer(node, value)
    elif walk.frame.receivers and name[:1].islower() and not walk.is_local(name):
        # The subject of `apply` may be of an outside type, whose members would hide ours.
        members = [walk.out.member(each, name, VALUE) for each in walk.frame.receivers]
        walk.refer(node, walk.out.first_of(*members))
    return value


def on_interpolated_identifier(walk: KotlinWalker, node: Node) -> Ref:
    with walk.aside():
        return on_simple_identifier(walk, node)


def on_label(walk: KotlinWalker, node: Node) -> None:
    """`return@load` changes with the name of the function `load`."""
    walk.use(node, UNKNOWN)


def on_assignment(walk: KotlinWalker, node: Node) -> None:
    parts = operands(node)
    if len(values := walk.visit_each(parts)) != 2:
        return
    name, value = walk.text(parts[0]), values[1]
    if not child_of(node, "="):
        value = walk.out.sum(UNKNOWN, values)
    if not assign_local(walk, name, value, node, walk.frame.block_end):
        assign_field(walk, name.removeprefix("this."), value)


def on_directly_assignable_expression(walk: KotlinWalker, node: Node) -> Ref:
    value = UNKNOWN
    for each in operands(node):
        if each.type == "navigation_suffix":
            value = _property(walk, value, identifier_in(each))
        elif each.type == "indexing_suffix":
            value = _indexed(walk, value, each)
        else:
            value = walk.visit(each)
    walk.mark(node, Role.WRITE)
    return value


def on_value_argument(walk: KotlinWalker, node: Node) -> None:
    """An argument of a call that the grammar did not make out. Its label is no variable."""
    walk.visit(last_operand(node))


def on_this_expression(walk: KotlinWalker, node: Node) -> Ref:
    return walk.look_up(walk.text(node), VALUE, node.start_byte)


def on_super_expression(walk: KotlinWalker, node: Node) -> Ref:
    return declared_type(walk, node) or walk.visit_super(node)


def on_string_literal(walk: KotlinWalker, node: Node) -> Ref:
    pieces, parts, is_raw = [""], [], walk.starts_with(node, b'"""')
    for each in operands(node):
        if each.type != "string_content":
            parts.append(walk.visit(each))
            pieces.append("")
        else:
            text = walk.text(each)
            pieces[-1] += text if is_raw else _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), text)
    return walk.out.text(walk.out.builtin("String"), pieces, parts)


def on_boolean_literal(walk: KotlinWalker, node: Node) -> Ref:
    return walk.out.text(walk.out.builtin("Boolean"), [walk.text(node)])


def on_collection_literal(walk: KotlinWalker, node: Node) -> Ref:
    return walk.out.collection(UNKNOWN, walk.visit_operands(node))


on_character_literal = literal("Char")
on_integer_literal = on_hex_literal = literal("Int")
on_long_literal = literal("Long")


def on_real_literal(walk: KotlinWalker, node: Node) -> Ref:
    return walk.out.builtin("Float" if walk.text(node).endswith(("f", "F")) else "Double")


def on_navigation_expression(walk: KotlinWalker, node: Node) -> Ref:
    owner, suffix = walk.visit(node.named_child(0)), child_of(node, "navigation_suffix")
    if not child_of(suffix, "::"):
        value = _property(walk, owner, identifier_in(suffix))
        return owner if walk.source.endswith(b"::class.java", 0, node.end_byte) else value
    if child_of(suffix, "class"):
        return _class_literal(walk, owner)
    return _reference(walk, node, owner, identifier_in(suffix))


def _class_literal(walk: KotlinWalker, cls: Ref) -> Ref:
    """`A::class`. As in Java, the tracer finds the class as its type argument."""
    return walk.out.holding(UNKNOWN, cls and walk.out.builtin("Any", walk.out.instance(cls)))


def _reference(walk: KotlinWalker, node: Node, owner: Ref, name: Node | None) -> Ref:
    """`owner::name`, which may name a property as well as a function."""
    walk.member(owner, name, METHOD | VALUE)
    return walk.mention(walk.member(owner, name, METHOD), node)


def on_callable_reference(walk: KotlinWalker, node: Node) -> Ref:
    name, owner = child_of(node, "simple_identifier"), child_of(node, "type_identifier")
    if name is None:
        return _class_literal(walk, class_of(walk, node))
    if owner is None:
        walk.name(name, METHOD | VALUE)
        return walk.mention(walk.look_up(name, METHOD, node.start_byte), node)
    return _reference(walk, node, on_simple_identifier(walk, owner), name)


def arguments_of(walk: KotlinWalker, holder: Node | None) -> list[Argument]:
    arguments: list[Argument] = []
    for each in operands(child_of(holder, "value_arguments")):
        if parts := operands(each):
            arguments.append((walk.name_of(each) if child_of(each, "=") else "", parts[-1]))
    if block := child_of(child_of(holder, "annotated_lambda"), "lambda_literal"):
        arguments.append((TRAILING, block))
    return arguments


def labelled(walk: KotlinWalker, callee: Ref, arguments: list[Argument]) -> list[Argument]:
    """Record the arguments' labels, which may name properties, and give the arguments back."""
    for keyword, value in arguments:
        if keyword and keyword != TRAILING:
            walk.refer(identifier_in(value.parent), callee, Role.KEYWORD)
    return arguments


def on_call_expression(walk: KotlinWalker, node: Node) -> Ref:
    function, suffix = node.children[0], child_of(node, "call_suffix")
    arguments, type_arguments = arguments_of(walk, suffix), type_arguments_of(walk, suffix)
    if function.type == "call_expression" and not child_of(suffix, "value_arguments"):
        # The grammar may read `f(a) { }` as a call of what `f(a)` returns.
        function, suffix = function.children[0], child_of(function, "call_suffix")
        arguments[:0], type_arguments = arguments_of(walk, suffix), type_arguments_of(walk, suffix)
    # It also reads `a ?: f<T>()` as a call of `a ?: f`.
    while function.type in _OPERATIONS and (parts := operands(function)):
        for each in parts[:-1]:
            walk.visit(each)
        function = parts[-1]
    callee, name, subject = _callee(walk, function)
    labelled(walk, callee, arguments)
    traits = _SCOPE_FUNCTIONS.get(name)
    if not (traits and arguments and arguments[-1][1].type == "lambda_literal"):
        return walk.call(callee, name, function, arguments, type_arguments)
    if name == "with" and len(arguments) == 2 and function.type == "simple_identifier":
        subject, callee = walk.visit(arguments.pop(0)[1]), UNKNOWN
    as_this, gives_subject = traits
    walk.subjects[arguments[-1][1].id] = (as_this, subject or _implicit(walk, function))
    own = walk.call(callee, name, function, arguments, type_arguments)
    if gives_subject:
        return walk.out.first_of(own, subject or _implicit(walk, function))
    return walk.out.first_of(own, walk.lambda_result)


def _implicit(walk: KotlinWalker, function: Node) -> Ref:
    """The subject of a bare `apply` or `run`."""
    bare = function.type == "simple_identifier" and walk.text(function) != "with"
    return walk.look_up("this", VALUE, function.start_byte) if bare else UNKNOWN


def _callee(walk: KotlinWalker, function: Node) -> tuple[Ref, str, Ref]:
    """What is called, its name, and its explicit receiver."""
    out = walk.out
    if function.type == "simple_identifier":
        name = walk.word(function)
        if name not in walk.imported:
            walk.uses(f"{name}()", out.member(walk.own_package, name, METHOD))
        found = out.either(_with_extensions(walk, name, partial(walk.name, function, METHOD)))
        walk.refer(function, found)
        return out.first_of(found, walk.name(function, VALUE)), name, UNKNOWN
    if function.type == "navigation_expression":
        owner = walk.visit(function.named_child(0))
        named = identifier_in(child_of(function, "navigation_suffix"))
        methods = walk.use(named, out.either(_members(walk, owner, named, METHOD)))
        return out.first_of(methods, walk.member(owner, named, VALUE)), walk.word(named), owner
    return walk.visit(function), "", UNKNOWN


def on_infix_expression(walk: KotlinWalker, node: Node) -> Ref:
    if len(parts := operands(node)) != 3:
        walk.visit_children(node)
        return UNKNOWN
    left, name = walk.visit(parts[0]), walk.word(parts[1])
    if name == "to":
        return walk.out.builtin("Pair", left, walk.visit(parts[2]))
    callee = walk.use(parts[1], walk.out.either(_members(walk, left, parts[1], METHOD)))
    return walk.call(callee, name, parts[1], positional(parts[2:]))


def bind_declared(walk: KotlinWalker, declared: Node, value: Ref, at: int) -> None:
    """Bind a local variable, or each part of a destructuring declaration."""
    if declared.type == "variable_declaration":
        value = declared_type(walk, declared) or value
        walk.local(identifier_in(declared), value, at)
        return
    for position, each in enumerate(children_of(declared, "variable_declaration"), 1):
        bind_declared(walk, each, walk.out.result_of(value, f"component{position}"), at)


def on_lambda_literal(walk: KotlinWalker, node: Node) -> Ref:
    out, expected = walk.out, walk.expected_of(node)
    as_this, subject = walk.subjects.pop(node.id, (None, UNKNOWN))
    declared = children_of(child_of(node, "lambda_parameters"), *_DECLARED)
    given = [out.parameter_of(expected, n) for n in range(len(declared) or 1)]
    receiver = out.member(expected, RECEIVER)
    if as_this:
        receiver = this = out.first_of(receiver, subject)
        given[0] = out.first_of(given[0], walk.look_up("it", VALUE, node.start_byte))
    else:
        this = out.first_of(receiver, walk.look_up("this", VALUE, node.start_byte))
        given[0] = out.first_of(given[0], subject)
    with walk.function_body() as frame:
        if as_this or frame.receivers:
            frame.receivers = (receiver,) if as_this else (receiver, *frame.receivers)
        scope, frame.block_end = walk.scope, node.end_byte
        out.open(scope, receiver)
        walk.bind("this", this)
        if not declared:
            walk.local("it", given[0])
        for each, value in zip(declared, given, strict=False):
            bind_declared(walk, each, value, 0)
        walk.lambda_result = walk.visit(child_of(node, "statements"))
    parameters = [Parameter(walk.name_of(each)) for each in declared]
    return walk.out.function(parameters, walk.lambda_result, scope)


def on_anonymous_function(walk: KotlinWalker, node: Node) -> Ref:
    with walk.function_body():
        parameters = read_parameters(walk, child_of(node, "function_value_parameters"))
        result = walk.visit(child_of(node, "function_body"))
        return walk.out.function(parameters, declared_type(walk, node) or result)


on_statements = on_parenthesized_expression = KotlinWalker.visit_sequence


def on_spread_expression(walk: KotlinWalker, node: Node) -> Ref:
    """Among overloads, `*items` counts as one of the items."""
    items = walk.visit_sequence(node)
    return walk.out.holding(walk.out.result_of(items, "get"), items)


on_interpolated_expression = KotlinWalker.visit_sequence


def on_prefix_expression(walk: KotlinWalker, node: Node) -> Ref:
    if child_of(node, "++", "--"):
        walk.mark(node, Role.WRITE)
    return walk.visit_sequence(node)


def on_postfix_expression(walk: KotlinWalker, node: Node) -> Ref:
    if child_of(node, "++", "--"):
        walk.mark(node.named_child(0), Role.WRITE)
    return walk.visit(node.named_child(0))


def on_function_body(walk: KotlinWalker, node: Node) -> Ref:
    if not child_of(node, "="):
        walk.visit_children(node)
        return UNKNOWN
    return walk.out.first_of(*[walk.visit_as(each, walk.frame.returns) for each in operands(node)])


def on_jump_expression(walk: KotlinWalker, node: Node) -> None:
    values = [walk.visit_as(each, walk.frame.returns) for each in operands(node)]
    if child_of(node, "return"):
        walk.frame.results += values


def on_control_structure_body(walk: KotlinWalker, node: Node) -> Ref:
    with walk.block() as frame:
        frame.block_end = node.end_byte
        return walk.visit_sequence(node)


def on_elvis_expression(walk: KotlinWalker, node: Node) -> Ref:
    return walk.out.first_of(*walk.visit_operands(node))


def on_additive_expression(walk: KotlinWalker, node: Node) -> Ref:
    # A long concatenation nests to the left, once for each term.
    terms: list[Node] = []
    kind = node.type
    while node.type == kind and len(parts := operands(node)) > 1:
        terms += reversed(parts[1:])
        node = parts[0]
    first = walk.visit_sequence(node) if node.type == kind else walk.visit(node)
    rest = walk.visit_each(reversed(terms))
    is_sum = kind == "additive_expression"
    return walk.out.sum(walk.out.type_of(first), [first, *rest]) if is_sum else first


on_multiplicative_expression = on_additive_expression


def on_conjunction_expression(walk: KotlinWalker, node: Node) -> Ref:
    if len(parts := operands(node)) > 1:
        holds = node.type == "conjunction_expression"
        smart_cast(walk, parts[0], holds, parts[-1].start_byte, node.end_byte)
    return on_check_expression(walk, node)


on_disjunction_expression = on_conjunction_expression


def on_check_expression(walk: KotlinWalker, node: Node) -> Ref:
    walk.visit_children(node)
    return walk.out.builtin("Boolean")


on_equality_expression = on_comparison_expression = on_check_expression


def on_as_expression(walk: KotlinWalker, node: Node) -> Ref:
    value, type_ = walk.visit(node.children[0]), declared_type(walk, node)
    if child_of(node, "as") and walk.frame.members == NONE:
        cast_to(walk, node.children[0], type_, node.end_byte, END)
    return walk.out.holding(type_, value)


def on_indexing_expression(walk: KotlinWalker, node: Node) -> Ref:
    return _indexed(walk, walk.visit(node.named_child(0)), child_of(node, "indexing_suffix"))


def _indexed(walk: KotlinWalker, container: Ref, suffix: Node | None) -> Ref:
    keys = tuple(walk.visit_operands(suffix))
    getters = _members(walk, container, "get", METHOD)
    return container and walk.out.add(Call(walk.out.either(getters), keys))


def on_if_expression(walk: KotlinWalker, node: Node) -> Ref:
    condition = field(node, "condition")
    branches = [field(node, each) for each in ("consequence", "alternative")]
    walk.visit(condition)
    for branch, holds in zip(branches, (True, False), strict=True):
        if branch is not None:
            smart_cast(walk, condition, holds, branch.start_byte, branch.end_byte)
            if _jumps(branch):
                smart_cast(walk, condition, not holds, node.end_byte, END)
    return walk.out.either([walk.visit(branch) for branch in branches])


def on_when_expression(walk: KotlinWalker, node: Node) -> Ref:
    head = child_of(node, "when_subject")
    with walk.block():
        subject = last_operand(head)
        value = walk.visit(subject)
        if head and (declared := child_of(head, "variable_declaration")):
            bind_declared(walk, declared, value, head.end_byte)
            subject = child_of(declared, "simple_identifier")
        entries = children_of(node, "when_entry")
        return walk.out.either([_when_entry(walk, each, subject) for each in entries])


def _when_entry(walk: KotlinWalker, entry: Node, subject: Node | None) -> Ref:
    conditions = [part for c in children_of(entry, "when_condition") for part in operands(c)]
    for each in conditions:
        walk.visit(each)
    if (body := child_of(entry, "control_structure_body")) is None:
        return UNKNOWN
    with walk.block():
        if len(conditions) == 1 and subject is None:
            smart_cast(walk, conditions[0], True, body.start_byte, body.end_byte)
        elif len(conditions) == 1 and subject and child_of(conditions[0], "is"):
            type_ = declared_type(walk, conditions[0])
            cast_to(walk, subject, type_, body.start_byte, body.end_byte)
            if subject.type == "this_expression":
                walk.out.open(walk.scope, type_)
        return walk.visit(body)


def on_try_expression(walk: KotlinWalker, node: Node) -> Ref:
    with walk.block():
        return walk.out.first_of(*walk.visit_operands(node))


def on_catch_block(walk: KotlinWalker, node: Node) -> None:
    with walk.block():
        walk.local(child_of(node, "simple_identifier"), declared_type(walk, node))
        walk.visit(child_of(node, "statements"))


def on_for_statement(walk: KotlinWalker, node: Node) -> None:
    iterable = walk.visit(after(child_of(node, "in")))
    element = walk.out.result_of(walk.out.result_of(iterable, "iterator"), "next")
    with walk.block():
        for declared in children_of(node, *_DECLARED):
            bind_declared(walk, declared, element, 0)
        walk.visit(child_of(node, "control_structure_body"))


def _jumps(branch: Node) -> bool:
    """Whether a branch ends by leaving the block around it."""
    last = last_operand(child_of(branch, "statements") or branch)
    return last is not None and last.type == "jump_expression"
