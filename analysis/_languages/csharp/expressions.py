"""C#'s expressions and statements."""

from functools import partial

from tree_sitter import Node

from ..._facts.expressions import ANY, METHOD, TYPE, UNKNOWN, VALUE, Builtin, Record, Ref, TypeOf
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, operands
from ..._lowering.visitor import literal
from ..._lowering.walker import Argument
from .types import (
    attributes_of,
    class_of,
    declared_type,
    designate,
    element_of,
    initializer,
    key_of,
    last_name,
    modifiers_of,
    static_name,
    tuple_of,
    type_arguments_of,
    type_of,
)
from .values import add_silent_site, assign, imply_call, one_of
from .walker import CSharpWalker

INDEXER = "this[]"
_MEMBER_ACCESS = ("member_access_expression", "member_binding_expression")


def on_identifier(walk: CSharpWalker, node: Node) -> Ref:
    return walk.name(node, VALUE | METHOD)


on_generic_name = on_predefined_type = on_qualified_name = type_of
on_alias_qualified_name = class_of


on_this = CSharpWalker.visit_this
on_base = CSharpWalker.visit_super
on_character_literal = literal("Char")
on_binary_expression = CSharpWalker.visit_operation


def on_integer_literal(walk: CSharpWalker, node: Node) -> Ref:
    return walk.out.builtin("Int64" if walk.text(node).endswith(("l", "L")) else "Int32")


def on_real_literal(walk: CSharpWalker, node: Node) -> Ref:
    suffix = walk.text(node)[-1:].lower()
    return walk.out.builtin({"f": "Single", "m": "Decimal"}.get(suffix, "Double"))


def on_typeof_expression(walk: CSharpWalker, node: Node) -> Ref:
    return walk.out.holding(walk.out.builtin("Type"), declared_type(walk, node))


def _owner(walk: CSharpWalker, access: Node) -> Ref:
    """What stands before a dot: a value or, failing that, a type or a namespace."""
    if access.type == "member_binding_expression":
        return walk.accessed
    node = field(access, "expression")
    if node is None or node.type != "identifier":
        return walk.visit(node)
    value, name = walk.name(node, VALUE | TYPE), walk.word(node)
    if not name[:1].isupper():
        return value
    if walk.log.noted[node.end_byte]:
        # Beside a property `Color Color`, the name is the type if the member is static, and
        # of an outside type we cannot tell which members are.
        static = static_name(walk.word(field(access, "name")))
        as_type = walk.out.member(walk.look_up(name, TYPE), static, VALUE)
        walk.refer(
            node, walk.out.first_of(as_type, UNKNOWN if name in walk.named_as_type else value)
        )
    return walk.uses(f"{name}.", value)


def on_member_access_expression(walk: CSharpWalker, node: Node) -> Ref:
    out, name = walk.out, field(node, "name")
    member = walk.member(_owner(walk, node), name, bound_as=(key := key_of(walk, name)))
    if walk.starts_with(node, b"System."):
        return out.first_of(member, out.add(Builtin(key)))
    if name is not None and name.type == "generic_name":
        return out.instance(member, type_arguments_of(walk, name))
    return member


on_member_binding_expression = on_member_access_expression


def on_conditional_access_expression(walk: CSharpWalker, node: Node) -> Ref:
    value = UNKNOWN
    for each in [field(node, "condition"), *operands(node)[-1:]]:
        walk.accessed = value = walk.visit(each)
    return value


def on_element_access_expression(walk: CSharpWalker, node: Node) -> Ref:
    owner, keys = walk.visit(node.child(0)), field(node, "subscript")
    is_slice = child_of(child_of(keys, "argument"), "range_expression")
    item = _item(walk, owner, keys)
    return owner if is_slice else item


def on_element_binding_expression(walk: CSharpWalker, node: Node) -> Ref:
    return _item(walk, walk.accessed, node)


