"""PHP's namespaces, imports and control flow, and the file as a whole."""

import posixpath

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, VALUE, Name
from ..._facts.model import NONE
from ..._lowering.syntax import child_of, children_of, comment_text, field, fields, first_operand
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.walker import positional
from .expressions import assign, last_value, narrow
from .quoted_names import note_remaining_tags, note_tags
from .types import VARIABLE, Tags, stated_type, tags_above, tags_in, type_in
from .walker import LOOP_ITEM, LOOP_KEY, PhpWalker, last_name

_JUMPS = ("break_statement", "continue_statement", "return_statement", "exit_statement")
_PREAMBLE = ("php_tag", "declare_statement", "text")
# While a path is worked out, this stands for the file's own folder.
_HERE = "\0"
_MAX_PATH_DEPTH = 16

on_compound_statement = on_colon_block = on_else_clause = PhpWalker.visit_branch
on_case_statement = on_default_statement = PhpWalker.visit_branch


def on_program(walk: PhpWalker, node: Node) -> None:
    first = next((each for each in node.named_children if each.type not in _PREAMBLE), None)
    following = first.next_named_sibling if first and first.type == "comment" else None
    # A comment right before a class or a function is about that, and not about the file.
    if following and field(following, "body") is None:
        walk.facts.doc = comment_text(walk.text(first))
    walk.is_well_formed = not node.has_error
    walk.visit_children(node)
    note_remaining_tags(walk, node)
    walk.facts.exports = list(dict.fromkeys(walk.facts.exports))


def on_namespace_definition(walk: PhpWalker, node: Node) -> None:
    walk.namespace, walk.aliases = walk.field_text(node, "name"), {}
    walk.visit(field(node, "body"))


def on_namespace_use_declaration(walk: PhpWalker, node: Node) -> None:
    group, shared = field(node, "body"), walk.field_text(node, "type")
    prefix = "".join(f"{walk.text(each)}\\" for each in children_of(node, "namespace_name"))
    for clause in filter(operands, children_of(group or node, "namespace_use_clause")):
        kind = walk.field_text(clause, "type").lower() or shared.lower()
        shared = shared if group else kind  # In `use function a, b`, both are functions.
        full_name = (prefix + walk.text(operands(clause)[0])).lstrip("\\")
        name = full_name.rpartition("\\")[2]
        space = {"function": METHOD, "const": VALUE}.get(kind, TYPE)
        walk.aliases[space, (walk.field_text(clause, "alias") or name).lower()] = full_name
        source = full_name if space == TYPE else f"{kind} {full_name}"
        imported = walk.class_used(f"\\{full_name}") if space == TYPE else UNKNOWN
        walk.use(last_name(operands(clause)[0]), imported or walk.symbol(full_name, space))
        walk.add_import(clause, source, [name], walk.symbol(full_name, space))


def _as_call(walk: PhpWalker, keyword: str, node: Node) -> None:
    """Record a statement as a call, for framework rules to read. It has no name to report."""
    walk.call(walk.out.add(Name(keyword, NONE, 0)), "", node, positional(operands(node)))


def on_require_expression(walk: PhpWalker, node: Node) -> None:
    _as_call(walk, "require", node)
    path = "".join(_path(walk, each, 0) for each in operands(node))
    if path.startswith(_HERE):
        relative = posixpath.normpath(path.replace(_HERE, "."))
        source = relative if relative.startswith("../") else f"./{relative}"
        walk.add_import(node, source, [], walk.out.module(f"./{relative}"))
    elif path and not path.startswith("/"):
        walk.add_import(node, path, [], walk.out.module(f"/{path}"))
    else:
        walk.facts.has_computed_import = True


on_require_once_expression = on_require_expression
on_include_expression = on_include_once_expression = on_require_expression


