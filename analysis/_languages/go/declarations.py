"""A Go file: its package, imports, functions, methods, types, variables and constants."""

import re

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    UNKNOWN,
    Alias,
    Defined,
    ModuleNamed,
    Record,
    Ref,
    TypeVariable,
    Wildcard,
)
from ..._facts.model import NONE, Base, Extension, FileFacts, Import
from ..walker import first_line, last_line, parse
from .expressions import ExpressionWalker
from .imports import BY_NAME, MAIN_FILE, OWN_PACKAGE, TWINS, is_constrained
from .types import CALL_MEMBER, NAMES, UNDERLYING_MEMBER, parts

_IN_PRELUDE = frozenset({"iter", "maps", "slices", "sync/atomic"})
_ROLES = {"struct_type": "struct", "interface_type": "interface"}
_CONTAINERS = ("slice_type", "array_type", "map_type", "channel_type")
# An import that is named unlike its path is tried with every name left over. Past this many
# such imports in a file, the edge goes to the package's main file.
_MAX_UNNAMED_IMPORTS = 16


def extract(text: str, path: str) -> FileFacts:
    # The grammar wants a line break after the last declaration.
    walker = _FileWalker(text if text.endswith("\n") else text + "\n")
    if is_constrained(text, path):
        walker.facts.namespaces[""] = walker.out.scope()
    return walker.extract(parse("go", walker.source))


