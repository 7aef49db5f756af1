"""Python."""

import io
import tokenize
from importlib.resources import files

from ..language import Language
from .imports import PythonImports
from .statements import extract


def _declared_encoding(data: bytes) -> str:
    """The coding cookie of PEP 263."""
    try:
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
    except SyntaxError:
        return "utf-8"


LANGUAGE = Language(
    name="python",
    extract=extract,
    import_rules=PythonImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.pyi",
    constructors=("__init__", "__new__"),
    call_member="__call__",
    in_wildcard=lambda name: not name.startswith("_"),
    declared_encoding=_declared_encoding,
)
