"""Go's types and signatures, lowered to the instances they describe."""

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Defined,
    Function,
    Name,
    Record,
    Ref,
    Tuple,
)
from ..._facts.model import END, LOCAL, NONE, Base, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import (
    comment_text,
    field,
    fields,
    first_line,
    last_line,
    operands_and_errors,
)
from .imports import BY_NAME, usual_names
from .spelling import spell_method, stand_in
from .walker import FILE_SCOPE, GoWalker

CALL_MEMBER = "_call"
UNDERLYING_MEMBER = "_underlying"

NAMES = VALUE | TYPE
"""Go has one name space. The third is left to say which file declares a name."""


_DIRECTIVES = ("go:", "+build ", "nolint:", "lint:")
_WRAPPERS = frozenset({
    "generic_type", "index_expression", "parenthesized_expression", "parenthesized_type",
    "pointer_type", "type_instantiation_expression",
})  # fmt: skip

parts = operands_and_errors


def on_identifier(walk: GoWalker, node: Node) -> Ref:
    walk.unqualified.add(name := walk.text(node))
    return UNKNOWN if name == "_" else walk.name(node, NAMES, name)


def on_type_identifier(walk: GoWalker, node: Node) -> Ref:
    walk.log.roles.setdefault(node.end_byte, Role.TYPE)
    return on_identifier(walk, node)


def on_selector_expression(walk: GoWalker, node: Node) -> Ref:
    return _select(walk, field(node, "operand"), field(node, "field"))


def on_qualified_type(walk: GoWalker, node: Node) -> Ref:
    package = field(node, "package")
    if (
        walk.local_value(walk.text(package)) is None
    ):  # The grammar takes `a.i` in `f[a.i](x)` for a type.
        walk.log.roles.setdefault(node.end_byte, Role.TYPE)
    return _select(walk, package, field(node, "name"))


def on_function_type(walk: GoWalker, node: Node) -> None:
    type_of(walk, node)


on_struct_type = on_interface_type = on_function_type


def _select(walk: GoWalker, operand: Node | None, name: Node | None) -> Ref:
    if operand is None or operand.type not in ("identifier", "package_identifier"):
        return walk.member(walk.visit(operand), name, NAMES)
    if walk.local_value(qualifier := walk.text(operand)) is None:
        if qualifier in walk.standard:
            return walk.out.add(Builtin(f"{walk.standard[qualifier]}_{walk.text(name)}"))
        walk.qualified[qualifier].add(walk.text(name))
        if qualifier in walk.likely_packages:
            return _select_from_package(walk, operand, name)
    return walk.member(on_identifier(walk, operand), name, NAMES)


def _select_from_package(walk: GoWalker, qualifier: Node, name: Node | None) -> Ref:
    """`p.Name`, where neither word is a possible use if `p` is imported from outside."""
    out, word = walk.out, walk.text(qualifier)
    imported = out.module(BY_NAME + (path := walk.likely_packages[word]))
    if (package := walk.packages.get(word)) is None:
        # A package from outside cannot say what it is called, so the tracer goes by convention.
        by_convention = out.module(path) if word in usual_names(path) else UNKNOWN
        named = out.add(Name(word, FILE_SCOPE, END, NAMES))
        package = walk.packages[word] = out.holding(named, by_convention)
    value, package = out.member(package, walk.text(name), NAMES), out.type_of(package)
    if "." not in path and path.rpartition("/")[2] == word and not word[1:].isdigit():
        # Such a path is taken at its word: a file with other build tags may declare a namesake.
        package = out.member(imported, word)
    for node, ref in ((qualifier, package), (name, out.member(package, walk.text(name), NAMES))):
        walk.use(node, out.first_of(out.member(imported, walk.text(node)), ref))
    return value


def type_of(walk: GoWalker, node: Node | None) -> Ref:
    """A pointer is the same as what it points to, since selectors look through it."""
    return UNKNOWN if node is None else walk.descend(_type_of, walk, node)


def _type_of(walk: GoWalker, node: Node) -> Ref:
    out = walk.out
    match node.type:
        case "type_identifier" | "qualified_type" | "identifier" | "selector_expression":
            return out.instance(walk.visit(node))
        case "generic_type":
            arguments = type_arguments_of(walk, field(node, "type_arguments"))
            return out.instance(walk.visit(field(node, "type")), arguments)
        case "slice_type" | "array_type" | "implicit_length_array_type":
            walk.visit(field(node, "length"))
            return out.builtin("_slice", type_of(walk, field(node, "element")))
        case "map_type":
            return out.builtin(
                "_map", type_of(walk, field(node, "key")), type_of(walk, field(node, "value"))
            )
        case "channel_type":
            return out.builtin("_chan", type_of(walk, field(node, "value")))
        case "function_type":
            return out.add(Function(out.signature(read_signature(walk, node))))
        case "struct_type" | "interface_type":
            members = out.scope()
            for base in declare_members(walk, node, members, NONE):
                out.open(members, base.type)
            return out.add(Record(members))
        case "pointer_type" | "parenthesized_type" | "negated_type" | "unary_expression":
            return type_of(walk, next(iter(parts(node)), None))
        case "type_elem" | "type_constraint" if len(options := parts(node)) == 1:
            return type_of(walk, options[0])
    return walk.visit(node) and UNKNOWN


