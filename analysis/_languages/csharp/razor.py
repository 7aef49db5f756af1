"""Razor's components, pages and views, each of which is one class.

Its members are what `@code` and `@inject` declare, and the class itself runs the markup.
"""

import re
from collections.abc import Mapping

from tree_sitter import Node

from ..._facts.expressions import TYPE, UNKNOWN, VALUE, Call, Defined, Member, Name, Ref, TypeOf
from ..._facts.model import NONE, Base, Extension, FileFacts
from ..._facts.uses import Role
from ..._lowering.namespaces import ROOT
from ..._lowering.syntax import child_of, field, first_line, last_operand, lines_of, parser
from ..._lowering.visitor import Handler
from .declarations import open_global_usings
from .imports import CODE_BEHIND, FOLDER_IMPORTS, IMPORTS_FILES, MAX_NAMESPACE_DEPTH, OWN_NAMESPACE
from .razor_scanner import MAX_NESTING, Purpose, Range, Scanner
from .types import attributes_of, declared_type, last_name
from .walker import CSharpWalker

_COMPONENTS = "<components>"
"""The namespace of every component, since a file does not say which is really its own."""


class _RazorWalker(CSharpWalker):
    def __init__(self, text: str, path: str) -> None:
        super().__init__(text, path)
        self.is_component = path.endswith(".razor")
        self.scan = Scanner(self.source, self.is_component)
        self.component = self.model = UNKNOWN
        """The component whose tag was met last, and the `@model`."""

    def type_named(self, node: Node, bound_as: str = "") -> Ref:
        if not (self.is_component and node.start_byte in self.scan.components):
            return super().type_named(node, bound_as)
        component = self.out.member(self.out.module(_COMPONENTS), self.word(node), TYPE)
        found = self.out.first_of(component, self.look_up(bound_as or node, TYPE))
        return self.uses(self.word(node), self.use(node, found, TYPE))


def extract_razor(text: str, path: str, handlers: Mapping[str, Handler]) -> FileFacts:
    walk = _RazorWalker(text, path)
    if walk.scan.is_too_deep:
        walk.out.problem(f"markup nested over {MAX_NESTING} levels deep was not read")
    own = {"root": _on_root, "throw_statement": _on_expression}
    return walk.extract(_parse(walk.source, walk.scan.program), {**handlers, **own})


def _parse(source: bytes, program: list[Range | bytes]) -> Node:
    """Parse a program, then edit its glue out of the tree, so that each node is at its place."""
    glues, ranges = [b""], list[Range]()
    for each in program:
        if isinstance(each, bytes):
            glues[-1] += each
        elif ranges and not glues[-1] and ranges[-1][1] == each[0]:
            ranges[-1] = ranges[-1][0], each[1]
        elif each[0] < each[1]:
            ranges.append(each)
            glues.append(b"")
    ranges.append((len(source), len(source)))
    steps = [(b" " + glue + b" ", *kept) for glue, kept in zip(glues, ranges, strict=True)]
    tree = parser("csharp").parse(b"".join(glue + source[a:b] for glue, a, b in steps))
    at, point = 0, (0, 0)
    for glue, start, end in steps:
        glued, moved = (point[0], point[1] + len(glue)), _advance(point, source[at:start])
        tree.edit(at, at + len(glue), start, point, glued, moved)
        at, point = end, _advance(moved, source[start:end])
    return tree.root_node


def _advance(point: tuple[int, int], text: bytes) -> tuple[int, int]:
    """The row and the column after some text."""
    rows, column = text.count(b"\n"), len(text.rpartition(b"\n")[2])
    return point[0] + rows, column if rows else point[1] + column


def _is_glue(node: Node | None) -> bool:
    return node is not None and node.start_byte == node.end_byte


def _on_root(walk: _RazorWalker, root: Node) -> None:
    parts = root.named_children
    _open_namespaces(walk)
    walk.visit_each(each for each in parts if each.type == "using_directive")
    blocks = [each for each in parts if _is_glue(child_of(each, "class"))]
    markup = [each for each in parts if each.type != "using_directive"]
    markup = [each for each in markup if not _is_glue(child_of(each, "class"))]
    if walk.path.rpartition("/")[2] in IMPORTS_FILES:
        walk.frame.members = walk.facts.namespaces[""] = walk.scope
        for each in blocks:
            walk.visit(field(each, "body"))
    else:
        _class(walk, root, blocks, markup)
    walk.import_what_is_used("")


