"""Kotlin."""

from importlib.resources import files
from itertools import chain

from ..._facts.expressions import TYPE
from ..._facts.model import NONE, FileFacts
from ..._facts.uses import Role
from ..._lowering.namespaces import CONSTRUCTOR
from ..._lowering.recovery import Span, blank_spans, parse_repaired
from ..._lowering.syntax import parse
from ..._lowering.uses import Use
from ..._lowering.visitor import handlers_in
from ..java.imports import JvmImports, outside_name
from ..language import Language
from . import annotations, declarations, expressions, members, types
from .detached import misread_annotations, parse_annotations
from .repair import blanked_annotations, normalised, repaired
from .types import INVOKE
from .walker import KotlinWalker

_HANDLERS = handlers_in(annotations, declarations, expressions, members, types)
_MAX_REREADINGS = 4


def _extract(text: str, path: str) -> FileFacts:
    walk = KotlinWalker(text, path)
    for start, end in blanked_annotations(walk.source):
        annotation = walk.look_up(walk.source[start:end].decode(), TYPE)
        walk.log.also.append(Use(start, end, annotation, NONE, Role.DECORATE))
    root, parsed = parse_repaired("kotlin", normalised(walk.source), repaired)
    # Taking some annotations out can change how the grammar reads others.
    runs: dict[int, list[Span]] = {}
    rest = parsed
    for _ in range(_MAX_REREADINGS):
        if not (misread := misread_annotations(rest, root)):
            break
        runs |= misread
        rest = blank_spans(chain(*misread.values()), rest)
        root = parse("kotlin", rest)
    walk.detached = parse_annotations(parsed, runs) if runs else {}
    return walk.extract(walk.recovered("kotlin", root, rest), _HANDLERS)


LANGUAGE = Language(
    name="kotlin",
    extract=_extract,
    import_rules=JvmImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member=INVOKE,
    overloads=True,
    outside_name=outside_name,
)
