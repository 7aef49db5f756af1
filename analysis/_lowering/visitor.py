"""The walk over a tree: a handler for each type of node, a limit on depth, and the source text."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any, ClassVar, TypeVarTuple

from tree_sitter import Node

from .._facts.builder import FactsBuilder
from .._facts.expressions import UNKNOWN, Ref
from .._facts.model import NONE, FileFacts
from .._facts.uses import Positions, Role
from .inferred_uses import infer_uses
from .recovery import contain_errors, errors_in
from .syntax import comment_text, field, first_line, last_line, last_operand, operands
from .uses import Use, UseLog, unescape

MAX_NESTING = 400
"""Syntax nested deeper than this is reported and not read."""

_TOO_DEEP = f"syntax nested over {MAX_NESTING} levels deep was not read"
# Each step back along a run of comments rescans the run.
_MAX_COMMENT_LINES = 500
_NAME = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")

Handler = Callable[[Any, Node], Ref | None]
_Arguments = TypeVarTuple("_Arguments")


def handlers_in(*modules: ModuleType | type) -> dict[str, Handler]:
    """The modules' handlers by node type. The function `on_x` handles nodes of the type `x`."""
    handlers: dict[str, Handler] = {}
    for module in modules:
        for name, handler in vars(module).items():
            if name.startswith("on_") and handlers.setdefault(name[3:], handler) is not handler:
                raise ValueError(f"{module.__name__} has a second {name}")
    return handlers


def literal(builtin: str) -> Callable[["Visitor", Node], Ref]:
    """A handler that gives an instance of a prelude class: `on_true = literal("Boolean")`."""
    return lambda visitor, node: visitor.out.builtin(builtin)


