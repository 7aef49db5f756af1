"""Finds the reply in what a model wrote. Some servers ignore the schema they are given."""

import json
import re
from itertools import islice
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ._errors import NoReplyError

Shape = TypeVar("Shape", bound=BaseModel)

_OBJECT_START = re.compile(r'\{\s*"')
# Each try may read to the end of the text, so their number is bounded.
_MAX_TRIES = 50
_DECODER = json.JSONDecoder(strict=False)


def parse_reply(text: str, shape: type[Shape]) -> Shape:
    """The longest JSON object of this shape, whether bare, in a fence, in prose or in a wrapper.

    The longest, because a model may repeat the example that it was given before it answers.
    """
    found: list[tuple[int, Shape]] = []
    for start in islice(_OBJECT_START.finditer(text), _MAX_TRIES):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
            # Half of a surrogate pair is valid JSON, but cannot be written as UTF-8.
            data = json.dumps(value, ensure_ascii=False).encode(errors="replace")
            found.append((end - start.start(), shape.model_validate_json(data)))
        except (ValueError, ValidationError, RecursionError):
            continue
    if not found:
        raise NoReplyError("the reply was not the JSON that was asked for")
    return max(found, key=lambda each: each[0])[1]
