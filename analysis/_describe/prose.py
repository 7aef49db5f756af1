"""One or two plain sentences from a doc comment, whatever markup it is written in."""

import html
import re
from collections.abc import Iterator

# A second sentence is added only if both fit in the first of these.
COMFORTABLE_LENGTH = 200
MAX_LENGTH = 320
# Markup is stripped from no more than this, which bounds the cost of every pattern below.
_MAX_PARAGRAPH = 1200

_XML_SUMMARY = re.compile(r"<summary>(.*?)(?:</summary>|\Z)", re.DOTALL)
_PROSE_TAG = re.compile(
    r"[@\\](?:brief|classdesc|desc|description|fileoverview|overview|summary)\b"
)
_IGNORED_LINE = re.compile(
    r"[@\\](?:abstract|access|api|author|category|class|constructor|file|flow|function|hidden|ignore"
    r"|ingroup|inheritdoc|interface|internal|method|module|name|nocollapse|override|package"
    r"|packageDocumentation|prettier|private|protected|public|since|static|version)\b"
    r"|#?!/|-\*-|(?:en)?coding[:=]|vim?:|noqa\b|(?:type|pyright|mypy|pylint|ruff|fmt|isort|flake8): "
    r"|pragma\b|[et]slint|prettier-|biome-|istanbul |[cv]8 ignore|@ts-|@jsx|go:\w|\+build |nolint"
    r"|NOLINT|clang-format|frozen_string_literal|rubocop:|swiftlint:|swift-tools-|:nodoc:|typed: "
    r"|/? ?<reference |#?(?:end)?region\b|MARK:|[#@]__PURE__|global \w+(?:,|$)|\{@inherit[dD]oc\}$"
)
_SECTION = re.compile(
    r"[@\\][a-zA-Z]|>>>|```|~~~[a-z]|\.\. |:[a-z]+(?: [^:`]{1,80})?:(?!`)|#{1,6} |<(?:pre|param|returns)"
    r"|(?:[-*] )?\**(?:Args|Arguments|Attributes|Examples?|Keyword Arg\w+|Methods|Notes?|Options"
    r"|Parameters?(?: \w+)?|Params|Raises|Returns?|See [Aa]lso|Throws|Usage|Yields)\**:"
)
_NUMPY_SECTIONS = ("Parameters", "Returns", "Attributes", "Examples", "Raises", "Yields")
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) ")
_RULE = re.compile(r"[-=~^*#+_/\"'`─━═]{3,}")
_LEGAL = re.compile(
    r"copyright (?:\(c\)|©|\d)|^copyright\b|^\(c\) |©|spdx-|all rights reserved|licen[sc]ed (?:under|to)"
    r"|permission is hereby|free software|warrant(?:y|ies)|this (?:file|source code) is (?:part of|subject)"
    r"|licen[sc]e,? (?:version|file|that can)|redistributions? (?:and use|of source|in binary)"
    r"|(?:under|of) the [\w .-]{0,40}licen[sc]e|^(?:the )?(?:mit|bsd|isc|apache) licen[sc]e",
    re.IGNORECASE,
)
_NOT_A_DESCRIPTION = re.compile(
    r"(?:TODO|FIXME|XXX|HACK)\b|(?:def|class|import|from|const|var|let|if|for|return) .*[(:;=]"
    r"|[\w.]+ = |[\w.]+\(.*\);?$|https?://\S+$|(?:Created|Written) (?:by|on) |Authors?:"
)

