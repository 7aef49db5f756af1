"""Ruby's classes, modules and methods."""

from itertools import zip_longest

from tree_sitter import Node

from ..._facts.expressions import METHOD, TYPE, UNKNOWN, Builtin, Defined, Ref, TypeVariable
from ..._facts.model import END, Base, Extension, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import field, first_line, first_operand, lines_of
from ..._lowering.syntax import operands_and_errors as operands
from ..._lowering.walker import Named
from .calls import BLOCK, parameter
from .comments import doc_of, documented_type, stated_parameters, stated_result
from .declarations import declare_attribute, declare_variables, keyword_key
from .walker import Opening, RubyWalker

_CLASS_MAKERS = {
    "Class.new": "class",
    "Data.define": "struct",
    "Module.new": "module",
    "Struct.new": "struct",
}
_NOT_CONTENT = ("class", "module", "comment")


def on_class(walk: RubyWalker, node: Node) -> None:
    path, parent = walk.constant_path(field(node, "name")), first_operand(field(node, "superclass"))
    opening = _open(walk, node, path, node.type, parent, field(node, "body"))
    _note_opening(walk, opening, field(node, "name"))


on_module = on_class


def _note_opening(walk: RubyWalker, opening: Opening, path: Node | None) -> None:
    """Each opening of a class is a use of the one that stands for the class."""
    if path is None:
        return
    if owner := field(path, "scope"):
        walk.visit_unrun(owner)
    with walk.nested():
        walk.definition = opening.definition
        whole = walk.out.member(walk.project_constants, opening.name, TYPE)
        walk.also_use(field(path, "name") or path, whole, Role.WRITE)


def define_by_assignment(walk: RubyWalker, node: Node, path: str) -> Ref:
    """Read `A = Class.new`, or a prelude's `T = type_parameter`. Any other gives `UNKNOWN`."""
    right = field(node, "right")
    if right and class_role(walk, right):
        return make_class(walk, node, right, path)
    if not (walk.is_prelude and walk.frame.opening and walk.text(right) == "type_parameter"):
        return UNKNOWN
    variable = walk.out.add(TypeVariable())
    walk.definitions[walk.definition].type_parameters.append(variable)
    walk.declare_constant(walk.full_names(path), variable)
    return variable


def class_role(walk: RubyWalker, node: Node) -> str:
    """The kind of class that a call such as `Struct.new` makes, if it makes one."""
    path = walk.constant_path(field(node, "receiver")).removeprefix("::")
    return path and _CLASS_MAKERS.get(f"{path}.{walk.field_text(node, 'method')}", "")


def make_class(walk: RubyWalker, whole: Node, call: Node, path: str) -> Ref:
    role, block = class_role(walk, call), field(call, "block")
    arguments = operands(field(call, "arguments"))
    parent = arguments[0] if arguments and role == "class" else None
    opening = _open(walk, whole, path, role, parent, block and field(block, "body"))
    walk.visit(field(call, "receiver"))
    _note_opening(walk, opening, field(whole, "left"))
    for each in arguments if role == "struct" else ():
        if name := walk.literal(each):
            index = declare_attribute(walk, opening, each, on_class=False)
            for key in (name, keyword_key(name)):
                walk.bind_in(opening.members, key, UNKNOWN, spaces=METHOD, declaration=index)
        else:
            walk.visit_unrun(each)
    return opening.value


def _open(
    walk: RubyWalker, node: Node, path: str, role: str, parent: Node | None, body: Node | None
) -> Opening:
    names = walk.full_names(path) if path else [f"#{node.start_byte}"]
    superclass, opening = supertype(walk, parent), walk.openings.get(names[0])
    if opening is None:
        opening = walk.openings[names[0]] = _define_class(walk, node, path, names[0], role, body)
    else:
        walk.definitions[opening.definition].spans.append(lines_of(node))
        walk.name_definition(opening.definition, node, path.rpartition("::")[2])
    if superclass and parent:
        opening.mixins.insert(0, Base(superclass, first_line(parent)))
    # A module that only encloses others is opened by many files, and says nothing of itself.
    content = [each.type for each in operands(body)]
    is_wrapper = content and not parent and all(each in _NOT_CONTENT for each in content)
    if path and not is_wrapper and names[0] not in walk.facts.scopes[0].names:
        walk.declare_constant(names, opening.value)
    is_keyword = node.type in ("class", "module")
    with walk.body_in(opening, is_block=not is_keyword) as frame:
        walk.definition, walk.branch_end = opening.definition, END
        frame.nesting += (names[0],) if is_keyword else ()
        frame.this, frame.self_space = walk.receiver(opening, on_class=True)
        walk.visit(body)
    return opening


def supertype(walk: RubyWalker, node: Node | None) -> Ref:
    """An instance of the class or module that is inherited from or mixed in."""
    if walk.constant_path(node):
        walk.mark(node, Role.INHERIT)
        return walk.out.instance(walk.constant(node, inherited=False))
    if walk.is_prelude and node is not None:  # `Enumerable[T]`
        base, argument = (walk.constant(part, inherited=False) for part in operands(node))
        return walk.out.instance(base, [argument])
    walk.visit(node)
    return UNKNOWN


