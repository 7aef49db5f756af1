"""Functions and methods: definitions, prototypes, and methods defined outside their class."""

import re
from bisect import bisect_left

from tree_sitter import Node

from ..._facts.expressions import (
    ANY,
    METHOD,
    TYPE,
    UNKNOWN,
    VALUE,
    Call,
    Defined,
    Function,
    Receiver,
    Record,
    Ref,
)
from ..._facts.model import END, NONE, Extension, Signature
from ..._facts.uses import Role
from ..._lowering.syntax import child_of, children_of, field, first_line, first_operand
from ..._lowering.uses import Use
from ..._lowering.walker import Named
from .expressions import is_deduced
from .namespaces import CONSTRUCTED, CONSTRUCTOR, OBJECTS, REFERENCE
from .types import (
    Declarator,
    Path,
    applied,
    last_name,
    parameters_of,
    path_of,
    read_declarator,
    trailing_type,
    type_of,
    value_of_path,
)
from .walker import TEMPLATES, CWalker

_NOT_CALLED = frozenset({
    "_Alignof", "_Generic", "__attribute__", "__declspec", "__typeof__", "alignof", "asm", "case",
    "catch", "char", "decltype", "defined", "do", "else", "for", "if", "int", "noexcept", "return",
    "sizeof", "switch", "typeof", "void", "while",
})  # fmt: skip
_PURE = re.compile(r"=\s*0\s*;$")
# Of the classes that qualify a method's name, the innermost this many have their members in scope.
_MAX_OWNERS = 8
_MAX_SPECIFIERS = 12


def take_template(walk: CWalker, node: Node) -> tuple[list[Ref], Node]:
    template, walk.template = walk.template, None
    return template or ([], node)


def has_specifier(walk: CWalker, node: Node, word: str) -> bool:
    return any(
        c.type.endswith(("class_specifier", "type_qualifier")) and walk.text(c) == word
        for c in node.children[:_MAX_SPECIFIERS]
    )


def read_unparsed_calls(walk: CWalker, start: int, end: int, but: set[str]) -> None:
    """Record the calls of names in text that the grammar has not read as code."""
    out = walk.out
    for names, at in walk.file.calls_in(start, end):
        *owners, name = names
        if names[0] in but or name in _NOT_CALLED:
            continue
        if owners:
            callee = walk.look_up(owners[0], TYPE, at) if owners[0] else out.add(Record(0))
            for each in names[1:]:
                callee = out.member(callee, each, VALUE | TYPE)
        else:
            callee = walk.names.callee(name, at)
        call = out.call(Call(callee, spread=True), name, walk.definition, walk.file.line(at))
        after = at + len("::".join(names))
        use = Use(after - len(name), after, callee, walk.definition, Role.CALL, call)
        walk.log.noted.setdefault(after, use)


def on_function_definition(walk: CWalker, node: Node) -> None:
    type_parameters, whole = take_template(walk, node)
    written, body = field(node, "declarator"), field(node, "body")
    body = body or child_of(node, "try_statement")
    found = read_declarator(walk, written, UNKNOWN)
    is_named = found.name and last_name(walk, found.name)
    if walk.frame.in_body or found.function is None or not (found.name and is_named):
        # A macro that opens a block, such as a loop's, can look like a definition.
        read_unparsed_calls(walk, node.start_byte, (body or node).start_byte, set())
        walk.visit(body)
    elif node.start_byte in walk.masker.macro_functions:
        _define_from_macro(walk, node, body)
    elif body is None:
        walk.template = (type_parameters, whole)
        base = type_of(walk, field(node, "type"))
        declare_function(walk, node, read_declarator(walk, written, base))
    else:
        with walk.nested():
            _define_function(walk, node, whole, path_of(found.name), body, type_parameters)


def _define_from_macro(walk: CWalker, node: Node, body: Node | None) -> None:
    """`TEST(Suite, Name) {` is the function `Suite.Name`."""
    macro, arguments = walk.masker.macro_functions[node.start_byte]
    macro_name, listed = (walk.source[a:b].decode() for a, b in (macro, arguments))
    words = re.findall(r"\w+", walk.file.words[slice(*arguments)].decode())[:2]
    if title := re.match(r'\s*"\s*([^"\s][^"]*)"', listed):
        words = [" ".join(title[1].split())]
    *suite, name = words or [macro_name]
    index = _define(walk, node, name, "function", body, "".join(suite), walk.out.scope())
    walk.decorate(index, [(macro_name, node)])
    fixture = walk.look_up(suite[0], TYPE, END) if suite and walk.is_cpp else UNKNOWN
    with walk.block() as frame:
        if fixture:  # The body of a test with a fixture is a method of a class derived from it.
            frame.this = walk.out.instance(fixture)
            walk.out.open(walk.scope, frame.this)
        _read_body(walk, index, node, body)


