"""C and C++. They are one language to the linker, since each includes and calls the other."""

import re
from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.syntax import parse
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import declarations, expressions, functions, translation_unit
from .includes import Includes
from .namespaces import CONSTRUCTOR
from .preprocessor import Preprocessed
from .walker import CWalker

_HANDLERS = handlers_in(declarations, expressions, functions, translation_unit)
_ONLY_IN_CPP = re.compile(
    rb"\w::~?[A-Za-z_]|\b(?:(?:class|namespace)\s+\w|template\s*<|using\s+\w+\s*="
    rb"|virtual\s+[\w~]|(?:public|private|protected)\s*:)"
    rb"|\bstruct\s+\w+\s*:|\w\s*&\s*\w+\s*\)\s*(?:const\b|;\s*\})|\)\s*const\s*[{;]"
)


def _extract(text: str, path: str) -> FileFacts:
    file = Preprocessed(text.encode())
    if path.lower().endswith(".h"):
        is_cpp = _ONLY_IN_CPP.search(file.bare) is not None
    else:
        is_cpp = not path.endswith(".c")
    walk = CWalker(text, path, is_cpp, file)
    walk.masker.run()
    return walk.extract(parse("cpp" if is_cpp else "c", bytes(file.code)), _HANDLERS)


LANGUAGE = Language(
    name="c_family",
    extract=_extract,
    import_rules=Includes,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.cpp",
    constructors=(CONSTRUCTOR,),
    call_member="operator()",
    overloads=True,
)
