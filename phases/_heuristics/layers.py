"""The layers of a graph: its source from the outside in, then what supports the source."""

import math
import posixpath
from collections import Counter, defaultdict

from ...analysis._describe.prose import opening
from ...analysis._describe.purpose import FRONT_STEMS, Purpose
from ...analysis._describe.wording import capitalized, counted, listing, stem_of
from ...schemas._graph_types import LayerDict
from ...schemas._vocabulary import kebab
from .application import Application
from .grouping import MIN_GROUPS, Group, group_parts, order_apart
from .naming import name_of
from .parts import TESTING, Part, cut_into_parts
from .survey import Survey
from .units import Unit, divide

MAX_LAYERS = 10
_MAX_NAMED_FILES = 3
# Fewer translations stay beside the source, and fewer examples go with the documentation.
_MIN_SEPARATE_FILES = 20
# A service gets one more layer for every so many files, if there is room.
_MIN_FILES_PER_SHARE = 12
_MAX_SHARE_OF_UNIT = 0.75
# A layer of one folder with this many files is described by the folders within it.
_MIN_GROUPED_FILES = 30
_OTHER_SERVICES = "Other services"

_SUPPORTING = {
    Purpose.VENDORED: ("Third-party code", "Code copied in from other projects"),
    Purpose.TRANSLATION: ("Translations", "Messages and formats that the source loads by locale"),
    Purpose.TEST: ("Tests", "Tests of the source, with their fixtures and helpers"),
    Purpose.EXAMPLE: ("Examples", "Sample programs that show how the source is used"),
    Purpose.DOCUMENTATION: ("Documentation", "What is written about the project for its readers"),
    Purpose.TOOLING: ("Build and tooling", "What builds, checks and ships the other layers"),
}


def derive_layers(survey: Survey) -> list[LayerDict]:
    """Up to ten layers that hold each file-level node once."""
    held: dict[Purpose, list[str]] = defaultdict(list)
    for path, purpose in survey.purposes.items():
        held[purpose].append(path)
    if len(held[Purpose.TRANSLATION]) < _MIN_SEPARATE_FILES and survey.source:
        held[Purpose.ASSET] += held.pop(Purpose.TRANSLATION)
    wording = dict(_SUPPORTING)
    if held[Purpose.DOCUMENTATION] and 0 < len(held[Purpose.EXAMPLE]) < _MIN_SEPARATE_FILES:
        held[Purpose.DOCUMENTATION] += held.pop(Purpose.EXAMPLE)
        wording[Purpose.DOCUMENTATION] = (
            "Documentation and examples",
            "Guides and sample programs",
        )
    supporting = [
        (name, f"{what}: {_extent(held[purpose])}.", held[purpose])
        for purpose, (name, what) in wording.items()
        if held[purpose]
    ]
    paths, room = sorted(survey.source + held[Purpose.ASSET]), MAX_LAYERS - len(supporting)
    application = Application(survey)
    if units := divide(application, paths):
        names = _groups_of_units(application, units, room)
    else:
        # A small project is not made clearer by a layer for each file.
        enough = max(MIN_GROUPS, 1 + round(math.sqrt(len(survey.source))))
        groups = group_parts(survey, cut_into_parts(survey, paths), min(enough, room))
        names = {group: name_of(group) for group in groups}
    names = _distinct_names(names, [name for name, _, _ in supporting])
    source = [
        (names[group], _description(group, names, application), group.paths) for group in names
    ]
    return [
        {
            "id": f"layer:{kebab(name)}",
            "name": name,
            "description": description,
            "nodeIds": sorted(id for path in paths for id in survey.ids[path]),
        }
        for name, description, paths in source + supporting
    ]


def _groups_of_units(application: Application, units: list[Unit], room: int) -> dict[Group, str]:
    """Each unit's groups with their names, outermost first. Those with no room share the last."""
    survey, requests = application.survey, list(application.requests())
    traffic = Counter(path for pair in requests for path in pair)

    def standing(unit: Unit) -> tuple[bool, int]:
        return unit.home is None, unit.size + sum(traffic[path] for path in unit.paths)

    units = sorted(units, key=standing, reverse=True)
    others = units[room - 1 :] if len(units) > room else []
    del units[len(units) - len(others) :]
    names, made = {}, []
    for unit, share in zip(units, _shares(units, room - bool(others)), strict=True):
        if share == 1 and unit.home:
            groups = [Group([_whole(unit)], 1.0, 1.0)]
        else:
            parts = cut_into_parts(survey, unit.paths, _MAX_SHARE_OF_UNIT)
            groups = group_parts(survey, parts, share)
        made.append(groups)
        for group in groups:
            names[group] = capitalized(unit.name) + f": {name_of(group)}" * (len(groups) > 1)
    if others:
        made.append([Group([*map(_whole, others)], 1.0, 1.0)])
    ordered = order_apart(survey, made, requests)
    # What is shared, and before it what had no room, comes after the services that have layers.
    last = {
        group
        for unit, each in zip(units, made, strict=False)
        if unit.home is None
        for group in each
    }
    ordered.sort(key=lambda group: (group in last, group not in names))
    return {group: names.get(group, _OTHER_SERVICES) for group in ordered}


