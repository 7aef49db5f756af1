"""SQL: tables and views, their foreign keys, and the scripts that migrate, fill or read them.

Statements are recognised from their tokens, by the clauses that all dialects share. The
tree-sitter grammar drops named foreign keys, and whole statements after syntax it does not know.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..._facts.expressions import Ref
from ..._facts.model import NONE
from ..._lowering.syntax import comment_text
from .outline import FILLS, Outline, listed

_NAMESPACE = "tables"
_NAME = r"""(?:[^\W\d][\w$]*+|"[^"\n]*+"|`[^`\n]*+`|\[[^\W\d][^\[\]\n]*+\])"""
_TOKEN = r"""
    (?P<comment>--[^\n]*|^\#\s[^\n]*|/\*.*?(?:\*/|\Z))
  | (?P<end>;|^GO\b[ \t\r]*$)
  | (?P<text>STRING|\$(?P<tag>\w*)\$.*?(?:\$(?P=tag)\$|\Z)|\bFROM\ stdin;.*?(?:^\\\.|\Z))
  | (?P<name>NAME(?:\.NAME)*+)
  | (?P<mark>[(),])
  | \w+
""".replace("NAME", _NAME)
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE
_STANDARD = re.compile(_TOKEN.replace("STRING", r"\bE'(?:[^'\\]|\\.)*+'?|'[^']*+'?"), _FLAGS)
# MySQL, known by its backticks, lets a backslash escape a quote, and has no dollar quotes.
_MYSQL = re.compile(_TOKEN.replace(r"STRING|\$", r"'(?:[^'\\]|\\.)*+'?|(?!)\$"), _FLAGS)
_IS_MYSQL = re.compile(r"\b(?:TABLE|EXISTS|INTO) `|\bENGINE ?=", re.IGNORECASE)
_QUOTES = str.maketrans("", "", '"`[]')
_BEFORE_NAME = frozenset({"CONCURRENTLY", "EXISTS", "IF", "LATERAL", "NOT", "ONLY", "TABLE"})
_CONSTRAINTS = frozenset(
    {"CHECK", "CONSTRAINT", "EXCLUDE", "FOREIGN", "FULLTEXT", "INDEX", "KEY", "LIKE", "PRIMARY"}
    | {"SPATIAL", "UNIQUE"}
)
_OBJECTS = frozenset({"FUNCTION", "INDEX", "POLICY", "PROCEDURE", "TABLE", "TRIGGER", "VIEW"})
_OBJECT_WITHIN = 8
"""How many words such as OR REPLACE and DEFINER may come before what a statement creates."""


class _Token(NamedTuple):
    text: str
    word: str
    """In upper case, to compare with keywords. A quoted name keeps its quotes, so is none."""
    line: int


def read(outline: Outline, text: str) -> None:
    script = _Script(outline)
    for comment, tokens in _statements(text):
        script.read(comment, tokens)


def _statements(text: str) -> Iterator[tuple[str, list[_Token]]]:
    """Each statement's names and brackets, with the comment just above it."""
    tokens: list[_Token] = []
    comments: list[str] = []
    line, at, last_code, comment_end = 1, 0, 0, 0
    for found in (_MYSQL if _IS_MYSQL.search(text) else _STANDARD).finditer(text):
        kind, written = found.lastgroup, found[0]
        line, at = line + text.count("\n", at, found.start()), found.start()
        if not tokens and line > comment_end + 1:
            comments = []
        if kind == "comment":
            if not tokens and line > last_code:
                comments.append(written)
                comment_end = line + written.count("\n")
            continue
        last_code = line
        # Without semicolons, as in T-SQL, a statement ends where the next one starts a line.
        starts = written.upper() == "CREATE" and text[at - 1] == "\n"
        if tokens and (kind == "end" or starts or written.endswith("\\.")):
            yield "\n".join(comments), tokens
            tokens, comments = [], []
        if kind in ("name", "mark"):
            tokens.append(_Token(written, written.upper(), line))
    if tokens:
        yield "\n".join(comments), tokens


