"""Rewrites valid Dart that the grammar lacks."""

import re

from ..._lowering.recovery import blank_matches

_ABSTRACT_FIELD = re.compile(rb"(?m)(?<=^  )abstract(?= [^{(]*;)")
_NULL_AWARE_ELEMENT = re.compile(rb"([\[{,:]\s*)\?(?=\w)")
# `.center` is a member of whatever type is expected. Read as one word, it finds no namesake.
_DOT_SHORTHAND = re.compile(rb"((?:[(\[{,:=]|=>|\? |\breturn|\bcase)\s*)\.(?=[a-z])")
_LABEL = re.compile(rb"(?m)^[ \t]*(?!default\b)\w+:(?=\s*(?:for|while|do)\b)")


def repaired(source: bytes) -> bytes:
    source = blank_matches(_LABEL, blank_matches(_ABSTRACT_FIELD, source))
    return _DOT_SHORTHAND.sub(rb"\1_", _NULL_AWARE_ELEMENT.sub(rb"\1 ", source))
