"""Turns a query's matches into facts. The function `on_x` handles the capture `@x`."""

from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    AS_ASKED,
    TYPE,
    UNKNOWN,
    VALUE,
    Defined,
    Receiver,
    Record,
    Ref,
)
from ..._facts.model import END, IMPORTED, NONE, Base, FileFacts
from ..._facts.uses import Role
from ..._lowering.syntax import first_line, parse
from ..language import ImportRules, Language, ProjectView
from .captures import Match, matches_in
from .comments import Comments, prose_of
from .dialect import Dialect, Imported, Sharing
from .walker import PACKAGE, OutlineWalker

_FUNCTIONS = frozenset({"constructor", "function", "macro", "method", "modifier", "test"})
_VARIABLES = frozenset({"identifier", "variable"})
_OWN_NODE = "<module>"
"""The member of a namespace that is the module's definition, and so leads to its file."""


def outline_language(
    name: str, dialect: Dialect, import_rules: Callable[[ProjectView], ImportRules]
) -> Language:
    return Language(f"outline.{name}", partial(_extract, dialect), import_rules)


def _extract(dialect: Dialect, text: str, path: str) -> FileFacts:
    walk = OutlineWalker(text, dialect)
    root = parse(dialect.grammar, dialect.simplified(walk.source))
    return walk.extract(root, {"root": _read_file})


def _read_file(walk: OutlineWalker, root: Node) -> None:
    matches = matches_in(root, walk.dialect.grammar, walk.dialect.query)
    walk.comments = Comments(walk.source, (m.node for m in matches if m.kind == "comment"))
    walk.waiting.extend(each for each in matches if each.kind != "comment")
    walk.facts.is_script = walk.source.startswith(b"#!")
    _read_until(walk, END)
    walk.facts.doc = walk.facts.doc or walk.comments.take_opening()
    walk.publish()


def _read_until(walk: OutlineWalker, end: int) -> None:
    while walk.waiting and walk.waiting[0].node.start_byte < end:
        match = walk.waiting.popleft()
        _HANDLERS[match.kind](walk, match)


def _read_inside(walk: OutlineWalker, match: Match) -> None:
    walk.descend(_read_until, walk, match.node.end_byte)
    on_ignore(walk, match)  # Whatever was nested too deep to read.


def on_ignore(walk: OutlineWalker, match: Match) -> None:
    while walk.waiting and walk.waiting[0].node.start_byte < match.node.end_byte:
        walk.waiting.popleft()


def on_scope(walk: OutlineWalker, match: Match) -> None:
    if match.node == walk.frame.body:
        return  # It has its definition's scope.
    with walk.block() as frame:
        frame.members = NONE
        _read_inside(walk, match)


def on_table(walk: OutlineWalker, match: Match) -> None:
    with walk.nested() as frame:
        frame.members = walk.table_at(match.node)
        _read_inside(walk, match)


def on_package(walk: OutlineWalker, match: Match) -> None:
    written = "".join(walk.text(match.details["name"]).split())
    outer = walk.frame.namespace
    name = f"{outer}.{written}" if outer else written
    if "body" not in match.details:
        walk.frame.namespace = name
        walk.scopes[walk.outside].opens.insert(0, walk.out.module(name))
        return
    with walk.block() as frame:
        frame.namespace, frame.members = name, walk.out.namespace(name)
        walk.out.open(walk.scope, walk.out.module(name))
        _read_inside(walk, match)


def on_definition(walk: OutlineWalker, match: Match) -> None:
    node, role, details = match.node, match.variant, match.details
    how, name = next(item for item in details.items() if item[0].startswith("name"))
    unquoted = walk.text(name).strip("\"'`")
    if not (unquoted and walk.claim(name)):
        return
    kind = "function" if role in _FUNCTIONS else "class"
    if role == "function" and walk.frame.owner == walk.definition != NONE:
        is_module = walk.definitions[walk.definition].role == "module"
        role = "function" if is_module else "method"
    owner = " ".join(walk.text(details.get("owner")).split())
    comment = walk.comments.take_above(first_line(node))
    header = walk.header(node, details.get("body"))
    header = header if "body" in details else header.partition("\n")[0]
    index = walk.define(
        node,
        unquoted if walk.starts_with(name, (b'"', b"'", b"`")) else name,
        kind,
        role,
        header=header.rstrip(" \n{=;,"),
        doc=walk.next_doc or comment,
        qualifier=owner,
    )
    walk.next_doc, value = "", walk.out.add(Defined(index))
    if role == "module":
        _read_module(walk, match, index, value)
        return
    if how == "name.assigned" and not owner:
        walk.assign(name, value)
    elif how == "name.assigned" and (table := walk.table_named(owner)) != NONE:
        walk.bind_in(table, name, value)
    elif how == "name":
        walk.bind_definition(name, value, VALUE if role == "object" else ANY)
    if kind == "function":
        with walk.function_body(index):
            _read_inside(walk, match)
    else:
        with walk.type_body(index, walk.out.add(Receiver(value))) as frame:
            frame.body = details.get("body")
            if walk.dialect.sees_members:
                walk.out.open(walk.scope, frame.this)
            _read_inside(walk, match)


