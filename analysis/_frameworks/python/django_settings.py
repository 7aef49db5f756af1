"""Django's settings: `settings.NAME` is the variable of that name in a module of settings."""

import re

from ..._application.rules import Framework, Supplies
from ..._facts import expressions as ex
from ..._facts.builder import FactsBuilder

SETTINGS = "<django settings>"
"""The namespace that every module of settings adds its names to."""

_PATH = re.compile(r"settings[^/]*(?:/[^/]+)?\.py$")
_OWN_NAMES = ("ALLOWED_HOSTS", "DATABASES", "INSTALLED_APPS", "MIDDLEWARE", "ROOT_URLCONF")


def _share(out: FactsBuilder, text: str, path: str) -> None:
    if _PATH.search(path) and any(name in out.facts.scopes[0].names for name in _OWN_NAMES):
        out.facts.namespaces[SETTINGS] = 0


def _resolve(out: FactsBuilder, text: str, path: str) -> None:
    """Whatever is imported as `django.conf.settings` is also that namespace."""
    expressions = out.facts.expressions
    for index, each in enumerate(expressions[:]):
        if isinstance(each, ex.FirstOf):
            submodule = expressions[each.options[-1]]
            if submodule == ex.ModuleNamed("django.conf.settings"):
                expressions[index] = ex.Either((out.add(each), out.module(SETTINGS)))


FRAMEWORKS = (
    Framework(
        "Django", "settings", (Supplies(_OWN_NAMES, _share), Supplies(("django.conf",), _resolve))
    ),
)
