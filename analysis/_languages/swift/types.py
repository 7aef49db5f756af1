"""Swift's types and generic parameters. An optional stands for what it wraps."""

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    TYPE,
    UNKNOWN,
    Function,
    Name,
    Ref,
    Tuple,
    TypeOf,
    TypeVariable,
)
from ..._facts.model import Parameter, Signature
from ..walker import Walker

ORIGIN = ANY + 1
"""A name space of Swift's own, in which an alias or a global stands for the file that has it."""

_MAX_DOTTED_NAME = 200


def parts(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if not each.is_extra] if node else []


def child_of_type(node: Node | None, *types: str) -> Node | None:
    return next((each for each in parts(node) if each.type in types), None)


def types_in(node: Node | None) -> list[Node]:
    """The grammar gives names and types the same field, so types are told by their kind."""
    return [each for each in parts(node) if each.type.endswith("_type") or each.type == "metatype"]


def outside_name(name: str) -> str:
    """What a module calls the members that it adds to a type which it does not define."""
    return f"extension {name}"


class TypeWalker(Walker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.used: dict[tuple[str, int], Ref] = {}
        """The names that may come from other files, by the type they are used in."""
        self.type_scope = 0
        self._outside: dict[str, Ref] = {}

    def word(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def look_up(self, name: str, space: int, at: int = 0) -> Ref:
        return self.out.add(Name(name, self.scope, at, space))

    def use(self, name: str, value: Ref) -> Ref:
        """Note a use of a name, so that this file imports the one that defines it."""
        if (name, self.type_scope) not in self.used:
            self.used[name, self.type_scope] = self.out.first_of(self.look_up(name, ORIGIN), value)
        return value

    def or_outside(self, name: str, value: Ref) -> Ref:
        if name not in self._outside:
            self._outside[name] = self.out.add(Name(outside_name(name), 0, 0, TYPE))
        return self.out.first_of(value, self._outside[name])

    def type_in(self, node: Node | None) -> Ref:
        """The type that is written last among a node's children."""
        return self.type(next(reversed(types_in(node)), None))

    def type(self, node: Node | None) -> Ref:
        """A value of the type."""
        return self.descend(TypeWalker._type, node) if node else UNKNOWN

    def _type(self, node: Node) -> Ref:
        out = self.out
        match node.type:
            case "user_type":
                return self._named_type(node)
            case "array_type" | "dictionary_type":
                name = "Array" if node.type == "array_type" else "Dictionary"
                return out.builtin(name, *map(self.type, types_in(node)))
            case "tuple_type":
                items = tuple(map(self.type_in, parts(node)))
                return items[0] if len(items) == 1 else out.add(Tuple(items))
            case "protocol_composition_type":
                return out.either([self.type(each) for each in types_in(node)])
            case "metatype":
                return out.add(TypeOf(self.type_in(node)))
            case "function_type":
                listed = parts(node.child_by_field_name("params"))
                parameters = [Parameter("", self.type_in(each)) for each in listed]
                return out.add(Function(out.signature(Signature(parameters, self.type_in(node)))))
        return self.type_in(node)

    def _named_type(self, node: Node) -> Ref:
        out, value, arguments, dotted = self.out, None, [], ""
        for each in parts(node):
            name = self.word(each) if each.type != "type_arguments" else ""
            if not name:
                arguments = [self.type(argument) for argument in types_in(each)]
            elif value is None:
                value, dotted = self.use(name, self.look_up(name, TYPE)), name
            elif name == "Type":
                return self.or_outside(dotted, out.add(TypeOf(out.instance(value, arguments))))
            else:
                value, arguments = out.member(value, name, TYPE), []
                dotted = f"{dotted}.{name}"[-_MAX_DOTTED_NAME:]
                self.use(dotted, value)
        return self.or_outside(dotted, out.instance(value or UNKNOWN, arguments))

    def constraints(self, node: Node) -> dict[str, list[Ref]]:
        """What a `where` clause says of each name."""
        found: dict[str, list[Ref]] = {}
        for listed in parts(child_of_type(node, "type_constraints")):
            for each in parts(listed):
                subject = self.word(each.child_by_field_name("constrained_type"))
                found.setdefault(subject, []).append(self.type_in(each))
        return found

    def generics(self, node: Node) -> dict[str, Ref]:
        """Enter a scope that holds a declaration's type parameters. The caller leaves it."""
        out = self.out
        self.scope = out.scope(self.scope)
        constraints, variables = self.constraints(node), {}
        for each in parts(child_of_type(node, "type_parameters")):
            if name := self.word(child_of_type(each, "type_identifier")):
                bound = out.either([self.type_in(each), *constraints.get(name, ())])
                variables[name] = out.add(TypeVariable(bound))
                out.bind(self.scope, name, variables[name], spaces=TYPE)
        return variables