def _define(
    walk: CWalker, whole: Node, name: Named, role: str, body: Node | None, owner: str, group: int
) -> int:
    """`whole` includes any `template` before it. Functions of one `group` may be overloads."""
    cls = walk.frame.cls
    key = f"{walk.definitions[cls].name if cls != NONE else owner}.{walk.word(name)}"
    return walk.define(
        whole,
        name,
        "function",
        role,
        parent=walk.definition if cls != NONE or walk.frame.in_body else NONE,
        scope=group,
        header=walk.header(whole, body),
        doc=walk.file.comment_above(first_line(whole)) or walk.docs.get(key, ""),
        qualifier=owner,
    )


def _define_function(
    walk: CWalker, node: Node, whole: Node, path: Path, body: Node, type_parameters: list[Ref]
) -> None:
    out = walk.out
    *owners, name = [walk.word(each) for each in path.steps]
    cls = walk.definitions[walk.frame.cls] if walk.frame.cls != NONE else None
    class_name = owners[-1] if owners else cls.name if cls else ""
    role = "constructor" if name == class_name else "method" if class_name else "function"
    group = _overload_group(walk, whole, body)
    index = _define(walk, whole, path.steps[-1], role, body, ".".join(owners), group)
    definition, value = walk.definitions[index], out.add(Defined(index))
    is_declared_before = bool(owners) or (
        cls is None
        and (f".{name}" in walk.docs or (walk.names.is_source and not walk.frame.internal))
    )
    is_new = not definition.signatures
    if owners:
        definition.owner = enter_owners(walk, path)
        definition.exported = not walk.frame.internal
        extend(walk, path, definition.owner, CONSTRUCTOR if role == "constructor" else name, value)
        walk.names.link("::".join((*owners, name)), value, VALUE)
    elif cls is None:
        external = not has_specifier(walk, node, "static") and name not in walk.static_functions
        definition.exported |= external and not walk.frame.internal
        walk.facts.is_script |= name == "main" and not walk.names.current.path
        if is_new and path.steps[0].start_byte not in walk.masker.pasted:
            walk.names.provide(name, value, VALUE, external)
    elif is_new:
        _bind_method(walk, name, value)
    written = field(node, "type")
    if written is None or field(written, "body") is None:  # A type defined there is not local.
        walk.definition = index
    _note_class_name(walk, path, class_name)
    base = type_of(walk, written)
    found = read_declarator(walk, field(node, "declarator"), base)
    walk.scope = out.scope(walk.scope)
    signature = _signature_of(walk, node, found, type_parameters)
    walk.add_signature(index, signature)
    for each in signature.parameters:
        walk.local(each.name, each.type, spaces=OBJECTS)
        # Default arguments are written only where the function is first declared.
        each.optional |= is_declared_before
    _keep_types_of_overloads(walk, signature)
    returned = _read_body(walk, index, node, body)
    if is_deduced(node) and not (found.function and trailing_type(walk, found.function)):
        signature.returns = returned


def _note_class_name(walk: CWalker, path: Path, class_name: str) -> bool:
    """Record the class's name in that of a constructor or a destructor. False for any other."""
    name = path.steps[-1]
    if walk.word(name).removeprefix("~") != class_name:
        return False
    if len(path.steps) > 1:
        cls = value_of_path(walk, Path(path.steps[:-1], path.is_absolute), TYPE)
    else:
        cls = walk.out.add(Defined(walk.frame.cls))
    walk.also_use(first_operand(name) or name, cls, Role.TYPE)
    return True


def _keep_types_of_overloads(walk: CWalker, signature: Signature) -> None:
    """A C function is the same one on every platform, whatever its parameters' types are there."""
    for each in () if walk.is_cpp else signature.parameters:
        each.type = UNKNOWN


def _overload_group(walk: CWalker, whole: Node, body: Node) -> int:
    """Overloads share a node. A function repeated in another `#if` branch gets its own."""
    header = b"".join(walk.file.bare[whole.start_byte : body.start_byte].split())
    key = (walk.names.current.scope, walk.frame.cls, header)
    if not walk.is_cpp or key in walk.headers:
        return walk.out.scope()
    walk.headers.add(key)
    return walk.names.current.scope


def enter_owners(walk: CWalker, path: Path) -> Ref:
    """Open the scopes of `A::B` for the body of `A::B::f`, and give back the type `A::B`."""
    out, steps = walk.out, path.steps[:-1][-_MAX_OWNERS:]
    first = len(path.steps) - len(steps)
    owners = [
        value_of_path(walk, Path(path.steps[: first + n], path.is_absolute), TYPE)
        for n in range(len(steps))
    ]
    instances = [applied(walk, *pair) for pair in zip(owners, steps, strict=True)]
    for owner, instance in zip(owners, instances, strict=True):
        walk.frame.this = out.add(Receiver(instance))
        walk.scope = out.scope(walk.scope)
        out.open(walk.scope, out.first_of(walk.frame.this, owner))
    return instances[-1]


def extend(
    walk: CWalker, path: Path, owner: Ref, name: str, value: Ref, spaces: int = VALUE
) -> None:
    """Give a member to the class that qualifies its name."""
    class_name = walk.word(path.steps[-2])
    key = (walk.names.current.path, "::".join(map(walk.text, path.steps[:-1])))
    if key not in walk.extensions or "<" in key[1]:
        walk.extensions[key] = Extension(class_name, owner, walk.out.scope())
        walk.facts.extensions.append(walk.extensions[key])
    for each in (name, f"{class_name}::{name}"):
        walk.out.bind(walk.extensions[key].members, each, value, spaces=spaces)


