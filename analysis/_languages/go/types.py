"""Go's types and signatures, lowered to the instances they describe."""

from collections import defaultdict

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Defined,
    Function,
    Record,
    Ref,
    Tuple,
    TypeVariable,
)
from ..._facts.model import NONE, Base, Parameter, Signature
from ..walker import Walker, first_line, last_line

CALL_MEMBER = "_call"
UNDERLYING_MEMBER = "_underlying"

NAMES = VALUE | TYPE
"""Go has one name space. The third is left to say which file declares a name."""


class TypeWalker(Walker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.package = self.out.scope()
        """The names that this file adds to its package."""
        self.file_scope = 0
        self.qualified: dict[str, set[str]] = defaultdict(set)
        """For each name that may be an imported package, the members taken from it."""
        self.unqualified: set[str] = set()
        self.standard: dict[str, str] = {}
        """Imported standard packages that the prelude describes, by their name here."""

    def local(self, name: str) -> Ref | None:
        """What a name is bound to in the functions around this place, if it is."""
        index = self.scope
        while index not in (self.file_scope, NONE):
            scope = self.facts.scopes[index]
            if bindings := scope.names.get(name):
                return bindings[0].value
            index = scope.parent
        return None

    def on_identifier(self, node: Node) -> Ref:
        self.unqualified.add(self.text(node))
        return self.name(node, NAMES)

    on_type_identifier = on_identifier

    def on_selector_expression(self, node: Node) -> Ref:
        return self._select(node.child_by_field_name("operand"), node.child_by_field_name("field"))

    def on_qualified_type(self, node: Node) -> Ref:
        return self._select(node.child_by_field_name("package"), node.child_by_field_name("name"))

    def _select(self, operand: Node | None, field: Node | None) -> Ref:
        name = self.text(field)
        if operand is None or operand.type not in ("identifier", "package_identifier"):
            return self.out.member(self.visit(operand), name, NAMES)
        if self.local(qualifier := self.text(operand)) is None:
            if qualifier in self.standard:
                return self.out.add(Builtin(f"{self.standard[qualifier]}_{name}"))
            self.qualified[qualifier].add(name)
        return self.out.member(self.on_identifier(operand), name, NAMES)

    def type_of(self, node: Node | None) -> Ref:
        """A pointer is the same as what it points to, since selectors look through it."""
        return UNKNOWN if node is None else self.descend(TypeWalker._type_of, node)

    def _type_of(self, node: Node) -> Ref:
        out, field = self.out, node.child_by_field_name
        match node.type:
            case "type_identifier" | "qualified_type" | "identifier" | "selector_expression":
                return out.instance(self.visit(node))
            case "generic_type":
                arguments = self.type_arguments(field("type_arguments"))
                return out.instance(self.visit(field("type")), arguments)
            case "slice_type" | "array_type" | "implicit_length_array_type":
                self.visit(field("length"))
                return out.builtin("_slice", self.type_of(field("element")))
            case "map_type":
                return out.builtin("_map", self.type_of(field("key")), self.type_of(field("value")))
            case "channel_type":
                return out.builtin("_chan", self.type_of(field("value")))
            case "function_type":
                return out.add(Function(out.signature(self.signature(node))))
            case "struct_type" | "interface_type":
                members = out.scope()
                for base in self.declare_members(node, members, NONE):
                    out.open(members, base.type)
                return out.add(Record(members))
            case "pointer_type" | "parenthesized_type" | "negated_type" | "unary_expression":
                return self.type_of(next(iter(parts(node)), None))
            case "type_elem" | "type_constraint" if len(options := parts(node)) == 1:
                return self.type_of(options[0])
        return self.visit(node) and UNKNOWN

    def type_arguments(self, node: Node | None) -> tuple[Ref, ...]:
        return tuple(self.type_of(each) for each in parts(node))

    def declare_members(self, node: Node, members: int, owner: int) -> list[Base]:
        """Bind a struct's fields or an interface's methods, and give back what it embeds."""
        embedded: list[Base] = []
        is_struct = node.type == "struct_type"
        for member in parts(node.named_children[-1] if is_struct and parts(node) else node):
            if member.type == "method_elem":
                self._interface_method(member, members, owner)
                continue
            written = member.child_by_field_name("type") if is_struct else member
            value, names = self.type_of(written), member.children_by_field_name("name")
            for name in names:
                self.out.bind(members, self.text(name), value)
            if value and not names:
                embedded.append(Base(value, first_line(member)))
                if is_struct:
                    self.out.bind(members, self.last_name(written), value)
        return embedded

    def _interface_method(self, node: Node, members: int, owner: int) -> None:
        out, name = self.out, self.text(node.child_by_field_name("name"))
        signature = out.signature(self.signature(node))
        if owner == NONE or not name:
            out.bind(members, name, out.add(Function(signature)))
            return
        index = out.define(
            name,
            "function",
            "method",
            parent=owner,
            scope=members,
            lines=(first_line(node), last_line(node)),
            header=self.text(node),
            doc=self.doc(node),
        )
        self.facts.definitions[index].signatures.append(signature)
        self.facts.definitions[index].exported = name[0].isupper()
        out.bind(members, name, out.add(Defined(index)))

    def signature(self, node: Node, body_scope: int = NONE) -> Signature:
        """A function's signature. Its parameters and named results are bound in `body_scope`."""
        parameters = self.parameters(node.child_by_field_name("parameters"))
        result = node.child_by_field_name("result")
        if result is not None and result.type == "parameter_list":
            results = self.parameters(result)
        else:
            results = [Parameter("", self.type_of(result))]
        types = tuple(each.type for each in results)
        returns = types[0] if len(types) == 1 else self.out.add(Tuple(types))
        for each in (*parameters, *results) if body_scope != NONE else ():
            if each.name:
                value = self.out.builtin("_slice", each.type) if each.variadic else each.type
                self.out.bind(body_scope, each.name, value, node.start_byte)
        return Signature(parameters, returns, return_text=self.text(result))

    def parameters(self, node: Node | None) -> list[Parameter]:
        found: list[Parameter] = []
        for each in parts(node):
            value = self.type_of(each.child_by_field_name("type"))
            variadic = each.type == "variadic_parameter_declaration"
            names = [self.text(name) for name in each.children_by_field_name("name")]
            found += [Parameter(name, value, variadic=variadic) for name in names or [""]]
        return found

    def declare_type_parameters(self, node: Node | None) -> list[Ref]:
        """Bind the parameters of `[K comparable, V Shape]` in the current scope."""
        variables: list[Ref] = []
        for each in parts(node):
            bound = self.type_of(each.child_by_field_name("type"))
            for name in each.children_by_field_name("name"):
                variables.append(self.out.add(TypeVariable(bound)))
                self.out.bind(self.scope, self.text(name), variables[-1])
        return variables

    def last_name(self, node: Node | None) -> str:
        """`T`, for `T`, `p.T`, `*T` and `T[A]` alike."""
        while node is not None and not node.type.endswith("identifier"):
            if node.type in ("selector_expression", "qualified_type"):
                node = node.named_children[-1]
            elif node.type in _WRAPPERS:
                node = next(iter(parts(node)), None)
            else:
                return ""
        return self.text(node)

    def doc(self, node: Node) -> str:
        """The comment above a declaration, less any directives to the compiler."""
        lines = self.comment_above(node).split("\n")
        return "\n".join(line for line in lines if not line.startswith(_DIRECTIVES)).strip()


_DIRECTIVES = ("go:", "+build ", "nolint:", "lint:")
_WRAPPERS = frozenset(
    {
        "generic_type",
        "index_expression",
        "parenthesized_expression",
        "parenthesized_type",
        "pointer_type",
        "type_instantiation_expression",
    }
)


def parts(node: Node | None) -> list[Node]:
    """A node's named children, without the comments among them."""
    return [] if node is None else [c for c in node.named_children if c.type != "comment"]