def _shares(units: list[Unit], room: int) -> list[int]:
    """How many layers each unit gets: one, and more in proportion to its size."""
    shares = [1] * len(units)
    for _ in range(room - len(units)):
        at = max(range(len(units)), key=lambda at: units[at].size / (shares[at] + 1))
        shares[at] += units[at].size >= _MIN_FILES_PER_SHARE * (shares[at] + 1)
    return shares


def _whole(unit: Unit) -> Part:
    return Part(_shared_folder(unit.paths), unit.name, "", unit.paths, 1.0, 1.0)


def _shared_folder(paths: list[str]) -> str:
    names = posixpath.commonprefix([path.split("/")[:-1] for path in paths])
    return "".join(f"{name}/" for name in names)


def _distinct_names(names: dict[Group, str], reserved: list[str]) -> dict[Group, str]:
    """Names that differ even as ids. A clash is settled by the folder, else by a number."""
    names = dict(names)
    uses = Counter(map(kebab, [*reserved, *names.values()]))
    taken = set(map(kebab, reserved))
    for position, (group, name) in enumerate(names.items(), 1):
        if uses[kebab(name)] > 1:
            name = f"{name} ({group.lead.place.rstrip('/') or 'root'})"
        while kebab(name) in taken:
            name = f"{name} {position}"
        taken.add(kebab(name))
        names[group] = name
    return names


def _extent(paths: list[str]) -> str:
    """How many files there are, and in which top folders."""
    tops = Counter(path.partition("/")[0] + "/" if "/" in path else "the root" for path in paths)
    if len(paths) <= 3:
        return listing(sorted(paths))
    return f"{counted(len(paths), 'file')} in {listing([top for top, _ in tops.most_common()], 3)}"


def _description(group: Group, names: dict[Group, str], application: Application) -> str:
    survey, paths = application.survey, group.paths
    if names[group] == _OTHER_SERVICES:
        each = [f"{part.name} ({counted(len(part.paths), 'file')})" for part in group.parts]
        return f"Separate parts that are too many for a layer each: {listing(each, 20)}."
    places = listing(list(dict.fromkeys(part.place or "the root" for part in group.parts)))
    said = f"{counted(len(paths), 'file')}: {places}"
    # Every test uses the testing tools, which would make them look like the heart of the layer.
    telling = [part for part in group.parts if part is group.lead or part.theme != TESTING]
    central = survey.most_central([path for part in telling for path in part.paths])
    central = [path for path in central[:_MAX_NAMED_FILES] if survey.is_own(path)]
    if central and len(paths) > len(group.parts):
        said += f", centred on {listing([survey.short_name(path) for path in central])}"
    sentences = [
        _own_words(group, survey),
        f"{said}.",
        _breakdown(group),
        _holdings(paths, application),
    ]
    if key := [node["name"] for path in central for node in survey.key_definitions(path)[:2]]:
        sentences.append(f"Home of {listing(list(dict.fromkeys(key))[:5])}.")
    # Where two layers use each other, only the direction that the order follows is told.
    order = list(names)
    below = [other for other in order[order.index(group) :] if other in group.uses]
    above = [other for other in order[: order.index(group)] if other in group.used_by]
    for verb, others, strengths in (
        ("Builds on", below, group.uses),
        ("Used by", above, group.used_by),
    ):
        if others:
            strongest = sorted(others, key=strengths.__getitem__, reverse=True)
            sentences.append(f"{verb} {listing([f'“{names[other]}”' for other in strongest], 3)}.")
    if group.file_share and not group.uses and not group.used_by and len(names) > 1:
        sentences.append("No import or call joins it to the other layers.")
    return " ".join(filter(None, sentences))


def _breakdown(group: Group) -> str:
    """The folders within a large one that holds most of a group."""
    paths = group.lead.paths
    if len(paths) < _MIN_GROUPED_FILES or 2 * len(paths) < len(group.paths):
        return ""
    shared = _shared_folder(paths)
    below = (path.removeprefix(shared).partition("/") for path in paths)
    inner = Counter(name for name, slash, _ in below if slash)
    if len(inner) < 2 or 2 * inner.total() < len(paths):
        return ""
    within = [f"{name}/ ({count:,})" for name, count in inner.most_common()]
    return f"In {shared or 'the root'} are {listing(within, 6)}."


def _holdings(paths: list[str], application: Application) -> str:
    """The routes and the tables in use that some files declare, and how many nobody here wrote."""
    survey = application.survey
    nodes = [(path, node) for path in paths for node in survey.tallies[path].file_level]
    tables = {node["name"].lower() for _, node in nodes if node["type"] == "table"}
    counts = {
        "endpoint": sum(node["type"] == "endpoint" and path in survey.uses for path, node in nodes),
        "table": sum(table.name.lower() in tables for table in application.tables),
    }
    held = [counted(count, noun) for noun, count in counts.items() if count]
    sentences = [f"Declares {listing(held)}."] if held else []
    if borrowed := sum(not survey.is_own(path) for path in paths):
        sentences.append(f"Generated or copied in: {counted(borrowed, 'file')}.")
    return " ".join(sentences)


def _own_words(group: Group, survey: Survey) -> str:
    """What the leading folder's own front file says that it is."""
    lead = group.lead
    for path in lead.paths if 2 * lead.weight > group.weight else ():
        node = survey.files[path]
        is_front = path == lead.place + node["name"] and stem_of(path) in FRONT_STEMS
        if is_front and node.get("summarySource") == "doc" and survey.is_own(path):
            return opening(node["summary"], 1)
    return ""
