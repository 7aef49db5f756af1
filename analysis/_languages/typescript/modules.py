"""ES modules and namespaces: what a file imports, and what it shows to others."""

import re

from tree_sitter import Node

from ..._facts.expressions import (
    AS_ASKED,
    UNKNOWN,
    VALUE,
    Defined,
    Either,
    Name,
    Record,
    Ref,
    Wildcard,
)
from ..._facts.model import END, NONE, Extension
from ..walker import comment_text, first_line
from . import jsdoc
from .scopes import (
    FUNCTIONS,
    NAMESPACE,
    WHOLE_MODULE,
    Hint,
    first_operand,
    keywords,
    operands,
    unwrapped,
)
from .statements import StatementWalker

GLOBALS = "global"
"""The namespace of TypeScript's scripts and `declare global` blocks."""
GLOBALS_SPECIFIER = "\0global"

_REFERENCE = re.compile(r"""///\s*<reference\s+path=["']([^"']+)""")
_LICENCE = re.compile(r"copyright|licen[cs]e|\(c\)", re.IGNORECASE)
# A global declaration of one of these adds to the built-in type, and must not hide it.
_BUILT_IN = frozenset({"Array", "ReadonlyArray", "Map", "Set", "Promise", "Object", "Iterator"})


class ModuleWalker(StatementWalker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text, typed)
        self.file_exports = self.exports = self.facts.namespaces[""] = self.out.scope()
        """The scope of what the file, and of what the namespace being read, exports."""
        self.imported: dict[str, tuple[str, str]] = {}
        """For each imported name: the module's specifier, and the name that it has there."""
        self.is_module = False
        self._ambient = False
        self._namespaces: dict[tuple[int, str], int] = {}
        self._exported: list[tuple[str, Ref, int]] = []
        self._global_scopes: list[int] = []

    def on_program(self, node: Node) -> None:
        self._read_opening(node)
        self.visit_children(node)
        self.finish_file()

    def finish_file(self) -> None:
        self.apply_assignments()
        self._record_exports()
        if self.typed:
            self._share_globals()

    def _read_opening(self, program: Node) -> None:
        """The comments before any code: a shebang, references, and the file's own description."""
        children = program.named_children
        for position, child in enumerate(children):
            text = self.text(child) if child.type in ("comment", "hash_bang_line") else ""
            if not text:
                break
            if child.type == "hash_bang_line":
                self.facts.is_script = True
            elif reference := _REFERENCE.match(text):
                self.import_module("./" + reference[1].removeprefix("./"), child, [])
            elif not self.facts.doc and not _LICENCE.search(text):
                following = children[position + 1] if position + 1 < len(children) else None
                apart = following is None or first_line(following) > child.end_point[0] + 2
                if apart or (following and following.type == "import_statement"):
                    whole = following if text.startswith("//") and not apart else None
                    comment = self.comment_above(whole) if whole else self._comment_run(child)
                    self.facts.doc = "" if _LICENCE.search(comment) else jsdoc.prose(comment)

    def _comment_run(self, last: Node) -> str:
        text = self.text(last)
        above = self.comment_above(last) if text.startswith("//") else ""
        return f"{above}\n{comment_text(text)}".strip()

    def on_import_statement(self, node: Node) -> None:
        self.is_module = True
        clause = first_operand(node)
        required = clause if clause and clause.type == "import_require_clause" else None
        specifier = self.string_value((required or node).child_by_field_name("source"))
        names: list[str] = []
        module = self.import_module(specifier, node, names)
        if required:
            self._import(self.text(first_operand(required)), specifier, "*", self.required(module))
        for part in operands(clause) if clause and clause.type == "import_clause" else ():
            if part.type == "namespace_import":
                names.append("*")
                self._import(self.text(first_operand(part)), specifier, "*", self.required(module))
                continue
            for name, local in self._specifiers(part) or [("default", self.text(part))]:
                names.append(name)
                self._import(local, specifier, name, self.out.member(module, name, AS_ASKED))

    def _import(self, local: str, specifier: str, name: str, value: Ref) -> None:
        self.imported[local] = (specifier, name)
        self.declare(local, value)

    def _specifiers(self, clause: Node) -> list[tuple[str, str]]:
        """Each `a as b` between braces, as (a, b)."""
        return [
            (name, self.property_name(each.child_by_field_name("alias")) or name)
            for each in operands(clause)
            if (name := self.property_name(each.child_by_field_name("name")))
        ]

    def on_import_alias(self, node: Node) -> None:
        parts = operands(node)
        if len(parts) == 2:
            self.declare(self.text(parts[0]), self.qualified_name(parts[1], AS_ASKED))

    def export(self, name: str, value: Ref, line: int) -> None:
        self.out.bind(self.exports, name, value, 0, 0)
        if self.exports == self.file_exports:
            self._exported.append((name, value, line))

    def _local(self, name: str) -> Ref:
        return self.out.add(Name(name, self.block, END, AS_ASKED))

    def on_export_statement(self, node: Node) -> None:
        self.is_module |= self.exports == self.file_exports
        marks, line = keywords(node), first_line(node)
        parts = [each for each in operands(node) if each.type != "decorator"]
        if declaration := node.child_by_field_name("declaration"):
            self.visit_as(declaration, Hint(whole=node))
            for name in self._declared_names(declaration):
                exported = "default" if "default" in marks else name
                if exported not in self.facts.scopes[self.exports].names:
                    self.export(exported, self._local(name), line)
        elif source := node.child_by_field_name("source"):
            self._export_from(node, self.string_value(source), parts[0])
        elif parts and "default" in marks:
            self.export("default", self.exported_value(parts[-1], "default", node), line)
        elif parts and "=" in marks:
            self.export_whole(self.exported_value(parts[-1], "default", node), line)
        elif parts and parts[0].type == "export_clause":
            for name, exported in self._specifiers(parts[0]):
                self.export(exported, self._local(name), line)

    def exported_value(self, node: Node, name: str, whole: Node) -> Ref:
        """An exported expression. A function or class with no name takes the export's."""
        inner = unwrapped(node)
        if node.type == "identifier":
            return self.out.add(Name(self.text(node), self.scope, END, AS_ASKED))
        if inner.type in FUNCTIONS or inner.type == "class":
            own = self.field_text(inner, "name") if name == "default" else ""
            return self.visit_as(node, Hint(name=own or name, whole=whole))
        if component := self.wrapped_component(inner):
            own = self.field_text(component, "name")
            return self.visit_as(component, Hint(name=own or name, whole=whole))
        return self.visit_as(node, Hint(qualifier="" if name == "default" else name))

    def export_whole(self, value: Ref, line: int) -> None:
        """`export = value` or `module.exports = value`: its members are the named exports."""
        self.out.bind(self.exports, WHOLE_MODULE, value, 0, 0)
        self.out.open(self.exports, value)
        record = self.facts.expressions[value]
        if self.exports != self.file_exports:
            return
        if isinstance(record, Record):
            names = self.facts.scopes[record.scope].names
            self._exported += [(name, each[0].value, line) for name, each in names.items()]
        else:
            self._exported.append(("default", value, line))

    def _export_from(self, node: Node, specifier: str, clause: Node) -> None:
        names: list[str] = []
        module, line = self.import_module(specifier, node, names), first_line(node)
        if clause.type == "export_clause":
            for name, exported in self._specifiers(clause):
                names.append(name)
                self.export(exported, self.out.member(module, name, AS_ASKED), line)
            return
        names.append("*")
        if clause.type == "namespace_export":
            self.export(self.property_name(clause.children[-1]), module, line)
        elif module:
            self.out.open(self.exports, self.out.add(Wildcard(module)))

    def _declared_names(self, declaration: Node) -> list[str]:
        names: list[str] = []
        pending: list[Node | None] = [declaration]
        while pending:
            if (node := pending.pop()) is None:
                continue
            if node.type.endswith(("identifier", "identifier_pattern")):
                names.append(self.text(node).partition(".")[0])
            elif node.type == "import_alias":
                pending.append(first_operand(node))
            elif node.type == "pair_pattern":
                pending.append(node.child_by_field_name("value"))
            elif named := node.child_by_field_name("name") or node.child_by_field_name("left"):
                pending.append(named)
            elif node.type.endswith(("_declaration", "_pattern")):
                pending += reversed(operands(node))
        return names

    def on_ambient_declaration(self, node: Node) -> None:
        inner, ambient = first_operand(node), self._ambient
        self._ambient = True
        if inner is not None and inner.type == "statement_block":
            self._global_scopes.append(members := self.out.scope())
            self._namespace_body(inner, members)
        else:
            self.visit_as(inner, Hint(whole=self.hint(node).whole or node))
        self._ambient = ambient

    def on_internal_module(self, node: Node) -> None:
        named, qualifier = node.child_by_field_name("name"), self.qualifier
        if named is None or named.type == "string":
            self._augment(self.string_value(named), node.child_by_field_name("body"))
            return
        members = self.block
        for name in self.text(named).split("."):
            outer, name = members, name.strip()
            if (outer, name) not in self._namespaces:
                self._namespaces[outer, name] = self.out.scope()
                record = self.out.add(Record(self._namespaces[outer, name]))
                self.declare(name, record, VALUE | NAMESPACE, outer)
            members = self._namespaces[outer, name]
            self.qualifier = f"{self.qualifier}.{name}" if self.qualifier else name
        self._namespace_body(node.child_by_field_name("body"), members)
        self.qualifier = qualifier

    on_module = on_internal_module

    def _augment(self, specifier: str, body: Node | None) -> None:
        """`declare module "./a"`, whose interfaces add members to that module's types."""
        first, module = len(self.facts.definitions), self.module(specifier)
        self._namespace_body(body, self.out.scope(), module)
        for each in self.facts.definitions[first:]:
            if each.role == "interface":
                target = self.out.instance(self.out.member(module, each.name, NAMESPACE))
                self.facts.extensions.append(Extension(each.name, target, each.members))

    def _namespace_body(self, body: Node | None, members: int, merged: Ref = UNKNOWN) -> None:
        if body is None:
            return
        outside, around = self.enter(), (self.exports, self.frame.scope, self.is_module)
        self.exports, self.frame.scope = members, self.block
        first = len(self.facts.definitions)
        self.out.open(self.block, self.out.add(Record(members)))  # Its other blocks' exports.
        self.out.open(self.block, merged)
        self.visit_children(body)
        exported = self.facts.scopes[members].names
        if self._ambient:
            for name in self.facts.scopes[self.block].names:
                if name not in exported:
                    self.export(name, self._local(name), first_line(body))
        for definition in self.facts.definitions[first:]:
            definition.exported |= (
                definition.parent == self.definition and definition.name in exported
            )
        self.exports, self.frame.scope, self.is_module = around
        self.leave(outside)

    def _record_exports(self) -> None:
        """Mark what the file defines and exports, and ask for an edge to what it passes on."""
        facts = self.facts
        facts.exports = list(dict.fromkeys(name for name, _, _ in self._exported))
        for _, value, line in self._exported:
            expression = facts.expressions[value]
            values = [value]
            if isinstance(expression, Name):
                home = self.declaring_scope(expression.scope, expression.name)
                values = (
                    []
                    if home == NONE
                    else [b.value for b in facts.scopes[home].names[expression.name]]
                )
            own = [each for ref in values if (each := self._own_definition(ref)) != NONE]
            for index in own:
                facts.definitions[index].exported = True
            if value != UNKNOWN and not own:
                self.out.relate("exports", NONE, value, line)

    def _own_definition(self, value: Ref) -> int:
        expression = self.facts.expressions[value]
        if isinstance(expression, Either):  # A function that was given properties.
            expression = self.facts.expressions[expression.options[0]]
        return expression.definition if isinstance(expression, Defined) else NONE

    def _share_globals(self) -> None:
        """What a file with no imports or exports declares is seen by every TypeScript file."""
        scopes = self.facts.scopes
        sources = self._global_scopes if self.is_module else [0, *self._global_scopes]
        names = {
            name: scope
            for scope in sources
            for name in scopes[scope].names
            if name not in _BUILT_IN
        }
        if names:
            shared = self.facts.namespaces[GLOBALS] = self.out.scope()
            for name, scope in names.items():
                self.declare(name, self.out.add(Name(name, scope, END, AS_ASKED)), scope=shared)
        self.out.open(0, self.module(GLOBALS_SPECIFIER))
