"""A Go file: its package, imports, functions, methods, types, variables and constants."""

import re

from tree_sitter import Node

from ..._facts.expressions import ANY, METHOD, UNKNOWN, Defined, Record, Ref, TypeVariable, Wildcard
from ..._facts.model import (
    IMPLICIT_INTERFACES,
    IMPORTED,
    LOCAL,
    NONE,
    Base,
    DeclarationKind,
    Extension,
)
from ..._lowering.syntax import field, fields, first_line
from .expressions import read_function, values_of
from .imports import BY_NAME, MAIN_FILE, OWN_PACKAGE, TWINS
from .spelling import SPELLING, spell_method, spell_name, spell_type
from .types import (
    CALL_MEMBER,
    NAMES,
    UNDERLYING_MEMBER,
    declare_members,
    declare_type_parameters,
    doc_beside,
    doc_of,
    last_name,
    one_each,
    parts,
    type_of,
)
from .walker import FILE_SCOPE, GoWalker

_IN_PRELUDE = frozenset({"iter", "maps", "slices", "sync/atomic"})
_ROLES = {"struct_type": "struct", "interface_type": "interface"}
_CONTAINERS = ("slice_type", "array_type", "map_type", "channel_type")
# An import that is named unlike its path is tried with every name left over. Past this many
# such imports in a file, the edge goes to the package's main file.
_MAX_UNNAMED_IMPORTS = 16


def on_source_file(walk: GoWalker, node: Node) -> None:
    walk.visit_children(node)
    _aim_imports(walk)


def on_package_clause(walk: GoWalker, node: Node) -> None:
    if walk.package_name or not (name := walk.text(next(iter(parts(node)), None))):
        return
    walk.package_name = name
    walk.facts.doc = doc_of(walk, node)
    walk.facts.namespaces[name] = walk.package
    walk.out.open(FILE_SCOPE, walk.out.module(OWN_PACKAGE + name))


def on_import_spec(walk: GoWalker, node: Node) -> None:
    out, path = walk.out, walk.field_text(node, "path")[1:-1]
    alias = walk.field_text(node, "name")
    walk.imports.append((alias, walk.add_import(node, path, [alias] if alias else [])))
    if alias:
        walk.aliased_packages[alias] = path
    else:
        walk.likely_packages |= dict.fromkeys(_likely_names(path), path)
    if alias == ".":
        out.open(FILE_SCOPE, out.add(Wildcard(out.module(path))))
    elif path in _IN_PRELUDE:
        name = path.rpartition("/")[2]
        walk.standard[alias or name] = name
    elif not alias:
        # Only the package itself knows the name that this import declares.
        out.open(FILE_SCOPE, out.module(BY_NAME + path))
    elif alias != "_":
        out.bind(FILE_SCOPE, alias, out.module(path))


def _aim_imports(walk: GoWalker) -> None:
    """Point each import at the files that declare what is used from it."""
    out, used = walk.out, walk.qualified
    likely = [
        [alias] if alias else [word for word in _likely_names(each.source) if word in used]
        for alias, each in walk.imports
    ]
    left_over = sorted(used.keys() - {name for names in likely for name in names})
    unnamed = 0
    for (alias, statement), names in zip(walk.imports, likely, strict=True):
        module = out.module(statement.source if alias else BY_NAME + statement.source)
        if not names and statement.source not in _IN_PRELUDE:
            unnamed += 1
            names = left_over if unnamed <= _MAX_UNNAMED_IMPORTS else []
        found: list[Ref] = []
        for name in names:
            package = module if alias else out.member(module, name)
            members = walk.unqualified if name == "." else used.get(name, ())
            found += [out.member(package, m, METHOD) for m in sorted(members) if m[:1].isupper()]
        main_file = out.module(MAIN_FILE + statement.source)
        # Whichever is found first stands in the first place, so the main file comes last.
        statement.targets = [out.first_of(*found, main_file), *found[1:]]


def _declare(
    walk: GoWalker, named: Node | None, value: Ref, at: int = 0, declaration: int = NONE
) -> None:
    if (name := walk.text(named)) == "_":
        return
    if walk.scope != FILE_SCOPE:
        walk.declare(named, value, ANY, at, declaration)
        return
    walk.bind_in(walk.package, named, value, spaces=NAMES, declaration=declaration)
    if name[:1].isupper():
        walk.out.bind(walk.package, name, walk.this_file, spaces=METHOD)
        walk.facts.exports.append(name)


