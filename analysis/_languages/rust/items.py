"""Rust's items: functions, types, traits and `impl` blocks."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Defined,
    Receiver,
    Ref,
)
from ..._facts.model import END, NONE, Base, Extension, FileFacts, Parameter, Signature
from ..walker import comment_text, first_line, last_line, parse
from .imports import MACROS
from .modules import ITEM, ModuleWalker, is_public
from .paths import SLICE, in_slot_order, parts, trait_method, unwrapped
from .patterns import payload_name

DEREF_TARGET = "_target"

_COMMENTS = ("line_comment", "block_comment")
_NAME = re.compile(r"\w+")
_ITEM_WORDS = frozenset({"fn", "mod", "use", "struct", "enum", "impl", "trait", "type", "static"})


@dataclass
class _Preamble:
    """The comments and attributes above an item."""

    comments: list[Node] = field(default_factory=list)
    attributes: list[Node] = field(default_factory=list)


@dataclass
class _Holder:
    """The trait or `impl` block whose items are being read, in the scope `scope`."""

    scope: int
    members: int
    owner: Ref = UNKNOWN
    name: str = ""
    associated: dict[str, Ref] = field(default_factory=dict)


class ItemWalker(ModuleWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._preamble = _Preamble()
        self._holder_of_items = _Holder(NONE, NONE)
        self._macros_end = END
        self._impls: list[tuple[int, Extension]] = []

    def on_source_file(self, node: Node) -> None:
        inner = [c for c in node.named_children if c.child_by_field_name("inner")]
        self.facts.doc = "\n".join(comment_text(self.text(each)) for each in inner).strip()
        self.statements(node, UNKNOWN)
        self.settle_use_paths()
        for _, extension in sorted(self._impls, key=lambda pair: pair[0]):
            self.facts.extensions.append(extension)
            if (usual := self.renamed.get(extension.name, extension.name)) != extension.name:
                target, members = extension.target, extension.members
                self.facts.extensions.append(
                    Extension(usual, target, members, NONE, extension.bases)
                )

    def statements(self, node: Node, expected: Ref) -> Ref:
        """Visit the contents of a file, a block or a body, and give the last one's value."""
        value, preamble, previous_line = UNKNOWN, _Preamble(), 0
        contents, outer_end = parts(node), self._macros_end
        keeps_macros = any(self.text(each) == "macro_use" for each in self._preamble.attributes)
        if node.type != "source_file" and not keeps_macros:
            self._macros_end = node.end_byte
        for child in node.named_children:
            if child.type in _COMMENTS:
                line = first_line(child)
                if preamble.comments and line > last_line(preamble.comments[-1]) + 1:
                    preamble.comments.clear()
                if line != previous_line and not child.child_by_field_name("inner"):
                    preamble.comments.append(child)
            elif child.type == "attribute_item":
                preamble.attributes += parts(child)
            elif child.type != "inner_attribute_item":
                self._preamble, preamble, previous_line = preamble, _Preamble(), last_line(child)
                is_last = bool(contents) and child == contents[-1]
                value = self.visit_expecting(child, expected if is_last else UNKNOWN)
        self._macros_end = outer_end
        return value

    def on_macro_invocation(self, node: Node) -> Ref:
        """Among items, a macro such as `cfg_if!` or `lazy_static!` may hold more of them."""
        if self.scope not in (self.module.scope, self._holder_of_items.scope):
            return super().on_macro_invocation(node)
        name, tokens = self.invoke(node)
        bodies = [tokens]
        if name == "cfg_if":
            bodies = [
                each.children[1:-1]
                for each in tokens
                if self.source.startswith(b"{", each.start_byte)
            ]
        for body in bodies:
            if self.enter_macro():
                if root := self._as_items(name, body):
                    self.statements(root, UNKNOWN)
                else:
                    outer, self.scope = self.scope, self.out.scope(self.scope)
                    self.read_arguments(body)
                    self.scope = outer
                self.leave_macro()
        return UNKNOWN

    def _as_items(self, macro: str, tokens: list[Node]) -> Node | None:
        words = (self.text(each) for each in tokens if not each.child_count)
        has_items = macro == "cfg_if" or not _ITEM_WORDS.isdisjoint(words)
        return self.reparsed(tokens, b"", b"") if has_items else None

    def _define(self, node: Node, kind: str, role: str) -> int:
        holder, preamble = self._in_holder(), self._preamble
        qualifiers = [*self.module.inline] if self.definition == NONE else []
        if holder and holder.name:
            qualifiers.append(holder.name)
        first = min([first_line(node), *map(first_line, preamble.attributes)])
        index = self.out.define(
            self.field_word(node),
            kind,
            role,
            parent=self.definition,
            scope=self.scope,
            lines=(first, last_line(node)),
            header=self._header(node),
            doc=self._doc(preamble.comments, first),
            qualifier=".".join(qualifiers),
        )
        definition = self.facts.definitions[index]
        definition.exported = is_public(node) and self.scope == self.module.scope
        definition.decorators += [self.text(each.child(0)) for each in preamble.attributes]
        return index

    def _header(self, node: Node) -> str:
        if node.type == "macro_definition":
            return f"macro_rules! {self.field_word(node)}"
        return self.header(node, node.child_by_field_name("body")).rstrip(";")

    def _doc(self, comments: list[Node], line: int) -> str:
        """The doc comments or, failing those, plain ones that touch the item."""
        written = [each for each in comments if each.child_by_field_name("outer")]
        if not written and comments and last_line(comments[-1]) >= line - 1:
            written = comments
        return "\n".join(comment_text(self.text(each)) for each in written).strip()

    def _in_holder(self) -> _Holder | None:
        return self._holder_of_items if self._holder_of_items.scope == self.scope else None

    def _bind(self, node: Node, value: Ref, spaces: int) -> None:
        if holder := self._in_holder():
            # `VALUE` is left to fields, which may share a method's name.
            self.out.bind(holder.members, self.field_word(node), value, spaces=spaces & ~VALUE)
        else:
            self.bind_item(node, self.field_word(node), value, spaces)

    def on_macro_definition(self, node: Node) -> None:
        if not (name := self.field_word(node)):
            return
        index = self._define(node, "function", "macro")
        definition, macro = self.facts.definitions[index], self.out.add(Defined(index))
        definition.exported = "macro_export" in definition.decorators
        self.macros.setdefault(name, []).append((macro, self._macros_end))
        if definition.exported or self._macros_end == END:
            if MACROS not in self.facts.namespaces:
                self.facts.namespaces[MACROS] = self.out.scope()
            self.out.bind(self.facts.namespaces[MACROS], name, macro)

    def on_function_item(self, node: Node) -> None:
        if not self.field_word(node):
            return
        out, child, holder = self.out, node.child_by_field_name, self._in_holder()
        index = self._define(node, "function", "method" if holder else "function")
        definition = self.facts.definitions[index]
        definition.owner = holder.owner if holder else UNKNOWN
        if self.scope == 0 and definition.name == "main":
            self.facts.is_script = True
        self._bind(node, function := out.add(Defined(index)), ITEM)
        around = (self.scope, self.definition, self.returns)
        variables = self.generics(node)
        self.definition, self.returns = index, self.type(child("return_type"))
        parameters = self._parameters(child("parameters"))
        if holder and self.trait and "self" in self.facts.scopes[self.scope].names:
            out.bind(holder.members, trait_method(self.trait, definition.name), function)
        signature = Signature(parameters, self.returns, variables, self.text(child("return_type")))
        definition.signatures.append(out.signature(signature))
        self.visit_expecting(child("body"), self.returns)
        self.scope, self.definition, self.returns = around

    on_function_signature_item = on_function_item

    def _parameters(self, listed: Node | None) -> list[Parameter]:
        parameters: list[Parameter] = []
        for each in parts(listed):
            pattern, value = (
                each.child_by_field_name("pattern"),
                self.type(each.child_by_field_name("type")),
            )
            if each.type == "self_parameter" or self.text(pattern) == "self":
                value = self.out.first_of(value, self.look_up("Self", TYPE))
                self.out.bind(self.scope, "self", value, spaces=VALUE)
            else:
                self.bind_pattern(pattern, value)
                variadic = each.type == "variadic_parameter"
                parameters.append(Parameter(self.word(pattern) or "_", value, variadic=variadic))
        return parameters

    def on_const_item(self, node: Node) -> None:
        declared = self.type(node.child_by_field_name("type"))
        self._bind(node, declared, ITEM)
        outer, self.scope = self.scope, self.out.scope(self.scope)
        value = self.visit_expecting(node.child_by_field_name("value"), declared)
        self.out.mention(value, self.definition, first_line(node))
        self.scope = outer

    on_static_item = on_const_item

    def on_foreign_mod_item(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            self.statements(body, UNKNOWN)

    def on_type_item(self, node: Node) -> None:
        outer, written = self.scope, node.child_by_field_name("type")
        variables = self.generics(node)
        value = self.type(written)
        self.scope = outer
        if holder := self._in_holder():
            holder.associated[self.field_word(node)] = value
        else:
            self.renamed[self.field_word(node)] = self.last_name(written)
        self._bind(node, self.out.add(Alias(tuple(variables), value)) if variables else value, TYPE)

    def on_associated_type(self, node: Node) -> None:
        if holder := self._in_holder():
            variable = self.type_variable(parts(node.child_by_field_name("bounds")))
            holder.associated[self.field_word(node)] = variable
            self._bind(node, variable, TYPE)

    def on_struct_item(self, node: Node) -> None:
        if not self.field_word(node):
            return
        out, body, role = (
            self.out,
            node.child_by_field_name("body"),
            node.type.removesuffix("_item"),
        )
        index = self._define(node, "class", role)
        definition, cls = self.facts.definitions[index], out.add(Defined(index))
        is_unit = role == "struct" and body is None
        self._bind(node, cls, ANY if body and body.type.startswith("ordered") else TYPE)
        if is_unit:
            self._bind(node, out.instance(cls), ITEM)
        definition.members, definition.bases = out.scope(), self._derived()
        around = (self.scope, self.definition)
        definition.type_parameters, self.definition = self.generics(node), index
        out.bind(self.scope, "Self", out.add(Receiver(cls)), spaces=TYPE)
        if role == "trait":
            self._trait(node, body)
        elif role == "enum":
            self._variants(body, cls, definition.members)
        else:
            for name, value in self._fields(body):
                out.bind(definition.members, name, value, spaces=VALUE)
        self.scope, self.definition = around

    on_enum_item = on_union_item = on_trait_item = on_struct_item

    def _derived(self) -> list[Base]:
        """Derived traits give members, but no edges: nearly every type has the same few."""
        return [
            Base(self.out.instance(self.look_up(name, TYPE)), first_line(attribute), "")
            for attribute in self._preamble.attributes
            if self.text(attribute.child(0)) == "derive"
            for name in _NAME.findall(self.text(attribute.child_by_field_name("arguments")))
        ]

    def _fields(self, body: Node | None) -> list[tuple[str, Ref]]:
        if body is not None and body.type == "ordered_field_declaration_list":
            return [
                (str(n), self.type(t)) for n, t in enumerate(body.children_by_field_name("type"))
            ]
        return [(self.field_word(f), self.type(f.child_by_field_name("type"))) for f in parts(body)]

    def _variants(self, body: Node | None, cls: Ref, members: int) -> None:
        """A variant stands for its enum, so that making one is a call of the enum."""
        for variant in parts(body):
            name, fields = self.field_word(variant), variant.child_by_field_name("body")
            self.out.bind(members, name, cls if fields else self.out.instance(cls))
            for each, value in self._fields(fields):
                self.out.bind(members, payload_name(name, each), value, spaces=VALUE)
            self.visit(variant.child_by_field_name("value"))

    def _trait(self, node: Node, body: Node | None) -> None:
        definition = self.facts.definitions[self.definition]
        supertraits = [*parts(node.child_by_field_name("bounds")), *self.bounds(node)["Self"]]
        definition.bases = [Base(self.type(each), first_line(each)) for each in supertraits]
        holder = self._items(body, _Holder(self.scope, definition.members))
        definition.type_parameters += in_slot_order(holder.associated)

    def _items(self, body: Node | None, holder: _Holder) -> _Holder:
        outer, self._holder_of_items = self._holder_of_items, holder
        if body is not None:
            self.statements(body, UNKNOWN)
        self._holder_of_items = outer
        return holder

    def on_impl_item(self, node: Node) -> None:
        out, child = self.out, node.child_by_field_name
        written, trait = child("type"), child("trait")
        if written is None or any(each.type == "!" for each in node.children):
            return
        around, self.trait = (self.scope, self.trait), self.last_name(trait)
        self.generics(node)
        target, name = self.type(written), self.last_name(written)
        if unwrapped(written).type == "array_type":
            name = "slice"
        is_blanket = name in self.facts.scopes[self.scope].names
        out.bind(self.scope, "Self", target, spaces=TYPE)
        label = name or self.trait
        holder = self._items(child("body"), _Holder(self.scope, out.scope(), target, label))
        bases: list[Base] = []
        if trait is not None:
            implemented = self.named_type(trait, holder.associated)
            bases.append(Base(implemented, first_line(trait), "" if is_blanket else "implements"))
            if self.trait == "Deref":
                out.bind(holder.members, DEREF_TARGET, holder.associated.get("Target", UNKNOWN))
        # Inherent methods come before a trait's, and a trait's for `T` before those for `&T`.
        rank = (trait is not None) + (written.type == "reference_type")
        targets = [(SLICE if name == "slice" else name, target)]
        if is_blanket:
            targets = self._blanket_targets(node, name)
        for extended, value in targets:
            if extended and value:
                self._impls.append((rank, Extension(extended, value, holder.members, NONE, bases)))
        self.scope, self.trait = around

    def _blanket_targets(self, node: Node, variable: str) -> list[tuple[str, Ref]]:
        """`impl<T: A> B for T` gives `B` to whatever has `A`."""
        bounds = [each for each in self.bounds(node)[variable] if self.last_name(each)][:1]
        named = [(self.last_name(each), self.type(each)) for each in bounds]
        return [(name, value) for name, value in named if name != self.trait]


def extract(text: str, path: str) -> FileFacts:
    walker = ItemWalker(text)
    return walker.extract(parse("rust", walker.source))