class _Script:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._created: dict[str, int] = {}

    def read(self, comment: str, tokens: list[_Token]) -> None:
        words = [token.word for token in tokens]
        start = next((at for at, w in enumerate(words[:_OBJECT_WITHIN]) if w in _OBJECTS), 0)
        subject, source = words[start], NONE
        if words[0] == "CREATE" and subject in ("TABLE", "VIEW"):
            if not any(word.startswith("TEMP") for word in words[:start]):
                source = self._create(comment, tokens, start)
        elif words[0] in ("ALTER", "DROP") and subject in ("TABLE", "VIEW"):
            source = self._change(tokens, words, start)
        elif words[0] == "CREATE" and subject in ("INDEX", "POLICY", "TRIGGER") and "ON" in words:
            self._link("migrates", NONE, tokens, words.index("ON") + 1)
        self._link_uses(source, tokens, words)

    def _create(self, comment: str, tokens: list[_Token], start: int) -> int:
        at = _name_at(tokens, start + 1)
        if at is None:
            return NONE
        return self._declare(tokens, at, tokens[start].word.lower(), _prose(comment))

    def _declare(self, tokens: list[_Token], at: int, role: str, doc: str) -> int:
        outline, name = self._outline, tokens[at].text.translate(_QUOTES)
        if name.lower() not in self._created:
            columns = _columns(tokens[at + 1 :])
            header = f"{name} ({listed(columns)})" if columns else ""
            lines = (tokens[0].line, tokens[-1].line)
            part = self._created[name.lower()] = outline.part(
                name, "table", role, lines, header, doc
            )
            schema, _, table = name.lower().rpartition(".")
            for key in (f"{schema}.{table}", table):
                outline.share(_NAMESPACE, key, outline.value_of(part))
            outline.link("migrates", NONE, outline.value_of(part), lines[0])
        return self._created[name.lower()]

    def _change(self, tokens: list[_Token], words: list[str], start: int) -> int:
        """An ALTER or a DROP. Gives the table, if it is this file's, for its foreign keys."""
        at = _name_at(tokens, start + 1)
        if at is None:
            return NONE
        self._link("migrates", NONE, tokens, at)
        if words[at + 1 : at + 3] == ["RENAME", "TO"] and _name_at(tokens, at + 3) == at + 3:
            return self._declare(tokens, at + 3, "table", "")
        source = self._created.get(tokens[at].text.translate(_QUOTES).lower(), NONE)
        while words[0] == "DROP" and words[at + 1 : at + 2] == [","]:
            self._link("migrates", NONE, tokens, at := at + 2)
        return source

    def _link_uses(self, source: int, tokens: list[_Token], words: list[str]) -> None:
        temporary = {
            words[at - 1] for at in range(1, len(words)) if words[at : at + 2] == ["AS", "("]
        }
        # FROM names a table only in a query, and not in EXTRACT(x FROM y) or REVOKE x FROM y.
        in_query, filled = [False], ""
        for at, (before, word) in enumerate(zip(["", *words], words, strict=False)):
            edge_type = ""
            if word == "(":
                in_query.append(False)
            elif word == ")" and len(in_query) > 1:
                in_query.pop()
            elif word in ("SELECT", "USING"):
                in_query[-1] = True
            elif word == "REFERENCES" or (before, word) == ("PARTITION", "OF"):
                edge_type = "depends_on"
            elif (
                (word, at) == ("UPDATE", 0)
                or word == "INTO"
                or (before, word) == ("DELETE", "FROM")
            ):
                edge_type, in_query[-1] = "writes_to", word == "UPDATE"
            elif word == "JOIN" or (word == "FROM" and in_query[-1] and before != "DISTINCT"):
                edge_type = "reads_from"
            if edge_type and temporary.isdisjoint(words[at + 1 : at + 2] if word != "INTO" else ()):
                name = self._link(edge_type, source, tokens, at + 1)
                if edge_type == "writes_to":
                    filled = name
                elif edge_type == "reads_from" and filled and name:
                    self._outline.note(FILLS, source, tokens[at].line, filled, name)

    def _link(self, edge_type: str, source: int, tokens: list[_Token], start: int) -> str:
        """Link to the table that is named next, and give its name."""
        if (at := _name_at(tokens, start)) is None:
            return ""
        self._outline.link(edge_type, source, self._table(tokens[at].text), tokens[at].line)
        return tokens[at].text

    def _table(self, written: str) -> Ref:
        """A name without a schema may mean any schema's table, but `a.t` never means `b.t`."""
        outline = self._outline
        schema, _, table = written.translate(_QUOTES).lower().rpartition(".")
        exact = outline.shared(_NAMESPACE, f"{schema}.{table}")
        if schema in ("dbo", "main", "public"):
            return outline.first_of(exact, outline.shared(_NAMESPACE, f".{table}"))
        return exact if schema else outline.shared(_NAMESPACE, table)


def _name_at(tokens: list[_Token], start: int) -> int | None:
    for at in range(start, min(len(tokens), start + len(_BEFORE_NAME))):
        if tokens[at].word not in _BEFORE_NAME:
            return at if tokens[at].text.translate(_QUOTES).strip(" (),") else None
    return None


def _columns(tokens: list[_Token]) -> list[str]:
    columns: list[str] = []
    depth = 0
    for before, token in pairwise(tokens):
        depth += (before.text == "(") - (before.text == ")")
        if depth <= 0:
            break
        if depth == 1 and before.text in "(," and token.word not in (*_CONSTRAINTS, "(", ")", ","):
            columns.append(token.text.translate(_QUOTES))
    return columns


def _prose(comment: str) -> str:
    """Less the directives of migration tools, the banners of dumps, and commented-out code."""
    lines = [line.strip("-= \r") for line in comment_text(comment).split("\n")]
    skipped = ("+", "!", "migrate:", "Name:", "Table structure", "CreateTable", "changeset")
    return "\n".join(
        line for line in lines if not line.startswith(skipped) and not line.endswith((";", ","))
    ).strip()
