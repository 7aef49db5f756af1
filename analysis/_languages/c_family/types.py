"""Names, types and declarators, lowered to the instances they describe."""

from dataclasses import dataclass

from tree_sitter import Node

from ..._facts.expressions import (
    TYPE,
    UNKNOWN,
    Builtin,
    Function,
    Name,
    Record,
    Ref,
    TypeVariable,
)
from ..._facts.model import Parameter, Signature
from .namespaces import NamespaceWalker

_TEMPLATES = ("template_type", "template_function", "template_method")
_POINTERS = ("pointer_declarator", "array_declarator")
_PRIMITIVES = {"bool": "_boolean", "char": "_character", "double": "_real", "float": "_real"}
_NOT_DECLARATORS = ("attribute_declaration", "ms_call_modifier", "type_qualifier", "ERROR")


@dataclass
class Declarator:
    """A declared name and its type. For a function, `type` is the result's."""

    name: Node | None
    type: Ref
    function: Node | None = None
    value: Node | None = None
    is_plain: bool = True
    """Whether it is an object of the written type, rather than a pointer or a reference to one."""


@dataclass
class Path:
    """A qualified name. Its steps may have template arguments."""

    steps: list[Node]
    is_absolute: bool


class TypeWalker(NamespaceWalker):
    def pointer(self, target: Ref) -> Ref:
        return self.out.builtin("_pointer", target) if self.is_cpp else UNKNOWN

    def path(self, node: Node) -> Path:
        path = Path([], False)
        rest: Node | None = node
        while rest is not None:
            if rest.type == "qualified_identifier":
                if scope := rest.child_by_field_name("scope"):
                    path.steps.append(scope)
                path.is_absolute |= not path.steps
                rest = rest.named_children[-1] if rest.child_by_field_name("name") else None
            elif rest.type in ("dependent_name", "dependent_type") and rest.named_child_count:
                rest = rest.named_children[-1]
            elif rest.type == "nested_namespace_specifier" and rest.named_child_count:
                *before, rest = rest.named_children
                path.steps += before
            else:
                path.steps.append(rest)
                break
        path.steps = path.steps or [node]
        return path

    def word(self, step: Node) -> str:
        """A step's name without template arguments, spelt the same however it is spaced."""
        if step.type == "dependent_name" and step.named_child_count:
            step = step.named_children[-1]
        if step.type in _TEMPLATES:
            step = step.child_by_field_name("name") or step
        if step.type == "operator_cast":
            return " ".join(self.text(step).partition("(")[0].split())
        text = self.text(step)
        return text if step.type.endswith("identifier") else "".join(text.split())

    def last_name(self, node: Node) -> str:
        return self.word(self.path(node).steps[-1])

    def look_up(self, path: Path, space: int) -> Ref:
        """What a qualified name means, without the template arguments of its last step."""
        out, steps = self.out, path.steps
        value = out.add(Record(self.root.scope)) if path.is_absolute else None
        if len(steps) > 1 and self.word(steps[0]) == "std":
            value, steps = out.add(Builtin(self.word(steps[1]))), steps[1:]
            value = self.applied(value, steps[0]) if len(steps) > 1 else value
            steps = steps[1:]
        for step in steps:
            is_last = step is steps[-1]
            wanted = space if is_last else TYPE
            if value is None:
                value = out.add(Name(self.word(step), self.scope, step.start_byte, wanted))
            else:
                value = out.member(value, self.word(step), wanted)
            if not is_last and step.type in _TEMPLATES:
                value = self.applied(value, step)
        return value or UNKNOWN

    def applied(self, type_: Ref, step: Node) -> Ref:
        return self.out.instance(type_, self.type_arguments(step))

    def type_arguments(self, step: Node) -> tuple[Ref, ...]:
        listed = step.child_by_field_name("arguments") if step.type in _TEMPLATES else None
        return tuple(self.type_of(each) for each in listed.named_children) if listed else ()

    def type_of(self, node: Node | None) -> Ref:
        return UNKNOWN if node is None else self.descend(TypeWalker._type_of, node)

    def _type_of(self, node: Node) -> Ref:
        match node.type:
            case "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier":
                if node.child_by_field_name("body"):
                    return self.out.instance(self.visit(node))
                return self.type_of(node.child_by_field_name("name"))
            case _ if not self.is_cpp:
                return UNKNOWN  # No call in C depends on a type.
            case "primitive_type" | "sized_type_specifier":
                if (text := self.text(node)) != "void":
                    return self.out.builtin(_PRIMITIVES.get(text, "_integer"))
            case "type_identifier" | "qualified_identifier" | "template_type" | "dependent_type":
                path = self.path(node)
                return self.applied(self.look_up(path, TYPE), path.steps[-1])
            case "type_descriptor":
                base = self.type_of(node.child_by_field_name("type"))
                return self.value_type(
                    self.declarator(node.child_by_field_name("declarator"), base)
                )
            case "decltype" | "trailing_return_type" if node.named_child_count:
                inner = node.named_children[-1]
                return self.type_of(inner) if inner.type == "type_descriptor" else self.unrun(inner)
        return UNKNOWN

    def unrun(self, node: Node) -> Ref:
        """The value of an expression whose calls never happen."""
        sites = len(self.facts.sites)
        value = self.visit(node)
        del self.facts.sites[sites:]
        return value

    def declarator(self, node: Node | None, base: Ref) -> Declarator:
        """Read a declarator from the outside in, which is the order that builds its type."""
        found = Declarator(None, base)
        while node is not None:
            kind = node.type.removeprefix("abstract_")
            if not kind.endswith("_declarator") or kind == "structured_binding_declarator":
                found.name = node
                if cast := self._conversion(node):
                    found.function = cast.child_by_field_name("declarator")
                break
            if kind == "init_declarator":
                found.value = node.child_by_field_name("value")
            elif kind == "function_declarator":
                found.type, found.function = self.value_type(found), node
            elif kind in _POINTERS or kind == "reference_declarator":
                if found.function is not None:
                    found.type, found.function = self.value_type(found), None
                elif kind in _POINTERS:
                    found.type = self.pointer(found.type)
                found.is_plain = False
                if self.in_body:
                    self.visit(node.child_by_field_name("size"))
            node = _inner(node, kind)
        return found

    def _conversion(self, name: Node) -> Node | None:
        last = self.path(name).steps[-1] if self.is_cpp else name
        return last if last.type == "operator_cast" else None

    def value_type(self, declarator: Declarator) -> Ref:
        if declarator.function is None or not self.is_cpp:
            return declarator.type
        return self.descend(lambda _, n: self._function_type(n, declarator), declarator.function)

    def _function_type(self, node: Node, declarator: Declarator) -> Ref:
        signature = Signature(self.parameters(node), declarator.type)
        return self.out.add(Function(self.out.signature(signature)))

    def parameters(self, function: Node | None) -> list[Parameter]:
        listed = function.child_by_field_name("parameters") if function else None
        found: list[Parameter] = []
        for each in listed.children if listed else ():
            if each.type in ("...", "variadic_parameter"):
                found.append(Parameter("...", variadic=True))
            elif each.type == "identifier":
                found.append(Parameter(self.text(each)))
            elif each.type.endswith("parameter_declaration") and self.text(each) != "void":
                base = self.type_of(each.child_by_field_name("type"))
                declarator = self.declarator(each.child_by_field_name("declarator"), base)
                optional, variadic = (each.type.startswith(w) for w in ("optional", "variadic"))
                name = self.text(declarator.name)
                found.append(Parameter(name, self.value_type(declarator), optional, variadic))
        return found

    def trailing_type(self, function: Node) -> Ref:
        last = next((c for c in function.named_children if c.type == "trailing_return_type"), None)
        return self.type_of(last)

    def declare_template_parameters(self, listed: Node | None) -> list[Ref]:
        variables: list[Ref] = []
        for each in listed.named_children if listed else ():
            if "type_parameter" in each.type or each.type.startswith("template_template"):
                inner = each.named_children[-1] if each.type.startswith("template") else each
                name = inner.child_by_field_name("name") or next(iter(inner.named_children), None)
            else:
                name = self.declarator(each.child_by_field_name("declarator"), UNKNOWN).name
            variables.append(self.out.add(TypeVariable()))
            self.out.bind(self.scope, self.text(name), variables[-1])
        return variables


def _inner(node: Node, kind: str) -> Node | None:
    if kind in ("function_declarator", "init_declarator", *_POINTERS):
        return node.child_by_field_name("declarator")
    return next((each for each in node.named_children if each.type not in _NOT_DECLARATORS), None)
