"""Groovy. Its grammar gives little more than words and brackets, so the patterns go by those."""

import re
from collections.abc import Iterator

from ..._lowering.recovery import blank
from .dialect import Dialect, Imported, Sharing
from .extractor import outline_language
from .imports import DeclaredImports

_KEYWORDS = (
    "^(if|else|for|do|while|switch|try|catch|finally|static|synchronized|super|this|return|assert)$"
)
_TYPE = (
    "^(def|var|void|boolean|byte|char|short|int|long|float|double|static|final"
    "|public|private|protected|([a-z]+[.])*[A-Z].*)$"
)


def _type(role: str) -> str:
    return f"""((_ (unit) @_k . [(unit . (identifier) @name) (block . (unit . (identifier) @name))])
      @definition.{role} (#eq? @_k "{role}"))"""


_QUERY = f"""
[(line_comment) (block_comment)] @comment
((command . (unit) @_k . (unit) @name) @package (#eq? @_k "package"))
((command . (unit) @_k) @import (#eq? @_k "import"))

{"".join(map(_type, ("class", "interface", "trait", "enum")))}
((_ (unit) @_k . [(unit) @base (block . (unit) @base)])
  (#any-of? @_k "extends" "implements"))
((_ (unit) @_t . (block . (unit . (func (identifier) @name (arg_block) @local))))
  @definition.function (#match? @_t "{_TYPE}") (#not-match? @name "{_KEYWORDS}"))

; A constructor with no modifier looks like a call.
((_ . (block . (unit . (func (identifier) @name.unbound (arg_block) @local))))
  @definition.constructor (#match? @name.unbound "^[A-Z]"))

((_ (unit) @_t . (unit . (identifier) @local .) . (operators) @_o)
  (#match? @_t "{_TYPE}") (#eq? @_o "="))

((unit . (func (identifier) @call)) (#not-match? @call "{_KEYWORDS}"))
(unit (_) (func (identifier) @call)) @receiver
((block . (unit . (identifier) @call .))
  (#match? @call "^[a-z]") (#not-match? @call "{_KEYWORDS}"))
(block . (unit (_) (identifier) @call .) @receiver)
"""

_TOKEN = re.compile(
    rb"""(?P<comment>//[^\n]*|/\*.*?\*/)
    |(?P<name>(?:(?<=def\ )|(?<=void\ ))(?:"[^"\n]*"|'[^'\n]*')(?=\())
    |(?P<value>"{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|\$\{[^}\n]*\}|[^"\n])*"|'(?:\\.|[^'\n])*'
        |(?:(?<=[~(=,])|(?<=[~=,]\ ))/(?:\\.|[^/\n])+/|\b\d(?:\w|\.\d)*|\](?=[?*]?\.))
    |(?P<blank>\A\#![^\n]*|@[\w.]+(?:\([^()\n]*\))?|(?<=\w)<[A-Z?][\w\ ,.?<>\[\]]*>|\[\]
        |(?<=\))\ throws\ [\w.,\ ]+)
    |(?P<word>[A-Za-z_]\w*|[\ \t\n(){}])
    |(?P<dot>[?*]?\.(?=[A-Za-z_]))
    |.""",
    re.DOTALL | re.VERBOSE,
)
_LOOK_BACK = 80
_IMPORT = re.compile(r"import\s+(?:static\s+)?([\w.]+)\.(\*|\w+)(?:\s+as\s+(\w+))?")


def _simplified(source: bytes) -> bytes:
    """Leave only words, brackets and comments, as the grammar fails on much else.

    It knows only the parentheses of a call, and no closure inside them. Others are blanked, or
    become braces, which make the same call.
    """
    text = bytearray(_TOKEN.sub(_stand_in, source))
    opened: list[int] = []
    last_brace = -1
    for bracket in re.finditer(rb"[(){}]", bytes(text)):
        if bracket[0] in b"({":
            opened.append(bracket.start())
        elif opened:
            start, end = opened.pop(), bracket.start()
            before = text[max(start - _LOOK_BACK, 0) : start]
            if bracket[0] == b"}" and not before.rstrip().endswith(b"("):
                last_brace = start
            elif bracket[0] == b"}" or not re.match(rb"\w", before[-1:]):
                text[start], text[end] = b"  "
            elif last_brace > start:
                text[start], text[end] = b"{}"
    return bytes(text)


def _stand_in(token: re.Match[bytes]) -> bytes:
    text, kind = token[0], token.lastgroup
    if kind == "word" or text == b"=":
        return text
    if kind == "name":
        return b"_" * len(text)
    spaces = blank(text)
    if kind == "comment":
        return b"/*" + spaces[2:-2] + b"*/" if text.startswith(b"/*") else b"//" + spaces[2:]
    if kind == "blank" or text.isspace():
        return spaces
    if kind == "dot":
        return spaces[1:] + b"."
    return spaces[1:] + b"_" if kind == "value" else b"+"


def _imports(text: str) -> Iterator[Imported]:
    for source, name, alias in _IMPORT.findall(text):
        names = [] if name == "*" else [(name, alias or name)]
        yield Imported(source, names=names, opens=not names)


class _Imports(DeclaredImports):
    language = "outline.groovy"


_DIALECT = Dialect(
    "groovy", _QUERY, Sharing.NAMESPACE, _imports, simplified=_simplified, this=("this",)
)
LANGUAGE = outline_language("groovy", _DIALECT, _Imports)
