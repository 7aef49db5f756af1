"""The title and opening of a document in Markdown, reStructuredText or plain text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._secrets import redact
from .prose import is_legal_notice, is_rule, opening, plain

_MAX_TITLE_LENGTH = 100
_MIN_PROSE_WORDS = 3

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(.*?)\n\1\n", re.DOTALL)
_FRONT_FIELD = re.compile(r"^(title|description) ?[:=] *[\"']?([^\n>|]+?)[\"']?$", re.MULTILINE)
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|^(```|<pre|<table).*?(?:^```|</pre>|</table>|\Z)", re.S | re.M
)
_HEADING = re.compile(r"#{1,6} +(.*)|(?:<\w+[^<>]*>)*<h[1-3][^<>]*>(.*)")
_NOT_PROSE = re.compile(
    r"\.\. |:[\w -]+:(?!`)|[|$]|>>>|[-*+] |\d+\. |\[[^\]]+\]: |(?:import|export) |\{[%{]"
    r"|!!!|:::|> ?\[!"
)
_LINK = re.compile(r"\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|<a\s[^<>]*>[^<>]*</a>")
_INTRODUCTION = re.compile(
    r"about|intro|overview|description|summary|synopsis|what|why|welcome|purpose|motivation"
    r"|an? |the |[^\x00-\x7f]",
    re.IGNORECASE,
)
_POINTER = re.compile(r"(?:See|Click|Please|Visit|Check out) (?!is |lets )|Note:|Warning\b")
_EMOJI = re.compile(r"(?<!\S):[a-z_]+:(?!\S)|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")


class Opening(NamedTuple):
    title: str
    sentences: str


def read_opening(text: str, limit: int, *, is_readme: bool = False) -> Opening:
    """What the first `limit` characters say, past badges, notices and directives.

    A README must say what the project is, so its instructions and pointers are passed over too.
    """
    if len(text) > limit:
        # Half a secret no longer looks like one, so the cut falls between lines if it can.
        text = text[:limit].rpartition("\n")[0] or redact(text[: 2 * limit])[0][:limit]
    text = text.replace("\r\n", "\n").lstrip("\ufeff")
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields = dict(_FRONT_FIELD.findall(front[2]))
        text = text[front.end() :]
    title = _clean(fields.get("title", ""))
    if description := opening(_clean(fields.get("description", ""))):
        return Opening(title[:_MAX_TITLE_LENGTH], description)
    is_aside = False
    for is_heading, block, _ in _blocks(_HIDDEN.sub("\n", text)):
        if is_heading:
            heading = _clean(block).strip("# ")
            is_aside = is_readme and bool(title) and not _introduces(heading, title)
            title = title or heading
        elif _is_prose(block) and not (is_aside or (is_readme and _POINTER.match(_clean(block)))):
            return Opening(title[:_MAX_TITLE_LENGTH], opening(_clean(block)))
    return Opening(title[:_MAX_TITLE_LENGTH], "")


def headings(text: str) -> Iterator[tuple[str, int]]:
    """Each heading's words, and its line."""

    def blank(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n")

    if front := _FRONT_MATTER.match(text):
        text = blank(front) + text[front.end() :]
    for is_heading, block, line in _blocks(_HIDDEN.sub(blank, text)):
        if is_heading and (words := _clean(block[: 10 * _MAX_TITLE_LENGTH]).strip("# ")):
            yield words, line


def _clean(markup: str) -> str:
    return " ".join(_EMOJI.sub("", plain(redact(markup)[0])).split())


def _introduces(heading: str, title: str) -> bool:
    """Whether what follows a README's later heading may still say what the project is."""
    return bool(_INTRODUCTION.match(heading)) or heading.casefold() in title.casefold()


def _is_prose(block: str) -> bool:
    if _NOT_PROSE.match(block) or is_legal_notice(block):
        return False
    unlinked = _clean(_LINK.sub("", _LINK.sub("", block)))
    letters = [word for word in unlinked.split() if word[0].isalpha()]
    # Chinese and Japanese put no spaces between words.
    return len(letters) >= _MIN_PROSE_WORDS or any(len(w) > 6 and w[-2] > "\u3040" for w in letters)


def _blocks(text: str) -> Iterator[tuple[bool, str, int]]:
    """Whether each block is a heading, its text and its last line. Indented ones are left out."""
    lines: list[str] = []
    for number, raw in enumerate([*text.split("\n"), ""], 1):
        line = raw.strip()
        heading = _HEADING.match(line)
        if line and not heading and not is_rule(line):
            lines.append(raw.removeprefix("> ") if not raw.startswith("> [!") else raw)
            continue
        if len(lines) == 1 and is_rule(line):
            yield True, lines[0], number - 1
        elif lines and (not lines[0][0].isspace() or lines[0].lstrip().startswith("<")):
            yield False, "\n".join(lines).strip(), number - 1
        if heading:
            yield True, heading[1] or heading[2] or "", number
        lines = []
