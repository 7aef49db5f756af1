"""Jobs, events and topics that are known by name."""

from ..._application.code import Annotation, Call, Value
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall
from ..keys import handles, publishes
from .values import callbacks, first_entry, literals

_QUEUES = ("bullmq.Queue()", "bull()", "bull.Queue()")
_NEST_QUEUES = "@nestjs/bull*"
_SHARED_EMITTERS = ("@nestjs/event-emitter.EventEmitter2()", "eventemitter2*()")
_EMITTERS = (
    *("events()", "events.EventEmitter()", "eventemitter3()", "eventemitter3.EventEmitter()"),
    *("mitt()", "tiny-typed-emitter.TypedEmitter()"),
)
_LISTENS = ("addListener", "on", "once")
_MICROSERVICES = "@nestjs/microservices"


def _queue_names(call: Call) -> list[str]:
    """The name that a queue was made with, or that its class has it injected by."""
    if (made := call.receiver.call) and made[0]:
        return literals(made[0])
    cls = call.definition and call.definition.parent
    constructor = cls and cls.method("constructor")
    return [
        name
        for holder in filter(None, (cls, constructor))
        for each in holder.all_annotations
        if call.receiver.written in (each.parameter, each.field)
        and each.is_to(_NEST_QUEUES, "InjectQueue")
        for name in literals(each[0])
    ]


def _add_job(call: Call) -> Findings:
    """A handler takes a whole queue or, in Bull, the jobs of one name."""
    for queue in _queue_names(call):
        for name in (queue, *(f"{queue}/{job}" for job in literals(call[0]))):
            yield publishes(call.source, "job", name, call.at)


def _listen(call: Call, kind: str, names: list[str], callback: Value) -> Findings:
    return (handles(end, kind, n, call.at) for end in callbacks(call, callback) for n in names)


def _worker(call: Call) -> Findings:
    return _listen(call, "job", literals(call[0]), call[1])


def _process(call: Call) -> Findings:
    job = f"/{call[0].literal}" if call[0].literal else ""
    return _listen(call, "job", [each + job for each in _queue_names(call)], call[-1])


def _processor(annotation: Annotation) -> Findings:
    methods = annotation.definition.children if annotation.definition else []
    for queue in literals(annotation[0]["name"] or annotation[0]):
        for method in methods:
            marks = method.annotated(_NEST_QUEUES, "Process")
            jobs = [(each[0]["name"] or each[0]).literal for each in marks]
            for job in jobs or ([""] if method.name == "process" else []):
                yield handles(method.end, "job", f"{queue}/{job}" if job else queue, method.at)


def _event_names(call: Call) -> list[str]:
    """Events such as `error` are everywhere, so a name holds for one emitter, or its class."""
    emitter = call.receiver
    if emitter.is_a(*_SHARED_EMITTERS):
        return literals(call[0])
    root = next((v for v in emitter.chain if not (v.call and v.call.name in _LISTENS)), emitter)
    cls = root.definition
    scope = f"{cls.end.path}:{cls.key}" if cls else root.identity
    return [f"{scope}/{each}" for each in literals(call[0])] if scope else []


def _emit(call: Call) -> Findings:
    return (publishes(call.source, "event", each, call.at) for each in _event_names(call))


def _on(call: Call) -> Findings:
    return _listen(call, "event", _event_names(call), call[1])


def _on_event(annotation: Annotation) -> Findings:
    kind = "event" if annotation.name == "OnEvent" else "topic"
    return (
        handles(annotation.source, kind, each, annotation.at) for each in _topics(annotation[0])
    )


def _topics(value: Value) -> list[str]:
    return literals(first_entry(value, "topic", "topics", "cmd") if value.entries else value)


def _send(call: Call) -> Findings:
    for message in call[0]["topicMessages"].items or [call[0]]:
        yield from (publishes(call.source, "topic", each, call.at) for each in _topics(message))


def _consume(call: Call) -> Findings:
    """A consumer's handler takes the topics that the same file subscribes it to."""
    consumer = call.receiver.identity
    calls = (each for each in call.file.calls if each.callee.written == "subscribe")
    topics = [t for each in calls if each.receiver.identity == consumer for t in _topics(each[0])]
    return _listen(call, "topic", topics, first_entry(call[0], "eachMessage", "eachBatch"))


_ALL_EMITTERS = (*_SHARED_EMITTERS, *_EMITTERS)

FRAMEWORKS = (
    Framework(
        "BullMQ, Bull",
        "jobs",
        (
            OnCall(_QUEUES, ("add", "addBulk"), _add_job),
            OnCall("bullmq", "Worker", _worker),
            OnCall(_QUEUES, "process", _process),
            OnAnnotation(_NEST_QUEUES, "Processor", _processor),
        ),
    ),
    Framework(
        "EventEmitter, EventEmitter2, mitt",
        "events",
        (
            OnCall(_ALL_EMITTERS, ("emit", "emitAsync"), _emit, through_wrappers=True),
            OnCall((*_ALL_EMITTERS, *(f"{each}.on*()" for each in _EMITTERS)), _LISTENS, _on),
            OnAnnotation("@nestjs/event-emitter", "OnEvent", _on_event),
        ),
    ),
    Framework(
        "KafkaJS, NestJS microservices",
        "topics",
        (
            OnCall("kafkajs.*", ("send", "sendBatch"), _send, through_wrappers=True),
            OnCall("kafkajs.*", "run", _consume),
            OnCall(f"{_MICROSERVICES}.Client*()", ("emit", "send"), _send, through_wrappers=True),
            OnAnnotation(_MICROSERVICES, ("EventPattern", "MessagePattern"), _on_event),
        ),
    ),
)
