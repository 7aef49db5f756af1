"""Ruby."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.syntax import parse
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import calls, declarations, definitions, erb, expressions, haml, literals, macros, statements
from .imports import RubyImports
from .walker import RubyWalker

_PRELUDE_NAME = "prelude.rbs"
_HANDLERS = handlers_in(calls, declarations, definitions, expressions, literals, macros, statements)


def _extract(text: str, path: str) -> FileFacts:
    walk = RubyWalker(text, is_prelude=path == _PRELUDE_NAME)
    if path.endswith(".erb"):
        walk.source = erb.ruby_in(walk.source)
    elif path.endswith((".haml", ".slim")):
        walk.source = haml.ruby_in(walk.source, is_slim=path.endswith(".slim"))
    return walk.extract(parse("ruby", walk.source), _HANDLERS)


LANGUAGE = Language(
    name="ruby",
    extract=_extract,
    import_rules=RubyImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name=_PRELUDE_NAME,
    constructors=("initialize",),
)
