"""Commands and events whose handlers implement a generic interface over the message's type.

That is how MediatR, MassTransit and NServiceBus work, and most hand-written buses too.
"""

import re
from collections.abc import Iterator

from ..._application.code import Call, Definition, File, Value
from ..._application.findings import Unread
from ..._application.origins import PROJECT
from ..._application.rules import Findings, Framework, OnFile, OnSubclass
from ..._facts.model import CALLS
from ..keys import handles, publishes
from .names import class_of, instances, types

_ROLES = ("Handler", "Consumer", "Listener", "Subscriber", "Handle", "HandleMessages")
_HANDLERS = (*(f"*{each}`*" for each in _ROLES), *(f"{PROJECT}.*{each}*" for each in _ROLES))
_HANDLER_NAME = re.compile(rf"(?:{'|'.join(_ROLES)})(?:[`~]\d)?\(\)$")
_HANDLING = re.compile(r"(?:Handle|Consume|Execute|Process|On|Receive)\w*")
_SENDING = re.compile(
    r"(?:Publish|Send|Dispatch|Raise|Emit|Enqueue|Notify|Broadcast|Trigger|Schedule|CreateStream)\w*"
    r"|(?:Execute|Handle|Invoke|Query)\w*|(?:Add|Queue|Register|Record|Append)\w*(?:Event|Message)\w*|Add"
)
_MEDIATORS = instances("IMediator", "ISender", "IPublisher")
_REQUESTS = types("IRequest", "IRequest`1", "IStreamRequest`1")
_IN_PROCESS = re.compile(r"Domain|Request|Notification|Query")


def _exact(message: Definition) -> str:
    return f"{message.file.path}:{message.key}"


def _may_be_copied(message: Definition) -> bool:
    """Whether a message may cross to a service that has its own class of the same name."""
    names = [name for each in message.lineage for name in each.value.names]
    is_local = any(_IN_PROCESS.search(each.rpartition(".")[2]) for each in names[1:])
    return not is_local and message.parent is None and "DomainEvent" not in message.name


def _handled(cls: Definition) -> Iterator[Definition]:
    for base in cls.bases:
        if any(_HANDLER_NAME.search(each) for each in base.names):
            yield from filter(None, map(class_of, base.type_arguments[:1]))


def _takes(method: Definition, message: Definition) -> bool:
    """Whether some overload's first parameter is a message, or a context that holds one."""
    file = method.file
    signatures = (file.facts.signatures[each] for each in method.fact.signatures)
    first = (file.value(each.parameters[0].type) for each in signatures if each.parameters)
    return any(class_of(t) == message for each in first for t in (each, *each.type_arguments[:1]))


def _handler(cls: Definition) -> Findings:
    if cls.role == "interface":
        return
    methods = [each for each in cls.children if _HANDLING.fullmatch(each.name)]
    for message in _handled(cls):
        fitting = [each for each in methods if _takes(each, message)]
        for method in [each for each in fitting if each.fact.exported] or fitting:
            yield handles(method.end, "event", _exact(message), method.at)
            if _may_be_copied(message):
                yield handles(method.end, "event", message.name, method.at)


def _messages(given: Value) -> Iterator[Definition]:
    """The classes that a message may be. An envelope also sends the request that it wraps."""
    classes = [each for each in given.definitions if each.kind == "class"]
    yield from classes
    inner = filter(None, map(class_of, given.type_arguments[:1] if classes else ()))
    yield from (each for each in inner if each.extends(*_REQUESTS))


def _sending(call: Call) -> Findings:
    name, given = call.callee.written, call[0]
    if name == "Add" and not call.receiver.written.lower().endswith("events"):
        return
    sent = [each for each in _messages(given) if each.role != "interface"]
    for message in sent:
        # A method that is written for one message passes it on itself, or else is no bus.
        if not any(_takes(each, message) for each in call.targets):
            yield publishes(call.source, "event", _exact(message), call.at)
            if _may_be_copied(message) and not name.startswith("Handle"):
                yield publishes(call.source, "event", message.name, call.at)
    if given and not sent and call.receiver.is_a(*_MEDIATORS):
        yield Unread(f"the type of the message given to {name} is not known", call.at)


def _file(file: File) -> Findings:
    for site in file.facts.sites:
        if site.kind == CALLS and _SENDING.fullmatch(site.name):
            call = file.value(site.expression).written_call
            yield from _sending(call) if call else ()


FRAMEWORKS = (
    Framework(
        "MediatR, MassTransit and other typed buses",
        "commands, events",
        (OnSubclass(_HANDLERS, _handler), OnFile("", _file)),
    ),
)
