"""Laravel's middleware and form requests: what runs before an action."""

from collections.abc import Iterable, Iterator

from ..._application.code import Call, Definition, Value
from ..._application.findings import HOLE, At, Choice, Guard, Provision, key
from ..._application.rules import Findings, OnCall, OnSubclass
from .names import facade, listed, lower

_CONFIGURATION = "Illuminate.Foundation.Configuration.Middleware*"
_ROUTERS = (*facade("Route"), "Illuminate.Routing.Router()")
_KERNEL_TABLES = ("$routeMiddleware", "$middlewareAliases", "$middlewareGroups")


def middleware(values: Iterable[Value]) -> tuple[Guard, ...]:
    return tuple(map(_guard, values))


def _guard(value: Value) -> Guard:
    """Middleware by alias, or by class as in `A::class`, `A::class . ':b'` and `A::using('b')`."""
    if name := value.text.partition(HOLE)[0]:
        return Guard(name, key("middleware", name.partition(":")[0]))
    call = value.written_call
    named = call.receiver if call and call.receiver else next(iter(value.parts), value)
    if cls := named.definition:
        return Guard(cls.name, (cls.method("handle") or cls).end)
    outside = (each.rpartition(".")[2] for each in named.names if each[0].isupper())
    return Guard(next(outside, "anonymous"))


def action_guards(controller: Definition, action: Definition) -> Iterator[Guard]:
    """The middleware that a controller gives an action, and then the action's form requests."""
    for values, options in _controller_middleware(controller, action):
        only, excepted = (
            [each.literal for each in options.get(name, ())] for name in ("only", "except")
        )
        if action.name not in excepted and (not only or action.name in only):
            yield from middleware(values)
    for parameter in action.parameters.values():
        if (request := parameter.definition) and request.extends("Illuminate.*.FormRequest"):
            checks = [each for name in ("authorize", "rules") if (each := request.method(name))]
            yield from (Guard(request.name, each.end) for each in (request, *checks))


def _controller_middleware(
    controller: Definition, action: Definition
) -> Iterator[tuple[list[Value], dict[str, list[Value]]]]:
    """Each list of middleware, with the actions that it is `only` or `except` for."""
    for call in _constructor_calls(controller):
        if call.is_to("Illuminate.Routing.Controller()", "middleware"):
            yield call[0].items, _limits(call, call[1].entries)
    if controller.extends("Illuminate.Routing.Controllers.HasMiddleware"):
        for each in controller.member("middleware").result.items:
            made = next((link.call for link in reversed(each.chain) if link.call), None)
            if made and made.is_to("Illuminate.Routing.Controllers", "Middleware"):
                yield made.argument(0, "middleware").items, _limits(made, _given(made))
            else:
                yield [each], {}
    for holder in (controller, action):
        for each in holder.annotated("Illuminate.Routing.Attributes.*", "Middleware"):
            yield each[0].items, _limits(each, _given(each))


def _constructor_calls(controller: Definition) -> Iterator[Call]:
    """Those of its constructor, after those of each parent's that it calls."""
    constructors = dict.fromkeys(each.method("__construct") for each in controller.lineage)
    running: list[list[Call]] = []
    for constructor in filter(None, constructors):
        running.append(constructor.calls)
        if not any(each.callee.written == "__construct" for each in running[-1]):
            break
    return (call for calls in reversed(running) for call in calls)


def _given(call: Call) -> dict[str, Value]:
    return {"only": call.argument(1, "only"), "except": call.argument(2, "except")}


def _limits(call: Call, given: dict[str, Value]) -> dict[str, list[Value]]:
    limits = {name: value.items for name, value in given.items()}
    return limits | {each.name: listed(each) for each in call.after}


def _provide(name: str, values: Iterable[Value], at: At) -> Findings:
    """An alias or a group stands for some of the project's middleware."""
    for guard in middleware(values):
        if guard.end and guard.end.path:
            yield Provision(key("middleware", name), guard.end, at, Choice.EVERY)


def _provide_each(table: Value, at: At) -> Findings:
    for name, value in table.entries.items():
        yield from _provide(name, value.items, at)


def _aliases(call: Call) -> Findings:
    return _provide_each(call[0], call.at)


def _named(call: Call) -> Findings:
    return _provide(call[0].literal, call[1].items, call.at)


def _default_group(call: Call) -> Findings:
    added = [*call.argument(1, "prepend").items, *call.argument(0, "append").items]
    return _provide(call.name, added, call.at)


def _kernel(kernel: Definition) -> Findings:
    for table in _KERNEL_TABLES:
        yield from _provide_each(kernel.member(table), kernel.at)


RULES = (
    OnCall(_CONFIGURATION, "alias", _aliases),
    OnCall(_CONFIGURATION, ("web", "api"), _default_group),
    OnCall(_CONFIGURATION, lower("group appendToGroup prependToGroup"), _named),
    OnCall(_ROUTERS, lower("aliasMiddleware middlewareGroup pushMiddlewareToGroup"), _named),
    OnSubclass("Illuminate.Foundation.Http.Kernel", _kernel),
)
