"""Rust's modules and `use` declarations."""

from collections.abc import Iterator

from tree_sitter import Node

from ..._facts.expressions import ANY, AS_ASKED, METHOD, TYPE, UNKNOWN, VALUE, FirstOf, Name, Ref
from ..._facts.model import IMPORTED, LOCAL, NONE, Import
from ..._lowering.syntax import field, first_line
from ..._lowering.visitor import MAX_NESTING
from ..._lowering.walker import Named
from .expressions import read_statements
from .imports import CHILD, CRATE, ENCLOSING, EXTERN, ROOT_2015
from .paths import absolute, parts, path_start, segments_of
from .walker import PUBLIC, RustWalker

ITEM = VALUE | METHOD
ORIGIN = ANY + 1
"""A name space of Rust's own, in which a name stands for the module that defines it. An import
follows it through re-exports to the right file, even for an alias or a constant."""

_RELATIVE = ("self", "super", "crate")


def is_public(node: Node) -> bool:
    return bool(node.child_count) and node.children[0].type == "visibility_modifier"


def bind_item(
    walk: RustWalker, node: Node, named: Named, value: Ref, spaces: int, declaration: int
) -> None:
    """Bind a name throughout the current module or block."""
    name, scopes = walk.word(named), [walk.scope]
    if walk.scope == walk.frame.module.scope and is_public(node):
        scopes.append(walk.frame.module.public)
        if not walk.frame.module.inline:
            walk.facts.exports.append(name)
    for scope in scopes:
        walk.bind_in(scope, named, value, spaces=spaces, declaration=declaration)
        if not spaces & ORIGIN:
            walk.out.bind(scope, name, walk.frame.module.value, spaces=ORIGIN)


def on_mod_item(walk: RustWalker, node: Node) -> None:
    name, body = walk.field_word(node), field(node, "body")
    inline = (*walk.frame.module.inline, name)
    if body is None:
        value = walk.module_named(CHILD, "::".join(inline))
        walk.add_import(node, f"{CHILD} {name}", [], value)
        if around := walk.frame.module.inline:  # It is the other file's `super`.
            walk.facts.namespaces[f"{CHILD} {'::'.join(around)}"] = walk.frame.module.scope
    else:
        with walk.nested() as frame:
            walk.scope = walk.out.scope()
            value = walk.start_module(frame.module.value, inline)
            read_statements(walk, body)
    walk.no_use(field(node, "name"))
    bind_item(walk, node, field(node, "name"), value, TYPE | ORIGIN, LOCAL)


def on_extern_crate_declaration(walk: RustWalker, node: Node) -> None:
    name = walk.field_word(node)
    crate = walk.module_named(CRATE) if name == "self" else walk.module_named(EXTERN, name)
    walk.add_import(node, name, [], crate)
    if name not in ("std", "core", "alloc"):
        bind_item(walk, node, walk.field_word(node, "alias") or name, crate, TYPE | ORIGIN, LOCAL)


def on_use_declaration(walk: RustWalker, node: Node) -> None:
    imports: dict[str, Import] = {}
    walk.log.imports.append((node.start_byte, node.end_byte))
    for written, name in _leaves(walk, field(node, "argument")):
        path = list(map(walk.word, written))
        source = "::".join(path if name == "*" else path[:-1] or path)
        entry = imports.setdefault(source, Import(source, [], first_line(node), []))
        entry.names.append(name)
        target = _glob(walk, node, written) if name == "*" else _use(walk, node, written, name)
        entry.targets.append(target)
    walk.facts.imports += imports.values()


def _leaves(walk: RustWalker, tree: Node | None) -> Iterator[tuple[list[Named], str]]:
    """Each path in a `use` tree, with the name that it binds, or `*`."""
    waiting: list[tuple[list[Named], Node | None]] = [([], tree)]
    while waiting:
        prefix, node = waiting.pop()
        if node is None:
            continue
        if len(prefix) > MAX_NESTING:
            walk.out.problem(f"a use path of over {MAX_NESTING} names was not read")
            continue
        if node.type == "use_list":
            waiting += [(prefix, each) for each in reversed(parts(node))]
        elif node.type == "scoped_use_list":
            waiting.append(([*prefix, *segments_of(field(node, "path"))], field(node, "list")))
        elif node.type == "use_wildcard":
            yield [*prefix, *(name for p in parts(node) for name in segments_of(p))], "*"
        else:
            path = [
                *prefix,
                *segments_of(field(node, "path") if field(node, "alias") else node),
            ]
            if walk.word(path[-1]) == "self" and len(path) > 1:
                path.pop()
            walk.no_use(alias := field(node, "alias"))
            yield path, walk.word(alias or path[-1])


def _use(walk: RustWalker, node: Node, written: list[Named], name: str) -> Ref:
    """Bind one imported name, and give what says which file it is from."""
    out, path = walk.out, list(map(walk.word, written))
    holder, last = _holder(walk, written[:-1]), path[-1]
    if path[:-1] not in ([], [""]) and last != "super":
        value, origin = walk.member(holder, written[-1], AS_ASKED), out.member(holder, last, ORIGIN)
        walk.imported_from[name] = path[0] or path[1]
    else:
        value = origin = _holder(walk, written)
    if name != "_":
        bind_item(walk, node, name, value, ANY | ORIGIN, IMPORTED)
    if name != last:
        walk.renamed[name] = last
    return out.first_of(origin, holder)


def _glob(walk: RustWalker, node: Node, written: list[Named]) -> Ref:
    out, holder, path = walk.out, _holder(walk, written), list(map(walk.word, written))
    # A module sees even the private names of those around it.
    names = holder
    if any(each not in _RELATIVE for each in path):
        enclosing = (
            walk.module_named(ENCLOSING, "::".join(path[1:])) if path[0] == "crate" else UNKNOWN
        )
        names = out.first_of(enclosing, out.member(holder, PUBLIC, TYPE), holder)
    out.open(walk.scope, names)
    if walk.scope == walk.frame.module.scope and is_public(node):
        out.open(walk.frame.module.public, names)
    # A copy, since finding the holder may search this very glob.
    return _holder(walk, written)


def _holder(walk: RustWalker, path: list[Named]) -> Ref:
    """The module or enum at the end of a `use` path."""
    if not any(map(walk.word, path)):
        return UNKNOWN
    first, rest = walk.word(path[0]), path[1:]
    if not first:
        value = walk.use(rest[0], absolute(walk, walk.word(rest.pop(0)), TYPE))
    elif first in _RELATIVE:
        value = path_start(walk, first)
    else:
        value = walk.use(path[0], walk.out.reserve())
        walk.use_starts.append((value, walk.scope, first))
    for name in rest:
        value = walk.member(value, name, TYPE)
    return value


def settle_use_paths(walk: RustWalker) -> None:
    """Say what each `use` starts from, now that all the file's names are known.

    A crate is tried before the globs, because a glob may itself depend on this `use`.
    """
    out = walk.out
    for ref, scope, name in walk.use_starts:
        options = [out.add(Name(name, scope, 0, TYPE)), walk.module_named(EXTERN, name)]
        if walk.scope_with(name, scope) == NONE:
            options.reverse()
        in_root = out.member(walk.module_named(ROOT_2015), name, TYPE)
        walk.facts.expressions[ref] = FirstOf((in_root, *options))