_HTML_TAGS = (
    "a|b|br|c|center|code|div|em|h[1-6]|i|img|kbd|li|ol|p|para|picture|remarks|see|small|source|span"
    "|strong|sub|sup|tt|ul|var|inheritdoc"
)
_INLINE_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\{@(?:link|linkplain|linkcode) +[^\s{}|]+[ |]+([^{}]+)\}", r"\1"),
        (r"\{@\w+ *#?([^{}]*)\}", r"\1"),
        (r'<(?:see|paramref|typeparamref) \w+="(?:\w:)?([^"<>]*)" */>', r"\1"),
        (rf"</?(?:{_HTML_TAGS})(?:\s[^<>]*)?/?>", ""),
        (r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])", ""),
        (r"\[([^\[\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])", r"\1"),
        (r"\[(`[^`\[\]]+`)\]", r"\1"),
        (r"(?::[\w-]+){1,2}:`~(?:\w*\.)*([^`]*)`", r"\1"),
        (r"(?:(?::[\w-]+){1,2}:)?`([^`<>]+) <[^`<>]+>`_{0,2}", r"\1"),
        (r"(?::[\w-]+){1,2}:`[.!]?([^`]*)`", r"\1"),
        (r"`+([^`]+)`+(?:_{1,2}(?!\w))?", r"\1"),
        (r"(?<![\w*])(\*{1,3})(?=\w)([^*]+)(?<=[\w.!?)])\1(?![\w*])", r"\2"),
        (r"(?<!\w)_([A-Za-z][^_]* [^_]*)_(?!\w)", r"\1"),
        (r"\\[acp] (?=\w)", ""),
    )
]
_HAS_MARKUP = re.compile(r"[`{<\[*\\]| _|^_")
_SENTENCE_END = re.compile(r"[。！？]|[.!?][\"')”]?(?= [^a-z]|$)")
_ABBREVIATION = re.compile(
    r"(?<![\w.])(?:e\.g|i\.e|eg|ie|a\.k\.a|vs|cf|approx|incl|resp|Mr|Mrs|Dr|St|No|Fig|Sec|U\.S|[A-Z])\.$"
    r"|\.\.\.$"
)


def doc_summary(doc: str) -> str:
    """The opening of a doc comment, or nothing if it holds only tags, notices or directives."""
    if "<summary>" in doc and (found := _XML_SUMMARY.search(doc)):
        doc = found[1]
    for paragraph in _paragraphs(doc):
        if is_legal_notice(paragraph):
            # Its later paragraphs are legal text too, though not all of them look it.
            return ""
        if not _NOT_A_DESCRIPTION.match(paragraph) and (summary := opening(plain(paragraph))):
            return summary
    return ""


def is_legal_notice(paragraph: str) -> bool:
    return _LEGAL.search(paragraph, 0, COMFORTABLE_LENGTH) is not None


def is_rule(line: str) -> bool:
    """Whether the line only underlines or divides."""
    return _RULE.fullmatch(line) is not None


def plain(text: str) -> str:
    """One line, without inline markup."""
    text = " ".join(text[:_MAX_PARAGRAPH].split())
    if _HAS_MARKUP.search(text):
        for pattern, replacement in _INLINE_MARKUP:
            text = pattern.sub(replacement, text)
    return " ".join((html.unescape(text) if ";" in text else text).split())


def opening(text: str, sentences: int = 2) -> str:
    """The first sentence of plain text, and the next if it is whole and both are short."""
    if not any(map(str.isalpha, text)):
        return ""
    ends = [
        found.end()
        for found in _SENTENCE_END.finditer(text, 0, MAX_LENGTH + 2)
        if found.end() <= MAX_LENGTH
        and not _ABBREVIATION.search(text, max(0, found.end() - 8), found.end())
    ][:sentences]
    if ends:
        return text[: ends[-1] if ends[-1] <= COMFORTABLE_LENGTH else ends[0]]
    if len(text) >= MAX_LENGTH:
        cut = text[: MAX_LENGTH - 1]
        return (cut.rpartition(" ")[0] or cut).rstrip(",;:") + "…"
    text = text.rstrip(" :;,-：")
    if text.endswith((".", "…")):
        return text
    return text + ("。" if "\u3040" <= text[-1] <= "\u9fff" else ".")


def _paragraphs(doc: str) -> Iterator[str]:
    """The paragraphs before the first section, such as parameters or examples, without headings."""
    lines: list[str] = []
    for line in doc.split("\n"):
        line = line.strip()
        if tag := _PROSE_TAG.match(line):
            line = line[tag.end() :].lstrip()
        if is_rule(line):
            if lines and lines[-1] in _NUMPY_SECTIONS:
                lines.pop()
                break
            if len(lines) == 1 and not lines[0].endswith("."):
                lines.clear()
            line = ""
        if _IGNORED_LINE.match(line):
            line = ""
        elif _SECTION.match(line):
            if not lines and line.startswith("#"):
                continue
            break
        if lines and (not line or line.startswith("<p>") or _LIST_ITEM.match(line)):
            yield " ".join(lines)
            lines.clear()
        if line:
            lines.append(line.strip("-=*#─ ") if line.endswith(("--", "==", "##", "──")) else line)
    if lines:
        yield " ".join(lines)
