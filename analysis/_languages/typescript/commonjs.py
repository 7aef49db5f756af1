"""CommonJS modules, and the other calls that declare something: `require`, `inherits` and such."""

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, Ref
from ..._facts.model import ASSIGNED, IMPORTED, LOCAL, NONE
from ..._lowering.syntax import field, first_line, first_operand
from . import prototypes
from .bundled import import_by_template
from .declarations import declare, is_defined
from .modules import export, export_whole, exported_value
from .syntax import FUNCTIONS, arguments_of, is_function, unwrapped
from .walker import WHOLE_MODULE, Hint, ScriptWalker, This

EXPORTS = frozenset({"exports", "module.exports"})
_REQUIRES = frozenset({"require", "require.resolve", "import"})
_DECLARES = frozenset({"Object.assign", "Object.setPrototypeOf", "util.inherits", "inherits"})
_LAST_NAMES = frozenset(each.rpartition(".")[2] for each in _REQUIRES | _DECLARES)


def declaring_call(walk: ScriptWalker, node: Node, function: Node, name: str) -> Ref | None:
    """Read a call that imports or declares, and give its value. None for any other call."""
    if name not in _LAST_NAMES:
        return None
    path = "import" if function.type == "import" else walk.path(function)
    if path in _REQUIRES:
        return _require(walk, node, path)
    arguments = arguments_of(node)
    if path in _DECLARES and len(arguments) > 1 and _declare(walk, path, *arguments):
        walk.call(walk.visit(function), name, function)
        return UNKNOWN
    return None


def is_required(walk: ScriptWalker, value: Node | None) -> bool:
    """Whether an expression is `require("a")` or `require("a").b`, or awaits `import("a")`."""
    if value is None or not walk.starts_with(value, (b"require(", b"await import(")):
        return False
    if value.type in ("member_expression", "await_expression"):
        value = first_operand(value)
    return value is not None and walk.field_text(value, "function") in _REQUIRES


def _require(walk: ScriptWalker, node: Node, how: str) -> Ref | None:
    if not (specifier := walk.string_value(first_operand(field(node, "arguments")))):
        walk.facts.has_computed_import = True
        import_by_template(walk, first_operand(field(node, "arguments")), node)
        return None
    module = walk.import_module(specifier, node, [])
    if how == "import":
        return walk.out.holding(walk.out.builtin("Promise", module), module)
    walk.module.is_module = True
    return walk.required(module) if how == "require" else UNKNOWN


def _declare(walk: ScriptWalker, how: str, target: Node, *sources: Node) -> bool:
    """Read a call that sets a prototype, or copies members to one or to the exports."""
    path = walk.path(target)
    if how == "Object.assign" and path in EXPORTS:
        walk.module.is_commonjs = True
        for source in sources:
            walk.out.open(walk.module.exports, walk.visit(source))
    elif how.endswith("inherits") and path:
        prototypes.inherit(walk, target, walk.out.instance(walk.visit(sources[0])))
    elif not (cls := prototypes.class_of(walk, target)):
        return False
    elif how == "Object.assign":
        for source in sources:
            prototypes.add_members(walk, cls, source)
    else:
        prototypes.inherit(walk, cls, walk.visit(sources[0]))
    return True


def assign_exports(walk: ScriptWalker, left: Node, right: Node, whole: Node, name: str) -> Ref:
    """`module.exports = right`, or `exports = right`, which by itself exports nothing."""
    walk.module.is_commonjs = True
    if right.type == "assignment_expression":
        value = walk.visit_with(right, Hint(whole=whole, qualifier=name))
    else:
        value = exported_value(walk, right, name, whole)
        value = walk.hoisting.with_properties(value) if is_function(right) else value
    if left.type == "member_expression":
        export_whole(walk, value, first_line(whole))
    return value


def assign_export(walk: ScriptWalker, left: Node, right: Node, whole: Node) -> Ref:
    """`exports.name = right`."""
    walk.module.is_commonjs, name = True, field(left, "property")
    if unwrapped(right).type in FUNCTIONS - {"arrow_function"}:
        value = walk.visit_with(right, Hint(name=name, whole=whole, this=This(walk.module.value)))
    else:
        value = exported_value(walk, right, name, whole)
    if (
        walk.out.type_of(value)
        or walk.text(name) not in walk.facts.scopes[walk.frame.exports].names
    ):
        is_data = not (right.type == "identifier" or is_defined(walk, value))
        meaning = _declare_export(walk, whole, name, right) if is_data else NONE
        export(walk, name, value, first_line(left), meaning)
    return value


def _declare_export(walk: ScriptWalker, whole: Node, name: Node | None, right: Node) -> int:
    if is_required(walk, right):
        return IMPORTED
    if right.type == "assignment_expression" or walk.text(right) == "void 0":
        return ASSIGNED  # Compiled modules reserve all their exports so, and set them later.
    if walk.text(name) not in walk.scopes[walk.frame.exports].names:
        return declare(walk, whole, name, "variable")
    earlier = walk.scopes[walk.frame.exports].names[walk.text(name)][-1].declaration
    if earlier == ASSIGNED:
        return declare(walk, whole, name, "variable")
    walk.member(walk.module.value, name, VALUE)
    return earlier


def finish(walk: ScriptWalker) -> None:
    """Let `exports`, and a default import, mean what the file has assigned to its exports."""
    out, module, scopes = walk.out, walk.module, walk.facts.scopes
    whole = out.either((out.member(module.value, WHOLE_MODULE), module.value))
    module.is_module |= module.is_commonjs
    if module.is_commonjs and "exports" not in scopes[0].names:
        walk.hoist("exports", whole, VALUE, 0, LOCAL)
    exported = scopes[module.exports].names
    if (module.is_commonjs or WHOLE_MODULE in exported) and "default" not in exported:
        walk.bind_in(module.exports, "default", whole, declaration=IMPORTED)
