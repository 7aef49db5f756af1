"""A file's declarations and its uses of names, as plain rows for an index to store.

Join the two on `End`: an occurrence's `target` is the `end` of a row that `declarations_in` gives
for the target's file. Occurrences hold no position in any other file, so they stay valid for as
long as the file's own facts and links do. Lines and columns count from 1, in characters.
"""

from collections.abc import Iterator
from typing import NamedTuple

from .._facts.model import NONE, FileFacts
from .._facts.uses import role_name, unpack_uses
from .ends import End, enclosing_ends
from .links import FileLinks


class Declared(NamedTuple):
    """Something that a name can refer to.

    One that `has_node` has a node type as its `end.kind`, and the language's own word as its
    `role`. Any other has one of the kinds of `Declaration` as both. `names_at` has the line and
    column of the name in each overload or repeat (none for a table, a service or the like), and
    `spans` the first and last lines of each run of them.
    `parent` is the nearest definition around it that has a node, or else the file.
    """

    end: End
    name: str
    role: str
    has_node: bool
    parent: End
    names_at: list[tuple[int, int]]
    spans: list[tuple[int, int]]
    doc: str


class Occurrence(NamedTuple):
    """A use of a name, as it is written, inside `source`: a definition's node or else the file.

    `role` is call, read, write, type, import, inherit, decorate or value. `target` is None if the
    use could not be resolved, which makes it a possible use of anything of that name.
    """

    line: int
    column: int
    name: str
    role: str
    source: End
    target: End | None


def declarations_in(path: str, facts: FileFacts) -> Iterator[Declared]:
    """The file's definitions that have a node, and then its fields, constants and the like."""
    ends = enclosing_ends(path, facts)
    for each in facts.definitions:
        if not each.hidden:
            end, parent = End(path, each.kind, each.key), ends[each.parent]
            yield Declared(
                end, each.name, each.role, True, parent, each.names_at, each.spans, each.doc
            )
    for each in facts.declarations:
        end, parent = End(path, each.kind, each.key), ends[each.parent]
        yield Declared(end, each.name, each.kind, False, parent, [each.at], [each.span], each.doc)


def occurrences_in(path: str, facts: FileFacts, links: FileLinks) -> Iterator[Occurrence]:
    """The file's uses in order, both resolved and possible.

    A use that may name any of several declarations, as on a union type, is given once for each.
    One that is known to name a local, a parameter, a module or something outside the project is
    left out, and so is the name in a declaration itself.
    """
    uses, ends = unpack_uses(facts.uses), enclosing_ends(path, facts)
    columns = (uses.lines, uses.columns, uses.names, uses.roles, uses.sources, links.uses)
    for line, column, name, role, source, position in zip(*columns, strict=True):
        if position == NONE:
            continue
        referent = links.referents[position]
        kind = referent.targets[0].kind if referent.targets else ""
        if word := role_name(role, referent.is_code, kind):
            for target in referent.targets or (None,):
                yield Occurrence(line, column, name, word, ends[source], target)
