"""Laravel's jobs, events and listeners."""

from collections.abc import Iterator

from ..._application.code import Call, Definition, File, Value
from ..._application.findings import At, Relation
from ..._application.rules import Findings, Framework, OnCall, OnFile, OnSubclass
from ..._facts.expressions import Function
from ..keys import handles, publishes
from .names import facade, lower

_EVENTS = (*facade("Event"), "Illuminate.Events.Dispatcher()", "Illuminate.*.Events.Dispatcher()")
_QUEUES = (
    *facade("Bus"),
    *facade("Queue"),
    *facade("Schedule"),
    "Illuminate.Bus.Dispatcher()",
    "Illuminate.Console.Scheduling.Schedule()",
    "Illuminate.Contracts.Bus.*Dispatcher()",
    "Illuminate.Contracts.Queue.Queue()",
    "Illuminate.Foundation.Bus.DispatchesJobs()",
)
_JOB_TRAITS = ("Illuminate.Foundation.Bus.Dispatchable", "Illuminate.Foundation.Queue.Queueable")
_DISPATCHES = lower(
    "dispatch dispatchAfterResponse dispatchIf dispatchNow dispatchSync dispatchUnless"
)


def _runner(cls: Definition | None) -> Definition | None:
    return cls and (cls.method("handle") or cls.method("__invoke"))


def _event_names(event: Value) -> list[str]:
    """An event is known by its class, in the project or outside it, or else by a string."""
    if classes := event.definitions:
        return [f"{each.end.path}:{each.key}" for each in classes if each.kind == "class"]
    outside = [each.removesuffix("()") for each in event.names if each[0].isupper()]
    return [event.literal] if event.literal else outside


def _sent(value: Value) -> list[Value]:
    """The jobs or events in an argument. One that a wrapper is passed is read at each call."""
    return [] if value.depends_on_caller and not value.definitions else value.items


def _queue(call: Call, jobs: list[Value]) -> Findings:
    for job in jobs:
        # `(new Job)->delay(…)` is still that job.
        start = next((each for each in job.chain if each.definitions), job)
        for runner in filter(None, map(_runner, start.definitions)):
            yield Relation("publishes", call.source, runner.end, call.at)


def _emit(call: Call, events: list[Value]) -> Findings:
    for event in events:
        lineage = event.definition.lineage if event.definition else []
        interfaces = [each.value for each in lineage if each.role == "interface"]
        for name in (name for each in (event, *interfaces) for name in _event_names(each)):
            yield publishes(call.source, "event", name, call.at)


def _job_given(call: Call) -> Findings:
    return _queue(call, _sent(call[int(call.name in ("later", "pushon"))]))


def _event_given(call: Call) -> Findings:
    return _emit(call, _sent(call[0]))


def _job_itself(call: Call) -> Findings:
    return _queue(call, [call.receiver, *(call[0].items if call.name == "withchain" else ())])


def _event_itself(call: Call) -> Findings:
    return _emit(call, [call.receiver])


def _listening(listener: Value, owner: Definition | None, depth: int = 1) -> Iterator[Definition]:
    """The methods that a class, a `[class, method]`, a method's name or a list of them names."""
    items = [item for _, item in listener.pairs]
    if len(items) == 2 and (cls := items[0].definition) and items[1].literal:
        named = [cls.method(items[1].literal.lower())]
    elif items and depth:
        named = [method for each in items for method in _listening(each, owner, depth - 1)]
    elif owner and listener.literal:
        named = [owner.method(listener.literal.lower())]
    else:
        named = [_runner(listener.definition)]
    return filter(None, named)


def _subscribe(event: Value, listener: Value, owner: Definition | None, at: At) -> Findings:
    for method in _listening(listener, owner):
        yield from (handles(method.end, "event", name, at) for name in _event_names(event))


def _listen(call: Call) -> Findings:
    for event in call[0].items:
        yield from _subscribe(event, call[1], None, call.at)
    if call[-1].is_function:  # A closure has no node, so the function around it stands for it.
        for event in call[0].items if call[1] else _first_parameter(call[0], call.file):
            yield from (handles(call.source, "event", n, call.at) for n in _event_names(event))


def _first_parameter(closure: Value, file: File) -> list[Value]:
    """The type of the first parameter of a closure that is written in a file."""
    spots = (each.spot for each in closure.origins if each.spot)
    written = (each.expression for each in spots if each.unit.path == file.path)
    signatures = (file.facts.signatures[e.signature] for e in written if isinstance(e, Function))
    return [file.value(first.type) for each in signatures for first in each.parameters[:1]]


def _provider(provider: Definition) -> Findings:
    for event, listeners in provider.member("$listen").pairs:
        yield from _subscribe(event, listeners, None, provider.at)


def _discover(file: File) -> Findings:
    """A listener says by its parameter's type what it handles, and a subscriber by its table."""
    for method in file.definitions:
        if method.role != "method" or {"private", "protected"} & set(method.fact.header.split()):
            continue
        if method.name.startswith("handle") or method.name == "__invoke":
            for event in list(method.parameters.values())[:1]:
                yield from (handles(method.end, "event", n, method.at) for n in _event_names(event))
        elif method.name == "subscribe":
            for event, listener in method.value.result.pairs:
                yield from _subscribe(event, listener, method.parent, method.at)


FRAMEWORKS = (
    Framework(
        "Laravel's queues and events",
        "jobs, events, listeners",
        (
            OnCall(
                "", ("dispatch", "dispatch_now", "dispatch_sync"), _job_given, through_wrappers=True
            ),
            OnCall(
                _QUEUES,
                _DISPATCHES + lower("batch bulk chain job later push pushOn"),
                _job_given,
                through_wrappers=True,
            ),
            OnCall(_JOB_TRAITS, (*_DISPATCHES, "withchain"), _job_itself),
            OnCall("", ("event", "broadcast"), _event_given, through_wrappers=True),
            OnCall(_EVENTS, ("dispatch", "until"), _event_given, through_wrappers=True),
            OnCall("Illuminate.Foundation.Events.Dispatchable", _DISPATCHES, _event_itself),
            OnCall(_EVENTS, "listen", _listen),
            OnSubclass("Illuminate.*.EventServiceProvider", _provider),
            OnFile(r"(^|/)Listeners/", _discover),
        ),
    ),
)
