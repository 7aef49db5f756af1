"""Who renders a Rails template: actions, mailers, layouts and other templates."""

from itertools import pairwise

from ..._application.code import Call, Definition, File, Value
from ..._application.findings import HOLE, At, Choice, Provision, Relation, Unread, key
from ..._application.rules import Findings, Framework, OnFile, OnSubclass
from ..._linker.ends import End
from ..inflection import plural
from ..keys import renders
from .controllers import action_key
from .conventions import CONTROLLERS, MAILERS, MODELS, path_for, view_name

_RENDERERS = ("render", "render_to_string", "partial!")
_STREAM_ACTIONS = ("after", "append", "before", "prepend", "replace", "update", "array!")
_OWN, _INHERITED = range(2)


def _template(file: File) -> Findings:
    """A name stands for the templates of all formats, since the request picks among them."""
    name = view_name(file.path)
    for each in (key("template", name), action_key(*name.rpartition("/")[::2])):
        yield Provision(each, file.end, file.at, Choice.NEAREST, _OWN)


def _may_render(source: End, name: str, at: At) -> Relation:
    return Relation("depends_on", source, key("template", name), at)


def _by_convention(cls: Definition) -> Findings:
    """An action renders the template of its name, in the layout of its class's name."""
    folder = path_for(cls)
    for method in cls.children:
        if method.role == "method":
            yield _may_render(method.end, f"{folder}/{method.name}", method.at)
    layouts = [each for each in cls.calls if each.callee.written == "layout"]
    if not layouts:
        yield _may_render(cls.end, f"layouts/{folder}", cls.at)
    for call in layouts:
        chooser = cls.method(call[0].literal)
        for name in (chooser.value.result if chooser else call[0]).texts:
            yield _may_render(cls.end, f"layouts/{name}", call.at)


def _rendering(file: File) -> Findings:
    names = (*_RENDERERS, *_STREAM_ACTIONS, "mail")
    if not any(each.name in names for each in file.facts.sites):
        return
    for call in file.calls:
        name = call.callee.written
        if name in names and not call.targets and (folders := _folders(call)) is not None:
            if name == "mail":
                yield from _mail(call, folders)
            elif name in _RENDERERS or call["partial"]:
                yield from _render(call, folders)


def _folders(call: Call) -> list[str] | None:
    """Where a name with no folder is sought, or None if the call is not one of Rails'."""
    receiver, path = call.receiver, call.file.path
    if view_name(path) or "/helpers/" in path or "/components/" in path:
        if receiver.written and receiver.written not in ("helpers", "json", "turbo_stream"):
            return None
        folder = view_name(path).rpartition("/")[0]
        return [folder, "application"] if folder else []
    cls = call.definition and (call.definition.parent or call.definition)
    if call.definition and call.definition.kind == "class":
        cls = call.definition
    is_own = cls is not None and (receiver.written == "turbo_stream" or not receiver.written)
    if cls and is_own and cls.extends(*CONTROLLERS, *MAILERS):
        return [path_for(each) for each in cls.lineage if each.role == "class"]
    is_concern = is_own and "/controllers/" in path
    return [] if is_concern or receiver.is_a(*CONTROLLERS) else None


def _mail(call: Call, folders: list[str]) -> Findings:
    if call.definition and (call["template_name"] or call["template_path"]):
        folder = call["template_path"].text or "".join(folders[:1])
        name = call["template_name"].text or call.definition.name
        yield from renders(call.source, f"{folder}/{name}", call.at)


def _render(call: Call, folders: list[str]) -> Findings:
    in_view = "/controllers/" not in call.file.path and not call.receiver.is_a(*CONTROLLERS)
    in_view = in_view and not call.receiver.is_a(*(f"{each}()" for each in MAILERS))
    if whole := call.argument("template", "action"):
        yield from _named(call, whole, folders, is_partial=False)
    elif call["partial"]:
        yield from _named(call, call["partial"], folders, is_partial=True)
    elif call[0] and call.callee.written in _RENDERERS and not call[0].entries:
        yield from _named(call, call[0], folders, is_partial=in_view)
    if in_view and call["layout"] and not call[0]:
        yield from _named(call, call["layout"], folders, is_partial=True)
    elif layout := call["layout"].literal:
        yield _may_render(call.source, f"layouts/{layout.removeprefix('layouts/')}", call.at)


def _named(call: Call, given: Value, folders: list[str], is_partial: bool) -> Findings:
    if classes := given.definitions:  # A record has its partial, and a component renders itself.
        for model in (each for each in classes if each.extends(*MODELS)):
            path = path_for(model)
            yield from renders(call.source, f"{plural(path)}/_{path.rpartition('/')[2]}", call.at)
        return
    for text in given.texts:
        folder, slash, name = text.rpartition("/")
        name = "_" * is_partial + name.partition(".")[0]
        if HOLE in text or not (slash or folders):
            yield Unread("a template is rendered whose name is only known when it runs", call.at)
        elif slash:
            yield from renders(call.source, f"{folder}/{name}".lstrip("/"), call.at)
        else:
            sought = [f"{each}/{name}" for each in folders]
            yield from renders(call.source, sought[0], call.at)
            for own, inherited in pairwise(sought):
                stand_in = key("template", inherited)
                yield Provision(key("template", own), stand_in, call.at, rank=_INHERITED)


FRAMEWORKS = (
    Framework(
        "Action View",
        "templates, partials, layouts",
        (
            OnFile(r"(?:^|/)app/views/.*/[^/.]+\.[^/]+$", _template),
            OnSubclass((*CONTROLLERS, *MAILERS), _by_convention),
            OnFile("", _rendering),
        ),
    ),
)