def one_each(walk: GoWalker, type_: Ref, count: int) -> list[Ref]:
    """The type of `a, b T` once for each name, so that the tracer can tell the two apart."""
    expression = walk.facts.expressions[type_]
    return [walk.out.add(expression) if type_ and n else type_ for n in range(count)]


def type_arguments_of(walk: GoWalker, node: Node | None) -> tuple[Ref, ...]:
    return tuple(type_of(walk, each) for each in parts(node))


def declare_members(walk: GoWalker, node: Node, members: int, owner: int) -> list[Base]:
    """Bind a struct's fields or an interface's methods, and give back what it embeds."""
    embedded: list[Base] = []
    is_struct = node.type == "struct_type"
    for member in parts(node.named_children[-1] if is_struct and parts(node) else node):
        if member.type == "method_elem":
            _interface_method(walk, member, members, owner)
            continue
        written = field(member, "type") if is_struct else member
        value, names = type_of(walk, written), fields(member, "name")
        for name, own in zip(names, one_each(walk, value, len(names)), strict=True):
            _declare_field(walk, member, name, own, members)
        if not names:
            embedded.append(Base(value, first_line(member), stand_in=stand_in(walk, written)))
            name = name_in(written)
            walk.mark(name, Role.INHERIT)
            if is_struct and name is not None:
                _declare_field(walk, member, name, value, members)
                walk.log.declared.discard(name.start_byte)  # It is also a use of the type.
    return embedded


def _declare_field(walk: GoWalker, node: Node, name: Node | None, value: Ref, members: int) -> None:
    if walk.text(name) != "_":
        declaration = walk.declaration(node, name, "field", doc=doc_beside(walk, node))
        walk.bind_in(members, name, value, declaration=declaration)


def _interface_method(walk: GoWalker, node: Node, members: int, owner: int) -> None:
    out, name = walk.out, walk.field_text(node, "name")
    if owner == NONE or not name:
        function = out.add(Function(out.signature(read_signature(walk, node))))
        _declare_field(walk, node, field(node, "name"), function, members)
        return
    with walk.nested() as frame:
        walk.definition, frame.members = owner, members
        header, doc = walk.text(node), doc_of(walk, node)
        index = walk.define(node, field(node, "name"), "function", "method", header=header, doc=doc)
        walk.definition = index
        walk.add_signature(index, signature := read_signature(walk, node))
        signature.spelling = spell_method(walk, node)
    walk.definitions[index].exported = name[0].isupper()
    out.bind(members, name, out.add(Defined(index)))


def read_signature(walk: GoWalker, node: Node, body_scope: int = NONE) -> Signature:
    """A function's signature. Its parameters and named results are bound in `body_scope`."""
    parameters = _read_parameters(walk, field(node, "parameters"))
    result = field(node, "result")
    if result is not None and result.type == "parameter_list":
        results = _read_parameters(walk, result)
    else:
        results = [Parameter("", type_of(walk, result))]
    types = tuple(each.type for each in results)
    returns = types[0] if len(types) == 1 else walk.out.add(Tuple(types))
    for each in (*parameters, *results) if body_scope != NONE else ():
        if each.name:
            value = walk.out.builtin("_slice", each.type) if each.variadic else each.type
            walk.bind_in(body_scope, each.name, value, node.start_byte, declaration=LOCAL)
    return Signature(parameters, returns, return_text=walk.text(result), scope=body_scope)


def _read_parameters(walk: GoWalker, node: Node | None) -> list[Parameter]:
    found: list[Parameter] = []
    for each in parts(node):
        value = type_of(walk, field(each, "type"))
        variadic = each.type == "variadic_parameter_declaration"
        names = [walk.text(name) for name in fields(each, "name")]
        found += [Parameter(name, value, variadic=variadic) for name in names or [""]]
    return found


def declare_type_parameters(walk: GoWalker, node: Node | None) -> list[Ref]:
    """Bind the parameters of `[K comparable, V Shape]` in the current scope."""
    variables: list[Ref] = []
    for each in parts(node):
        bound = type_of(walk, field(each, "type"))
        variables += [walk.type_parameter(name, bound, ANY) for name in fields(each, "name")]
    return variables


def last_name(walk: GoWalker, node: Node | None) -> str:
    return walk.text(name_in(node))


def name_in(node: Node | None) -> Node | None:
    """`T`, for `T`, `p.T`, `*T` and `T[A]` alike."""
    while node is not None and not node.type.endswith("identifier"):
        if node.type in ("selector_expression", "qualified_type"):
            node = node.named_children[-1]
        elif node.type in _WRAPPERS or (node.type == "type_elem" and node.child_count == 1):
            node = next(iter(parts(node)), None)
        else:
            return None
    return node


def doc_beside(walk: GoWalker, node: Node) -> str:
    """The comment above a field, a variable or a constant, or else the one that ends its line."""
    if doc := doc_of(walk, node):
        return doc
    after = node.next_named_sibling
    trails = after is not None and after.type == "comment" and first_line(after) == last_line(node)
    return comment_text(walk.text(after)) if trails else ""


def doc_of(walk: GoWalker, node: Node) -> str:
    """The comment above a declaration, less any directives to the compiler."""
    lines = walk.comment_above(node).split("\n")
    return "\n".join(line for line in lines if not line.startswith(_DIRECTIVES)).strip()
