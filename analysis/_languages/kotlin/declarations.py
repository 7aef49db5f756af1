"""Kotlin's files, imports and classes."""

from tree_sitter import Node

from ..._facts.expressions import (
    AS_ASKED,
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Defined,
    Ref,
    TypeOf,
)
from ..._facts.model import NONE, Base, FileFacts, Import, Parameter, Signature
from ..java.imports import DEFAULT_PACKAGE, file_of, split_import
from ..namespaces import CONSTRUCTOR, ROOT, child_of, children_of, operands
from ..walker import first_line, parse
from .members import BODIES, DECLARED_IN, MemberWalker
from .repair import repaired
from .types import TYPES, after

_CLASSES = ("class_declaration", "object_declaration", "companion_object")
_STANDARD = ("kotlin.", "kotlinx.coroutines.", "java.util.")
_PLATFORMS = ("kotlin.", "java.", "javax.", "android.")


def extract(text: str, path: str) -> FileFacts:
    walker = _FileWalker(text, is_prelude=not path)
    return walker.extract(parse("kotlin", repaired(walker.source)))


class _FileWalker(MemberWalker):
    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text)
        self._is_prelude = is_prelude

    def read_file(self, node: Node) -> None:
        self.package = ".".join(self._segments(child_of(node, "package_header")))
        self.members = 0 if self._is_prelude else self.publish(self.package or DEFAULT_PACKAGE)
        self.own_package = self.names_in(self.module(self.package or DEFAULT_PACKAGE))
        self.out.open(0, self.own_package)
        self._find_private_extensions(node)
        self.visit_children(node)
        self.out.open(0, self.module(ROOT))
        self.import_what_is_used(self.package)
        if self.routes:
            self.routes.finish()

    on_source_file = read_file

    def _find_private_extensions(self, root: Node) -> None:
        holders = [root]
        for holder in holders:
            for each in operands(holder):
                if each.type in _CLASSES:
                    holders += children_of(each, *BODIES)
                elif child_of(each, "receiver_type") and (
                    holder is not root or "private" in self.modifiers(each)
                ):
                    named = child_of(each, "variable_declaration") or each
                    self.private_extensions.add(self.name_of(named))

    def _segments(self, header: Node | None) -> list[str]:
        return [self.identifier(each) for each in operands(child_of(header, "identifier"))]

    def on_package_header(self, node: Node) -> None:
        """Read before all else."""

    def on_import_header(self, node: Node) -> None:
        if not (segments := self._segments(node)):
            return
        out, dotted = self.out, ".".join(segments)
        wildcard = child_of(node, "wildcard_import") is not None
        package, names = split_import(segments, int(not wildcard))
        value = target = self.module(package or DEFAULT_PACKAGE)
        if names:
            found = [out.member(value, prefix + names[0]) for prefix in (DECLARED_IN, "")]
            target = out.first_of(*found, self.module(file_of(segments)))
        for position, name in enumerate(names, 1):
            value = out.member(value, name, TYPE if wildcard or position < len(names) else AS_ASKED)
        if wildcard:
            out.open(0, self.names_in(value))
            if not dotted.startswith(_PLATFORMS):
                self.wildcards.append(dotted)
        else:
            if dotted.startswith(_STANDARD):
                value = out.first_of(value, out.add(Builtin(names[-1])))
            alias = self.name_of(child_of(node, "import_alias")) or names[-1]
            out.bind(0, alias, value)
            self.imported[alias].append(dotted)
        source, taken = (f"{dotted}.*", []) if wildcard else (dotted, segments[-1:])
        self.facts.imports.append(Import(source, taken, first_line(node), [target]))

    def on_class_declaration(self, node: Node) -> None:
        out, is_companion = self.out, node.type == "companion_object"
        if not (name := self.name_of(node) or ("Companion" if is_companion else "")):
            return
        keyword = child_of(node, "interface", "enum", "object")
        role, modifiers = keyword.type if keyword else "class", self.modifiers(node)
        index = self.definition_of(node, name, "class", role)
        cls = out.add(Defined(index))
        # What cannot be made leaves its name free for a function, such as a factory.
        is_made = role == "class" and not modifiers & {"abstract", "sealed"}
        spaces = TYPE | METHOD if is_made or child_of(node, "fun") else TYPE
        self.declare_as(node, name, cls, spaces)
        if role == "object":
            self.declare_as(node, name, out.instance(cls), VALUE)
        if is_companion and self.owner != NONE:
            statics = self.facts.definitions[self.owner].statics = out.scope()
            out.open(statics, out.instance(cls))
        with self.block():
            self.facts.definitions[index].type_parameters = self.type_parameters(node)
            self._class(node, index, cls)

    on_object_declaration = on_companion_object = on_class_declaration

    def on_object_literal(self, node: Node) -> Ref:
        base = child_of(node, "delegation_specifier")
        name = self.simple_name(child_of(base, "constructor_invocation") or base)
        index, cls = self.anonymous_class(node, name)
        self._class(node, index, cls)
        return self.out.instance(cls)

    def on_enum_entry(self, node: Node) -> None:
        if self.owner == NONE:
            return
        enum = self.out.add(Defined(self.owner))
        self.declare(self.name_of(node), self.out.instance(enum), VALUE)
        self.implied_call(enum, self.arguments(node))
        if child_of(node, *BODIES):
            index, cls = self.anonymous_class(node, self.name_of(node))
            self.facts.definitions[index].bases.append(Base(self.out.instance(enum), 0, ""))
            self._class(node, index, cls)

    def _class(self, node: Node, index: int, cls: Ref) -> None:
        out, definition = self.out, self.facts.definitions[index]
        bases = [part for d in children_of(node, "delegation_specifier") for part in operands(d)]
        written = [each if each.type in TYPES else child_of(each, *TYPES) for each in bases]
        types = [self.visit(each) for each in written]
        definition.bases += map(Base, types, map(first_line, bases))
        outside = self.scope
        with self.class_body(index, cls):
            out.bind(self.scope, f"this@{definition.name}", self.this)
            out.bind(self.scope, "this", self.this)
            out.open(self.scope, out.add(TypeOf(self.this)))
            self.initializing[index] = out.scope(self.scope)
            self._primary_constructor(node)
            for each in types:
                self.inherit_extensions(each)
            for base, type_ in zip(bases, written, strict=True):
                # An object's arguments to its superclass cannot see the object.
                with self.initializer_code(outside if definition.hidden else NONE):
                    self._delegate_to(base, type_)
            self.visit(child_of(node, *BODIES))
            self._supply_members(node, cls)

    def _delegate_to(self, base: Node, type_: Node | None) -> None:
        if base.type == "constructor_invocation" and type_ is not None:
            name, type_arguments = self.simple_name(type_), self.type_arguments(type_)
            self.call(self.class_of(type_), name, type_, self.arguments(base), type_arguments)
        elif base.type == "explicit_delegation":
            self.visit(after(type_))

    def _primary_constructor(self, node: Node) -> None:
        if (listed := child_of(node, "primary_constructor")) is None:
            return
        body, self.scope = self.scope, self.initializing[self.owner]
        parameters = self.parameters(listed)
        self.scope = body
        self.declare(CONSTRUCTOR, self.function(parameters, UNKNOWN), METHOD)
        is_data = "data" in self.modifiers(node)
        declared = children_of(listed, "class_parameter")
        for position, (each, parameter) in enumerate(zip(declared, parameters, strict=False), 1):
            type_ = parameter.type
            if child_of(each, "binding_pattern_kind"):
                value = self.out.builtin("Array", type_) if parameter.variadic else type_
                self.declare(parameter.name, value, self.spaces_of(each))
            if is_data:
                self.declare(f"component{position}", self.function([], type_), METHOD)
        if is_data:
            changes = [Parameter(each.name, each.type, optional=True) for each in parameters]
            self.declare("copy", self.function(changes, self.this), METHOD)

    def _supply_members(self, node: Node, cls: Ref) -> None:
        instance = self.out.instance(cls)
        if child_of(node, "enum"):
            entries = self.out.builtin("List", instance)
            self.declare("entries", entries, VALUE)
            self.declare("values", self.function([], entries), METHOD)
            self.declare("valueOf", self.function([Parameter("name")], instance), METHOD)
        elif child_of(node, "fun"):
            self.declare(CONSTRUCTOR, self.function([Parameter("f", instance)], UNKNOWN), METHOD)

    def on_anonymous_initializer(self, node: Node) -> None:
        with self.initializer_code():
            self.visit_children(node)

    def on_secondary_constructor(self, node: Node) -> None:
        if self.owner == NONE:
            return
        owner = self.facts.definitions[self.owner]
        index = self.definition_of(node, owner.name, "function", "constructor")
        self.declare(CONSTRUCTOR, self.out.add(Defined(index)), METHOD)
        with self.function_body(index):
            parameters = self.parameters(child_of(node, "function_value_parameters"))
            delegation = child_of(node, "constructor_delegation_call")
            if keyword := child_of(delegation, "this", "super"):
                classes = [each.type for each in owner.bases if each.relation][:1]
                value = self.this if keyword.type == "this" else self.out.first_of(*classes)
                cls = self.out.add(TypeOf(value))
                self.call(cls, keyword.type, keyword, self.arguments(delegation))
            self.visit(child_of(node, "statements"))
        self.facts.definitions[index].signatures.append(self.out.signature(Signature(parameters)))