def _item(walk: CSharpWalker, owner: Ref, keys: Node | None) -> Ref:
    values = [walk.visit(_value_of(each)) for each in children_of(keys, "argument")]
    if keys is not None and len(values) == 1:
        imply_call(walk, owner, "get_Item", keys, values[0])
    return walk.out.member(owner, INDEXER)


def arguments_of(walk: CSharpWalker, holder: Node | None) -> list[Argument]:
    arguments: list[Argument] = []
    for each in children_of(child_of(holder, "argument_list"), "argument"):
        label = field(each, "name")
        walk.no_use(label)
        arguments.append((walk.word(label), _value_of(each)))
        if child_of(each, "out", "ref"):
            walk.mark(each, Role.WRITE)
    return arguments


def construct(walk: CSharpWalker, cls: Ref, name: str, at: Node, holder: Node) -> Ref:
    """Call a constructor, whose named arguments may be a record's properties."""
    for each in children_of(child_of(holder, "argument_list"), "argument"):
        walk.also_use(field(each, "name"), cls, Role.KEYWORD)
    return walk.call(cls, name, at, arguments_of(walk, holder))


def on_invocation_expression(walk: CSharpWalker, node: Node) -> Ref:
    out, named = walk.out, field(node, "function")
    if named is None:
        return UNKNOWN
    if named.type in _MEMBER_ACCESS:
        owner, named = _owner(walk, named), field(named, "name") or named
        name = walk.word(named)
        callee = out.first_of(out.member(owner, name, METHOD), out.member(owner, name, VALUE))
        walk.use(named, callee)
    elif named.type in ("identifier", "generic_name"):
        name, callee = walk.word(named), on_identifier(walk, named)
        if name == "nameof":
            with walk.aside():
                for _, each in arguments_of(walk, node):
                    if each.type == "identifier":
                        walk.name(each, ANY)
                    else:
                        walk.visit(each)
            written = walk.field_text(node, "arguments").strip("() ").rpartition(".")[2]
            return out.text(out.builtin("String"), [written])
    else:
        name, callee = "", walk.visit(named)
    call, ref = walk.lower_call(callee, arguments_of(walk, node), type_arguments_of(walk, named))
    call.place = walk.place()
    return walk.record_call(call, name, named, ref)


def on_object_creation_expression(walk: CSharpWalker, node: Node) -> Ref:
    written = field(node, "type")
    type_ = type_of(walk, written) if written else walk.expected_of(node)
    name, at = walk.word(last_name(written)), written or node.children[0]
    call = construct(walk, type_ and walk.out.add(TypeOf(type_)), name, at, node)
    made = walk.out.holding(type_, call)
    walk.visit_as(child_of(node, "initializer_expression"), made)
    return made


on_implicit_object_creation_expression = on_object_creation_expression


def on_initializer_expression(walk: CSharpWalker, node: Node) -> Ref:
    """Members or items in braces or brackets. Gives a collection of the first item."""
    made = walk.expected_of(node)
    items: list[Ref] = []
    for each in operands(node):
        while each.type in ("collection_element", "expression_element") and operands(each):
            each = operands(each)[-1]
        left = field(each, "left")
        if each.type == "assignment_expression" and left is not None:
            bound_as = "" if left.type == "identifier" else INDEXER
            walk.visit_children(left)
            walk.mark(left, Role.WRITE)
            value = walk.visit_stored(
                field(each, "right"), walk.member(made, left, VALUE, bound_as)
            )
            if not bound_as:
                imply_call(walk, made, f"set_{walk.word(left)}", each, value)
        else:
            is_typed = made and each.type in walk.target_typed
            items.append(walk.visit_stored(each, element_of(walk, made) if is_typed else UNKNOWN))
    type_ = made or walk.out.builtin("_Array`1", *map(walk.out.type_of, items[:1]))
    return walk.out.collection(type_, items) if items else type_


on_collection_expression = on_initializer_expression


def on_array_creation_expression(walk: CSharpWalker, node: Node) -> Ref:
    written = field(node, "type")
    walk.visit(child_of(written, "array_rank_specifier"))
    type_ = type_of(walk, written)
    return walk.visit_as(child_of(node, "initializer_expression"), type_) or type_


