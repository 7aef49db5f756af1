"""The frameworks, in a package for each language. A module there exposes `FRAMEWORKS`.

`docs/adding-a-framework.md` shows how to write one. What several languages' rules share, such as
the keys of tables and of RPCs, is in the modules beside this one.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules

from .._application.reading import RuleBook
from .._application.rules import Framework


def frameworks_for(language: str) -> list[Framework]:
    """The frameworks of a `Language`, by the names of their modules."""
    if "." in language or not find_spec(package := f"{__name__}.{language}"):
        return []
    names = sorted(each.name for each in iter_modules(import_module(package).__path__))
    modules = (import_module(f"{package}.{name}") for name in names)
    return [each for module in modules for each in getattr(module, "FRAMEWORKS", ())]


@cache
def rule_book(language: str) -> RuleBook:
    return RuleBook(frameworks_for(language))
