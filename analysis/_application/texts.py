"""The texts that a value may be, with a hole for each part that is not known."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, product

from .._describe.wording import word_set
from .._facts import expressions as ex
from .._facts.builder import MAX_TEXT_LENGTH
from .findings import HOLE
from .origins import Origin, Origins, Spot
from .tracer import Tracer

MAX_TEXTS = 8
_MAX_STEPS = 2000

# Every language has these under one of a few names, on a string or in its standard library.
_FORMATS = frozenset({"format", "Format", "formatted", "sprintf", "Sprintf", "__mod__"})
_JOINS = frozenset({"join", "Join", "JoinPath", "urljoin"})
_REPLACES = frozenset({"gsub", "replace", "Replace", "replaceAll", "sub"})
_UNCHANGING_FUNCTIONS = word_set("dedent ltrim rtrim str String TrimRight TrimSuffix")
_UNCHANGING = _UNCHANGING_FUNCTIONS | word_set(
    "as_str freeze into lstrip rstrip squish strip to_owned to_s to_string toString ToString trim "
    "Trim TrimEnd trimIndent trimMargin"
)
_KNOWN = _FORMATS | _JOINS | _REPLACES | _UNCHANGING | {"concat"}
_PATH_JOIN = re.compile(r"(?:file|path|posix)\.join$|joinpath$|url-?join$", re.IGNORECASE)
_SERVER = re.compile(r"\w+://[^/]*")
_DOUBLED = ("%%", "{{", "}}")
_PERCENT = re.compile(r"%%|%(?:\(\w+\)|\d+\$|\[\d+\])?[-#.\d]*[sdvqfx]")
_BRACES = re.compile(r"\{\{|\}\}|\{\w*(?:[:!][^{}]*)?\}")

_UNKNOWN = [HOLE]


class Texts:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._steps = 0

    def of(self, origins: Origins) -> list[str]:
        self._steps += 1
        if self._steps > _MAX_STEPS:  # Strings may be built from each other in a circle.
            return _UNKNOWN
        return _few(text for each in origins for text in self._of(each)) or _UNKNOWN

    def _at(self, spot: Spot) -> list[str]:
        return self.of(self._tracer.trace(spot))

    def _of(self, origin: Origin) -> list[str]:
        if origin.passed:
            self._tracer.parameters_read.add(origin.passed)
        if (spot := origin.spot) is None:
            return _UNKNOWN
        match spot.expression:
            case ex.Text(_, pieces, parts):
                return _woven(pieces, [self._at(spot.at(each)) for each in parts])
            case ex.Sum(_, terms):
                return _woven([""] * (len(terms) + 1), [self._at(spot.at(each)) for each in terms])
            case ex.Call() as call:
                return self._result(spot, call)
        return _UNKNOWN

    def _result(self, spot: Spot, call: ex.Call) -> list[str]:
        callee = spot.at(call.callee).expression
        method = ex.written_callee(spot.unit.facts.expressions, call)
        if isinstance(method, ex.Member) and type(spot.at(method.of).expression) is not ex.Record:
            callee = method
        elif isinstance(callee, ex.FirstOf):  # A function that is sought in several namespaces.
            names = (each.name for each in self._tracer.trace(spot.at(call.callee)))
            callee = ex.Name(next(names, "").rpartition(".")[2], 0, 0)
        if not isinstance(callee, ex.Name | ex.Member) or callee.name not in _KNOWN:
            return _UNKNOWN
        if callee.name in _JOINS:
            return self._joined(spot, call, getattr(callee, "of", ex.UNKNOWN))
        operands = [self._at(spot.at(each)) for each in call.arguments]
        receiver = self._at(spot.at(callee.of)) if isinstance(callee, ex.Member) else _UNKNOWN
        if callee.name == "concat":
            return _woven([""] * (len(operands) + 2), [receiver, *operands])
        if callee.name in _REPLACES:
            return _replaced(receiver, *operands) if len(operands) == 2 else _UNKNOWN
        if receiver != _UNKNOWN:
            operands.insert(0, receiver)
        elif callee.name in _UNCHANGING:  # Unless it is a function, and its argument the text.
            return operands[0] if callee.name in _UNCHANGING_FUNCTIONS and operands else _UNKNOWN
        if not operands:
            return _UNKNOWN
        if callee.name in _FORMATS:
            values = operands[1 : len(operands) - len(call.keywords)]
            named = dict(zip(reversed(call.keywords), reversed(operands), strict=False))
            return [_formatted(each, values, named) for each in operands[0]]
        return operands[0]

    def _joined(self, spot: Spot, call: ex.Call, receiver: ex.Ref) -> list[str]:
        """Parts of a path, or a list's items with a separator, whichever of those comes first."""
        names = [each.name for each in self._tracer.trace(spot.at(call.callee))]
        if any(map(_PATH_JOIN.search, names)):
            parts = [self._at(spot.at(each)) for each in call.arguments]
            if "urllib.parse.urljoin" in names and len(parts) == 2:
                return _few(_resolved(*each) for each in product(*parts))
            return [re.sub(r"(?<!:)//+", "/", each) for each in _separated("/", parts)]
        self._tracer.details(spot.unit)  # A list's items are no part of a file's interface.
        operands = [receiver, *call.arguments][-2:]
        for listed, separator in (operands, reversed(operands)) if len(operands) == 2 else ():
            # A list in a variable may have been added to, so only one that is written here counts.
            items = getattr(spot.at(listed).expression, "items", ())
            if items and len(between := self._at(spot.at(separator))) == 1:
                return _separated(between[0], [self._at(spot.at(each)) for each in items])
        return _UNKNOWN


