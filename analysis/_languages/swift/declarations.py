"""Swift's types, extensions, functions and properties."""

from dataclasses import dataclass

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TRAILING,
    TYPE,
    UNKNOWN,
    VALUE,
    Alias,
    Defined,
    Function,
    ModuleNamed,
    Receiver,
    Record,
    Ref,
    TypeVariable,
)
from ..._facts.model import NONE, Base, Extension, FileFacts, Import, Parameter, Signature
from ..walker import comment_text, first_line, last_line, parse
from .expressions import ADDED_INIT, NO_LABEL, labelled
from .imports import OWN_MODULE, TOP_LEVEL
from .repair import repaired
from .statements import StatementWalker, payload_name
from .types import ORIGIN, child_of_type, outside_name, parts, types_in

_FILE_ONLY = frozenset({"private", "fileprivate"})
_PUBLIC = frozenset({"public", "open", "package"})
_ENTRY_POINTS = frozenset({"main", "UIApplicationMain", "NSApplicationMain"})
_RAW_TYPES = frozenset({"String", "Int", "Double"})
_KEYWORD_NAMED = {"init": "constructor", "deinit": "method", "subscript": "subscript"}


@dataclass(frozen=True)
class _Body:
    """The body of a type, or of an extension of the type `extended`, read in `scope`."""

    scope: int
    members: int
    extended: str = ""
    owner: Ref = UNKNOWN