class _FileWalker(ExpressionWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._package_name = ""
        self._imports: list[tuple[str, Import]] = []
        self._extensions: dict[str, Extension] = {}
        self._this_file = self.out.add(Record(self.package))
        self.out.open(self.file_scope, self._this_file)

    def on_source_file(self, node: Node) -> None:
        self.visit_children(node)
        self._aim_imports()

    def on_package_clause(self, node: Node) -> None:
        if self._package_name or not (name := self.text(next(iter(parts(node)), None))):
            return
        self._package_name = name
        self.facts.doc = self.doc(node)
        self.facts.namespaces[name] = self.package
        self.out.open(self.file_scope, self.out.add(ModuleNamed(OWN_PACKAGE + name)))

    def on_import_spec(self, node: Node) -> None:
        out, path = self.out, self.text(node.child_by_field_name("path"))[1:-1]
        alias = self.text(node.child_by_field_name("name"))
        statement = Import(path, [alias] if alias else [], first_line(node), [])
        self.facts.imports.append(statement)
        self._imports.append((alias, statement))
        self.routes.read_import(path, alias)
        if alias == ".":
            out.open(self.file_scope, out.add(Wildcard(out.add(ModuleNamed(path)))))
        elif path in _IN_PRELUDE:
            name = path.rpartition("/")[2]
            self.standard[alias or name] = name
        elif not alias:
            # Only the package itself knows the name that this import declares.
            out.open(self.file_scope, out.add(ModuleNamed(BY_NAME + path)))
        elif alias != "_":
            out.bind(self.file_scope, alias, out.add(ModuleNamed(path)))

    def _aim_imports(self) -> None:
        """Point each import at the files that declare what is used from it."""
        out, used = self.out, self.qualified
        likely = [
            [alias] if alias else [word for word in _likely_names(each.source) if word in used]
            for alias, each in self._imports
        ]
        left_over = sorted(used.keys() - {name for names in likely for name in names})
        unnamed = 0
        for (alias, statement), names in zip(self._imports, likely, strict=True):
            module = out.add(ModuleNamed(statement.source if alias else BY_NAME + statement.source))
            if not names and statement.source not in _IN_PRELUDE:
                unnamed += 1
                names = left_over if unnamed <= _MAX_UNNAMED_IMPORTS else []
            found: list[Ref] = []
            for name in names:
                package = module if alias else out.member(module, name)
                members = self.unqualified if name == "." else used.get(name, ())
                found += [
                    out.member(package, m, METHOD) for m in sorted(members) if m[:1].isupper()
                ]
            main_file = out.add(ModuleNamed(MAIN_FILE + statement.source))
            # Whichever is found first stands in the first place, so the main file comes last.
            statement.targets = [out.first_of(*found, main_file), *found[1:]]

    def _declare(self, name: str, value: Ref, at: int) -> None:
        if name == "_":
            return
        if self.scope != self.file_scope:
            self.out.bind(self.scope, name, value, at)
            return
        self.out.bind(self.package, name, value, spaces=NAMES)
        if name[:1].isupper():
            self.out.bind(self.package, name, self._this_file, spaces=METHOD)
            self.facts.exports.append(name)

    def _define(self, name: str, role: str, node: Node, header: str, qualifier: str = "") -> int:
        # A declaration without brackets has its comment above the keyword.
        parent = node.parent
        alone = parent and parent.type.endswith("_declaration") and parent.child_count == 2
        index = self.out.define(
            name,
            "function" if role in ("function", "method") else "class",
            role,
            parent=self.definition,
            # Go has no overloads: each `init` is a function of its own.
            scope=self.out.scope(),
            lines=(first_line(node), last_line(node)),
            header=header,
            doc=self.doc(parent if parent and alone else node),
            qualifier=qualifier,
        )
        self.facts.definitions[index].exported = name[0].isupper() and self.definition == NONE
        return index

    def _read_function(self, index: int, node: Node, scope: int) -> None:
        outer, self.definition = self.definition, index
        self.facts.definitions[index].signatures.append(self.function(node, scope))
        self.definition = outer

    def on_function_declaration(self, node: Node) -> None:
        if not (name := self.text(node.child_by_field_name("name"))):
            self.visit_children(node)
            return
        header = self.header(node, node.child_by_field_name("body"))
        index = self._define(name, "function", node, header)
        if name != "init":
            self._declare(name, self.out.add(Defined(index)), 0)
        self.facts.is_script |= name == self._package_name == "main"
        self._read_function(index, node, self.out.scope(self.scope))

    def on_method_declaration(self, node: Node) -> None:
        out, name = self.out, self.text(node.child_by_field_name("name"))
        receiver = next(iter(parts(node.child_by_field_name("receiver"))), None)
        written = receiver and receiver.child_by_field_name("type")
        if not (name and receiver and written and (owner := self.last_name(written))):
            self.visit_children(node)
            return
        header = self.header(node, node.child_by_field_name("body"))
        index = self._define(name, "method", node, header, owner)
        outer, self.scope = self.scope, out.scope(self.scope)
        generic = self._declare_receiver_parameters(written)
        target = self.facts.definitions[index].owner = self.type_of(written)
        if generic or owner not in self._extensions:
            self._extensions[owner] = Extension(owner, target, out.scope())
            self.facts.extensions.append(self._extensions[owner])
        members, method = self._extensions[owner].members, out.add(Defined(index))
        out.bind(members, name, method)
        if (constrained := self.facts.namespaces.get("")) is not None:
            out.bind(constrained, f"{owner}.{name}", method)
            out.bind(members, name, out.member(out.add(ModuleNamed(TWINS)), f"{owner}.{name}"))
        if variable := receiver.child_by_field_name("name"):
            body = node.child_by_field_name("body") or node
            out.bind(self.scope, self.text(variable), target, body.start_byte)
        self._read_function(index, node, self.scope)
        self.scope = outer

    def _declare_receiver_parameters(self, node: Node) -> bool:
        """Bind `K` and `V` of the receiver `*Cache[K, V]`, and say whether there were any."""
        while node.type in ("pointer_type", "parenthesized_type") and parts(node):
            node = parts(node)[0]
        listed = parts(node.child_by_field_name("type_arguments"))
        owner = self.type_of(node.child_by_field_name("type")) if listed else UNKNOWN
        for position, each in enumerate(listed):
            bound = self.out.member(owner, _bound_member(position))
            self.out.bind(self.scope, self.text(each), self.out.add(TypeVariable(bound)))
        return bool(listed)

    def on_type_spec(self, node: Node) -> None:
        out, written = self.out, node.child_by_field_name("type")
        if not (written and (name := self.text(node.child_by_field_name("name")))):
            self.visit_children(node)
            return
        role = _ROLES.get(written.type, "type")
        header = self.text(node) if role == "type" else self.header(node, written) + role
        index = self._define(name, role, node, f"type {header}")
        self._declare(name, out.add(Defined(index)), node.start_byte)
        definition, outer = self.facts.definitions[index], self.scope
        self.scope, definition.members = out.scope(outer), out.scope()
        definition.type_parameters = self.declare_type_parameters(
            node.child_by_field_name("type_parameters")
        )
        # What is not written as a member is kept apart, so that the type's outline leaves it out.
        implied = out.scope()
        if definition.type_parameters or role == "type":
            out.open(definition.members, out.add(Record(implied)))
        for position, variable in enumerate(definition.type_parameters):
            expression = self.facts.expressions[variable]
            assert isinstance(expression, TypeVariable)
            out.bind(implied, _bound_member(position), expression.bound)
        if role != "type":
            definition.bases = self.declare_members(written, definition.members, index)
        elif written.type in _CONTAINERS:
            definition.bases = [Base(self.type_of(written), first_line(node), "")]
        else:
            member = CALL_MEMBER if written.type == "function_type" else UNDERLYING_MEMBER
            out.bind(implied, member, self.type_of(written))
        self.scope = outer

    def on_type_alias(self, node: Node) -> None:
        outer, self.scope = self.scope, self.out.scope(self.scope)
        parameters = self.declare_type_parameters(node.child_by_field_name("type_parameters"))
        value = self.type_of(node.child_by_field_name("type"))
        self.scope = outer
        if parameters:
            value = self.out.add(Alias(tuple(parameters), value))
        self._declare(self.text(node.child_by_field_name("name")), value, node.start_byte)

    def on_var_spec(self, node: Node) -> None:
        names, written = self._names(node), parts(node.child_by_field_name("value"))
        is_function = [each.type for each in written] == ["func_literal"]
        if is_function and self.scope == self.file_scope and names and names[0] not in ("", "_"):
            header = self.header(node, written[0].child_by_field_name("body"))
            index = self._define(names[0], "function", node, f"var {header}")
            self._declare(names[0], self.out.add(Defined(index)), 0)
            self._read_function(index, written[0], self.out.scope(self.scope))
            return
        for name, value in zip(names, self._typed_values(node), strict=False):
            self._declare(name, value, node.end_byte)

    def on_const_declaration(self, node: Node) -> None:
        values: list[Ref] = []
        for spec in parts(node):
            # A constant with no value repeats the one before it.
            if written := parts(spec.child_by_field_name("value")):
                values = self._typed_values(spec)
            for position, name in enumerate(self._names(spec)):
                value = values[position] if position < len(values) else UNKNOWN
                self._declare(name, value, spec.end_byte)
                if position < len(written):
                    self.routes.read_constant(name, written[position])

    def _names(self, spec: Node) -> list[str]:
        return [self.text(each) for each in spec.children_by_field_name("name") if each.is_named]

    def _typed_values(self, spec: Node) -> list[Ref]:
        count, declared = len(self._names(spec)), spec.child_by_field_name("type")
        values = self.values(parts(spec.child_by_field_name("value")), count)
        return values if declared is None else [self.type_of(declared)] * count


def _likely_names(path: str) -> list[str]:
    """What a package may be called: `yaml`, for `gopkg.in/yaml.v3`, `x/go-yaml` and `x/yaml/v2`."""
    *before, last = path.split("/")
    if before and re.fullmatch(r"v\d+", last):
        last = f"{last}-{before[-1]}"
    return re.findall(r"\w+", last)


def _bound_member(position: int) -> str:
    """Where a generic type keeps a parameter's constraint, which its methods do not repeat."""
    return f"_bound{position}"
