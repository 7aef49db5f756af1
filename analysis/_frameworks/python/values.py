"""Python's idioms, as several frameworks' rules need them read."""

from collections.abc import Callable

from ..._application.code import Value
from ..._application.findings import ANY_METHOD, HOLE, At, Unread
from ..._application.rules import Findings
from .. import http
from ..mounts import path_in_row

VERBS = (*http.VERBS, "trace")


def is_true(value: Value) -> bool:
    return value.literal == "true"


def is_false(value: Value) -> bool:
    return value.literal == "false"


def is_untyped(value: Value) -> bool:
    return all(name.startswith("?") for name in value.names)


def last_name(value: Value) -> str:
    """What something is called where it is defined, whatever it was imported as."""
    return value.written if is_untyped(value) else value.names[0].rpartition(".")[2]


def entered(*patterns: str) -> tuple[str, ...]:
    """The names of some objects, also as `with` gives them."""
    endings = ("", ".__enter__()", ".__aenter__()")
    return tuple(each + ending for each in patterns for ending in endings)


def in_turn(value: Value) -> list[Value]:
    """Each thing that a value may be, as a loop's variable is each item of a list."""
    listed = _looped_over(value)
    return listed.items if listed else value.options


def _looped_over(value: Value) -> Value | None:
    """What the loop goes through whose variable a value is."""
    step = value.call
    start = step.receiver.written_call if step and step.callee.written == "__next__" else None
    return start.receiver if start else None


def with_prefixes(routers: Value, prefix: Value) -> list[tuple[Value, str]]:
    """Routers with their prefixes. Several of each come from one loop, and so go in pairs."""
    pairs = _looped_over(routers.unpacked_from(1))
    if pairs and (view := pairs.written_call) and view.callee.written == "items":
        rows = view.receiver.entries.items()
        return [(each, path_in_row(prefix, key)) for key, each in rows if _is_found(each)]
    found = [each for each in in_turn(routers) if _is_found(each)]
    texts = [paths(each) for each in in_turn(prefix)]
    if len(found) == len(texts):
        return [(router, each) for router, own in zip(found, texts, strict=True) for each in own]
    return [(router, each) for router in found for each in paths(prefix)]


def _is_found(value: Value) -> bool:
    return not (is_untyped(value) or value.is_a("importlib.*", "__import__()*", "getattr()*"))


def with_paths(
    view: Value, path: Value, read: Callable[[Value], list[str]]
) -> list[tuple[Value, list[str]]]:
    """A view with the paths of its routes or, in a loop over paths and views, each with its own."""
    pairs = with_prefixes(view, path) if view.unpacked_from(1) else []
    return [(each, [text]) for each, text in pairs] or [(view, read(path))]


def paths(value: Value) -> list[str]:
    """The texts of a path. Where some are known, one with holes is taken for a rare setting."""
    texts = [text for each in in_turn(value) for text in each.texts] if value else []
    return [each for each in texts if HOLE not in each] or texts[:1] or [""]


def route_paths(value: Value) -> list[str]:
    """The paths of a route, or none if the callers of the function around it are to give them."""
    found = paths(value)
    return [] if HOLE in found[0] and value.depends_on_caller else found


def methods(listed: Value) -> list[str]:
    """The HTTP methods in a list, with `ANY_METHOD` for what is computed."""
    return [
        each.literal.upper()
        or (each.written if each.written in map(str.upper, VERBS) else ANY_METHOD)
        for each in listed.items
    ]


def unread_methods(listed: Value, at: At) -> Findings:
    if ANY_METHOD in methods(listed):
        yield Unread("a route whose methods are computed", at)


def option(made: Value, *ways: int | str) -> Value:
    """An argument that an object was made with, or that its class passes on to its base."""
    call = made.call
    if call and (given := call.argument(*ways)):
        return given
    constructor = made.definition and made.definition.method("__init__")
    passed_on = (
        (each for each in constructor.calls if each.name == "__init__") if constructor else ()
    )
    return next((each.argument(*ways) for each in passed_on), made[""])
