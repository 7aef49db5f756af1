"""PHP's functions, closures, classes, interfaces, traits and enums."""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Function,
    Receiver,
    Ref,
    Super,
)
from ..._facts.model import IMPORTED, LOCAL, NONE, Base, Parameter, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, first_line, first_operand
from ..._lowering.syntax import operands_and_errors as operands
from .expressions import attributes, construct
from .members import declare_magic_members, declare_property, type_assigned_properties
from .types import VARIABLE, Tags, declare_templates, stated_type, tags_above, type_in
from .walker import ARRAY, NAMES, OwnClass, PhpWalker


def _define(walk: PhpWalker, node: Node, kind: str, role: str, scope: int) -> int:
    name, groups = field(node, "name") or "class", field(node, "attributes")
    header = walk.header(node, field(node, "body"), groups.end_byte if groups else None)
    doc = walk.comment_above(node)
    index = walk.define(node, name, kind, role, header=header, doc=doc, scope=scope)
    written = [each for group in operands(groups) for each in operands(group)]
    walk.decorate(index, [(walk.text(first_operand(a)), a) for a in written], repeats=True)
    with walk.nested():
        walk.definition = index
        for annotation, lines in attributes(walk, groups):
            walk.out.annotate(annotation, lines, index)
    return index


def _export(walk: PhpWalker, index: int, space: int) -> None:
    """Wherever it is written, a named class or function belongs to its namespace."""
    definition = walk.definitions[index]
    name = walk.in_namespace(definition.name).lower()
    walk.bind_in(0, name, walk.out.add(Defined(index)), spaces=space)
    definition.exported = True
    walk.facts.exports.append(definition.name)


def on_function_definition(walk: PhpWalker, node: Node) -> None:
    out, own, overridden = walk.out, walk.frame.own_class, UNKNOWN
    if not (name := walk.field_text(node, "name").lower()):
        return
    if own and node.type == "method_declaration":
        if name != "__construct" and walk.definitions[walk.definition].bases:
            overridden = out.member(out.add(Super(walk.frame.this)), name, METHOD)
        role = "constructor" if name == "__construct" else "method"
        index = _define(walk, node, "function", role, own.members)
        walk.bind_in(own.members, name, out.add(Defined(index)), spaces=METHOD)
    else:
        _export(walk, index := _define(walk, node, "function", "function", walk.scope), METHOD)
    with walk.function_body(index, scope=out.scope()):
        walk.add_signature(index, _signature(walk, node, overridden))


on_method_declaration = on_function_definition


def on_anonymous_function(walk: PhpWalker, node: Node) -> Ref:
    """It sees only the variables that it lists, while an arrow function sees them all."""
    out = walk.out
    scope = out.scope(walk.scope if node.type == "arrow_function" else NONE)
    for used in operands(child_of(node, "anonymous_function_use_clause")):
        variable = first_operand(used) or used if used.type == "by_ref" else used
        walk.bind_in(
            scope, variable, walk.look_up(variable, VALUE, variable.start_byte), spaces=VALUE
        )
    walk.visit(field(node, "attributes"))
    with walk.function_body(scope=scope):
        return out.add(Function(out.signature(_signature(walk, node, walk.expected_of(node)))))


on_arrow_function = on_property_hook = on_anonymous_function


def _signature(walk: PhpWalker, node: Node, expected: Ref) -> Signature:
    """Read a function. `expected`, the overridden method or a callback's type, fills in types."""
    out, frame, tags = walk.out, walk.frame, tags_above(walk, node)
    templates, declared = declare_templates(walk, tags), field(node, "return_type")
    documented = {
        name: [text] for text in tags.get("param", [])[::-1] for name in VARIABLE.findall(text)[:1]
    }
    parameters = [
        _parameter(walk, each, documented, out.parameter_of(expected, position))
        for position, each in enumerate(operands(field(node, "parameters")))
    ]
    walk.visit(declared)
    frame.results.append(walk.visit(field(node, "body")))
    evident = out.either(frame.results)
    if any(frame.yields):
        evident = out.builtin("generator", out.either(frame.yields))
    stated = stated_type(walk, declared, tags.get("return", ()))
    inherited = (
        out.add(Call(expected)) if expected and node.type == "method_declaration" else UNKNOWN
    )
    returns = out.first_of(stated, evident, inherited)
    result = out.either(frame.results)
    return Signature(
        parameters, returns, templates, walk.text(declared), scope=walk.scope, result=result
    )


