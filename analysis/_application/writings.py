"""Follows a name back to the expressions written for it, without working out their values."""

from .._facts import expressions as ex
from .._facts.expressions import ANY
from .._facts.model import NONE
from .._linker.calls import parameter_for
from .._linker.values import AS_WRITTEN, Written
from .origins import Frame, Passed, Spot
from .tracer import MAX_DEPTH, MAX_FRAMES, Tracer


def writings(tracer: Tracer, spot: Spot) -> list[Spot]:
    """The expressions that give a value, through variables and arguments but not calls."""
    found, waiting, seen = [], [spot], {spot}
    while waiting and len(seen) < MAX_DEPTH:
        if not (earlier := _written_before(tracer, latest := waiting.pop())):
            found.append(latest)
        waiting += [each for each in reversed(earlier) if each.ref and each not in seen]
        seen.update(earlier)
    return found


def unpacked_from(tracer: Tracer, spot: Spot, position: int) -> Spot | None:
    """The tuple whose item at a position was bound to a name, as by `for key, item in …`."""
    for _ in range(MAX_FRAMES):
        if isinstance(item := spot.expression, ex.Item):
            return spot.at(item.of) if item.position == position else None
        if len(earlier := _written_before(tracer, spot)) != 1:
            break
        spot = earlier[0]
    return None


def _written_before(tracer: Tracer, spot: Spot) -> list[Spot]:
    tracer.details(unit := spot.unit)
    match spot.expression:
        case ex.Holding(_, inner) | ex.Item(inner, 0) | ex.FirstOf([inner, *_]):
            return [spot.at(inner)]
        case ex.Either(options):
            return [spot.at(each) for each in options]
        case ex.Name() as name:
            scopes, index = unit.facts.scopes, name.scope
            while index != NONE and name.name not in scopes[index].names:
                index = scopes[index].parent
            if index != NONE and (passed := tracer.parameter(unit, index, name)):
                return _written_argument(passed, spot.frame)
            values = tracer.evaluator.names.look_up(unit, name, (name.space or ANY) | AS_WRITTEN)
            frame = spot.frame if index > 0 else None
            return [Spot(v.unit, v.ref, frame) for v in values if isinstance(v, Written)]
    return []


def _written_argument(passed: Passed, frame: Frame | None) -> list[Spot]:
    if frame is None or (frame.unit, frame.signature) != (passed.unit, passed.signature):
        return []
    call, signature = frame.call.expression, passed.unit.facts.signatures[passed.signature]
    assert isinstance(call, ex.Call)
    wanted = signature.parameters[passed.position] if passed.position >= 0 else None
    return [
        frame.call.at(ref)
        for index, ref in enumerate(call.arguments)
        if wanted and parameter_for(signature, call, index) is wanted
    ]
