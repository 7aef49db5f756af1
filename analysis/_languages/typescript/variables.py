"""Declarations of variables, and assignments to variables and members."""

from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, VALUE, Defined, Ref
from ..._facts.model import ASSIGNED, END, IMPORTED, LOCAL, NONE, Binding
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, field, operands
from . import commonjs, prototypes
from .annotations import documented, documented_type, stated_type
from .declarations import declare_variable
from .functions import member_value, wrapped_component, wrapped_function
from .patterns import Binder, bind_pattern
from .syntax import FUNCTIONS, is_function, is_path, unwrapped
from .walker import Hint, ScriptWalker, This

_WRITABLE = ("identifier", "identifier_pattern", "member_expression")


def declarer(
    walk: ScriptWalker,
    keyword: str,
    at: int,
    fixed: bool = False,
    whole: Node | None = None,
    imports: bool = False,
) -> Binder:
    """What binds the names after `var`, `let` or `const`, in the declaration `whole`.

    A `fixed` type outlasts assignments. With `imports`, the value comes from `require`.
    """
    scope = walk.frame.function_scope if keyword == "var" else walk.frame.block
    # In JavaScript, `const A = require(…)` may be named as a type in JSDoc.
    spaces = VALUE if walk.typed else ANY
    at, until = (0, END) if fixed or keyword == "const" else (at, walk.branch_end)

    def bind(name: Node, value: Ref) -> None:
        meaning = (
            IMPORTED if imports else declare_variable(walk, whole, name, value, scope, keyword)
        )
        walk.bind_in(scope, name, value, at, until, spaces, fixed, meaning)

    return bind


def assigner(walk: ScriptWalker, at: int) -> Binder:
    """What binds the targets of an assignment that ends at a byte."""

    def assign(target: Node, value: Ref) -> None:
        mark_written(walk, target)
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            walk.name(target, VALUE)
            binding = Binding(value, at, walk.branch_end, VALUE, declaration=ASSIGNED)
            walk.hoisting.variables.append((walk.scope, walk.text(target), binding))
        else:
            walk.visit(target)

    return assign


def mark_written(walk: ScriptWalker, target: Node | None) -> None:
    if target is not None and target.type.endswith(_WRITABLE):
        walk.mark(target, Role.WRITE)


def on_update_expression(walk: ScriptWalker, node: Node) -> None:
    mark_written(walk, field(node, "argument"))
    walk.visit_children(node)


def on_lexical_declaration(walk: ScriptWalker, node: Node) -> None:
    declarators = operands(node)
    whole = (walk.hint(node).whole or node) if len(declarators) == 1 else None
    for each in declarators:
        if each.type == "variable_declarator":
            _variable(walk, each, whole or each, node.children[0].type)
        else:
            walk.visit(each)


on_variable_declaration = on_lexical_declaration


def _variable(walk: ScriptWalker, node: Node, whole: Node, keyword: str) -> None:
    pattern, initial = field(node, "name"), field(node, "value")
    name = pattern if pattern and pattern.type == "identifier" else None
    declared, inner = stated_type(walk, field(node, "type"), whole), initial and unwrapped(initial)
    if name and inner and (inner.type in FUNCTIONS or inner.type == "class"):
        value = walk.visit_with(initial, Hint(declared, name, whole))
    elif name and inner and walk.frame.block == 0 and (wrapped := wrapped_component(walk, inner)):
        value = walk.visit_with(wrapped, Hint(UNKNOWN, field(wrapped, "name") or name, whole))
    elif (
        name
        and inner
        and walk.frame.block == 0
        and (wrapped := wrapped_function(walk, inner, name))
    ):
        walk.wrapped[wrapped.id], known = Hint(name=name, whole=whole), len(walk.definitions)
        result = walk.out.first_of(declared, walk.visit_with(initial, Hint(declared)))
        # The name stands for the function, and has the members of whatever the wrapper gives.
        added = enumerate(walk.definitions[known:], known)
        own = [walk.out.add(Defined(at)) for at, each in added if each.name == walk.text(name)]
        value = walk.out.either((*own[:1], result))
    else:
        value = walk.visit_with(initial, Hint(declared, qualifier=walk.text(name)))
        value = walk.with_declared(declared, value)
    if imports := commonjs.is_required(walk, inner):
        walk.log.imports.append((node.start_byte, node.end_byte))
    fixed = bool(declared or (walk.typed and walk.out.type_of(value)))
    bind_pattern(
        walk, pattern, value, declarer(walk, keyword, node.end_byte, fixed, whole, imports)
    )
    prototypes.note_alias(walk, pattern, initial)


