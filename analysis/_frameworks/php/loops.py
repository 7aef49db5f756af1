"""The texts that a loop over a written array makes, as in `foreach ($pages as $page) "/$page"`."""

from ..._application.code import Call, Value
from ..._application.findings import HOLE
from ..._languages.php.walker import LOOP_ITEM, LOOP_KEY

_MAX_DEPTH = 4


def turns(text: Value, beside: Value) -> list[tuple[str, Value]]:
    """Each text, with a value `beside` it, which may be the same turn's item."""
    variable = next(filter(None, map(_variable, _terms(text, _MAX_DEPTH))), None)
    pairs = variable.receiver.pairs if variable and text.text.count(HOLE) <= 1 else []
    if not (variable and pairs):
        return [(each, beside) for each in text.texts]
    is_key, is_item = variable.callee.written == LOOP_KEY, _variable(beside) is not None
    return [
        (text.text.replace(HOLE, (key if is_key else item).text), item if is_item else beside)
        for key, item in pairs
    ]


def _terms(text: Value, depth: int) -> list[Value]:
    parts = text.parts if depth else []
    return [term for each in parts for term in _terms(each, depth - 1)] or [text]


def _variable(value: Value) -> Call | None:
    call = value.call
    return call if call and call.callee.written in (LOOP_KEY, LOOP_ITEM) else None
