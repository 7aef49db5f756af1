"""Valid Python that the grammar cannot parse, rewritten so that it can."""

import re

from ..._lowering.recovery import blank

_TYPE_PARAMETERS = re.compile(
    rb"(\b(?:class|def|type) +\w+\[)((?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+)(?=\])"
)
_DEFAULT = re.compile(rb"=(?:[^\[\],]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+")
_LAZY_IMPORT = re.compile(rb"(?m)^([ \t]*)lazy (import|from)\b")


def repaired(source: bytes) -> bytes:
    """Without the defaults of type parameters, and with lazy imports as plain ones."""
    source = _TYPE_PARAMETERS.sub(_without_defaults, source)
    return _LAZY_IMPORT.sub(rb"\1\2     ", source)


def _without_defaults(found: re.Match[bytes]) -> bytes:
    return found[1] + _DEFAULT.sub(lambda default: blank(default[0]), found[2])
