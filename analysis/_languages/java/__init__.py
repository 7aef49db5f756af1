"""Java."""

from importlib.resources import files

from ..language import Language
from ..namespaces import CONSTRUCTOR
from .declarations import FUNCTIONAL_METHOD, extract
from .imports import JvmImports

LANGUAGE = Language(
    name="java",
    extract=extract,
    import_rules=JvmImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member=FUNCTIONAL_METHOD,
    overloads=True,
)
