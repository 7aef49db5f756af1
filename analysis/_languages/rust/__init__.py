"""Rust."""

from importlib.resources import files

from ..._facts.model import FileFacts
from ..._lowering.recovery import parse_repaired
from ..._lowering.visitor import handlers_in
from ..language import Language
from . import expressions, items, macros, modules
from .imports import RustImports, outside_name
from .items import DEREF_TARGET
from .repair import repaired
from .walker import PUBLIC, RustWalker

_HANDLERS = handlers_in(expressions, items, macros, modules)


def _extract(text: str, path: str) -> FileFacts:
    walk = RustWalker(text)
    root, parsed = parse_repaired("rust", walk.source, repaired)
    return walk.extract(walk.recovered("rust", root, parsed), _HANDLERS)


LANGUAGE = Language(
    name="rust",
    extract=_extract,
    import_rules=RustImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.rs",
    call_member="_call",
    delegate_member=DEREF_TARGET,
    # A type may implement one trait many times, as with `From<A>` and `From<B>`.
    overloads=True,
    nearest_base_first=True,
    outside_name=outside_name,
    transparent_members=("_ok", "_awaited", PUBLIC),
)
