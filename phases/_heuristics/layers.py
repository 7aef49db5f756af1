"""The layers of a graph: its source from the outside in, then what supports the source."""

import math
from collections import Counter, defaultdict

from ...analysis._describe.prose import opening
from ...analysis._describe.purpose import FRONT_STEMS, Purpose
from ...analysis._describe.wording import counted, listing, stem_of
from ...schemas._graph_types import LayerDict
from ...schemas._vocabulary import kebab
from .grouping import MIN_GROUPS, Group, group_parts
from .naming import name_of
from .parts import TESTING, cut_into_parts
from .survey import Survey

MAX_LAYERS = 10
_MAX_NAMED_FILES = 3
# Fewer translations stay beside the source, and fewer examples go with the documentation.
_MIN_SEPARATE_FILES = 20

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
    parts = cut_into_parts(survey, sorted(survey.source + held[Purpose.ASSET]))
    # A small project is not made clearer by a layer for each file.
    enough = max(MIN_GROUPS, 1 + round(math.sqrt(len(survey.source))))
    groups = group_parts(survey, parts, min(enough, MAX_LAYERS - len(supporting)))
    names = _distinct_names(groups, [name for name, _, _ in supporting])
    source = [(names[group], _description(group, names, survey), group.paths) for group in groups]
    return [
        {
            "id": f"layer:{kebab(name)}",
            "name": name,
            "description": description,
            "nodeIds": sorted(id for path in paths for id in survey.ids[path]),
        }
        for name, description, paths in source + supporting
    ]


def _distinct_names(groups: list[Group], reserved: list[str]) -> dict[Group, str]:
    """Names that differ even as ids. A clash is settled by the folder, else by a number."""
    names = {group: name_of(group) for group in groups}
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


def _description(group: Group, names: dict[Group, str], survey: Survey) -> str:
    paths = group.paths
    places = listing(list(dict.fromkeys(part.place or "the root" for part in group.parts)))
    said = f"{counted(len(paths), 'file')}: {places}"
    # Every test uses the testing tools, which would make them look like the heart of the layer.
    telling = [part for part in group.parts if part is group.lead or part.theme != TESTING]
    central = survey.most_central([path for part in telling for path in part.paths])
    del central[_MAX_NAMED_FILES:]
    if central and len(paths) > len(group.parts):
        said += f", centred on {listing([survey.short_name(path) for path in central])}"
    sentences = [_own_words(group, survey), f"{said}."]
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
    if not group.uses and not group.used_by and len(names) > 1:
        sentences.append("No import or call joins it to the other layers.")
    return " ".join(filter(None, sentences))


def _own_words(group: Group, survey: Survey) -> str:
    """What the leading folder's own front file says that it is."""
    lead = group.lead
    for path in lead.paths if 2 * lead.weight > group.weight else ():
        node = survey.files[path]
        is_front = path == lead.place + node["name"] and stem_of(path) in FRONT_STEMS
        if is_front and node.get("summarySource") == "doc":
            return opening(node["summary"], 1)
    return ""
