"""How PHP's rules name things. Functions and methods are in lower case, as PHP ignores theirs."""

from ..._application.code import Call, Definition, File, Value
from ..._application.findings import HOLE
from ..._languages.php.imports import SYMBOLS
from ..._languages.php.walker import FOLDER

ANYTHING = ("*", "?*", "<project>.*")
"""For a rule that works out for itself what a method is called on."""


def lower(names: str) -> tuple[str, ...]:
    """Names of functions or methods, given with spaces between them."""
    return tuple(names.lower().split())


def facade(name: str) -> tuple[str, ...]:
    """One of Laravel's facades, by its full name and by its global alias."""
    return f"Illuminate.Support.Facades.{name}", name


def listed(call: Call) -> list[Value]:
    """The values of a call that takes a list, or else any number of arguments."""
    return [item for argument in call.arguments for item in argument.items]


def class_named(file: File, full_name: str) -> Definition | None:
    return file.module(SYMBOLS).member(full_name.strip("\\").lower()).definition


def files_named(file: File, path: Value) -> list[File]:
    """The PHP files at a path that starts from `__DIR__`, or from a helper such as `base_path`."""
    call = path.call
    if call and call.name == "realpath":
        path, call = call[0], call[0].call
    if call and call.name.endswith("_path"):
        folder = "app/" if call.name == "app_path" else ""
        texts = [folder + each for each in call[-1].texts]
    else:
        texts = [each.removeprefix(HOLE) for each in path.texts]
    specifiers = (
        f".{each.removeprefix(FOLDER)}" if each.startswith(FOLDER) else f"/{each.lstrip('/')}"
        for each in texts
        if HOLE not in each
    )
    return [found for each in specifiers if (found := file.module(each).file)]
