"""Classes, variables, type aliases, templates and namespaces."""

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Call,
    Defined,
    Receiver,
    Record,
    Ref,
    TypeOf,
)
from ..._facts.model import NONE, Base
from ..walker import MAX_NESTING, first_line, last_line
from .expressions import is_deduced
from .functions import FunctionWalker
from .namespaces import CONSTRUCTED, OBJECTS, OWN_NAMESPACE
from .types import Declarator, Path

_BASES = ("type_identifier", "qualified_identifier", "template_type")
_LISTS = ("argument_list", "initializer_list")


class DeclarationWalker(FunctionWalker):
    def _declare(self, name: str, value: Ref, spaces: int, at: int) -> None:
        if self.cls != NONE:
            self.out.bind(self.facts.definitions[self.cls].members, name, value, spaces=spaces)
        elif self.in_body:
            self.out.bind(self.scope, name, value, at, spaces=spaces)
        else:
            self.publish(name, value, spaces)

    def on_struct_specifier(self, node: Node) -> Ref:
        written, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        type_parameters, whole = self.take_template(node)
        if body is None:
            is_plain = written is not None and written.type == "type_identifier"
            if is_plain and self.is_cpp and self.cls == NONE and not self.in_body:
                self.promise(self.text(written), TYPE)
            return UNKNOWN
        if node.parent and node.parent.type == "type_definition":
            whole = node.parent
            written = written or self.declarator(whole.child_by_field_name("declarator"), 0).name
        path = self.path(written) if written else None
        *owners, name = [self.word(each) for each in path.steps] if path else [""]
        index = self.out.define(
            name or "(unnamed)",
            "class",
            node.type.removesuffix("_specifier"),
            parent=self._named_parent(),
            scope=self.scope,
            lines=(first_line(whole), last_line(whole)),
            header=self.header(whole, body),
            doc=self.file.comment_above(first_line(whole)),
            qualifier=".".join(owners),
        )
        definition, value = self.facts.definitions[index], self.out.add(Defined(index))
        definition.hidden = not name or (self.in_body and not self.is_cpp)
        definition.exported = self.definition == NONE and not (self.internal or self.is_source)
        definition.type_parameters, definition.members = type_parameters, self.out.scope()
        saved = (self.scope, self.definition, self.cls, self.receiver, self.in_body)
        # A specialisation's name still means the template, unless that has no body of its own.
        key, namespace = (name, TYPE), self.namespace
        stands_in = key in namespace.promised and key not in namespace.defined
        if path and (path.steps[-1].type != "template_type" or (stands_in and type_parameters)):
            self._bind_class(index, path, value)
        for clause in node.named_children:
            if clause.type == "base_class_clause":
                bases = (each for each in clause.named_children if each.type in _BASES)
                definition.bases = [Base(self.type_of(each), first_line(each)) for each in bases]
        self.scope, self.receiver = self.out.scope(self.scope), self.out.add(Receiver(value))
        self.definition, self.cls, self.in_body = index, index, False
        if self.is_cpp:
            self.out.open(self.scope, self.receiver)
            if self.namespace.path:
                self.bind_implied(OWN_NAMESPACE, self._namespace_value())
        self.visit_children(body)
        self.scope, self.definition, self.cls, self.receiver, self.in_body = saved
        return value

    on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier

    def _named_parent(self) -> int:
        definitions, index = self.facts.definitions, self.definition
        while index != NONE and definitions[index].name == "(unnamed)" and not self.is_cpp:
            index = definitions[index].parent
        return index

    def _bind_class(self, index: int, path: Path, value: Ref) -> None:
        definition = self.facts.definitions[index]
        if len(path.steps) > 1:
            definition.owner = self.enter_owners(path)
            self.extend(path, definition.owner, definition.name, value, TYPE)
            self.link("::".join(map(self.word, path.steps)), value, TYPE)
        elif self.cls == NONE and not self.in_body:
            self.provide(definition.name, value, TYPE, external=True)
        else:
            self._declare(definition.name, value, TYPE, path.steps[0].start_byte)

    def on_declaration(self, node: Node) -> None:
        written, declarators = (
            node.child_by_field_name("type"),
            node.children_by_field_name("declarator"),
        )
        if not declarators:
            self.visit(written)
            return
        base = self.type_of(written)
        for each in declarators:
            found = self.declarator(each, base)
            if found.function is None:
                self._variable(node, found, each.end_byte)
            elif self.in_body and self.is_cpp and not self.has_specifier(node, "extern"):
                # `Lock held(mutex);` is read as a prototype.
                self.construct(written if found.is_plain else None, None, node)
                self.read_unparsed_calls((found.name or each).end_byte, each.end_byte, set())
                self.bind_local(found, found.type, each.end_byte)
            elif written is not None or self.cls != NONE:
                self.declare_function(node, found)

    on_field_declaration = on_declaration

    def _variable(self, node: Node, found: Declarator, end: int) -> None:
        out, written, value = self.out, node.child_by_field_name("type"), found.type
        initial = found.value or node.child_by_field_name("value")
        initial = initial or node.child_by_field_name("default_value")
        if is_deduced(node):
            if initial is not None and initial.type in _LISTS and initial.named_child_count == 1:
                initial = initial.named_children[0]
            # A variable can be given another function later, so it stands for no particular one.
            value = out.instance(self.stored(initial))
        elif initial is not None and initial.type in _LISTS and found.is_plain and self.is_cpp:
            self.construct(written, initial, node)
        elif initial is not None:
            self.stored(initial)
        elif self.in_body and self.is_cpp and found.is_plain:
            out.call(Call(out.member(value, CONSTRUCTED)), "", self.definition, first_line(node))
        if self.in_body:
            self.bind_local(found, value, end)
        elif found.name is not None and found.name.type.endswith("identifier"):
            self._declare(self.text(found.name), value, OBJECTS, end)

    def on_type_definition(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        base = self.type_of(written)
        tag = written and written.type.endswith("specifier") and written.child_by_field_name("name")
        for each in node.children_by_field_name("declarator"):
            found = self.declarator(each, base)
            # In `typedef struct A A`, the tag already means the type.
            if self.is_cpp and (name := self.text(found.name)) != self.text(tag or None):
                self._alias(name, self.value_type(found), [], node)

    def on_alias_declaration(self, node: Node) -> None:
        parameters, _ = self.take_template(node)
        value = self.type_of(node.child_by_field_name("type"))
        self._alias(self.text(node.child_by_field_name("name")), value, parameters, node)

    def _alias(self, name: str, value: Ref, parameters: list[Ref], node: Node) -> None:
        out = self.out
        if parameters:
            value = out.add(Alias(tuple(parameters), value))
        else:
            value = out.first_of(out.add(TypeOf(value)), value)
        self._declare(name, value, TYPE, node.end_byte)

    def on_template_declaration(self, node: Node) -> None:
        outer, self.scope = self.scope, self.out.scope(self.scope)
        listed = node.child_by_field_name("parameters")
        whole = self.template[1] if self.template else node
        self.template = (self.declare_template_parameters(listed), whole)
        self.visit(node.named_children[-1] if node.named_child_count > 1 else None)
        self.scope, self.template = outer, None

    def on_template_instantiation(self, node: Node) -> None:
        """It declares nothing new."""

    def on_friend_declaration(self, node: Node) -> None:
        """A friend that is defined in a class is a member of the namespace around it."""
        cls, self.cls = self.cls, NONE
        for each in node.named_children:
            if each.type in ("function_definition", "declaration"):
                self.visit(each)
        self.cls = cls

    def on_namespace_definition(self, node: Node) -> None:
        written, saved = (
            node.child_by_field_name("name"),
            (self.scope, self.namespace, self.internal),
        )
        if written is None:
            self.internal = True
        elif self.text(node.child(0)) == "inline":
            # Its members are the outer namespace's too.
            self._declare(self.text(written), self._namespace_value(), TYPE, node.start_byte)
        else:
            for step in self.path(written).steps[:MAX_NESTING]:
                self.enter_namespace(self.word(step))
        self.visit(node.child_by_field_name("body"))
        self.scope, self.namespace, self.internal = saved

    def _namespace_value(self) -> Ref:
        return self.out.add(Record(self.namespace.scope))

    def on_namespace_alias_definition(self, node: Node) -> None:
        if node.named_child_count > 1:
            value = self.look_up(self.path(node.named_children[-1]), TYPE)
            self._declare(self.text(node.child_by_field_name("name")), value, TYPE, node.end_byte)

    def on_using_declaration(self, node: Node) -> None:
        if not node.named_child_count:
            return
        path = self.path(node.named_children[-1])
        if self.text(node.child(1)) == "namespace":
            self.use_namespace(self.look_up(path, TYPE), at_top=not self.in_body)
        elif self.cls == NONE:  # In a class it names a base's member, which is found anyway.
            for space in (VALUE, TYPE):
                self._declare(
                    self.word(path.steps[-1]), self.look_up(path, space), space, node.end_byte
                )
