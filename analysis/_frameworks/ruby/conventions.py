"""Where Rails keeps things, and how it turns a path into a constant's name and back."""

import re

from ..._application.code import Definition, File, Value
from ..._languages.ruby.imports import CONSTANTS
from ..inflection import camel_case, snake_case
from .statements import statements

CONTROLLERS = ("ActionController.*", "ApplicationController", "Devise.*Controller")
MAILERS = ("ActionMailer.Base", "ApplicationMailer")
MODELS = ("ActiveRecord.Base", "ApplicationRecord")

_TEST = re.compile(r"(?:^|/)(?:spec|test|features)/")
_ROOT = re.compile(r"((?:[^/]+/)*?)(?:app|config|lib|spec|test)/")
_VIEW = re.compile(r"(?:^|/)app/views/((?:[^/]+/)*[^/.]+)[^/]*$")


def is_test(file: File) -> bool:
    return _TEST.search(file.path) is not None


def root_of(path: str) -> str:
    """The folder of the application or the engine that a file is in, with its final slash."""
    return found[1] if (found := _ROOT.match(path)) else ""


def isolated_namespace(engine: Definition | None) -> list[str]:
    """The names of the modules that an engine keeps its classes in, from the outermost."""
    calls = engine.calls if engine else ()
    is_isolated = any(each.callee.written == "isolate_namespace" for each in calls)
    return engine.key.split(".")[:-1] if engine and is_isolated else []


def view_name(path: str) -> str:
    """`notes/_form` for `app/views/notes/_form.html.erb`, and nothing for what is no view."""
    return found[1] if (found := _VIEW.search(path)) else ""


def constant_for(path: str, acronyms: dict[str, str] | None = None) -> str:
    """`admin/api_keys` gives `Admin::ApiKeys`. `acronyms` are by their lower case."""
    spelt = acronyms or {}
    words = (each.split("_") for each in path.split("/"))
    return "::".join("".join(spelt.get(w) or camel_case(w) for w in each) for each in words)


def path_for(cls: Definition) -> str:
    """`admin/users` for `Admin::UsersController`, and `user_mailer` for `UserMailer`."""
    names = cls.key.partition("~")[0].removesuffix("Controller").split(".")
    return "/".join(map(snake_case, names))


def constant(file: File, name: str) -> Value:
    """The project's class, module or constant of some full name."""
    return file.module(CONSTANTS).member(name)


def beside(file: File, path: str) -> File | None:
    """The Ruby file at a relative path, given without its extension."""
    return file.module(f"./{path}").file


def acronyms_of(routes: File) -> dict[str, str]:
    """Those that the application of a `config/routes.rb` declares."""
    file = beside(routes, "initializers/inflections")
    declared = (each for each in statements(file.facts) if each.name == "acronym") if file else ()
    return {word.lower(): word for each in declared for word in each.words}
