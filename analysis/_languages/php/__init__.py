"""PHP."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.syntax import parse
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import definitions, expressions, literals, members, statements
from .blade import Template
from .imports import PhpImports
from .walker import PhpWalker

_HANDLERS = handlers_in(definitions, expressions, literals, members, statements)


def _extract(text: str, path: str) -> FileFacts:
    walk = PhpWalker(text)
    walk.facts.is_script = text.startswith("#!")
    if path.endswith(".blade.php"):
        template = Template(walk.source)
        walk.source = template.source
        return walk.extract(template.parse(), _HANDLERS | template.handlers())
    return walk.extract(parse("php", walk.source), _HANDLERS)


LANGUAGE = Language(
    name="php",
    extract=_extract,
    import_rules=PhpImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.php",
    constructors=("__construct",),
    call_member="__invoke",
    delegate_member=members.MIXINS,
)
