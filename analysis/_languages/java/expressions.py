"""Java's expressions and statements."""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Defined,
    Receiver,
    Ref,
    Super,
    TypeOf,
)
from ..._facts.model import NONE, Parameter
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, fields, last_operand, operands
from ..._lowering.uses import Use
from ..._lowering.visitor import literal
from ..._lowering.walker import Argument, positional
from .annotations import annotate, read_annotations
from .assignments import assign_field, assign_local
from .types import array_of, class_of, or_standard, type_arguments_of
from .walker import JavaWalker

# A private member is not inherited, so in a subclass its bare name means something further out.
# It is bound in a space of its own, which only qualified names and its own class look in.
PRIVATE = {VALUE: 8, METHOD: 16}
FIELDS = VALUE | PRIVATE[VALUE]
METHODS = METHOD | PRIVATE[METHOD]

PARAMETERS = ("formal_parameter", "spread_parameter")


def on_array_creation_expression(walk: JavaWalker, node: Node) -> Ref:
    value = walk.visit(field(node, "type"))
    for dimensions in fields(node, "dimensions"):
        walk.visit(dimensions)
        value = array_of(walk, value, dimensions)
    return walk.out.holding(value, walk.visit(field(node, "value")))


def on_array_initializer(walk: JavaWalker, node: Node) -> Ref:
    return walk.out.collection(UNKNOWN, walk.visit_operands(node))


on_element_value_array_initializer = on_array_initializer


def on_array_access(walk: JavaWalker, node: Node) -> Ref:
    array = walk.visit(field(node, "array"))
    walk.visit(field(node, "index"))
    return walk.out.member(array, "_item")


on_string_literal = JavaWalker.visit_string
on_character_literal = literal("Character")


def on_true(walk: JavaWalker, node: Node) -> Ref:
    return walk.out.text(walk.out.builtin("Boolean"), [node.type])


on_false = on_true


def on_decimal_integer_literal(walk: JavaWalker, node: Node) -> Ref:
    return walk.out.builtin("Long" if walk.text(node).endswith(("l", "L")) else "Integer")


on_hex_integer_literal = on_octal_integer_literal = on_decimal_integer_literal
on_binary_integer_literal = on_decimal_integer_literal


def on_decimal_floating_point_literal(walk: JavaWalker, node: Node) -> Ref:
    return walk.out.builtin("Float" if walk.text(node).endswith(("f", "F")) else "Double")


def on_class_literal(walk: JavaWalker, node: Node) -> Ref:
    return walk.out.builtin("Class", walk.visit(last_operand(node)))


def on_identifier(walk: JavaWalker, node: Node) -> Ref:
    return walk.name(node, VALUE)


def visit_qualifier(walk: JavaWalker, node: Node | None) -> Ref:
    """What stands before a dot: a value or, failing that, a type or a package."""
    if node is None or node.type != "identifier":
        return walk.visit(node)
    name, value = walk.text(node), walk.name(node, VALUE | TYPE)
    if name[:1].isupper() and not name.isupper():
        class_of(walk, node)
    return value


def on_field_access(walk: JavaWalker, node: Node) -> Ref:
    owner = visit_qualifier(walk, field(node, "object"))
    name = field(node, "field")
    if walk.text(name) == "this":
        return owner and walk.out.add(Receiver(owner))
    member = walk.member(owner, name, FIELDS | TYPE)
    is_standard = walk.starts_with(node, b"java.")
    return or_standard(walk, member, walk.text(node)) if is_standard else member


def arguments_of(node: Node) -> list[Argument]:
    return positional(operands(field(node, "arguments")))


def on_method_invocation(walk: JavaWalker, node: Node) -> Ref:
    named, before = field(node, "name"), field(node, "object")
    if named is None:
        return UNKNOWN
    if before is None:
        callee = walk.name(named, METHOD)
    else:
        owner = visit_qualifier(walk, before)
        if before.type != "super" and child_of(node, "super"):
            owner = _qualified_super(walk, walk.text(before), owner)
        callee = walk.member(owner, named, METHODS)
    return walk.call(
        callee, walk.text(named), named, arguments_of(node), type_arguments_of(walk, node)
    )


def _qualified_super(walk: JavaWalker, name: str, cls: Ref) -> Ref:
    """`A.super` is the superclass of an enclosing class `A`, or else the interface `A`."""
    index = walk.frame.owner
    while index != NONE and walk.definitions[index].name != name:
        index = walk.definitions[index].parent
    if index == NONE:
        return walk.out.instance(cls)
    return walk.out.add(Super(walk.out.add(Receiver(cls))))