def _declare_spec(
    walk: GoWalker, spec: Node, name: Node | None, kind: DeclarationKind, value: Ref, at: int
) -> None:
    """Declare a variable, a constant or an alias. Inside a function it is only a local."""
    declaration = LOCAL
    if walk.scope == FILE_SCOPE and walk.text(name) != "_":
        declaration = walk.declaration(spec, name, kind, doc=doc_beside(walk, _commented(spec)))
    _declare(walk, name, value, at, declaration)


def _commented(node: Node) -> Node:
    """A declaration without brackets has its comment above the keyword."""
    parent = node.parent
    alone = parent and parent.type.endswith("_declaration") and parent.child_count == 2
    return parent if parent and alone else node


def _define(walk: GoWalker, node: Node, role: str, header: str, owner: str = "") -> int:
    name, doc = field(node, "name"), doc_of(walk, _commented(node))
    kind = "function" if role in ("function", "method") else "class"
    own = walk.out.scope()  # Go has no overloads: each `init` is a function of its own.
    index = walk.define(node, name, kind, role, header=header, doc=doc, qualifier=owner, scope=own)
    walk.definitions[index].exported = walk.text(name)[0].isupper() and walk.definition == NONE
    return index


def on_function_declaration(walk: GoWalker, node: Node) -> None:
    if not (name := walk.field_text(node, "name")):
        walk.visit_children(node)
        return
    header = walk.header(node, field(node, "body"))
    index = _define(walk, node, "function", header)
    if name != "init":
        _declare(walk, field(node, "name"), walk.out.add(Defined(index)))
    walk.facts.is_script |= name == walk.package_name == "main"
    with walk.function_body(index):
        walk.add_signature(index, read_function(walk, node))


def on_method_declaration(walk: GoWalker, node: Node) -> None:
    out, name = walk.out, walk.field_text(node, "name")
    receiver = next(iter(parts(field(node, "receiver"))), None)
    written = receiver and field(receiver, "type")
    if not (name and receiver and written and (owner := last_name(walk, written))):
        walk.visit_children(node)
        return
    header = walk.header(node, field(node, "body"))
    index = _define(walk, node, "method", header, owner)
    with walk.function_body(index):
        generic = _declare_receiver_parameters(walk, written)
        target = walk.definitions[index].owner = type_of(walk, written)
        if generic or owner not in walk.extensions:
            walk.extensions[owner] = Extension(owner, target, out.scope())
            walk.facts.extensions.append(walk.extensions[owner])
        members, method = walk.extensions[owner].members, out.add(Defined(index))
        out.bind(members, name, method)
        if (constrained := walk.facts.namespaces.get("")) is not None:
            out.bind(constrained, f"{owner}.{name}", method)
            twins = out.member(out.module(TWINS), f"{owner}.{name}")
            walk.bind_in(members, name, twins, declaration=IMPORTED)
        spelling = spell_method(walk, node)
        signature = read_function(walk, node, field(receiver, "name"), target)
        walk.add_signature(index, signature)
        signature.spelling = spelling


def _declare_receiver_parameters(walk: GoWalker, node: Node) -> bool:
    """Bind `K` and `V` of the receiver `*Cache[K, V]`, and say whether there were any."""
    while node.type in ("pointer_type", "parenthesized_type") and parts(node):
        node = parts(node)[0]
    listed = parts(field(node, "type_arguments"))
    owner = type_of(walk, field(node, "type")) if listed else UNKNOWN
    for position, each in enumerate(listed):
        walk.type_parameter(each, walk.out.member(owner, _bound_member(position)), ANY)
    return bool(listed)


