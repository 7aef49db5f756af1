"""Java."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.namespaces import CONSTRUCTOR
from ..._lowering.recovery import parse_repaired
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import annotations, declarations, expressions, types
from .declarations import FUNCTIONAL_METHOD
from .imports import JvmImports, outside_name
from .repair import repaired
from .walker import JavaWalker

_HANDLERS = handlers_in(annotations, declarations, expressions, types)


def _extract(text: str, path: str) -> FileFacts:
    walk = JavaWalker(text, is_prelude=not path)
    root, parsed = parse_repaired("java", walk.source, repaired)
    return walk.extract(walk.recovered("java", root, parsed), _HANDLERS)


LANGUAGE = Language(
    name="java",
    extract=_extract,
    import_rules=JvmImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member=FUNCTIONAL_METHOD,
    overloads=True,
    outside_name=outside_name,
)
