"""Names, types and declarators, lowered to the instances they describe."""

from dataclasses import dataclass

from tree_sitter import Node

from ..._facts.expressions import ANY, TYPE, UNKNOWN, Builtin, Record, Ref
from ..._facts.model import Parameter
from ..._lowering.syntax import child_of, field
from .walker import TEMPLATES, CWalker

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
    pointer: Node | None = None
    """The `*` that is nearest to the name, with its qualifiers."""


@dataclass
class Path:
    """A qualified name. Its steps may have template arguments."""

    steps: list[Node]
    is_absolute: bool


def pointer_to(walk: CWalker, target: Ref) -> Ref:
    return walk.out.builtin("_pointer", target) if walk.is_cpp or target else UNKNOWN


def path_of(node: Node) -> Path:
    path = Path([], False)
    rest: Node | None = node
    while rest is not None:
        if rest.type == "qualified_identifier":
            if scope := field(rest, "scope"):
                path.steps.append(scope)
            path.is_absolute |= not path.steps
            rest = rest.named_children[-1] if field(rest, "name") else None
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


def last_name(walk: CWalker, node: Node) -> str:
    return walk.word(path_of(node).steps[-1])


def value_of_path(walk: CWalker, path: Path, space: int) -> Ref:
    """What a qualified name means, without the template arguments of its last step."""
    out, steps = walk.out, path.steps
    value = out.add(Record(walk.names.root.scope)) if path.is_absolute else None
    if len(steps) > 1 and walk.word(steps[0]) == "std":
        walk.no_use(steps[0])
        walk.no_use(steps[1])
        value, steps = out.add(Builtin(walk.word(steps[1]))), steps[1:]
        value = applied(walk, value, steps[0]) if len(steps) > 1 else value
        steps = steps[1:]
    for step in steps:
        is_last = step is steps[-1]
        wanted = space if is_last else TYPE
        value = walk.name(step, wanted) if value is None else walk.member(value, step, wanted)
        if not is_last and step.type in TEMPLATES:
            value = applied(walk, value, step)
    return value or UNKNOWN


def applied(walk: CWalker, type_: Ref, step: Node) -> Ref:
    return walk.out.instance(type_, type_arguments_of(walk, step))


def type_arguments_of(walk: CWalker, step: Node) -> tuple[Ref, ...]:
    listed = field(step, "arguments") if step.type in TEMPLATES else None
    return tuple(type_of(walk, each) for each in listed.named_children) if listed else ()


def type_of(walk: CWalker, node: Node | None) -> Ref:
    return UNKNOWN if node is None else walk.descend(_type_of, walk, node)


def _type_of(walk: CWalker, node: Node) -> Ref:
    match node.type:
        case "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier":
            if field(node, "body"):
                return walk.out.instance(walk.visit(node))
            return type_of(walk, field(node, "name"))
        case "primitive_type" | "sized_type_specifier" if walk.is_cpp:
            if (text := walk.text(node)) != "void":
                return walk.out.builtin(_PRIMITIVES.get(text, "_integer"))
        case "type_identifier" | "qualified_identifier" | "template_type" | "dependent_type":
            path = path_of(node)
            return applied(walk, value_of_path(walk, path, TYPE), path.steps[-1])
        case "macro_type_specifier" if (inner := field(node, "type")) and not walk.contains(
            inner, b"{"
        ):
            walk.visit_unrun(inner)
        case "type_descriptor":
            base = type_of(walk, field(node, "type"))
            return value_type(walk, read_declarator(walk, field(node, "declarator"), base))
        case "decltype" | "trailing_return_type" if node.named_child_count:
            inner = node.named_children[-1]
            return (
                type_of(walk, inner) if inner.type == "type_descriptor" else walk.visit_unrun(inner)
            )
    return UNKNOWN


def read_declarator(walk: CWalker, node: Node | None, base: Ref) -> Declarator:
    """Read a declarator from the outside in, which is the order that builds its type."""
    found = Declarator(None, base)
    while node is not None:
        kind = node.type.removeprefix("abstract_")
        if not kind.endswith("_declarator") or kind == "structured_binding_declarator":
            found.name = node
            if cast := _conversion(walk, node):
                found.function = field(cast, "declarator")
            break
        if kind == "init_declarator":
            found.value = field(node, "value")
        elif kind == "function_declarator":
            found.type, found.function = value_type(walk, found), node
        elif kind in _POINTERS or kind == "reference_declarator":
            if found.function is not None:
                found.type, found.function = value_type(walk, found), None
            elif kind in _POINTERS:
                found.type = pointer_to(walk, found.type)
            found.is_plain = False
            found.pointer = node if kind == "pointer_declarator" else found.pointer
            if walk.frame.in_body:
                walk.visit(field(node, "size"))
            elif size := field(node, "size"):
                walk.visit_unrun(size)
        node = _inner(node, kind)
    return found


def _conversion(walk: CWalker, name: Node) -> Node | None:
    last = path_of(name).steps[-1] if walk.is_cpp else name
    return last if last.type == "operator_cast" else None


def value_type(walk: CWalker, declarator: Declarator) -> Ref:
    if declarator.function is None:
        return declarator.type
    return walk.descend(_function_type, walk, declarator)


def _function_type(walk: CWalker, declarator: Declarator) -> Ref:
    return walk.out.function(parameters_of(walk, declarator.function), declarator.type)


def parameters_of(walk: CWalker, function: Node | None) -> list[Parameter]:
    listed = field(function, "parameters") if function else None
    found: list[Parameter] = []
    for each in listed.children if listed else ():
        if each.type in ("...", "variadic_parameter"):
            found.append(Parameter("...", variadic=True))
        elif each.type == "identifier":
            walk.no_use(each)
            found.append(Parameter(walk.text(each)))
        elif each.type.endswith("parameter_declaration") and walk.text(each) != "void":
            base = type_of(walk, field(each, "type"))
            declarator = read_declarator(walk, field(each, "declarator"), base)
            optional, variadic = (each.type.startswith(w) for w in ("optional", "variadic"))
            name = walk.text(declarator.name)
            walk.no_use(declarator.name)
            if default := field(each, "default_value"):
                walk.visit_unrun(default)
            found.append(Parameter(name, value_type(walk, declarator), optional, variadic))
    return found


def trailing_type(walk: CWalker, function: Node) -> Ref:
    return type_of(walk, child_of(function, "trailing_return_type"))


def declare_template_parameters(walk: CWalker, listed: Node | None) -> list[Ref]:
    variables: list[Ref] = []
    for each in listed.named_children if listed else ():
        if "type_parameter" in each.type or each.type.startswith("template_template"):
            inner = each.named_children[-1] if each.type.startswith("template") else each
            name = field(inner, "name") or next(iter(inner.named_children), None)
        else:
            name = read_declarator(walk, field(each, "declarator"), UNKNOWN).name
        walk.no_use(name)
        variables.append(walk.type_parameter(name, UNKNOWN, ANY))
    return variables


def _inner(node: Node, kind: str) -> Node | None:
    if kind in ("function_declarator", "init_declarator", *_POINTERS):
        return field(node, "declarator")
    return next((each for each in node.named_children if each.type not in _NOT_DECLARATORS), None)
