"""Spring's events, and the topics and queues of Kafka, RabbitMQ and JMS."""

from ..._application.code import Annotation, Call, Definition, Value
from ..._application.findings import HOLE, Unread
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..keys import handles, publishes
from .classes import class_in, given
from .settings import injected_text

_SPRING = "org.springframework.*"
_LISTENERS = ("EventListener", "TransactionalEventListener", "ApplicationModuleListener")
_APPLICATION_LISTENER = "org.springframework.context.ApplicationListener"


def _templates(*brokers: str) -> tuple[str, ...]:
    kinds = ("Template", "Operations")
    return tuple(f"{_SPRING}{broker}{kind}()" for broker in brokers for kind in kinds)


def _event(cls: Definition) -> str:
    return f"{cls.end.path}:{cls.key}"


def _publishes_event(call: Call) -> Findings:
    """An event also reaches the listeners of its supertypes."""
    for cls in call[0].definitions:
        for each in cls.lineage:
            yield publishes(call.source, "event", _event(each), call.at)


def _listens(annotation: Annotation) -> Findings:
    if (method := annotation.definition) is None:
        return
    classes = [class_in(each) for each in given(annotation, "classes").items]
    signatures = map(method.file.facts.signatures.__getitem__, method.fact.signatures)
    types = (each.type for signature in signatures for each in signature.parameters[:1])
    for cls in filter(None, classes or (method.file.value(each).definition for each in types)):
        yield handles(method.end, "event", _event(cls), annotation.at)


def _listener_class(cls: Definition) -> Findings:
    bases = (each for each in cls.bases if each.is_a(f"{_APPLICATION_LISTENER}()"))
    events = (each.definition for base in bases for each in base.type_arguments)
    if method := cls.method("onApplicationEvent"):
        yield from (handles(method.end, "event", _event(e), cls.at) for e in filter(None, events))


def _topic(text: str) -> str:
    """A topic that a setting names is known by that setting, whatever its default."""
    return text.partition(":")[0].rstrip("}") if text.startswith("${") else text


def _sends_to(call: Call, topic: Value) -> Findings:
    for name in [text] if (text := injected_text(call, topic)) else topic.texts:
        if HOLE not in name:
            yield publishes(call.source, "topic", _topic(name), call.at)
        elif not topic.depends_on_caller:
            yield Unread("the topic of a message is not known", call.at)


def _sends(call: Call) -> Findings:
    return _sends_to(call, call[0]) if len(call.arguments) > 1 else ()


def _sends_by_rabbit(call: Call) -> Findings:
    """The routing key comes before the message, and after any exchange."""
    has_exchange = len(call.arguments) > 2 and not call[2].is_function
    return _sends_to(call, call[1]) if has_exchange else _sends(call)


def _consumes(annotation: Annotation) -> Findings:
    named = annotation.argument("topics", "queues", "destination").items
    for binding in filter(None, (each.call for each in annotation["bindings"].items)):
        queue = binding["value"].call
        named += [*binding["key"].items, *([queue.argument(0, "value", "name")] if queue else ())]
    for name in filter(None, (each.literal for each in named)):
        for handler in _handlers(annotation):
            yield handles(handler.end, "topic", _topic(name), annotation.at)


def _handlers(listener: Annotation) -> list[Definition]:
    """The method that a listener is on or, for a class, those that it marks as handlers."""
    holder = listener.definition
    if holder is None or holder.kind != "class":
        return [holder] if holder else []
    return [each for each in holder.children if each.annotated(_SPRING, "*Handler")]


FRAMEWORKS = (
    Framework(
        "Spring's events",
        "events",
        (
            OnCall(_SPRING, ("publishEvent", "registerEvent"), _publishes_event, True),
            OnAnnotation(_SPRING, _LISTENERS, _listens),
            OnSubclass(_APPLICATION_LISTENER, _listener_class),
        ),
    ),
    Framework(
        "Kafka, RabbitMQ, JMS",
        "topics",
        (
            OnCall(_templates("Kafka"), "send", _sends, through_wrappers=True),
            OnCall("org.apache.kafka.*", "ProducerRecord", _sends, through_wrappers=True),
            OnCall(_templates("Jms", "JmsMessaging"), ("send", "convertAndSend"), _sends, True),
            OnCall(
                _templates("Rabbit", "Amqp"),
                ("send", "convertAndSend", "convertSendAndReceive"),
                _sends_by_rabbit,
                through_wrappers=True,
            ),
            OnAnnotation(_SPRING, ("KafkaListener", "RabbitListener", "JmsListener"), _consumes),
        ),
    ),
)
