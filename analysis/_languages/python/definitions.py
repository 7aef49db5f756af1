"""Python's functions, lambdas and classes."""

from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, VALUE, Call, Defined, Receiver, Ref, Super, TypeOf
from ..._facts.model import LOCAL, NONE, Base, Definition, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, field, first_line, lines_of
from ..._lowering.syntax import operands_and_errors as operands
from .annotations import annotation, type_parameters, with_metadata
from .declarations import declare_attributes
from .modules import docstring
from .walker import PythonWalker

_ENUM_BASES = ("Enum", "Flag", "Choices")
_COMPOUND = frozenset(
    {"block", "class_definition", "decorated_definition", "function_definition", "for_statement"}
    | {"if_statement", "match_statement", "try_statement", "while_statement", "with_statement"}
)
_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


def on_function_definition(walk: PythonWalker, node: Node) -> None:
    _define(walk, node, node, [])


on_class_definition = on_function_definition


def on_decorated_definition(walk: PythonWalker, node: Node) -> Ref:
    *decorators, inner = operands(node)
    return _define(walk, inner, node, [d for each in decorators for d in operands(each)[:1]])


def _define(walk: PythonWalker, node: Node, whole: Node, decorators: list[Node]) -> Ref:
    name, body = field(node, "name"), field(node, "body")
    if not walk.text(name) or body is None:
        walk.visit_children(node)
        return UNKNOWN
    kind = "class" if node.type == "class_definition" else "function"
    header = walk.header(node, child_of(node, ":") or body)
    doc, last = docstring(walk, body) or walk.comment(whole), _last_code(walk, node)
    index = walk.define(node, name, kind, kind, header=header, doc=doc, first=whole, last=last)
    defined = walk.out.add(Defined(index))
    with walk.nested():
        walk.definition = index
        applied = [(_decorator(walk, each), each) for each in decorators]
        walk.decorate(index, applied, repeats=True)
        marks = {written.rpartition(".")[2] for written, _ in applied}
        if kind == "class":
            _class(walk, node, body, defined)
        else:
            _function(walk, node, body, marks)
    value = defined
    if marks and any(mark.endswith("property") for mark in marks):
        walk.definitions[index].role, value = "property", walk.out.add(Call(defined))
    if marks.isdisjoint(("setter", "deleter")):
        walk.bind_name(name, value, whole.end_byte, ANY if kind == "class" else VALUE)
    return defined


def _last_code(walk: PythonWalker, node: Node) -> Node:
    """What a definition ends with. The grammar counts comments after a block as part of it."""
    source, end = walk.source, node.end_byte
    if source[source.rfind(b"\n", 0, end) + 1 : end].lstrip()[:1] not in (b"", b"#", b"\\"):
        return node
    while node.type in _COMPOUND or node.type.endswith("_clause"):
        last = next((child for child in reversed(node.children) if not child.is_extra), None)
        if last is None:
            break
        node = last
    return node


def _decorator(walk: PythonWalker, node: Node) -> str:
    """Record the call that a decorator makes, and give its dotted name if it has one."""
    value = walk.visit(node)
    walk.out.annotate(value, lines_of(node), walk.definition)
    if node.type != "call":
        walk.call(value, walk.last_name(node), node)
    named = node.named_children[0] if node.type == "call" else node
    walk.mark(named, Role.DECORATE)
    return walk.text(named) if walk.last_name(named) and "(" not in walk.text(named) else ""


def _open_type_parameters(walk: PythonWalker, node: Node) -> list[Ref]:
    """Move into the scope that `def f[T]` or `class A[T]` puts around the definition."""
    listed, frame, scopes = field(node, "type_parameters"), walk.frame, walk.facts.scopes
    if listed is None:
        return []
    walk.scope, frame.outer_scope = walk.out.scope(walk.scope), walk.out.scope(frame.outer_scope)
    scopes[frame.outer_scope].names = scopes[walk.scope].names
    return type_parameters(walk, listed)


def _function_scope(walk: PythonWalker) -> int:
    return walk.out.scope(walk.frame.outer_scope, deferred=True, hoists=True)


