"""Swift."""

from importlib.resources import files

from ..language import Language
from .declarations import extract
from .imports import SwiftImports

LANGUAGE = Language(
    name="swift",
    extract=extract,
    import_rules=SwiftImports,
    prelude=files(__name__).joinpath("prelude.txt").read_text("utf-8"),
    prelude_name="prelude.swift",
    constructors=("init",),
    call_member="callAsFunction",
    overloads=True,
    nearest_base_first=True,
)
