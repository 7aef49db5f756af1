"""Dart's libraries: imports, exports and parts."""

from tree_sitter import Node

from ..._facts.expressions import AS_ASKED, UNKNOWN, Record, Ref, Wildcard
from ..._facts.model import IMPORTED, LOCAL
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, operands
from .imports import LIBRARIES
from .walker import DartWalker

_WHOLE_LIBRARY = "<library>"
"""The member of a library that is all that its parts see, with its private names and imports."""


def _uri_in(walk: DartWalker, node: Node | None) -> str:
    return walk.text(child_of(node, "uri")).strip("'\"")


def _visible(walk: DartWalker, node: Node) -> Ref:
    """Record an import or an export, and give the names that its combinators let through."""
    out, configurable = walk.out, child_of(node, "configurable_uri")
    uri = _uri_in(walk, configurable)
    visible, shown = out.add(Wildcard(out.module(uri))), []
    for combinator in children_of(node, "combinator"):
        scope, is_show = out.scope(), walk.starts_with(combinator, b"show")
        for name in operands(combinator):
            value = walk.member(visible, name, AS_ASKED)
            walk.mark(name, Role.IMPORT)
            walk.bind_in(scope, name, value if is_show else UNKNOWN, declaration=IMPORTED)
            shown += [walk.text(name)] * is_show
        if not is_show:
            out.open(scope, visible)
        visible = out.add(Record(scope))
    walk.add_import(node, uri, shown, out.module(uri))
    for alternative in children_of(configurable, "configuration_uri"):
        walk.add_import(alternative, other := _uri_in(walk, alternative), [], out.module(other))
    return visible


def _open(walk: DartWalker, scope: int, node: Node) -> None:
    """A name that is hidden ends a search, so what hides names is searched last."""
    hides = any(walk.starts_with(each, b"hide") for each in children_of(node, "combinator"))
    opens = walk.scopes[scope].opens
    opens.insert(len(opens) if hides else 0, _visible(walk, node))


def on_import_specification(walk: DartWalker, node: Node) -> None:
    if (prefix := child_of(node, "identifier")) is None:
        _open(walk, walk.imported, node)
        return
    walk.no_use(prefix)
    if (name := walk.text(prefix)) not in walk.prefixes:
        walk.prefixes[name] = scope = walk.out.scope()
        walk.bind_in(0, name, walk.out.add(Record(scope)), declaration=LOCAL)
    _open(walk, walk.prefixes[name], node)


def on_library_export(walk: DartWalker, node: Node) -> None:
    _open(walk, walk.out.namespace(""), node)


def on_part_directive(walk: DartWalker, node: Node) -> None:
    out, uri = walk.out, _uri_in(walk, node)
    walk.add_import(node, uri, [], part := out.module(uri))
    for scope in (0, out.namespace("")):
        walk.scopes[scope].opens.insert(0, part)
    if _WHOLE_LIBRARY not in walk.scopes[out.namespace("")].names:
        out.bind(out.namespace(""), _WHOLE_LIBRARY, out.add(Record(0)))


def on_library_name(walk: DartWalker, node: Node) -> None:
    walk.facts.doc = walk.comment_above(node)
    if name := walk.text(child_of(node, "dotted_identifier_list")):
        whole = walk.out.add(Record(0))
        walk.out.bind(walk.out.namespace(LIBRARIES), name, whole)


def on_part_of_directive(walk: DartWalker, node: Node) -> None:
    out = walk.out
    if uri := _uri_in(walk, node):
        walk.add_import(node, uri, [], out.module(uri))
        out.open(0, out.member(out.module(uri), _WHOLE_LIBRARY))
    else:
        name = walk.text(child_of(node, "dotted_identifier_list"))
        walk.add_import(node, f"<{name}>", [], whole := out.member(out.module(LIBRARIES), name))
        out.open(0, whole)
