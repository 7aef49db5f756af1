"""C#."""

import re
from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.namespaces import CONSTRUCTOR
from ..._lowering.syntax import parse
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import declarations, expressions, types, values
from .declarations import INVOKE
from .imports import RAZOR, CSharpImports, outside_name
from .razor import extract_razor
from .walker import CSharpWalker

_HANDLERS = handlers_in(declarations, expressions, types, values)
_CONDITIONAL = re.compile(rb"^[ \t]*+#[ \t]*+(if|elif|else|endif)\b[^\r\n]*+", re.MULTILINE)


def _extract(text: str, path: str) -> FileFacts:
    if path.lower().endswith(RAZOR):
        return extract_razor(text, path, _HANDLERS)
    walk = CSharpWalker(text, path)
    # Left to itself, the grammar passes over every branch of an `#if` but the first.
    flat, count = _CONDITIONAL.subn(lambda found: b" " * len(found[0]), walk.source)
    root = parse("csharp", flat)
    if count and root.has_error:
        root = parse("csharp", walk.source)
        if any(each[1] in (b"elif", b"else") for each in _CONDITIONAL.finditer(walk.source)):
            walk.out.problem("only the first branch of each #if was read")
    return walk.extract(root, _HANDLERS)


LANGUAGE = Language(
    name="csharp",
    extract=_extract,
    import_rules=CSharpImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    constructors=(CONSTRUCTOR,),
    call_member=INVOKE,
    overloads=True,
    outside_name=outside_name,
)
