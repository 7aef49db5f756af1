"""A file as a whole: its opening comments, and what it shows to other files once it is read."""

import re

from tree_sitter import Node

from ..._facts.expressions import AS_ASKED, TYPE, Alias, Defined, Either, Name, Ref
from ..._facts.model import END, NONE
from ..._lowering.syntax import comment_text, first_line
from . import commonjs, jsdoc
from .annotations import documented_type
from .declarations import declare_assigned_fields
from .imports import GLOBALS, GLOBALS_SPECIFIER
from .templates import read_template
from .walker import ScriptWalker

_REFERENCE = re.compile(r"""///\s*<reference\s+path=["']([^"']+)""")
_LICENCE = re.compile(r"copyright|licen[cs]e|\(c\)", re.IGNORECASE)
# A global declaration of one of these adds to the built-in type, and must not hide it.
_BUILT_IN = frozenset({"Array", "ReadonlyArray", "Map", "Set", "Promise", "Object", "Iterator"})


def on_program(walk: ScriptWalker, node: Node) -> None:
    _read_opening(walk, node.named_children)
    walk.visit_children(node)
    if walk.markup:
        read_template(walk, walk.markup)
    commonjs.finish(walk)
    walk.hoisting.apply()
    declare_assigned_fields(walk)
    _record_exports(walk)
    if walk.typed:
        _share_globals(walk)


def on_comment(walk: ScriptWalker, node: Node) -> None:
    if not walk.typed and walk.contains(node, b"@typedef"):
        for word, written, name in jsdoc.typed_tags(comment_text(walk.text(node))):
            if word == "typedef" and name:
                walk.documented_at = node.end_byte
                alias = walk.out.add(Alias((), documented_type(walk, written)))
                walk.hoist(
                    name, alias, TYPE, declaration=walk.declaration(node, name, "type_alias")
                )


def _read_opening(walk: ScriptWalker, children: list[Node]) -> None:
    """The comments before any code: a shebang, references, and the file's own description."""
    for child, following in zip(children, [*children[1:], None], strict=False):
        if child.type == "hash_bang_line":
            walk.facts.is_script = True
        elif child.type != "comment":
            break
        elif reference := _REFERENCE.match(text := walk.text(child)):
            walk.import_module("./" + reference[1].removeprefix("./"), child, [])
        elif not walk.facts.doc and not _LICENCE.search(text):
            comment = _description(walk, child, following)
            walk.facts.doc = "" if _LICENCE.search(comment) else jsdoc.prose(comment)


def _description(walk: ScriptWalker, last: Node, following: Node | None) -> str:
    """The run of comments that ends with `last`, unless it is about the code just below."""
    is_line = walk.starts_with(last, b"//")
    if following and first_line(following) <= last.end_point[0] + 2:
        if following.type != "import_statement":
            return ""
        if is_line:
            return walk.comment_above(following)
    above = walk.comment_above(last) if is_line else ""
    return f"{above}\n{comment_text(walk.text(last))}".strip()


def _record_exports(walk: ScriptWalker) -> None:
    """Mark what the file defines and exports, and ask for an edge to what it passes on."""
    facts = walk.facts
    facts.exports = list(dict.fromkeys(name for name, _, _ in walk.module.exported))
    for _, value, line in walk.module.exported:
        values, named = [value], facts.expressions[value]
        if isinstance(named, Name):
            home = walk.hoisting.declaring_scope(named.scope, named.name)
            values = [] if home == NONE else [b.value for b in facts.scopes[home].names[named.name]]
        own = [index for each in values if (index := _own_definition(walk, each)) != NONE]
        for index in own:
            facts.definitions[index].exported = True
        if value and not own:
            walk.out.relate("exports", NONE, value, line)


def _own_definition(walk: ScriptWalker, value: Ref) -> int:
    expression = walk.facts.expressions[value]
    if isinstance(expression, Either):  # A function that was given properties.
        expression = walk.facts.expressions[expression.options[0]]
    return expression.definition if isinstance(expression, Defined) else NONE


def _share_globals(walk: ScriptWalker) -> None:
    """What a file with no imports or exports declares is seen by every TypeScript file."""
    out, module = walk.out, walk.module
    sources = module.global_scopes if module.is_module else [0, *module.global_scopes]
    homes = {name: scope for scope in sources for name in walk.facts.scopes[scope].names}
    for name, scope in homes.items():
        if name not in _BUILT_IN:
            walk.hoist(
                name, out.add(Name(name, scope, END, AS_ASKED)), scope=out.namespace(GLOBALS)
            )
    out.open(0, out.module(GLOBALS_SPECIFIER))