def on_explicit_constructor_invocation(walk: JavaWalker, node: Node) -> None:
    keyword = field(node, "constructor")
    if keyword is None or walk.frame.owner == NONE:
        return
    walk.visit(field(node, "object"))
    type_arguments_of(walk, node)
    if keyword.type == "this":
        cls = Defined(walk.frame.owner)
    else:
        bases = walk.definitions[walk.frame.owner].bases
        cls = TypeOf(next((b.type for b in bases if b.relation == "inherits"), UNKNOWN))
    walk.call(walk.out.add(cls), keyword.type, keyword, arguments_of(node))


def on_method_reference(walk: JavaWalker, node: Node) -> Ref:
    parts = operands(node)
    value = visit_qualifier(walk, parts[0] if parts else None)
    type_arguments_of(walk, node)
    if not child_of(node, "new") and parts:
        value = walk.member(value, parts[-1], METHODS)
    return walk.mention(value, node)


def read_parameters(walk: JavaWalker, listed: Node | None) -> list[Parameter]:
    """Read declared parameters, and bind them in the current scope."""
    parameters: list[Parameter] = []
    for receiver in children_of(listed, "receiver_parameter"):
        walk.visit_each(each for each in operands(receiver) if each.type != "identifier")
    for node in children_of(listed, *PARAMETERS):
        declarator = child_of(node, "variable_declarator") or node
        name = field(declarator, "name")
        annotate(walk, read_annotations(walk, node), parameter=walk.text(name))
        written = next((each for each in operands(node) if each.type != "modifiers"), None)
        value = type_ = array_of(walk, walk.visit(written), child_of(node, "dimensions"))
        variadic = node.type == "spread_parameter"
        if variadic:  # It takes either its items or an array of them.
            value = walk.out.builtin("_Array", type_)
            type_ = type_ and walk.out.either((type_, value))
        walk.variable(name, value)
        parameters.append(Parameter(walk.text(name), type_, variadic=variadic))
    return parameters


def on_lambda_expression(walk: JavaWalker, node: Node) -> Ref:
    listed, body = field(node, "parameters"), field(node, "body")
    names = [listed] if listed and listed.type == "identifier" else operands(listed)
    read = walk.read_lambda(node, names, lambda each: _declared_type(walk, each), body)
    return walk.out.function(*read)


def _declared_type(walk: JavaWalker, node: Node) -> Ref:
    """The type of a variable's declaration, whose annotations are read too."""
    walk.visit(child_of(node, "modifiers"))
    return walk.visit(field(node, "type"))


def on_return_statement(walk: JavaWalker, node: Node) -> None:
    walk.frame.results += [walk.visit_as(each, walk.frame.returns) for each in operands(node)]


