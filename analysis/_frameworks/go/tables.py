"""Routes that are added in a loop over a table: `for _, r := range routes { … r.Path … }`."""

from dataclasses import dataclass

from ..._application.code import Value

_RANGE_ITEM = "_second"  # As the lowering of `range` spells it.


@dataclass(frozen=True)
class Row:
    """One turn of such a loop. Outside a loop it has no fields."""

    fields: dict[str, Value]

    def fill(self, value: Value) -> Value:
        """The row's own value for a field of the loop's variable. Any other value is unchanged."""
        is_field = value.written in self.fields and _table_of(value)
        return self.fields[value.written] if is_field else value


NO_ROW = Row({})


def rows_of(value: Value) -> list[Row]:
    """A row for each item of the table that a value is taken from, or else just `NO_ROW`."""
    table = _table_of(value)
    return [Row(_fields(each)) for each in (table.items if table else ())] or [NO_ROW]


def _table_of(value: Value) -> Value | None:
    variable = value.written_owner.writings
    return next((each.written_owner for each in variable if each.written == _RANGE_ITEM), None)


def _fields(item: Value) -> dict[str, Value]:
    return item.entries or dict(zip(item.field_names, item.items, strict=False))