class Visitor:
    """Visits each node once, writing facts to `out` and giving back the node's value.

    A node with no handler has its children visited, and an unknown value.
    """

    records_every_use: ClassVar[bool] = False
    """Whether the rules record each use of a name in its role. If not, the rest are inferred."""
    declares_every_name: ClassVar[bool] = False
    """Whether each binding says what it declares, so that what a use finds can be trusted."""
    name_escapes: ClassVar[tuple[bytes, ...]] = ()
    """What may stand before a name without being part of it, as in `r#type`."""

    def __init__(self, text: str) -> None:
        self.source = self._written = text.encode()
        """What was parsed. A language may put in its place a copy with some parts masked."""
        self.positions = Positions(self.source)
        self.log = UseLog()
        self.is_quoting = False
        self.out = FactsBuilder(text)
        self.facts = self.out.facts
        self.depth = 0
        self._handlers: Mapping[str, Handler] = {}
        self._expected: tuple[Node | None, Ref] = (None, UNKNOWN)

    def extract(self, root: Node, handlers: Mapping[str, Handler]) -> FileFacts:
        """Walk a file's tree and give its facts.

        A handler `on_root` gets the root whatever its type, as that of a broken file is `ERROR`.
        """
        self._handlers = handlers
        if error := self.first_error(root):
            self._could_not_read(first_line(error))
        if "root" in handlers:
            self.descend(handlers["root"], self, root)
        else:
            self.visit(root)
        log, written, is_inferred = self.log, self._written, not self.records_every_use
        uses = log.uses(written)
        if is_inferred or self.may_have_skipped(root):
            infer_uses(uses, log, root, written, self.positions, self.facts)
        for escape in self.name_escapes:
            unescape(uses, written, escape)
        is_doubtful = is_inferred and not self.declares_every_name
        self.facts.uses = log.pack(uses, written, self.positions, is_doubtful)
        return self.out.finish()

    def recovered(self, grammar: str, root: Node, parsed: bytes) -> Node:
        """The tree of `parsed`, or one with less in it if an error there cost declarations."""
        root, left_out = contain_errors(grammar, parsed, root)
        for span in left_out:
            names = _NAME.finditer(self.source, *span)
            self.log.also += [Use(*each.span(), UNKNOWN, NONE, Role.READ) for each in names]
        if left_out:
            self._could_not_read(self.source.count(b"\n", 0, left_out[0][0]) + 1)
        return root

    def _could_not_read(self, line: int) -> None:
        # The code may well be valid, and only newer than the grammar.
        self.out.problem(f"Insight could not read a part from line {line}, and read around it")

    def may_have_skipped(self, root: Node) -> bool:
        """Whether names are left to infer, though the rules record every use that they meet."""
        return root.has_error

    def first_error(self, root: Node) -> Node | None:
        """The first part that could not be parsed, if there is one to report."""
        return next(errors_in(root), None)

    def visit(self, node: Node | None) -> Ref:
        if node is None:
            return UNKNOWN
        handler = self._handlers.get(node.type)
        if handler is None and not node.child_count:
            return UNKNOWN
        # This repeats `descend`, to save a call for every node.
        if self.depth >= MAX_NESTING:
            self.out.problem(_TOO_DEEP)
            return UNKNOWN
        self.depth += 1
        value = handler(self, node) if handler else self.visit_children(node)
        self.depth -= 1
        return value or UNKNOWN

    def descend(self, read: Callable[[*_Arguments], Ref | None], *arguments: *_Arguments) -> Ref:
        """Call `read` one level down. Any recursion that avoids `visit` must go through here."""
        if self.depth >= MAX_NESTING:
            self.out.problem(_TOO_DEEP)
            return UNKNOWN
        self.depth += 1
        value = read(*arguments)
        self.depth -= 1
        return value or UNKNOWN

    def visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child)

    def visit_each(self, nodes: Iterable[Node]) -> list[Ref]:
        return [self.visit(each) for each in nodes]

    def visit_operands(self, node: Node | None) -> list[Ref]:
        return [self.visit(each) for each in operands(node)]

    def visit_sequence(self, node: Node | None) -> Ref:
        """Visit the operands, and give the value of the last."""
        value = UNKNOWN
        for each in operands(node):
            value = self.visit(each)
        return value

    def visit_last(self, node: Node) -> Ref:
        """The handler of a node that only wraps its last operand, such as `await x` or `(x)`."""
        return self.visit_as(last_operand(node), self.expected_of(node))

    def skip(self, node: Node) -> None:
        """The handler of a node that has nothing to read, or that another handler reads."""

    def visit_as(self, node: Node | None, expected: Ref) -> Ref:
        """Visit an expression that may take its type from where it stands, as a lambda does."""
        if not expected:
            return self.visit(node)
        outer, self._expected = self._expected, (node, expected)
        value = self.visit(node)
        self._expected = outer
        return value

    def expected_of(self, node: Node) -> Ref:
        """The type that `visit_as` gave for the node that is being handled."""
        return self._expected[1] if self._expected[0] is node else UNKNOWN

    @contextmanager
    def quoting(self, source: bytes, *starts: int) -> Iterator[None]:
        """Read code that a string or a comment holds. It never runs, and its lines are its own.

        Its names count as uses at each of the `starts`, the bytes of the file where it stands.
        """
        outer, sites, imports = self.source, len(self.facts.sites), len(self.facts.imports)
        log, was_quoting = self.log, self.is_quoting
        self.source, self.log, self.is_quoting = source, UseLog(), True
        yield
        for start in starts:
            log.add_shifted(self.log, start)
        self.source, self.log, self.is_quoting = outer, log, was_quoting
        del self.facts.sites[sites:], self.facts.imports[imports:]

    def text(self, node: Node | None) -> str:
        return "" if node is None else self.source[node.start_byte : node.end_byte].decode()

    def field_text(self, node: Node, name: str) -> str:
        return self.text(field(node, name))

    def starts_with(self, node: Node, prefix: bytes | tuple[bytes, ...]) -> bool:
        return self.source.startswith(prefix, node.start_byte)

    def contains(self, node: Node, text: bytes) -> bool:
        return self.source.find(text, node.start_byte, node.end_byte) >= 0

    def header(self, node: Node, body: Node | None, start: int | None = None) -> str:
        """A definition's text up to its body. `start` is a later byte, past its annotations."""
        end = node.end_byte if body is None else body.start_byte
        return self.source[node.start_byte if start is None else start : end].decode()

    def opening_comment(self, root: Node, prose_of: Callable[[str], str | None]) -> str:
        """A file's first run of comments that says something, unless code stands just below it.

        `prose_of` gives a comment's words, or None for a directive.
        """
        lines: list[str] = []
        end = 0
        for child in root.named_children:
            is_adjacent = first_line(child) == end + 1
            if child.type != "comment" and is_adjacent:
                return ""
            if child.type != "comment" or (lines and not is_adjacent):
                break
            if (line := prose_of(self.text(child))) is not None:
                lines.append(line)
            end = last_line(child)
        return "\n".join(lines)

    def comment_above(self, node: Node, line: int = 0) -> str:
        """The comments on the lines just above a node, or above an earlier `line`."""
        comments: list[str] = []
        line, previous = line or first_line(node), node.prev_named_sibling
        while previous and "comment" in previous.type and len(comments) < _MAX_COMMENT_LINES:
            before = previous.prev_named_sibling
            trails_code = before is not None and last_line(before) == first_line(previous)
            if trails_code or last_line(previous) < line - 1:
                break
            comments.append(comment_text(self.text(previous)))
            if self.starts_with(previous, b"/*"):
                break
            line, previous = first_line(previous), before
        return "\n".join(reversed(comments))
