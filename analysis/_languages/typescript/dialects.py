"""Chooses a file's grammar, and finds the scripts in Vue and Svelte components."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from ..._lowering.recovery import blank_matches, parse_repaired
from ..._lowering.syntax import parse

_GRAMMARS = {"ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "tsx"}
COMPONENTS = ("vue", "svelte")

_OPENING = re.compile(rb"<!--|<script(?=[\s>])", re.IGNORECASE)
_ATTRIBUTES = re.compile(rb"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_CLOSING = re.compile(rb"</script", re.IGNORECASE)
_LANGUAGE = re.compile(rb"""\slang\s*=\s*["']?(tsx|ts|typescript)\b""", re.IGNORECASE)
_DATA = re.compile(rb"""\stype\s*=\s*["']?[\w/+]*(?:json|template|html)""", re.IGNORECASE)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

# Valid TypeScript that the grammar lacks, and that says nothing the graph needs: variance
# annotations, and the `type` of `export type *`.
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"(?:[<,]|\*/)\s*+((?:in out|in|out) )(?=[\w$]+\s*+(?:[,>=]|extends\b))|\bexport (type )\*"
)
# These parse once they are plain names: a member called `abstract`, and an import type that is a
# type argument or has some. The walker still reads the text as it was written.
_MISREAD_AS_KEYWORD = re.compile(
    rb"\b(abstract)(?=\??:| =)|<typeof (import\([^()\n]*+\))"
    rb"|\b(import\([^()\n]*+\))(?=\.[\w$]++[<[])"
)
_IMPORT_PHASE = re.compile(rb"(?<=import )(?:defer(?= \*)|source(?= \w+ from))")
_TYPES_OF_TAG = re.compile(rb"(?<=[\w)])<(?:[^<>`]|<(?:[^<>`]|<[^<>`]*+>)*+>){1,2000}+>(?=`)")
_GENERIC_SIGNATURE = re.compile(rb"[ \t]++(<)(?:\s*+$|(?:const )?[\w$]++(?: extends | =|,|>\())")
_END_OF_TYPE = re.compile(rb"(?:[\w\])}'\"]|(?<!=)>)$")


def parse_script(source: bytes, suffix: str) -> tuple[bytes, str, Node, bytes]:
    """The code in a file, each byte in its place, its grammar, its tree and what was parsed."""
    grammar = _GRAMMARS.get(suffix, "javascript")
    if suffix in COMPONENTS:
        source, grammar = _scripts(source)
    root, parsed = parse_repaired(grammar, source, partial(_repaired, grammar))
    if root.has_error and grammar == "javascript" and b"@flow" in source:
        # Flow's annotations are close enough to TypeScript's.
        return source, "tsx", parse("tsx", source), source
    return source, grammar, root, parsed


def _repaired(grammar: str, source: bytes) -> bytes:
    """Without what the grammar lacks, and with every byte in its place."""
    source = blank_matches(_IMPORT_PHASE, source)
    if grammar == "javascript":
        return source
    source = blank_matches(_TYPES_OF_TAG, source)
    plainer = bytearray(source)
    for found in _UNKNOWN_TO_GRAMMAR.finditer(source):
        start, end = found.span(found.lastindex or 0)
        plainer[start:end] = b" " * (end - start)
    for found in _MISREAD_AS_KEYWORD.finditer(source):
        start, end = found.span(found.lastindex or 0)
        plainer[start:end] = b"_" * (end - start)
    for position in _missing_semicolons(source):
        plainer[position] = ord(";")
    return bytes(plainer)


def _missing_semicolons(source: bytes) -> Iterator[int]:
    """Spaces before a line such as `<T>(x: T): T`, which the grammar joins to the member above."""
    position, after_type = 0, False
    for line in source.split(b"\n"):
        code = line.strip()
        if after_type and (signature := _GENERIC_SIGNATURE.match(line)):
            yield position + signature.start(1) - 1
        if code and not code.startswith((b"//", b"/*", b"*")):
            after_type = bool(_END_OF_TYPE.search(code.partition(b" //")[0].rstrip()[-2:]))
        position += len(line) + 1


def _scripts(source: bytes) -> tuple[bytes, str]:
    """A component with all but its scripts blanked out, so that lines hold, and their grammar."""
    kept, grammar, position = bytearray(source.translate(_BLANKS)), "javascript", 0
    while opening := _OPENING.search(source, position):
        if opening[0] == b"<!--":
            position = source.find(b"-->", opening.end())
            if position < 0:
                break
            continue
        tag = _ATTRIBUTES.match(source, opening.end())
        if tag is None:
            break
        position = tag.end()
        if tag[0].endswith(b"/>"):
            continue
        closing = _CLOSING.search(source, position)
        position = closing.start() if closing else len(source)
        if not _DATA.search(tag[0]):
            kept[tag.end() : position] = source[tag.end() : position]
            if language := _LANGUAGE.search(tag[0]):
                grammar = "tsx" if language[1].lower() == b"tsx" else "typescript"
    return bytes(kept), grammar
