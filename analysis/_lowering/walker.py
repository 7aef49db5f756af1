"""What every language does alike: scopes, names, definitions, bodies and calls."""

import re
from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic

from tree_sitter import Node

from .._facts.expressions import (
    ANY,
    TYPE,
    UNKNOWN,
    VALUE,
    Builtin,
    Call,
    Expected,
    Member,
    Name,
    Record,
    Ref,
    Super,
    TypeVariable,
)
from .._facts.model import END, LOCAL, NONE, Binding, DeclarationKind, Import, Signature
from .._facts.uses import Role
from .frames import AnyFrame, Nested
from .syntax import first_line, last_line, lines_of
from .uses import ROLE_BITS, ROLE_IN_SPACE, Use
from .visitor import Visitor

ITEMS_TYPED = 8
"""A literal collection is typed by this many of its items. The rest are only searched for calls."""

_WORD = re.compile(rb"[\w$\x80-\xff]+")
# How far into a definition to look for a name that was given as text.
_NAME_SOUGHT_WITHIN = 500
_STRING_PIECES = ("content", "fragment")
_STRING_MARKS = ("_start", "_end", "_quote", "_delimiter")
_ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t"}

Argument = tuple[str, Node]
"""An argument's keyword, or the empty string, and its syntax."""
Annotation = tuple[str, Node]
"""The name of a decorator, an annotation or an attribute, and its syntax."""
Named = Node | str | None
"""An identifier, or the text of a name that is not written as one."""


def positional(nodes: Iterable[Node]) -> list[Argument]:
    return [("", each) for each in nodes]


