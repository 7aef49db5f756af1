"""The prose and the typed tags of a documentation comment."""

import re
from collections.abc import Iterator

_TAG = re.compile(r"@(param|arg|argument|returns?|type|typedef|this)[ \t]*\{")
_NAME = re.compile(r"\s*\[?([\w$.]*)")
_FIRST_TAG = re.compile(r"^@\w", re.MULTILINE)
_DESCRIPTION = re.compile(
    r"^@(?:description|desc|summary|file|fileoverview|classdesc)\s+", re.MULTILINE
)
_DIRECTIVE = re.compile(
    r"^(?:eslint[- ]|tslint:|prettier-ignore|biome-ignore|istanbul |<reference |@ts-).*\n?",
    re.MULTILINE,
)
# A longer type is an inline object or a mistake, and looking for its end could go quadratic.
_MAX_TYPE_LENGTH = 300


def prose(comment: str) -> str:
    """What a comment says before its tags, without directives to tools."""
    comment = _DESCRIPTION.sub("", _DIRECTIVE.sub("", comment))
    tag = _FIRST_TAG.search(comment)
    return (comment[: tag.start()] if tag else comment).strip()


def typed_tags(comment: str) -> Iterator[tuple[str, str, str]]:
    """Each tag that has a type: its word, the type, and the name that follows."""
    for tag in _TAG.finditer(comment):
        depth = 1
        for end in range(tag.end(), min(len(comment), tag.end() + _MAX_TYPE_LENGTH)):
            depth += (comment[end] == "{") - (comment[end] == "}")
            if not depth:
                name = _NAME.match(comment, end + 1)
                yield tag[1], comment[tag.end() : end], name[1] if name else ""
                break


def types_in(comment: str) -> dict[str, str]:
    """Types by parameter name, and under `@return`, `@type` and `@this`."""
    return {
        name if word.startswith(("param", "arg")) else "@" + word.removesuffix("s"): written
        for word, written, name in typed_tags(comment)
    }
