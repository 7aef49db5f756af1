"""Kotlin's types, parameters and smart casts."""

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, Record, Ref
from ..._facts.model import NONE, Parameter
from ..._lowering.narrowing import CONNECTIVES, Connective, implied_tests
from ..._lowering.syntax import child_of, children_of, operands
from .walker import KotlinWalker, identifier_in

INVOKE = "invoke"
RECEIVER = "<receiver>"
"""The member of a function type, such as `A.() -> B`, that gives its lambdas their `this`."""

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
_PARAMETERS = ("parameter", "class_parameter", "parameter_with_optional_type")


def initializer(node: Node) -> Node | None:
    """The expression after a declaration's equals sign."""
    return after(child_of(node, "="))


def after(node: Node | None) -> Node | None:
    while node is not None and (node := node.next_named_sibling) is not None and node.is_extra:
        pass
    return node


def modifiers_of(walk: KotlinWalker, node: Node) -> set[str]:
    listed = operands(child_of(node, "modifiers"))
    return {walk.text(each) for each in listed if each.type != "annotation"}


def read_modifiers(walk: KotlinWalker, listed: Node | None) -> None:
    """Read the annotations of a parameter or the like, for the names that they use."""
    if listed is not None:
        with walk.aside():
            walk.visit(listed)


def declared_type(walk: KotlinWalker, node: Node | None) -> Ref:
    return walk.visit(child_of(node, *TYPES))


def bare_type(node: Node | None) -> Node | None:
    """A type without its question mark and parentheses."""
    while node is not None and node.type not in ("user_type", "function_type"):
        node = child_of(node, *TYPES)
    return node


def simple_name(walk: KotlinWalker, type_: Node | None) -> str:
    names = children_of(bare_type(type_), "type_identifier")
    return walk.word(names[-1]) if names else ""


def class_of(walk: KotlinWalker, type_: Node | None) -> Ref:
    if not (names := children_of(type_, "type_identifier")):
        return UNKNOWN
    cls = walk.type_named(names[0])
    for name in names[1:]:
        cls = walk.member(cls, name, TYPE)
    return cls


def type_arguments_of(walk: KotlinWalker, node: Node | None) -> list[Ref]:
    return [declared_type(walk, each) for each in operands(child_of(node, "type_arguments"))]


def on_user_type(walk: KotlinWalker, node: Node) -> Ref:
    arguments = type_arguments_of(walk, node)
    return walk.instance_or_external(class_of(walk, node), simple_name(walk, node), arguments)


on_nullable_type = on_parenthesized_type = on_not_nullable_type = declared_type
on_receiver_type = declared_type


def on_function_type(walk: KotlinWalker, node: Node) -> Ref:
    parameters = [
        Parameter("", declared_type(walk, each) if each.type == "parameter" else walk.visit(each))
        for each in children_of(child_of(node, "function_type_parameters"), "parameter", *TYPES)
    ]
    for each in children_of(child_of(node, "function_type_parameters"), "parameter"):
        walk.no_use(identifier_in(each))
    function = walk.out.function(parameters, walk.visit(operands(node)[-1]))
    if not (receiver := walk.visit(child_of(node, "receiver_type"))):
        return function
    members = walk.out.scope()
    walk.out.bind(members, INVOKE, function)
    walk.out.bind(members, RECEIVER, receiver)
    return walk.out.add(Record(members))


def read_type_parameters(walk: KotlinWalker, node: Node) -> list[Ref]:
    constraints = operands(child_of(node, "type_constraints"))
    bounds = {walk.name_of(each): declared_type(walk, each) for each in constraints}
    variables: list[Ref] = []
    for each in operands(child_of(node, "type_parameters")):
        name = walk.name_of(each)
        bound = declared_type(walk, each) or bounds.get(name) or walk.out.builtin("Any")
        walk.no_use(identifier_in(each))
        variables.append(walk.type_parameter(identifier_in(each), bound))
    return variables


def spaces_of(declaration: Node, value: Node | None = None) -> int:
    """A variable hides a function of its name only if it can itself be called."""
    written = bare_type(child_of(declaration, *TYPES)) or value
    is_callable = written is not None and written.type in (
        "function_type",
        "lambda_literal",
        "anonymous_function",
    )
    return VALUE | METHOD if is_callable else VALUE


def read_parameters(walk: KotlinWalker, listed: Node | None) -> list[Parameter]:
    """Read declared parameters, and bind them in the current scope."""
    parameters: list[Parameter] = []
    marks = None
    for node in operands(listed):
        if node.type == "parameter_modifiers":
            marks = node
            read_modifiers(walk, node)
        elif node.type in _PARAMETERS:
            variadic = "vararg" in walk.text(marks).split() or "vararg" in modifiers_of(walk, node)
            name, type_ = walk.name_of(node), declared_type(walk, node)
            value = walk.out.builtin("Array", type_) if variadic else type_
            if child_of(node, "binding_pattern_kind"):  # The caller declares it as a property.
                walk.bind(name, value, spaces=spaces_of(node))
            else:
                walk.local(identifier_in(node), value, spaces=spaces_of(node))
            read_modifiers(walk, child_of(node, "modifiers"))
            walk.annotate(children_of(marks, "annotation") or walk.annotations_on(node), NONE, name)
            default, marks = initializer(node), None
            walk.visit_as(default, type_)
            parameters.append(Parameter(name, type_, default is not None, variadic))
        elif parameters and node.type != "modifiers":
            parameters[-1].optional = True
            walk.visit_as(node, parameters[-1].type)
    return parameters


def receive(walk: KotlinWalker, receiver: Ref, label: str) -> None:
    """Make a value the implicit receiver of the current scope."""
    walk.out.open(walk.scope, receiver)
    for name in ("this", f"this@{label}"):
        walk.bind(name, receiver)


def _connective(node: Node) -> Connective | None:
    is_negation = node.type == "prefix_expression" and child_of(node, "!")
    return Connective.NOT if is_negation else CONNECTIVES.get(node.type)


def smart_cast(
    walk: KotlinWalker, condition: Node | None, holds: bool, at: int, until: int
) -> None:
    """Record the smart casts between two positions, where a condition holds or fails."""
    for test, outcome in implied_tests(condition, holds, _connective):
        if test.type == "check_expression" and child_of(test, "is" if outcome else "!is"):
            cast_to(walk, test.children[0], declared_type(walk, test), at, until)


def cast_to(walk: KotlinWalker, subject: Node, type_: Ref, at: int, until: int) -> None:
    if subject.type in ("simple_identifier", "this_expression"):
        before = walk.look_up(subject, VALUE, at - 1)  # The cast adds to what was known.
        walk.narrow(subject, walk.out.either((type_, before)), at, until)
