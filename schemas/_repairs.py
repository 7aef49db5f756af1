"""Validation's first two tiers: tidy one entry, then repair it and say what was repaired.

Each function returns a new entry and leaves the one it was given alone.
"""

import re
from collections.abc import Callable

from ._json import Json
from ._vocabulary import (
    COMPLEXITY_ALIASES,
    DEFAULT_WEIGHT,
    DIRECTION_ALIASES,
    DIRECTIONS,
    EDGE_TYPE_ALIASES,
    EDGE_WEIGHTS,
    NODE_TYPE_ALIASES,
)

# Told the category, the field and what was done to it.
Report = Callable[[str, str, str], None]

_LEADING_NUMBER = re.compile(r"[+-]?(?:Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)", re.A)
_REQUIRED_EDGE_FIELDS = 5


def without_nulls(entry: Json, *fields: str) -> Json:
    entry = dict(entry)
    for field in fields:
        if field in entry and entry[field] is None:
            del entry[field]
    return entry


def repair_node(node: Json, report: Report) -> Json:
    node = without_nulls(node, "filePath", "lineRange", "languageNotes")
    _repair_type(node, NODE_TYPE_ALIASES, "file", report)
    if node.get("complexity") in (None, "", 0):
        _supply(node, "complexity", "moderate", report)
    _resolve_alias(node, "complexity", COMPLEXITY_ALIASES, report)
    if not isinstance(node.get("tags"), list):
        _supply(node, "tags", [], report)
    if not _has_text(node, "summary"):
        _supply(node, "summary", node["name"] if _has_text(node, "name") else "No summary", report)
    return node


def is_plain_edge(edge: Json) -> bool:
    """Whether the edge is valid as it stands and has no optional or unknown field, as most do."""
    type_, direction, weight = edge.get("type"), edge.get("direction"), edge.get("weight")
    return (
        len(edge) == _REQUIRED_EDGE_FIELDS
        and type(edge.get("source")) is str
        and type(edge.get("target")) is str
        and type(type_) is str
        and type_ in EDGE_WEIGHTS
        and type(direction) is str
        and direction in DIRECTIONS
        and (type(weight) is float or type(weight) is int)
        and 0 <= weight <= 1
    )


def repair_edge(edge: Json, report: Report) -> Json:
    edge = without_nulls(edge, "description")
    _repair_type(edge, EDGE_TYPE_ALIASES, "depends_on", report)
    if not _has_text(edge, "direction"):
        _supply(edge, "direction", "forward", report)
    _resolve_alias(edge, "direction", DIRECTION_ALIASES, report)
    _repair_weight(edge, report)
    return edge


def _repair_weight(edge: Json, report: Report) -> None:
    weight = edge.get("weight")
    if weight is None:
        _supply(edge, "weight", DEFAULT_WEIGHT, report)
    elif isinstance(weight, str):
        number = _LEADING_NUMBER.match(weight.lstrip())
        edge["weight"] = weight = float(number[0]) if number else DEFAULT_WEIGHT
        report("type-coercion", "weight", f"was text; read as {weight}")
    if isinstance(weight, int | float) and (weight < 0 or weight > 1):
        edge["weight"] = 0 if weight < 0 else 1
        report("out-of-range", "weight", f"was outside 0 to 1; set to {edge['weight']}")


def _repair_type(entry: Json, aliases: dict[str, str], default: str, report: Report) -> None:
    if _has_text(entry, "type"):
        word = entry["type"].lower()
        entry["type"] = aliases.get(word, word)
    else:
        _supply(entry, "type", default, report)


def _resolve_alias(entry: Json, field: str, aliases: dict[str, str], report: Report) -> None:
    if isinstance(entry[field], str):
        word = entry[field].lower()
        entry[field] = aliases.get(word, word)
        if word in aliases:
            report("alias", field, f"was {word!r}; read as {aliases[word]!r}")


def _supply(entry: Json, field: str, value: object, report: Report) -> None:
    entry[field] = value
    report("missing-field", field, f"was missing or unusable; set to {value!r}")


def _has_text(entry: Json, field: str) -> bool:
    value = entry.get(field)
    return isinstance(value, str) and value != ""
