"""A Python module as a whole: its description, its imports and what it exports."""

import re
from inspect import cleandoc

from tree_sitter import Node

from ..._facts.expressions import ANY, AS_ASKED, Builtin, Ref, Wildcard
from ..._facts.model import END, IMPORTED, NONE
from ..._facts.uses import Role
from ..._lowering.syntax import comment_text, field, fields, first_line, first_operand
from ..._lowering.syntax import operands_and_errors as operands
from .walker import PythonWalker

# The standard library modules of which the prelude knows something.
_IN_PRELUDE = frozenset(
    {"asyncio", "collections", "collections.abc", "concurrent.futures", "contextlib", "contextvars"}
    | {"copy", "dataclasses", "queue", "typing", "typing_extensions", "weakref"}
)
# Others, such as `\n`, are more often spoken of than meant. Surrogates are no characters.
_ESCAPE = re.compile(r"""\\(?:(["'\\])|u(?![dD][89a-fA-F]|00[01])([0-9a-fA-F]{4})|\r?\n)""")
_DIRECTIVES = (
    "#!", "# -*-", "# coding", "# type:", "# noqa", "# flake8", "# pylint", "# ruff", "# mypy",
)  # fmt: skip


def on_module(walk: PythonWalker, node: Node) -> None:
    facts, listing = walk.facts, walk.listing
    facts.namespaces[""] = 0
    facts.doc = docstring(walk, node) or walk.opening_comment(node, _prose_of)
    walk.visit_children(node)
    facts.scopes[0].opens.reverse()  # A later wildcard import hides an earlier one.
    top_level = [d for d in facts.definitions if d.parent == NONE]
    if listing.names is not None and listing.is_complete:
        facts.exports = facts.wildcard_names = list(dict.fromkeys(listing.names))
    else:
        public = [each.name for each in top_level if not each.name.startswith("_")]
        facts.exports = list(dict.fromkeys([*(listing.names or ()), *public]))
    exported, defined = set(facts.exports), {each.name for each in top_level}
    for definition in top_level:
        definition.exported = definition.name in exported
    for name in facts.exports:
        if name not in defined:
            walk.out.relate("exports", NONE, walk.look_up(name, ANY, END), listing.line)


def docstring(walk: PythonWalker, body: Node) -> str:
    first = first_operand(body)
    if first is not None and first.type == "expression_statement":
        first = first.child(0)
    if not first or not (text := walk.string_value(first)):
        return ""
    is_raw = b"r" in walk.source[first.start_byte : first.start_byte + 1].lower()
    return cleandoc(text if is_raw else _ESCAPE.sub(_unescaped, text))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[2], 16)) if escape[2] else escape[1] or ""


def _prose_of(comment: str) -> str | None:
    return None if comment.startswith(_DIRECTIVES) else comment_text(comment)


def note_listed(walk: PythonWalker, listed: Node) -> None:
    """Note the names that a statement puts in `__all__`."""
    if walk.scope != 0:
        return
    listing, literal = walk.listing, listed.type in ("list", "tuple", "expression_list")
    names = [walk.string_value(each) for each in operands(listed)] if literal else [""]
    for each in operands(listed) if literal else ():
        if each.type == "string" and each.named_child_count == 3:
            walk.mark(content := each.named_children[1], Role.IMPORT)
            walk.final_name(content)
    listing.is_complete &= all(names)
    listing.names = listing.names or []
    listing.names += filter(None, names)
    listing.line = first_line(listed)


def on_expression_statement(walk: PythonWalker, node: Node) -> None:
    if walk.scope == 0 and walk.starts_with(node, b"__all__."):
        walk.listing.is_complete = False
    walk.visit_children(node)


def on_import_statement(walk: PythonWalker, node: Node) -> None:
    for each in fields(node, "name"):
        dotted, alias = _dotted(walk, field(each, "name") or each), field(each, "alias")
        module, top = _module(walk, dotted), dotted.partition(".")[0]
        walk.add_import(node, dotted, [], module)
        value = module if alias else _module(walk, top)
        walk.bind_name(alias or top, value, node.end_byte, declaration=IMPORTED)


def on_import_from_statement(walk: PythonWalker, node: Node) -> None:
    out, source = walk.out, _dotted(walk, field(node, "module_name"))
    module, statement = _module(walk, source), walk.add_import(node, source, [])
    for each in fields(node, "name"):
        named = field(each, "name") or each
        name = _dotted(walk, named)
        submodule = out.module(source + name if source.endswith(".") else f"{source}.{name}")
        statement.names.append(name)
        statement.targets.append(out.first_of(submodule, module))
        value = out.first_of(walk.member(module, named, AS_ASKED, name), submodule)
        walk.bind_name(field(each, "alias") or named, value, node.end_byte, declaration=IMPORTED)
    if not statement.names:
        statement.names, statement.targets = ["*"], [module]
        out.open(walk.scope, out.add(Wildcard(module)))


def _dotted(walk: PythonWalker, node: Node | None) -> str:
    return "".join(walk.text(node).split())


def _module(walk: PythonWalker, specifier: str) -> Ref:
    module = walk.out.module(specifier)
    if specifier in _IN_PRELUDE:
        return walk.out.first_of(module, walk.out.add(Builtin("_library")))
    return module