def _open_namespaces(walk: _RazorWalker) -> None:
    """Open what the file sees without saying so, and go to the scope of what it does say."""
    out = walk.out
    walk.frame.holder, walk.frame.without_usings = out.module(ROOT), 0
    out.open(0, out.module(CODE_BEHIND))
    for level in range(MAX_NAMESPACE_DEPTH):
        out.open(0, out.module(f"{OWN_NAMESPACE}{level}"))
    out.open(0, out.module(FOLDER_IMPORTS))
    out.open(0, walk.frame.holder)
    open_global_usings(walk)
    walk.scope = out.scope(0)
    for tag in walk.scan.tags:
        name = tag.values["value"] if tag.name == "@namespace" else ""
        while name:
            out.open(walk.scope, out.module(name))
            name = name.rpartition(".")[0]


def _class(walk: _RazorWalker, root: Node, blocks: list[Node], markup: list[Node]) -> None:
    out = walk.out
    name = re.sub(r"\W", "_", walk.path.rpartition("/")[2].rpartition(".")[0]) or "_"
    lines = (1, walk.source.rstrip().count(b"\n") + 1)
    index = out.define(name, "class", "component", parent=NONE, scope=0, lines=lines)
    definition, cls = walk.definitions[index], out.add(Defined(index))
    definition.names_at.append((1, 1))
    definition.hidden = not walk.is_component  # A view goes by its path.
    behind = UNKNOWN
    if walk.is_component:
        walk.describe(index, name, "", public=True)
        out.bind(out.namespace(_COMPONENTS), name, cls, spaces=TYPE)
        behind = out.member(out.module(CODE_BEHIND), name, TYPE)
    with walk.class_body(index, out.first_of(behind, cls)) as frame:
        frame.holder = cls
        # Either part may be met first, and has the members of the other.
        out.open(frame.members, out.instance(behind))
        for each in blocks:
            for attribute in attributes_of(each):
                out.annotate(walk.visit(attribute), lines_of(attribute), index)
            walk.visit(field(each, "body"))
        for tag in walk.scan.tags:
            texts = tuple(out.text(out.builtin("String"), [v]) for v in tag.values.values())
            call = Call(walk.look_up(f"<{tag.name}>"), texts, tuple(tag.values))
            line = walk.positions.of(tag.start)[0]
            out.annotate(out.add(call), (line, line), index)
        with walk.function_body():
            for each in markup:
                walk.visit_each(each.named_children if each.type == "global_statement" else [each])
    if behind:
        whole = out.instance(behind)
        walk.facts.extensions.append(Extension(name, whole, definition.members))


def _on_expression(walk: _RazorWalker, statement: Node) -> None:
    node, out = last_operand(statement), walk.out
    if node is None:
        return
    match walk.scan.purposes.get(node.start_byte) if _is_glue(statement.child(0)) else None:
        case Purpose.COMPONENT:
            name = last_name(field(node, "type"))
            walk.component = declared_type(walk, node)
            if walk.component and name is not None:
                walk.call(out.add(TypeOf(walk.component)), walk.word(name), name)
        case Purpose.PARAMETER:
            walk.member(walk.component, node, VALUE)
            walk.mark(node, Role.WRITE)
        case Purpose.HANDLER:
            _handler(walk, node)
        case Purpose.BOUND:
            walk.visit(node)
            walk.mark(node, Role.WRITE)
        case Purpose.MODEL_MEMBER:
            with walk.block():
                out.open(walk.scope, walk.model)
                walk.visit(node)
        case Purpose.MODEL:
            walk.model = declared_type(walk, node)
            out.bind(walk.definitions[walk.frame.owner].members, "Model", walk.model, spaces=VALUE)
        case Purpose.BASE:
            base = Base(declared_type(walk, node), first_line(node))
            walk.definitions[walk.frame.owner].bases.insert(0, base)
            walk.mark(field(node, "type"), Role.INHERIT)
        case None:
            walk.visit_stored(node)


def _handler(walk: _RazorWalker, node: Node) -> None:
    """A method that handles an event is called by the component, with any arguments."""
    value = walk.visit(node)
    if isinstance(method := walk.facts.expressions[value], Name | Member):
        walk.record_call(Call(value, spread=True), method.name, node)
