"""The forms by which code names a module for a bundler: lazily, by a URL, or by a pattern."""

import re

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN, VALUE, Call, Member, Ref
from ..._facts.model import Import
from ..._lowering.syntax import field, first_line, operands
from .components import REGISTERED, component_name
from .globs import Glob
from .syntax import FUNCTIONS, arguments_of, called_name
from .walker import ScriptWalker

_LOADERS = re.compile(r"lazy\w*|\w+Lazy|dynamic|loadable|defineAsyncComponent")
_SCRIPT = re.compile(r"[^:]+\.[cm]?[jt]sx?(?:\?\w+)?")
_SUBSTITUTION = re.compile(r"\$\{[^{}]*\}")
# Some folder or some extension must be fixed, or any file might be meant.
_NARROW = re.compile(r"(?:\.\.?|[@~]+\w*)/(?:.*\w/.*|.*\.\w+)")
_GLOBS = frozenset({"import.meta.glob", "import.meta.globEager"})


def is_lazy(walk: ScriptWalker, call: Node) -> bool:
    """Whether a call is such as `lazy(() => import("./Page"))`."""
    if call.type != "call_expression" or not _LOADERS.fullmatch(walk.text(called_name(call))):
        return False
    return any(n.type in FUNCTIONS and walk.contains(n, b"import(") for n in arguments_of(call)[:1])


def lazily_loaded(walk: ScriptWalker, call: Ref) -> Ref:
    """The component that such a call stands for."""
    out, lowered = walk.out, walk.facts.expressions[call]
    if type(lowered) is not Call or not lowered.arguments:
        return UNKNOWN
    loaded = walk.awaited(out.add(Call(lowered.arguments[0])))
    return out.first_of(out.member(loaded, "default", VALUE), loaded)


def note_modules(walk: ScriptWalker, call: Node, function: Node, name: str) -> None:
    """Record the modules that a call names or registers, whatever else it does."""
    if name not in ("URL", "glob", "globEager", "context", "component"):
        return
    arguments, written = arguments_of(call), walk.text(function)
    first = walk.string_value(arguments[0]) if arguments else ""
    if written in _GLOBS and arguments:
        listed = [first] if first else [walk.string_value(each) for each in operands(arguments[0])]
        _import_glob(walk, Glob([each for each in listed if each]), call)
    elif written == "require.context" and first:
        depth = "*" if walk.text(_at(arguments, 1)) == "false" else "**"
        test = _at(arguments, 2)
        pattern = walk.text(test and field(test, "pattern"))
        _import_glob(walk, Glob([f"{first.removesuffix('/')}/{depth}"], pattern), call)
    elif name == "URL" and walk.text(_at(arguments, 1)) == "import.meta.url":
        if _SCRIPT.fullmatch(first):
            specifier = first if first.startswith((".", "@", "~")) else f"./{first}"
            _import(walk, specifier, call, walk.out.module(specifier))
    elif name == "component" and first and len(arguments) == 2 and function.type != "identifier":
        _register(walk, first, arguments[1])


def import_by_template(walk: ScriptWalker, template: Node | None, call: Node) -> None:
    """A bundler takes each `${…}` in the specifier of `import()` for a wildcard."""
    if template is not None and template.type == "template_string":
        pattern = _SUBSTITUTION.sub("*", walk.text(template)[1:-1])
        if _NARROW.fullmatch(pattern):
            _import_glob(walk, Glob([pattern if "." in pattern[-6:] else f"{pattern}.*"]), call)


def import_component(walk: ScriptWalker, tag: Node, name: str) -> None:
    """Import the file of a component that a template uses, and that its script does not name."""
    registered = walk.out.member(walk.out.module(REGISTERED), name)
    _import(walk, f"<{name}>", tag, walk.out.first_of(registered, walk.out.module(f"<{name}>")))


def _register(walk: ScriptWalker, name: str, component: Node) -> None:
    """`app.component("name", Imported)`, or the same with a function that imports it."""
    module = UNKNOWN
    for binding in walk.scopes[0].names.get(walk.text(component), ()):
        if type(imported := walk.facts.expressions[binding.value]) is Member:
            module = imported.of if imported.name == "default" else binding.value
    if loaded := re.search(r"""\bimport\(\s*["']([^"']+)""", walk.text(component)):
        module = UNKNOWN if component.type == "object" else walk.out.module(loaded[1])
    if module:
        walk.hoist(component_name(name), module, scope=walk.out.namespace(REGISTERED))


def _import_glob(walk: ScriptWalker, glob: Glob, call: Node) -> None:
    if glob.patterns:
        _import(walk, glob.patterns[0], call, walk.out.module(glob.specifier))


def _import(walk: ScriptWalker, source: str, node: Node, target: Ref) -> None:
    """Unlike `add_import`, this leaves the names in the node to be ordinary uses."""
    walk.facts.imports.append(Import(source, [], first_line(node), [target]))


def _at(arguments: list[Node], position: int) -> Node | None:
    return arguments[position] if position < len(arguments) else None
