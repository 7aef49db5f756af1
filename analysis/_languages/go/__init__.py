"""Go."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.syntax import parse
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import declarations, expressions, types
from .imports import GoImports, is_constrained, outside_name
from .types import CALL_MEMBER, UNDERLYING_MEMBER
from .walker import GoWalker

_HANDLERS = handlers_in(declarations, expressions, types)


def _extract(text: str, path: str) -> FileFacts:
    # The grammar wants a line break after the last declaration.
    walk = GoWalker(text if text.endswith("\n") else text + "\n")
    if is_constrained(text, path):
        walk.out.namespace("")
    return walk.extract(parse("go", walk.source), _HANDLERS)


LANGUAGE = Language(
    name="go",
    extract=_extract,
    import_rules=GoImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.go",
    call_member=CALL_MEMBER,
    delegate_member=UNDERLYING_MEMBER,
    nearest_base_first=True,
    implicit_interfaces=True,
    in_wildcard=lambda name: name[:1].isupper(),
    outside_name=outside_name,
)