def on_parenthesized_expression(walk: JavaWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    return walk.out.first_of(*[walk.visit_as(each, expected) for each in operands(node)])


on_unary_expression = on_parenthesized_expression


def on_update_expression(walk: JavaWalker, node: Node) -> Ref:
    walk.mark(last_operand(node), Role.WRITE)
    return walk.visit_sequence(node)


def on_ternary_expression(walk: JavaWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    return _one_of(walk, [walk.visit_as(each, expected) for each in operands(node)][1:])


def _one_of(walk: JavaWalker, branches: list[Ref]) -> Ref:
    """The value of a conditional, which has the first type that is known."""
    return walk.out.holding(walk.out.first_of(*branches), walk.out.either(branches))


def on_cast_expression(walk: JavaWalker, node: Node) -> Ref:
    type_ = walk.out.either([walk.visit(each) for each in fields(node, "type")])
    return walk.out.holding(type_, walk.visit_as(field(node, "value"), type_))


def on_assignment_expression(walk: JavaWalker, node: Node) -> Ref:
    target = walk.visit(left := field(node, "left"))
    walk.mark(left, Role.WRITE)
    value = walk.visit_as(field(node, "right"), target)
    if walk.field_text(node, "operator") != "=":
        value = walk.out.sum(UNKNOWN, (target, value))
    name = walk.text(left)
    if not assign_local(walk, name, value, node, walk.frame.block_end):
        assign_field(walk, name.removeprefix("this."), value)
    return target


def on_if_statement(walk: JavaWalker, node: Node) -> None:
    outer = walk.frame.block_end
    for each in operands(node):
        walk.frame.block_end = each.end_byte
        walk.visit(each)
    walk.frame.block_end = outer


def on_switch_block_statement_group(walk: JavaWalker, node: Node) -> None:
    with walk.nested() as frame:
        frame.block_end = node.end_byte
        walk.visit_children(node)


on_binary_expression = JavaWalker.visit_operation


def on_instanceof_expression(walk: JavaWalker, node: Node) -> Ref:
    walk.visit(field(node, "left"))
    type_ = walk.visit(field(node, "right"))
    walk.variable(field(node, "name"), type_)
    walk.visit(field(node, "pattern"))
    return walk.out.builtin("Boolean")


def on_type_pattern(walk: JavaWalker, node: Node, component: Ref = UNKNOWN) -> None:
    if len(parts := operands(node)) > 1:
        walk.variable(parts[-1], walk.visit(parts[-2]) or component)


def on_record_pattern(walk: JavaWalker, node: Node) -> None:
    record = walk.out.instance(_record_named(walk, node.named_child(0)))
    components = walk.out.member(record, "<components>")
    for position, part in enumerate(operands(child_of(node, "record_pattern_body"))):
        if part.type == "record_pattern_component":
            on_type_pattern(walk, part, walk.out.parameter_of(components, position))
        else:
            walk.visit(part)


def _record_named(walk: JavaWalker, name: Node | None) -> Ref:
    """`repaired` makes one identifier of `A.B`, which the grammar does not take here."""
    if name is None or name.type != "identifier" or "." not in walk.text(name):
        return class_of(walk, name)
    cls, start = UNKNOWN, name.start_byte
    for word in walk.text(name).split("."):
        cls = walk.out.member(cls, word, TYPE) if cls else walk.look_up(word, TYPE, start)
        end = start + len(word.encode())
        walk.log.noted[end] = Use(start, end, walk.uses(word, cls), walk.definition, Role.TYPE)
        start = end + 1
    return cls


def on_switch_expression(walk: JavaWalker, node: Node) -> Ref:
    with walk.nested() as frame:
        frame.yields = []
        frame.subject = walk.visit(field(node, "condition"))
        walk.visit(field(node, "body"))
    return _one_of(walk, frame.yields)


def on_switch_label(walk: JavaWalker, node: Node) -> None:
    for each in operands(node):
        if each.type != "identifier":
            walk.visit(each)
            continue
        # The constants of the enum that is tested need not be in scope.
        of_enum = walk.out.member(walk.frame.subject, walk.text(each), VALUE)
        walk.use(each, walk.out.first_of(of_enum, walk.look_up(each, VALUE, each.start_byte)))


def on_labeled_statement(walk: JavaWalker, node: Node) -> None:
    walk.visit_each(operands(node)[1:])


def on_switch_rule(walk: JavaWalker, node: Node) -> None:
    with walk.block() as frame:
        frame.block_end = node.end_byte
        on_yield_statement(walk, node)


def on_yield_statement(walk: JavaWalker, node: Node) -> None:
    walk.frame.yields.append(walk.visit_sequence(node))


def on_local_variable_declaration(walk: JavaWalker, node: Node) -> None:
    declared = _declared_type(walk, node)
    for each in fields(node, "declarator") or [node]:
        type_ = array_of(walk, declared, field(each, "dimensions"))
        value = walk.visit_as(field(each, "value"), type_)
        held = walk.out.holding(type_, value) if type_ else value
        walk.variable(field(each, "name"), held, each.end_byte)


def on_resource(walk: JavaWalker, node: Node) -> None:
    if field(node, "name") is None:
        walk.visit_children(node)
    else:
        on_local_variable_declaration(walk, node)


def on_enhanced_for_statement(walk: JavaWalker, node: Node) -> None:
    iterable = walk.visit(field(node, "value"))
    declared = _declared_type(walk, node)
    with walk.block():
        element = declared or walk.out.result_of(walk.out.result_of(iterable, "iterator"), "next")
        walk.variable(field(node, "name"), element)
        walk.visit(field(node, "body"))


def on_catch_formal_parameter(walk: JavaWalker, node: Node) -> None:
    walk.visit(child_of(node, "modifiers"))
    types = walk.visit_operands(child_of(node, "catch_type"))
    walk.variable(field(node, "name"), walk.out.either(types))


on_break_statement = on_continue_statement = JavaWalker.skip
on_this = JavaWalker.visit_this
on_super = JavaWalker.visit_super
on_expression_statement = JavaWalker.visit_sequence
on_for_statement = on_catch_clause = on_switch_block = JavaWalker.visit_block
on_try_with_resources_statement = JavaWalker.visit_block
