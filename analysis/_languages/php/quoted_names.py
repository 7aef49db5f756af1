"""The names that PHP code writes in strings and in the tags of comments."""

import re

from tree_sitter import Node

from ..._facts.expressions import UNKNOWN
from ..._facts.uses import Role
from ..._lowering.uses import Use
from .walker import PhpWalker

_WORD = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_NAME = re.compile(_WORD)
# `App\Song`, `Song::find` or `SongController@show`.
_QUALIFIED = re.compile(rb"\\*+%s(?:(?:\\++|::|@)%s)++" % (_WORD, _WORD))
_DOC_COMMENT = re.compile(rb"/\*\*\s")
_TAG = re.compile(
    rb"@(?:\w+-)?(param|return|var|throws|property|method|extends|implements|mixin|use|uses|see"
    rb"|covers|template|dataProvider|depends)(?:-\w+)?[ \t]++([^\n@]{1,500})"
)
_TAGS_OF_NAMES = (b"see", b"uses", b"covers", b"dataProvider", b"depends")
# Further words belong to a type only inside its brackets, or after one of these signs.
_TYPE_PART = re.compile(rb"[<({]|[>)}]|[|&:,]\s*+|\s++(?![|&])")
_IN_TYPE = re.compile(rb"(\$|::)?((?:\\?%s)++)" % _WORD)


def note_name_in(walk: PhpWalker, argument: Node) -> None:
    """A string that is passed may name a function or a member, as for `method_exists`."""
    if walk.literal(argument).isidentifier():
        walk.use(argument.named_children[0], UNKNOWN)


def note_string(walk: PhpWalker, node: Node) -> None:
    """The last names in a string that is a qualified name are possible uses."""
    start, end = node.start_byte + 1, node.end_byte - 1
    if _QUALIFIED.fullmatch(walk.source, start, end):
        last = max(start, walk.source.rfind(b"\\", start, end))
        for found in _NAME.finditer(walk.source, last, end):
            walk.log.also.append(Use(*found.span(), UNKNOWN, walk.definition, Role.READ))


def note_remaining_tags(walk: PhpWalker, root: Node) -> None:
    """Read the comments that stand inside expressions, which the walk passes over."""
    for found in _DOC_COMMENT.finditer(walk.source):
        if found.start() not in walk.read_comments:
            node = root.descendant_for_byte_range(*found.span())
            if node is not None and node.type == "comment":
                note_tags(walk, node)


def note_tags(walk: PhpWalker, comment: Node) -> None:
    """Record the classes that a comment's tags name, and the members as possible uses."""
    source = walk.source
    if comment.start_byte in walk.read_comments:
        return
    walk.read_comments.add(comment.start_byte)
    for tag in _TAG.finditer(source, *comment.byte_range):
        start, end = tag.span(2)
        end = end if tag[1] in (b"method", b"template") else _end_of_type(source, start, end)
        for found in _IN_TYPE.finditer(source, start, end):
            written = found[2].decode()
            is_class = written.lstrip("\\")[0].isupper() or "\\" in written
            first = max(found.start(2), source.rfind(b"\\", *found.span(2)) + 1)
            if is_class and not found[1]:
                used, role = walk.class_used(written), Role.TYPE
            elif (
                found[1] == b"::"
                or tag[1] in _TAGS_OF_NAMES
                or source.startswith(b"(", found.end())
            ):
                used, role = UNKNOWN, Role.READ
            else:
                continue
            walk.log.also.append(Use(first, found.end(), used, walk.definition, role))


def _end_of_type(source: bytes, start: int, end: int) -> int:
    depth = 0
    for part in _TYPE_PART.finditer(source, start, end):
        depth += (part[0] in b"<({") - (part[0] in b">)}")
        if depth <= 0 and part[0].isspace():
            return part.start()
    return end