def _bind_method(walk: CWalker, name: str, value: Ref) -> None:
    cls = walk.definitions[walk.frame.cls]
    if name == cls.name:
        bind_implied(walk, CONSTRUCTOR, value)
        bind_implied(walk, CONSTRUCTED, walk.out.add(Defined(walk.frame.cls)))
    else:
        walk.out.bind(cls.members, name, value, spaces=VALUE)


def bind_implied(
    walk: CWalker, name: Named, value: Ref, spaces: int = ANY, declaration: int = NONE
) -> None:
    """Give the class a member that is not written in it, and so is no part of its outline."""
    out, cls = walk.out, walk.frame.cls
    if cls not in walk.implied:
        walk.implied[cls] = out.scope()
        out.open(walk.definitions[cls].members, out.add(Record(walk.implied[cls])))
    walk.bind_in(walk.implied[cls], name, value, spaces=spaces, declaration=declaration)


def _signature_of(
    walk: CWalker, node: Node, found: Declarator, type_parameters: list[Ref]
) -> Signature:
    returns = (found.function and trailing_type(walk, found.function)) or found.type
    written = field(node, "type")
    end = found.name.start_byte if found.name else node.start_byte
    text = walk.file.code[written.start_byte : end].decode(errors="replace") if written else ""
    parameters = parameters_of(walk, found.function)
    return Signature(parameters, returns, type_parameters, " ".join(text.split()))


def _read_body(walk: CWalker, index: int, node: Node, body: Node | None) -> Ref:
    unparsed, own = walk.file.unparsed, {walk.definitions[index].name}
    first, last = (bisect_left(unparsed, (at, 0)) for at in (node.start_byte, node.end_byte))
    with walk.function_body(index, scope=walk.scope) as frame:
        frame.cls, frame.in_body = NONE, True
        walk.visit_each(children_of(node, "field_initializer_list"))
        walk.visit(body)
        for start, end in unparsed[first:last]:
            read_unparsed_calls(walk, start, end, own)
    return walk.out.first_of(*frame.results)


def on_field_initializer(walk: CWalker, node: Node) -> None:
    """`Base(x)` calls the base class, and `member(x)` the member's, if it has a constructor."""
    if node.named_child_count < 2:
        return
    out, path = walk.out, path_of(node.named_children[0])
    member = walk.member(walk.frame.this, path.steps[-1], VALUE)
    cls = value_of_path(walk, path, TYPE)
    # Binding a reference makes no object, and its mark is nothing that can be called.
    reference = out.member(walk.frame.this, REFERENCE + walk.word(path.steps[-1]))
    callee = out.first_of(reference, out.member(member, CONSTRUCTED), cls)
    is_class = walk.word(path.steps[-1])[:1].isupper() or path.steps[-1].type in TEMPLATES
    walk.refer(path.steps[-1], out.first_of(member, cls), Role.CALL if is_class else Role.WRITE)
    arguments = tuple(map(walk.visit, node.named_children[-1].named_children))
    walk.record_call(Call(callee, arguments), "", node)


def declare_function(walk: CWalker, node: Node, found: Declarator) -> None:
    """Bind a function that is declared without a body to its definition, wherever that is."""
    out, (type_parameters, whole) = walk.out, take_template(walk, node)
    if found.name is None or len((path := path_of(found.name)).steps) > 1:
        return
    if not (name := walk.word(path.steps[0])):
        return
    signature = out.signature(_signature_of(walk, node, found, type_parameters))
    _keep_types_of_overloads(walk, walk.facts.signatures[signature])
    unknown = out.add(Function(signature))
    cls = walk.definitions[walk.frame.cls] if walk.frame.cls != NONE else None
    doc = walk.file.comment_above(first_line(whole))
    walk.docs.setdefault(f"{cls.name if cls else ''}.{name}", doc)
    is_special = cls is not None and _note_class_name(walk, path, cls.name)
    if cls is None:
        walk.refer(path.steps[0], walk.look_up(name, VALUE, END), Role.IMPORT)
    if walk.frame.in_body:
        walk.bind(name, walk.names.linked(name, VALUE), node.start_byte)
        walk.bind(name, UNKNOWN, node.start_byte, METHOD)
    elif cls is None:
        if has_specifier(walk, node, "static"):
            walk.static_functions.add(name)
        elif found.name.start_byte not in walk.masker.pasted:
            walk.names.promise(name, VALUE, unknown)
    elif _PURE.search(walk.text(node)):
        index = _define(walk, whole, path.steps[0], "method", None, "", walk.names.current.scope)
        walk.definitions[index].signatures.append(signature)
        _bind_method(walk, name, out.add(Defined(index)))
    else:
        member = f"{cls.name}::{CONSTRUCTOR if name == cls.name else name}"
        definition = out.member(walk.frame.this, member)
        _bind_method(walk, name, out.first_of(definition, unknown))
        if not is_special:
            walk.refer(path.steps[0], definition, Role.IMPORT)
