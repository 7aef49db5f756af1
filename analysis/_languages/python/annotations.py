"""Python's type annotations, lowered to the instances they describe."""

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    Function,
    Name,
    Receiver,
    Ref,
    Tuple,
    TypeOf,
    TypeVariable,
)
from ..._facts.model import END, Parameter, Signature
from ..walker import Walker, parse

# Forms from `typing` that mean their first argument, or their last, as far as members go.
_WRAPPERS = frozenset(
    {"Annotated", "Awaitable", "ClassVar", "Final", "InitVar", "NotRequired", "Required"}
)
_MAX_QUOTED_LENGTH = 1000


class AnnotationWalker(Walker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.own_class: Ref = UNKNOWN

    def annotation(self, node: Node | None) -> Ref:
        return UNKNOWN if node is None else self.descend(AnnotationWalker._annotation, node)

    def _annotation(self, node: Node) -> Ref:
        parts = operands(node)
        match node.type:
            case "type" | "parenthesized_expression" | "module" | "expression_statement":
                return self.annotation(parts[0]) if parts else UNKNOWN
            case "identifier" | "attribute" | "member_type":
                if self.last_name(node) == "Self" and self.own_class:
                    return self.out.add(Receiver(self.own_class))
                return self.out.instance(self.type_name(node))
            case "binary_operator" | "union_type" | "tuple":
                return self.out.either([self.annotation(part) for part in parts])
            case "subscript":
                return self._generic(parts[0], parts[1:])
            case "generic_type":
                return self._generic(parts[0], operands(parts[-1]))
            case "string":
                return self._quoted(node)
            case "call":
                self.visit(node)
        return UNKNOWN

    def _quoted(self, node: Node) -> Ref:
        quoted = self.string_value(node).strip().encode()
        if len(quoted) > _MAX_QUOTED_LENGTH:
            return UNKNOWN
        # Calls inside the quotes never run, and their positions are not the file's.
        source, sites = self.source, len(self.facts.sites)
        self.source = quoted
        root = parse("python", quoted)
        value = UNKNOWN if root.has_error else self.annotation(root)
        self.source = source
        del self.facts.sites[sites:]
        return value

    def type_name(self, node: Node) -> Ref:
        """Annotations may refer forward, so names in them are seen as they finally are."""
        return self.descend(AnnotationWalker._type_name, node)

    def _type_name(self, node: Node) -> Ref:
        if node.type == "identifier":
            return self.out.add(Name(self.text(node), self.scope, END, TYPE))
        parts = operands(node)
        if node.type in ("attribute", "member_type"):
            return self.out.member(self.type_name(parts[0]), self.text(parts[-1]), TYPE)
        return self.type_name(parts[0]) if node.type == "type" and parts else UNKNOWN

    def _generic(self, base: Node, parts: list[Node]) -> Ref:
        out, form = self.out, self.last_name(base)
        if form == "Literal" or not parts:
            return UNKNOWN
        if form == "Callable":
            return self._callable(parts)
        arguments = [self.annotation(part) for part in parts]
        if form in ("Optional", "Union"):
            return out.either(arguments)
        if form in _WRAPPERS:
            return arguments[0]
        if form == "Coroutine":
            return arguments[-1]
        if form in ("Type", "type"):
            return out.add(TypeOf(arguments[0]))
        if form in ("Tuple", "tuple"):
            any_item = out.builtin("tuple", out.either(arguments))
            unsized = self.text(parts[-1]) == "..."
            return any_item if unsized else out.add(Tuple(tuple(arguments), any_item))
        return out.instance(self.type_name(base), arguments)

    def _callable(self, parts: list[Node]) -> Ref:
        listed = operands(parts[0])[0] if parts[0].type == "type" else parts[0]
        types = operands(listed) if listed.type == "list" else []
        parameters = [Parameter("", self.annotation(each)) for each in types]
        signature = Signature(parameters, self.annotation(parts[-1]))
        return self.out.add(Function(self.out.signature(signature)))

    def declare_type_parameters(self, node: Node | None) -> list[Ref]:
        """Bind the parameters of `class A[T: Bound]` in the current scope."""
        variables: list[Ref] = []
        for parameter in operands(node) if node else ():
            name, bound = (operands(parameter) or [parameter])[0], UNKNOWN
            if name.type == "constrained_type":
                name, bound = operands(name)[0], self.annotation(operands(name)[-1])
            variables.append(self.out.add(TypeVariable(bound)))
            self.out.bind(self.scope, self.text(name).lstrip("*"), variables[-1])
        return variables

    def last_name(self, node: Node) -> str:
        """`b`, for both `b` and `a.b`."""
        if node.type in ("attribute", "member_type"):
            node = node.named_children[-1]
        return self.text(node) if node.type == "identifier" else ""

    def string_value(self, node: Node) -> str:
        """A string literal's text as written, without its quotes."""
        if node.type == "concatenated_string":
            return "".join(self.string_value(part) for part in operands(node))
        if node.type != "string" or node.child_count < 2:
            return ""
        parts = node.children
        return self.source[parts[0].end_byte : parts[-1].start_byte].decode()


def operands(node: Node) -> list[Node]:
    """A node's named children, without the comments and line continuations among them."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]
