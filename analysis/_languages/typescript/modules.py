"""ES modules and namespaces: their imports and exports."""

from collections.abc import Iterator

from tree_sitter import Node

from ..._facts.expressions import AS_ASKED, UNKNOWN, VALUE, Name, Record, Ref, Wildcard
from ..._facts.model import IMPORTED, NONE, Extension
from ..._lowering.syntax import child_of, field, first_line, first_operand, operands
from ..._lowering.walker import Named
from .annotations import qualified_name
from .functions import wrapped_component
from .syntax import FUNCTIONS, keywords, unwrapped
from .walker import NAMESPACE, WHOLE_MODULE, Hint, ScriptWalker


def on_import_statement(walk: ScriptWalker, node: Node) -> None:
    walk.module.is_module = True
    required = child_of(node, "import_require_clause")
    specifier, names = walk.string_value(field(required or node, "source")), list[str]()
    module = walk.import_module(specifier, node, names)

    def bind(local: Named, value: Ref) -> None:
        walk.hoist(local, value, declaration=IMPORTED)

    if required:
        bind(first_operand(required), walk.required(module))
    for part in operands(child_of(node, "import_clause")):
        if part.type == "namespace_import":
            names.append("*")
            bind(first_operand(part), walk.required(module))
            continue
        for name, local in _specifiers(walk, part) or [("default", part)]:
            names.append(walk.word(name))
            value = walk.member(module, name, AS_ASKED)
            bind(local, walk.use(local, value) if part.type == "identifier" else value)


def _specifiers(walk: ScriptWalker, clause: Node) -> list[tuple[Named, Named]]:
    """Each `a as b` between braces, as (a, b)."""
    return [
        (name, walk.key(field(each, "alias")) or name)
        for each in operands(clause)
        if (name := walk.key(field(each, "name")))
    ]


def on_import_alias(walk: ScriptWalker, node: Node) -> None:
    if len(parts := operands(node)) == 2:
        walk.hoist(parts[0], qualified_name(walk, parts[1], AS_ASKED))


def export(walk: ScriptWalker, name: Named, value: Ref, line: int, declaration: int = NONE) -> None:
    walk.bind_in(walk.frame.exports, name, value, 0, 0, declaration=declaration)
    if walk.frame.exports == walk.module.exports:
        walk.module.exported.append((walk.word(name), value, line))


def _local(walk: ScriptWalker, name: Named) -> Ref:
    """A name of the current block, whatever a test has narrowed it to."""
    with walk.nested() as frame:
        walk.scope = frame.block
        return walk.final_name(name, AS_ASKED)


def on_export_statement(walk: ScriptWalker, node: Node) -> None:
    walk.module.is_module |= walk.frame.exports == walk.module.exports
    marks, line = keywords(node), first_line(node)
    parts = [each for each in operands(node) if each.type != "decorator"]
    if declaration := field(node, "declaration"):
        walk.visit_with(declaration, Hint(whole=node))
        for name in _declared_names(walk, declaration):
            exported = "default" if "default" in marks else name
            if exported not in walk.facts.scopes[walk.frame.exports].names:
                export(walk, exported, _local(walk, name), line)
    elif source := field(node, "source"):
        _export_from(walk, node, walk.string_value(source), parts[0])
    elif parts and "default" in marks:
        export(walk, "default", exported_value(walk, parts[-1], "default", node), line)
    elif parts and "=" in marks:
        export_whole(walk, exported_value(walk, parts[-1], "default", node), line)
    elif parts and parts[0].type == "export_clause":
        walk.log.imports.append((node.start_byte, node.end_byte))
        for local, alias in _specifiers(walk, parts[0]):
            export(walk, alias, _local(walk, local), line)


def exported_value(walk: ScriptWalker, node: Node, name: Named, whole: Node) -> Ref:
    """An exported expression. A function or class with no name takes the export's."""
    if node.type == "identifier":
        return walk.final_name(node, AS_ASKED)
    inner, is_default = unwrapped(node), walk.word(name) == "default"
    if inner.type in FUNCTIONS or inner.type == "class":
        own = field(inner, "name") if is_default else None
        return walk.visit_with(node, Hint(name=own or name, whole=whole))
    if component := wrapped_component(walk, inner):
        return walk.visit_with(component, Hint(name=field(component, "name") or name, whole=whole))
    return walk.visit_with(node, Hint(qualifier="" if is_default else walk.word(name)))


