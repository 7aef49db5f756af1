"""Python."""

import io
import tokenize
from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.recovery import parse_repaired
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import definitions, expressions, modules, statements, variables
from .imports import PythonImports
from .notebooks import NotebookPositions, read_notebook
from .repair import repaired
from .walker import PythonWalker

_HANDLERS = handlers_in(definitions, expressions, modules, statements, variables)


def _extract(text: str, path: str) -> FileFacts:
    notebook = read_notebook(text) if path.lower().endswith(".ipynb") else None
    walk = PythonWalker(notebook.code if notebook else text)
    if notebook:
        walk.positions = NotebookPositions(notebook)
        walk.facts.problems += notebook.problems
    walk.facts.is_script = path.rpartition("/")[2] == "__main__.py"
    return walk.extract(parse_repaired("python", walk.source, repaired)[0], _HANDLERS)


def _declared_encoding(data: bytes) -> str:
    """The coding cookie of PEP 263."""
    try:
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
    except SyntaxError:
        return "utf-8"


LANGUAGE = Language(
    name="python",
    extract=_extract,
    import_rules=PythonImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.pyi",
    constructors=("__init__", "__new__"),
    call_member="__call__",
    in_wildcard=lambda name: not name.startswith("_"),
    declared_encoding=_declared_encoding,
)
