"""Classes, interfaces, enums and type aliases."""

from collections.abc import Sequence

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Call,
    Defined,
    Receiver,
    Ref,
    Super,
    TypeOf,
)
from ..._facts.model import NONE, Base, Definition
from ..walker import first_line, last_line
from .functions import FunctionWalker
from .scopes import CALL, FUNCTIONS, NAMESPACE, Hint, Receiving, keywords, operands, unwrapped

_ANONYMOUS = "(anonymous)"
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})


def _decorators(*nodes: Node | None) -> list[Node]:
    return [each for node in nodes if node for each in node.children_by_field_name("decorator")]


class ClassWalker(FunctionWalker):
    def __init__(self, text: str, typed: bool) -> None:
        super().__init__(text, typed)
        self._mergeable: dict[tuple[int, str], int] = {}

    def on_class_declaration(self, node: Node) -> None:
        hint = self.hint(node)._replace(name=self.field_text(node, "name"), role="class")
        self._declare_type(node, hint, ANY)

    on_abstract_class_declaration = on_class_declaration

    def on_interface_declaration(self, node: Node) -> None:
        hint = self.hint(node)._replace(name=self.field_text(node, "name"), role="interface")
        self._declare_type(node, hint, TYPE | NAMESPACE)

    def on_enum_declaration(self, node: Node) -> None:
        hint = self.hint(node)._replace(name=self.field_text(node, "name"), role="enum")
        self._declare_type(node, hint, VALUE | TYPE)

    def on_class(self, node: Node) -> Ref:
        hint, own_name = self.hint(node), self.field_text(node, "name")
        name = own_name or (hint.name if hint.role == "function" else "") or _ANONYMOUS
        outside = self.enter()
        cls = self._declare_type(
            node, hint._replace(name=name, role="class"), ANY if own_name else 0
        )
        self.leave(outside)
        return cls

    def on_type_alias_declaration(self, node: Node) -> None:
        name, value = self.field_text(node, "name"), node.child_by_field_name("value")
        if self._object_parts(node):
            self._declare_type(
                node, self.hint(node)._replace(name=name, role="type"), TYPE | NAMESPACE
            )
            return
        outside = self.enter()
        alias = Alias(tuple(self.type_parameters(node)), self.annotation(value))
        self.leave(outside)
        self.declare(name, self.out.add(alias), TYPE)
        self.declare(name, UNKNOWN, NAMESPACE)

    def _object_parts(self, alias: Node) -> list[Node]:
        """The parts of `A & {…}`, or the `{…}` alone, if an alias is as good as an interface."""
        parts: list[Node] = []
        pending = list(filter(None, [alias.child_by_field_name("value")]))
        while pending:
            part = pending.pop()
            if part.type == "intersection_type":
                pending += reversed(operands(part))
            else:
                parts.append(part)
        listed = operands(alias.child_by_field_name("type_parameters"))
        variables = {self.field_text(each, "name") for each in listed}
        named = [each for each in parts if each.type != "object_type"]
        if any(
            not each.type.endswith(("type_identifier", "generic_type"))
            or self.text(each) in variables
            for each in named
        ):
            return []
        members = [m.type for each in parts if each.type == "object_type" for m in operands(each)]
        return parts if set(members) - {"index_signature"} else []

    def _declare_type(self, node: Node, hint: Hint, spaces: int) -> Ref:
        out = self.out
        if not hint.name:
            self.visit_children(node)
            return UNKNOWN
        wrapper = hint.whole if hint.whole and hint.whole.type == "export_statement" else None
        decorators = _decorators(wrapper, node)
        index = self._merged(node, hint, decorators)
        definition, cls = self.facts.definitions[index], out.add(Defined(index))
        self.declare(hint.name, cls, spaces)
        around = (self.definition, self.receiving, self.qualifier, self.this_type)
        self.definition, self.qualifier = index, ""
        definition.decorators += self.decorate(decorators)
        outside = self.enter(deferred=True)
        definition.type_parameters = self.type_parameters(node, definition.type_parameters)
        self.this_type = out.add(Receiver(cls))
        if hint.role == "class":
            self._class_body(node, definition, self._heritage(node, definition))
        elif hint.role == "enum":
            self.visit(node.child_by_field_name("body"))
        else:
            self._interface(node, definition)
        self.leave(outside)
        self.definition, self.receiving, self.qualifier, self.this_type = around
        return cls

    def _merged(self, node: Node, hint: Hint, decorators: list[Node]) -> int:
        """The definition for a declaration. Those of one name in one block are one type."""
        key = (self.block, hint.name)
        if self.typed and key in self._mergeable:
            definition = self.facts.definitions[self._mergeable[key]]
            span = (first_line(hint.whole or node), last_line(node))
            if hint.role == "class":
                definition.role = "class"
                definition.spans.insert(0, span)
            else:
                definition.spans.append(span)
            return self._mergeable[key]
        index = self._mergeable[key] = self.define(node, "class", hint, decorators)
        definition = self.facts.definitions[index]
        definition.members, definition.statics = self.out.scope(), self.out.scope()
        definition.hidden = hint.name == _ANONYMOUS
        return index

    def _heritage(self, node: Node, definition: Definition) -> Ref:
        """Record a class's supertypes, and give the class that it extends."""
        base_class, extended = UNKNOWN, []
        heritage = next((each for each in node.children if each.type == "class_heritage"), None)
        for clause in operands(heritage):
            if clause.type == "implements_clause":
                definition.bases += self._bases(clause, "implements")
                continue
            written = (
                clause.child_by_field_name("value") if clause.type == "extends_clause" else clause
            )
            base_class = self.visit(written)
            base = self.out.instance(base_class, self.type_arguments(clause))
            call = self.facts.expressions[base_class]
            if isinstance(call, Call):  # A mixin has the members of the classes it is given.
                types = [base, *(self.out.instance(each) for each in call.arguments)]
                extended = [Base(each, first_line(clause), "") for each in types]
            else:
                extended = [Base(base, first_line(clause))]
        definition.bases[:0] = extended
        return base_class

    def _bases(self, clause: Node, relation: str) -> list[Base]:
        """Members come through any alias, such as `Omit<A, "x">`, but that is no supertype.

        So the edge is asked for among the namespaces, where an alias means nothing.
        """
        bases: list[Base] = []
        for node in operands(clause):
            named = node.child_by_field_name("name") if node.type == "generic_type" else node
            supertype = self.out.instance(self.qualified_name(named, NAMESPACE))
            bases.append(Base(self.annotation(node), first_line(node), ""))
            bases.append(Base(supertype, first_line(node), relation))
        return bases

    def _interface(self, node: Node, definition: Definition) -> None:
        body = node.child_by_field_name("body")
        bodies = [body] if body else []
        for clause in node.children:
            if clause.type == "extends_type_clause":
                definition.bases += self._bases(clause, "inherits")
        for part in self._object_parts(node):
            if part.type == "object_type":
                bodies.append(part)
            else:
                definition.bases.append(Base(self.annotation(part), first_line(part), ""))
        receiving = Receiving(self.this_type, definition.members)
        for member in (each for body in bodies for each in operands(body)):
            if member.type == "method_signature":
                self.method(member, receiving)
            elif member.type in ("call_signature", "construct_signature"):
                self._call_signature(member, definition.members)
            else:
                self.type_member(member, definition.members)

    def _call_signature(self, node: Node, members: int) -> None:
        """A definition with no node, so that the linker chooses among its overloads."""
        lines = (first_line(node), last_line(node))
        index = self.out.define(
            CALL, "function", "method", parent=self.definition, scope=members, lines=lines
        )
        definition = self.facts.definitions[index]
        if not definition.signatures:
            definition.hidden = True
            self.declare(CALL, self.out.add(Defined(index)), VALUE, members)
        definition.signatures.append(self.bodiless_signature(node))

    def _class_body(self, node: Node, definition: Definition, base_class: Ref) -> None:
        out, this = self.out, self.this_type
        on_instance = Receiving(this, definition.members, out.add(Super(this)), base_class)
        on_class = Receiving(out.add(TypeOf(this)), definition.statics, base_class, base_class)
        decorators: list[Node] = []
        for member in operands(node.child_by_field_name("body")):
            if member.type == "decorator":
                decorators.append(member)
                continue
            static = not keywords(member).isdisjoint(("static", "static get"))
            self.receiving = on_class if static else on_instance
            decorators += _decorators(member)
            if member.type in _METHODS:
                self.method(member, self.receiving, decorators=decorators)
            elif member.type.endswith("field_definition"):
                self._field(member, decorators)
            elif member.type == "index_signature":
                self.type_member(member, self.receiving.members)
            else:
                self.visit(member)
            decorators = []

    def method(
        self,
        node: Node,
        receiving: Receiving,
        of: Hint | None = None,
        decorators: Sequence[Node] = (),
    ) -> None:
        """Define and bind a method or accessor. `of` describes the object literal it is in."""
        name, marks = self.property_name(node.child_by_field_name("name")), keywords(node)
        accessor = not marks.isdisjoint(("get", "set", "static get"))
        role = "property" if accessor else "constructor" if name == "constructor" else "method"
        hint = Hint(name=name, role=role, this=receiving, scope=receiving.members)
        if of:
            expected = self.out.member(of.expected, name, VALUE)
            hint = hint._replace(expected=expected, qualifier=of.qualifier, owner=of.owner)
        value = self.function(node, hint, decorators)
        if "set" not in marks and name not in self.facts.scopes[receiving.members].names:
            self.declare(
                name, self.out.add(Call(value)) if accessor else value, ANY, receiving.members
            )

    def _field(self, node: Node, decorators: list[Node]) -> None:
        named = node.child_by_field_name("name") or node.child_by_field_name("property")
        name, members = self.property_name(named), self.receiving.members
        written, initial = node.child_by_field_name("type"), node.child_by_field_name("value")
        declared = self.annotation(written) or self.documented_type(
            self.documented(node).get("@type", "")
        )
        source = self.definition
        if initial is not None and unwrapped(initial).type in FUNCTIONS:
            hint = Hint(declared, name, node, role="method", this=self.receiving, scope=members)
            value, declared = self.visit_as(initial, hint), UNKNOWN
            if isinstance(defined := self.facts.expressions[value], Defined):
                source = defined.definition
        else:
            value = self.visit_as(initial, Hint(declared, qualifier=name))
            self.out.mention(value, self.definition, first_line(node))
        outer, self.definition = self.definition, source
        names = self.decorate(decorators)
        if source != outer and source != NONE:
            self.facts.definitions[source].decorators += names
        self.definition = outer
        fixed = bool(written or declared or source != outer or (self.typed and value))
        self.out.bind(members, name, self.out.first_of(declared, value), 0, 0, declared=fixed)
