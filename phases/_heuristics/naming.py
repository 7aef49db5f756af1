"""Name a group of source after its folders or files, as its maintainers wrote them."""

from ...analysis._describe.purpose import CONTAINER_FOLDERS, FRONT_STEMS
from ...analysis._describe.wording import capitalized, listing, stem_of, word_set, words
from .grouping import Group, are_namesakes
from .parts import ENTRY, TESTING, Part

# What a part must weigh, beside the heaviest, to come first, second or third in its group's name.
_MIN_RELATIVE_WEIGHTS = (0.0, 0.1, 0.25)

_ACRONYMS = word_set(
    "ai ajax api asgi ast cli css dns dom dto fs gis grpc gui html http io json jwt orm rpc sdk "
    "sql ssh tcp tls ui url wasm wsgi xml yaml"
)
_SPELLED_OUT = {
    "apis": "APIs", "cmd": "commands", "conf": "configuration", "config": "configuration",
    "ctx": "context", "db": "database", "urls": "URLs", "util": "utilities", "utils": "utilities",
    "public": "static files", "static": "static files", "template": "templates",
    "configs": "configuration", "scss": "styles",
    "test": "testing tools", "testing": "testing tools",
}  # fmt: skip
_PROGRAM_STEMS = word_set("bin cli cmd exe main manage program")


def name_of(group: Group) -> str:
    if group.lead.theme == ENTRY:
        return _entry_name(group)
    heaviest = max(part.weight for part in group.parts)
    named = [group.lead]
    for part in (part for part in group.parts[1:] if part.theme != TESTING):
        if len(named) == len(_MIN_RELATIVE_WEIGHTS):
            break
        is_telling = part.name and part.name.lower() not in CONTAINER_FOLDERS | FRONT_STEMS
        is_new = is_telling and not any(_says_the_same(part.name, each.name) for each in named)
        is_alike = bool(part.file_share) == bool(group.lead.file_share)
        if is_new and is_alike and part.weight >= _MIN_RELATIVE_WEIGHTS[len(named)] * heaviest:
            named.append(part)
    return capitalized(listing(list(dict.fromkeys(map(_label, named)))))


def _says_the_same(one: str, other: str) -> bool:
    shorter, longer = sorted((words(one), words(other)), key=len)
    return (bool(shorter) and longer[: len(shorter)] == shorter) or are_namesakes(one, other)


def _label(part: Part) -> str:
    if not part.name:
        return "core" if part.file_share else "assets"
    if spelled := _SPELLED_OUT.get(part.name.strip("_").lower()):
        return spelled
    said = (word.upper() if word in _ACRONYMS else word for word in words(part.name))
    return " ".join(said) or "other"


def _entry_name(group: Group) -> str:
    names = {(part.name or stem_of(part.paths[0])).strip("_").lower() for part in group.parts}
    if group.lead.place.endswith(("cli/", "cmd/")):
        return "Command line"
    return "Entry points" if names & _PROGRAM_STEMS else "Public API"
