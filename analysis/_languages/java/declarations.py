"""Java's files, imports, classes and their members."""

from tree_sitter import Node

from ..._facts.expressions import (
    AS_ASKED,
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Defined,
    Function,
    Ref,
    TypeVariable,
)
from ..._facts.model import NONE, Base, FileFacts, Import, Parameter, Signature
from ..namespaces import CONSTRUCTOR, ROOT, child_of, children_of, operands
from ..walker import first_line, last_line, parse
from .expressions import PRIVATE, ExpressionWalker
from .imports import DEFAULT_PACKAGE, file_of, split_import
from .routes import MAPPINGS, SPRING_WEB, SpringRoutes

FUNCTIONAL_METHOD = "<call>"
"""A second name for an interface's only abstract method, which a lambda stands for."""

_ROLES = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_ANNOTATIONS = ("annotation", "marker_annotation")
_METHODS_OF_OBJECT = frozenset({"equals", "hashCode", "toString"})
_LOMBOK_GETTERS = frozenset({"Data", "Getter", "Value"})


def extract(text: str, path: str) -> FileFacts:
    walker = _FileWalker(text, is_prelude=not path)
    return walker.extract(parse("java", walker.source))


class _FileWalker(ExpressionWalker):
    def __init__(self, text: str, is_prelude: bool) -> None:
        super().__init__(text)
        self._is_prelude = is_prelude
        self._has_lombok = "import lombok." in text
        self._routes = SpringRoutes(self.out, self._constant) if SPRING_WEB in text else None
        self._abstract: dict[int, list[int]] = {}

    def read_file(self, node: Node) -> None:
        declaration = child_of(node, "package_declaration")
        package = ".".join(self._segments(declaration))
        if declaration is not None and not children_of(node, *_ROLES):
            # Elsewhere than in `package-info.java`, the comment there is a licence.
            self.facts.doc = self.comment_above(declaration)
        self.members = 0 if self._is_prelude else self.publish(package or DEFAULT_PACKAGE)
        self.out.open(0, self.names_in(self.module(package or DEFAULT_PACKAGE)))
        self.visit_children(node)
        self.out.open(0, self.module(ROOT))
        self.import_what_is_used(package)
        if self._routes:
            self._routes.finish()

    on_program = read_file

    def _segments(self, declaration: Node | None) -> list[str]:
        segments: list[str] = []
        node = child_of(declaration, "scoped_identifier", "identifier")
        while node is not None:
            segments.append(self.text(node.child_by_field_name("name") or node))
            node = node.child_by_field_name("scope")
        return segments[::-1]

    def on_import_declaration(self, node: Node) -> None:
        if not (segments := self._segments(node)):
            return
        out, dotted = self.out, ".".join(segments)
        static, wildcard = bool(child_of(node, "static")), bool(child_of(node, "asterisk"))
        holder = segments[:-1] if static and not wildcard else segments
        package, names = split_import(holder, int(static or not wildcard))
        target = self.module(package or ROOT)
        for name in names:
            target = out.member(target, name, TYPE)
        value = self.or_standard(target, ".".join(holder))
        if wildcard:
            out.open(0, self.names_in(value))
        elif static:
            out.bind(0, segments[-1], out.member(value, segments[-1], AS_ASKED))
        else:
            out.bind(0, segments[-1], value, spaces=TYPE)
        if names:
            target = out.first_of(target, self.module(file_of(holder)))
        source, taken = (f"{dotted}.*", []) if wildcard else (dotted, segments[-1:])
        self.facts.imports.append(Import(source, taken, first_line(node), [target]))

    def on_annotation(self, node: Node) -> None:
        self.class_of(node.child_by_field_name("name"))
        self.visit(node.child_by_field_name("arguments"))

    on_marker_annotation = on_annotation

    def _modifiers(self, node: Node) -> set[str]:
        """A declaration's keywords, and the simple names of its annotations."""
        listed = child_of(node, "modifiers")
        return {
            self.simple_name(each.child_by_field_name("name")) or each.type
            for each in (listed.children if listed else ())
        }

    def _define(self, node: Node, name: str, kind: str, role: str) -> int:
        index = self.define(node, name, kind, role)
        listed, body = child_of(node, "modifiers"), node.child_by_field_name("body")
        self.visit(listed)
        annotations = children_of(listed, *_ANNOTATIONS)
        start = node.start_byte
        for each in listed.children if listed else ():
            if each.type not in _ANNOTATIONS and not each.is_extra:
                break
            start = each.end_byte
        header = self.source[start : body.start_byte if body else node.end_byte].decode()
        marks = [self.text(each.child_by_field_name("name")) for each in annotations]
        public = bool(child_of(listed, "public", "protected")) or (
            self._in_interface() and not child_of(listed, "private")
        )
        self.describe(index, header, self.comment_above(node), marks, public)
        if self._routes:
            for each in annotations:
                self._note_mapping(self._routes, index, each)
        return index

    def _in_interface(self) -> bool:
        return self.owner != NONE and self.facts.definitions[self.owner].role == "interface"

    def _type_parameters(self, node: Node) -> list[Ref]:
        variables: list[Ref] = []
        for each in operands(child_of(node, "type_parameters")):
            bounds = [self.visit(bound) for bound in operands(child_of(each, "type_bound"))]
            variables.append(self.out.add(TypeVariable(self.out.either(bounds))))
            name = self.text(child_of(each, "type_identifier"))
            self.out.bind(self.scope, name, variables[-1], spaces=TYPE)
        return variables

    def on_class_declaration(self, node: Node) -> None:
        if not (name := self.text(node.child_by_field_name("name"))):
            return
        out, index = self.out, self._define(node, name, "class", _ROLES[node.type])
        definition, cls = self.facts.definitions[index], out.add(Defined(index))
        self.declare(name, cls, TYPE, node.start_byte)
        if self.scope == 0 and self.members:
            out.bind(0, name, cls, spaces=TYPE)
        with self.block():
            definition.type_parameters = self._type_parameters(node)
            for clause in children_of(node, "superclass", "super_interfaces", "extends_interfaces"):
                relation = "implements" if clause.type == "super_interfaces" else "inherits"
                for base in operands(child_of(clause, "type_list") or clause):
                    definition.bases.append(Base(self.visit(base), first_line(base), relation))
            if definition.role == "enum":
                definition.bases.append(Base(out.builtin("Enum"), 0, ""))
            with self.class_body(index, cls):
                self.visit(node.child_by_field_name("body"))
                self._supply_members(node, definition.role, out.instance(cls))

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _supply(self, name: str, parameters: list[Parameter], returns: Ref) -> None:
        """A method that the compiler writes unless the class has its own."""
        bindings = self.facts.scopes[self.members].names.get(name, ())
        if not any(each.spaces & METHOD for each in bindings):
            self.declare(name, self.function(parameters, returns), METHOD)

    def _supply_members(self, node: Node, role: str, instance: Ref) -> None:
        if role == "enum":
            self._supply("values", [], self.out.builtin("_Array", instance))
            self._supply("valueOf", [Parameter("name")], instance)
        elif role == "record":
            with self.block():
                components = self.parameters(node.child_by_field_name("parameters"))
            for each in components:
                self.declare(each.name, each.type, VALUE)
                self._supply(each.name, [], each.type)
            self._supply(CONSTRUCTOR, components, UNKNOWN)
            self._supply("<components>", components, UNKNOWN)
        elif role == "interface" and len(abstract := self._abstract.get(self.owner, ())) == 1:
            self.declare(FUNCTIONAL_METHOD, self.out.add(Function(abstract[0])), METHOD)

    def _anonymous(self, body: Node, name: str, base: Ref) -> Ref:
        index, cls = self.anonymous_class(body, name)
        self.facts.definitions[index].bases.append(Base(base, first_line(body), ""))
        with self.class_body(index, cls):
            self.visit(body)
        return self.out.instance(cls)

    def on_object_creation_expression(self, node: Node) -> Ref:
        if (written := node.child_by_field_name("type")) is None:
            return UNKNOWN
        name, outer = self.simple_name(written), node.children[0]
        if outer.type == "new":
            cls = self.class_of(written)
        else:
            cls = self.out.member(self.visit(outer), name, TYPE)
        made = self.call(cls, name, written, self.arguments(node), self.type_arguments(written))
        body = child_of(node, "class_body")
        return self._anonymous(body, name, made) if body else made

    def on_enum_constant(self, node: Node) -> None:
        named = node.child_by_field_name("name")
        if named is None or self.owner == NONE:
            return
        cls = self.out.add(Defined(self.owner))
        self.declare(self.text(named), self.out.instance(cls), VALUE)
        self.implied_call(cls, self.arguments(node))
        if body := node.child_by_field_name("body"):
            self._anonymous(body, self.text(named), self.out.instance(cls))

    def _member(self, name: str, value: Ref, space: int, private: bool) -> None:
        if not private or self.owner == NONE:
            self.declare(name, value, space)
            return
        self.declare(name, value, PRIVATE[space])
        with_inherited = self.out.member(self.this, name, space | PRIVATE[space])
        self.out.bind(self.scope, name, with_inherited, spaces=space)

    def on_field_declaration(self, node: Node) -> None:
        self.visit(child_of(node, "modifiers"))
        modifiers, declared = self._modifiers(node), self.visit(node.child_by_field_name("type"))
        for each in node.children_by_field_name("declarator"):
            name, value = (
                self.text(each.child_by_field_name("name")),
                each.child_by_field_name("value"),
            )
            type_ = self.array_of(declared, each.child_by_field_name("dimensions"))
            self._member(name, type_, VALUE, "private" in modifiers)
            self.visit_as(value, type_)
            if self._routes and value is not None:
                self._routes.define_constant(self.owner, name, value)
            if self._has_lombok and self.owner != NONE:
                marks = modifiers.union(self.facts.definitions[self.owner].decorators)
                if marks & _LOMBOK_GETTERS:
                    self._supply(f"get{name[:1].upper()}{name[1:]}", [], type_)

    on_constant_declaration = on_field_declaration

    def on_method_declaration(self, node: Node) -> None:
        if not (name := self.text(node.child_by_field_name("name"))):
            return
        is_constructor = "constructor" in node.type
        index = self._define(node, name, "function", "constructor" if is_constructor else "method")
        modifiers, body = self._modifiers(node), node.child_by_field_name("body")
        private = "private" in modifiers and not is_constructor
        defined = self.out.add(Defined(index))
        self._member(CONSTRUCTOR if is_constructor else name, defined, METHOD, private)
        with self.function_body(index):
            type_parameters = self._type_parameters(node)
            written = node.child_by_field_name("type")
            self.returns = self.array_of(self.visit(written), child_of(node, "dimensions"))
            parameters = self.parameters(node.child_by_field_name("parameters"))
            signature = Signature(parameters, self.returns, type_parameters, self.text(written))
            self.visit(child_of(node, "throws"))
            self.visit(body)
        signatures = self.facts.definitions[index].signatures
        signatures.append(self.out.signature(signature))
        if body is None and name not in _METHODS_OF_OBJECT:
            self._abstract.setdefault(self.owner, []).append(signatures[-1])
        if name == "main" and "static" in modifiers:
            self.facts.is_script = True

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_block(self, node: Node) -> None:
        # An initializer block stands among members, but what it declares is local.
        members, self.members = self.members, NONE
        self.visit_block(node)
        self.members = members

    def _note_mapping(self, routes: SpringRoutes, index: int, annotation: Node) -> None:
        name = self.simple_name(annotation.child_by_field_name("name"))
        if name not in MAPPINGS:
            return
        arguments: dict[str, list[Node]] = {}
        for each in operands(annotation.child_by_field_name("arguments")):
            key = self.text(each.child_by_field_name("key")) or "value"
            value = each.child_by_field_name("value") or each
            is_array = value.type == "element_value_array_initializer"
            arguments[key] = operands(value) if is_array else [value]
        routes.note(index, name, arguments, (first_line(annotation), last_line(annotation)))

    def _constant(self, node: Node) -> str | list[Node] | None:
        if node.type == "string_literal":
            return self.text(node).strip('"')
        return operands(node) if node.type == "binary_expression" else None
