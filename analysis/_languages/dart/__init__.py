"""Dart."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.namespaces import CONSTRUCTOR
from ..._lowering.recovery import parse_repaired
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import declarations, directives, expressions, functions, statements, types
from .imports import DartImports
from .repair import repaired
from .walker import DartWalker

_HANDLERS = handlers_in(declarations, directives, expressions, functions, statements, types)


def _extract(text: str, path: str) -> FileFacts:
    walk = DartWalker(text, is_prelude=not path, read_term=expressions.read_term)
    root, parsed = parse_repaired("dart", walk.source, repaired)
    return walk.extract(walk.recovered("dart", root, parsed), _HANDLERS)


LANGUAGE = Language(
    name="dart",
    extract=_extract,
    import_rules=DartImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member="call",
    in_wildcard=lambda name: not name.startswith("_"),
)
