"""The state of the walk over a query's matches: what is bound where, and what a path names."""

import re
from collections import deque

from tree_sitter import Node

from ..._facts.expressions import ANY, TYPE, UNKNOWN, VALUE, Record, Ref, Super
from ..._facts.model import NONE
from ..._lowering.frames import Frame
from ..._lowering.namespaces import ROOT
from ..._lowering.recovery import errors_in
from ..._lowering.walker import Named, Walker
from .captures import Match
from .comments import Comments
from .dialect import Dialect, Sharing

PACKAGE = "<package>"
"""The namespace that the files of a package share, and the specifier of a file's own package."""
TESTED = "<tested>"
"""The specifier of the package in which a test runner runs a file."""
DEFAULT_NAMESPACE = "<default>"

_PATH = re.compile(r"[\w$']+(?:(?:\.|::?)[\w$']+)*")
_SEPARATOR = re.compile(r"\.|::?")
# Each call in a long chain has all the calls before it as its receiver.
_MAX_PATH_BYTES = 200


class OutlineFrame(Frame):
    namespace: str = ""
    """The dotted name of the innermost package or module."""
    body: Node | None = None
    """The `@body` of the innermost type."""


class OutlineWalker(Walker[OutlineFrame]):
    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text, OutlineFrame())
        self.dialect = dialect
        self.waiting: deque[Match] = deque()
        self.comments = Comments(b"", ())
        self.next_doc = ""
        self.lists_exports = False
        self.outside = self.scopes[0].parent = self.out.scope()
        """Around the file's own scope: what it sees with no import."""
        self._claimed: set[tuple[int, int]] = set()
        self._tables: dict[int, int] = {}
        if dialect.sharing is Sharing.PACKAGE:
            self.out.open(self.outside, self.out.module(PACKAGE))
            self.out.open(self.outside, self.out.module(TESTED))

    def first_error(self, root: Node) -> Node | None:
        """The first part that the parser skipped. A token that it only supplied loses nothing."""
        return next((each for each in errors_in(root) if each.is_error), None)

    def claim(self, node: Node) -> bool:
        """Whether a name is still to be read. Of the patterns that capture it, the first counts."""
        is_new = node.byte_range not in self._claimed and node.end_byte > node.start_byte
        self._claimed.add(node.byte_range)
        return is_new

    def key(self, name: Named) -> str:
        """The spelling under which a name is bound."""
        return self.word(name).lower() if self.dialect.ignores_case else self.word(name)

    def bind_here(self, name: Named, value: Ref, at: int, spaces: int = ANY) -> None:
        """Bind a member or, outside a type, a name in the current scope."""
        self.declare(self.key(name), value, spaces, at if self.dialect.is_ordered else 0)

    def bind_definition(self, name: Node, value: Ref, spaces: int) -> None:
        """Bind a definition where it stands and, at the top level, for other files too."""
        out, key, sharing = self.out, self.key(name), self.dialect.sharing
        is_top = self.scope == 0 and self.frame.members == NONE
        scopes = [self.scope if self.frame.members == NONE else self.frame.members]
        if is_top and sharing is Sharing.NAMESPACE:
            scopes.append(out.namespace(self.frame.namespace or DEFAULT_NAMESPACE))
        elif sharing is Sharing.PACKAGE and (is_top or scopes[0] == out.namespace(PACKAGE)):
            # To define an imported name is to add a method to another package's function.
            is_imported = self.scope_with(key, self.scope) != NONE
            scopes = [] if is_imported else [out.namespace(PACKAGE)]
        at = name.start_byte if self.dialect.is_ordered and self.frame.members == NONE else 0
        for scope in scopes:
            self.bind_in(scope, key, value, at, spaces=spaces)
            bindings = self.scopes[scope].names[key]
            if {each.spaces for each in bindings} >= {VALUE, ANY}:
                for each in bindings:  # Beside a companion, a class is only a type.
                    each.spaces = TYPE if each.spaces == ANY else each.spaces

    def assign(self, name: Named, value: Ref) -> None:
        """Give a value to the nearest variable of a name, or else to a global one."""
        key = self.key(name)
        scope = max(self.scope_with(key, self.scope), 0)
        earlier = self.scopes[scope].names.get(key)
        self.bind_in(scope, key, value, earlier[-1].at if earlier else 0)

    def table_at(self, node: Node) -> int:
        """The scope of a table literal's fields."""
        if node.start_byte not in self._tables:
            self._tables[node.start_byte] = self.out.scope()
        return self._tables[node.start_byte]

    def table_named(self, path: str) -> int:
        """The scope of the table `a.b`, which is made if need be. `NONE` if it is another's."""
        if not _PATH.fullmatch(path):
            return NONE
        names = path.split(".")
        scope = max(self.scope_with(names[0], self.scope), 0)
        for name in names:
            bindings = self.scopes[scope].names.get(name) or [self.bind_in(scope, name, UNKNOWN)]
            bindings[-1].value = bindings[-1].value or self.out.add(Record(self.out.scope()))
            record = self.facts.expressions[bindings[-1].value]
            if not isinstance(record, Record):
                return NONE
            scope = record.scope
        return scope

    def value_of(self, node: Node, end: int | None = None, space: int = ANY) -> Ref:
        """What a node names, up to the byte `end`, if it is a path such as `a.b`."""
        end = node.end_byte if end is None else end
        if end - node.start_byte > _MAX_PATH_BYTES:
            return UNKNOWN
        text = "".join(self.source[node.start_byte : end].decode().split()).rstrip(".:")
        if text in self.dialect.this:
            return self.frame.this
        if text == "super" and self.dialect.this:
            return self.frame.this and self.out.add(Super(self.frame.this))
        if self.dialect.loader and (loaded := self.dialect.loader.match(text)):
            rest = text[loaded.end() :].lstrip(".:")
            if rest and not _PATH.fullmatch(rest):
                return UNKNOWN
            return self.members_of(self.out.module(loaded[1]), _SEPARATOR.split(rest))
        if not _PATH.fullmatch(text):
            return UNKNOWN
        is_one_name = self.scope_with(text, self.scope) != NONE  # As `Data.Map` is in Haskell.
        first, *others = [text] if is_one_name else _SEPARATOR.split(self.key(text))
        head = self.look_up(first, ANY if others else space, node.start_byte)
        return self.members_of(head, others)

    def members_of(self, value: Ref, names: list[str]) -> Ref:
        for name in filter(None, names):
            value = self.out.member(value, name)
        return value

    def module_named(self, source: str) -> Ref:
        """What an import names."""
        if self.dialect.sharing is not Sharing.NAMESPACE:
            return self.out.module(source)
        first, *others = source.removeprefix("_root_.").split(".")
        # Wildcard imports are passed over, as each would otherwise wait on the others.
        scope = self.scope_with(first, self.scope)
        members = self.frame.members
        if members != NONE and first in self.scopes[members].names:
            scope = members
        with self.nested():
            self.scope = self.outside if scope == NONE else scope
            return self.members_of(self.look_up(first), others)

    def publish(self) -> None:
        """Say what an import of the file gives, and what the file sees of the project."""
        out, sharing = self.out, self.dialect.sharing
        if sharing is Sharing.TRANSITIVE:
            self.facts.namespaces[""] = 0
        elif sharing is Sharing.NAMESPACE:
            if not self.frame.namespace:
                out.open(self.outside, out.module(DEFAULT_NAMESPACE))
            out.open(self.outside, out.module(ROOT))
        elif sharing is Sharing.FILE and not self.lists_exports:
            for each in self.definitions:
                if each.parent == NONE and each.name in self.scopes[0].names:
                    out.bind(out.namespace(""), each.name, self.look_up(each.name))
