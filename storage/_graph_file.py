"""A graph as the bytes of its file, and the reading of JSON that a user supplies."""

import json
import re
from itertools import chain, repeat
from pathlib import Path

import msgspec

from ..schemas._errors import InsightError
from ..schemas._json import JsonView
from ._lines import SEPARATOR, Lines

_ONE_TO_A_LINE = ("nodes", "edges")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = msgspec.json.Encoder()


def encode_graph(graph: JsonView) -> bytes:
    """UTF-8 JSON made for diffs: a line for each node, each edge and each id of a layer or step.

    Order is kept. What UTF-8 JSON cannot hold is replaced: NaN and infinities by null, and lone
    surrogates by U+FFFD.
    """
    try:
        try:
            return _lay_out(graph)
        except UnicodeEncodeError:
            return _lay_out(json.loads(_as_valid_text(graph)))
    except RecursionError:
        raise InsightError(
            "The graph holds a value nested too deeply to write. Remove it and try again."
        ) from None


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


def _lay_out(graph: JsonView) -> bytes:
    pieces: list[bytes | memoryview] = [b"{"]
    for key, value in graph.items():
        pieces += [b",\n  " if len(pieces) > 1 else b"\n  ", _ENCODER.encode(key), b": "]
        if key in _ONE_TO_A_LINE and isinstance(value, list | Lines):
            lines = value.encoded() if isinstance(value, Lines) else map(_ENCODER.encode, value)
            separated = list(chain.from_iterable(zip(repeat(SEPARATOR), lines)))
            pieces += [b"[\n    ", *separated[1:], b"\n  ]"] if value else [b"[]"]
        else:
            indented = msgspec.json.format(_ENCODER.encode(value), indent=2)
            pieces.append(indented.replace(b"\n", b"\n  "))
    return b"".join([*pieces, b"\n}\n"])
