"""The arguments in a file of routes as plain values, with each loop's variables filled in."""

from dataclasses import dataclass, field, replace

from ..._application.code import File, Value
from ..._application.findings import HOLE
from ..._facts import expressions as ex
from .statements import Statement

Options = dict[str, object]

_MAX_DEPTH = 8


class Symbol(str):
    """A symbol, `true` or `false`, or with no text `nil`."""


class Computed(str):
    """Something that is no literal, as the text of its `value`."""

    value: Value


@dataclass(frozen=True)
class Place:
    """A file, and what the parameters of the blocks and methods that are running stand for."""

    file: File
    variables: Options = field(default_factory=Options)

    def binding(self, signature: int, values: list[object]) -> "Place":
        names = (each.name for each in self.file.facts.signatures[signature].parameters)
        return replace(self, variables=self.variables | dict(zip(names, values, strict=False)))

    def in_block(self, statement: Statement, values: list[object]) -> "Place":
        block = self.file.facts.expressions[statement.block]
        return self.binding(block.signature, values) if isinstance(block, ex.Function) else self

    def arguments(self, statement: Statement) -> tuple[list[object], Options]:
        """The positional ones with arrays spread out, and the keywords with any hash."""
        positional: list[object] = []
        options: Options = {}
        for value in map(self.value, statement.arguments):
            if isinstance(value, dict):
                options |= value
            else:
                positional += listed(value)
        return positional, options | {k: self.value(v) for k, v in statement.keywords.items()}

    def value(self, ref: ex.Ref, depth: int = 0) -> object:
        """A text, a list or a dictionary."""
        expressions = self.file.facts.expressions

        def inner(ref: ex.Ref) -> object:
            return self.value(ref, depth + 1) if depth < _MAX_DEPTH else HOLE

        match expressions[ref]:
            case ex.Text(type_, (first, *pieces), parts):
                rest = (text(inner(p)) + piece for p, piece in zip(parts, pieces, strict=True))
                return (str if type_ else Symbol)(first + "".join(rest))
            case ex.Collection(_, items, keys) if keys:
                return {text(inner(k)): inner(v) for k, v in zip(keys, items, strict=True)}
            case ex.Collection(_, items) | ex.Tuple(items):
                return [inner(each) for each in items]
            case ex.Sum(_, terms):
                return _summed([inner(each) for each in terms])
            case ex.Holding(_, held):
                return inner(held)
            case ex.Name(name) if name in self.variables:
                return self.variables[name]
            case ex.Call(callee, given, keywords) if isinstance(
                member := expressions[callee], ex.Member
            ):
                if member.name == "merge":
                    named = dict(zip(keywords[::-1], map(inner, given[::-1]), strict=False))
                    hashes = map(inner, given[: len(given) - len(keywords)])
                    return _summed([inner(member.of), *hashes, named])
                if member.name in ("to_s", "to_sym"):
                    return (str if member.name == "to_s" else Symbol)(text(inner(member.of)))
        return _traced(self.file.value(ref), depth)


def _traced(value: Value, depth: int) -> object:
    if depth < _MAX_DEPTH and (entries := value.entries):
        return {name: _traced(each, depth + 1) for name, each in entries.items()}
    if depth < _MAX_DEPTH and (items := value.items) != [value]:
        return [_traced(each, depth + 1) for each in items]
    computed = Computed(value.text or HOLE)
    computed.value = value
    return computed


def _summed(terms: list[object]) -> object:
    if any(isinstance(each, dict) for each in terms):
        return {k: v for each in terms if isinstance(each, dict) for k, v in each.items()}
    if any(isinstance(each, list) for each in terms):
        return [item for each in terms for item in listed(each)]
    return "".join(map(text, terms))


def text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else HOLE


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if value else []
