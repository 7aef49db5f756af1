"""JavaScript's idioms, as several frameworks' rules need them read."""

from ..._application.code import Call, Value
from ..._application.findings import HOLE
from ..._languages.typescript.walker import ELEMENT
from ..._linker.ends import End
from ..mounts import path_in_row

SCRIPTS = r"\.(?:[cm]?[jt]sx?|vue|svelte)$"
UNTYPED = "?*"
"""The pattern of whatever has no known type."""
_LOOPS = ("forEach", "map")


def paths(value: Value) -> list[str]:
    """The texts of a path or a list of paths. For `process.env.BASE || "/api"`, the default."""
    found: list[str] = []
    for texts in (each.texts for each in value.items):
        found += [each for each in texts if HOLE not in each] or texts[:1]
    return found


def path(value: Value) -> str:
    return next(iter(paths(value)), "")


def literals(value: Value) -> list[str]:
    """The known texts of a value, or of a list's items."""
    return [each for each in paths(value) if each and HOLE not in each]


def first_entry(record: Value, *names: str) -> Value:
    """The first that a record has of some entries."""
    return next(filter(None, map(record.__getitem__, names)), record[names[0]])


def callbacks(call: Call, argument: Value) -> list[End]:
    """What runs for a callback. A lambda has no node, so it is the code that the lambda is in.

    One that only passes its work on, as `job => send(job)`, stands for what it calls.
    """
    handler = call.handler(argument)
    if handler.ends or not argument.is_function:
        return list(handler.ends)
    passes_on = len(call.inside) == len(handler.callees) == 1
    return [handler.callees[0][0] if passes_on else call.source]


def keyed_rows(call: Call) -> list[tuple[str, list[Value]]]:
    """A call's path and its other arguments, for each round of `for (const [key, item] of …)`."""
    if not (call[1] and (row := call[-1].unpacked_from(1))):
        return []
    loops = (each.receiver for each in call.around[:1] if each.name in _LOOPS)
    if not (table := row.written_owner if row.written == ELEMENT else next(loops, None)):
        return []
    if (made := table.call) and made.is_to("Object", "entries"):
        rows = list(made[0].entries.items())
    else:
        rows = [(cells[0].text, cells[1]) for each in table.items if len(cells := each.items) > 1]
    return [(path_in_row(call[0], key), [*call.arguments[1:-1], item]) for key, item in rows]


def rounds(call: Call) -> list[list[Value]]:
    """A call's arguments, once for each row if it is in a loop over a list that is written out."""
    arguments = call.arguments
    fields = [next(iter(each.writings), each) for each in arguments]
    holders = (*fields, *(holder for each in fields for holder in each.written_owner.writings))
    table = next((each.written_owner for each in holders if each.written == ELEMENT), None)
    is_row = [each.written == ELEMENT for each in fields]
    if table is None and (around := call.around) and around[0].name in _LOOPS:
        table, row = around[0].receiver, around[0][0].parameter(0).identity
        is_row = [bool(row) and each.identity == row for each in arguments]
    return [
        [
            row if is_whole else row.entries.get(field.written, given)
            for is_whole, field, given in zip(is_row, fields, arguments, strict=True)
        ]
        for row in (table.items if table else ())
        if row is not table
    ] or [arguments]


def listed(value: Value) -> list[Value]:
    """The items of a list, also of one that `Object.values` makes of a record or a module."""
    found = value.items
    for call in (each.call for each in (value, *value.parts)):
        if call and call.is_to("Object", "values"):
            module = call[0].file
            found += map(module.variable, module.facts.exports) if module else ()
            found += call[0].entries.values()
    return found