def on_assignment_expression(walk: ScriptWalker, node: Node) -> Ref:
    left, right = field(node, "left"), field(node, "right")
    if left is None or right is None:
        walk.visit_children(node)
        return UNKNOWN
    mark_written(walk, left)
    hint = walk.hint(node)
    whole = hint.whole or node
    if walk.path(left) in commonjs.EXPORTS:
        return commonjs.assign_exports(walk, left, right, whole, hint.qualifier or "default")
    if left.type == "member_expression" and (owner := field(left, "object")):
        return walk.stored(_assign_member(walk, left, owner, right, whole), left)
    if left.type == "identifier" and child_of(node, "using"):
        walk.hoist(left, value := walk.visit(right), VALUE, declaration=LOCAL)
        return value
    value = walk.visit_as(right, walk.visit(left) if walk.typed and is_path(left) else UNKNOWN)
    bind_pattern(walk, left, value, assigner(walk, node.end_byte))
    return value if left.type == "identifier" else walk.stored(value, node)


def on_augmented_assignment_expression(walk: ScriptWalker, node: Node) -> Ref:
    left, operator = field(node, "left"), walk.field_text(node, "operator")
    if operator not in ("??=", "||="):
        mark_written(walk, left)
        terms = walk.visit_operands(node)
        if operator == "+=" and left and left.type == "identifier":
            assigner(walk, node.end_byte)(left, walk.out.sum(terms[0], terms))
        return UNKNOWN
    before = walk.visit(left) if is_path(left) else UNKNOWN
    return walk.out.either((before, on_assignment_expression(walk, node)))


def _assign_member(walk: ScriptWalker, left: Node, owner: Node, right: Node, whole: Node) -> Ref:
    name, path = field(left, "property"), walk.path(owner)
    if path in commonjs.EXPORTS:
        return commonjs.assign_export(walk, left, right, whole)
    if path and walk.text(name) == "prototype":
        prototypes.add_members(walk, owner, right)
        return walk.out.instance(walk.visit(owner))
    if cls := prototypes.class_of(walk, owner):
        return prototypes.add_member(walk, cls, name, right, whole)
    return _assign_property(walk, owner, name, right, whole)


def _assign_property(
    walk: ScriptWalker, owner: Node, name: Node | None, right: Node, whole: Node
) -> Ref:
    target, on_this, at_top = walk.visit(owner), owner.type == "this", walk.definition == NONE
    stated = documented_type(walk, documented(walk, whole).get("@type"))
    member = walk.member(target, name, VALUE)
    expected = member if walk.typed else stated
    this = walk.frame.receiver if on_this else This(target)
    # Only a constructor and the top level define methods this way. Elsewhere, as in
    # `request.onload = …` within a function, it is a callback.
    path = walk.path(owner) if at_top and not on_this else ""
    if path or (on_this and not at_top and walk.definitions[walk.definition].kind == "class"):
        value = member_value(walk, right, Hint(expected, name, whole, path, "method", this))
    else:
        value = member_value(walk, right, Hint(expected, this=this))
    if not is_function(right):
        value = walk.out.first_of(stated, value)
    if on_this and this.members != NONE:
        walk.hoisting.fields.append((this.members, walk.text(name), value))
        if name and not walk.typed:
            walk.assigned_fields.setdefault((this.members, walk.text(name)), (whole, name))
    elif walk.out.type_of(value) and (
        on_this or (owner.type == "identifier" and (at_top or is_function(right)))
    ):
        walk.hoisting.properties.append((target, walk.text(name), value))
    return value
