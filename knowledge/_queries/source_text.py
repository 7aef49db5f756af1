"""Blanks the comments or the strings of source text, roughly, and keeps every line in its place."""

import re

from .uses import family_of

_STRING = r'''"""(?s:.*?)"""|'{3}(?s:.*?)'{3}|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`]*+`'''
# Go's directives look like comments.
_SLASHES = r"(?<![:\\])//(?!export |go:).*|(?<!\S)/\*(?s:.*?)\*/"
_HASH = r"(?<!\S)#(?![{\[]).*"
_COMMENTS = {
    **dict.fromkeys(("js", "java", "c", "cs", "go", "rs", "swift"), _SLASHES),
    **dict.fromkeys(("py", "rb"), _HASH),
    "php": f"{_SLASHES}|{_HASH}",
}
_LEXERS = {family: re.compile(f"({_STRING})|{each}") for family, each in _COMMENTS.items()}


def is_code(path: str) -> bool:
    return family_of(path) in _LEXERS


def without_comments(path: str, text: str, *, keep_strings: bool) -> str:
    """Text in a language that is not known comes back as it is."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if keep_strings and match[1] else "\n" * match[0].count("\n")

    lexer = _LEXERS.get(family_of(path))
    return lexer.sub(blank, text) if lexer else text