def _read_module(walk: OutlineWalker, match: Match, index: int, value: Ref) -> None:
    """A module's members are those of a namespace, which other files reach by its name."""
    out, name, outer = walk.out, walk.definitions[index].name, walk.frame.namespace
    first, prefix = name.partition(".")[0], f"{outer}." if outer else ""
    is_pooled = walk.dialect.sharing is Sharing.PACKAGE
    namespace = PACKAGE if is_pooled else prefix + name
    if is_pooled:
        out.bind(out.namespace(PACKAGE), name, out.module(PACKAGE))
    elif outer:
        out.bind(walk.scope, first, out.module(prefix + first))
    with walk.type_body(index, out.module(namespace)) as frame:
        frame.namespace = namespace
        frame.members = out.namespace(namespace)
        if not is_pooled:
            out.bind(frame.members, _OWN_NODE, value)
            out.open(walk.scope, out.add(Record(frame.members)))
            for each in walk.dialect.this:
                out.bind(walk.scope, each, frame.this)
        _read_inside(walk, match)


def on_doc(walk: OutlineWalker, match: Match) -> None:
    text = prose_of(walk.text(match.node))
    if match.variant != "inner":
        walk.next_doc = text
    elif walk.definition != NONE:
        definition = walk.definitions[walk.definition]
        definition.doc = text or definition.doc


def on_base(walk: OutlineWalker, match: Match) -> None:
    node = match.node
    if walk.frame.owner == NONE or walk.frame.owner != walk.definition or not walk.claim(node):
        return
    bases = walk.definitions[walk.definition].bases
    with walk.nested():
        # Inside the type, the look-up would wait on the very supertypes that it is to find.
        walk.scope = walk.scopes[walk.scope].parent
        supertype = walk.value_of(node, space=TYPE)
    if walk.text(node).isidentifier():
        walk.use(node, supertype)
        walk.mark(node, Role.INHERIT)
    base = Base(walk.out.instance(supertype), first_line(node))
    bases.insert(0 if walk.dialect.last_base_first else len(bases), base)


def on_local(walk: OutlineWalker, match: Match) -> None:
    """Bind each variable in a pattern, so that it hides its namesakes."""
    pending = [match.node]
    while pending:
        node = pending.pop()
        pending += node.named_children
        is_name = node.type in _VARIABLES or (node is match.node and not node.named_child_count)
        if is_name and walk.claim(node):
            walk.bind_here(node, UNKNOWN, node.start_byte, VALUE)
            if walk.definition != NONE and walk.frame.members == NONE:
                walk.no_use(node)


def _named_by(walk: OutlineWalker, match: Match, node: Node) -> Ref:
    if match.variant == "table":
        return walk.out.add(Record(walk.table_at(node)))
    return walk.value_of(node)


def on_alias(walk: OutlineWalker, match: Match) -> None:
    if walk.claim(match.node):
        value = match.details["value"]
        at = value.start_byte if match.variant == "table" else value.end_byte
        walk.bind_here(match.node, _named_by(walk, match, value), at)


def on_export(walk: OutlineWalker, match: Match) -> None:
    """`@export` is one name. With a variant, it is something whose members are all exported."""
    walk.lists_exports, exported = True, walk.out.namespace("")
    if match.variant:
        walk.out.open(exported, _named_by(walk, match, match.node))
    else:
        value = walk.look_up(match.node, AS_ASKED, END)
        walk.bind_in(exported, match.node, value, declaration=IMPORTED)


def _used(walk: OutlineWalker, match: Match, space: int) -> Ref:
    node, receiver = match.node, match.details.get("receiver")
    if receiver is None:
        return walk.name(node, space, walk.key(node))
    return walk.member(walk.value_of(receiver, node.start_byte), node, space, walk.key(node))


def on_call(walk: OutlineWalker, match: Match) -> None:
    if walk.claim(match.node):
        callee = _used(walk, match, TYPE if match.variant == "new" else VALUE)
        walk.call(callee, walk.text(match.node), match.node)


def on_mention(walk: OutlineWalker, match: Match) -> None:
    if walk.claim(match.node):
        walk.mention(_used(walk, match, VALUE), match.node)


def on_use(walk: OutlineWalker, match: Match) -> None:
    if walk.claim(match.node):
        walk.use(match.node, UNKNOWN)


def on_import(walk: OutlineWalker, match: Match) -> None:
    text, loader = walk.text(match.node), walk.dialect.loader
    if loader:
        loaded = loader.match("".join(text.split()))
        found = [Imported(loaded[1] if loaded else "")]
    else:
        found = walk.dialect.imports(text)
    for each in found:
        if each.source:
            _import(walk, match.node, each)
        else:
            walk.facts.has_computed_import = True


def _import(walk: OutlineWalker, node: Node, imported: Imported) -> None:
    out, module = walk.out, walk.module_named(imported.source)
    # What a script loads stays loaded after the function that loads it.
    scope = 0 if walk.dialect.sharing is Sharing.TRANSITIVE else walk.scope
    targets = [out.first_of(out.member(module, _OWN_NODE), module)]
    if imported.alias:
        walk.bind_in(scope, imported.alias, module, declaration=IMPORTED)
    for name, alias in imported.names:
        walk.bind_in(scope, alias, out.member(module, name, AS_ASKED), declaration=IMPORTED)
        if walk.dialect.sharing is Sharing.NAMESPACE:
            targets.append(out.member(module, name))
    if imported.hidden:
        visible = out.scope()
        for name in imported.hidden:
            out.bind(visible, name, UNKNOWN)
        out.open(visible, module)
        module = out.add(Record(visible))
    if imported.opens:
        out.open(scope, module)
    walk.add_import(node, imported.source, [name for name, _ in imported.names], *targets)


_HANDLERS: dict[str, Callable[[OutlineWalker, Match], None]] = {
    name.removeprefix("on_"): each for name, each in globals().items() if name.startswith("on_")
}
