"""C and C++. They are one language to the linker, since each includes and calls the other."""

from importlib.resources import files

from ..language import Language
from .includes import Includes
from .namespaces import CONSTRUCTOR
from .translation_unit import extract

LANGUAGE = Language(
    name="c_family",
    extract=extract,
    import_rules=Includes,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.cpp",
    constructors=(CONSTRUCTOR,),
    call_member="operator()",
    overloads=True,
)
