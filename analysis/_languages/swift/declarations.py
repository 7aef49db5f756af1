"""Swift's types, extensions, functions and properties."""

from tree_sitter import Node

from ..._facts.expressions import (
    METHOD,
    TRAILING,
    TYPE,
    UNKNOWN,
    VALUE,
    Defined,
    Receiver,
    Record,
    Ref,
    TypeVariable,
)
from ..._facts.model import (
    ACCESSORS,
    LOCAL,
    NONE,
    Base,
    DeclarationKind,
    Extension,
    Import,
    Parameter,
    Signature,
)
from ..._facts.uses import Role
from ..._lowering.syntax import (
    child_of,
    children_of,
    comment_text,
    field,
    first_line,
    last_line,
    operands,
)
from ..._lowering.walker import Named
from .expressions import ADDED_INIT, NO_LABEL, labelled
from .statements import bind_pattern, payload_name
from .types import (
    ORIGIN,
    constraints_of,
    mark_type,
    outside_name,
    read_attributes,
    read_generics,
    type_in,
    type_of,
    types_in,
)
from .walker import SwiftWalker

_FILE_ONLY = frozenset({"private", "fileprivate"})
_PUBLIC = frozenset({"public", "open", "package"})
_ENTRY_POINTS = frozenset({"main", "UIApplicationMain", "NSApplicationMain"})
_RAW_TYPES = frozenset({"String", "Int", "Double"})
_ACCESSORS = ("computed_property", "willset_didset_block")
_KEYWORD_NAMED = {"init": "constructor", "deinit": "method", "subscript": "subscript"}


def on_source_file(walk: SwiftWalker, node: Node) -> None:
    _read_members(walk, node)
    # Files of one module import nothing from each other, so uses stand in for imports.
    if not walk.facts.imports:
        walk.facts.imports.append(Import("Swift", [], 1, []))
    walk.facts.imports[0].targets += walk.used.values()


def _read_members(walk: SwiftWalker, node: Node | None) -> None:
    comments: list[Node] = []
    previous_line = 0
    for each in node.named_children if node else ():
        if comments and first_line(each) > last_line(comments[-1]) + 1:
            comments = []
        if "comment" not in each.type:
            walk.comments, comments, previous_line = comments, [], last_line(each)
            read_attributes(walk, each)
            walk.visit(each)
        elif first_line(each) != previous_line:
            comments.append(each)


def on_import_declaration(walk: SwiftWalker, node: Node) -> None:
    names = [walk.word(each) for each in operands(child_of(node, "identifier"))]
    if names:
        module = walk.out.module(names[0])
        # A module that is not found may still be the project's, under a name that Xcode gives it.
        walk.bind_in(walk.module_names, names[0], module, spaces=TYPE, declaration=LOCAL)
        walk.out.open(0, module)
        walk.add_import(node, names[0], names[1:])


def _modifiers_of(walk: SwiftWalker, node: Node) -> set[str]:
    return {walk.text(each) for each in operands(child_of(node, "modifiers"))}


def _home(walk: SwiftWalker, node: Node) -> int:
    """The scope that a declaration's name goes in."""
    if walk.frame.members != NONE:
        return walk.frame.members
    is_shared = walk.scope == 0 and _FILE_ONLY.isdisjoint(_modifiers_of(walk, node))
    return walk.shared if is_shared else walk.scope


def _take_doc(walk: SwiftWalker) -> str:
    comments, walk.comments = walk.comments, []
    texts = (comment_text(walk.text(each)) for each in comments)
    return "\n".join(each for each in texts if not each.startswith("MARK:"))


def _declaration(walk: SwiftWalker, node: Node, name: Named, kind: DeclarationKind) -> int:
    qualifier = walk.frame.extended if walk.frame.members != NONE else ""
    return walk.declaration(node, name, kind, doc=_take_doc(walk), qualifier=qualifier)


