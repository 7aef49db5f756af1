"""What the options of Rails' scopes and routes mean."""

import re
from dataclasses import replace

from ..._application.findings import Guard
from ..._describe.wording import word_set
from .route_arguments import Computed, Options, Symbol, listed, text
from .route_scopes import Scope, normal_path, underscored

_INHERITED_OPTIONS = word_set("action controller except format only to via")
_SHORTHAND = re.compile(r"/?([-\w]+(?:/[-\w]+)*)/([-\w]+)")


def is_given(option: object) -> bool:
    """Whether an option is there, and is not `nil`."""
    return option is not None and not (type(option) is Symbol and not option)


def scoped(scope: Scope, options: Options) -> Scope:
    """The scope inside a `scope` that has some options."""
    given = {name: text(value) for name, value in options.items()}
    if scope.level != "nested":
        given = {
            "shallow_path": given.get("path", ""),
            "shallow_prefix": given.get("as", ""),
        } | given
    names, defaults = options.get("path_names"), options.get("defaults")
    inherited = {k: v for k, v in options.items() if k in _INHERITED_OPTIONS}
    if "only" in options or "except" in options:
        inherited = {"only": None, "except": None} | inherited
    if isinstance(defaults, dict):
        inherited = {k: v for k, v in defaults.items() if k in ("action", "controller")} | inherited
    return replace(
        scope.under(given.get("path", "")).having(inherited),
        module="/".join(filter(None, (scope.module, given.get("module")))),
        name=underscored(scope.name, given.get("as", "")),
        is_shallow=given["shallow"] == "true" if "shallow" in given else scope.is_shallow,
        shallow_path=normal_path(f"{scope.shallow_path}/{given.get('shallow_path', '')}"),
        shallow_name=underscored(scope.shallow_name, given.get("shallow_prefix", "")),
        path_names=scope.path_names
        | ({k: text(v) for k, v in names.items()} if isinstance(names, dict) else {}),
        guards=scope.guards + constraints(listed(options.get("constraints"))),
    )


def constraints(given: list[object]) -> tuple[Guard, ...]:
    """The project's classes that a request must match."""
    classes = (each.value.definition for each in given if isinstance(each, Computed))
    return tuple(Guard(c.name, (c.method("matches?") or c).end) for c in classes if c)


def target_of(scope: Scope, path: str, options: Options) -> str:
    """`controller#action` with its modules, or a `Computed` Rack application."""
    to, action = options.get("to"), text(options.get("action"))
    controller = text(options.get("controller"))
    if isinstance(to, Computed) and "#" not in to:
        return to
    if "#" in text(to):
        controller, _, action = text(to).partition("#")
    elif to:
        action = text(to)
    elif not action and (short := _SHORTHAND.fullmatch(path.replace("-", "_"))):
        controller, action = short.groups()
    elif not action and re.fullmatch(r"[-\w]+", path):
        action = path.replace("-", "_")
    modules = "" if controller.startswith("/") else scope.module
    return f"{modules}/{controller.lstrip('/')}#{action}".lstrip("/")
