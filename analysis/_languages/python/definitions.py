"""Python's functions and classes."""

from inspect import cleandoc

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Receiver,
    Ref,
    TypeOf,
)
from ..._facts.model import END, NONE, Base, Parameter, Signature
from ..walker import first_line, last_line
from .annotations import operands
from .routes import RouteWalker

_ENUM_BASES = ("Enum", "Flag", "Choices")
_COMPOUND = frozenset(
    {"block", "class_definition", "decorated_definition", "function_definition", "for_statement"}
    | {"if_statement", "match_statement", "try_statement", "while_statement", "with_statement"}
)
_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


class DefinitionWalker(RouteWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._receivers: dict[int, Ref] = {}
        self.enum_member: Ref = UNKNOWN
        """In an enum's body: what each assignment there makes."""

    def docstring(self, body: Node | None) -> str:
        first = next((c for c in body.named_children if not c.is_extra), None) if body else None
        if first is not None and first.type == "expression_statement":
            first = first.child(0)
        return cleandoc(self.string_value(first)) if first else ""

    def on_decorated_definition(self, node: Node) -> None:
        *decorators, inner = operands(node)
        self._definition(inner, node, [d for each in decorators for d in operands(each)[:1]])

    def on_function_definition(self, node: Node) -> None:
        self._definition(node, node, [])

    on_class_definition = on_function_definition

    def _definition(self, node: Node, whole: Node, decorators: list[Node]) -> None:
        name, body = self.text(node.child_by_field_name("name")), node.child_by_field_name("body")
        if not name or body is None:
            self.visit_children(node)
            return
        kind = "class" if node.type == "class_definition" else "function"
        colon = next((each for each in node.children if each.type == ":"), body)
        index = self.out.define(
            name,
            kind,
            kind,
            parent=self.definition,
            scope=self.scope,
            lines=(first_line(whole), _last_code_line(node, self.source)),
            header=self.header(node, colon),
            doc=self.docstring(body) or self.comment_above(whole),
        )
        outer, self.definition = self.definition, index
        names = [self._decorator(each) for each in decorators]
        self.facts.definitions[index].decorators += names
        marks = {each.rpartition(".")[2] for each in names}
        value = self.out.add(Defined(index))
        if kind == "class":
            self._class(node, body, value)
        else:
            self._function(node, body, marks)
        self.definition = outer
        for decorator in decorators:
            self.route_by_decorator(decorator, value)
        if any(mark.endswith("property") for mark in marks):
            self.facts.definitions[index].role = "property"
            value = self.out.add(Call(value))
        if not marks & {"setter", "deleter"}:
            self.bind(name, value, whole.end_byte, ANY if kind == "class" else VALUE)

    def _decorator(self, node: Node) -> str:
        value = self.visit(node)
        if node.type != "call":
            self.out.call(Call(value), self.last_name(node), self.definition, last_line(node))
        named = node.named_children[0] if node.type == "call" else node
        return self.text(named) if self.last_name(named) and "(" not in self.text(named) else ""

    def _with_type_parameters(self, node: Node) -> list[Ref]:
        """Open the scope that `def f[T]` or `class A[T]` puts around the definition."""
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return []
        self.scope = self.out.scope(self.scope)
        variables = self.declare_type_parameters(listed)
        self.outer_scope = self.out.scope(self.outer_scope)
        self.facts.scopes[self.outer_scope].names = self.facts.scopes[self.scope].names
        return variables

    def _function(self, node: Node, body: Node, marks: set[str]) -> None:
        out, definition = self.out, self.facts.definitions[self.definition]
        around = (self.scope, self.outer_scope, self.class_members, self.rebound)
        saved = (self.receiver, self.results, self.yields, self.sent, self.branch_end)
        type_parameters = self._with_type_parameters(node)
        parameters = self.parameters(node.child_by_field_name("parameters"))
        declared = node.child_by_field_name("return_type")
        returns, members = self.annotation(declared), self.class_members
        self.enter(out.scope(self.outer_scope, deferred=True, hoists=True))
        self.results, self.yields, self.branch_end = [], [], END
        self.sent = out.member(returns, "_sent")
        if self.receiver and any(each.name == self.receiver[0] for each in parameters):
            self.receiver = None
        if members != NONE:
            if definition.role == "function":
                definition.role = "constructor" if definition.name == "__init__" else "method"
            if parameters and "staticmethod" not in marks and not parameters[0].variadic:
                on_class = "classmethod" in marks or definition.name in _IMPLICIT_CLASS_METHODS
                self._bind_receiver(parameters.pop(0), members, on_class)
        for each in parameters:
            value = each.type
            if each.variadic:  # Iterating `*args` gives what indexing `**kwargs` does.
                value = value and out.builtin("dict", value, value)
            out.bind(self.scope, each.name, value, declared=bool(value))
        self.visit_children(body)
        if declared is None:
            returns = out.either(self.results)
            if self.yields:
                returns = out.builtin("_Iterator", out.either(self.yields))
        if marks & {"contextmanager", "asynccontextmanager"}:
            returns = out.builtin("_ContextManager", self.element(returns))
        signature = Signature(parameters, returns, type_parameters, self.text(declared))
        definition.signatures.append(out.signature(signature))
        self.receiver, self.results, self.yields, self.sent, self.branch_end = saved
        self.constants = {}
        self.leave(around)

    def _bind_receiver(self, parameter: Parameter, members: int, on_class: bool) -> None:
        if members not in self._receivers:
            self._receivers[members] = self.out.add(Receiver(self.own_class))
        value = self._receivers[members]
        self.constants = {} if on_class else {parameter.name: value}
        self.out.bind(
            self.scope, parameter.name, self.out.add(TypeOf(value)) if on_class else value
        )
        self.receiver = (parameter.name, members)

    def _class(self, node: Node, body: Node, cls: Ref) -> None:
        out, definition = self.out, self.facts.definitions[self.definition]
        around = (self.scope, self.outer_scope, self.class_members, self.rebound)
        saved = (self.own_class, self.enum_member, self.branch_end)
        definition.type_parameters = self._with_type_parameters(node)
        listed = node.child_by_field_name("superclasses")
        for base in operands(listed) if listed else ():
            self._base(base)
        enclosing = self.outer_scope
        self.enter(out.scope(enclosing))
        self.outer_scope = enclosing
        self.class_members = definition.members = out.scope()
        self.own_class, self.branch_end = cls, END
        self.enum_member = out.instance(cls) if definition.role == "enum" else UNKNOWN
        self.visit_children(body)
        self.own_class, self.enum_member, self.branch_end = saved
        self.leave(around)

    def _base(self, node: Node) -> None:
        definition = self.facts.definitions[self.definition]
        named, *arguments = operands(node) if node.type == "subscript" else [node]
        name, value = self.last_name(named), self.visit(named)
        types = [self.annotation(each) for each in arguments]
        if name in ("Generic", "Protocol"):
            definition.type_parameters[:0] = types
        else:
            definition.type_parameters += types
        if name == "Protocol":
            definition.role = "protocol"
        elif name.endswith(_ENUM_BASES):
            definition.role = "enum"
        if value:
            definition.bases.append(Base(self.out.instance(value, types), first_line(node)))


def _last_code_line(node: Node, source: bytes) -> int:
    """The grammar counts comments that follow a block as part of it."""
    end = node.end_byte
    if source[source.rfind(b"\n", 0, end) + 1 : end].lstrip()[:1] not in (b"", b"#", b"\\"):
        return last_line(node)
    while node.type in _COMPOUND or node.type.endswith("_clause"):
        count = node.child_count
        children = (node.child(index) for index in reversed(range(count)))
        last = next((child for child in children if child and not child.is_extra), None)
        if last is None:
            break
        node = last
    return last_line(node)