def on_type_spec(walk: GoWalker, node: Node) -> None:
    written = field(node, "type")
    if not (written and walk.field_text(node, "name")):
        walk.visit_children(node)
        return
    role = _ROLES.get(written.type, "type")
    header = walk.text(node) if role == "type" else walk.header(node, written) + role
    index = _define(walk, node, role, f"type {header}")
    name, cls = walk.field_text(node, "name"), walk.out.add(Defined(index))
    _declare(walk, field(node, "name"), cls, node.start_byte)
    if walk.scope == FILE_SCOPE:
        walk.out.bind(walk.package, name, spell_name(walk, name), spaces=SPELLING)
        if role == "interface" and field(node, "type_parameters") is None:
            walk.out.bind(walk.out.namespace(IMPLICIT_INTERFACES), name, cls)
    with walk.block():
        walk.definition = index
        _read_type(walk, index, node, written)


def _read_type(walk: GoWalker, index: int, node: Node, written: Node) -> None:
    out, definition = walk.out, walk.definitions[index]
    definition.members = out.scope()
    definition.type_parameters = declare_type_parameters(walk, field(node, "type_parameters"))
    # What is not written as a member is kept apart, so that the type's outline leaves it out.
    implied = out.scope()
    if definition.type_parameters or definition.role == "type":
        out.open(definition.members, out.add(Record(implied)))
    for position, variable in enumerate(definition.type_parameters):
        expression = walk.facts.expressions[variable]
        assert isinstance(expression, TypeVariable)
        out.bind(implied, _bound_member(position), expression.bound)
    if definition.role != "type":
        definition.bases = declare_members(walk, written, definition.members, index)
    elif written.type in _CONTAINERS:
        definition.bases = [Base(type_of(walk, written), first_line(node), "")]
    else:
        member = CALL_MEMBER if written.type == "function_type" else UNDERLYING_MEMBER
        out.bind(implied, member, type_of(walk, written))


def on_type_alias(walk: GoWalker, node: Node) -> None:
    with walk.block():
        parameters = declare_type_parameters(walk, field(node, "type_parameters"))
        value = walk.out.alias(parameters, type_of(walk, field(node, "type")))
    _declare_spec(walk, node, field(node, "name"), "type_alias", value, node.start_byte)
    if walk.scope == FILE_SCOPE and not parameters:
        spelling = spell_type(walk, field(node, "type"))
        walk.bind_in(walk.package, field(node, "name"), spelling, spaces=SPELLING)


def on_var_spec(walk: GoWalker, node: Node) -> None:
    name, written = field(node, "name"), parts(field(node, "value"))
    is_function = [each.type for each in written] == ["func_literal"]
    if is_function and walk.scope == FILE_SCOPE and walk.text(name) not in ("", "_"):
        header = walk.header(node, field(written[0], "body"))
        index = _define(walk, node, "function", f"var {header}")
        _declare(walk, name, walk.out.add(Defined(index)))
        with walk.function_body(index):
            type_of(walk, field(node, "type"))
            walk.add_signature(index, read_function(walk, written[0]))
        return
    for name, value in zip(_names_in(node), _typed_values(walk, node), strict=False):
        _declare_spec(walk, node, name, "variable", value, node.end_byte)


def on_const_declaration(walk: GoWalker, node: Node) -> None:
    values: list[Ref] = []
    for spec in parts(node):
        # A constant with no value repeats the one before it.
        if parts(field(spec, "value")):
            values = _typed_values(walk, spec)
        for position, name in enumerate(_names_in(spec)):
            value = values[position] if position < len(values) else UNKNOWN
            _declare_spec(walk, spec, name, "constant", value, spec.end_byte)


def _names_in(spec: Node) -> list[Node]:
    return [each for each in fields(spec, "name") if each.is_named]


def _typed_values(walk: GoWalker, spec: Node) -> list[Ref]:
    count, declared = len(_names_in(spec)), field(spec, "type")
    values = values_of(walk, parts(field(spec, "value")), count)
    if declared is None:
        return values
    return list(map(walk.out.holding, one_each(walk, type_of(walk, declared), count), values))


def _likely_names(path: str) -> list[str]:
    """What a package may be called: `yaml`, for `gopkg.in/yaml.v3`, `x/go-yaml` and `x/yaml/v2`."""
    *before, last = path.split("/")
    if before and re.fullmatch(r"v\d+", last):
        last = f"{last}-{before[-1]}"
    return re.findall(r"\w+", last)


def _bound_member(position: int) -> str:
    """Where a generic type keeps a parameter's constraint, which its methods do not repeat."""
    return f"_bound{position}"
