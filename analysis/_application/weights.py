"""How much an origin says, so that the tracer can choose between two readings of an expression."""

from typing import get_args

from .._facts import expressions as ex
from .._linker.values import PRELUDE, Variable
from .origins import UNTYPED, Origin, Origins, symbol_of

NOTHING, BUILT_IN, OUTSIDE, OURS = range(4)
_LITERALS = frozenset({*get_args(ex.Detailed), ex.Tuple})


def weight(origins: Origins) -> int:
    """How much the best of some origins says."""
    if len(origins) == 1:
        return _weight_of(origins[0])
    return max(map(_weight_of, origins)) if origins else NOTHING


def evidence(origins: Origins) -> tuple[int, bool]:
    """Of two outside names, one that a call has made says more than one that was not found."""
    return weight(origins), any(each.spot for each in origins)


def _weight_of(origin: Origin) -> int:
    if origin.name:
        return NOTHING if origin.name.startswith(UNTYPED) else OUTSIDE
    if origin.spot and type(origin.spot.expression) in _LITERALS:
        return OURS
    if (own := origin.own) is None or type(own) is Variable:
        return NOTHING
    unit = getattr(symbol_of(own) or own, "unit", None)
    return BUILT_IN if unit and unit.path == PRELUDE else OURS