def _define(
    walk: SwiftWalker, node: Node, name: Named, kind: str, role: str, body: Node | None
) -> int:
    in_type = walk.frame.members != NONE
    index = walk.define(
        node,
        name,
        kind,
        role,
        header=walk.header(node, body),
        doc=_take_doc(walk),
        qualifier=walk.frame.extended if in_type else "",
        # Overloads in all of this file's extensions of a type are one definition.
        scope=0 if in_type else walk.scope,
    )
    definition = walk.definitions[index]
    definition.owner = walk.frame.extended_type if in_type else UNKNOWN
    named = {each: child_of(each, "user_type") for each in operands(child_of(node, "modifiers"))}
    walk.decorate(index, [(walk.text(n), each) for each, n in named.items() if n], repeats=True)
    if walk.scope == 0 and not _PUBLIC.isdisjoint(_modifiers_of(walk, node)):
        definition.exported = True
        walk.facts.exports.append(definition.name)
    walk.facts.is_script |= not _ENTRY_POINTS.isdisjoint(definition.decorators)
    return index


def on_class_declaration(walk: SwiftWalker, node: Node) -> None:
    out, role, name = walk.out, walk.field_text(node, "declaration_kind"), field(node, "name")
    if role == "extension":
        _read_extension(walk, node)
        return
    if not walk.word(name):
        return
    index = _define(walk, node, name, "class", role, field(node, "body"))
    definition, cls = walk.definitions[index], out.add(Defined(index))
    out.bind(_home(walk, node), definition.name, cls, spaces=TYPE)
    with walk.block():
        variables = read_generics(walk, node)
        definition.type_parameters, definition.bases = [*variables.values()], _bases(walk, node)
        with walk.type_body(index, out.add(Receiver(cls))) as frame:
            frame.extended, frame.extended_type = "", UNKNOWN
            for each, variable in variables.items():  # Extensions see them too.
                walk.declare(each, variable, TYPE, declaration=LOCAL)
            _read_body(walk, node)


on_protocol_declaration = on_class_declaration


def _bases(walk: SwiftWalker, node: Node) -> list[Base]:
    for each in children_of(node, "inheritance_specifier"):
        mark_type(walk, each, Role.INHERIT)
    return [
        Base(type_in(walk, each), first_line(each))
        for each in children_of(node, "inheritance_specifier")
        if walk.text(each) not in _RAW_TYPES
    ]


def _read_extension(walk: SwiftWalker, node: Node) -> None:
    out, written = walk.out, field(node, "name")
    target = type_of(walk, written)
    names = [walk.word(each) for each in operands(written) if each.type == "type_identifier"]
    if not names:
        names = ["Dictionary" if written and written.type == "dictionary_type" else "Array"]
    bases = _bases(walk, node)
    extended, members = ".".join(names), out.scope()
    walk.facts.extensions.append(Extension(names[-1], target, members, NONE, bases))
    constraints = constraints_of(walk, node)
    # Of a type from outside the project, only what extensions add is known.
    added = out.scope()
    for each in (out.add(Record(members)), *(base.type for base in bases)):
        out.open(added, each)
    out.bind(walk.shared, outside_name(extended), out.add(Record(added)), spaces=TYPE)
    own = out.first_of(out.add(Receiver(target)), out.add(Record(added)))
    with walk.block() as frame:
        frame.members, frame.extended, frame.extended_type = members, extended, target
        frame.this = out.either([own, *constraints.pop("Self", ())])
        for name, bounds in constraints.items():
            walk.bind(name, out.either(bounds), spaces=TYPE)
        _read_body(walk, node)


def _read_body(walk: SwiftWalker, node: Node) -> None:
    walk.frame.type_scope = walk.scope
    walk.local("Self", walk.frame.this, spaces=TYPE)
    walk.out.open(walk.scope, walk.frame.this)
    _read_members(walk, field(node, "body"))


def on_enum_entry(walk: SwiftWalker, node: Node) -> None:
    """A case is a value of its enum, or a function that makes one."""
    frame, name = walk.frame, ""
    case = NONE
    for each in operands(node) if frame.members != NONE else ():
        if each.type == "simple_identifier":
            name, case = walk.word(each), _declaration(walk, node, each, "enum_member")
            walk.declare(each, frame.this, VALUE, declaration=case)
        elif each.type == "enum_type_parameters":
            types = [type_of(walk, written) for written in types_in(each)]
            maker = walk.out.function([Parameter("", value) for value in types], frame.this)
            walk.bind_in(
                frame.members, name, maker, each.start_byte, spaces=VALUE, declaration=case
            )
            for position, value in enumerate(types):
                walk.declare(payload_name(name, position), value, VALUE, declaration=case)
            for label in children_of(each, "simple_identifier"):
                walk.no_use(label)


def on_typealias_declaration(walk: SwiftWalker, node: Node) -> None:
    with walk.block():
        alias = walk.out.alias([*read_generics(walk, node).values()], type_in(walk, node))
    name = child_of(node, "type_identifier")
    _declare_with_origin(
        walk, node, name, alias, TYPE, _declaration(walk, node, name, "type_alias")
    )


def on_associatedtype_declaration(walk: SwiftWalker, node: Node) -> None:
    variable = walk.out.add(TypeVariable(type_in(walk, node)))
    name = child_of(node, "type_identifier")
    declaration = _declaration(walk, node, name, "type_alias")
    walk.bind_in(_home(walk, node), name, variable, spaces=TYPE, declaration=declaration)


def _declare_with_origin(
    walk: SwiftWalker, node: Node, name: Named, value: Ref, spaces: int, declaration: int
) -> None:
    home = _home(walk, node)
    walk.bind_in(home, name, value, spaces=spaces, declaration=declaration)
    walk.out.bind(home, walk.word(name), walk.out.add(Record(home)), spaces=ORIGIN)


def on_function_declaration(walk: SwiftWalker, node: Node) -> None:
    out, keyword = walk.out, node.type.removesuffix("_declaration")
    named = keyword if keyword in _KEYWORD_NAMED else field(node, "name")
    if not (name := walk.word(named)):
        return
    body, home = child_of(node, "function_body", "computed_property"), _home(walk, node)
    role = _KEYWORD_NAMED.get(keyword, "function" if walk.frame.members == NONE else "method")
    index = _define(walk, node, named, "function", role, body)
    with walk.block():
        variables = [*read_generics(walk, node).values()]
        with walk.function_body(index) as frame:
            returns = frame.returns = frame.this if keyword == "init" else type_in(walk, node)
            parameters, first_labels = _read_parameters(walk, node)
            for each in parameters if keyword == "init" and walk.frame.extended else ():
                each.declaration = NONE  # The memberwise initialiser remains, and may be meant.
            written = walk.text(next(reversed(types_in(node)), None))
            signature = Signature(parameters, returns, variables, written, scope=walk.scope)
            walk.add_signature(index, signature)
            stems = [name, ADDED_INIT] if keyword == "init" and walk.frame.extended else [name]
            function = out.add(Defined(index))
            for each in (name, *(labelled(s, label) for s in stems for label in first_labels)):
                out.bind(home, each, function, spaces=METHOD)
            signature.result = _read_accessors(walk, body, returns)


on_protocol_function_declaration = on_init_declaration = on_function_declaration
on_deinit_declaration = on_subscript_declaration = on_function_declaration


def _read_parameters(walk: SwiftWalker, node: Node) -> tuple[list[Parameter], list[str]]:
    """Bind the parameters, and give them with the labels that a call could start with."""
    parameters: list[Parameter] = []
    for position, each in enumerate(node.children):
        if node.field_name_for_child(position) == "default_value" and parameters:
            parameters[-1].optional = True
            walk.visit_as(each, parameters[-1].type)
        elif each.type == "parameter":
            names = children_of(each, "simple_identifier") or [""]
            value, variadic = type_in(walk, each), each.children[-1].type == "..."
            held = walk.out.builtin("Array", value) if variadic else value
            walk.local(names[-1], held, each.end_byte)
            walk.no_use(names[0])
            label = walk.word(names[-1] if walk.word(names[0]) == NO_LABEL else names[0])
            parameters.append(Parameter(label, value, False, variadic))
    labels: list[str] = []
    for parameter, each in zip(parameters, children_of(node, "parameter"), strict=True):
        labels.append(walk.word(child_of(each, "simple_identifier")))
        if not (parameter.optional or parameter.variadic):
            break
    else:
        labels.append("")
    return parameters, list(dict.fromkeys([*labels, TRAILING] if parameters else labels))


def _read_accessors(walk: SwiftWalker, node: Node | None, value: Ref) -> Ref:
    """Read a function's body, or a property's accessors. Gives the value of a plain body's end."""
    result = UNKNOWN
    for each in operands(node):
        if each.type == "statements":
            result = walk.visit_as(each, value)
        elif body := child_of(each, "statements"):
            with walk.block():
                given = child_of(each, "simple_identifier")
                for name in [given] if given else ["newValue", "oldValue"]:
                    walk.local(name, value)
                walk.visit_as(body, value)
    return result


def on_property_declaration(walk: SwiftWalker, node: Node) -> None:
    """One declaration may hold several variables, each a pattern and what follows it."""
    groups: list[list[Node]] = []
    for each in operands(node):
        if each.type == "pattern":
            groups.append([])
        if groups:
            groups[-1].append(each)
    for pattern, *rest in groups:
        _read_property(walk, node, pattern, rest)


on_protocol_property_declaration = on_property_declaration


def _kind_of(walk: SwiftWalker, node: Node) -> DeclarationKind:
    is_global = walk.frame.members == NONE
    is_fixed = child_of(child_of(node, "value_binding_pattern"), "let")
    if is_fixed and (is_global or "static" in _modifiers_of(walk, node)):
        return "constant"
    return "variable" if is_global else "field"


def _read_property(walk: SwiftWalker, node: Node, pattern: Node, rest: list[Node]) -> None:
    name = child_of(pattern, "simple_identifier")
    is_property = walk.word(name) and (walk.scope == 0 or walk.frame.members != NONE)
    code = next((each for each in rest if each.type in _ACCESSORS), None)
    declared = value = UNKNOWN
    declaration = NONE
    with walk.nested() as frame:
        if code is not None and is_property:
            walk.definition = _define(walk, node, name, "function", "property", code)
            declaration = ACCESSORS - walk.definition
        elif is_property:
            declaration = _declaration(walk, node, name, _kind_of(walk, node))
            for attribute, lines in walk.attributes:
                walk.out.annotate(attribute, lines, walk.definition, declaration)
        for each in rest:
            if each.type == "type_annotation":
                declared = type_in(walk, each)
            elif each is code:
                frame.returns = declared or value
                computed = _read_accessors(walk, code, frame.returns)
                value = computed if declared and computed else value
            elif each.type != "protocol_property_requirements":
                value = walk.visit_as(each, declared)
    value = walk.out.holding(declared, value) if declared else value
    if is_property:
        _declare_with_origin(walk, node, name, value, VALUE, declaration)
        # A property wrapper adds two more names, which change with the property's.
        in_type = walk.frame.members != NONE and not walk.frame.extended
        for prefix in (
            "$_" if in_type and child_of(child_of(node, "modifiers"), "attribute") else ()
        ):
            added = prefix + walk.word(name)
            walk.bind_in(walk.second_names(), added, UNKNOWN, spaces=VALUE, declaration=declaration)
    else:
        bind_pattern(walk, pattern.children, value, node.end_byte, binds=True)
