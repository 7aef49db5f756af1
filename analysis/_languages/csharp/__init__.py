"""C#."""

from importlib.resources import files

from ..language import Language
from ..namespaces import CONSTRUCTOR
from .declarations import INVOKE, extract
from .imports import CSharpImports

LANGUAGE = Language(
    name="csharp",
    extract=extract,
    import_rules=CSharpImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member=INVOKE,
    overloads=True,
)
