"""What the names of variables and fields refer to: a declaration, a local or an import."""

from tree_sitter import Node

from ..._facts.expressions import Defined, Either, Ref
from ..._facts.model import ASSIGNED, LOCAL, NONE, DeclarationKind
from ..._lowering.walker import Named
from . import jsdoc
from .walker import ScriptWalker

_COMMENT_SOUGHT_WITHIN = 200


def declare(
    walk: ScriptWalker,
    node: Node,
    name: Named,
    kind: DeclarationKind,
    qualifier: str = "",
    parent: int | None = None,
) -> int:
    """Add the declaration that the statement or the member `node` makes."""
    # Asking the tree for a sibling is slow, and most declarations have no comment.
    before = walk.source[max(0, node.start_byte - _COMMENT_SOUGHT_WITHIN) : node.start_byte]
    before = before.rstrip()
    has_comment = before.endswith(b"*/") or b"//" in before.rpartition(b"\n")[2]
    doc = jsdoc.prose(walk.comment_above(node)) if has_comment else ""
    qualifier = ".".join(filter(None, (walk.frame.qualifier, qualifier)))
    return walk.declaration(node, name, kind, doc=doc, qualifier=qualifier, parent=parent)


def is_defined(walk: ScriptWalker, value: Ref) -> bool:
    """Whether a value is a definition, which then needs no declaration besides."""
    return type(walk.facts.expressions[value]) is Defined


def _is_wrapped(walk: ScriptWalker, name: Node, value: Ref) -> bool:
    """Whether a value is what a wrapper gives, along with the definition of that name."""
    expressions = walk.facts.expressions
    first = expressions[either.options[0]] if type(either := expressions[value]) is Either else None
    return type(first) is Defined and walk.definitions[first.definition].name == walk.text(name)


def declare_variable(
    walk: ScriptWalker, whole: Node | None, name: Node, value: Ref, scope: int, keyword: str
) -> int:
    """Only the variables of a file or a namespace are declarations. The rest are local."""
    if is_defined(walk, value) or _is_wrapped(walk, name, value):
        return NONE
    if whole is None or scope != walk.frame.top_level:
        return LOCAL
    if earlier := walk.scopes[scope].names.get(walk.text(name)):
        declarations = walk.facts.declarations
        for index in (each.declaration for each in earlier[:1] if each.declaration >= 0):
            if declarations[index].kind == "variable":  # `var` may be repeated.
                return index
    return declare(walk, whole, name, "constant" if keyword == "const" else "variable")


def declare_assigned_fields(walk: ScriptWalker) -> None:
    """In JavaScript, the first `this.x = …` declares a field that its class does not."""
    owners = {
        scope: index
        for index, each in enumerate(walk.definitions if walk.assigned_fields else ())
        for scope in (each.members, each.statics)
    }
    for (members, word), (statement, name) in walk.assigned_fields.items():
        bindings = walk.scopes[members].names.get(word)
        if members in owners and bindings and all(b.declaration == ASSIGNED for b in bindings):
            bindings[0].declaration = declare(walk, statement, name, "field", "", owners[members])
