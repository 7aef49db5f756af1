"""How links name a definition, in a way that does not change when code moves within its file."""

from msgspec import Struct

from .._facts.model import FileFacts


class End(Struct, frozen=True, array_like=True, gc=False, order=True):
    """One end of a link: a definition or a declaration, by its kind and key, or a whole file."""

    path: str
    kind: str = ""
    key: str = ""


def enclosing_ends(path: str, facts: FileFacts) -> list[End]:
    """For each definition, itself or the nearest around it that has a node, or the file.

    The file comes last, so that `NONE` finds it.
    """
    ends = [End(path)] * (len(facts.definitions) + 1)
    for index, each in enumerate(facts.definitions):
        ends[index] = ends[each.parent] if each.hidden else End(path, each.kind, each.key)
    return ends