class Walker(Visitor, Generic[AnyFrame]):
    """A visitor that knows where it is. Each language has one subclass.

    To move, assign `scope`, `definition`, `branch_end` or a field of `frame` inside a `with` block
    of `nested`, `block`, `branch`, `function_body` or `type_body`. The block's end undoes it.
    """

    target_typed: ClassVar[frozenset[str]] = frozenset()
    """The node types, such as lambdas, that need to know which type a callee expects of them."""
    name_quote: ClassVar[str] = ""
    """The mark around a name that would otherwise be a keyword."""
    string_class: ClassVar[str] = "String"
    """The prelude's class of string literals."""
    site_line = staticmethod(last_line)
    """The line on which a call or a mention is listed, given the node that it is `at`."""

    def __init__(self, text: str, frame: AnyFrame) -> None:
        super().__init__(text)
        self.definitions = self.facts.definitions
        self.scopes = self.facts.scopes
        self.scope = 0
        self.definition = NONE
        """The definition that the code being read belongs to."""
        self.branch_end = END
        """The end of the code that runs whenever this code does."""
        self.frame = frame
        self._second_names: dict[int, int] = {}
        self._lowered: tuple[Call | None, int] = (None, 0)
        """The latest call, and how many sites there were before its arguments."""
        self.narrowed_paths: set[str] = set()
        """Members such as `self.a` that a test has narrowed, and that are bound by that text."""

    # Scopes and bodies

    def nested(self) -> Nested[AnyFrame]:
        return Nested(self)

    def block(self) -> Nested[AnyFrame]:
        """Walk in a new scope."""
        nested = Nested(self)
        self.scope = self.out.scope(self.scope)
        return nested

    def branch(self, node: Node) -> Nested[AnyFrame]:
        """Walk code that may not run, so that what it assigns is only a possibility after it."""
        nested = Nested(self)
        self.branch_end = node.end_byte
        return nested

    def function_body(
        self, definition: int | None = None, returns: Ref = UNKNOWN, scope: int | None = None
    ) -> Nested[AnyFrame]:
        """Walk a function, in a new scope unless one is given. A lambda has no definition."""
        nested, frame = Nested(self), self.frame
        self.scope = self.out.scope(self.scope) if scope is None else scope
        self.definition = self.definition if definition is None else definition
        self.branch_end = END
        frame.returns, frame.results, frame.yields, frame.members = returns, [], [], NONE
        return nested

    def type_body(self, definition: int, this: Ref, scope: int | None = None) -> Nested[AnyFrame]:
        """Give a type a scope for its members, and walk it in a new scope unless one is given."""
        nested, frame = Nested(self), self.frame
        frame.members = self.definitions[definition].members = self.out.scope()
        self.scope = self.out.scope(self.scope) if scope is None else scope
        self.definition = frame.owner = definition
        self.branch_end, frame.this = END, this
        return nested

    def visit_block(self, node: Node) -> None:
        """The handler of a statement that has a scope of its own."""
        outer = self.scope
        self.scope = self.out.scope(outer)
        self.visit_children(node)
        self.scope = outer

    def visit_branch(self, node: Node) -> None:
        """The handler of a statement that may not run, and has no scope of its own."""
        outer, self.branch_end = self.branch_end, node.end_byte
        self.visit_children(node)
        self.branch_end = outer

    # Names

    def word(self, name: Named) -> str:
        """The name that an identifier spells, without any `name_quote`."""
        if type(name) is Node:
            word = self.source[name.start_byte : name.end_byte].decode()
            return word.strip(self.name_quote) if self.name_quote else word
        return name if isinstance(name, str) else ""

    def name(self, node: Node, space: int = ANY, bound_as: str = "") -> Ref:
        """An identifier's value. `bound_as` is the name to look for, if not the one written."""
        word, start, end = bound_as or self.word(node), node.start_byte, node.end_byte
        ref = self.out.add(Name(word, self.scope, start, space))
        # Most names are locals, and the linker need not be asked about those that plainly are.
        near = self.scopes[self.scope].names.get(word)
        if near and near[-1].declaration == LOCAL and near[-1].spaces & space:
            self.log.noted.setdefault(end, None)
        else:  # This and `member` repeat `use`, to save a call for every name.
            role = ROLE_IN_SPACE[space & ROLE_BITS]
            self.log.noted.setdefault(end, Use(start, end, ref, self.definition, role))
        return ref

    def final_name(self, name: Named, space: int = ANY) -> Ref:
        """An identifier's value once its scope has run, for a place that may refer forward."""
        return self.use(name, self.look_up(name, space, END), space)

    def member(self, of: Ref, name: Named, space: int = ANY, bound_as: str = "") -> Ref:
        """The value of `of.name`. `bound_as` is as for `name`."""
        ref = of and self.out.member(of, bound_as or self.word(name), space)
        if type(name) is Node:
            end, role = name.end_byte, ROLE_IN_SPACE[space & ROLE_BITS]
            self.log.noted.setdefault(end, Use(name.start_byte, end, ref, self.definition, role))
        return ref

    def use(self, name: Named, ref: Ref, space: int = ANY) -> Ref:
        """Record that an identifier is a use of a `Name` or a `Member`, and give that back."""
        if type(name) is Node:
            end, role = name.end_byte, ROLE_IN_SPACE[space & ROLE_BITS]
            self.log.noted.setdefault(end, Use(name.start_byte, end, ref, self.definition, role))
        return ref

    def also_use(self, name: Named, ref: Ref, role: Role) -> Ref:
        """Record a use in a role of its own, whatever else the identifier uses or declares."""
        if type(name) is Node:
            self.log.also.append(Use(name.start_byte, name.end_byte, ref, self.definition, role))
        return ref

    def refer(self, name: Named, ref: Ref, role: Role = Role.READ) -> None:
        """Say what an identifier uses, in place of any other reading of it."""
        if type(name) is Node:
            end = name.end_byte
            self.log.noted[end] = Use(name.start_byte, end, ref, self.definition, role)

    def no_use(self, name: Named) -> None:
        """Record that an identifier, such as an argument's label, names no declaration."""
        if type(name) is Node:
            self.log.noted.setdefault(name.end_byte, None)

    def or_outside(self, ref: Ref) -> Ref:
        """For a use: what `ref` names or, if that is not found, nothing in the project."""
        return self.out.first_of(self.out.add(Builtin("")), ref)

    def mark(self, path: Node | None, role: Role) -> None:
        """Give a role to the use of the last name in `a.b.c`, before or after it is visited."""
        if path is not None:
            self.log.roles[path.end_byte] = role

    def visit_this(self, node: Node) -> Ref:
        """The handler of `this`."""
        return self.frame.this

    def visit_super(self, node: Node) -> Ref:
        """The handler of `super`."""
        return self.frame.this and self.out.add(Super(self.frame.this))

    def look_up(self, name: Named, space: int = ANY, at: int = 0) -> Ref:
        """The value of a name as it is bound at the byte `at`, wherever it is written."""
        return self.out.add(Name(self.word(name), self.scope, at, space))

    def bind(
        self, name: Named, value: Ref, at: int = 0, spaces: int = VALUE, declaration: int = NONE
    ) -> None:
        """Bind a name in the current scope, from the byte `at` to the end of the branch."""
        self.bind_in(self.scope, name, value, at, self.branch_end, spaces, False, declaration)

    def bind_in(
        self,
        scope: int,
        name: Named,
        value: Ref,
        at: int = 0,
        until: int = END,
        spaces: int = ANY,
        declared: bool = False,
        declaration: int = NONE,
    ) -> Binding:
        """Bind a name in any scope. `Binding` says what the arguments mean."""
        binding = Binding(value, at, until, spaces, declared, False, declaration)
        self.scopes[scope].names.setdefault(self.word(name), []).append(binding)
        return binding

    def variable(self, name: Node | None, value: Ref, at: int = 0) -> None:
        """Bind the variable that an identifier declares, from there on or else from `at`."""
        if name is not None:
            is_local = self.definition != NONE and self.frame.members == NONE
            self.bind(name, value, at or name.start_byte, VALUE, LOCAL if is_local else NONE)
            if is_local:
                self.log.noted.setdefault(name.end_byte, None)

    def local(self, name: Named, value: Ref, at: int = 0, spaces: int = VALUE) -> None:
        """Bind a name that is sure to be a local variable or a parameter."""
        self.bind(name, value, at, spaces, LOCAL)
        self.no_use(name)

    def declare(
        self, name: Named, value: Ref, spaces: int, at: int = 0, declaration: int = NONE
    ) -> None:
        """Bind a member or, outside a type, a name in the current scope that holds from `at`."""
        if self.frame.members == NONE:
            self.bind_in(self.scope, name, value, at, spaces=spaces, declaration=declaration)
        else:
            self.bind_in(self.frame.members, name, value, spaces=spaces, declaration=declaration)

    def second_names(self) -> int:
        """A scope for members' other names, which look-ups find but no outline lists."""
        members = self.frame.members
        if members not in self._second_names:
            self._second_names[members] = scope = self.out.scope()
            self.out.open(members, self.out.add(Record(scope)))
        return self._second_names[members]

    def type_parameter(self, name: Named, bound: Ref, spaces: int = TYPE) -> Ref:
        """Bind a type parameter in the current scope, and give its variable."""
        variable = self.out.add(TypeVariable(bound))
        self.bind_in(self.scope, name, variable, spaces=spaces, declaration=LOCAL)
        return variable

    def scope_with(self, name: str, scope: int) -> int:
        """The nearest scope, from `scope` outwards, that has bound a name so far, or `NONE`."""
        scopes = self.facts.scopes
        while scope != NONE and name not in scopes[scope].names:
            scope = scopes[scope].parent
        return scope

    def narrow(self, name: Named, type_: Ref, at: int, until: int, spaces: int = VALUE) -> None:
        """Give a variable the type that a test has shown it to have, between two bytes."""
        self.out.bind(self.scope, self.word(name), type_, at, until, spaces=spaces, narrows=True)

    def as_narrowed(self, path: Node, value: Ref, space: int = VALUE) -> Ref:
        """The value of a member, unless it is one of `narrowed_paths` and narrowed here."""
        if self.narrowed_paths and self.text(path) in self.narrowed_paths:
            return self.out.first_of(self.look_up(self.text(path), space, path.start_byte), value)
        return value

    def visit_string(self, node: Node) -> Ref:
        """The handler of a string literal, and of any expressions that it interpolates."""
        pieces, parts = [""], []
        for child in node.named_children:
            kind = child.type
            if kind == "escape_sequence":
                pieces[-1] += _ESCAPED.get(written := self.text(child), written[1:])
            elif kind.endswith(_STRING_PIECES):
                pieces[-1] += self.text(child)
            elif not kind.endswith(_STRING_MARKS):
                parts.append(self.visit(child))
                pieces.append("")
        return self.out.text(self.out.builtin(self.string_class), pieces, parts)

    def collection(self, builtin: str, items: Sequence[Ref]) -> Ref:
        """An instance of one of the prelude's collections, as a literal of some items makes."""
        out = self.out
        item = out.either(map(out.type_of, items[:ITEMS_TYPED]))
        return out.collection(out.builtin(builtin, item), items)

    # Definitions

    def define(
        self,
        node: Node,
        name: Named,
        kind: str,
        role: str,
        *,
        header: str = "",
        doc: str = "",
        qualifier: str = "",
        scope: int | None = None,
        parent: int | None = None,
        first: Node | None = None,
        last: Node | None = None,
        keyword: Node | None = None,
    ) -> int:
        """Add a definition inside `parent` or the current one, without binding its name.

        Functions of one name and one `scope` are overloads. `first` and `last` are where it
        starts and ends, if that is not where `node` does. A `keyword` stands for a missing name.
        """
        if scope is None:
            scope = self.scope if self.frame.members == NONE else self.frame.members
        index = self.out.define(
            self.word(name),
            kind,
            role,
            parent=self.definition if parent is None else parent,
            scope=scope,
            lines=(first_line(first or node), last_line(last or node)),
            header=header,
            doc=doc,
            qualifier=qualifier,
        )
        self.name_definition(index, node, keyword or name)
        return index

    def name_definition(self, index: int, node: Node, name: Named) -> None:
        """Record where a definition, or one more part of it, has its name."""
        self.definitions[index].names_at.append(self._declaring(node, name))

    def declaration(
        self,
        node: Node,
        name: Named,
        kind: DeclarationKind,
        *,
        doc: str = "",
        qualifier: str = "",
        parent: int | None = None,
    ) -> int:
        """Add a field, a constant or the like, inside `parent` or the current definition.

        Pass the result as `declaration` when binding the name.
        """
        if self.is_quoting or not (word := self.word(name)):
            return NONE
        return self.out.declare(
            word,
            kind,
            parent=self.definition if parent is None else parent,
            at=self._declaring(node, name),
            lines=lines_of(node),
            doc=doc,
            qualifier=qualifier,
        )

    def _declaring(self, node: Node, name: Named) -> tuple[int, int]:
        """The line and column of a declared name, or else of the node that has no such word."""
        if type(name) is Node:
            start = name.start_byte
        else:
            wanted, first = self.word(name).encode(), node.start_byte
            words = _WORD.finditer(
                self.source, first, min(node.end_byte, first + _NAME_SOUGHT_WITHIN)
            )
            start = next((each.start() for each in words if each[0] == wanted), NONE)
            if start == NONE:
                return self.positions.of(first)
        self.log.declared.add(start)
        return self.positions.of(start)

    def decorate(
        self, index: int, annotations: Iterable[Annotation], repeats: bool = False
    ) -> None:
        """Record a definition's annotations, and with `repeats` even an earlier overload's."""
        names = self.definitions[index].decorators
        annotations = list(annotations)
        names += [name for name, _ in annotations if repeats or name not in names]
        self.log.annotations += [(at.start_byte, at.end_byte, name) for name, at in annotations]

    def add_signature(self, definition: int, signature: Signature) -> int:
        index = self.out.signature(signature)
        self.definitions[definition].signatures.append(index)
        return index

    def add_import(self, node: Node, source: str, names: list[str], *targets: Ref) -> Import:
        statement = Import(source, names, first_line(node), list(targets))
        self.facts.imports.append(statement)
        self.log.imports.append((node.start_byte, node.end_byte))
        return statement

    # Calls

    def call(
        self,
        callee: Ref,
        name: str,
        at: Node,
        arguments: Iterable[Argument] = (),
        type_arguments: Sequence[Ref] = (),
        spread: bool = False,
    ) -> Ref:
        """Visit a call's arguments, record the call, and give its result.

        If the callee is never found, the call is listed as unresolved under `name`, if any.
        """
        call, place = self.lower_call(callee, arguments, type_arguments, spread)
        return self.record_call(call, name, at, place)

    def lower_call(
        self,
        callee: Ref,
        arguments: Iterable[tuple[str, Node | None]],
        type_arguments: Sequence[Ref] = (),
        spread: bool = False,
    ) -> tuple[Call, Ref]:
        """The first half of `call`, for a language that needs the arguments' values.

        Gives the call, and the place reserved for it if an argument takes its type from it. Each
        argument is visited before the next is asked for.
        """
        place, sites = UNKNOWN, len(self.facts.sites)
        values: list[Ref] = []
        keywords: list[str] = []
        for keyword, node in arguments:
            if callee and node is not None and self.is_target_typed(node):
                place = place or self.out.reserve()
                values.append(self.visit_as(node, self.out.add(Expected(place, len(values)))))
            else:
                values.append(self.visit(node))
            if keyword:
                keywords.append(keyword)
            elif keywords:  # Named arguments before an unnamed one stand in their own positions.
                keywords.clear()
        call = Call(callee, tuple(values), tuple(keywords), tuple(type_arguments), spread)
        self._lowered = call, sites
        return call, place

    def record_call(self, call: Call, name: str, at: Node, place: Ref = UNKNOWN) -> Ref:
        """The second half of `call`."""
        latest, sites = self._lowered
        inner = len(self.facts.sites) - sites if latest is call else 0
        ref = self.out.call(call, name, self.definition, self.site_line(at), place, inner)
        self.log.calls[at.end_byte] = ref
        return ref

    def implied_call(self, callee: Ref, arguments: Iterable[Argument]) -> None:
        """Visit the arguments of a call that makes no edge, such as an enum's of itself."""
        call, place = self.lower_call(callee, arguments)
        if place:
            self.facts.expressions[place] = call

    def is_target_typed(self, node: Node) -> bool:
        return node.type in self.target_typed

    def mention(self, value: Ref, at: Node, line: int = 0) -> Ref:
        """Record a value that is passed or stored, in case it is a function, and give it back."""
        if type(self.facts.expressions[value]) in (Name, Member):
            self.out.mention(value, self.definition, line or self.site_line(at))
        return value

    def visit_stored(self, node: Node | None, expected: Ref = UNKNOWN) -> Ref:
        """Visit a value that is kept somewhere, and so may be a function that is called later."""
        return UNKNOWN if node is None else self.mention(self.visit_as(node, expected), node)

    def visit_all_stored(self, nodes: Sequence[Node]) -> list[Ref]:
        values = self.visit_each(nodes)
        return [self.mention(value, node) for node, value in zip(nodes, values, strict=True)]

    def visit_unrun(self, node: Node) -> Ref:
        """The value of an expression whose calls never happen, such as one inside a type."""
        sites = len(self.facts.sites)
        value = self.visit(node)
        del self.facts.sites[sites:]
        return value
