"""The action that answers a Rails route, and the callbacks that run before it."""

from functools import cached_property

from ..._application.code import Call, Definition, File
from ..._application.findings import HOLE, Guard, Handler, key
from ..._linker.ends import End
from .conventions import acronyms_of, constant, constant_for
from .route_arguments import Computed

_ADDING = tuple(
    f"{order}{when}_{noun}"
    for order in ("", "append_", "prepend_")
    for when in ("before", "around")
    for noun in ("action", "filter")
)
_SKIPPING = ("skip_before_action", "skip_around_action", "skip_before_filter")
# These add a callback that has no name in the project.
_BUILT_IN = ("http_basic_authenticate_with", "load_and_authorize_resource", "rate_limit")


def action_key(controller: str, action: str) -> End:
    """Stands for an action that has no method. A template of its name provides it."""
    return key("action", f"{controller}#{action}")


class Controllers:
    """The controllers that one file of routes reaches."""

    def __init__(self, routes: File) -> None:
        self._routes = routes
        self._found: dict[str, tuple[Definition | None, list[tuple[Call, Call | None]]]] = {}

    @cached_property
    def _acronyms(self) -> dict[str, str]:
        return acronyms_of(self._routes)

    def answer(self, target: str) -> tuple[Handler, tuple[Guard, ...]]:
        """The handler and the guards of `controller#action`, or of a Rack application."""
        if isinstance(target, Computed):
            app = target.value.definition
            return Handler(((app.method("call") or app).end,) if app else ()), ()
        path, _, action = target.partition("#")
        if not (path and action) or HOLE in target or path.startswith("rails/"):
            return Handler(), ()
        if path not in self._found:
            name = f"{constant_for(path, self._acronyms)}Controller"
            cls = constant(self._routes, name).definition
            self._found[path] = cls, _callbacks(cls) if cls else []
        cls, callbacks = self._found[path]
        method = cls and cls.method(action)
        handler = Handler((method.end if method else action_key(path, action),))
        return handler, _guards(cls, callbacks, action) if cls else ()


def _callbacks(cls: Definition) -> list[tuple[Call, Call | None]]:
    """The calls that add and skip callbacks, in the order that they run.

    One that a class method makes, such as `allow_guests`, comes with the call of that method.
    """
    found: list[tuple[Call, Call | None]] = []
    for call in (each for ancestor in reversed(cls.lineage) for each in ancestor.calls):
        if _is_callback(call):
            found.append((call, None))
        elif not call.around and (macro := cls.method(call.callee.written)):
            found += [(each, call) for each in macro.calls if _is_callback(each)]
    return found


def _is_callback(call: Call) -> bool:
    return call.callee.written in (*_ADDING, *_SKIPPING, *_BUILT_IN)


def _guards(
    cls: Definition, callbacks: list[tuple[Call, Call | None]], action: str
) -> tuple[Guard, ...]:
    names: list[str] = []
    for call, outer in callbacks:
        how, applies = call.callee.written, _applies(call, action)
        applies = applies and (outer is None or _applies(outer, action))
        given = [each.literal or each.written for each in call.arguments]
        named = [how] if how in _BUILT_IN else [each or "block" for each in given or [""]]
        if how in _SKIPPING:
            # After a skip that has a condition, the callback may still run.
            if applies and not (call["if"] or call["unless"]):
                names = [each for each in names if each not in named]
            continue
        # A callback that is declared again keeps only its latest options.
        names = [each for each in names if each not in named or each == "block"]
        if applies:
            names = named + names if how.startswith("prepend_") else names + named
    methods = ((name, cls.method(name)) for name in names)
    return tuple(Guard(name, method.end if method else None) for name, method in methods)


def _applies(call: Call, action: str) -> bool:
    only, excepted = ([each.text for each in call[name].items] for name in ("only", "except"))
    return action not in excepted and (not call["only"] or action in only or HOLE in only)