on_implicit_array_creation_expression = on_array_creation_expression


def on_anonymous_object_creation_expression(walk: CSharpWalker, node: Node) -> Ref:
    members, name = walk.out.scope(), None
    for each in operands(node):
        if (following := each.next_sibling) is not None and following.type == "=":
            walk.no_use(name := each)
            continue
        name = name or field(each, "name") or each
        value = walk.visit(each)
        if name.type == "identifier":
            walk.bind_in(members, name, value, spaces=VALUE)
        name = None
    return walk.out.add(Record(members))


def on_tuple_expression(walk: CSharpWalker, node: Node) -> Ref:
    parts = operands(node)
    return tuple_of(walk, parts, [walk.visit(_value_of(each)) for each in parts])


def on_assignment_expression(walk: CSharpWalker, node: Node) -> Ref:
    left, right = field(node, "left"), field(node, "right")
    if left is not None and left.type == "declaration_expression":
        return walk.visit_as(left, walk.visit(right))
    target = walk.visit(left)
    for each in operands(left) if left and left.type == "tuple_expression" else (left,):
        walk.mark(each, Role.WRITE)
    value, operator = walk.visit_stored(right, target), walk.field_text(node, "operator")
    if operator in ("=", "??="):
        assign(walk, node, target, value)
    elif operator == "+=":
        assign(walk, node, target, walk.out.sum(UNKNOWN, (target, value)))
    return target


def on_variable_declaration(walk: CSharpWalker, node: Node) -> None:
    declared = declared_type(walk, node)
    for each in children_of(node, "variable_declarator"):
        value = walk.visit_stored(initializer(each), declared)
        if name := child_of(each, "tuple_pattern") or field(each, "name"):
            designate(walk, name, walk.out.holding(declared, value) if declared else value)


def on_lambda_expression(walk: CSharpWalker, node: Node) -> Ref:
    listed, body = field(node, "parameters"), field(node, "body") or child_of(node, "block")
    names = [listed] if listed and listed.type != "parameter_list" else operands(listed)
    for each in attributes_of(node):  # A lambda has no node to hold them.
        add_silent_site(walk, walk.visit(each), each)
    scope = len(walk.scopes)  # The next to be made is the lambda's.
    parameters, result = walk.read_lambda(node, names, partial(declared_type, walk), body)
    if "async" in modifiers_of(walk, node):
        result = walk.out.builtin("Task`1", result)
    return walk.out.function(parameters, result, scope)


on_anonymous_method_expression = on_lambda_expression


def on_return_statement(walk: CSharpWalker, node: Node) -> None:
    walk.frame.results.append(walk.visit_stored(_value_of(node), walk.frame.returns))


on_arrow_expression_clause = on_return_statement


def _visit_operand(walk: CSharpWalker, node: Node, expected: Ref = UNKNOWN) -> Ref:
    parts = [each for each in node.children if each.is_named or each.type == "this"]
    return walk.out.first_of(*[walk.visit_as(each, expected) for each in parts])


def on_parenthesized_expression(walk: CSharpWalker, node: Node) -> Ref:
    return _visit_operand(walk, node, walk.expected_of(node))


def on_prefix_unary_expression(walk: CSharpWalker, node: Node) -> Ref:
    if child_of(node, "++", "--"):
        walk.mark(node.named_child(0), Role.WRITE)
    return _visit_operand(walk, node)


on_postfix_unary_expression = on_prefix_unary_expression
on_checked_expression = on_ref_expression = _visit_operand


def on_with_expression(walk: CSharpWalker, node: Node) -> Ref:
    record = walk.visit(node.child(0))
    for each in children_of(node, "with_initializer"):
        walk.member(record, name := each.child(0), VALUE)
        walk.mark(name, Role.WRITE)
        walk.visit(_value_of(each))
    return record


