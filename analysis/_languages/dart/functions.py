"""Dart's functions, accessors, constructors and lambdas."""

from tree_sitter import Node

from ..._facts.expressions import ANY, UNKNOWN, Call, Defined, Ref, TypeOf
from ..._facts.model import ACCESSORS, LOCAL, NONE, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.namespaces import CONSTRUCTOR
from ..._lowering.syntax import child_of, children_of, field, first_operand
from .expressions import call, construct
from .types import declared_type, read_type_parameters, type_terms
from .walker import DartWalker, terms_in

_CONSTRUCTORS = (
    "constructor_signature",
    "constant_constructor_signature",
    "factory_constructor_signature",
    "redirecting_factory_constructor_signature",
)
_ACCESSORS = ("getter_signature", "setter_signature")
SIGNATURES = ("function_signature", "operator_signature", *_ACCESSORS, *_CONSTRUCTORS)


def read_parameters(walk: DartWalker, listed: Node | None, like: Ref = UNKNOWN) -> list[Parameter]:
    """Bind parameters in the current scope. One with no type has its type in `like`."""
    parameters: list[Parameter] = []
    for group in (listed, child_of(listed, "optional_formal_parameters")):
        for term in terms_in(group):
            if term[0].type == "formal_parameter":
                implied = walk.out.parameter_of(like, len(parameters))
                parameters.append(_read_parameter(walk, term[0], implied, group is not listed))
            elif term[0].type != "optional_formal_parameters":
                walk.value(term)
    return parameters


def _read_parameter(walk: DartWalker, node: Node, implied: Ref, optional: bool) -> Parameter:
    walk.visit_each(children_of(node, "annotation"))
    holder = child_of(node, "constructor_param", "super_formal_parameter") or node
    name, type_ = child_of(holder, "identifier"), declared_type(walk, holder)
    if listed := child_of(holder, "formal_parameter_list"):
        with walk.block():
            type_ = walk.out.function(read_parameters(walk, listed), type_)
    if holder is node:
        type_ = type_ if type_terms(node) or listed else implied
        walk.local(name, type_)
        return Parameter(walk.text(name), type_, optional)
    # `this.x` and `super.x` stand for the field, which the name goes on to mean.
    type_ = walk.out.first_of(type_, walk.member(walk.frame.this, name))
    walk.mark(name, Role.WRITE)
    if holder.type == "super_formal_parameter":
        return Parameter(walk.text(name), type_, optional, declaration=NONE)
    fields = (
        walk.scopes[walk.definitions[walk.frame.owner].members].names if walk.frame.this else {}
    )
    declaration = next((each.declaration for each in fields.get(walk.text(name), ())), LOCAL)
    return Parameter(walk.text(name), type_, optional, declaration=declaration)


def _name_of(walk: DartWalker, signature: Node) -> Node | str:
    if signature.type == "operator_signature":
        written = walk.text(signature).partition("operator")[2].partition("(")[0]
        return f"operator{written.strip()}"
    listed = child_of(signature, "formal_parameter_list") or signature
    names = children_of(signature, "identifier")
    before = [each for each in names if each.start_byte < each.end_byte <= listed.end_byte]
    return before[-1] if before else "anonymous"


def read_function(walk: DartWalker, node: Node, signature: Node, body: Node | None) -> int:
    """Define a function of any kind. `node` holds its modifiers and initializers."""
    out, name, owner = walk.out, _name_of(walk, signature), walk.frame.owner
    is_member = walk.frame.members != NONE
    # The grammar takes any method with no return type for a constructor.
    is_constructor = (
        is_member
        and signature.type in _CONSTRUCTORS
        and walk.text(child_of(signature, "identifier")) == walk.definitions[owner].name
    )
    role = "property" if signature.type in _ACCESSORS else "method" if is_member else "function"
    role = "constructor" if is_constructor else role
    is_unnamed = is_constructor and walk.word(name) == walk.definitions[owner].name
    index = walk.define(node, name, "function", role, last=body)
    with walk.function_body(index) as frame:
        variables = read_type_parameters(walk, signature)
        if is_constructor:
            own = walk.definitions[owner].type_parameters
            frame.returns = out.instance(out.add(Defined(owner)), own)
            if not is_unnamed:
                walk.name(children_of(signature, "identifier")[0])
        else:
            frame.returns = declared_type(walk, signature)
        parameters = read_parameters(walk, child_of(signature, "formal_parameter_list"))
        if signature.type == "redirecting_factory_constructor_signature":
            construct(walk, signature, after=child_of(signature, "formal_parameter_list"))
        walk.visit(child_of(node, "initializers", "redirection"))
        walk.visit(body)
        returns = frame.returns or out.first_of(*frame.results)
        written = [] if is_constructor else next(iter(type_terms(signature)), [])
        return_text = "".join(map(walk.text, written))
        walk.add_signature(index, Signature(parameters, returns, variables, return_text))
    value = out.add(Defined(index))
    if is_unnamed:
        walk.declare(CONSTRUCTOR, value, ANY)
    elif is_constructor:
        walk.bind_in(walk.definitions[owner].statics, name, value)
    elif role == "property":
        type_ = parameters[0].type if parameters else returns
        walk.add_name(name, type_, ACCESSORS - index)
    else:
        walk.add_name(name, value)
    walk.facts.is_script |= walk.word(name) == "main" and walk.scope == 0
    return index


def on_lambda_expression(walk: DartWalker, node: Node) -> None:
    """The grammar's name for a local function."""
    if signature := child_of(node, "function_signature"):
        index = read_function(walk, signature, signature, field(node, "body"))
        walk.describe(index, walk.text(signature), walk.comment_above(node.parent or node), False)


def on_function_expression(walk: DartWalker, node: Node) -> Ref:
    expected = walk.expected_of(node)
    with walk.function_body(returns=expected and walk.out.add(Call(expected))) as frame:
        read_type_parameters(walk, node)
        parameters = read_parameters(walk, child_of(node, "formal_parameter_list"), expected)
        walk.visit(field(node, "body"))
    return walk.out.function(parameters, walk.out.first_of(*frame.results))


def on_function_body(walk: DartWalker, node: Node) -> None:
    walk.frame.results += walk.values(node, walk.frame.returns)


on_function_expression_body = on_return_statement = on_function_body


def on_field_initializer(walk: DartWalker, node: Node) -> None:
    name = child_of(node, "identifier")
    walk.mark(name, Role.WRITE)
    target = walk.member(walk.frame.this, name)
    for term in terms_in(node):
        if term[0] != name:
            walk.value(term, target)


def on_redirection(walk: DartWalker, node: Node) -> None:
    """`this(…)` or `super.name(…)`, among a constructor's initializers."""
    keyword, name = first_operand(node), child_of(node, "identifier")
    if keyword is None or keyword.type not in ("this", "super") or walk.frame.owner == NONE:
        walk.visit_children(node)
        return
    bases = walk.definitions[walk.frame.owner].bases[::-1]  # The superclass follows the mixins.
    base = next((each.type for each in bases if each.relation == "inherits"), UNKNOWN)
    cls = walk.out.add(Defined(walk.frame.owner) if keyword.type == "this" else TypeOf(base))
    call(walk, walk.member(cls, name) if name else cls, name or keyword, node)


on_initializer_list_entry = on_redirection
