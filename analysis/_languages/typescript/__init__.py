"""TypeScript and JavaScript, with JSX and Vue and Svelte components."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import classes, expressions, functions, modules, program, statements, variables
from .dialects import COMPONENTS, parse_script
from .imports import TypeScriptImports
from .walker import AWAITED, CALL, ELEMENT, KEYED, WHOLE_MODULE, Markup, ScriptWalker

_HANDLERS = handlers_in(classes, expressions, functions, modules, program, statements, variables)


def _extract(text: str, path: str) -> FileFacts:
    suffix = path.rpartition(".")[2].lower()
    source, grammar, root, parsed = parse_script(text.encode(), suffix)
    markup = Markup(text.encode(), grammar, suffix == "vue") if suffix in COMPONENTS else None
    walk = ScriptWalker(text, typed=grammar != "javascript", markup=markup)
    walk.source = source
    return walk.extract(walk.recovered(grammar, root, parsed), _HANDLERS)


LANGUAGE = Language(
    name="typescript",
    extract=_extract,
    import_rules=TypeScriptImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.d.ts",
    constructors=("constructor",),
    call_member=CALL,
    element_member=ELEMENT,
    keys_member=KEYED,
    in_wildcard=lambda name: name not in ("default", WHOLE_MODULE),
    outside_name=lambda specifier: specifier.removeprefix("node:"),
    transparent_members=("default", WHOLE_MODULE, AWAITED),
)
