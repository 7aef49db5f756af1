"""Kotlin's files, imports, classes, functions and properties."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    AS_ASKED,
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Builtin,
    Defined,
    Function,
    Receiver,
    Record,
    Ref,
    TypeOf,
    TypeVariable,
)
from ..._facts.model import NONE, Base, FileFacts, Import, Parameter, Signature
from ..java.imports import DEFAULT_PACKAGE, file_of, split_import
from ..java.routes import MAPPINGS, SPRING_WEB, SpringRoutes
from ..namespaces import CONSTRUCTOR, ROOT, Argument, child_of, children_of, operands
from ..walker import comment_text, first_line, last_line, parse
from .expressions import ExpressionWalker
from .types import INVOKE, TYPES, after, initializer

_BODIES = ("class_body", "enum_class_body")
_CLASSES = ("class_declaration", "object_declaration", "companion_object")
_STANDARD = ("kotlin.", "kotlinx.coroutines.", "java.util.")
_PLATFORMS = ("kotlin.", "java.", "javax.", "android.")
_DECLARED_IN = "@"
"""Before a top-level name: its file. A property's own value would lead to its type's file."""


def extract(text: str, path: str) -> FileFacts:
    walker = _FileWalker(text, is_prelude=not path)
    return walker.extract(parse("kotlin", walker.source))


class _FileWalker(ExpressionWalker):
    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text)
        self._is_prelude = is_prelude
        self._routes = SpringRoutes(self.out, self._constant) if SPRING_WEB in text else None
        self._constants: dict[str, Node] = {}
        self._initializing: dict[int, int] = {}
        """For each class, the scope in which its primary constructor's parameters are visible."""

    def read_file(self, node: Node) -> None:
        self.package = ".".join(self._segments(child_of(node, "package_header")))
        self.members = 0 if self._is_prelude else self.publish(self.package or DEFAULT_PACKAGE)
        self.own_package = self.names_in(self.module(self.package or DEFAULT_PACKAGE))
        self.out.open(0, self.own_package)
        self._find_private_extensions(node)
        self.visit_children(node)
        self.out.open(0, self.module(ROOT))
        self.import_what_is_used(self.package)
        if self._routes:
            self._routes.finish()

    on_source_file = read_file

    def _find_private_extensions(self, root: Node) -> None:
        holders = [root]
        for holder in holders:
            for each in operands(holder):
                if each.type in _CLASSES:
                    holders += children_of(each, *_BODIES)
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
            found = [out.member(value, prefix + names[0]) for prefix in (_DECLARED_IN, "")]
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

    def on_annotation(self, node: Node) -> None:
        self.visit(child_of(child_of(node, "constructor_invocation") or node, "user_type"))

    on_file_annotation = on_annotation

    def _doc(self, node: Node) -> str:
        # The grammar puts a comment that follows the imports inside the last of them.
        previous = node.prev_named_sibling
        if previous is None or previous.type not in ("import_list", "package_header"):
            return self.comment_above(node)
        while previous.named_child_count:
            previous = previous.named_children[-1]
        is_above = previous.is_extra and last_line(previous) >= first_line(node) - 1
        return comment_text(self.text(previous)) if is_above else ""

    def _stray_annotations(self, node: Node) -> tuple[Node, list[tuple[Node, list[Argument]]]]:
        """The grammar may read `@A("x")` above a declaration as an annotated expression.

        Gives where the declaration really starts, and such annotations with their arguments.
        """
        first = part = node.prev_named_sibling
        found: list[tuple[Node, list[Argument]]] = []
        while part and part.type == "prefix_expression" and (mark := child_of(part, "annotation")):
            found.append((mark, self.arguments(child_of(mark, "constructor_invocation"))))
            part = after(mark)
        if not (first and found and part and part.type == "parenthesized_expression"):
            return node, []
        found[-1][1].extend(("", each) for each in operands(part))
        return first, found

    def _define(self, node: Node, name: str, kind: str, role: str, qualifier: str = "") -> int:
        index = self.define(node, name, kind, role, qualifier)
        listed = child_of(node, "modifiers")
        self.visit(listed)
        start, marks = node.start_byte, []
        first, annotations = self._stray_annotations(node)
        for each in children_of(listed, "annotation"):
            annotations.append((each, self.arguments(child_of(each, "constructor_invocation"))))
            if not self.source[start : each.start_byte].strip():
                start = each.end_byte
        for each, arguments in annotations:
            applied = child_of(each, "constructor_invocation") or each
            marks.append(self.simple_name(child_of(applied, "user_type")))
            if self._routes and marks[-1] in MAPPINGS:
                lines = (first_line(each), last_line(each))
                self._routes.note(index, marks[-1], self._by_keyword(arguments), lines)
        body = child_of(node, *_BODIES, "function_body", "getter", "{")
        header = self.source[start : body.start_byte if body else node.end_byte].decode()
        public = self.members != NONE and not self.modifiers(node) & {"private", "internal"}
        self.describe(index, header, self._doc(first), marks, public)
        return index

    def _declare(self, node: Node, name: str, value: Ref, spaces: int, at: int = 0) -> None:
        if self.scope == 0 and "private" in self.modifiers(node):
            self.out.bind(0, name, value, spaces=spaces)
        else:
            self.declare(name, value, spaces, at or node.start_byte)

    def _note_file_of(self, name: str) -> None:
        if self.scope == 0:
            self.declare(_DECLARED_IN + name, self.out.add(Record(0)), ANY)

    def on_class_declaration(self, node: Node) -> None:
        out, is_companion = self.out, node.type == "companion_object"
        if not (name := self.name_of(node) or ("Companion" if is_companion else "")):
            return
        keyword = child_of(node, "interface", "enum", "object")
        role, modifiers = keyword.type if keyword else "class", self.modifiers(node)
        index = self._define(node, name, "class", role)
        cls = out.add(Defined(index))
        # What cannot be made leaves its name free for a function, such as a factory.
        is_made = role == "class" and not modifiers & {"abstract", "sealed"}
        spaces = TYPE | METHOD if is_made or child_of(node, "fun") else TYPE
        self._declare(node, name, cls, spaces)
        if role == "object":
            self._declare(node, name, out.instance(cls), VALUE)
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
        if child_of(node, *_BODIES):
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
            self._initializing[index] = out.scope(self.scope)
            self._primary_constructor(node)
            for base, type_ in zip(bases, written, strict=True):
                self.inherit_extensions(self.simple_name(type_))
                # An object's arguments to its superclass cannot see the object.
                with self._initializer(outside if definition.hidden else NONE):
                    self._delegate_to(base, type_)
            self.visit(child_of(node, *_BODIES))
            self._supply_members(node, cls)

    @contextmanager
    def _initializer(self, scope: int = NONE) -> Iterator[None]:
        """Walk code that runs as part of the primary constructor."""
        outside = self.scope
        if self.members != NONE:
            self.scope = self._initializing.get(self.owner, outside) if scope == NONE else scope
        with self.function_body(self.definition):
            yield
        self.scope = outside

    def _delegate_to(self, base: Node, type_: Node | None) -> None:
        if base.type == "constructor_invocation" and type_ is not None:
            name, type_arguments = self.simple_name(type_), self.type_arguments(type_)
            self.call(self.class_of(type_), name, type_, self.arguments(base), type_arguments)
        elif base.type == "explicit_delegation":
            self.visit(after(type_))

    def _primary_constructor(self, node: Node) -> None:
        if (listed := child_of(node, "primary_constructor")) is None:
            return
        body, self.scope = self.scope, self._initializing[self.owner]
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
        with self._initializer():
            self.visit_children(node)

    def on_secondary_constructor(self, node: Node) -> None:
        if self.owner == NONE:
            return
        owner = self.facts.definitions[self.owner]
        index = self._define(node, owner.name, "function", "constructor")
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

    def _receiver(self, node: Node, label: str) -> tuple[str, Ref]:
        """Read an extension's receiver, giving the name and an instance of the type extended."""
        if (written := child_of(node, "receiver_type")) is None:
            return "", UNKNOWN
        name = self.simple_name(written)
        listed = operands(child_of(node, "type_parameters"))
        if variable := next((each for each in listed if self.name_of(each) == name), None):
            # `fun <T : A> T.f(): T` extends `A`, and `T` is whatever it is called on.
            bound = child_of(variable, *TYPES)
            target = self.visit(bound) or self.out.builtin("Any")
            this = self.out.first_of(self.out.add(Receiver(target)), self.out.add(TypeVariable()))
            self.facts.scopes[self.scope].names.pop(name, None)
            self.out.bind(self.scope, name, this, spaces=TYPE)
            name = self.simple_name(bound) or "Any"
        else:
            this = target = self.visit(written)
        self.scope = self.out.scope(self.scope)
        self.receive(this, label)
        return self.imported.get(name, [name])[0].rpartition(".")[2], target

    def _extend(
        self, node: Node, name: str, receiver: tuple[str, Ref], value: Ref, spaces: int
    ) -> None:
        is_private = self.scope != 0 or "private" in self.modifiers(node)
        prefix = self.private_prefix if is_private else self.package
        self.extend(*receiver, f"{prefix}.{name}", value, spaces)
        self._note_file_of(name)

    def on_function_declaration(self, node: Node) -> None:
        if not (name := self.name_of(node)):
            return
        extended = self.simple_name(child_of(node, "receiver_type"))
        in_class = self.owner != NONE and self.members != NONE
        role = "extension function" if extended else "method" if in_class else "function"
        index = self._define(node, name, "function", role, extended)
        if extended and self.members == NONE:
            self.private_extensions.add(name)
        body, written = child_of(node, "function_body"), child_of(node, *TYPES)
        with self.function_body(index):
            type_parameters = self.type_parameters(node)
            receiver = self._receiver(node, name)
            self.scope = self.out.scope(self.scope)
            parameters = self.parameters(child_of(node, "function_value_parameters"))
            self.returns = self.visit(written)
            result = self.visit(body)
            returns = self.returns or result
        signature = self.out.signature(
            Signature(parameters, returns, type_parameters, self.text(written))
        )
        self.facts.definitions[index].signatures.append(signature)
        if receiver[1]:
            self._extend(node, name, receiver, self.out.add(Defined(index)), METHOD)
        else:
            self._declare(node, name, self.out.add(Defined(index)), METHOD)
        if (
            in_class
            and body is None
            and "fun interface" in self.facts.definitions[self.owner].header
        ):
            self.declare(INVOKE, self.out.add(Function(signature)), METHOD)
        if name == "main" and not in_class:
            self.facts.is_script = True

    def on_property_declaration(self, node: Node) -> None:
        declared, written = child_of(node, "variable_declaration"), initializer(node)
        if declared is None:
            value = self.visit(written)
            for each in children_of(node, "multi_variable_declaration"):
                self.bind_declared(each, value, node.end_byte)
            return
        name = self.name_of(declared)
        self.visit(child_of(node, "modifiers"))
        with self._initializer():
            type_ = self.declared_type(declared)
            value = self.visit_as(written, type_)
            for delegate in operands(child_of(node, "property_delegate")):
                value = self.out.member(self.visit(delegate), "value")
        receiver, computed = self._accessors(node, name, type_ or value)
        value, spaces = type_ or value or computed, self.spaces_of(declared, written)
        if receiver[1]:
            self._extend(node, name, receiver, value, spaces)
        else:
            self._declare(node, name, value, spaces, node.end_byte)
            self._note_file_of(name)
        if written is not None and self.members != NONE:
            self._constants[name] = written

    def _accessors(self, node: Node, name: str, type_: Ref) -> tuple[tuple[str, Ref], Ref]:
        """Read a property's getter and setter. Gives its receiver and what the getter returns."""
        accessors, following = children_of(node, "getter", "setter"), node
        while (following := after(following)) and following.type in ("getter", "setter"):
            accessors.append(following)
        accessors = [each for each in accessors if child_of(each, "function_body")]
        extended = self.simple_name(child_of(node, "receiver_type"))
        if not accessors and not extended:
            return ("", UNKNOWN), UNKNOWN
        index = self._define(node, name, "function", "property", extended)
        spans = self.facts.definitions[index].spans
        spans[-1] = (spans[-1][0], max(map(last_line, (node, *accessors))))
        computed = UNKNOWN
        with self.function_body(index):
            self.type_parameters(node)
            receiver = self._receiver(node, name)
            self.out.bind(self.scope, "field", type_, spaces=VALUE)
            for each in accessors:
                with self.block():
                    parameter = child_of(each, "parameter_with_optional_type")
                    self.variable(child_of(parameter, "simple_identifier"), type_)
                    result = self.visit(child_of(each, "function_body"))
                computed = result if each.type == "getter" else computed
        return receiver, computed

    def on_getter(self, node: Node) -> None:
        """Read with its property."""

    on_setter = on_getter

    def on_type_alias(self, node: Node) -> None:
        written = child_of(node, *TYPES)
        with self.block():
            parameters = self.type_parameters(node)
            value = self.visit(written)
            if parameters:
                value = self.out.add(Alias(tuple(parameters), value))
            elif not child_of(written, "type_arguments"):
                value = self.out.first_of(self.class_of(written), value)
        self._declare(node, self.name_of(node), value, TYPE | METHOD)
        self._note_file_of(self.name_of(node))

    def _by_keyword(self, written: list[Argument]) -> dict[str, list[Node]]:
        arguments: dict[str, list[Node]] = {}
        for keyword, value in written:
            items = operands(value) if value.type == "collection_literal" else [value]
            if self.text(value).startswith("arrayOf("):
                items = [each for _, each in self.arguments(child_of(value, "call_suffix"))]
            arguments.setdefault(keyword or "value", []).extend(items)
        return arguments

    def _constant(self, node: Node) -> str | list[Node] | None:
        if node.type == "string_content":
            return self.text(node)
        if node.type in ("string_literal", "additive_expression", "interpolated_expression"):
            return operands(node)
        named = self._constants.get(self.text(node))
        return [named] if named else None