def export_whole(walk: ScriptWalker, value: Ref, line: int) -> None:
    """`export = value` or `module.exports = value`: its members are the named exports."""
    exports, record = walk.frame.exports, walk.facts.expressions[value]
    walk.out.bind(exports, WHOLE_MODULE, value, 0, 0)
    walk.out.open(exports, value)
    if exports == walk.module.exports and isinstance(record, Record):
        names = walk.facts.scopes[record.scope].names
        for binding in (each[0] for each in names.values()):
            if isinstance(walk.facts.expressions[binding.value], Name):
                binding.declaration = IMPORTED  # `{ a }` passes `a` on, as `export { a }` does.
        walk.module.exported += [(name, each[0].value, line) for name, each in names.items()]
    elif exports == walk.module.exports:
        walk.module.exported.append(("default", value, line))


def _export_from(walk: ScriptWalker, node: Node, specifier: str, clause: Node) -> None:
    names: list[str] = []
    module, line = walk.import_module(specifier, node, names), first_line(node)
    if clause.type == "export_clause":
        for name, exported in _specifiers(walk, clause):
            names.append(walk.word(name))
            export(walk, exported, walk.member(module, name, AS_ASKED), line)
        return
    names.append("*")
    if clause.type == "namespace_export":
        export(walk, walk.key(clause.children[-1]), module, line)
    elif module:
        walk.out.open(walk.frame.exports, walk.out.add(Wildcard(module)))


def _declared_names(walk: ScriptWalker, declaration: Node) -> Iterator[str]:
    pending: list[Node | None] = [declaration]
    while pending:
        if (node := pending.pop()) is None:
            continue
        if node.type.endswith(("identifier", "identifier_pattern")):
            yield walk.text(node).partition(".")[0]
        elif node.type == "import_alias":
            pending.append(first_operand(node))
        elif node.type == "pair_pattern":
            pending.append(field(node, "value"))
        elif named := field(node, "name") or field(node, "left"):
            pending.append(named)
        elif node.type.endswith(("_declaration", "_pattern")):
            pending += reversed(operands(node))


def on_ambient_declaration(walk: ScriptWalker, node: Node) -> None:
    inner = first_operand(node)
    with walk.nested() as frame:
        frame.is_ambient = True
        if inner is not None and inner.type == "statement_block":
            walk.module.global_scopes.append(members := walk.out.scope())
            _namespace_body(walk, inner, members)
        else:
            walk.visit_with(inner, Hint(whole=walk.hint(node).whole or node))


def on_internal_module(walk: ScriptWalker, node: Node) -> None:
    out, named, members = walk.out, field(node, "name"), walk.frame.block
    if named is None or named.type == "string":
        _augment(walk, out.module(walk.string_value(named)), field(node, "body"))
        return
    with walk.nested() as frame:
        for name in map(str.strip, walk.text(named).split(".")):
            if (members, name) not in walk.namespaces:
                inner = walk.namespaces[members, name] = out.scope()
                walk.hoist(name, out.add(Record(inner)), VALUE | NAMESPACE, members)
            members = walk.namespaces[members, name]
            frame.qualifier = f"{frame.qualifier}.{name}" if frame.qualifier else name
        _namespace_body(walk, field(node, "body"), members)


on_module = on_internal_module


def _augment(walk: ScriptWalker, module: Ref, body: Node | None) -> None:
    """`declare module "./a"`, whose interfaces add members to that module's types."""
    first = len(walk.definitions)
    _namespace_body(walk, body, walk.out.scope(), module)
    for each in walk.definitions[first:]:
        if each.role == "interface":
            target = walk.out.instance(walk.out.member(module, each.name, NAMESPACE))
            walk.facts.extensions.append(Extension(each.name, target, each.members))


def _namespace_body(
    walk: ScriptWalker, body: Node | None, members: int, merged: Ref = UNKNOWN
) -> None:
    if body is None:
        return
    first, is_module = len(walk.definitions), walk.module.is_module
    exported = walk.facts.scopes[members].names
    with walk.block() as frame:
        frame.exports, frame.function_scope, frame.top_level = members, frame.block, frame.block
        walk.out.open(frame.block, walk.out.add(Record(members)))  # Its other blocks' exports.
        walk.out.open(frame.block, merged)
        walk.visit_children(body)
        for name in walk.facts.scopes[frame.block].names if frame.is_ambient else ():
            if name not in exported:
                export(walk, name, _local(walk, name), first_line(body))
    for each in walk.definitions[first:]:
        each.exported |= each.parent == walk.definition and each.name in exported
    walk.module.is_module = is_module  # An import inside a namespace does not make one.
