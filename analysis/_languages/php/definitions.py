"""PHP's functions, closures, classes, interfaces, traits and enums."""

import re

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Function,
    ParameterOf,
    Receiver,
    Ref,
    Super,
)
from ..._facts.model import END, NONE, Base, Parameter, Signature
from ..walker import first_line, last_line
from .expressions import ExpressionWalker
from .names import ARRAY, NAMES, OwnClass, operands, tags_of

VARIABLE = re.compile(r"\$(?!this\b)\w+")
_MAGIC_METHOD = re.compile(r"(?:static\s+(?=\S+\s+\w+\())?(?:(\S+)\s+)?(\w+)\(")


class DefinitionWalker(ExpressionWalker):
    def _define(self, node: Node, kind: str, role: str, parent: int, scope: int) -> int:
        attributes, body = node.child_by_field_name("attributes"), node.child_by_field_name("body")
        start = attributes.end_byte if attributes else node.start_byte
        index = self.out.define(
            self.text(node.child_by_field_name("name")) or "class",
            kind,
            role,
            parent=parent,
            scope=scope,
            lines=(first_line(node), last_line(node)),
            header=self.source[start : body.start_byte if body else node.end_byte].decode(),
            doc=self.comment_above(node),
        )
        self.facts.definitions[index].decorators += [
            self.text(name)
            for group in operands(attributes)
            for attribute in operands(group)
            for name in operands(attribute)[:1]
        ]
        return index

    def _export(self, index: int, space: int) -> None:
        """Wherever it is written, a named class or function belongs to its namespace."""
        definition = self.facts.definitions[index]
        name = self.in_namespace(definition.name).lower()
        self.out.bind(0, name, self.out.add(Defined(index)), spaces=space)
        definition.exported = True
        self.facts.exports.append(definition.name)

    def on_function_definition(self, node: Node) -> None:
        own, is_method = self.own_class, node.type == "method_declaration"
        name = self.text(node.child_by_field_name("name")).lower()
        if not name:
            return
        overridden = UNKNOWN
        if own and is_method:
            if name != "__construct" and self.facts.definitions[self.definition].bases:
                above = self.out.add(Super(self.out.add(Receiver(own.value))))
                overridden = self.out.member(above, name, METHOD)
            role = "constructor" if name == "__construct" else "method"
            index = self._define(node, "function", role, self.definition, own.members)
            self.out.bind(own.members, name, self.out.add(Defined(index)), spaces=METHOD)
        else:
            index = self._define(node, "function", "function", self.definition, self.scope)
            self._export(index, METHOD)
        outer, self.definition = self.definition, index
        signature = self._function(node, self.out.scope(), overridden)
        self.facts.definitions[index].signatures.append(signature)
        self.definition = outer

    on_method_declaration = on_function_definition

    def on_anonymous_function(self, node: Node) -> Ref:
        """It sees only the variables that it lists, while an arrow function sees them all."""
        out, expected = self.out, self.expected
        self.expected = UNKNOWN
        scope = out.scope(self.scope if node.type == "arrow_function" else NONE)
        for clause in node.named_children:
            for used in operands(clause) if clause.type == "anonymous_function_use_clause" else ():
                variable = (operands(used) or [used])[0] if used.type == "by_ref" else used
                out.bind(scope, self.text(variable), self.name(variable, VALUE), spaces=VALUE)
        return out.add(Function(self._function(node, scope, expected)))

    on_arrow_function = on_property_hook = on_anonymous_function

    def _function(self, node: Node, scope: int, expected: Ref) -> int:
        """`expected` fills in unstated types: it is the overridden method, or a callback's type."""
        out, field = self.out, node.child_by_field_name
        saved = (self.scope, self.templates, self.results, self.yields, self.branch_end)
        self.scope, self.results, self.yields, self.branch_end = scope, [], [], END
        tags = tags_of(self.doc_comment(node))
        templates = self.declare_templates(tags)
        documented = {
            name: text
            for text in reversed(tags.get("param", []))
            for name in VARIABLE.findall(text)[:1]
        }
        parameters = [
            self._parameter(each, documented, expected and out.add(ParameterOf(expected, position)))
            for position, each in enumerate(operands(field("parameters")))
        ]
        self.results.append(self.visit(field("body")))
        evident = out.either(self.results)
        if any(self.yields):
            evident = out.builtin("generator", out.either(self.yields))
        stated = self._type(field("return_type"), tags.get("return", []))
        is_method = expected and node.type == "method_declaration"
        returns = out.first_of(stated, evident, out.add(Call(expected)) if is_method else UNKNOWN)
        self.scope, self.templates, self.results, self.yields, self.branch_end = saved
        return out.signature(
            Signature(parameters, returns, templates, self.text(field("return_type")))
        )

    def _type(self, declared: Node | None, documented: list[str]) -> Ref:
        """A comment may say more than PHP's own types can, such as what an array holds."""
        stated = [self.documented_type(text) for text in documented[:1]]
        return self.out.first_of(*stated, self.declared_type(declared))

    def _parameter(self, node: Node, documented: dict[str, str], expected: Ref) -> Parameter:
        out, field = self.out, node.child_by_field_name
        name = self.text(field("name")).lstrip("& ")
        stated = self._type(field("type"), [documented[name]] if name in documented else [])
        type_ = out.first_of(stated, expected, self.visit(field("default_value")))
        variadic = node.type == "variadic_parameter"
        value = type_ and out.builtin(ARRAY, type_) if variadic else type_
        out.bind(self.scope, name, value, spaces=VALUE)
        if node.type == "property_promotion_parameter" and self.own_class:
            own = self._type(None, tags_of(self.doc_comment(node)).get("var", []))
            out.bind(self.own_class.members, name, out.first_of(own, value), spaces=VALUE)
        return Parameter(
            name.removeprefix("$"), type_, field("default_value") is not None, variadic
        )

    def on_object_creation_expression(self, node: Node) -> Ref:
        parts = operands(node)
        if not parts:
            return UNKNOWN
        if parts[0].type != "anonymous_class":
            listed = parts[-1] if parts[-1].type == "arguments" else None
            name = self.text(parts[0]).rpartition("\\")[2] if parts[0].type in NAMES else ""
            return self.call(self.class_of(parts[0]), name, node, listed)
        for part in operands(parts[0]):
            if part.type == "arguments":
                self.visit(part)
        return self.out.add(Call(self.descend(DefinitionWalker.on_class_declaration, parts[0])))

    def on_class_declaration(self, node: Node) -> Ref:
        out, is_named = self.out, node.child_by_field_name("name") is not None
        role = node.type.partition("_")[0] if is_named else "class"
        index = self._define(node, "class", role, self.definition, self.scope)
        definition, tags = self.facts.definitions[index], tags_of(self.doc_comment(node))
        definition.members, definition.hidden = out.scope(), not is_named
        if is_named:
            self._export(index, TYPE)
        saved = (self.own_class, self.definition, self.templates)
        own = OwnClass(out.add(Defined(index)), definition.members, role == "trait")
        self.own_class, self.definition = own, index
        definition.type_parameters = self.declare_templates(tags)
        self._supertypes(node, own, tags.get("extends", []))
        self.visit(node.child_by_field_name("body"))
        self._magic_members(own, tags)
        self._assigned_properties(own)
        self.own_class, self.definition, self.templates = saved
        return own.value

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def _supertypes(self, node: Node, own: OwnClass, documented: list[str]) -> None:
        generic = {text.partition("<")[0].rpartition("\\")[2]: text for text in documented}
        for clause in node.named_children:
            if clause.type not in ("base_clause", "class_interface_clause"):
                continue
            relation = "inherits" if clause.type == "base_clause" else "implements"
            for named in operands(clause):
                written = self.text(named)
                cls = self.class_named(written)
                arguments = generic.get(written.rpartition("\\")[2], "").partition("<")
                type_ = self.documented_type("".join((written, *arguments[1:])))
                self.facts.definitions[self.definition].bases.append(
                    Base(type_, first_line(named), relation)
                )
                if clause.type == "base_clause":
                    own.parent = cls

    def on_use_declaration(self, node: Node) -> None:
        """A trait's methods come after the class's own and before its parent's."""
        out, own = self.out, self.own_class
        if own is None or self.definition == NONE:
            return
        parts = operands(node)
        traits = [out.instance(self.class_named(self.text(p))) for p in parts if p.type in NAMES]
        bases = [Base(each, first_line(node)) for each in traits]
        self.facts.definitions[self.definition].bases[:0] = bases
        for rule in operands(parts[-1]) if parts and parts[-1].type == "use_list" else ():
            words = operands(rule)
            if len(words) < 2 or words[-1].type not in NAMES:
                continue
            trait, _, name = "".join(self.text(words[0]).split()).rpartition("::")
            owner = self.class_named(trait) if trait else out.either(traits)
            alias = self.text(words[-1]) if rule.type == "use_as_clause" else name
            out.bind(
                own.members, alias.lower(), out.member(owner, name.lower(), METHOD), spaces=METHOD
            )

    def on_property_declaration(self, node: Node) -> None:
        own = self.own_class
        documented = tags_of(self.doc_comment(node)).get("var", [])
        type_ = self._type(node.child_by_field_name("type"), documented)
        for part in operands(node):
            if own and part.type == "property_element":
                name = self.text(part.child_by_field_name("name"))
                self.out.bind(own.members, name, type_, spaces=VALUE)
            elif part.type == "property_hook_list":
                self.visit(part)

    def on_enum_case(self, node: Node) -> None:
        if own := self.own_class:
            name = self.text(node.child_by_field_name("name"))
            self.out.bind(own.members, name, self.out.instance(own.value), spaces=VALUE)

    def _magic_members(self, own: OwnClass, tags: dict[str, list[str]]) -> None:
        """What a class's comment says that `__get` and `__call` provide."""
        out, names = self.out, self.facts.scopes[own.members].names
        for text in tags.get("property", []):
            for name in VARIABLE.findall(text)[:1]:
                if name not in names:
                    out.bind(own.members, name, self.documented_type(text), spaces=VALUE)
        for text in tags.get("method", []):
            if (found := _MAGIC_METHOD.match(text)) and found[2].lower() not in names:
                name = found[2].lower()
                signature = out.signature(Signature([], self.documented_type(found[1] or "")))
                inherited = out.member(own.parent, name, METHOD)
                value = out.first_of(inherited, out.add(Function(signature)))
                out.bind(own.members, name, value, spaces=METHOD)

    def _assigned_properties(self, own: OwnClass) -> None:
        """A property with no stated type, here or above, is whatever the methods store in it."""
        out, names = self.out, self.facts.scopes[own.members].names
        for name in own.assigned:
            if name not in names:
                out.bind(own.members, name, UNKNOWN, spaces=VALUE)
        for name, bindings in names.items():
            if name.startswith("$"):
                inherited = out.member(own.parent, name, VALUE)
                stored = out.either(own.assigned.get(name, ()))
                bindings[0].value = out.first_of(bindings[0].value, inherited, stored)
