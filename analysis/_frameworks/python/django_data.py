"""Django's models, queries and signals."""

from ..._application.code import Annotation, Call, Definition, File, Value
from ..._application.findings import Provision, Relation, key
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..._describe.wording import word_set
from ..._linker.ends import End
from ..keys import handles, maps_table, model_key, publishes, uses_model, uses_table
from .django_settings import SETTINGS
from .django_types import GIVING_PAIR, GIVING_ROW, GIVING_ROWS
from .values import is_false, is_true, last_name

_MODELS = (
    "django*.db.models*.Model", "django.contrib.auth*.Abstract*User", "django.contrib.auth*.User",
    "model_utils.models.*Model", "django_extensions.db.models.*Model", "mptt.models.MPTTModel",
    "polymorphic.models.PolymorphicModel",
)  # fmt: skip
# These name a model too, but their `get` and `delete` are no queries.
_NEAR_MODELS = ("*Form()", "*Serializer()", "*View()", "*ViewSet()", "*Admin()")
_SAVES = word_set("create create_superuser create_user save") | GIVING_PAIR
_WRITES = _SAVES | word_set("bulk_create bulk_update delete update")
_READS = word_set("aggregate count exists in_bulk refresh_from_db values values_list")
_QUERIES = _WRITES | _READS | GIVING_ROW | GIVING_ROWS
_KEEPING_MODEL = GIVING_ROWS | GIVING_ROW
_USER = "auth.User"
_SIGNALS = ("django*.Signal()", "django.*signals.*", "blinker*()")
_MODEL_SIGNALS = "django.db.models.signals.*"


def _meta(model: Definition, name: str) -> Value:
    """An option in a model's own `Meta`."""
    meta = next((each for each in model.children if each.name == "Meta"), None)
    return meta.value.member(name) if meta and name in meta.member_names else model.value[""]


def _application_label(file: File) -> str:
    folders = file.path.split("/")[:-1]
    depth = (
        len(folders) - folders[::-1].index("models") - 1 if "models" in folders else len(folders)
    )
    configuration = file.module("." * (len(folders) - depth + 1) + "apps").file
    for each in configuration.definitions if configuration else ():
        if each.kind == "class" and (label := each.member("label").literal):
            return label
    return folders[depth - 1] if depth else ""


def _labelled(label: str) -> End:
    """Stands for the table of a model that is named as `shop.Order`."""
    return key("model", label.lower())


def _model(model: Definition) -> Findings:
    if (proxy := _meta(model, "proxy")) and not is_false(proxy):
        for parent in model.lineage[1:2]:
            yield Provision(model_key(model.end), model_key(parent.end), model.at)
    elif not is_true(_meta(model, "abstract")):
        label = _meta(model, "app_label").literal or _application_label(model.file)
        name = _meta(model, "db_table").text or f"{label}_{model.name.lower()}".lstrip("_")
        yield from maps_table(model.end, name, model.at)
        yield Provision(_labelled(f"{label}.{model.name}"), model_key(model.end), model.at)


def _class_of(receiver: Value) -> Value:
    """The model of a row, a queryset, a manager, a form or a serializer."""
    if receiver.definition and receiver.definition.extends(*_MODELS):
        return receiver
    for each in (receiver.member("model"), receiver.member("Meta").member("model")):
        if each.definition:
            return each
    for each in receiver.chain:  # A model that has no manager of the types that are supplied.
        if not each.call:
            return each.owner if last_name(each) in ("objects", "_default_manager") else each
        if each.call.name not in _KEEPING_MODEL:
            return each
    return receiver


def _uses(model: Value, call: Call, *, writes: bool) -> Findings:
    label, made = "", model.call
    if model.definition:
        yield uses_model(call.source, model.definition.end, call.at, writes=writes)
    elif model.is_a("django.contrib.auth*.User", "django.contrib.auth*.User()"):
        label = _USER
    elif model.is_a("django.contrib.auth.get_user_model()"):
        label = call.file.module(SETTINGS).member("AUTH_USER_MODEL").literal or _USER
    elif made and made.name == "get_model":
        label = ".".join(each.text for each in made.arguments)
    if label == _USER:
        yield from uses_table(call.source, "auth_user", call.at, writes=writes)
    elif label:
        yield Relation(
            "writes_to" if writes else "reads_from", call.source, _labelled(label), call.at
        )


def _query(call: Call) -> Findings:
    receiver, name = call.receiver, call.name
    name = name if name in _QUERIES else name.removeprefix("a")
    if name != "save" and receiver.is_a(*_NEAR_MODELS):
        return
    model = _class_of(receiver)
    yield from _uses(model, call, writes=name in _WRITES)
    change = "save" if name in _SAVES else "delete" if name == "delete" else ""
    if change and model.definition:
        for signal in (f"pre_{change}", f"post_{change}"):
            yield publishes(call.source, "event", _event(signal, model.definition), call.at)


def _shortcut(call: Call) -> Findings:
    return _uses(call[0], call, writes=False)


def _event(signal: str, model: Definition) -> str:
    return f"{signal} of {model_key(model.end).key}"


def _listens(listener: Definition | None, signals: Value, sender: Value, call: Call) -> Findings:
    if listener is None:
        return
    for signal in signals.items:
        if signal.is_a(_MODEL_SIGNALS) and sender.definition:
            name = _event(last_name(signal), sender.definition)
            yield handles(listener.end, "event", name, call.at)
        elif signal.is_a(*_SIGNALS) and signal.call:
            yield handles(listener.end, "event", signal.identity, call.at)


def _receiver(mark: Annotation) -> Findings:
    return _listens(mark.definition, mark.argument(0, "signal"), mark["sender"], mark)


def _connected(call: Call) -> Findings:
    listener = call.argument(0, "receiver").definition
    return _listens(listener, call.receiver, call.argument(1, "sender"), call)


def _connecting(mark: Annotation) -> Findings:
    return _listens(mark.definition, mark.receiver, mark["sender"], mark)


def _sent(call: Call) -> Findings:
    if call.receiver.call:
        yield publishes(call.source, "event", call.receiver.identity, call.at)


FRAMEWORKS = (
    Framework(
        "Django",
        "tables, signals",
        (
            OnSubclass(_MODELS, _model),
            OnCall(
                ("django*", "rest_framework*"),
                tuple(sorted({*_QUERIES, *(f"a{each}" for each in _QUERIES - GIVING_ROWS)})),
                _query,
            ),
            OnCall(
                ("django.shortcuts", "rest_framework.generics"),
                ("get_object_or_404", "get_list_or_404"),
                _shortcut,
            ),
            OnAnnotation("django.dispatch*", "receiver", _receiver),
            OnAnnotation(_SIGNALS, "connect", _connecting),
            OnCall(_SIGNALS, "connect", _connected),
            OnCall(_SIGNALS, ("send", "send_robust", "asend"), _sent),
        ),
    ),
)