def _parameter(walk: PhpWalker, node: Node, documented: Tags, expected: Ref) -> Parameter:
    out, own, default = walk.out, walk.frame.own_class, field(node, "default_value")
    name, variadic = walk.field_text(node, "name").lstrip("& "), node.type == "variadic_parameter"
    stated = stated_type(walk, field(node, "type"), documented.get(name, ()))
    type_ = out.first_of(stated, expected, out.type_of(walk.visit(default)))
    # The tracer knows a parameter by the name that callers give it, which has no `$`.
    bare = name.removeprefix("$")
    walk.bind(bare, value := type_ and out.builtin(ARRAY, type_) if variadic else type_)
    walk.bind(name, walk.look_up(bare, VALUE))
    for annotation, lines in attributes(walk, field(node, "attributes")):
        out.annotate(annotation, lines, walk.definition, parameter=bare)
    walk.visit(field(node, "type"))
    promoted = LOCAL
    if own and node.type == "property_promotion_parameter":
        stated = stated_type(walk, None, tags_above(walk, node).get("var", ()))
        value = out.first_of(stated, value)
        promoted = declare_property(walk, own, node, field(node, "name"), value)
        if hooks := child_of(node, "property_hook_list"):
            walk.visit_unrun(hooks)
    return Parameter(bare, type_, default is not None, variadic, promoted)


def on_object_creation_expression(walk: PhpWalker, node: Node) -> Ref:
    if not (parts := operands(node)):
        return UNKNOWN
    if parts[0].type == "anonymous_class":
        walk.visit(child_of(parts[0], "arguments"))
        return walk.out.add(Call(walk.descend(on_class_declaration, walk, parts[0])))
    return construct(walk, node, parts[0])


def on_class_declaration(walk: PhpWalker, node: Node) -> Ref:
    out, is_named, tags = walk.out, field(node, "name") is not None, tags_above(walk, node)
    role = node.type.partition("_")[0] if is_named else "class"
    index = _define(walk, node, "class", role, walk.scope)
    definition = walk.definitions[index]
    definition.members, definition.hidden = out.scope(), not is_named
    if is_named:
        _export(walk, index, TYPE)
    own = OwnClass(index, out.add(Defined(index)), definition.members, role == "trait")
    with walk.nested() as frame:
        walk.definition, frame.own_class, frame.this = index, own, out.add(Receiver(own.value))
        definition.type_parameters = declare_templates(walk, tags)
        definition.bases = _supertypes(walk, node, own, tags.get("extends", []))
        walk.visit(field(node, "body"))
        declare_magic_members(walk, own, node, tags)
    type_assigned_properties(walk, own)
    return own.value


on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration


def _supertypes(walk: PhpWalker, node: Node, own: OwnClass, documented: list[str]) -> list[Base]:
    generic = {text.partition("<")[0].rpartition("\\")[2]: text for text in documented}
    bases: list[Base] = []
    for clause in children_of(node, "base_clause", "class_interface_clause"):
        relation = "inherits" if clause.type == "base_clause" else "implements"
        for named in operands(clause):
            written = walk.text(named)
            arguments = generic.get(written.rpartition("\\")[2], "").partition("<")
            type_ = type_in(walk, "".join((written, *arguments[1:])))
            bases.append(Base(type_, first_line(named), relation))
            cls = walk.class_named(named, Role.INHERIT)
            if relation == "inherits":
                own.parent = cls
    return bases


def on_use_declaration(walk: PhpWalker, node: Node) -> None:
    """A trait's methods come after the class's own and before its parent's."""
    if (own := walk.frame.own_class) is None:
        return
    named = children_of(node, *NAMES)
    traits = [walk.out.instance(walk.class_named(each, Role.INHERIT)) for each in named]
    walk.definitions[walk.definition].bases[:0] = [Base(each, first_line(node)) for each in traits]
    for rule in operands(child_of(node, "use_list")):
        words = operands(rule)
        for each in words[:1]:
            *qualifier, method = operands(each) or [each]
            owners = [walk.class_named(part, Role.READ) for part in qualifier] or traits
            walk.member(walk.out.either(owners), method, METHOD, walk.text(method).lower())
        for each in words[1:] if rule.type == "use_instead_of_clause" else ():
            walk.class_named(each, Role.READ)
        if len(words) < 2 or words[-1].type not in NAMES:
            continue
        trait, _, name = "".join(walk.text(words[0]).split()).rpartition("::")
        owner = walk.class_named(trait) if trait else walk.out.either(traits)
        alias = walk.text(words[-1]) if rule.type == "use_as_clause" else name
        method = walk.member(owner, name.lower(), METHOD)
        walk.bind_in(own.members, alias.lower(), method, spaces=METHOD, declaration=IMPORTED)
