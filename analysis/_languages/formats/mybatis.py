"""MyBatis's XML mappers: each statement, as the SQL that it is when all its conditions hold."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..._facts.builder import MAX_TEXT_LENGTH
from ..._facts.model import NONE
from .outline import Outline

MAPS = "<maps>"
"""A note of the interface that the file is the mapper of."""
STATEMENT = "<statement>"
"""A note of a statement's full name and its SQL, in which `${}` stands for what is not known."""

_STATEMENTS = ("select", "insert", "update", "delete")
_OPENING = re.compile(r"<(\w+)\s[^<>]*?\b(?:id|namespace)\s*=\s*[\"']([^\"'<>]*)|\n")
_CONNECTIVE = re.compile(r"^(?:and|or)\b", re.IGNORECASE)
_MAX_DEPTH = 30
_UNKNOWN = "${}"


def read(outline: Outline, text: str) -> None:
    if (root := _parsed(text)) is None:
        outline.problem("not valid XML; its statements were not read")
        return
    if root.tag != "mapper" or not (namespace := root.get("namespace")):
        return
    lines, line = dict[tuple[str, str], int](), 1
    for found in _OPENING.finditer(text):
        lines.setdefault((found[1], found[2]), line)
        line += found[0].count("\n")
    outline.note(MAPS, NONE, lines.get(("mapper", namespace), 1), namespace)
    fragments = {each.get("id", ""): each for each in root.iterfind("sql")}
    # A `choose` is read with its first branch, and again with its last.
    scripts = [_Script(fragments, branch) for branch in (0, -1)]
    for each in (each for each in root if each.tag in _STATEMENTS):
        name = each.get("id", "")
        for sql in dict.fromkeys(script.inside(each) for script in scripts):
            line = lines.get((each.tag, name), 1)
            outline.note(STATEMENT, NONE, line, f"{namespace}.{name}", sql)


def script_sql(text: str) -> str:
    """The SQL of an annotation, which may be a `<script>` with the same elements as a mapper."""
    root = _parsed(text) if text.lstrip().startswith("<script>") else None
    return text if root is None else _Script({}, 0).inside(root)


def _parsed(text: str) -> Element | None:
    try:
        # An entity may stand for a text of any size.
        return None if "<!ENTITY" in text else ElementTree.fromstring(text.strip())
    except (ElementTree.ParseError, ValueError):
        return None


class _Script:
    def __init__(self, fragments: dict[str, Element], branch: int) -> None:
        self._fragments, self._branch = fragments, branch
        self._included: dict[str, str] = {}

    def inside(self, element: Element, depth: int = 0) -> str:
        if depth > _MAX_DEPTH:
            return _UNKNOWN
        parts = (f" {self._of(each, depth + 1)} {each.tail or ''}" for each in element)
        sql = ((element.text or "") + "".join(parts)).strip()
        return sql if len(sql) <= MAX_TEXT_LENGTH else _UNKNOWN

    def _of(self, element: Element, depth: int) -> str:
        match element.tag:
            case "include":
                return self._include(element.get("refid", ""), depth)
            case "choose" if len(element):
                return self.inside(element[self._branch], depth)
            case "selectKey" | "bind":
                return ""
        sql = self.inside(element, depth)
        match element.tag:
            case "where" | "set":
                return f"{element.tag} {_trimmed(sql)}"
            case "trim":
                return f"{element.get('prefix', '')} {_trimmed(sql)} {element.get('suffix', '')}"
            case "foreach":
                return f"{element.get('open', '')} {sql} {element.get('close', '')}"
        return sql

    def _include(self, name: str, depth: int) -> str:
        if name not in self._included:
            self._included[name] = _UNKNOWN  # It may be in another file, or include itself.
            if name in self._fragments:
                self._included[name] = self.inside(self._fragments[name], depth)
        return self._included[name]


def _trimmed(sql: str) -> str:
    return _CONNECTIVE.sub("", sql).strip(",")
