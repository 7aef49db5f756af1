"""Name a group of source after its folders or files, as its maintainers wrote them."""

from ...analysis._describe.wording import capitalized, listing, stem_of, word_set, words
from .grouping import Group
from .parts import ENTRY, Part

_MAX_LABELS = 3
# A part is named in its group's name only if it weighs this much beside the leading one.
_MIN_RELATIVE_WEIGHT = 0.25

_ACRONYMS = word_set(
    "ajax api asgi ast cli css dns dom dto gis grpc gui html http io json jwt orm rpc sdk sql ssh "
    "tcp tls ui url wasm wsgi xml yaml"
)
_SPELLED_OUT = {
    "apis": "APIs", "cmd": "commands", "conf": "configuration", "config": "configuration",
    "ctx": "context", "db": "database", "urls": "URLs", "util": "utilities", "utils": "utilities",
}  # fmt: skip
_PROGRAM_STEMS = word_set("bin cli cmd exe main manage program")


def name_of(group: Group) -> str:
    if group.lead.theme == ENTRY:
        return _entry_name(group)
    heaviest = max(part.weight for part in group.parts)
    parts = [
        p for p in group.parts if p is group.lead or p.weight >= _MIN_RELATIVE_WEIGHT * heaviest
    ]
    labels = dict.fromkeys(map(_label, parts))
    return capitalized(listing(list(labels)[:_MAX_LABELS]))


def _label(part: Part) -> str:
    spelled = (_SPELLED_OUT.get(word, word) for word in words(part.name))
    return " ".join(word.upper() if word in _ACRONYMS else word for word in spelled) or "core"


def _entry_name(group: Group) -> str:
    names = {(part.name or stem_of(part.paths[0])).strip("_").lower() for part in group.parts}
    if names & _PROGRAM_STEMS:
        return "Command line" if names <= {"cli", "cmd", "bin"} else "Entry points"
    return "Public API"