def _function(walk: PythonWalker, node: Node, body: Node, marks: set[str]) -> None:
    out, definition, members = walk.out, walk.definitions[walk.definition], walk.frame.members
    variables, parameters = _open_type_parameters(walk, node), _parameters(walk, node)
    declared = field(node, "return_type")
    returns = annotation(walk, declared)
    with walk.function_body(scope=_function_scope(walk)) as frame:
        frame.outer_scope, frame.rebound, frame.sent = walk.scope, {}, out.member(returns, "_sent")
        if frame.receiver and any(each.name == frame.receiver for each in parameters):
            frame.receiver = ""
        if members != NONE:
            if definition.role == "function":
                definition.role = "constructor" if definition.name == "__init__" else "method"
            if parameters and "staticmethod" not in marks and not parameters[0].variadic:
                frame.receiver, frame.attributes = parameters.pop(0).name, members
                on_class = "classmethod" in marks or definition.name in _IMPLICIT_CLASS_METHODS
                walk.constants = {} if on_class else {frame.receiver: frame.this}
                this = out.add(TypeOf(frame.this)) if on_class else frame.this
                walk.bind_in(walk.scope, frame.receiver, this, declaration=LOCAL)
        for each in parameters:
            value = each.type
            if each.variadic:  # Iterating `*args` gives what indexing `**kwargs` does.
                value = value and out.builtin("dict", value, value)
            walk.bind_in(walk.scope, each.name, value, declared=bool(value), declaration=LOCAL)
        walk.visit_children(body)
        scope = walk.scope
    walk.constants = {}
    if declared is None and frame.yields:
        returns = out.builtin("_Iterator", out.either(frame.yields))
    elif declared is None:
        returns = out.either(frame.results)
    if not marks.isdisjoint(("contextmanager", "asynccontextmanager")):
        returns = out.builtin("_ContextManager", walk.element(returns))
    signature = Signature(parameters, returns, variables, walk.text(declared), scope=scope)
    if frame.yields:
        signature.result = out.collection(returns, frame.yields)
    elif declared is not None:
        signature.result = out.either(frame.results)
    walk.add_signature(walk.definition, signature)


def on_lambda(walk: PythonWalker, node: Node) -> Ref:
    parameters, expected = _parameters(walk, node), walk.expected_of(node)
    with walk.inside(_function_scope(walk)):
        for position, parameter in enumerate(parameters):
            value = walk.out.parameter_of(expected, position)
            walk.bind_in(walk.scope, parameter.name, value, declaration=LOCAL)
        return walk.out.function(parameters, walk.visit(field(node, "body")), walk.scope)


def _parameters(walk: PythonWalker, function: Node) -> list[Parameter]:
    """Read a function's parameters, whose defaults and types belong to the scope around it."""
    parameters: list[Parameter] = []
    for node in operands(field(function, "parameters")):
        kind, default, type_ = node.type, None, UNKNOWN
        if kind.endswith("_separator"):
            continue
        plain = kind in ("identifier", "list_splat_pattern", "dictionary_splat_pattern")
        written = walk.text(node if plain or not node.child_count else node.child(0))
        name = written.lstrip("* ")
        if not plain:
            value = walk.mention(walk.visit(default := field(node, "value")), node)
            type_, metadata = with_metadata(walk, field(node, "type"))
            # A call as the default is the older way to say what `Annotated` does.
            for each in [*metadata, value] if default and default.type == "call" else metadata:
                walk.out.annotate(each, lines_of(node), walk.definition, parameter=name)
        walk.constants.pop(name, None)
        parameters.append(Parameter(name, type_, default is not None, name != written))
    return parameters


def _class(walk: PythonWalker, node: Node, body: Node, cls: Ref) -> None:
    definition = walk.definitions[walk.definition]
    definition.type_parameters = _open_type_parameters(walk, node)
    for base in operands(field(node, "superclasses")):
        _base(walk, definition, base)
    this, scope = walk.out.add(Receiver(cls)), walk.out.scope(walk.frame.outer_scope)
    with walk.type_body(walk.definition, this, scope) as frame:
        frame.rebound, frame.assigned, frame.parent = {}, [], walk.out.add(Super(this))
        walk.visit_children(body)
        declare_attributes(walk)


def _base(walk: PythonWalker, definition: Definition, node: Node) -> None:
    named, *arguments = operands(node) if node.type == "subscript" else [node]
    name, value = walk.last_name(named), walk.visit(named)
    if name:
        walk.mark(named, Role.INHERIT)
    types = [annotation(walk, each) for each in arguments]
    if name in ("Generic", "Protocol"):
        definition.type_parameters[:0] = types
    else:
        definition.type_parameters += types
    if name == "Protocol":
        definition.role = "protocol"
    elif name.endswith(_ENUM_BASES):
        definition.role = "enum"
    if value:
        definition.bases.append(Base(walk.out.instance(value, types), first_line(node)))
