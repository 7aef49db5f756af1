"""Swift."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.recovery import parse_repaired
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import declarations, expressions, statements
from .imports import SwiftImports
from .repair import normalised, repaired
from .walker import SwiftWalker

_HANDLERS = handlers_in(declarations, expressions, statements)


def _extract(text: str, path: str) -> FileFacts:
    walk = SwiftWalker(text)
    root, parsed = parse_repaired("swift", normalised(walk.source), repaired)
    return walk.extract(walk.recovered("swift", root, parsed), _HANDLERS)


LANGUAGE = Language(
    name="swift",
    extract=_extract,
    import_rules=SwiftImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.swift",
    constructors=("init",),
    call_member="callAsFunction",
    overloads=True,
    nearest_base_first=True,
)