def _separated(separator: str, parts: list[list[str]]) -> list[str]:
    return _woven(["", *[separator] * (len(parts) - 1), ""], parts) if parts else _UNKNOWN


def _resolved(base: str, url: str) -> str:
    """A URL as it is read on the page at `base`."""
    if _SERVER.match(url):
        return url
    server = _SERVER.match(base)
    root = server[0] if server else HOLE if base.startswith(HOLE) else ""
    if url.startswith("/"):
        return root + url
    folder = base if base == root or base.endswith(HOLE) else base.rpartition("/")[0]
    return f"{folder or root}/{url}"


def _replaced(texts: list[str], old: list[str], new: list[str]) -> list[str]:
    if len(old) > 1 or HOLE in old[0] or not old[0]:
        return _UNKNOWN
    return _few(each for text in texts for each in _filled(text.split(old[0]), new))


def _filled(pieces: list[str], fillers: list[str]) -> Iterator[str]:
    return (text for each in fillers for text in _woven(pieces, [[each]] * (len(pieces) - 1)))


def _formatted(template: str, values: Sequence[list[str]], named: dict[str, list[str]]) -> str:
    positions = count()

    def fill(placeholder: re.Match[str]) -> str:
        if placeholder[0] in _DOUBLED:
            return placeholder[0][0]
        name, position = placeholder[0].strip("{}"), next(positions)
        position = int(name) if name.isdecimal() else position
        texts = named.get(name) or (values[position] if position < len(values) else _UNKNOWN)
        return texts[0] if len(texts) == 1 else HOLE

    # `format` takes either style, by the language. In one, the other's marks are only text.
    has_percent = any(each[0][-1] in "sdvq" for each in _PERCENT.finditer(template))
    return (_PERCENT if has_percent or "{" not in template else _BRACES).sub(fill, template)


def _woven(pieces: Sequence[str], parts: list[list[str]]) -> list[str]:
    texts = (
        pieces[0] + "".join(map(str.__add__, choice, pieces[1:])) for choice in product(*parts)
    )
    return [each if len(each) <= MAX_TEXT_LENGTH else HOLE for each in islice(texts, MAX_TEXTS)]


def _few(texts: Iterable[str]) -> list[str]:
    return list(islice(dict.fromkeys(texts), MAX_TEXTS))
