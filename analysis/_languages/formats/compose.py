"""Compose files: services, their volumes and networks, and the recipes they are built from."""

from ..._facts.expressions import Ref
from .documents import Item, read_document
from .environment import note_variables
from .images import declare_image, recipe, recipe_of
from .imports import Find
from .outline import RUNS, Outline

_NAMESPACE = "compose"
_RESOURCES = ("volumes", "networks", "secrets", "configs")


def read(outline: Outline, text: str) -> None:
    document = read_document(outline, text)
    for entry in document["include"].each():
        for path in (entry["path"] or entry).each():
            outline.include(path.text, outline.find(Find.BESIDE, path.text), path.first)
    for name, service in document["services"].entries.items():
        part = _declare(outline, "services", name, "service", service)
        outline.note(RUNS, part, service.first, name, _link_image(outline, part, service))
        _link_needs(outline, part, service)
        note_variables(outline, part, service["environment"])
    for section in _RESOURCES:
        for name, resource in document[section].entries.items():
            part = _declare(outline, section, name, "resource", resource)
            if path := resource["file"]:
                outline.link("depends_on", part, outline.find(Find.BESIDE, path.text), path.first)


def _declare(outline: Outline, section: str, name: str, kind: str, item: Item) -> int:
    part = outline.part(name, kind, f"Compose {section.removesuffix('s')}", item.lines)
    for namespace in ("", _NAMESPACE):
        outline.share(namespace, f"{section}/{name}", outline.value_of(part))
    return part


def _named(outline: Outline, section: str, name: str) -> Ref:
    """An override file may name what the files beside it declare."""
    return outline.shared(_NAMESPACE, f"{section}/{name}", Find.FOLDER)


def _link_image(outline: Outline, part: int, service: Item) -> Ref:
    """Link a service to its recipe, and give that."""
    build, image = service["build"], service["image"]
    if not build:
        outline.link("deploys", part, built := recipe_of(outline, image.text), image.first)
        return built
    context = build.text or build["context"].text
    built = recipe(outline, Find.BESIDE, context, build["dockerfile"].text, build["target"].text)
    declare_image(outline, image.text, built)
    outline.link("deploys", part, built, build.first)
    return built


def _link_needs(outline: Outline, part: int, service: Item) -> None:
    def need(target: Ref, setting: Item) -> None:
        outline.link("depends_on", part, target, setting.first)

    for key in ("depends_on", "links", "volumes_from"):
        for name in _names(service[key]):
            need(_named(outline, "services", name), service[key])
    if (mode := service["network_mode"]).text.startswith("service:"):
        need(_named(outline, "services", mode.text.removeprefix("service:")), mode)
    if extends := service["extends"]:
        name, path = extends.text or extends["service"].text, extends["file"].text
        if path:
            need(outline.member(outline.find(Find.BESIDE, path), f"services/{name}"), extends)
        else:
            need(_named(outline, "services", name), extends)
    for section in _RESOURCES:
        for name in _names(service[section]):
            is_path = name.startswith(".")
            found = outline.find(Find.BESIDE, name) if is_path else _named(outline, section, name)
            need(found, service[section])
    for entry in service["env_file"].each():
        need(outline.find(Find.BESIDE, entry.text or entry["path"].text), entry)


def _names(setting: Item) -> list[str]:
    """What a setting names, as a mapping's keys, as `name:option` or as `source: name`."""
    short = [(each.text or each["source"].text).partition(":")[0] for each in setting.items]
    return [*setting.entries, *short]
