"""Which assignments declare a field, a constant or a module's variable. The first one does."""

import re
from inspect import cleandoc

from tree_sitter import Node

from ..._facts.expressions import ANY
from ..._facts.model import ASSIGNED, LOCAL, NONE, DeclarationKind
from ..._facts.uses import Role
from .walker import PythonWalker

_STRING_BELOW = re.compile(rb"[ \t]*\r?\n[ \t]*[rR]?(\"{3}|'{3})")


def declaration_of(
    walk: PythonWalker, name: Node, statement: Node | None, kind: DeclarationKind | None = None
) -> int:
    """What a name that is being assigned refers to. Declares it, or records the write."""
    frame = walk.frame
    if walk.scope != 0 and frame.members == NONE and not frame.rebound:
        return LOCAL
    word = walk.text(name)
    scope = frame.rebound.get(word, walk.scope if frame.members == NONE else frame.members)
    if scope not in (0, frame.members):
        return LOCAL
    if (scope, word) in walk.variables or word in walk.scopes[scope].names:
        walk.use(name, walk.look_up(word, ANY, name.start_byte))
        walk.mark(name, Role.WRITE)
        return walk.variables.get((scope, word), ASSIGNED)
    if scope != 0:
        kind = kind or "field"
        _write_inherited(walk, name)
    kind = kind or ("constant" if word.isupper() else "variable")
    parent = NONE if scope == 0 else frame.owner
    walk.variables[scope, word] = _declare(walk, statement or name, name, kind, parent)
    return walk.variables[scope, word]


def declare_attributes(walk: PythonWalker) -> None:
    """At the end of a class, declare what its methods assign to `self` and its body does not."""
    scope = walk.scopes[walk.frame.members]
    seen: set[str] = set()
    for method, statement, name, binding in walk.frame.assigned:
        if (word := walk.text(name)) not in seen:
            seen.add(word)
            if all(each.declaration == ASSIGNED for each in scope.names[word]):
                binding.declaration = _declare(walk, statement, name, "field", walk.frame.owner)
                with walk.nested():
                    walk.definition = method
                    _write_inherited(walk, name)


def _write_inherited(walk: PythonWalker, name: Node) -> None:
    """To declare a field that a base class has too is to give that one a value."""
    if walk.definitions[walk.frame.owner].bases:
        inherited = walk.out.member(walk.frame.parent, walk.text(name))
        walk.also_use(name, inherited, Role.REDECLARE)


def _declare(
    walk: PythonWalker, statement: Node, name: Node, kind: DeclarationKind, parent: int
) -> int:
    doc = _string_below(walk, statement) or walk.comment(statement).removeprefix(": ")
    return walk.declaration(statement, name, kind, doc=doc, parent=parent)


def _string_below(walk: PythonWalker, statement: Node) -> str:
    if not (opening := _STRING_BELOW.match(walk.source, statement.end_byte)):
        return ""
    end = walk.source.find(opening[1], opening.end())
    return cleandoc(walk.source[opening.end() : end].decode()) if end > 0 else ""
