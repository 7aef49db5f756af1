"""Whether the project's own people wrote a file. What they did not ranks last everywhere."""

import re
from collections.abc import Sequence
from enum import StrEnum

from ...schemas._graph_types import NodeDict
from .purpose import Purpose, purpose_of


class Provenance(StrEnum):
    """Any but `OWN` is also the first tag of the file's node."""

    OWN = "own"
    GENERATED = "generated"
    VENDORED = "vendored"
    UI_KIT = "ui-kit"
    """A component that a tool such as shadcn/ui has copied into the project."""


# A licence often comes before a generator's banner.
_HEAD_CHARACTERS = 2000
_GENERATED_PATH = re.compile(
    r"(?:^|/)(?:generated|__generated__|[^/]+\.egg-info)/|(?:^|/)pkg-info$"
    r"|(?:_pb2(?:_grpc)?\.pyi?|\.pb(?:\.gw)?\.(?:go|cc|h)|_pb\.[jt]s|[._]gen(?:erated)?\.\w+"
    r"|\.(?:designer|g)\.cs)$"
)
_LEADING_COMMENTS = re.compile(
    r"(?:\s++|<\?php|<\?xml.*|(?://|#|--|;).*|/\*(?s:.*?)(?:\*/|\Z)|<!--(?s:.*?)(?:-->|\Z)"
    r"|\"\"\"(?s:.*?)(?:\"\"\"|\Z)|[\"']use strict[\"'];?)*+"
)
_GENERATORS_BANNER = re.compile(
    r"@generated\b|<auto-?generated|generated(?s:.{0,200}?)do not (?:edit|modify)"
    r"|do not (?:edit|modify)(?s:.{0,200}?)generated"
    r"|this (?:file|code) (?:is|was|has been) (?:auto-?|automatically )generated"
    r"|^\W*(?:auto-?|automatically )generated (?:by|from|file|code)",
    re.MULTILINE,
)
_SERVED_FILE = re.compile(r"(?:^|/)(?:assets|public|static|wwwroot)/.*\.(?:css|js)$")
_RELEASE_BANNER = re.compile(r"(?=.*\bv?\d+\.\d+\.\d+).*(?:/\*!|licen[sc]e|copyright)", re.DOTALL)
_KIT_IMPORT = re.compile(
    r"""from ["'](?:@radix-ui/|radix-|reka-ui|bits-ui|@base-ui|@chakra-ui/|class-variance-auth)"""
    r"|import \{ cn\b"
)


def provenance_of(path: str, text: str = "") -> Provenance:
    """Judge by the path, and by the start of the file's text if that is given."""
    head, lower = text[:_HEAD_CHARACTERS], path.lower()
    banner = match[0].lower() if (match := _LEADING_COMMENTS.match(head)) else ""
    is_release = _SERVED_FILE.search(lower) and _RELEASE_BANNER.match(banner)
    if is_release or purpose_of(path) is Purpose.VENDORED:
        return Provenance.VENDORED
    if _GENERATED_PATH.search(lower) or _GENERATORS_BANNER.search(banner):
        return Provenance.GENERATED
    if "/components/ui/" in f"/{lower}" and _KIT_IMPORT.search(head):
        return Provenance.UI_KIT
    return Provenance.OWN


def tagged_provenance(nodes: Sequence[NodeDict]) -> Provenance:
    """What a file's nodes say of it, or its path if a model has replaced their tags."""
    own = min(nodes, key=lambda node: "lineRange" in node)
    tagged = (each for each in Provenance if [each] == own.get("tags", [])[:1])
    return next(tagged, None) or provenance_of(own.get("filePath") or "")
