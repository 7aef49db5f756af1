"""Rust."""

from importlib.resources import files

from ..language import Language
from .imports import RustImports
from .items import DEREF_TARGET, extract

LANGUAGE = Language(
    name="rust",
    extract=extract,
    import_rules=RustImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.rs",
    call_member="_call",
    delegate_member=DEREF_TARGET,
    # A type may implement one trait many times, as with `From<A>` and `From<B>`.
    overloads=True,
    nearest_base_first=True,
)
