"""Functions of every form: declarations, lambdas, methods and JavaScript's constructors."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, VALUE, Call, Defined, Function, Receiver, Ref, Super
from ..._facts.model import END, LOCAL, NONE, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, first_operand, lines_of, operands
from ..._lowering.walker import Annotation, Named
from . import jsdoc
from .annotations import (
    bodiless_signature,
    documented,
    documented_type,
    parameter,
    return_type,
    type_arguments,
    type_parameters,
)
from .bundled import is_lazy
from .declarations import declare
from .patterns import bind_pattern
from .syntax import FUNCTIONS, arguments_of, called_name, keywords, unwrapped
from .walker import ELEMENT, Hint, ScriptWalker, This

_WORD = re.compile(r"[\w$]")
_ASSIGNS_TO_THIS = re.compile(rb"\bthis\.[\w$]+ ?=[^=]")
_PROPERTY_MARKS = ("accessibility_modifier", "override_modifier", "readonly")
# React's wrappers, which give back a component that runs the one they are given.
_COMPONENT_WRAPPERS = frozenset({"memo", "forwardRef", "observer"})
# These run the function that they are given, and give back data or a handle.
_RUNNERS = re.compile(
    r"(flat)?[mM]ap|filter|reduce(Right)?|find\w*|some|every|(to)?[sS]ort\w*|forEach|from|replace\w*"
    r"|\w+By|mapValues|times|then|catch|finally|on|once|listen|subscribe|pipe|transform|\w*[rR]efine"
    r"|set(Timeout|Interval|Immediate)|request\w+|create\w*Server|computed|derived|watch\w*|use[A-Z]\w*"
)


def define(
    walk: ScriptWalker, node: Node, kind: str, hint: Hint, decorators: Sequence[Node] = ()
) -> int:
    """Add the definition of a function or a type, as a hint names it."""
    whole, body = hint.whole or node, field(node, "body") or field(node, "value")
    first = min([whole, *decorators], key=lambda each: each.start_byte)
    start = max([whole.start_byte, *(each.end_byte for each in decorators)])
    index = walk.define(
        node,
        hint.name,
        kind,
        hint.role,
        header=walk.header(node, body, start).rstrip("; \t\r\n"),
        doc=jsdoc.prose(walk.comment_above(first)),
        qualifier=".".join(filter(None, (walk.frame.qualifier, hint.qualifier))),
        scope=walk.frame.block if hint.scope == NONE else hint.scope,
        first=first,
    )
    walk.definitions[index].owner = hint.owner
    return index


def call_decorators(
    walk: ScriptWalker, decorators: Sequence[Node], declaration: int = NONE, parameter: str = ""
) -> list[Annotation]:
    """Record decorators and the calls that they make, and give those that have a name."""
    found: list[Annotation] = []
    for node in filter(None, map(first_operand, decorators)):
        value, named = walk.visit(node), field(node, "function") or node
        name = walk.text(named) if named.type in ("identifier", "member_expression") else ""
        walk.out.annotate(value, lines_of(node), walk.definition, declaration, parameter)
        if node.type != "call_expression":
            walk.call(value, name.rpartition(".")[2], node)
        if name and "(" not in name:
            walk.mark(named, Role.DECORATE)
            found.append((name, node))
    return found


def on_function_declaration(walk: ScriptWalker, node: Node) -> None:
    name, expressions = field(node, "name"), walk.facts.expressions
    value = function(walk, node, replace(walk.hint(node), name=name))
    bindings = walk.facts.scopes[walk.frame.block].names.get(walk.text(name))
    if not (bindings and expressions[bindings[-1].value] == expressions[value]):
        walk.hoist(name, value, VALUE if walk.typed else ANY)


on_generator_function_declaration = on_function_signature = on_function_declaration


def on_function_expression(walk: ScriptWalker, node: Node) -> Ref:
    hint, own_name = walk.hint(node), field(node, "name")
    if bound := walk.wrapped.get(node.id):
        hint = replace(bound, expected=hint.expected)
    if own_name is None:
        return function(walk, node, hint)
    with walk.block():
        value = function(walk, node, hint if hint.name else replace(hint, name=own_name))
        walk.hoist(own_name, value)
    return value


on_generator_function = on_arrow_function = on_function_expression


def method(walk: ScriptWalker, node: Node, of: Hint, decorators: Sequence[Node] = ()) -> None:
    """Define and bind a method or an accessor. `of` describes the class or literal it is in."""
    key, marks = walk.key(field(node, "name")), keywords(node)
    name, accessor = walk.word(key), not marks.isdisjoint(("get", "set", "static get"))
    role = "property" if accessor else "constructor" if name == "constructor" else "method"
    expected = of.expected and walk.use_property(field(node, "name"), of.expected, key, Role.WRITE)
    hint = replace(of, expected=expected, name=key, role=role)
    value = function(walk, node, hint, decorators)
    if "set" not in marks and name not in walk.facts.scopes[of.scope].names:
        walk.hoist(key, walk.out.add(Call(value)) if accessor else value, ANY, of.scope)


def member_value(walk: ScriptWalker, node: Node, hint: Hint) -> Ref:
    """A value that is assigned to a member. In JavaScript, a function there is a definition."""
    kind = unwrapped(node).type
    if kind == "assignment_expression":
        return walk.visit_with(node, Hint(whole=hint.whole))
    if kind not in FUNCTIONS:
        return walk.visit_as(node, hint.expected)
    this = None if kind == "arrow_function" else hint.this
    return walk.visit_with(node, replace(Hint(hint.expected) if walk.typed else hint, this=this))


def wrapped_component(walk: ScriptWalker, node: Node) -> Node | None:
    """The function in `memo(forwardRef((props, ref) => …))`."""
    inner, wrappers = node, list[Node]()
    while inner.type == "call_expression":
        arguments = arguments_of(inner)
        if len(arguments) != 1 or walk.text(called_name(inner)) not in _COMPONENT_WRAPPERS:
            return None
        wrappers.append(inner)
        inner = unwrapped(arguments[0])
    if not wrappers or inner.type not in FUNCTIONS:
        return None
    for call in wrappers:
        walk.mark(callee := field(call, "function") or call, Role.CALL)
        walk.visit_unrun(callee)
        type_arguments(walk, call)
    return inner


def wrapped_function(walk: ScriptWalker, node: Node, name: Node) -> Node | None:
    """The function in `guarded(async () => …)`, if the variable `name` seems to stand for it."""
    while node.type == "call_expression" and not walk.text(name).isupper():
        if _RUNNERS.fullmatch(walk.text(called_name(node))) or is_lazy(walk, node):
            return None
        arguments = [unwrapped(each) for each in arguments_of(node)]
        if functions := [each for each in arguments if each.type in FUNCTIONS]:
            return functions[0] if len(functions) == 1 else None
        if len(arguments) != 1:
            return None
        node = arguments[0]
    return None


def function(walk: ScriptWalker, node: Node, hint: Hint, decorators: Sequence[Node] = ()) -> Ref:
    """Read a function. With a name it is a definition, and otherwise a lambda."""
    out, name = walk.out, walk.word(hint.name)
    with walk.nested() as frame:
        if hint.this or node.type != "arrow_function":
            frame.receiver = hint.this or This()
        if not _WORD.search(name):
            return out.add(Function(out.signature(_signature(walk, node, hint))))
        if hint.role == "function" and _is_constructor(walk, node, name):
            return _constructor(walk, node, hint)
        index = walk.definition = define(walk, node, "function", hint, decorators)
        frame.qualifier = ""
        if decorators:
            walk.decorate(index, call_decorators(walk, decorators), repeats=True)
        signature = _signature(walk, node, hint)
    is_overload = field(node, "body") is None
    if is_overload:
        walk.overloaded.add(index)
    if is_overload or index not in walk.overloaded:  # Callers see the overloads alone.
        walk.add_signature(index, signature)
    return out.add(Defined(index))


def _is_constructor(walk: ScriptWalker, node: Node, name: str) -> bool:
    if walk.typed or node.type == "arrow_function":
        return False
    return name in walk.constructors or bool(
        name[0].isupper() and _ASSIGNS_TO_THIS.search(walk.source, node.start_byte, node.end_byte)
    )


def _constructor(walk: ScriptWalker, node: Node, hint: Hint) -> Ref:
    """Read a function that is called with `new`, as the class that it stands for."""
    out, frame = walk.out, walk.frame
    walk.definition = define(walk, node, "class", replace(hint, role="class"))
    definition, cls = walk.definitions[walk.definition], out.add(Defined(walk.definition))
    definition.members, definition.statics = out.scope(), out.scope()
    this = out.add(Receiver(cls))
    frame.qualifier, frame.receiver = "", This(this, definition.members, out.add(Super(this)))
    constructor = out.add(Function(out.signature(_signature(walk, node, hint))))
    walk.hoist("constructor", constructor, VALUE, definition.members)
    return cls


def _signature(walk: ScriptWalker, node: Node, hint: Hint) -> Signature:
    """Read the parameters and the body."""
    out, body = walk.out, field(node, "body")
    if body is None:
        return bodiless_signature(walk, node)
    with walk.function_body(scope=out.scope(walk.scope, deferred=True, hoists=True)) as frame:
        frame.block = frame.function_scope = walk.scope
        walk.branch_end = node.end_byte
        tags, marks = documented(walk, hint.whole or (node if hint.name else None)), keywords(node)
        expected = hint.expected or documented_type(walk, tags.get("@type"))
        if "@this" in tags:
            frame.receiver = This(documented_type(walk, tags["@this"]))
        variables, parameters = type_parameters(walk, node), _parameters(walk, node, expected, tags)
        returns, text = return_type(walk, node, parameters)
        returns = returns or documented_type(walk, tags.get("@return"))
        frame.returns = returns or (expected and out.add(Call(expected, spread=True)))
        if "async" in marks:
            frame.returns = walk.awaited(frame.returns)
        if body.type == "statement_block":
            walk.visit_children(body)
        else:
            frame.results.append(walk.visit_as(body, frame.returns))
    result = UNKNOWN if "*" in marks else out.either(frame.results)
    if not (text or returns):
        returns = out.either(frame.yields) if "*" in marks else result
        if "*" in marks:
            returns = out.builtin("Iterator", returns)
        elif "async" in marks:
            returns = out.builtin("Promise", walk.awaited(returns))
    return Signature(
        parameters, returns, variables, text, scope=frame.function_scope, result=result
    )


def _parameters(
    walk: ScriptWalker, function: Node, expected: Ref, tags: dict[str, str]
) -> list[Parameter]:
    out, frame, only = walk.out, walk.frame, field(function, "parameter")
    parameters: list[Parameter] = []

    def bind(name: Named, value: Ref) -> None:
        walk.bind_in(frame.block, name, value, 0, END, VALUE, walk.typed, LOCAL)

    for node in [only] if only else operands(field(function, "parameters")):
        each, value = parameter(walk, node)
        if each.name == "this":
            frame.receiver = replace(frame.receiver, value=value)
            continue
        if each.name in tags:
            value = each.type = documented_type(walk, tags[each.name])
        given = walk.stored(
            walk.visit_as(field(node, "value") or field(node, "right"), value), node
        )
        if not value and field(node, "type") is None:
            value = out.first_of(out.parameter_of(expected, len(parameters)), given)
        else:
            value = out.holding(value, given)
        if each.variadic and not walk.typed:
            value = out.builtin("Array", value)
        pattern = field(node, "pattern") or field(node, "left") or node
        if each.name == "{}" and each.name not in walk.scopes[frame.block].names:
            # The whole gets a name, by which the tracer finds its parts in an argument.
            bind(each.name, value)
            value = walk.look_up(each.name, VALUE)
        bind_pattern(walk, pattern, value, bind)
        if walk.typed and pattern.start_byte > node.start_byte:
            call_decorators(walk, children_of(node, "decorator"), parameter=each.name)
            if frame.receiver.members != NONE and child_of(node, *_PROPERTY_MARKS):
                owner = (
                    walk.definitions[walk.definition].parent if walk.definition != NONE else NONE
                )
                declaration = declare(walk, node, pattern, "field", parent=owner)
                walk.hoist(pattern, value, VALUE, frame.receiver.members, declaration)
                # The parameter and the field are one name, so neither is renamed without the other.
                for binding in walk.scopes[frame.block].names.get(each.name, ()):
                    binding.declaration = declaration
        parameters.append(each)
    return parameters


def on_return_statement(walk: ScriptWalker, node: Node) -> None:
    value = walk.visit_as(first_operand(node), walk.frame.returns)
    walk.frame.results.append(walk.stored(value, node))


def on_yield_expression(walk: ScriptWalker, node: Node) -> None:
    value = walk.visit(first_operand(node))
    walk.frame.yields.append(walk.out.member(value, ELEMENT) if child_of(node, "*") else value)