def _path(walk: PhpWalker, node: Node, depth: int) -> str:
    """A path made of literals, `__DIR__`, `__FILE__` and `dirname`. Otherwise empty."""
    if node.type == "name":
        known = {"__DIR__": _HERE, "__FILE__": f"{_HERE}/file", "DIRECTORY_SEPARATOR": "/"}
        return known.get(walk.text(node).upper(), "")
    if depth > _MAX_PATH_DEPTH:
        return ""
    if node.type in ("argument", "binary_expression", "parenthesized_expression"):
        parts = [_path(walk, each, depth + 1) for each in operands(node)]
        return "".join(parts) if all(parts) else ""
    function = walk.field_text(node, "function").lstrip("\\").lower()
    arguments = operands(field(node, "arguments"))
    if function in ("dirname", "realpath") and arguments:
        levels = walk.text(arguments[1]) if arguments[1:] else "1"
        path = _path(walk, arguments[0], depth + 1)
        if path and len(levels) == 1 and levels.isdecimal():
            return path + "/.." * int(levels) * (function == "dirname")
    return walk.literal(node)


def on_if_statement(walk: PhpWalker, node: Node) -> None:
    walk.visit(condition := field(node, "condition"))
    if (body := field(node, "body")) is None:
        return
    narrow(walk, condition, True, body.start_byte, body.end_byte)
    with walk.branch(body):
        walk.visit(body)
    walk.visit_each(fields(node, "alternative"))
    leaves = node.type == "if_statement" and _leaves(body)
    narrow(walk, condition, False, body.end_byte, walk.branch_end if leaves else node.end_byte)


on_else_if_clause = on_while_statement = on_if_statement


def _leaves(body: Node) -> bool:
    """Whether a branch ends by jumping away, so that what follows runs only if it did not."""
    last = (operands(body) or [body])[-1] if body.type == "compound_statement" else body
    return last.type in _JUMPS or child_of(last, "throw_expression") is not None


def on_foreach_statement(walk: PhpWalker, node: Node) -> None:
    if len(parts := operands(node)) < 2:
        return
    iterable, target, *body = parts
    *keys, item = (operands(target) or [target]) if target.type == "pair" else [target]
    out, looped = walk.out, walk.visit(iterable)
    for key in keys:
        assign(walk, key, out.result_of(looped, LOOP_KEY), target.end_byte)
    element = out.either((out.result_of(looped, LOOP_ITEM), walk.element(looped)))
    assign(walk, item, element, target.end_byte)
    _type_variables(walk, tags_above(walk, node), target.end_byte + 1)
    walk.visit_each(body)


def on_catch_clause(walk: PhpWalker, node: Node) -> None:
    walk.visit(field(node, "type"))
    with walk.branch(node):
        assign(walk, field(node, "name"), stated_type(walk, field(node, "type")), node.start_byte)
        walk.visit(field(node, "body"))


def on_expression_statement(walk: PhpWalker, node: Node) -> None:
    walk.visit_children(node)
    first = first_operand(node)
    if first is not None and first.type == "assignment_expression":
        _type_variables(walk, tags_above(walk, node), node.end_byte, field(first, "left"))
    elif first and walk.field_text(first, "function").lstrip("\\") == "assert":
        condition = first_operand(first_operand(field(first, "arguments")))
        narrow(walk, condition, True, node.end_byte, walk.branch_end)


def on_comment(walk: PhpWalker, node: Node) -> None:
    note_tags(walk, node)
    _type_variables(walk, tags_in(walk.text(node)), node.end_byte)


def _type_variables(walk: PhpWalker, tags: Tags, at: int, target: Node | None = None) -> None:
    """`@var Type $name` types a variable from a byte on. With no name, it is about `target`."""
    if walk.definition != NONE and walk.definitions[walk.definition].kind == "class":
        return  # There, it is about a property.
    unnamed = walk.text(target) if target and target.type == "variable_name" else ""
    for text in tags.get("var", []):
        name = next(iter(VARIABLE.findall(text)), unnamed)
        if name and (type_ := type_in(walk, text.removeprefix(name))):
            walk.bind(name, type_, at)


def on_return_statement(walk: PhpWalker, node: Node) -> None:
    if node.parent and node.parent.type == "program":
        _as_call(walk, "return", node)
    else:
        walk.frame.results.append(last_value(walk, node))


def on_static_variable_declaration(walk: PhpWalker, node: Node) -> None:
    assign(walk, field(node, "name"), walk.visit(field(node, "value")), node.end_byte)
