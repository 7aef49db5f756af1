"""The languages, one package each. A package exposes `LANGUAGE` and is imported when needed."""

from functools import cache
from importlib import import_module

from .language import Language

_FORMATS = (
    "dockerfile", "graphql", "graphqls", "json", "markdown", "prisma", "properties", "protobuf",
    "sql", "terraform", "xml", "yaml",
)  # fmt: skip
_TEMPLATES = ("gohtml", "gotmpl", "html", "j2", "jinja", "jinja2", "tmpl", "txt")
OUTLINED = (
    "elixir", "groovy", "haskell", "julia", "lua", "powershell", "r", "scala", "shell", "solidity",
    "zig",
)  # fmt: skip
"""The languages of the outline tier, which are modules of one package."""
# From the inventory's language names to the packages that read them.
_PACKAGES = {
    "c": "c_family",
    "cpp": "c_family",
    "csharp": "csharp",
    "dart": "dart",
    "erb": "ruby",
    "go": "go",
    "haml": "ruby",
    "ipynb": "python",
    "java": "java",
    "javascript": "typescript",
    "kotlin": "kotlin",
    "php": "php",
    "python": "python",
    "razor": "csharp",
    "ruby": "ruby",
    "rust": "rust",
    "slim": "ruby",
    "svelte": "typescript",
    "swift": "swift",
    "typescript": "typescript",
    "vue": "typescript",
} | dict.fromkeys(_FORMATS + _TEMPLATES, "formats")
_PACKAGES |= {each: f"outline.{each}" for each in OUTLINED}

# Languages that see each other's declarations go by the name of one of them.
_FAMILIES = {"kotlin": "java"}


def family_of(package: str) -> str:
    return _FAMILIES.get(package, package)


def package_for(inventory_language: str) -> str | None:
    """The name of the `Language` that reads such files, if one does."""
    return _PACKAGES.get(inventory_language)


@cache
def language_named(package: str) -> Language:
    return import_module(f".{package}", __name__).LANGUAGE
