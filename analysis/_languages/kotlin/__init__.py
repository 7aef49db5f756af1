"""Kotlin."""

from importlib.resources import files

from ..java.imports import JvmImports
from ..language import Language
from ..namespaces import CONSTRUCTOR
from .declarations import extract
from .types import INVOKE


class _KotlinImports(JvmImports):
    language = "kotlin"
    sibling = "java"


LANGUAGE = Language(
    name="kotlin",
    extract=extract,
    import_rules=_KotlinImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member=INVOKE,
    overloads=True,
)
