"""Kotlin."""

from importlib.resources import files

from ..._facts.expressions import TYPE
from ..._facts.model import NONE, FileFacts
from ..._facts.uses import Role
from ..._lowering.namespaces import CONSTRUCTOR
from ..._lowering.syntax import parse
from ..._lowering.uses import Use
from ..._lowering.visitor import handlers_in
from ..java.imports import JvmImports, outside_name
from ..language import Language
from . import annotations, declarations, expressions, members, types
from .repair import blanked_annotations, repaired
from .types import INVOKE
from .walker import KotlinWalker

_HANDLERS = handlers_in(annotations, declarations, expressions, members, types)


def _extract(text: str, path: str) -> FileFacts:
    walk = KotlinWalker(text, is_prelude=not path)
    for start, end in blanked_annotations(walk.source):
        annotation = walk.look_up(walk.source[start:end].decode(), TYPE)
        walk.log.also.append(Use(start, end, annotation, NONE, Role.DECORATE))
    return walk.extract(parse("kotlin", repaired(walk.source)), _HANDLERS)


class _KotlinImports(JvmImports):
    language = "kotlin"
    sibling = "java"


LANGUAGE = Language(
    name="kotlin",
    extract=_extract,
    import_rules=_KotlinImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member=INVOKE,
    overloads=True,
    outside_name=outside_name,
)
