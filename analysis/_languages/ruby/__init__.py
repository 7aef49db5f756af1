"""Ruby."""

from importlib.resources import files

from ..language import Language
from .constants import PRELUDE_NAME
from .imports import RubyImports
from .statements import extract

LANGUAGE = Language(
    name="ruby",
    extract=extract,
    import_rules=RubyImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name=PRELUDE_NAME,
    constructors=("initialize",),
)
