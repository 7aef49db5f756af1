"""Rust's modules and `use` declarations."""

from collections.abc import Iterator

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    AS_ASKED,
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    FirstOf,
    Name,
    Record,
    Ref,
)
from ..._facts.model import NONE, Import
from ..walker import MAX_NESTING, first_line
from .imports import CHILD, CRATE, ENCLOSING, EXTERN, ROOT_2015, SUPER
from .macros import MacroWalker
from .paths import ModuleScopes, parts

ITEM = VALUE | METHOD
ORIGIN = ANY + 1
"""A name space of Rust's own, in which a name stands for the module that defines it. An import
follows it through re-exports to the right file, even for an alias or a constant."""

_PUBLIC = "*"
"""The member of a module that holds what a glob from outside takes from it."""
_RELATIVE = ("self", "super", "crate")


def is_public(node: Node) -> bool:
    return bool(node.child_count) and node.children[0].type == "visibility_modifier"


class ModuleWalker(MacroWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.facts.namespaces[""] = 0
        self.module = self._new_module(0, self.module_named(SUPER), ())
        self._starts: list[tuple[Ref, int, str]] = []
        self.renamed: dict[str, str] = {}
        """The usual names of the types that this file calls something else."""

    def _new_module(self, scope: int, parent: Ref, inline: tuple[str, ...]) -> ModuleScopes:
        out, public = self.out, self.out.scope()
        out.bind(scope, "super", parent, spaces=TYPE)
        out.bind(scope, _PUBLIC, out.add(Record(public)), spaces=TYPE)
        return ModuleScopes(scope, public, out.add(Record(scope)), inline)

    def bind_item(self, node: Node, name: str, value: Ref, spaces: int) -> None:
        """Bind a name throughout the current module or block."""
        scopes = [self.scope]
        if self.scope == self.module.scope and is_public(node):
            scopes.append(self.module.public)
            if not self.module.inline:
                self.facts.exports.append(name)
        for scope in scopes:
            self.out.bind(scope, name, value, spaces=spaces)
            if not spaces & ORIGIN:
                self.out.bind(scope, name, self.module.value, spaces=ORIGIN)

    def on_mod_item(self, node: Node) -> None:
        name, body = self.field_word(node), node.child_by_field_name("body")
        outer, inline = (self.scope, self.module), (*self.module.inline, name)
        if body is None:
            value = self.module_named(CHILD, "::".join(inline))
            self.facts.imports.append(Import(f"{CHILD} {name}", [], first_line(node), [value]))
            if around := self.module.inline:  # It is the other file's `super`.
                self.facts.namespaces[f"{CHILD} {'::'.join(around)}"] = self.module.scope
        else:
            self.scope = self.out.scope()
            self.module = self._new_module(self.scope, self.module.value, inline)
            value = self.module.value
            self.statements(body, UNKNOWN)
            self.scope, self.module = outer
        self.bind_item(node, name, value, TYPE | ORIGIN)

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = self.field_word(node)
        crate = self.module_named(CRATE) if name == "self" else self.module_named(EXTERN, name)
        self.facts.imports.append(Import(name, [], first_line(node), [crate]))
        if name not in ("std", "core", "alloc"):
            self.bind_item(node, self.field_word(node, "alias") or name, crate, TYPE | ORIGIN)

    def on_use_declaration(self, node: Node) -> None:
        imports: dict[str, Import] = {}
        for path, name in self._leaves(node.child_by_field_name("argument")):
            source = "::".join(path if name == "*" else path[:-1] or path)
            entry = imports.setdefault(source, Import(source, [], first_line(node), []))
            entry.names.append(name)
            target = self._glob(node, path) if name == "*" else self._use(node, path, name)
            entry.targets.append(target)
        self.facts.imports += imports.values()

    def _leaves(self, tree: Node | None) -> Iterator[tuple[list[str], str]]:
        """Each path in a `use` tree, with the name that it binds, or `*`."""
        waiting: list[tuple[list[str], Node | None]] = [([], tree)]
        while waiting:
            prefix, node = waiting.pop()
            if node is None:
                continue
            if len(prefix) > MAX_NESTING:
                self.out.problem(f"a use path of over {MAX_NESTING} names was not read")
                continue
            field = node.child_by_field_name
            if node.type == "use_list":
                waiting += [(prefix, each) for each in reversed(parts(node))]
            elif node.type == "scoped_use_list":
                waiting.append(([*prefix, *self.segments(field("path"))], field("list")))
            elif node.type == "use_wildcard":
                yield [*prefix, *(name for p in parts(node) for name in self.segments(p))], "*"
            else:
                path = [*prefix, *self.segments(field("path") if field("alias") else node)]
                if path[-1] == "self" and len(path) > 1:
                    path.pop()
                yield path, self.word(field("alias")) or path[-1]

    def _use(self, node: Node, path: list[str], name: str) -> Ref:
        """Bind one imported name, and give what says which file it is from."""
        out, last = self.out, path[-1]
        holder = self._holder(path[:-1])
        if path[:-1] not in ([], [""]) and last != "super":
            value, origin = out.member(holder, last, AS_ASKED), out.member(holder, last, ORIGIN)
            self.imported_from[name] = path[0] or path[1]
        else:
            value = origin = self._holder(path)
        if name != "_":
            self.bind_item(node, name, value, ANY | ORIGIN)
        if name != last:
            self.renamed[name] = last
        return out.first_of(origin, holder)

    def _glob(self, node: Node, path: list[str]) -> Ref:
        out, holder = self.out, self._holder(path)
        # A module sees even the private names of those around it.
        names = holder
        if any(each not in _RELATIVE for each in path):
            enclosing = (
                self.module_named(ENCLOSING, "::".join(path[1:])) if path[0] == "crate" else UNKNOWN
            )
            names = out.first_of(enclosing, out.member(holder, _PUBLIC, TYPE), holder)
        out.open(self.scope, names)
        if self.scope == self.module.scope and is_public(node):
            out.open(self.module.public, names)
        # A copy, since finding the holder may search this very glob.
        return self._holder(path)

    def _holder(self, path: list[str]) -> Ref:
        """The module or enum at the end of a `use` path."""
        if path in ([], [""]):
            return UNKNOWN
        first, *rest = path
        if not first:
            value = self.absolute(rest.pop(0), TYPE)
        elif first in _RELATIVE:
            value = self.path_start(first)
        else:
            value = self.out.reserve()
            self._starts.append((value, self.scope, first))
        for name in rest:
            value = self.out.member(value, name, TYPE)
        return value

    def settle_use_paths(self) -> None:
        """Say what each `use` starts from, now that all the file's names are known.

        A crate is tried before the globs, because a glob may itself depend on this `use`.
        """
        out, scopes = self.out, self.facts.scopes
        for ref, scope, name in self._starts:
            options = [out.add(Name(name, scope, 0, TYPE)), self.module_named(EXTERN, name)]
            while scope != NONE and name not in scopes[scope].names:
                scope = scopes[scope].parent
            if scope == NONE:
                options.reverse()
            in_root = out.member(self.module_named(ROOT_2015), name, TYPE)
            self.facts.expressions[ref] = FirstOf((in_root, *options))
