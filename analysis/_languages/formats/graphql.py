"""GraphQL: types, the fields of the root types as endpoints, and clients' operations."""

import re

from tree_sitter import Node

from ..._facts.model import NONE
from ..._lowering.syntax import child_of, children_of, first_line, lines_of
from .imports import Find
from .outline import Outline, listed
from .walker import FormatWalker

_NAMESPACE = "graphql"
_IMPORT = re.compile(r"""#\s*import\s[^"']*["']([^"']+)["']""")
_ROLES = {
    "enum": "enum",
    "input": "input type",
    "interface": "interface",
    "object": "type",
    "scalar": "scalar",
    "union": "union",
}
_BUILT_IN = frozenset({"Boolean", "Float", "ID", "Int", "String"})
_BODIES = ("fields_definition", "input_fields_definition", "enum_values_definition")
_MEMBERS = ("field_definition", "input_value_definition", "enum_value_definition")
_ROOT = re.compile(r"\b(query|mutation|subscription)\s*:\s*(\w+)")
_SCHEMA = re.compile(r"^(?:extend )?schema\b[^{}\n]*\{([^{}]*)\}", re.MULTILINE)


def read(outline: Outline, text: str) -> None:
    _GraphQLWalker(outline, text).read("graphql")


class _GraphQLWalker(FormatWalker):
    def __init__(self, outline: Outline, text: str) -> None:
        super().__init__(outline, text)
        self._roots = {"Query": "query", "Mutation": "mutation", "Subscription": "subscription"}
        for block in _SCHEMA.findall(text):
            self._roots |= {name: operation for operation, name in _ROOT.findall(block)}
        self._operation = ""
        """Inside a root type, and in an operation's outermost selection: which root it is."""

    def on_comment(self, node: Node) -> None:
        if found := _IMPORT.match(self.text(node)):
            file = self.outline.find(Find.BESIDE, found[1])
            self.outline.include(found[1], file, first_line(node))

    def on_object_type_definition(self, node: Node) -> None:
        name, role = self.child_text(node, "name"), _ROLES[node.type.partition("_")[0]]
        body = child_of(node, *_BODIES)
        members = [
            self.child_text(each, "name") or self.child_text(each, "enum_value")
            for each in children_of(body, *_MEMBERS)
        ]
        header = f"{name} {{{listed(members)}}}" if members else ""
        self._operation = self._roots.get(name, "")
        if node.type.endswith("_extension"):
            part = self._part(node, name, "schema", f"GraphQL {role} extension", header)
            self._refer("depends_on", part, name, node)
        else:
            part = self._part(node, name, "schema", f"GraphQL {role}", header, shared_as=name)
            if part != NONE:
                value = self.outline.value_of(part)
                self.outline.link("defines_schema", NONE, value, first_line(node))
        self._operation = ""

    on_interface_type_definition = on_union_type_definition = on_object_type_definition
    on_enum_type_definition = on_scalar_type_definition = on_object_type_definition
    on_input_object_type_definition = on_object_type_extension = on_object_type_definition
    on_interface_type_extension = on_union_type_extension = on_object_type_definition
    on_input_object_type_extension = on_enum_type_extension = on_object_type_definition

    def on_field_definition(self, node: Node) -> None:
        if not self._operation:
            self.visit_children(node)
            return
        name = self.child_text(node, "name")
        inputs = children_of(child_of(node, "arguments_definition"), "input_value_definition")
        arguments = listed([self.child_text(each, "name") for each in inputs])
        header = f"{name}({arguments}): {self.child_text(node, 'type')}".replace("()", "")
        role, shared_as = f"GraphQL {self._operation}", f"{self._operation} {name}"
        self._part(node, name, "endpoint", role, header, shared_as)

    def on_operation_definition(self, node: Node) -> None:
        self._operation = self.child_text(node, "operation_type") or "query"
        name = self.child_text(node, "name")
        self._part(node, name, "schema", f"GraphQL {self._operation} operation")
        self._operation = ""

    def on_fragment_definition(self, node: Node) -> None:
        name = self.child_text(node, "fragment_name")
        self._part(node, name, "schema", "GraphQL fragment", shared_as=f"...{name}")

    def on_field(self, node: Node) -> None:
        operation, self._operation = self._operation, ""
        if operation:
            name = f"{operation} {self.child_text(node, 'name')}"
            self._refer("depends_on", self.definition, name, node)
        self.visit_children(node)
        self._operation = operation

    def on_fragment_spread(self, node: Node) -> None:
        name = f"...{self.child_text(node, 'fragment_name')}"
        self._refer("depends_on", self.definition, name, node)

    def on_named_type(self, node: Node) -> None:
        if self.text(node) not in _BUILT_IN:
            self._refer("depends_on", self.definition, self.text(node), node)

    def on_implements_interfaces(self, node: Node) -> None:
        for each in node.named_children:
            if each.type == "named_type":
                self._refer("implements", self.definition, self.text(each), each)
            else:
                self.visit(each)

    def _refer(self, edge_type: str, source: int, name: str, node: Node) -> None:
        target = self.outline.shared(_NAMESPACE, name)
        self.outline.link(edge_type, source, target, first_line(node))

    def _part(
        self, node: Node, name: str, kind: str, role: str, header: str = "", shared_as: str = ""
    ) -> int:
        """Define a part and read what is inside it. What has no name belongs to the file."""
        outline, part = self.outline, self.definition
        if name:
            doc = self.child_text(node, "description").strip('"').strip()
            part = outline.part(name, kind, role, lines_of(node), header, doc, self.definition)
            if shared_as:
                outline.share(_NAMESPACE, shared_as, outline.value_of(part))
        self.visit_inside(part, node)
        return part
