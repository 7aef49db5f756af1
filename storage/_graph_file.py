"""A graph as the bytes of its file, and the reading of JSON that a user supplies."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec

from ..schemas._errors import InsightError
from ..schemas._json import JsonView

SEPARATOR = b",\n    "
"""Between two nodes or edges. No JSON string holds a line break, so it cannot be mistaken."""

Piece = bytes | memoryview

_ONE_TO_A_LINE = ("nodes", "edges")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = msgspec.json.Encoder()


class EncodedLines:
    """A graph's nodes or edges, encoded already, and too many to hold at once."""

    def __init__(self, runs: Callable[[], Iterable[tuple[int, Piece]]]) -> None:
        """`runs` gives lines that are joined by `SEPARATOR`, each time with their number."""
        self._runs = runs
        self._count: int | None = None

    def __iter__(self) -> Iterator[Piece]:
        count = 0
        for lines, run in self._runs():
            count += lines
            yield run
        self._count = count

    def __len__(self) -> int:
        return sum(lines for lines, _ in self._runs()) if self._count is None else self._count


def encode_graph(graph: JsonView) -> bytes:
    return b"".join(graph_pieces(graph))


def graph_pieces(graph: JsonView) -> Iterator[Piece]:
    """UTF-8 JSON made for diffs: a line for each node, each edge and each id of a layer or step.

    Order is kept. What UTF-8 JSON cannot hold is replaced: NaN and infinities by null, and lone
    surrogates by U+FFFD.
    """
    yield b"{"
    for position, (key, value) in enumerate(graph.items()):
        yield b"%b\n  %b: " % (b"," if position else b"", _encode(key))
        if key in _ONE_TO_A_LINE and isinstance(value, list | EncodedLines):
            before = opening = b"[\n    "
            for run in value if isinstance(value, EncodedLines) else map(_encode, value):
                yield before
                yield run
                before = SEPARATOR
            yield b"[]" if before is opening else b"\n  ]"
        else:
            yield msgspec.json.format(_encode(value), indent=2).replace(b"\n", b"\n  ")
    yield b"\n}\n"


def read_json(path: Path) -> object:
    """The value in a JSON file, with the replacements that `encode_graph` would make."""
    try:
        return decode_json(path.read_bytes())
    except OSError as error:
        problem = f"{error.strerror}. Check the path and its permissions."
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        problem = f"it is not valid JSON ({error.msg}: {where}). Correct it there."
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"line {line} is not valid {error.encoding.upper()}. Save the file as UTF-8."
    except ValueError:
        problem = "it holds a number with too many digits. Shorten that number."
    except RecursionError:
        problem = "its values are nested too deeply. Check that it is the file you meant."
    raise InsightError(f"Cannot read {path}: {problem}")


def decode_json(data: bytes) -> object:
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # The standard parser is slower, but reads a BOM and UTF-16 and gives an error's line.
        value = json.loads(_as_valid_text(json.loads(data)))
        return msgspec.json.decode(_ENCODER.encode(value))


def _as_valid_text(value: object) -> str:
    return _LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))


def _encode(value: object) -> bytes:
    try:
        try:
            return _ENCODER.encode(value)
        except UnicodeEncodeError:
            return _ENCODER.encode(json.loads(_as_valid_text(value)))
    except RecursionError:
        raise InsightError(
            "The graph holds a value nested too deeply to write. Remove it and try again."
        ) from None
