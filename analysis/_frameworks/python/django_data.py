"""Django's models, queries and signals."""

from ..._application.code import Annotation, Call, Definition, File, Value
from ..._application.findings import Provision
from ..._application.rules import Findings, Framework, OnAnnotation, OnCall, OnSubclass
from ..._describe.wording import word_set
from ..keys import handles, maps_table, model_key, publishes, uses_model, uses_table
from .django_types import GIVING_PAIR, GIVING_ROW, GIVING_ROWS
from .values import is_true, last_name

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
_SIGNALS = ("django*.Signal()", "django.*signals.*", "blinker*()")
_MODEL_SIGNALS = "django.db.models.signals.*"


def _meta(model: Definition, name: str) -> Value:
    """An option in a model's own `Meta`."""
    meta = next((each for each in model.children if each.name == "Meta"), None)
    return meta.member(name) if meta and name in meta.member_names else model.value[""]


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


def _model(model: Definition) -> Findings:
    if is_true(_meta(model, "proxy")):
        for parent in model.lineage[1:2]:
            yield Provision(model_key(model.end), model_key(parent.end), model.at)
    elif not is_true(_meta(model, "abstract")):
        label = _meta(model, "app_label").literal or _application_label(model.file)
        name = _meta(model, "db_table").text or f"{label}_{model.name.lower()}".lstrip("_")
        yield from maps_table(model.end, name, model.at)


def _model_of(receiver: Value) -> Definition | None:
    """The model of a row, a queryset, a manager, a form or a serializer."""
    if (found := receiver.definition) and found.extends(*_MODELS):
        return found
    if found := receiver.member("model").definition:
        return found
    if found := receiver.member("Meta").member("model").definition:
        return found
    for each in receiver.chain:  # A manager that a model inherits.
        if not each.call:
            model = each.owner.definition
            return model if model and last_name(each) in ("objects", "_default_manager") else None
        if each.call.name not in GIVING_ROWS:
            break
    return None


def _query(call: Call) -> Findings:
    receiver, name = call.receiver, call.name
    name = name if name in _QUERIES else name.removeprefix("a")
    if name != "save" and receiver.is_a(*_NEAR_MODELS):
        return
    if model := _model_of(receiver):
        yield uses_model(call.source, model.end, call.at, writes=name in _WRITES)
        change = "save" if name in _SAVES else "delete" if name == "delete" else ""
        for moment in ("pre", "post") if change else ():
            yield publishes(call.source, "event", _event(f"{moment}_{change}", model), call.at)
    elif receiver.is_a("django.contrib.auth*.User()", "django.contrib.auth*.User.objects*"):
        yield from uses_table(call.source, "auth_user", call.at, writes=name in _WRITES)


def _shortcut(call: Call) -> Findings:
    if model := call[0].definition:
        yield uses_model(call.source, model.end, call.at, writes=False)


def _event(signal: str, model: Definition) -> str:
    return f"{signal} of {model_key(model.end).key}"


def _listens(listener: Definition | None, signals: Value, sender: Value, call: Call) -> Findings:
    for signal in signals.items if listener else ():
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
