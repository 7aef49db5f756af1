"""PHP."""

from importlib.resources import files

from ..language import Language
from .imports import PhpImports
from .statements import extract

LANGUAGE = Language(
    name="php",
    extract=extract,
    import_rules=PhpImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.php",
    constructors=("__construct",),
    call_member="__invoke",
)
