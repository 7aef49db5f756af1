"""C#'s files, namespaces, usings, types and their members."""

import re

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Defined,
    Receiver,
    Ref,
    Tuple,
    TypeOf,
)
from ..._facts.model import NONE, Base, Extension, FileFacts, Import, Parameter, Signature
from ..namespaces import CONSTRUCTOR, ROOT, child_of, children_of, operands
from ..walker import first_line, parse
from .expressions import INDEXER, ExpressionWalker
from .types import NAMES, initializer, with_arity

INVOKE = "Invoke"
_GLOBAL_USINGS = "<global usings>"
"""A namespace with one partial class of the same name, whose members are what they bring in."""
_CONDITIONAL = re.compile(rb"^[ \t]*+#[ \t]*+(if|elif|else|endif)\b[^\r\n]*+", re.MULTILINE)
_BODIES = ("declaration_list", "enum_member_declaration_list", "accessor_list")
_CODE = ("block", "arrow_expression_clause")
_METHOD_ROLES = {
    "constructor_declaration": "constructor",
    "destructor_declaration": "destructor",
    "local_function_statement": "function",
    "operator_declaration": "operator",
    "conversion_operator_declaration": "operator",
}


def extract(text: str, path: str) -> FileFacts:
    walker = _FileWalker(text, is_prelude=not path)
    # Left to itself, the grammar passes over every branch of an `#if` but the first.
    flat, count = _CONDITIONAL.subn(lambda found: b" " * len(found[0]), walker.source)
    root = parse("csharp", flat)
    if count and root.has_error:
        root = parse("csharp", walker.source)
        if any(each[1] in (b"elif", b"else") for each in _CONDITIONAL.finditer(walker.source)):
            walker.out.problem("only the first branch of each #if was read")
    return walker.extract(root)


