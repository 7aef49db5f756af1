"""The index in SCIP, the format that code browsers read. Field numbers are those of scip.proto."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version

from ...schemas._errors import InsightError
from .._answers.answers import ScipIndex
from .._index.rows import Node
from .context import Context

_UTF8, _COLUMNS_IN_CODE_POINTS = 1, 3
_DEFINITION = 1
_ROLE_BITS = {"import": 2, "write": 4, "read": 8}
_SUFFIXES = {"class": "#", "type_alias": "#", "function": "()."}
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_+$-]+")


def scip_index(context: Context) -> ScipIndex:
    index = context.index
    if not index.origin.analysis:
        raise InsightError("The graph file alone has no uses of names. Run `insight build`.")
    named = {path: _named_in(context, path) for path in index.purposes}
    symbols = {id: each for nodes in named.values() for id, each in _symbols(nodes)}
    tool = _text(1, "insight") + _text(2, version("agentteam-insight"))
    root = _text(3, context.project.root.as_uri())
    parts = [_message(1, _message(2, tool) + root + _number(4, _UTF8))]
    paths, resolved, unresolved = [], 0, 0
    for path, nodes in named.items():
        uses = index.uses_in(path)
        places = [
            (each.line, each.column, each.name, symbols[each.target], _ROLE_BITS.get(each.role, 0))
            for each in uses
            if each.target in symbols
        ]
        resolved, unresolved = resolved + len(places), unresolved + len(uses) - len(places)
        places += [
            (*at, node.name, symbols[node.id], _DEFINITION)
            for node in nodes
            for at in index.details(node).names_at
        ]
        if places:
            paths.append(path)
            occurrences = b"".join(_occurrence(*each) for each in sorted(places))
            described = b"".join(_information(context, node, symbols) for node in nodes)
            document = (
                _text(1, path) + occurrences + described + _number(6, _COLUMNS_IN_CODE_POINTS)
            )
            parts.append(_message(2, document))
    answer = context.finished(
        ScipIndex(
            content=b"".join(parts),
            file_total=len(paths),
            symbol_total=len(symbols),
            use_total=resolved,
            unresolved_total=unresolved,
        )
    )
    answer.stale_files = [path for path in paths if context.has_changed(path)]
    return answer


def _named_in(context: Context, path: str) -> list[Node]:
    index = context.index
    nodes = index.in_files([path]) + index.declared_in([path])
    return sorted((n for n in nodes if index.details(n).names_at), key=lambda each: each.place)


def _symbols(nodes: list[Node]) -> Iterator[tuple[str, str]]:
    """For each id in one file, a symbol such as ``insight . . . shop/`cart.py`/Cart#total().``"""
    functions = {node.qualified for node in nodes if node.type == "function"}
    for node in nodes:
        *owners, name = node.qualified.split(".")
        steps = [f"{_escaped(part)}/" for part in node.path.split("/")]
        for depth, owner in enumerate(owners, 1):
            steps.append(
                _escaped(owner) + ("()." if ".".join(owners[:depth]) in functions else "#")
            )
        suffix = _SUFFIXES.get(node.type, ".")
        yield node.id, f"insight . . . {''.join(steps)}{_escaped(name)}{suffix}"


def _escaped(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else f"`{name.replace('`', '``')}`"


def _occurrence(line: int, column: int, name: str, symbol: str, roles: int) -> bytes:
    span = b"".join(map(_varint, (line - 1, column - 1, column - 1 + len(name))))
    return _message(2, _message(1, span) + _text(2, symbol) + _number(3, roles))


def _information(context: Context, node: Node, symbols: dict[str, str]) -> bytes:
    """A symbol's doc text, and what it extends, implements or overrides."""
    index = context.index
    links = index.links_from([node.key], "inherits", "implements", "overrides")
    bases, related = index.nodes(each.target for each in links), defaultdict(bool)
    for link in links:
        if symbol := symbols.get(bases[link.target].id):
            related[symbol] |= link.kind == "overrides"
    relationships = b"".join(
        _message(4, _text(1, symbol) + _number(2, is_reference) + _number(3, True))
        for symbol, is_reference in sorted(related.items())
    )
    doc = index.details(node).doc
    documentation = _text(3, doc) if doc else b""
    return _message(
        3, _text(1, symbols[node.id]) + documentation + relationships + _text(6, node.name)
    )


def _message(field: int, content: bytes) -> bytes:
    return _varint(field << 3 | 2) + _varint(len(content)) + content


def _text(field: int, text: str) -> bytes:
    return _message(field, text.encode())


def _number(field: int, number: int) -> bytes:
    return _varint(field << 3) + _varint(number) if number else b""


def _varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first, with the top bit set on all but the last."""
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes((*encoded, number))
