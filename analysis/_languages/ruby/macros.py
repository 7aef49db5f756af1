"""The calls that declare something: `require`, `include`, `attr_reader`, `delegate` and such."""

from tree_sitter import Node

from ..._facts.expressions import METHOD, UNKNOWN, Call, Defined, Ref
from ..._facts.model import IMPORTED, Base, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import field, first_line
from ..._lowering.syntax import operands_and_errors as operands
from .calls import call
from .comments import doc_of, documented_type, stated_result
from .declarations import declare_attribute
from .definitions import class_role, define_method, make_class, supertype
from .requires import LOADERS, require
from .walker import Opening, RubyWalker

_VISIBILITIES = frozenset({"module_function", "private", "protected", "public"})


def on_call(walk: RubyWalker, node: Node) -> Ref:
    value = _read_call(walk, node)
    if (name := field(node, "method")) and name.end_byte not in walk.log.noted:
        # The project may have a namesake of a macro.
        walk.refer(name if name.type != "super" else None, UNKNOWN, Role.CALL)
    return value


def _read_call(walk: RubyWalker, node: Node) -> Ref:
    name, nodes = walk.field_text(node, "method"), operands(field(node, "arguments"))
    is_bare, block, frame = field(node, "receiver") is None, field(node, "block"), walk.frame
    may_load = name in LOADERS and nodes and (is_bare or name == "autoload")
    if may_load and require(walk, node, name, nodes):
        _note_arguments(walk, [*filter(None, [field(node, "receiver")]), *nodes])
        return UNKNOWN
    if block and class_role(walk, node):
        return make_class(walk, node, node, "")
    if is_bare and name == "include" and frame.opening is None:
        for each in filter(walk.constant_path, nodes):
            walk.out.open(walk.scope, walk.out.instance(walk.constant(each)))
    if not is_bare or frame.method or frame.opening is None:
        return call(walk, node)
    if _add_to_class(walk, node, frame.opening, name, nodes):
        return UNKNOWN
    if block is None:
        return call(walk, node)
    if name == "define_method" and nodes and walk.literal(nodes[0]):
        define_method(walk, node, walk.literal(nodes[0]), block)
    elif name == "class_methods":
        with walk.nested() as frame:
            frame.defines_singletons = True
            walk.visit(field(block, "body"))
    else:
        call(walk, node)
    return UNKNOWN


def _add_to_class(
    walk: RubyWalker, node: Node, opening: Opening, name: str, nodes: list[Node]
) -> bool:
    """Follow a call in a class body that adds to the class. True if it does nothing else."""
    literals = list(filter(walk.literal, nodes))
    symbols = list(map(walk.literal, literals))
    if name in ("include", "prepend", "extend"):
        for each in reversed(nodes):
            _mix_in(walk, opening, name, each)
    elif name in ("attr", "attr_accessor", "attr_reader", "attr_writer"):
        for each in literals:
            index = declare_attribute(walk, opening, each, walk.frame.defines_singletons)
            if name != "attr_writer":
                _reader(walk, node, opening, walk.literal(each), index)
        _note_arguments(walk, [each for each in nodes if not walk.literal(each)])
    elif name == "alias_method" and len(symbols) == 2:
        _alias(walk, opening, *literals)
    elif name == "module_function" and not nodes:
        opening.exposes_functions = True
    elif name in ("delegate", "def_delegators", "def_delegator"):
        _delegate(walk, opening, name, nodes, literals)
        _note_arguments(walk, nodes)
    else:
        if name in _VISIBILITIES:
            for each, symbol in zip(literals, symbols, strict=True):
                walk.use(each, _own_member(walk, opening, symbol))
        return False
    return True


def _note_arguments(walk: RubyWalker, nodes: list[Node]) -> None:
    """Record the names that a macro is given, but make no edges of them."""
    for each in nodes:
        walk.visit_unrun(each)


def on_alias(walk: RubyWalker, node: Node) -> None:
    names = operands(node)
    if walk.frame.opening and len(names) == 2:
        _alias(walk, walk.frame.opening, *names)
    for each in names:
        walk.use(each, UNKNOWN)


def _alias(walk: RubyWalker, opening: Opening, new: Node, original: Node) -> None:
    name, old = (walk.literal(each) or walk.text(each) for each in (new, original))
    walk.use(new, UNKNOWN)
    walk.use(original, _own_member(walk, opening, old))
    scope, spaces = walk.holder(walk.frame.defines_singletons)
    known = walk.facts.scopes[scope].names.get(old)
    value = known[-1].value if known else _own_member(walk, opening, old)
    declaration = known[-1].declaration if known and known[-1].declaration >= 0 else IMPORTED
    walk.bind_in(scope, name, value, spaces=spaces, declaration=declaration)


def _own_member(walk: RubyWalker, opening: Opening, name: str) -> Ref:
    """A member of `self`, as a method that is defined here would see it."""
    receiver, space = walk.receiver(opening, walk.frame.defines_singletons)
    return walk.member(receiver, name, space)


def _mix_in(walk: RubyWalker, opening: Opening, how: str, node: Node) -> None:
    if not (module := supertype(walk, node)):
        return  # `extend self` needs nothing: a module's methods are found through it anyway.
    on_class = how == "extend" or walk.frame.defines_singletons
    if how == "include" and not on_class:
        opening.mixins.append(Base(module, first_line(node)))
        return
    # These come before every ancestor, so the class's own `super` does not reach them.
    walk.facts.scopes[opening.statics if on_class else opening.members].opens.insert(0, module)
    opening.prepended += [] if on_class else [module]
    walk.out.relate("inherits", opening.definition, walk.visit(node), first_line(node))


def _reader(walk: RubyWalker, node: Node, opening: Opening, name: str, declaration: int) -> None:
    """An attribute's reader is a method with no node, like a field in other languages."""
    out, (scope, spaces) = walk.out, walk.holder(walk.frame.defines_singletons)
    index = walk.define(node, name, "attribute", "attribute", parent=opening.definition)
    walk.definitions[index].hidden = True
    stated = documented_type(walk, stated_result(doc_of(walk, node)))
    returns = out.first_of(stated, _own_member(walk, opening, f"@{name}"))
    walk.add_signature(index, Signature([], returns))
    value = out.add(Defined(index))
    walk.bind_in(scope, name, value, node.start_byte, spaces=spaces, declaration=declaration)


def _delegate(
    walk: RubyWalker, opening: Opening, how: str, nodes: list[Node], literals: list[Node]
) -> None:
    names = list(map(walk.literal, literals))
    written = dict(zip(names, literals, strict=True))
    pairs = [each for each in nodes if each.type == "pair"]
    options = {walk.field_text(each, "key").strip(":"): field(each, "value") for each in pairs}
    if "prefix" in options:
        return
    target = walk.literal(options.get("to")) if how == "delegate" else "".join(names[:1])
    names, value = names if how == "delegate" else names[1:], _own_member(walk, opening, target)
    if not target.startswith("@"):
        walk.use(options.get("to") if how == "delegate" else written.get(target), value)
    value = value if target.startswith("@") else walk.out.add(Call(value))
    scope, spaces = walk.holder(walk.frame.defines_singletons)
    is_renamed = how == "def_delegator" and len(names) == 2
    for name, old in [names[::-1]] if is_renamed else zip(names, names, strict=True):
        method = walk.member(value, written[old], METHOD, old)
        walk.bind_in(scope, name, method, spaces=spaces, declaration=IMPORTED)
