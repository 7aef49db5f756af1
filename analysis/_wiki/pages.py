"""What one page says: its title, opening, tags and links. It depends on the page's text alone."""

import re
from collections.abc import Iterator
from functools import cache

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from msgspec import Struct

from ...storage._cache import CacheFile
from ...storage._output import OutputFolder
from ...storage._versions import analysis_version
from .._languages.formats.markdown import addresses_in, local_path
from .._secrets import redact

MAX_PAGE_CHARACTERS = 1_000_000
MAX_FRONT_MATTER_CHARACTERS = 20_000
SUMMARY_CHARACTERS = 200
CONTENT_CHARACTERS = 3000
_TITLE_CHARACTERS = 200

FRONT_MATTER = re.compile(r"---[ \t]*\n(|.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_WIKILINK = re.compile(r"!?\[\[([^\[\]\n]{1,500})\]\](?!\()")
# Tables, callouts, and the directives of site generators.
_NOT_PROSE = re.compile(r"\||\[!|!!!|\?\?\?|:::|\{[{%]|%%|import .* from |\$\$")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~]+")
_HEADING_ID = re.compile(r"\{[:#][^{}]*\}$")


class Link(Struct, array_like=True):
    target: str
    """As written, without a wikilink's label."""
    line: int
    is_wikilink: bool


class Page(Struct):
    title: str = ""
    summary: str = ""
    has_paragraph: bool = False
    """If not, the summary is the start of a list or a quotation."""
    content: str = ""
    words: str = ""
    """Each word of the whole page once, for searching."""
    lines: int = 1
    tags: list[str] = []
    aliases: list[str] = []
    links: list[Link] = []
    sections: list[tuple[str, int]] = []
    """The headings of the first two levels, with their lines. Those of the first have no name."""
    problems: list[str] = []


def page_cache(output: OutputFolder) -> CacheFile[dict[str, Page]]:
    """Pages by the digests of their files."""
    return CacheFile(output, "wiki-pages", dict[str, Page], analysis_version())


def read_page(text: str) -> Page:
    text = redact(text)[0]
    page = Page(lines=text.count("\n") + (not text.endswith("\n")))
    if len(text) > MAX_PAGE_CHARACTERS:
        page.problems.append(f"only its first {MAX_PAGE_CHARACTERS:,} characters were read")
    front = FRONT_MATTER.match(text)
    head = front[0] if front else ""
    fields = _fields(front[1], page) if front else {}
    for line, written in enumerate(head.split("\n"), 1):
        page.links += [Link(_target(each), line, True) for each in _WIKILINK.findall(written)]
    body = text[len(head) : MAX_PAGE_CHARACTERS]
    page.content = body.strip()[:CONTENT_CHARACTERS]
    page.words = " ".join(dict.fromkeys(_WORD.findall(head + body)))
    others = _read_body(page, body, head.count("\n") + 1)
    page.title = _clipped(page.title or " ".join(fields.get("title", ())), _TITLE_CHARACTERS)
    summary = " ".join(fields.get("description", ())) or page.summary
    page.summary, page.has_paragraph = (
        _clipped(summary or others, SUMMARY_CHARACTERS),
        bool(summary),
    )
    page.tags = [
        tag.strip().lstrip("#") for each in fields.get("tags", ()) for tag in each.split(",")
    ]
    page.aliases = fields.get("aliases", []) + fields.get("alias", [])
    return page


def _read_body(page: Page, body: str, first_line: int) -> str:
    """Gives the first words of a list or quotation, for a page that has no plain paragraph."""
    others, blocks = "", _parser().parse(body)
    for before, block in zip([None, *blocks], blocks, strict=False):
        line = first_line + (block.map[0] if block.map else 0)
        tokens = block.children or [block]
        page.links += _links(tokens, line)
        if before is None or block.type != "inline":
            continue
        if before.tag in ("h1", "h2"):
            name = _HEADING_ID.sub("", _words(tokens)).strip()
            page.title = page.title or (name if before.tag == "h1" else "")
            page.sections.append((name if before.tag == "h2" else "", line))
        elif before.tag == "p" and not page.summary and not _NOT_PROSE.match(block.content):
            if before.level == 0 and _has_words_of_its_own(tokens):
                page.summary = _words(tokens)
            others = others or _words(tokens)
    return others


def _links(tokens: list[Token], line: int) -> Iterator[Link]:
    for token in tokens:
        if token.type == "wikilink":
            yield Link(_target(token.content), line, True)
        addresses = [str(token.attrs["src"])] if token.type == "image" else addresses_in(token)
        yield from (Link(path, line, False) for path in map(local_path, addresses) if path)
        line += token.type in ("softbreak", "hardbreak")


def _target(wikilink: str) -> str:
    """In a table, the bar before a label is escaped."""
    return wikilink.partition("|")[0].removesuffix("\\").strip()


def _words(tokens: list[Token]) -> str:
    def shown(token: Token) -> str:
        if token.type == "wikilink":
            return "" if token.markup == "!" else token.content.rpartition("|")[2]
        if token.type in ("text", "code_inline"):
            return token.content
        return " " if token.type.endswith("break") else ""

    return " ".join("".join(map(shown, tokens)).split())


def _has_words_of_its_own(tokens: list[Token]) -> bool:
    """A row of links, badges or #tags says nothing of the page."""
    depth = 0
    for token in tokens:
        depth += (token.type == "link_open") - (token.type == "link_close")
        words = token.content.split() if token.type == "text" and not depth else ()
        if any(word[0] != "#" and any(map(str.isalnum, word)) for word in words):
            return True
    return False


def _fields(front_matter: str, page: Page) -> dict[str, list[str]]:
    """Each key's text, or its list of texts."""
    if len(front_matter) > MAX_FRONT_MATTER_CHARACTERS:
        page.problems.append(f"front matter over {MAX_FRONT_MATTER_CHARACTERS:,} characters")
        return {}
    try:
        # This loader makes only strings, lists and mappings, and is safe from deep nesting.
        loaded = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        page.problems.append("its front matter is not valid YAML")
        return {}
    return {
        key.lower(): [
            redact(each.encode(errors="replace").decode())[0]
            for each in (value if isinstance(value, list) else [value])
            if isinstance(each, str)
        ]
        for key, value in (loaded.items() if isinstance(loaded, dict) else ())
        if key.lower() in ("title", "description", "tags", "alias", "aliases")
    }


def _clipped(text: str, most: int) -> str:
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    words = text[:most].rpartition(" ")[0]
    return (words if 2 * len(words) > most else text[: most - 1]) + "…"


def _wikilink(state: StateInline, silent: bool) -> bool:
    if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.content, token.markup = found[1], found[0][0]
    state.pos = found.end()
    return True


@cache
def _parser() -> MarkdownIt:
    # Tables are left as paragraphs, as a cell would end at the bar of `[[target|label]]`.
    parser = MarkdownIt("commonmark")
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser
