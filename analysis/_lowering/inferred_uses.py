"""Completes the uses of a language whose rules record only those that calls depend on.

Every other identifier becomes a use with no expression, so that a list of the possible uses of a
name misses none. Roles are taken from the calls, supertypes and annotations that are known.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain

from tree_sitter import Node

from .._facts.expressions import UNKNOWN, Call, Instance
from .._facts.model import CALLS, NONE, FileFacts
from .._facts.uses import Positions, Role
from .uses import Use, UseLog

_WORD = re.compile(rb"[\w\x80-\xff]+")
_IDENTIFIERS = frozenset(
    {"name", "constant", "instance_variable", "class_variable", "simple_symbol"}
)


def infer_uses(
    uses: list[Use], log: UseLog, root: Node, source: bytes, at: Positions, facts: FileFacts
) -> None:
    """Add to `uses` what the rules passed over, and give them all their roles."""
    by_end = {use.end: use for use in uses}
    enclosing = definitions_by_line(facts, at.of(len(source))[0])
    found = ((node.start_byte, node.end_byte, node.type) for node in _identifiers(root))
    for start, end, kind in chain(found, _skipped_words(root, source)):
        start += source.startswith(b":", start)
        use = by_end.get(end)
        if use is None and (quoted := log.noted.get(end)) and quoted.end < end:
            use = quoted
        if use is None:
            is_local = end in log.noted and log.noted[end] is None
            if is_local or start in log.declared or not start < end <= len(source):
                continue
            uses.append(use := Use(start, end, UNKNOWN, enclosing[at.of(start)[0]], Role.READ))
        if use.role == Role.READ and kind == "type_identifier":
            use.role = Role.TYPE
    uses.sort(key=lambda use: use.start)
    starts = [use.start for use in uses]
    names = [source[use.start : use.end].decode(errors="replace") for use in uses]
    lines = at.of_each(starts)[0]
    _mark_calls(uses, names, lines, facts)
    _mark_supertypes(uses, lines, facts)
    for start, end, dotted in log.annotations:
        inside = range(bisect_left(starts, start), bisect_left(starts, end))
        for index in [n for n in inside if names[n] == dotted.rpartition(".")[2]][:1]:
            uses[index].role = Role.DECORATE


@cache
def _is_identifier(kind: str) -> bool:
    return kind.endswith("identifier") or kind in _IDENTIFIERS


def _identifiers(root: Node) -> Iterator[Node]:
    cursor = root.walk()
    while True:
        if cursor.goto_first_child():
            continue
        if (node := cursor.node) and _is_identifier(node.type) and node.is_named:
            yield node
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return
            # A soft keyword, such as Kotlin's `value`, is the only child of its identifier.
            if node and not node.is_named and node.type.isalpha():
                around = cursor.node
                if around and around.child_count == 1 and _is_identifier(around.type):
                    yield around
            node = None


def _skipped_words(root: Node, source: bytes) -> Iterator[tuple[int, int, str]]:
    """The words of a syntax error that the parser made no token of."""
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        children = node.children
        waiting += [each for each in children if each.has_error or each.is_error]
        if node.is_error:
            starts = [node.start_byte, *(each.end_byte for each in children)]
            ends = [*(each.start_byte for each in children), node.end_byte]
            for start, end in zip(starts, ends, strict=True):
                yield from ((*word.span(), "") for word in _WORD.finditer(source, start, end))


def definitions_by_line(facts: FileFacts, line_count: int) -> list[int]:
    """The innermost definition on each line. One comes after those around it."""
    found = [NONE] * (line_count + 1)
    for index, definition in enumerate(facts.definitions):
        for first, last in definition.spans:
            found[first : last + 1] = [index] * (last + 1 - first)
    return found


def _mark_calls(uses: list[Use], names: list[str], lines: list[int], facts: FileFacts) -> None:
    """Give each call to the use that is its callee, or else to its only namesake on its line."""
    taken = {use.call for use in uses}
    free: dict[tuple[int, str], list[Use]] = defaultdict(list)
    by_callee: dict[tuple[int, str, int], list[Use]] = defaultdict(list)
    marked: set[tuple[int, str]] = set()
    for use, name, line in zip(uses, names, lines, strict=True):
        if use.role == Role.CALL:
            marked.add((line, name))
        elif use.role in (Role.READ, Role.TYPE):
            free[line, name].append(use)
            by_callee[line, name, use.expression].append(use)
    for site in reversed(facts.sites):
        if site.kind != CALLS or (site.expression and site.expression in taken):
            continue
        call = facts.expressions[site.expression]
        callee = call.callee if isinstance(call, Call) else NONE
        namesakes = free.get((site.line, site.name), [])
        if exact := by_callee.get((site.line, site.name, callee)):
            use = exact.pop()
        elif len(namesakes) == 1 and (site.line, site.name) not in marked:
            use = namesakes[0]
        else:
            continue
        use.role, use.call = Role.CALL, site.expression


def _mark_supertypes(uses: list[Use], lines: list[int], facts: FileFacts) -> None:
    named = {
        (base.line, instance.type)
        for holder in (*facts.definitions, *facts.extensions)
        for base in holder.bases
        if isinstance(instance := facts.expressions[base.type], Instance)
    }
    for use, line in zip(uses, lines, strict=True):
        if (line, use.expression) in named:
            named.remove((line, use.expression))
            use.role = Role.INHERIT