def _define_class(
    walk: RubyWalker, node: Node, path: str, full_name: str, role: str, body: Node | None
) -> Opening:
    out, doc = walk.out, doc_of(walk, node)
    outer, _, name = path.removeprefix("::").replace("::", ".").rpartition(".")
    header = walk.header(node, body).partition("\n")[0].partition(";")[0]
    index = walk.define(
        node, name or "class", "class", role, header=header, doc=doc, qualifier=outer
    )
    definition, value = walk.definitions[index], out.add(Defined(index))
    members, statics = definition.members, definition.statics = out.scope(), out.scope()
    definition.hidden, definition.exported = not path, bool(path)
    whole = out.first_of(out.member(walk.project_constants, full_name, TYPE), value)
    return Opening(full_name, index, value, whole, members, statics, role == "module")


def close_class(walk: RubyWalker, opening: Opening) -> None:
    """Join an opening to the others of its class, now that all it holds is known."""
    out, scopes, definition = walk.out, walk.facts.scopes, walk.definitions[opening.definition]
    # The latest mixin is searched first, the superclass last.
    bases = definition.bases = opening.mixins[::-1]
    for name, bindings in scopes[opening.members].names.items():
        if opening.prepended and bindings[-1].spaces & METHOD:
            before = [out.member(each, name, METHOD) for each in opening.prepended[::-1]]
            bindings[-1].value = out.first_of(*before, bindings[-1].value)
    declare_variables(walk, opening)
    # By custom, including a module extends the class with the module's `ClassMethods`.
    if methods := walk.openings.get(f"{opening.name}::ClassMethods"):
        out.open(opening.statics, out.instance(methods.value))
    if walk.is_prelude or opening.name not in scopes[0].names:
        return
    whole = out.instance(opening.whole)
    definition.bases = [Base(whole, definition.spans[0][0], ""), *bases]
    target = out.either((whole, out.instance(out.add(Builtin(opening.name)))))
    unlinked = [Base(each.type, each.line, "") for each in bases]
    extension = Extension(definition.name, target, opening.members, opening.statics, unlinked)
    walk.facts.extensions.append(extension)


def on_singleton_class(walk: RubyWalker, node: Node) -> None:
    with walk.body_in(_opening_of(walk, field(node, "value"))) as frame:
        frame.defines_singletons = True
        walk.visit(field(node, "body"))


def on_singleton_method(walk: RubyWalker, node: Node) -> None:
    with walk.body_in(_opening_of(walk, field(node, "object"))) as frame:
        frame.defines_singletons = True
        on_method(walk, node)


def _opening_of(walk: RubyWalker, node: Node | None) -> Opening | None:
    """The class that `def X.name` or `class << X` adds to, if this file opens it."""
    opening, path = walk.frame.opening, walk.constant_path(node)
    if node is None or node.type == "self":
        return node and opening
    walk.visit_unrun(node)
    if opening and path and f"::{opening.name}".endswith(f"::{path}"):
        return opening
    return walk.openings.get(walk.full_names(path)[0]) if path else None


def on_method(walk: RubyWalker, node: Node) -> None:
    define_method(walk, node, field(node, "name"), node)


def define_method(walk: RubyWalker, node: Node, named: Named, code: Node) -> None:
    """Define and bind a method. `code` has its parameters and body: the `def`, or a block."""
    out, opening, on_class = walk.out, walk.frame.opening, walk.frame.defines_singletons
    if not (name := walk.word(named)):
        return
    holder, spaces = walk.holder(on_class) if opening else (walk.scope, METHOD)
    role = "class method" if on_class else "constructor" if name == "initialize" else "method"
    doc, last = doc_of(walk, node), field(code, "parameters") or field(code, "name")
    index = walk.define(
        node,
        named,
        "function",
        role if opening else "function",
        header=walk.source[node.start_byte : last.end_byte].decode() if last else "",
        doc=doc,
        scope=holder,
        parent=opening.definition if opening else None,
    )
    walk.definitions[index].exported = walk.scope == walk.facts.namespaces[""]
    walk.bind_in(holder, named, value := out.add(Defined(index)), node.start_byte, spaces=spaces)
    if opening and opening.exposes_functions:
        walk.bind_in(opening.statics, named, value, spaces=spaces)
    with walk.body_in(opening, is_block=code is not node) as frame:
        walk.definition, walk.branch_end = index, END
        frame.method, frame.block_result = name, out.add(TypeVariable())
        if opening:
            frame.this, frame.self_space = walk.receiver(opening, on_class)
        walk.add_signature(index, _signature(walk, code, doc))


def _signature(walk: RubyWalker, code: Node, doc: str) -> Signature:
    out, frame, types, stated = walk.out, walk.frame, stated_parameters(doc), stated_result(doc)
    parameters: list[Parameter] = []
    for node in operands(field(code, "parameters")):
        type_ = documented_type(walk, types.get(walk.text(field(node, "name") or node), ""))
        each = parameter(walk, node, type_)
        if node.type != "block_parameter":
            parameters.append(each)
    frame.results.append(walk.visit(field(code, "body")))
    if frame.yielded:
        by_position = zip_longest(*frame.yielded, fillvalue=UNKNOWN)
        block = out.function(
            [Parameter("", out.either(p)) for p in by_position], frame.block_result
        )
        parameters.append(Parameter(BLOCK, block, optional=True))
    returns = out.first_of(documented_type(walk, stated), out.either(frame.results))
    return Signature(parameters, returns, return_text=stated, scope=walk.scope)
