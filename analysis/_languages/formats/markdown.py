"""Markdown: a page `documents` each file of the project that it links to."""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from ..._facts.model import NONE
from .imports import Find
from .outline import Outline

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Many pages, and most long ones such as changelogs, link only to the web and need no parsing.
_MAY_LINK_LOCALLY = re.compile(r"""(?:\][(:]|href=)\s*+["'<]?+(?!https?:|#)""", re.IGNORECASE)
_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_HTML_LINK = re.compile(
    r"""<!--.*?(?:-->|\Z)|<a\s(?:[^<>]{0,500}?\s)?href=["']([^"'<>]*)""", re.DOTALL | re.IGNORECASE
)


def read(outline: Outline, text: str) -> None:
    if not _MAY_LINK_LOCALLY.search(text):
        return
    for address, line in _links(text):
        if path := local_path(address):
            outline.link("documents", NONE, outline.find(Find.PAGE, path), line)


def local_path(address: str) -> str:
    """The path in a link's address, or nothing if it leads to the web or within its page."""
    path = address.partition("#")[0].partition("?")[0]
    return "" if _EXTERNAL.match(path) else unquote(path)


def addresses_in(token: "Token") -> list[str]:
    if token.type == "link_open":
        return [str(token.attrs["href"])]
    is_html = token.type in ("html_block", "html_inline")
    return [unescape(href) for href in _HTML_LINK.findall(token.content)] if is_html else []


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Inline text is parsed afterwards, and only where it may hold a link.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def _links(text: str) -> Iterator[tuple[str, int]]:
    parser = _parser()
    references: dict[str, Any] = {}
    for block in parser.parse(text, references):
        line = block.map[0] + 1 if block.map else 1
        tokens: list[Token] = [block]
        if block.type == "inline" and ("]" in block.content or "<" in block.content):
            tokens = parser.inline.parse(block.content, parser, references, [])
        for token in tokens:
            yield from ((address, line) for address in addresses_in(token))
            line += token.type in ("softbreak", "hardbreak")
