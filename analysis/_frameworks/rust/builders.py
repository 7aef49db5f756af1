"""What Rust's web frameworks do alike: a router is built by a chain of calls."""

from ..._application.code import Call, Value
from ..._application.findings import Guard

_FROM_FUNCTION = ("from_fn", "from_fn_with_state", "map_request", "map_request_with_state")


def start_of(value: Value, steps: tuple[str, ...]) -> Value:
    """What a builder was before some of its methods were called."""
    earlier = (each for each in value.chain if not (each.call and each.call.name in steps))
    return next(earlier, value)


def calls_of(value: Value) -> list[Call]:
    """The calls of a chain, in order."""
    return [call for each in reversed(value.chain) if (call := each.call)]


def middleware(layer: Value) -> tuple[Guard, ...]:
    """A layer as guards: those that a `ServiceBuilder` stacks, or else itself."""
    if layer.is_a("tower.*ServiceBuilder()*"):
        return tuple(_guard(each[0]) for each in calls_of(layer) if each.name == "layer")
    return (_guard(layer),)


def _guard(layer: Value) -> Guard:
    """The function that a layer runs, or else its type."""
    if found := layer.definition:
        return Guard(found.name, found.end)
    if not (calls := calls_of(layer)):
        return layer.guard
    if calls[0].name in _FROM_FUNCTION:
        return calls[0][-1].guard
    path = calls[0].callee.names[0].split(".") if calls[0].callee.names else ["anonymous"]
    return Guard(
        next((each for each in reversed(path) if each[:1].isupper()), path[-1]).strip("()")
    )
