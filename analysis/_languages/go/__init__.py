"""Go."""

from importlib.resources import files

from ..language import Language
from .declarations import extract
from .imports import GoImports
from .types import CALL_MEMBER, UNDERLYING_MEMBER

LANGUAGE = Language(
    name="go",
    extract=extract,
    import_rules=GoImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.go",
    call_member=CALL_MEMBER,
    delegate_member=UNDERLYING_MEMBER,
    nearest_base_first=True,
    in_wildcard=lambda name: name[:1].isupper(),
)