class DeclarationWalker(StatementWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._shared = self.facts.namespaces[TOP_LEVEL] = self.out.scope()
        self._module_names = self.facts.scopes[0].parent = self.out.scope()
        self.out.open(0, self.out.add(ModuleNamed(OWN_MODULE)))
        self.out.open(0, self.out.add(Record(self._shared)))  # The prelude is in no module.
        self._body = _Body(NONE, NONE)
        self._comments: list[Node] = []

    def on_source_file(self, node: Node) -> None:
        self._members(node)
        # Files of one module import nothing from each other, so uses stand in for imports.
        if not self.facts.imports:
            self.facts.imports.append(Import("Swift", [], 1, []))
        self.facts.imports[0].targets += self.used.values()

    def _members(self, node: Node | None) -> None:
        comments: list[Node] = []
        previous_line = 0
        for each in node.named_children if node else ():
            if comments and first_line(each) > last_line(comments[-1]) + 1:
                comments = []
            if "comment" not in each.type:
                self._comments, comments, previous_line = comments, [], last_line(each)
                self.visit(each)
            elif first_line(each) != previous_line:
                comments.append(each)

    def on_import_declaration(self, node: Node) -> None:
        names = [self.word(each) for each in parts(child_of_type(node, "identifier"))]
        if names:
            module = self.out.add(ModuleNamed(names[0]))
            self.out.bind(self._module_names, names[0], module, spaces=TYPE)
            self.out.open(0, module)
            self.facts.imports.append(Import(names[0], names[1:], first_line(node), []))

    def _modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in parts(child_of_type(node, "modifiers"))}

    def _home(self, node: Node) -> int:
        """The scope that a declaration's name goes in."""
        if self.scope == self._body.scope:
            return self._body.members
        is_shared = self.scope == 0 and _FILE_ONLY.isdisjoint(self._modifiers(node))
        return self._shared if is_shared else self.scope

    def _define(self, node: Node, name: str, kind: str, role: str, body: Node | None) -> int:
        in_type = self.scope == self._body.scope
        comments, self._comments = self._comments, []
        texts = (comment_text(self.text(each)) for each in comments)
        index = self.out.define(
            name,
            kind,
            role,
            parent=self.definition,
            # Overloads in all of this file's extensions of it are one definition.
            scope=0 if in_type else self.scope,
            lines=(first_line(node), last_line(node)),
            header=self.header(node, body),
            doc="\n".join(each for each in texts if not each.startswith("MARK:")),
            qualifier=self._body.extended if in_type else "",
        )
        definition = self.facts.definitions[index]
        definition.owner = self._body.owner if in_type else UNKNOWN
        attributes = parts(child_of_type(node, "modifiers"))
        named = (child_of_type(each, "user_type") for each in attributes)
        definition.decorators += [self.text(each) for each in named if each]
        if self.scope == 0 and not _PUBLIC.isdisjoint(self._modifiers(node)):
            definition.exported = True
            self.facts.exports.append(name)
        self.facts.is_script |= not _ENTRY_POINTS.isdisjoint(definition.decorators)
        return index

    def on_class_declaration(self, node: Node) -> None:
        out, field = self.out, node.child_by_field_name
        role, name = self.text(field("declaration_kind")), self.word(field("name"))
        if role == "extension":
            self._extension(node)
            return
        if not name:
            return
        index = self._define(node, name, "class", role, field("body"))
        definition, cls = self.facts.definitions[index], out.add(Defined(index))
        out.bind(self._home(node), name, cls, spaces=TYPE)
        around = (self.scope, self.definition)
        variables, self.definition = self.generics(node), index
        definition.members, definition.type_parameters = out.scope(), [*variables.values()]
        for each, variable in variables.items():  # Extensions see them too.
            out.bind(definition.members, each, variable, spaces=TYPE)
        definition.bases = self._bases(node)
        self._read_body(
            node, out.add(Receiver(cls)), _Body(out.scope(self.scope), definition.members)
        )
        self.scope, self.definition = around

    on_protocol_declaration = on_class_declaration

    def _bases(self, node: Node) -> list[Base]:
        listed = (each for each in parts(node) if each.type == "inheritance_specifier")
        return [
            Base(self.type_in(each), first_line(each))
            for each in listed
            if self.text(each) not in _RAW_TYPES
        ]

    def _extension(self, node: Node) -> None:
        out, written = self.out, node.child_by_field_name("name")
        target = self.type(written)
        names = [self.word(each) for each in parts(written) if each.type == "type_identifier"]
        if not names:
            names = ["Dictionary" if written and written.type == "dictionary_type" else "Array"]
        bases = self._bases(node)
        body = _Body(out.scope(self.scope), out.scope(), ".".join(names), target)
        self.facts.extensions.append(Extension(names[-1], target, body.members, NONE, bases))
        constraints = self.constraints(node)
        # Of a type from outside the project, only what extensions add is known.
        added = out.scope()
        for each in (out.add(Record(body.members)), *(base.type for base in bases)):
            out.open(added, each)
        out.bind(self._shared, outside_name(body.extended), out.add(Record(added)), spaces=TYPE)
        own = out.first_of(out.add(Receiver(target)), out.add(Record(added)))
        receiver = out.either([own, *constraints.pop("Self", ())])
        for name, bounds in constraints.items():
            out.bind(body.scope, name, out.either(bounds), spaces=TYPE)
        self._read_body(node, receiver, body)

    def _read_body(self, node: Node, receiver: Ref, body: _Body) -> None:
        saved = (self.scope, self.type_scope, self.receiver, self._body)
        self.scope, self.type_scope, self.receiver, self._body = (
            body.scope,
            body.scope,
            receiver,
            body,
        )
        self.out.bind(body.scope, "Self", receiver, spaces=TYPE)
        self.out.open(body.scope, receiver)
        self._members(node.child_by_field_name("body"))
        self.scope, self.type_scope, self.receiver, self._body = saved

    def on_enum_entry(self, node: Node) -> None:
        """A case is a value of its enum, or a function that makes one."""
        if self.scope != self._body.scope:
            return
        name = ""
        for each in parts(node):
            if each.type == "simple_identifier":
                name = self.word(each)
                self.out.bind(self._body.members, name, self.receiver, spaces=VALUE)
            elif each.type == "enum_type_parameters":
                types = [self.type(written) for written in types_in(each)]
                signature = Signature([Parameter("", value) for value in types], self.receiver)
                maker = self.out.add(Function(self.out.signature(signature)))
                self.out.bind(self._body.members, name, maker, each.start_byte, spaces=VALUE)
                for position, value in enumerate(types):
                    self.out.bind(
                        self._body.members, payload_name(name, position), value, spaces=VALUE
                    )

    def on_typealias_declaration(self, node: Node) -> None:
        outer, name = self.scope, self.word(child_of_type(node, "type_identifier"))
        variables, value = tuple(self.generics(node).values()), self.type_in(node)
        self.scope = outer
        alias = self.out.add(Alias(variables, value)) if variables else value
        self._bind_with_origin(self._home(node), name, alias, TYPE)

    def on_associatedtype_declaration(self, node: Node) -> None:
        name = self.word(child_of_type(node, "type_identifier"))
        variable = self.out.add(TypeVariable(self.type_in(node)))
        self.out.bind(self._home(node), name, variable, spaces=TYPE)

    def _bind_with_origin(self, scope: int, name: str, value: Ref, spaces: int) -> None:
        self.out.bind(scope, name, value, spaces=spaces)
        self.out.bind(scope, name, self.out.add(Record(scope)), spaces=ORIGIN)

    def on_function_declaration(self, node: Node) -> None:
        out, keyword = self.out, node.type.removesuffix("_declaration")
        name = keyword if keyword in _KEYWORD_NAMED else self.word(node.child_by_field_name("name"))
        if not name:
            return
        body, home = child_of_type(node, "function_body", "computed_property"), self._home(node)
        in_type = self.scope == self._body.scope
        role = _KEYWORD_NAMED.get(keyword, "method" if in_type else "function")
        index = self._define(node, name, "function", role, body)
        around = (self.scope, self.definition, self.returns)
        variables, self.definition = self.generics(node), index
        self.enter_block()
        self.returns = self.receiver if keyword == "init" else self.type_in(node)
        parameters, first_labels = self._parameters(node)
        written = self.text(next(reversed(types_in(node)), None))
        signature = Signature(parameters, self.returns, [*variables.values()], written)
        self.facts.definitions[index].signatures.append(out.signature(signature))
        stems = [name, ADDED_INIT] if keyword == "init" and self._body.extended else [name]
        function = out.add(Defined(index))
        for each in (name, *(labelled(stem, label) for stem in stems for label in first_labels)):
            out.bind(home, each, function, spaces=METHOD)
        self._accessors(body, self.returns)
        self.scope, self.definition, self.returns = around

    on_protocol_function_declaration = on_init_declaration = on_function_declaration
    on_deinit_declaration = on_subscript_declaration = on_function_declaration

    def _parameters(self, node: Node) -> tuple[list[Parameter], list[str]]:
        """Bind the parameters, and give them with the labels that a call could start with."""
        parameters: list[Parameter] = []
        for position, each in enumerate(node.children):
            if node.field_name_for_child(position) == "default_value" and parameters:
                parameters[-1].optional = True
                self.visit_expecting(each, parameters[-1].type)
            elif each.type == "parameter":
                names = [self.word(n) for n in parts(each) if n.type == "simple_identifier"] or [""]
                value, variadic = self.type_in(each), each.children[-1].type == "..."
                held = self.out.builtin("Array", value) if variadic else value
                self.bind_variable(names[-1], held, each.end_byte)
                label = names[-1] if names[0] == NO_LABEL else names[0]
                parameters.append(Parameter(label, value, False, variadic))
        listed = (each for each in node.children if each.type == "parameter")
        labels: list[str] = []
        for parameter, each in zip(parameters, listed, strict=True):
            labels.append(self.word(child_of_type(each, "simple_identifier")))
            if not (parameter.optional or parameter.variadic):
                break
        else:
            labels.append("")
        return parameters, list(dict.fromkeys([*labels, TRAILING] if parameters else labels))

    def _accessors(self, node: Node | None, value: Ref) -> None:
        """Read a function's body, or a property's getter, setter and observers."""
        for each in parts(node):
            if each.type == "statements":
                self.visit_expecting(each, value)
            elif body := child_of_type(each, "statements"):
                outer = self.enter_block()
                given = self.word(child_of_type(each, "simple_identifier"))
                for name in [given] if given else ["newValue", "oldValue"]:
                    self.bind_variable(name, value, 0)
                self.visit_expecting(body, value)
                self.scope = outer

    def on_property_declaration(self, node: Node) -> None:
        """One declaration may hold several variables, each a pattern and what follows it."""
        groups: list[list[Node]] = []
        for each in parts(node):
            if each.type == "pattern":
                groups.append([])
            if groups:
                groups[-1].append(each)
        for pattern, *rest in groups:
            self._property(node, pattern, rest)

    on_protocol_property_declaration = on_property_declaration

    def _property(self, node: Node, pattern: Node, rest: list[Node]) -> None:
        name, home = self.word(child_of_type(pattern, "simple_identifier")), self._home(node)
        is_local = self.scope in self.local_scopes
        around = (self.definition, self.returns)
        accessors = ("computed_property", "willset_didset_block")
        code = next((each for each in rest if each.type in accessors), None)
        if code is not None and name and not is_local:
            self.definition = self._define(node, name, "function", "property", code)
        declared = value = UNKNOWN
        for each in rest:
            if each.type == "type_annotation":
                declared = self.type_in(each)
            elif each is code:
                self.returns = declared or value
                self._accessors(code, self.returns)
            elif each.type != "protocol_property_requirements":
                value = self.visit_expecting(each, declared)
        self.definition, self.returns = around
        if is_local or not name:
            self.bind_pattern(pattern.children, declared or value, node.end_byte, binds=True)
        else:
            self._bind_with_origin(home, name, declared or value, VALUE)


def extract(text: str, path: str) -> FileFacts:
    walker = DeclarationWalker(text)
    return walker.extract(parse("swift", repaired(walker.source)))
