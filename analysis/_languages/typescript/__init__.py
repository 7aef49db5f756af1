"""TypeScript and JavaScript, with JSX and the scripts of Vue and Svelte components."""

from importlib.resources import files

from ..language import Language
from .dialects import extract
from .imports import TypeScriptImports
from .scopes import CALL, WHOLE_MODULE

LANGUAGE = Language(
    name="typescript",
    extract=extract,
    import_rules=TypeScriptImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.d.ts",
    constructors=("constructor",),
    call_member=CALL,
    in_wildcard=lambda name: name not in ("default", WHOLE_MODULE),
)