def on_conditional_expression(walk: CSharpWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    walk.visit(field(node, "condition"))
    branches = (field(node, each) for each in ("consequence", "alternative"))
    return one_of(walk, [walk.visit_as(each, expected) for each in branches])


def on_await_expression(walk: CSharpWalker, node: Node) -> Ref:
    task = _visit_operand(walk, node)
    return walk.out.holding(walk.out.member(task, "Result"), task)


def on_cast_expression(walk: CSharpWalker, node: Node) -> Ref:
    type_ = declared_type(walk, node)
    return walk.out.holding(type_, walk.visit_as(field(node, "value"), type_))


def on_as_expression(walk: CSharpWalker, node: Node) -> Ref:
    walk.visit(field(node, "left"))
    type_ = type_of(walk, field(node, "right"))
    return type_ if node.type == "as_expression" else walk.out.builtin("Boolean")


on_is_expression = on_as_expression


def on_is_pattern_expression(walk: CSharpWalker, node: Node) -> Ref:
    subject = walk.visit(field(node, "expression"))
    walk.visit_as(field(node, "pattern"), subject)
    return walk.out.builtin("Boolean")


def on_constant_pattern(walk: CSharpWalker, node: Node) -> None:
    for each in operands(node):  # A bare name here is as often a type as a constant.
        if each.type == "identifier":
            class_of(walk, each)
            walk.refer(each, walk.look_up(each, VALUE | TYPE, each.start_byte))
        else:
            walk.visit(each)


def on_switch_expression(walk: CSharpWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    subject = walk.visit(node.child(0))
    values: list[Ref] = []
    for arm in children_of(node, "switch_expression_arm"):
        with walk.block():
            values += [
                walk.visit_as(each, subject if each.type.endswith("_pattern") else expected)
                for each in operands(arm)
            ][-1:]
    return one_of(walk, values)


def on_foreach_statement(walk: CSharpWalker, node: Node) -> None:
    element = element_of(walk, walk.visit(field(node, "right")))
    with walk.branch(node), walk.block():
        if left := field(node, "left"):
            designate(walk, left, declared_type(walk, node) or element)
        walk.visit(field(node, "body"))


def on_query_expression(walk: CSharpWalker, node: Node) -> Ref:
    selected = UNKNOWN
    with walk.block():
        for clause in operands(node):
            if clause.type == "identifier":  # `into`
                walk.variable(clause, selected)
            else:
                selected = _query_clause(walk, clause)
    return walk.out.builtin("IEnumerable`1", selected)


def _query_clause(walk: CSharpWalker, clause: Node) -> Ref:
    name, written = field(clause, "name"), field(clause, "type")
    into = child_of(clause, "join_into_clause")
    values = [walk.visit(p) for p in operands(clause) if p not in (name, written, into)]
    value = values[0] if values else UNKNOWN
    if clause.type == "group_clause":
        return walk.out.builtin("IGrouping`2", values[-1] if values else UNKNOWN, value)
    if into is not None:
        walk.variable(field(into, "name"), value)
    if clause.type in ("from_clause", "join_clause"):
        imply_call(walk, value, "Select", clause)
        value = type_of(walk, written) or element_of(walk, value)
    walk.variable(name, value)
    return value


def on_if_statement(walk: CSharpWalker, node: Node) -> None:
    walk.visit(field(node, "condition"))
    for each in filter(None, (field(node, "consequence"), field(node, "alternative"))):
        with walk.branch(each):
            walk.visit(each)


def on_catch_clause(walk: CSharpWalker, node: Node) -> None:
    with walk.branch(node):
        walk.visit_block(node)


on_for_statement = on_catch_clause
on_block = on_using_statement = on_switch_body = CSharpWalker.visit_block
on_switch_section = on_while_statement = CSharpWalker.visit_branch


def _value_of(holder: Node) -> Node:
    """The expression that ends an argument or a statement. `this` is not a named node."""
    parts = (each for each in reversed(holder.children) if each.type != ";" and not each.is_extra)
    return next(parts, holder)