class _FileWalker(ExpressionWalker):
    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text)
        self._is_prelude = is_prelude
        self._namespace = self._first_namespace = ""
        self._holder: Ref = UNKNOWN
        """The namespace or class that the walk is directly in."""
        self._without_usings = 0
        """The scope for the names in using directives, which cannot see each other."""
        self._global_usings = NONE

    def read_file(self, node: Node) -> None:
        self._holder = self.module(ROOT)
        self.members = 0 if self._is_prelude else self.publish(ROOT)
        self._without_usings = self.out.scope()
        for scope in (0, self._without_usings):
            self.out.open(scope, self._holder)
        self.visit_children(node)
        usings = self.out.member(self.module(_GLOBAL_USINGS), _GLOBAL_USINGS)
        self.out.open(0, self.out.instance(usings))
        self.import_what_is_used(self._first_namespace)

    on_compilation_unit = read_file

    def on_namespace_declaration(self, node: Node) -> None:
        outside = (self.scope, self.members, self._namespace, self._holder, self._without_usings)
        name = node.child_by_field_name("name")
        for segment in "".join(self.text(name).split()).replace("@", "").split("."):
            self._namespace = f"{self._namespace}.{segment}".lstrip(".")
            self._holder = self.module(self._namespace)
            self._without_usings, self.scope = (
                self.out.scope(self.scope),
                self.out.scope(self.scope),
            )
            for scope in (self._without_usings, self.scope):
                self.out.open(scope, self._holder)
        self._first_namespace = self._first_namespace or self._namespace
        self.members = self.publish(self._namespace or ROOT)
        for each in operands(node):
            if each != name:
                self.visit(each)
        if node.type == "namespace_declaration":
            self.scope, self.members, self._namespace, self._holder, self._without_usings = outside

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node) -> None:
        if not (parts := operands(node)):
            return
        out, written, alias = self.out, parts[-1], node.child_by_field_name("name")
        into, self.scope = self.scope, self._without_usings
        value = self.class_of(written)
        if alias is not None and (written.type not in NAMES or "`" in self.key_of(written)):
            value = self.type_of(written)
        self.scope = into
        if child_of(node, "global"):
            into = self._global_scope(node)
        if alias is not None and alias != written:
            out.bind(into, self.identifier(alias), value, spaces=TYPE)
        else:
            out.open(into, self.names_in(value))
        names = [self.identifier(alias)] if alias else []
        self.facts.imports.append(Import(self.text(written), names, first_line(node), [value]))

    def _global_scope(self, node: Node) -> int:
        if self._global_usings == NONE:
            index, cls = self.anonymous_class(node, _GLOBAL_USINGS)
            self._global_usings = self.facts.definitions[index].members = self.out.scope()
            self.out.bind(self.publish(_GLOBAL_USINGS), _GLOBAL_USINGS, cls)
            whole = self.out.instance(self.out.member(self.module(_GLOBAL_USINGS), _GLOBAL_USINGS))
            self.facts.extensions.append(Extension(_GLOBAL_USINGS, whole, self._global_usings))
        return self._global_usings

    def on_global_statement(self, node: Node) -> None:
        self.facts.is_script = True
        members, self.members = self.members, NONE
        self.visit_children(node)
        self.members = members

    def on_attribute(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        self.class_of(name)
        self.type_named(f"{self.key_of(name)}Attribute", node.start_byte)
        self.visit(child_of(node, "attribute_argument_list"))

    def _modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in children_of(node, "modifier")}

    def _define(self, node: Node, name: str, kind: str, role: str) -> int:
        index = self.define(node, name, kind, role)
        lists = children_of(node, "attribute_list")
        attributes = [each for listed in lists for each in children_of(listed, "attribute")]
        for each in attributes:
            self.visit(each)
        marks = [self.text(each.child_by_field_name("name")) for each in attributes]
        body = child_of(node, *_BODIES, *_CODE)
        start = lists[-1].end_byte if lists else node.start_byte
        header = self.source[start : body.start_byte if body else node.end_byte].decode()
        in_interface = self.owner != NONE and self.facts.definitions[self.owner].role == "interface"
        public = in_interface or bool(self._modifiers(node) & {"public", "protected"})
        self.describe(index, header, self.comment_above(node), marks, public)
        return index

    def on_class_declaration(self, node: Node) -> None:
        if not (name := self.identifier(node.child_by_field_name("name"))):
            return
        out, modifiers = self.out, self._modifiers(node)
        key = with_arity(name, len(operands(child_of(node, "type_parameter_list"))))
        index = self._define(node, name, "class", node.type.partition("_")[0])
        definition, cls = self.facts.definitions[index], out.add(Defined(index))
        if "file" not in modifiers:
            self.declare(key, cls, TYPE)
        if "partial" in modifiers:  # Every part adds to the one that the name stands for.
            cls = out.first_of(out.member(self._holder, key, TYPE), cls)
        elif self.owner == NONE and not self._is_prelude:
            out.bind(self.scope, key, cls, spaces=TYPE)
        holder, self._holder = self._holder, cls
        with self.block():
            definition.type_parameters = self.type_parameters(node)
            bases = [Base(self.type_of(each), first_line(each)) for each in self._bases(node)]
            definition.bases += bases
            with self.class_body(index, cls):
                for each in bases:
                    self.inherit_extensions(each.type)
                self._parameter_list(node)
                self.visit(child_of(node, *_BODIES))
        self._holder = holder
        if "partial" in modifiers:
            whole = out.instance(cls, definition.type_parameters)
            part = Extension(name, whole, definition.members, bases=list(definition.bases))
            self.facts.extensions.append(part)

    on_struct_declaration = on_interface_declaration = on_class_declaration
    on_record_declaration = on_enum_declaration = on_delegate_declaration = on_class_declaration

    def _bases(self, node: Node) -> list[Node]:
        listed = operands(child_of(node, "base_list"))
        written = (each.child_by_field_name("type") or each for each in listed)
        return [each for each in written if each.type in NAMES]

    def _parameter_list(self, node: Node) -> None:
        """A primary constructor, or a delegate's signature."""
        if (listed := child_of(node, "parameter_list")) is None:
            return
        parameters = self.parameters(listed)
        if node.type == "delegate_declaration":
            self.declare(INVOKE, self.function(parameters, self.declared_type(node)), METHOD)
            return
        self.declare(CONSTRUCTOR, self.function(parameters, UNKNOWN), METHOD)
        if node.type == "record_declaration":
            for each in parameters:
                self.declare(each.name, each.type, VALUE)
            self.declare("<parts>", self.out.add(Tuple(tuple(p.type for p in parameters))), VALUE)
        bases = child_of(node, "base_list")
        holder = child_of(bases, "primary_constructor_base_type") or bases
        if holder is not None and child_of(holder, "argument_list"):
            self._chain(holder, "base")

    def _chain(self, holder: Node, keyword: str) -> None:
        """A constructor's call of another of its own class, or of the base class."""
        bases = self.facts.definitions[self.owner].bases
        value = self.this if keyword == "this" else bases[0].type
        self.call(self.out.add(TypeOf(value)), keyword, holder.children[0], self.arguments(holder))

    def on_constructor_initializer(self, node: Node) -> None:
        if self.owner != NONE:
            self._chain(node, "this" if child_of(node, "this") else "base")

    def on_enum_member_declaration(self, node: Node) -> None:
        self.declare(self.identifier(node.child_by_field_name("name")), self.this, VALUE)

    def on_field_declaration(self, node: Node) -> None:
        for declaration in children_of(node, "variable_declaration"):
            type_ = self.declared_type(declaration)
            for each in children_of(declaration, "variable_declarator"):
                self.declare(self.identifier(each.child_by_field_name("name")), type_, VALUE)
                self.visit_as(initializer(each), type_)

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node) -> None:
        name = self.identifier(node.child_by_field_name("name")) or INDEXER
        type_ = self.declared_type(node)
        if not child_of(node, "explicit_interface_specifier"):
            self.declare(name, type_, VALUE)
        self.visit_as(initializer(node), type_)
        holders = [node, *operands(child_of(node, "accessor_list"))]
        if not (bodies := [body for each in holders for body in children_of(each, *_CODE)]):
            return
        role = node.type.partition("_")[0]
        with self.function_body(self._define(node, name, "function", role), type_):
            self.parameters(node.child_by_field_name("parameters"))
            self.out.bind(self.scope, "value", type_, spaces=VALUE)
            for body in bodies:
                self.visit(body)

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def on_method_declaration(self, node: Node) -> None:
        role = _METHOD_ROLES.get(node.type, "method")
        written = node.child_by_field_name("returns") or node.child_by_field_name("type")
        name = self.identifier(node.child_by_field_name("name"))
        if role == "operator":
            name = f"operator {self.text(node.child_by_field_name('operator') or written)}"
        if not name:
            return
        index = self._define(node, f"~{name}" if role == "destructor" else name, "function", role)
        defined, modifiers = self.out.add(Defined(index)), self._modifiers(node)
        if role != "destructor" and not child_of(node, "explicit_interface_specifier"):
            self.declare(CONSTRUCTOR if role == "constructor" else name, defined, METHOD)
        listed = node.child_by_field_name("parameters")
        with self.function_body(index):
            type_parameters = self.type_parameters(node)
            extended = self._extended(node, child_of(listed, "parameter"))
            returns, parameters = self.type_of(written), self.parameters(listed)
            self.returns = self.out.member(returns, "Result") if "async" in modifiers else returns
            for each in children_of(node, "constructor_initializer", *_CODE):
                self.visit(each)
        forms: list[list[Parameter]] = [parameters]
        if extended is not None:
            forms.append(parameters[1:])
            self.extend(*extended, name, defined, METHOD)
        self.facts.definitions[index].signatures += [
            self.out.signature(Signature(each, returns, type_parameters, self.text(written)))
            for each in forms
        ]
        if name == "Main" and "static" in modifiers:
            self.facts.is_script = True

    on_constructor_declaration = on_destructor_declaration = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
    on_local_function_statement = on_method_declaration

    def _extended(self, method: Node, first: Node | None) -> tuple[str, Ref] | None:
        """The name and an instance of the type that an extension method extends."""
        if first is None or "this" not in self._modifiers(first):
            return None
        written = first.child_by_field_name("type")
        key, names = self.key_of(written), self.facts.scopes[self.scope].names
        if key not in names:
            return key, self.type_of(written)
        # `T F<T>(this T x) where T : A` extends `A`, and `T` is whatever it is called on.
        bound = next(iter(self.bounds(method).get(key, ())), None)
        target = self.type_of(bound) or self.out.builtin("Object")
        names[key][0].value = self.out.first_of(self.out.add(Receiver(target)), names[key][0].value)
        return self.key_of(bound) or "Object", target
